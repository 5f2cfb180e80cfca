"""One student's facts as plain data, for their page and their reports."""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import Literal, NamedTuple

import msgspec

from engine.core.results import Risk
from engine.core.settings import Term

DayPresence = Literal["present", "late", "half", "absent", "excused"]
MarkVerdict = Literal["passed", "failed", "not_sat", "exempt"]


class Mark(NamedTuple):
    term: Term
    subject: str  # empty for the school's own average
    period: int | None  # None for the term's final mark
    mark: float | None
    verdict: MarkVerdict | None  # where the number does not decide
    failed: bool
    date: datetime.date | None = None


class LessonsMissed(NamedTuple):
    term: Term
    subject: str
    period: int | None
    missed: float
    held: float | None


class DaysCounted(NamedTuple):
    """Attendance that the school gave as a total."""

    term: Term
    period: int | None
    start: datetime.date | None
    end: datetime.date | None
    missed: float | None
    held: float | None
    percent: float | None
    week: int | None = None  # the school's number for it, where it gave no dates


class Incident(NamedTuple):
    term: Term
    date: datetime.date | None
    kind: str
    times: float  # 1, or the school's own count


class DatedScore(NamedTuple):
    """A result as the facts stood at the end of a month or marking period."""

    term: Term
    date: datetime.date | None
    period: int | None
    score: float | None
    risk: Risk
    model: str


class PackedDays(Mapping[datetime.date, DayPresence]):
    """A byte a day, where a dict would take half a gigabyte for a large school's year."""

    def __init__(self, places: Mapping[datetime.date, int], signs: bytes, names: Sequence[DayPresence]) -> None:
        """`places` are the dates in order, with their places among `signs`. A sign of 0 is no record."""
        self._places, self._signs, self._names = places, signs, names

    def __getitem__(self, day: datetime.date) -> DayPresence:
        if not (sign := self._signs[self._places[day]]):
            raise KeyError(day)
        return self._names[sign]

    def __iter__(self) -> Iterator[datetime.date]:
        return compress(self._places, self._signs)

    def __len__(self) -> int:
        return len(self._signs) - self._signs.count(0)


class StudentFacts(msgspec.Struct, frozen=True):
    """One school year's facts, and the scores of every year up to it. Each list has the oldest first."""

    days: Mapping[datetime.date, DayPresence] = {}
    marks: list[Mark] = []
    lessons: list[LessonsMissed] = []
    counts: list[DaysCounted] = []
    incidents: list[Incident] = []
    scores: list[DatedScore] = []
