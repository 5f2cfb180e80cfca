"""The options of `rumbo train --history`."""

import argparse

from engine.cli.console import LANGUAGE

_ = LANGUAGE.text


def add_history_options(train: argparse.ArgumentParser) -> None:
    train.add_argument("--history", action="store_true", help=_("work out who left from who came back"))
