"""What a user waits for in the window, with a small and a very large school."""

import datetime
import os
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QComboBox, QLineEdit

from benchmarks.reading import write_workbook
from benchmarks.timing import Comparison, median_seconds
from engine.invented import SCALE, invented_roster
from engine.school import School
from engine.settings import Settings, Term
from engine.store.keys import new_recovery_key
from gui import theme
from gui.screenshots import settle
from gui.window import Window

PASSPHRASE, TERM = "invented passphrase", Term(2026, 1)


def measure() -> list[Comparison]:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    theme.install(QApplication.instance() or QApplication([]))
    with tempfile.TemporaryDirectory() as folder:
        found = [each for size in (600, 50_000) for each in _measure(Path(folder, str(size)), size)]
        return [*found, _preview(Path(folder))]


def _preview(folder: Path) -> Comparison:
    write_workbook(folder / "list.xlsx", 50_000)
    window, ticks, clock = Window(folder / "600"), [], QTimer(interval=5)
    window.show()
    window.enter(School.open(window.folder, PASSPHRASE))
    settle(window)
    clock.timeout.connect(lambda: ticks.append(time.perf_counter()))
    clock.start()
    seconds = median_seconds(
        lambda: (window.stage.content.open_page("import", [folder / "list.xlsx"]), settle(window)), 1
    )
    window.close()
    stall = max(later - earlier for earlier, later in pairwise(ticks))
    return Comparison(
        "Drop a 50,000 x 37 workbook, to its preview", seconds, note=f"longest pause {1000 * stall:.0f} ms"
    )


def _measure(folder: Path, size: int) -> list[Comparison]:
    school, roster = (
        School.create(folder, Settings("Invented", SCALE), PASSPHRASE, new_recovery_key()),
        invented_roster(size),
    )
    school.enter("Benchmark")
    today, window, found = datetime.date.today(), Window(folder), []
    window.show()
    window.warm_up()

    def timed(work: str, action: Callable[[], object], target: str = "") -> None:
        seconds = median_seconds(lambda: (action(), settle(window)), repeats=1)
        found.append(Comparison(f"{work}, {size:,} students", seconds, target=target))

    def unlock() -> None:
        school = School.open(folder, PASSPHRASE)
        school.enter("Benchmark")
        window.enter(school)

    timed("Save and assess an import", lambda: school.import_list(school.match(roster), TERM, source="", as_of=today))
    timed("Passphrase to a filled Students page", unlock, "under 1 s")
    bench = window.stage.content
    page, quick = bench.pages["students"], "under 100 ms"
    header, search = page.table.horizontalHeader(), page.findChild(QLineEdit)
    timed("Sort by name", lambda: header.setSortIndicator(0, Qt.SortOrder.AscendingOrder), quick)
    timed("Filter by group", lambda: page.findChild(QComboBox).setCurrentIndex(1), quick)
    page.findChild(QComboBox).setCurrentIndex(0)
    timed("Search", lambda: search.setText("munoz"), quick)
    timed("Open a student", search.returnPressed.emit, quick)
    timed("Finish a questionnaire", lambda: school.survey.finish(1, TERM))
    for name in ("questionnaire", "overview"):
        timed(f"Open the {name} page", lambda name=name: bench.open_page(name))
    window.close()
    return found
