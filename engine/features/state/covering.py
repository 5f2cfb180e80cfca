"""Works out what a set of facts covers."""

import datetime
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from engine.core.coverage import Coverage, GroupMarks, TermCoverage, month_ends, summed
from engine.core.facts import LOGGED, Dates, Facts, dates_in, periods_in, term_keys, terms_in
from engine.core.group_names import group_form
from engine.core.roster import Roster, Texts
from engine.core.settings import Term
from engine.features.derived import group_names
from engine.features.state.records import Records
from engine.features.state.rows import Rows


def coverage_of(facts: Facts) -> Coverage:
    rows = Rows.of(facts, carried=True)
    places = Roster(rows.size, Records(facts, rows).columns(("group", "level").__contains__))
    return covered(facts, rows, group_forms(places))


def coverage_of_all(parts: Iterable[Facts]) -> Coverage:
    """No student is in two of them."""
    return summed(map(coverage_of, parts))


def group_forms(roster: Roster) -> Texts:
    """Each row's group, however its files spelled it."""
    places, names = pd.factorize(np.array(group_names(roster), dtype=object))
    return np.array(list(map(group_form, names)), dtype=object)[places]


def covered(facts: Facts, rows: Rows, groups: Texts) -> Coverage:
    parts = [*_of_days(facts), *_of_groups(facts, rows, groups)]
    for name, frame in facts.filled.items():
        parts += _of_table(name, frame)
    return summed([Coverage(parts)])


def _term(key: int) -> Term:
    return Term(*divmod(int(key), 100))


def _distinct(dates: Dates) -> list[datetime.date]:
    return sorted(filter(None, pd.unique(dates.view(np.int64)).view("datetime64[D]").tolist()))


def _dated(key: int, days: list[datetime.date], **more: object) -> TermCoverage:
    return TermCoverage(_term(key), min(days, default=None), max(days, default=None), month_ends(days), **more)  # type: ignore[arg-type]


def _of_days(facts: Facts) -> Iterator[TermCoverage]:
    days = facts.days
    terms, highest = term_keys(days.years, days.terms), days.presence.max(axis=0, initial=0)
    for key in np.unique(terms[highest > 0]).tolist():
        logged = _distinct(days.dates[(terms == key) & (highest >= LOGGED)])
        own = _distinct(days.dates[(terms == key) & (highest > 0)])
        yield _dated(key, own, absences_logged_until=max(logged, default=None))


def _of_table(name: str, frame: pd.DataFrame) -> Iterator[TermCoverage]:
    terms, dates = terms_in(frame), dates_in(frame)
    for key, own in pd.Series(terms).groupby(terms).indices.items():
        # The day of joining or leaving may lie ahead, and makes nothing else old.
        days = [] if name == "records" else _distinct(dates[own])
        is_logged = np.isnan(frame["total"].to_numpy()[own]) if name == "incidents" else np.zeros(len(own), dtype=bool)
        by_period = own if name in ("records", "marks") else own[np.isnat(dates[own]) & ~is_logged]
        periods = sorted(pd.unique(frame["period"].to_numpy()[by_period]).tolist()) if "period" in frame else []
        yield _dated(key, days, periods={name: periods} if periods else {}, incidents_logged=bool(is_logged.any()))


def _of_groups(facts: Facts, rows: Rows, groups: Texts) -> Iterator[TermCoverage]:
    if not len(facts.marks):
        return
    row, period = np.divmod(pd.unique(rows.own(facts.marks) * 100 + periods_in(facts.marks)), 100)
    marked = pd.DataFrame({"term": rows.terms[row], "group": groups[row], "period": period, "row": row}, dtype=object)
    students = marked.drop_duplicates("row").value_counts(["term", "group"]).to_dict()
    by_term: dict[int, dict[str, GroupMarks]] = {}
    for (key, group, number), count in marked.value_counts(["term", "group", "period"]).items():
        by_term.setdefault(key, {}).setdefault(group, GroupMarks(students[key, group], {})).by_period[number] = count
    yield from (TermCoverage(_term(key), groups=found) for key, found in by_term.items())
