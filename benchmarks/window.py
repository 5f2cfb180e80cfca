"""What a user waits for on each page of the window, in an invented school with two years."""

import os
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import islice, pairwise
from pathlib import Path

import shiboken6
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QDialog, QLineEdit, QPushButton, QWidget

from benchmarks.lists import write_two_years
from benchmarks.timing import SIZES, Comparison
from engine.cli.invented import SCALE
from engine.core.settings import Settings
from engine.school.school import School
from engine.store.keys import new_recovery_key
from gui import theme
from gui.application import make_demo
from gui.pages.student.actions import preview_reports
from gui.screenshots import settle
from gui.window import Window

PASSPHRASE = "invented passphrase"
CLASS = 30
TYPING_MILLISECONDS = 1000
TARGETS = {
    "Passphrase to a filled Students page": "under 1 s",
    **dict.fromkeys(("Sort by name", "Filter by group", "Search", "Open a student"), "under 100 ms at 50,000"),
}


def windows() -> Iterator[tuple[int, Window, Path]]:
    """For each size, a new window and the temporary folder that holds its workspace."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    theme.install(QApplication.instance() or QApplication([]))
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            window = Window(Path(folder, "workspace"), make_demo)
            window.show()
            yield size, window, Path(folder)
            window.close()
            shiboken6.delete(window)


def measure() -> Iterator[Comparison]:
    for size, window, folder in windows():
        window.warm_up()
        for work, action in steps(window, folder, size):
            seconds, pause = waited(window, action)
            megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024  # on Linux
            note = f"longest pause {1000 * pause:.0f} ms; peak so far {megabytes:,} MB"
            yield Comparison(f"{work}, {size:,} students", seconds, target=TARGETS.get(work, ""), note=note)


def waited(window: Window, action: Callable[[], object]) -> tuple[float, float]:
    """Until all is drawn, and the longest time in which the window did not respond."""
    ticks, clock = [time.perf_counter()], QTimer(interval=5)
    clock.timeout.connect(lambda: ticks.append(time.perf_counter()))
    clock.start()
    action()
    settle(window)
    ticks.append(time.perf_counter())
    clock.stop()
    for dialog in window.findChildren(QDialog):
        dialog.reject()
    return ticks[-1] - ticks[0], max(later - earlier for earlier, later in pairwise(ticks))


def _click(page: QWidget, text: str) -> None:
    next(each for each in page.findChildren(QPushButton) if each.text().strip() == text and each.isVisible()).click()


def steps(window: Window, folder: Path, size: int) -> Iterator[tuple[str, Callable[[], object]]]:
    last_year, this_year = write_two_years(folder, size)
    # Marked as invented, so that no hourly backup or idle lock falls into another step.
    School.create(window.folder, Settings("Invented", SCALE, invented=True), PASSPHRASE, new_recovery_key())

    def unlock() -> None:
        school = School.open(window.folder, PASSPHRASE)
        school.enter("Benchmark")
        window.enter(school)

    unlock()
    bench = window.stage.content
    for which, path in (("first", last_year), ("second", this_year)):
        yield f"Drop the {which} year's list, to its preview", lambda path=path: bench.open_page("import", [path])
        yield f"Save and assess the {which} year", lambda: _click(bench.pages["import"], "Import")
    bench = None
    window.show_entrance()
    settle(window)
    QTest.qWait(TYPING_MILLISECONDS)
    yield "Passphrase to a filled Students page", unlock
    bench = window.stage.content
    session, page = bench.session, bench.pages["students"]
    school, term = session.school, session.term
    header, search = page.table.horizontalHeader(), page.findChild(QLineEdit)
    yield "Sort by name", lambda: header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
    yield "Filter by group", lambda: page.findChild(QComboBox).setCurrentIndex(1)
    page.findChild(QComboBox).setCurrentIndex(0)
    yield "Search", lambda: search.setText("munoz")
    yield "Open a student", search.returnPressed.emit
    some = list(islice(page.caseload.present.by_student, CLASS))
    yield "Preview a student's report", lambda: preview_reports(session, some[:1])
    yield f"Preview {CLASS} reports", lambda: preview_reports(session, some)
    yield "Open Questionnaire", lambda: bench.open_page("questionnaire")
    school.survey.begin(some[0], term, "")
    yield "Finish a questionnaire", lambda: session.change("", lambda _p: school.survey.finish(some[0], term))
    bench.open_page("models")
    settle(window)
    yield "Learn from who left", lambda: _click(bench.pages["models"], "Learn from who left")
    version = school.models.shelf()[0].version
    yield "Use that model", lambda: session.change("", lambda _p: school.models.activate("risk", version))
    yield "Back up", lambda: session.tasks.run("", lambda _p: school.privacy.back_up())
