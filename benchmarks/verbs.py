"""Each verb as a whole command, start-up included, on an invented school with a year of daily registers."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.lists import write_register, write_two_years
from benchmarks.timing import SIZES, Comparison, run_rumbo
from engine.cli.invented import SCALE

MOST_FOR_SLOW_VERBS = 50_000


def measure() -> Iterator[Comparison]:
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            for work, arguments in _commands(Path(folder), size).items():
                seconds, megabytes = run_rumbo(*arguments, "--scale", SCALE)
                yield Comparison(f"`{work}`, {size:,} students", seconds, note=f"{megabytes} MB")
    seconds, megabytes = run_rumbo("self-test")
    yield Comparison("`self-test`", seconds, note=f"{megabytes} MB")


def _commands(folder: Path, size: int) -> dict[str, list[object]]:
    last_year, this_year = write_two_years(folder, size)
    model, table = folder / "model.rumbo", ["--out", folder / "results.csv"]
    outcome, unused = [last_year, "--outcome", "Outcome", "--left", "left"], ["--out", folder / "unused.rumbo"]
    year = [this_year, write_register(this_year)] if size <= MOST_FOR_SLOW_VERBS else [this_year]
    commands = {
        "read": ["read", *year],
        "assess --out R.csv": ["assess", *year, *table],
        "assess --out R.xlsx": ["assess", *year, "--out", folder / "results.xlsx"],
        "train --outcome": ["train", *outcome, "--out", model],
        "assess --model": ["assess", *year, "--model", model, *table],
        "train --history": ["train", last_year, "--also", this_year, "--history", *unused],
    }
    slow = {
        "assess --reports R.pdf": ["assess", *year, *table, "--reports", folder / "reports.pdf"],
        "train --method dnn": ["train", this_year, "--method", "dnn", *unused],
        "train --grid": ["train", this_year, "--grid", *unused],
        "compare --quick": ["compare", *outcome, "--quick", "--out", folder / "comparison.pdf"],
    }
    return commands | (slow if size <= MOST_FOR_SLOW_VERBS else {})
