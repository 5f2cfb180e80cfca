"""From starting Python to the first painted window, beside Orange. It needs a display, such as `xvfb-run`."""

import os
import statistics
import sys
import tempfile
import time

from benchmarks.timing import ORANGE_PYTHON, Comparison, run_python

# Each program prints the time of its first paint and its peak memory. The peak is read from /proc, because
# getrusage would include the memory of the process that started it.
REPORT = """
import os, re, time
def report():
    print(time.time(), re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], flush=True)
    os._exit(0)
"""
RUMBO = """
from PySide6.QtCore import QTimer
from gui.window import Window
Window.paintEvent = lambda self, event: QTimer.singleShot(0, report)
from gui.main import main
main([])
"""
ORANGE = """
from AnyQt.QtCore import QTimer
from Orange.canvas.mainwindow import MainWindow
MainWindow.paintEvent = lambda self, event: QTimer.singleShot(0, report)
import Orange.canvas.__main__ as canvas
# Left alone, Orange would go online at start.
for name in ("check_for_updates", "send_usage_statistics", "pull_notifications"):
    setattr(canvas, name, lambda *arguments, **options: None)
import sys
sys.argv = ["orange", "--no-splash", "--no-welcome"]
canvas.main(sys.argv)
"""
RUNS = 5


def _first_window(python: str, program: str) -> tuple[float, int]:
    """Seconds and megabytes: the median of warm starts."""
    runs = []
    with tempfile.TemporaryDirectory() as home:
        places = dict.fromkeys(("RUMBO_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"), home)
        for _ in range(RUNS + 1):
            start = time.time()
            painted, kilobytes = run_python(python, REPORT + program, **places).split()
            runs.append((float(painted) - start, int(kilobytes) // 1024))
    return statistics.median_low(runs[1:])


def measure() -> list[Comparison]:
    if not os.environ.get("DISPLAY"):
        return []
    seconds, megabytes = _first_window(sys.executable, RUMBO)
    peer_seconds, peer_megabytes = _first_window(ORANGE_PYTHON, ORANGE) if ORANGE_PYTHON else (None, None)
    note = f"{megabytes} MB" + (f"; Orange {peer_megabytes} MB" if peer_megabytes else "")
    return [Comparison("Start to first window", seconds, "Orange", peer_seconds, "5x, under 150 MB", note)]
