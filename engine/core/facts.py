"""What a school knows, as dated facts: the importer's output, the store's content, and the input of a student's state.

Students are numbered from 0 to `size - 1`. A year is the calendar year in which the school year starts. A year, term
or period that no file stated is UNSAID until `placing.placed` settles it, and a date that none stated is NaT.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from engine.core.roster import Roster
from engine.core.settings import Term

Dates = NDArray[np.datetime64]
Students = NDArray[np.integer]

UNSAID = 0
FINAL = 99  # the period of a mark or count that stands for the whole term
JANUARY = 50  # a mark with a date and no period has its month for one, counted from the January of its `year`
NO_DATE = np.datetime64("NaT", "D")


class Verdict(IntEnum):
    """What stands in the place of a mark that is no number."""

    NONE = 0  # the number decides
    PASSED = 1  # beside a number too, such as a D on a scale of grade points
    FAILED = 2
    NOT_SAT = 3  # not passed, and outside the average
    EXEMPT = 4  # neither passed nor failed


class Presence(IntEnum):
    NO_RECORD = 0
    PRESENT = 1
    LATE = 2
    HALF = 3
    ABSENT = 4
    EXCUSED = 5


# Added to a Presence that comes from a log of absences alone. It counts as missed, but gives no rate.
LOGGED = 8
_MISSED: dict[int, float] = {Presence.HALF: 0.5, Presence.ABSENT: 1, Presence.EXCUSED: 1}
# Of a day or lesson, by a Presence with or without LOGGED. Late is present, and an excused absence is still missed.
SHARE_MISSED = np.array([_MISSED.get(code % LOGGED, 0) for code in range(2 * LOGGED)])

_DATE = ("datetime64[s]", NO_DATE)
_NUMBER = ("float64", np.nan)
_TEXT = ("category", "")
_WHOSE = {"student": ("int32", None), "year": ("int16", UNSAID), "term": ("int16", UNSAID)}
_PERIOD = {"period": ("int16", UNSAID)}

# For each table: its columns' types and defaults.
TABLES: dict[str, dict[str, tuple[str, Any]]] = {
    # Whose each row of `Facts.values` is, and from when it holds. A row also enrols its student in its term.
    "records": {**_WHOSE, **_PERIOD, "date": _DATE},
    # No subject means the school's own average of all of them. A resit has a higher sitting. `weight` is the
    # subject's credits. `date` is when the mark was given, where the file says so. A final mark `covers` the periods
    # that stood beside it, and is outdated by a later one.
    "marks": {
        **_WHOSE,
        **_PERIOD,
        "date": _DATE,
        "subject": _TEXT,
        "sitting": ("int8", 0),
        "mark": _NUMBER,
        "verdict": ("int8", Verdict.NONE),
        "weight": _NUMBER,
        "covers": ("int16", UNSAID),
    },
    # `lesson` is whatever tells one lesson of a day from another.
    "lessons": {**_WHOSE, "date": _DATE, "lesson": _TEXT, "presence": ("uint8", None)},
    # Days, or lessons, counted from `start` to `date`, else over the numbered week, the period or the term so far.
    # Any of the four figures may be missing; `percent` is of attendance. `group` tells two enrolments apart.
    "spans": {
        **_WHOSE,
        **_PERIOD,
        "start": _DATE,
        "date": _DATE,
        "week": ("int8", UNSAID),
        "group": _TEXT,
        "subject": _TEXT,
        "of_lessons": ("bool", False),
        "missed": _NUMBER,
        "attended": _NUMBER,
        "held": _NUMBER,
        "percent": _NUMBER,
    },
    # A row of a log, where `repeat` numbers the like rows of one file; or, with `total`, the school's own count.
    "incidents": {
        **_WHOSE,
        **_PERIOD,
        "date": _DATE,
        "kind": _TEXT,
        "repeat": ("int16", 0),
        "total": _NUMBER,
    },
}


def table(name: str, /, **columns: ArrayLike | pd.Categorical) -> pd.DataFrame:
    """One of TABLES. A single value stands for every row, and a column that is left out has its default."""
    if unknown := columns.keys() - TABLES[name].keys():
        raise KeyError(unknown)
    size = np.size(columns["student"])
    built = {key: _column(columns.get(key, default), kind, size) for key, (kind, default) in TABLES[name].items()}
    return pd.DataFrame(built, copy=False)


def _column(values: Any, kind: str, size: int) -> NDArray[Any] | pd.Categorical:
    if kind != "category":
        array = np.asarray(values, dtype=kind)
        return array if array.ndim else np.full(size, array)
    if isinstance(values, str):
        codes, texts = np.zeros(size, dtype=np.int8), [values]
    elif isinstance(getattr(values, "dtype", None), pd.CategoricalDtype):
        given = pd.Categorical(values)
        codes, texts = given.codes, given.categories.tolist()
    else:
        codes, distinct = pd.factorize(np.asarray(values, dtype=object))
        texts = distinct.tolist()
    if (codes < 0).any():
        texts = texts if "" in texts else [*texts, ""]
        codes = np.where(codes < 0, texts.index(""), codes.astype(np.int32))
    return pd.Categorical.from_codes(codes, pd.Index(texts, dtype=object), validate=False)


@cache
def no_rows(name: str) -> pd.DataFrame:
    return table(name, **{key: [] for key in TABLES[name]})


def dates_in(frame: pd.DataFrame, column: str = "date") -> Dates:
    return frame[column].to_numpy().astype("datetime64[D]")


def with_missed_and_held(spans: pd.DataFrame) -> pd.DataFrame:
    """Either is worked out where a school gave the other and the days attended."""
    return spans.assign(
        missed=spans["missed"].fillna(spans["held"] - spans["attended"]),
        held=spans["held"].fillna(spans["missed"] + spans["attended"]),
    )


def term_keys(year: ArrayLike, term: ArrayLike) -> NDArray[np.int64]:
    """One number for a year and term, in their order."""
    return np.asarray(year, dtype=np.int64) * 100 + np.asarray(term, dtype=np.int64)


def terms_in(frame: pd.DataFrame) -> NDArray[np.int64]:
    return term_keys(frame["year"].to_numpy(), frame["term"].to_numpy())


def periods_in(frame: pd.DataFrame) -> NDArray[np.int16]:
    """What no file gave a period is the term's first."""
    return np.maximum(frame["period"].to_numpy(), 1)


