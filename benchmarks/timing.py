"""What the benchmarks share: their settings, a stopwatch, and a result row."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

# Orange needs an environment of its own. Without one, its comparisons are left out.
ORANGE_PYTHON = os.environ.get("ORANGE_PYTHON")
RUMBO = [bundle] if (bundle := os.environ.get("RUMBO_BUNDLE")) else [sys.executable, "-m", "gui"]
SIZES = [int(size) for size in os.environ.get("STUDENTS", "500,50000,500000").split(",")]
# A child's peak memory starts at its parent's, so a small process stands between.
_WATCHED = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True)
class Comparison:
    work: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    target: str = ""
    note: str = ""


def median_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def run_python(python: str, program: str, *arguments: object, **environment: str) -> str:
    """The last line that a program prints, run in a process of its own."""
    command = [python, "-c", program, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=True, env={**os.environ, **environment})
    return done.stdout.splitlines()[-1]


def run_rumbo(*arguments: object) -> tuple[float, int]:
    """A whole command's seconds, and its largest process's megabytes on Linux."""
    seconds, kilobytes = run_python(sys.executable, _WATCHED, *RUMBO, *arguments).split()
    return float(seconds), int(kilobytes) // 1024
