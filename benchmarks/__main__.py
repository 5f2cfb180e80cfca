"""`python -m benchmarks [NAME...]` runs Rumbo beside its peers and prints a table of ratios."""

import importlib
import sys

from benchmarks.timing import Comparison

NAMES = (
    "startup",
    "reading",
    "register",
    "scoring",
    "reports",
    "workspace",
    "window",
    "pages",
    "desk",
    "features",
    "desktop",
    "verbs",
    "training",
    "genetic",
    "fringe",
    "history",
)


def _shown(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def _line(found: Comparison) -> str:
    ratio = f"{found.peer_seconds / found.seconds:,.1f}x" if found.peer_seconds else ""
    peer = f"{found.peer}, {_shown(found.peer_seconds)}" if found.peer_seconds else ""
    return f"| {found.work} | {_shown(found.seconds)} | {peer} | {ratio} | {found.target} | {found.note} |"


if __name__ == "__main__":
    print("| Work | Rumbo | Peer | Ratio | Target | Note |\n|---|---|---|---|---|---|")
    for name in sys.argv[1:] or NAMES:
        for comparison in importlib.import_module(f"benchmarks.{name}").measure():
            print(_line(comparison), flush=True)