@dataclass(frozen=True, eq=False)
class Days:
    """Whole days, at a byte each: a row for each student, and a column for each date, in rising order."""

    dates: Dates
    years: NDArray[np.int16]
    terms: NDArray[np.int16]
    presence: NDArray[np.uint8]

    @classmethod
    def none(cls, size: int) -> "Days":
        return cls.blank(size, np.empty(0, "datetime64[D]"))

    @classmethod
    def blank(cls, size: int, dates: Dates) -> "Days":
        years, terms = np.full((2, len(dates)), UNSAID, np.int16)
        return cls(dates, years, terms, np.zeros((size, len(dates)), np.uint8))

    @classmethod
    def of(
        cls,
        size: int,
        student: ArrayLike,
        date: ArrayLike,
        presence: ArrayLike,
        year: ArrayLike = UNSAID,
        term: ArrayLike = UNSAID,
    ) -> "Days":
        """From arrays that broadcast together, such as a column of students against a row of dates.

        Of two records of one day, the later counts.
        """
        given = np.asarray(date, dtype="datetime64[D]")
        codes, numbers = pd.factorize(given.ravel().view(np.int64), sort=True)
        rows, columns, signs, years, terms = np.broadcast_arrays(
            student, codes.reshape(given.shape), presence, year, term
        )
        recorded = signs != Presence.NO_RECORD
        columns = columns[recorded]
        days = cls.blank(size, numbers.astype("datetime64[D]"))
        days.presence[rows[recorded], columns] = signs[recorded]
        days.years[columns], days.terms[columns] = years[recorded], terms[recorded]
        return days.where(days.presence.any(axis=0) & ~np.isnat(days.dates))

    def where(self, kept: NDArray[np.bool_]) -> "Days":
        """Only some of the dates."""
        if kept.all():
            return self
        return Days(self.dates[kept], self.years[kept], self.terms[kept], self.presence[:, kept])


