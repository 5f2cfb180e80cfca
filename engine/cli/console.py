"""What the verbs share: the language, and notes and progress on standard error."""

import os
import sys

from engine.language import LANGUAGES, Language

_CHOSEN = os.environ.get("RUMBO_LANGUAGE", "")
LANGUAGE = Language(_CHOSEN if _CHOSEN in LANGUAGES else "en")


def note(text: str) -> None:
    print(" ".join(text.split()), file=sys.stderr)


def show_progress(share: float) -> None:
    if sys.stderr.isatty():
        print(f"\r{share:4.0%}", end="\r" if share < 1 else "\r    \r", file=sys.stderr, flush=True)
