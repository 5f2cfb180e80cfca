"""Invented class lists, as the files that a school would bring."""

import csv
from pathlib import Path

import numpy as np

from engine.cli.invented import SCALE, Students
from engine.core.language import Language
from engine.core.roster import Roster
from engine.core.settings import Settings
from engine.reports.wording import Wording

SCHOOL_DAYS = np.busday_offset("2026-09-01", np.arange(190))


def write_two_years(folder: Path, size: int) -> tuple[Path, Path]:
    """Last year's list with its outcomes, and this year's. Both hold marks, attendance and the questionnaire."""
    students = Students.invent(size, np.random.default_rng(size))
    lived, outcomes = _year(students, 2025), students.end_the_year()
    last = _write(folder / "2025.csv", lived.with_columns({"outcome": outcomes}))
    return last, _write(folder / "2026.csv", _year(students.next_year(outcomes, size + 1), 2026))


def _year(students: Students, year: int) -> Roster:
    return students.live_a_term().with_columns({**students.answer(), "year": np.full(students.who.size, float(year))})


def _write(path: Path, roster: Roster) -> Path:
    wording = Wording(Language(), Settings(scale=SCALE))
    columns = [
        column.tolist() if column.dtype == object else ["" if cell != cell else f"{cell:g}" for cell in column.tolist()]
        for column in roster.columns.values()
    ]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([map(wording.label, roster.columns), *zip(*columns, strict=True)])
    return path


def write_register(class_list: Path) -> Path:
    """A year of days beside that list, with a row for each of its students."""
    with class_list.open(encoding="utf-8", newline="") as file:
        students = [row[0] for row in csv.reader(file)]
    random = np.random.default_rng(len(students))
    absent = random.random((len(students) - 1, len(SCHOOL_DAYS))) < random.beta(1, 14, (len(students) - 1, 1))
    rows = [SCHOOL_DAYS.astype(str).tolist(), *(np.where(row, "A", "P").tolist() for row in absent)]
    path = class_list.with_name("register.csv")
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([student, *row] for student, row in zip(students, rows, strict=True))
    return path
