"""What each of the window's longer jobs takes, from its first click to its last, after a year of daily registers."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialog, QFileDialog, QPushButton, QTabWidget

from benchmarks.lists import SCHOOL_DAYS
from benchmarks.pages import THIS_YEAR, invented_schools
from benchmarks.timing import Comparison
from benchmarks.window import CLASS, waited
from engine.core.settings import FlagRules
from engine.school.school import School
from gui.pages.handouts import preview_family_letters
from gui.pages.student.actions import preview_reports
from gui.screenshots import settle
from gui.window import Window

# A page, and what is pressed on it in turn. Later jobs find the school as the earlier ones left it.
JOBS = {
    "Export the list": ("students", "Export…"),
    "Tutors' sheets, for every group": ("students", "A sheet for each group's tutor…"),
    "Absence letters, for the school": ("students", "Absence letters…", "Preview"),
    "Likely duplicates": ("students", "Likely duplicates…"),
    "Offer a plan for several": ("students", "One plan for several students…"),
    "The meeting list": ("follow-up", "Meeting list…"),
    "The support report": ("follow-up", "Report on whether support worked…"),
    "The school report": ("overview", "Report…"),
    "A student's whole record": ("student", "Export the whole record…", "Preview"),
    "Erase a student": ("student", "Erase this student…", "Erase"),
    "Export all data": ("settings", "Export all data…", "Choose a folder…"),
    "Back up": ("settings", "Back up now"),
    "Learn from who left": ("models", "Learn from who left"),
    "Use that model": ("models", "Use this model…", "Use it"),
    "Give everyone an outcome": ("year-end", "All the rest stayed"),
    "The year's report": ("year-end", "Report…"),
    "Roll over": ("year-end", "Roll over…", "Roll over"),
}


def measure() -> Iterator[Comparison]:
    for size, window, school in invented_schools():
        for work, action in steps(window, school):
            seconds, pause = waited(window, action)
            yield Comparison(f"{work}, {size:,} students", seconds, note=f"longest pause {1000 * pause:.0f} ms")


def steps(window: Window, school: School) -> Iterator[tuple[str, Callable[[], object]]]:
    window.enter(school)
    bench, folder = window.stage.content, window.folder.parent
    bench.preload()
    settle(window)
    session, some = bench.session, list(bench.pages["students"].caseload.present.by_student)[:CLASS]
    yield f"Reports for {CLASS}", partial(preview_reports, session, some)
    preview_family_letters(session, some)
    yield f"Letters to {CLASS} families", partial(_press, window, "Preview")
    yield "Drop a day's register, to its preview", partial(bench.open_page, "import", [write_day(school, folder)])
    yield "Import it, to what changed", partial(_press, window, "Import")
    _press(window, "Back to Import")
    yield "Undo it", partial(_press, window, "Undo…", "Undo")
    yield "Change a flag", partial(session.change_settings, "Saving…", flags=FlagRules(attendance=85))
    with (
        patch.object(QFileDialog, "getSaveFileName", lambda *_asked: (str(folder / "saved"), "")),
        patch.object(QFileDialog, "getExistingDirectory", lambda *_asked: str(folder)),
    ):
        for work, (page, *presses) in JOBS.items():
            bench.open_page(page, (some[0], some) if page == "student" else None)
            for tabs in bench.pages[page].findChildren(QTabWidget) if page == "settings" else ():
                tabs.setCurrentIndex([tabs.tabText(at) for at in range(tabs.count())].index("Backups and safety"))
            settle(window)
            yield work, partial(_press, window, *presses)


def write_day(school: School, folder: Path) -> Path:
    rows, day = school.rows(THIS_YEAR), np.busday_offset(SCHOOL_DAYS[-1], 1)
    signs = np.where(np.random.default_rng(0).random(len(rows)) < 0.07, "Absent", "Present")
    lines = [f"{row.code},{row.name},{row.group},{day},{sign}" for row, sign in zip(rows, signs, strict=True)]
    (folder / "day.csv").write_text("\n".join(["Student ID,Name,Group,Date,Attendance", *lines]), encoding="utf-8")
    return folder / "day.csv"


def _press(window: Window, *texts: str) -> None:
    """Buttons and menu entries, of the dialog in front or else of the page in view."""
    for text in texts:
        dialogs = [dialog for dialog in window.findChildren(QDialog) if dialog.isVisible()]
        front = dialogs[-1] if dialogs else window.stage.content.focusProxy()
        buttons = [each for each in front.findChildren(QPushButton) if each.isVisible()]
        controls = [*buttons, *(entry for each in buttons for entry in each.findChildren(QAction))]
        (control,) = (each for each in controls if each.text().strip() == text)
        control.trigger() if isinstance(control, QAction) else control.click()
        settle(window)
