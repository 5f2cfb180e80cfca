"""The `rumbo` command: opens the window, or runs a verb without loading Qt."""

import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence

from engine.cli.console import LANGUAGE, note
from engine.cli.parser import build_parser
from engine.messages import RumboError

# A large list makes millions of small objects, and sweeping them every 700 takes a third of the time.
YOUNG_OBJECTS = 200_000


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe on Windows would otherwise refuse most names
    gc.set_threshold(YOUNG_OBJECTS)
    try:
        arguments = build_parser().parse_args(argv)
        in_window = arguments.verb in (None, "demo", "station")
        module = "gui.application" if in_window else "engine.cli." + arguments.verb.replace("-", "_")
        importlib.import_module(module).run(arguments)
    except RumboError as error:
        note("rumbo: " + LANGUAGE.say(error.message))
        return 2
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
