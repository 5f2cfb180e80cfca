"""What the benchmarks share: a stopwatch, the Orange peer, and a result row."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass

# Orange needs an environment of its own. Without one, its comparisons are left out.
ORANGE_PYTHON = os.environ.get("ORANGE_PYTHON")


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
