"""What the verbs share: the language, and notes and progress on standard error."""

import sys

from engine.language import Language

LANGUAGE = Language()


def note(text: str) -> None:
    print(" ".join(text.split()), file=sys.stderr)


def show_progress(share: float) -> None:
    if sys.stderr.isatty():
        print(f"\r{share:4.0%}", end="\r" if share < 1 else "\r    \r", file=sys.stderr, flush=True)
