"""The options of `rumbo train --history`."""

import argparse
from pathlib import Path

from engine.cli.console import LANGUAGE

_ = LANGUAGE.text


def add_history_options(train: argparse.ArgumentParser) -> None:
    train.add_argument("--history", action="store_true", help=_("work out who left from who came back"))
    add = train.add_argument_group(_("with --history")).add_argument
    add("--also", type=Path, nargs="+", default=[], metavar="FILE", help=_("the class lists of further years"))
    add("--mid-year", action="store_true", help=_("the model will be used before a year is over"))
    add("--select", choices=["rfe", "boruta", "shap-rfe"], help=_("use fewer variables"))
    add("--tune", choices=["tpe", "population"], help=_("search for the trees' settings"))
    add("--corrective", action="store_true", help=_("add a second model that must agree with an alarm"))
    add("--learners", action="store_true", help=_("compare with a single tree, LightGBM, XGBoost and CatBoost"))
