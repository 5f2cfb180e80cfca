"""Rumbo's engine. It never imports Qt, and it returns codes and values, which `engine.language` turns into words."""

VERSION = "0.1.0"
