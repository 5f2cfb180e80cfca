"""From a note or a correction to an updated list, through the window."""

import datetime
import statistics
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.lists import SCHOOL_DAYS
from benchmarks.pages import THIS_YEAR, invented_schools
from benchmarks.timing import Comparison
from benchmarks.window import waited
from engine.school.school import School
from gui.screenshots import settle
from gui.window import Window

REPEATS = 5


def measure() -> Iterator[Comparison]:
    for size, window, school in invented_schools():
        for work, seconds in timings(window, school):
            yield Comparison(f"{work}, {size:,} students", seconds, target="0.1 s")


def timings(window: Window, school: School) -> Iterator[tuple[str, float]]:
    window.enter(school)
    bench, today = window.stage.content, datetime.date.today()
    students = iter(row.student for row in school.rows(THIS_YEAR))
    writes: dict[str, Callable[[int], object]] = {
        "A note": lambda student: school.follow_up.add_note(student, THIS_YEAR, "", today, met=True, restricted=False),
        "A day": lambda student: school.roll.set_day(student, THIS_YEAR, SCHOOL_DAYS[9].item(), "half"),
    }

    def save(write: Callable[[int], object], student: int) -> None:
        bench.session.change("", lambda _progress: write(student))

    for page in ("students", "follow-up"):
        bench.open_page(page)
        settle(window)
        for name, write in writes.items():
            seconds = [waited(window, partial(save, write, next(students)))[0] for _ in range(REPEATS)]
            yield f"{name} to an updated {page.capitalize()}", statistics.median(seconds)
