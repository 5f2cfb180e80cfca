"""Opening each page of the window, in an invented school with two years and a year of daily registers."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QTabWidget

from benchmarks.lists import SCHOOL_DAYS
from benchmarks.timing import Comparison
from benchmarks.window import PASSPHRASE, waited, windows
from engine.cli.invented import SCALE, Students
from engine.core.facts import Days, Facts, Presence
from engine.core.settings import Settings, Term
from engine.core.tidy_facts import facts_of
from engine.importing.linking import link
from engine.school.imports import Delivery
from engine.school.school import School
from engine.store.keys import new_recovery_key
from gui.screenshots import settle
from gui.window import Window
from gui.workbench import PAGES

LAST_YEAR, THIS_YEAR = Term(2025, 1), Term(2026, 1)


def invented_schools() -> Iterator[tuple[int, Window, School]]:
    """One of each size, with a window that has not entered it yet."""
    for size, window, _folder in windows():
        yield size, window, invent_school(window.folder, size)


def measure() -> Iterator[Comparison]:
    for size, window, school in invented_schools():
        for work, action in steps(window, school):
            seconds, pause = waited(window, action)
            note = f"longest pause {1000 * pause:.0f} ms"
            yield Comparison(f"{work}, {size:,} students", seconds, target="0.3 s", note=note)


def invent_school(folder: Path, size: int) -> School:
    school = School.create(folder, Settings("Invented", SCALE, invented=True), PASSPHRASE, new_recovery_key())
    school.enter("Benchmark")
    random = np.random.default_rng(size)
    students = Students.invent(size, random)
    lived, outcomes = students.live_a_term(), students.end_the_year()
    years = {
        LAST_YEAR: lived.with_columns({"outcome": outcomes}),
        THIS_YEAR: students.next_year(outcomes, size + 1).live_a_term(),
    }
    for term, roster in years.items():
        known = school.imports.known()
        matched = np.array([*known.students, -1])[link(roster, known.roster).matches]
        school.imports.add(Delivery([facts_of(roster)], matched, term), source=str(term.year))
    enrolled = np.array([row.student for row in school.rows(THIS_YEAR)])
    absent = random.random((len(enrolled), len(SCHOOL_DAYS)), np.float32) < random.beta(1, 14, (len(enrolled), 1))
    presence = np.where(absent, np.uint8(Presence.ABSENT), np.uint8(Presence.PRESENT))
    days = Days(SCHOOL_DAYS, *np.zeros((2, len(SCHOOL_DAYS)), np.int16), presence)
    register = Facts.none(len(enrolled)).with_tables({"days": days})
    school.imports.add(Delivery([register], enrolled, THIS_YEAR), source="register")
    return school


def steps(window: Window, school: School) -> Iterator[tuple[str, Callable[[], object]]]:
    """Each page for the first time, once what loads in the background after signing in has loaded."""
    yield "Open Students", partial(window.enter, school)
    bench = window.stage.content
    bench.preload()
    settle(window)
    listed = [row.student for row in school.rows(THIS_YEAR)]
    for name in list(PAGES)[1:]:
        yield (
            f"Open {name.capitalize()}",
            partial(bench.open_page, name, (listed[0], listed) if name == "student" else None),
        )
        tabs = next((each for each in bench.pages[name].findChildren(QTabWidget) if each.isVisible()), None)
        for at in range(1, tabs.count() if tabs else 0):
            yield f"Open {name.capitalize()}, {tabs.tabText(at)}", partial(tabs.setCurrentIndex, at)
