"""The log of unexpected errors. It holds where they happened, never their text, which may quote a student's data."""

import datetime
import traceback
from contextlib import suppress
from pathlib import Path

from engine import VERSION
from engine.store.place import data_folder


def log_fault(error: BaseException) -> Path:
    path = data_folder() / "errors.log"
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f"{datetime.datetime.now():%Y-%m-%d %H:%M:%S} Rumbo {VERSION} {type(error).__qualname__}"]
    lines += [f"  {'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno} {frame.name}" for frame in frames]
    with suppress(OSError):  # the disk may be the very thing that failed
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as log:
            log.write("\n".join(lines) + "\n")
    return path
