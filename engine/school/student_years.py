"""What a student's page and printouts show of their facts, and the school's attendance and incidents by week."""

import datetime
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from engine.core.facts import Dates, Facts, dates_in
from engine.core.group_names import group_form
from engine.core.listed import LEAVING, Row, SchoolWeek
from engine.core.settings import Settings, Term
from engine.core.student_facts import StudentFacts
from engine.features.state.register import Register
from engine.features.state.rows import as_dates
from engine.features.state.student_facts import student_facts
from engine.school.rosters import bearing_on, facts_in, scale_in, state_records
from engine.school.score_history import dated_scores, earlier_scores
from engine.school.term_models import stored_coverage
from engine.store import facts, results, scores
from engine.store.database import Database
from engine.store.records import Record

_A_MONDAY = datetime.date(2001, 1, 1)


def records_and_facts(
    db: Database, settings: Settings, term: Term, students: Sequence[int]
) -> dict[int, tuple[Record, StudentFacts]]:
    held, scale = facts_in(db, students), scale_in(settings, term)
    states, points = state_records(db, held, term, scale), dated_scores(db, students, term, settings)
    return {
        student: (states.get(student, {}), replace(own, scores=points[student]))
        for student, own in zip(held.students.tolist(), student_facts(held.facts, scale, term), strict=True)
    }


def _weeks_of(dates: Dates) -> np.ndarray:
    return (dates - np.datetime64(_A_MONDAY)).astype(np.int64) // 7


def weeks(db: Database, settings: Settings, term: Term, group: str | None) -> list[SchoolWeek]:
    """Of the school year up to this term. Those who left count for as long as they were there."""
    rows, parts = results.model_rows(db, term), ("days", "lessons", "spans", "incidents")
    if group is None:
        held = facts.load(db, None, parts)
    else:
        names = {name for name in {row.group for row in rows} if group_form(name) == group_form(group)}
        rows = [row for row in rows if row.group in names]
        students = [row.student for row in rows]
        held = facts.load(db, students, parts).only(students)
    high = {_weeks_of(np.array(day, "datetime64[D]")).item(): count for day, count in _high(db, settings, term, rows)}
    return _weeks_in(bearing_on(held.facts, term), high)


def _weeks_in(own: Facts, high: dict[int, int]) -> list[SchoolWeek]:
    register, missed, held, absent = Register.of(own), Counter[int](), Counter[int](), Counter[int]()
    numbers, was_absent = _weeks_of(register.dates), np.ascontiguousarray((register.halves_missed > 0).T)
    lessons = register.held.sum(axis=0, dtype=np.int32)
    halves = (register.halves_missed * (register.held > 0)).sum(axis=0, dtype=np.int32)
    for week in np.unique(numbers).tolist():
        days = numbers == week
        missed[week], held[week] = int(halves[days].sum()), 2 * int(lessons[days].sum())
        absent[week] = int(was_absent[days].any(axis=0).sum())
    spans = own.spans[(own.spans["date"] - own.spans["start"]).dt.days < 7]
    spans = spans.assign(
        missed=spans["missed"].fillna(spans["held"] - spans["attended"]),
        held=spans["held"].fillna(spans["missed"] + spans["attended"]),
    )
    for week, totals in spans.groupby(_weeks_of(dates_in(spans, "start"))):
        if week not in held:  # weekly totals, where there is no register
            rated = totals.dropna(subset=["missed", "held"])
            missed[week], held[week] = rated["missed"].sum(), rated["held"].sum()
            absent[week] = totals["student"][totals["missed"] > 0].nunique()
    logged = own.incidents[own.incidents["total"].isna() & own.incidents["date"].notna()]
    incidents = Counter(_weeks_of(dates_in(logged)).tolist())
    return [
        SchoolWeek(
            _A_MONDAY + datetime.timedelta(weeks=int(week)),
            round(100 - 100 * float(missed[week] / held[week]), 2) if held[week] else None,
            *(absent[week], incidents[week], high.get(week)),
        )
        for week in sorted({*held, *incidents, *high})
    ]


def _high(db: Database, settings: Settings, term: Term, rows: list[Row]) -> Iterator[tuple[datetime.date, int]]:
    """How many of these students were at high risk on each date for which results are kept."""
    students, coverage = np.array([row.student for row in rows], dtype=np.int64), stored_coverage(db)
    left = as_dates(
        np.array([(row.left_on or "9999-12-31") if row.outcome in LEAVING else None for row in rows], object)
    )
    for each in (each for each in results.terms(db) if each.year == term.year and each <= term):
        listed = rows if each == term else results.model_rows(db, each, students.tolist())
        there = np.isin(students, [row.student for row in listed])
        for kept, found in earlier_scores(db, each, students[there], scale_in(settings, each)):
            if (day := kept.moment.day) and (found["risk"] > scores.UNKNOWN).any():
                yield day, int(((found["risk"] == scores.HIGH) & ~(left[there] <= np.datetime64(day))).sum())
        if newest := coverage.newest(each):
            yield newest, sum(not row.has_left for row in listed if row.risk == "high")
