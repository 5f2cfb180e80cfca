"""Each student's facts of one school year as plain data, for their page and their reports."""

from collections.abc import Iterator
from typing import Any, cast

import numpy as np
import pandas as pd

from engine.core.facts import (
    FINAL,
    LOGGED,
    SHARE_MISSED,
    Facts,
    Presence,
    Verdict,
    dates_in,
    periods_in,
    term_keys,
    terms_in,
    with_missed_and_held,
)
from engine.core.roster import is_known
from engine.core.scales import Scale
from engine.core.settings import Term
from engine.core.stages import with_scales
from engine.core.student_facts import (
    DayPresence,
    DaysCounted,
    Incident,
    LessonsMissed,
    Mark,
    MarkVerdict,
    PackedDays,
    StudentFacts,
)
from engine.features.state.marks import Marks
from engine.features.state.register import Register
from engine.features.state.rows import Rows

_PRESENCES = cast(list[DayPresence], [each.name.lower() for each in Presence])
_VERDICTS = cast(list[MarkVerdict | None], [each.name.lower() if each else None for each in Verdict])


def student_facts(facts: Facts, scale: Scale | None, term: Term | None = None) -> list[StudentFacts]:
    """By student number, without scores: the school year of `term` up to it, or else each student's latest year."""
    facts = with_scales(_of_one_year(facts, term), scale)
    found = list(map(StudentFacts, _days(facts)))
    for student, mark in _marks(facts, scale):
        found[student].marks.append(mark)
    spans = facts.spans.sort_values(["year", "term", "period", "date", "week"], kind="stable")
    columns = _lists(with_missed_and_held(spans), "subject", "of_lessons", "week", "missed", "held", "percent")
    dates = dates_in(spans, "start").tolist(), dates_in(spans).tolist()
    for (student, when, period), start, end, subject, of_lessons, week, missed, held, percent in zip(
        _whose(spans), *dates, *columns, strict=True
    ):
        if not of_lessons:
            found[student].counts.append(DaysCounted(when, period, start, end, missed, held, percent, week or None))
        elif missed is not None:
            found[student].lessons.append(LessonsMissed(when, subject, period, missed, held))
    for student, lessons in _listed_lessons(facts.lessons):
        found[student].lessons.append(lessons)
    incidents = facts.incidents.sort_values(["year", "term", "date"], kind="stable")
    for (student, when, _period), day, kind, total in zip(
        _whose(incidents), dates_in(incidents).tolist(), *_lists(incidents, "kind", "total"), strict=True
    ):
        if total != 0:
            found[student].incidents.append(Incident(when, day, kind, total or 1))
    return found


def _of_one_year(facts: Facts, term: Term | None) -> Facts:
    rows = Rows.of(facts, carried=True)
    last = np.zeros(facts.size, dtype=np.int64)
    last[rows.students] = term_keys(*term) if term else rows.terms

    def wanted(terms: np.ndarray, lasts: np.ndarray) -> np.ndarray:
        return (terms <= lasts) & (terms // 100 == lasts // 100)

    facts = facts.where(
        {name: wanted(terms_in(frame), last[frame["student"].to_numpy()]) for name, frame in facts.filled.items()}
    )
    days = facts.days
    presence = days.presence * wanted(term_keys(days.years, days.terms), last[:, None])
    return facts.with_tables({"days": type(days)(days.dates, days.years, days.terms, presence)})


def _days(facts: Facts) -> Iterator[PackedDays]:
    """For each student. A day of several lessons shows as half a day if some were missed."""
    presence, dates = facts.days.presence % LOGGED, facts.days.dates
    if len(facts.lessons):
        register = Register.of(facts)
        missed, held = register.halves_missed, register.held
        by_lessons = np.select([held == 0, missed == 0, missed < 2 * held], [0, Presence.PRESENT, Presence.HALF], 4)
        places = np.searchsorted(register.dates, dates)
        by_lessons[:, places] = np.where(presence > 0, presence, by_lessons[:, places])
        presence, dates = by_lessons, register.dates
    days = {day: place for place, day in enumerate(dates.tolist())}
    return (PackedDays(days, signs.tobytes(), _PRESENCES) for signs in presence.astype(np.uint8, copy=False))


def _marks(facts: Facts, scale: Scale | None) -> Iterator[tuple[int, Mark]]:
    marks = Marks.of(facts.marks, Rows.of(facts, carried=True))
    frame = facts.marks.take(marks.place).assign(failed=marks.fails(scale), mark=marks.mark, place=marks.place)
    frame = frame.assign(period=periods_in(frame)).sort_values(["year", "term", "period", "place"])
    columns = _lists(frame, "subject", "mark", "verdict", "failed")
    for (student, when, period), day, subject, mark, verdict, failed in zip(
        _whose(frame), dates_in(frame).tolist(), *columns, strict=True
    ):
        yield student, Mark(when, subject, period, mark, _VERDICTS[verdict], failed, day)


def _listed_lessons(lessons: pd.DataFrame) -> Iterator[tuple[int, LessonsMissed]]:
    if not len(lessons):
        return
    signs = lessons["presence"].to_numpy()
    counts = lessons.assign(missed=SHARE_MISSED[signs], held=signs < LOGGED)
    totals = counts.groupby(["student", "year", "term", "lesson"], observed=True)[["missed", "held"]].sum()
    for (student, year, number, lesson), missed, held in totals.itertuples():
        yield student, LessonsMissed(Term(year, number), lesson, None, missed, held or None)


def _whose(frame: pd.DataFrame) -> Iterator[tuple[int, Term, int | None]]:
    keys = terms_in(frame).tolist()
    terms = {key: Term(*divmod(key, 100)) for key in set(keys)}
    periods = [None if period == FINAL else period for period in periods_in(frame).tolist()]
    return zip(frame["student"].tolist(), map(terms.__getitem__, keys), periods, strict=True)


def _lists(frame: pd.DataFrame, *keys: str) -> list[list[Any]]:
    """With None for what is missing."""
    columns = [frame[key].to_numpy() for key in keys]
    return [
        (np.where(is_known(column), column, np.array(None)) if column.dtype.kind == "f" else column).tolist()
        for column in columns
    ]
