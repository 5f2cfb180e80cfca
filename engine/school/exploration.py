"""A school's or one group's data explored: what is missing, how values are spread, and what goes together."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from engine.core.accounts import Right
from engine.core.fields import ANSWER, CONTACT, FIELDS, is_identity, is_protected
from engine.core.listed import LEAVING
from engine.core.roster import Numbers, Roster, is_known
from engine.core.settings import Term
from engine.features.derived import complete
from engine.school.permissions import needs
from engine.school.school import School

FEWEST_PAIRS = 10
MOST_EXPLORED = 12


class Spread(NamedTuple):
    key: str
    values: Numbers  # the known ones
    summary: list[float]  # mean, standard deviation, least, median, greatest


class Exploration(NamedTuple):
    students: int
    missing: dict[str, int]
    spreads: list[Spread]
    explored: list[str]  # the columns that are charted
    correlations: Numbers  # between those; NaN where too few students have both


@needs(Right.MANAGE)
def explore(school: School, term: Term, group: str | None) -> Exploration:
    members = None if group is None else {row.student for row in school.rows(term) if row.group == group}
    roster = school.models.roster(term, members)
    roster = roster.take(np.flatnonzero(~np.isin(roster.texts("outcome"), LEAVING)))
    columns = _columns(complete(roster, school.settings.scale))
    numeric = {key: column for key, column in columns.items() if column.dtype != object and is_known(column).any()}
    explored = [key for key, column in numeric.items() if np.nanstd(column) > 0][:MOST_EXPLORED]
    return Exploration(
        students=roster.size,
        missing={key: int(np.sum(~is_known(column))) for key, column in columns.items()},
        spreads=[_spread(key, column[~np.isnan(column)]) for key, column in numeric.items()],
        explored=explored,
        correlations=_correlations([numeric[key] for key in explored]),
    )


def _columns(roster: Roster) -> dict[str, np.ndarray]:
    """What describes a student, Rumbo's own indicators first. Single answers are left to the student's page."""
    first = [
        "average",
        "attendance",
        "courses_failed",
        "incidents",
        "stress",
        "sleep_hours",
        "study_hours",
        "work_hours",
    ]
    keys = [
        key
        for key in roster.columns
        if is_known(roster.columns[key]).any()
        and not (is_identity(key) or is_protected(key) or key.startswith((ANSWER, CONTACT)))
        and (key not in FIELDS or FIELDS[key].role == "record")
    ]
    return {
        key: roster.columns[key] if key in roster.columns else roster.numbers(key)
        for key in dict.fromkeys([*first, *keys])
    }


def _spread(key: str, values: Numbers) -> Spread:
    deviation = values.std(ddof=1) if len(values) > 1 else 0
    return Spread(key, values, [float(each) for each in (values.mean(), deviation, *np.quantile(values, [0, 0.5, 1]))])


def _correlations(columns: list[Numbers]) -> Numbers:
    """Each pair on the students who have both."""
    found = np.full((len(columns), len(columns)), np.nan)
    for place, row in combinations(range(len(columns)), 2):
        both = ~np.isnan(columns[row] + columns[place])
        one, other = columns[row][both], columns[place][both]
        if len(one) >= FEWEST_PAIRS and np.ptp(one) > 0 and np.ptp(other) > 0:
            found[row, place] = np.corrcoef(one, other)[0, 1]
    return found
