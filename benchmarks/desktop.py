"""The real program on an X display, driven by keys alone, so that a bundle's window is timed too. It needs `xdotool`.

A step is over when the program stops using the processor.
"""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.features import write_day
from benchmarks.pages import invent_school
from benchmarks.timing import RUMBO, SIZES, Comparison
from benchmarks.window import PASSPHRASE

POLL_SECONDS, BUSY_SHARE, QUIET_SECONDS = 0.01, 0.3, 0.3
PAUSES = (1.5, 1.8, 2.1)  # between steps, for each run: no timer of the window's then falls into one step each time
# What is typed or pressed beforehand, and the key that is timed.
STEPS = {
    "Passphrase to a filled Students page": (["type", PASSPHRASE], "Return"),
    "Open a student": ([], "Return"),
    "Open Questionnaire": ([], "ctrl+2"),
    "Open Follow-up": ([], "ctrl+4"),
    "Open Overview": ([], "ctrl+5"),
    "Open Overview, By week": ([], "Right"),
    "Open Overview, The data": ([], "Right"),
    "Open Models": ([], "ctrl+6"),
    "Open Year end": ([], "ctrl+7"),
    "Open Settings": ([], "ctrl+8"),
    "Open Help": ([], "ctrl+9"),
    "Open Import": ([], "ctrl+3"),
    "Open the file dialog": ([], "Return"),
    "A day's register, to its preview": (["type", "{day}"], "Return"),
    "Import it": (["mousemove", "--window", "{window}", "1225", "660"], ""),
}


def measure() -> Iterator[Comparison]:
    for size in SIZES if os.environ.get("DISPLAY") else ():
        with tempfile.TemporaryDirectory() as home:
            school = invent_school(Path(home, "workspace"), size)
            day, imports = write_day(school, Path(home)), len(school.batches())
            runs = []
            for pause in PAUSES:
                runs.append(dict(_timings(home, day, pause)))
                if len(school.batches()) == imports:
                    raise SystemExit("The keys did not reach their places, so these times mean nothing")
                school.undo(school.batches()[0].id)
            for work in STEPS:
                yield Comparison(f"{work}, {size:,} students", statistics.median(run[work] for run in runs))


def _timings(home: str, day: Path, pause: float) -> Iterator[tuple[str, float]]:
    places = dict.fromkeys(("RUMBO_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), home)
    with subprocess.Popen(RUMBO, env={**os.environ, **places, "QT_QPA_PLATFORM": "xcb"}) as program:
        try:
            window = _xdotool("search", "--sync", "--onlyvisible", "--pid", str(program.pid)).split()[0]
            for work, (beforehand, key) in STEPS.items():
                time.sleep(pause)
                if beforehand:
                    _xdotool(*(word.format(day=day, window=window) for word in beforehand))
                _until_quiet(program.pid)
                _xdotool(*(("key", "--delay", "0", key) if key else ("click", "--delay", "0", "1")))
                yield work, _until_quiet(program.pid)
        finally:
            program.kill()


def _xdotool(*words: str) -> str:
    return subprocess.run(["xdotool", *words], capture_output=True, text=True, check=True).stdout


def _until_quiet(process: int) -> float:
    clock = (~process << 3) | 2  # Linux's number for the processor clock of a process
    start = last_busy = time.perf_counter()
    while time.perf_counter() - last_busy < QUIET_SECONDS:
        used = time.clock_gettime(clock)
        time.sleep(POLL_SECONDS)
        if time.clock_gettime(clock) - used > BUSY_SHARE * POLL_SECONDS:
            last_busy = time.perf_counter()
    return last_busy - start
