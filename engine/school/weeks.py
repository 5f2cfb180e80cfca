"""The school's or one group's attendance, incidents and students at high risk, week by week."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from engine.core.facts import NO_DATE, Dates, Facts, dates_in, with_missed_and_held
from engine.core.group_names import group_form
from engine.core.listed import LEAVING, Row, SchoolWeek
from engine.core.settings import Settings, Term
from engine.features.state.register import Register
from engine.school.rosters import bearing_on, scale_in
from engine.school.score_history import earlier_scores
from engine.school.term_models import stored_coverage
from engine.store import facts, results, scores
from engine.store.database import Database
from engine.store.scores import Students

_A_MONDAY, _NEVER = datetime.date(2001, 1, 1), "9999-12-31"
_PARTS = ("days", "lessons", "spans", "incidents")
Sums = dict[int, np.ndarray]  # by week: missed, held, and students absent


class _Listed(NamedTuple):
    students: Students
    left_on: Dates
    high: int  # of those who are still here


def weeks(db: Database, settings: Settings, term: Term, group: str | None) -> list[SchoolWeek]:
    """Of the school year up to this term. Those who left count for as long as they were there."""
    listed = _listed(db, term, None if group is None else lambda row: group_form(row.group) == group_form(group))
    members = listed.students.tolist()
    runs = facts.in_runs(db, _PARTS) if group is None else [facts.load(db, members, _PARTS).only(members)]
    by_day: Sums = defaultdict(lambda: np.zeros(3))
    by_total: Sums = defaultdict(lambda: np.zeros(3))
    incidents = Counter[int]()
    for held in runs:
        own = bearing_on(held.facts, term)
        _add_days(by_day, Register.of(own))
        _add_totals(by_total, own)
        logged = own.incidents[own.incidents["total"].isna() & own.incidents["date"].notna()]
        incidents.update(_weeks_of(dates_in(logged)).tolist())
    sums = {**by_total, **by_day}  # weekly totals, where there is no register
    high = {_weeks_of(np.array(day, "datetime64[D]")).item(): count for day, count in _high(db, settings, term, listed)}

    def week_of(week: int) -> SchoolWeek:
        missed, held, absent = sums[week].tolist() if week in sums else (0, 0, 0)
        attendance = round(100 - 100 * (missed / held), 2) if held else None
        monday = _A_MONDAY + datetime.timedelta(weeks=week)
        return SchoolWeek(monday, attendance, int(absent), incidents[week], high.get(week))

    return list(map(week_of, sorted({*sums, *incidents, *high})))


def _weeks_of(dates: Dates) -> np.ndarray:
    return (dates - np.datetime64(_A_MONDAY)).astype(np.int64) // 7


def _add_days(sums: Sums, register: Register) -> None:
    numbers, was_absent = _weeks_of(register.dates), np.ascontiguousarray((register.halves_missed > 0).T)
    lessons = register.held.sum(axis=0, dtype=np.int32)
    halves = (register.halves_missed * (register.held > 0)).sum(axis=0, dtype=np.int32)
    for week in np.unique(numbers).tolist():
        days = numbers == week
        sums[week] += halves[days].sum() / 2, lessons[days].sum(), was_absent[days].any(axis=0).sum()


def _add_totals(sums: Sums, own: Facts) -> None:
    spans = with_missed_and_held(own.spans[(own.spans["date"] - own.spans["start"]).dt.days < 7])
    for week, totals in spans.groupby(_weeks_of(dates_in(spans, "start"))):
        rated = totals.dropna(subset=["missed", "held"])
        sums[int(week)] += rated["missed"].sum(), rated["held"].sum(), totals["student"][totals["missed"] > 0].nunique()


def _listed(db: Database, term: Term, is_wanted: Callable[[Row], bool] | None) -> _Listed:
    students, gone, high = list[int](), dict[int, str](), 0
    for row in filter(is_wanted, results.each_row(db, term)):
        if row.outcome in LEAVING:
            gone[len(students)] = row.left_on or _NEVER
        elif row.risk == "high":
            high += 1
        students.append(row.student)
    left_on = np.full(len(students), NO_DATE)
    left_on[list(gone)] = list(gone.values())
    return _Listed(np.array(students, dtype=np.int64), left_on, high)


def _high(db: Database, settings: Settings, term: Term, now: _Listed) -> Iterator[tuple[datetime.date, int]]:
    """How many of these students were at high risk on each date for which results are kept."""
    coverage, wanted = stored_coverage(db), set(now.students.tolist())
    for each in (each for each in results.terms(db) if each.year == term.year and each <= term):
        then = now if each == term else _listed(db, each, lambda row: row.student in wanted)
        left_on = now.left_on[np.searchsorted(now.students, then.students)]
        for kept, found in earlier_scores(db, each, then.students, scale_in(settings, each)):
            if (day := kept.moment.day) and (found["risk"] > scores.UNKNOWN).any():
                yield day, int(((found["risk"] == scores.HIGH) & ~(left_on <= np.datetime64(day))).sum())
        if newest := coverage.newest(each):
            yield newest, then.high