@dataclass(frozen=True, eq=False)
class Facts:
    """`values` has a row for each row of `records`, with every field that has no table of its own.

    Those are who the student is, group and level, `joined_on`, `left_on` and `outcome`, answers, the school's own
    columns, and its own counts of courses and credits.
    """

    size: int
    records: pd.DataFrame
    values: Roster
    days: Days
    marks: pd.DataFrame = field(default_factory=lambda: no_rows("marks"))
    lessons: pd.DataFrame = field(default_factory=lambda: no_rows("lessons"))
    spans: pd.DataFrame = field(default_factory=lambda: no_rows("spans"))
    incidents: pd.DataFrame = field(default_factory=lambda: no_rows("incidents"))

    @classmethod
    def none(cls, size: int = 0) -> "Facts":
        return cls(size, no_rows("records"), Roster(0, {}), Days.none(size))

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name) for name in TABLES}

    @property
    def filled(self) -> dict[str, pd.DataFrame]:
        """The tables that have rows."""
        return {name: frame for name, frame in self.tables.items() if len(frame)}

    def terms(self) -> list[Term]:
        """Those that any fact is in, in order."""
        keys = [term_keys(self.days.years, self.days.terms), *map(pd.unique, map(terms_in, self.filled.values()))]
        return [Term(*divmod(key, 100)) for key in np.unique(np.concatenate(keys)).tolist()]

    def with_tables(self, tables: Mapping[str, Any]) -> "Facts":
        return replace(self, **tables)

    def where(self, kept: Mapping[str, NDArray[np.bool_]]) -> "Facts":
        """Only some rows of the tables that are named, and under "days" only some dates."""
        changed: dict[str, Any] = {}
        for name, flags in kept.items():
            if name == "days":
                changed[name] = self.days.where(flags)
            elif not flags.all():
                changed[name] = getattr(self, name)[flags].reset_index(drop=True)
        if "records" in changed:
            changed["values"] = self.values.take(np.flatnonzero(kept["records"]))
        return self.with_tables(changed)

    def renumbered(self, numbers: Students, size: int) -> "Facts":
        """Student `s` becomes `numbers[s]`, or is left out at -1. Two who get one number become one student."""
        numbers = np.asarray(numbers, dtype=np.int32)
        moved = {
            name: frame.assign(student=numbers[frame["student"].to_numpy()]) for name, frame in self.filled.items()
        }
        staying = np.flatnonzero(numbers >= 0)
        presence = np.zeros((size, len(self.days.dates)), np.uint8)
        if len(np.unique(numbers[staying])) == len(staying):
            presence[numbers[staying]] = self.days.presence[staying]
        else:
            rows, columns = np.nonzero(self.days.presence[staying])
            presence[numbers[staying[rows]], columns] = self.days.presence[staying[rows], columns]
        facts = self.with_tables({"size": size, "days": replace(self.days, presence=presence), **moved})
        return facts.where({name: frame["student"].to_numpy() >= 0 for name, frame in moved.items()})

    def of_students(self, students: ArrayLike) -> "Facts":
        """Only these, numbered in this order."""
        chosen, numbers = np.asarray(students, dtype=np.intp), np.full(self.size, -1)
        numbers[chosen] = np.arange(len(chosen))
        return self.renumbered(numbers, len(chosen))
