"""A school's or one group's results counted up."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from engine.core.accounts import Right
from engine.core.listed import Row
from engine.core.settings import Term
from engine.core.text import natural_order
from engine.school.permissions import needs
from engine.school.school import School


class Tally(NamedTuple):
    students: int
    risks: Counter[str]
    classes: Counter[str | None]


@dataclass(frozen=True)
class Overview:
    term: Term
    group: str | None
    groups: list[str]
    total: Tally
    by_group: dict[str, Tally]
    by_term: dict[Term, Tally]
    reasons: list[tuple[str, int]]  # among students at high risk, the commonest first


Kinds = Counter[tuple[str, str, str | None]]  # students by group, risk and class


def _kinds(rows: Iterable[Row]) -> Kinds:
    return Counter(map(attrgetter("group", "risk", "behaviour_class"), rows))


def _tally(kinds: Kinds) -> Tally:
    tally = Tally(kinds.total(), Counter(), Counter())
    for (_group, risk, letter), count in kinds.items():
        tally.risks[risk] += count
        tally.classes[letter] += count
    return tally


@needs(Right.MANAGE)
def make_overview(school: School, term: Term, group: str | None) -> Overview:
    """For one group, earlier terms follow its present students, whatever group they were in then."""
    rows = school.rows(term)
    groups = sorted({row.group for row in rows} - {""}, key=natural_order)
    group = group if group in groups else None
    rows = [row for row in rows if row.group == group] if group else rows
    students = {row.student for row in rows} if group else None
    kinds, flagged = _kinds(rows), [row.student for row in rows if row.risk == "high"]
    del rows  # so that the other terms can use its memory
    by_group: dict[str, Kinds] = defaultdict(Counter)
    for kind, count in kinds.items():
        by_group[kind[0]][kind] = count
    # Without its leavers, a past year would look better than it was.
    by_term = {
        each: kinds if each == term else _kinds(school.rows(each, students, left=each.year < term.year))
        for each in school.terms()
    }
    return Overview(
        *(term, group, groups, _tally(kinds)),
        by_group={name: _tally(by_group[name]) for name in sorted(by_group, key=natural_order)},
        by_term={each: _tally(found) for each, found in by_term.items() if found},
        reasons=Counter(reason.key for reason in school.reasons(term, flagged)).most_common(8),
    )
