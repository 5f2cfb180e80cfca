"""The models that ship with Rumbo, as plain data, and the command that rebuilds them."""

from pathlib import Path

FOLDER = Path(__file__).parent
