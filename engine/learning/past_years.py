"""Past years as they stood at each point of a term, so that a model learns from what it will later be shown."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engine.core.coverage import Coverage
from engine.core.facts import FINAL, UNSAID, Dates, Facts
from engine.core.fields import COURSE_COUNTS, is_protected
from engine.core.moments import Moment, each_year_up_to, moments, period_end
from engine.core.roster import Flags, Numbers, Roster, blank_like, is_known, stacked
from engine.core.scales import Scale
from engine.core.settings import Term
from engine.features.derived import PARTIALS
from engine.features.state.covering import coverage_of_all
from engine.features.state.rows import as_dates
from engine.features.state.states import joined, term_states
from engine.learning.outcomes import left_from_outcomes
from engine.learning.selection import FROM_MARKS

MOST_PERIODS = 6  # a model is trained for each


class Labelled(NamedTuple):
    roster: Roster
    left: Numbers  # 1, 0 or NaN for each row


@dataclass(frozen=True)
class PastYears:
    runs: Iterable[Facts]  # gone through several times; no student is in two
    coverage: Coverage
    scale: Scale | None
    whole: Roster  # from `term_states`
    left: Numbers  # for each of its rows

    @classmethod
    def as_recorded(cls, runs: Iterable[Facts], scale: Scale | None) -> "PastYears":
        """A year's outcome stands on each of its terms."""
        coverage = coverage_of_all(runs)
        whole = _states_of(runs, scale, coverage)
        whole = _with_traits(whole, whole)
        outcomes = _last_of_year(whole, whole.texts("outcome"))
        left = left_from_outcomes(Roster(whole.size, {"outcome": outcomes}))
        # In a year under way only those who have left have an outcome, and their records stop short.
        years = np.nan_to_num(whole.numbers("year"))
        if len(ended := years[(outcomes == "stayed") | (outcomes == "graduated")]):
            left[~np.isin(years, ended)] = np.nan
        return cls(runs, coverage, scale, whole, left)

    @cached_property
    def derived(self) -> set[str]:
        """The columns that were worked out from marks, and not given by the school."""
        given: set[str] = set()
        periods: set[int] = set()
        for facts in self.runs:
            given.update(COURSE_COUNTS if facts.values.columns.keys() & COURSE_COUNTS else ())
            periods.update(facts.marks["period"][facts.marks["subject"] == ""].unique().tolist())
        given |= {"average"} if periods & {UNSAID, FINAL} else set()
        given |= set(PARTIALS) if periods - {UNSAID, FINAL} else set()
        return FROM_MARKS - given

    @cached_property
    def periods(self) -> list[int]:
        """Those to train for, in order. UNSAID is the time before any marks, or a term that has no periods."""
        found = sorted({period for _, period in self._points})
        if len(found) <= MOST_PERIODS:
            return found or [UNSAID]
        spread = {found[at] for at in np.linspace(0, len(found) - 1, MOST_PERIODS - 1).round().astype(int)}
        return sorted(spread | ({self._now.period} & set(found) if self._now else set()))

    @property
    def period_now(self) -> int:
        """The one that the school has reached, or else the last."""
        reached = [period for period in self.periods if not self._now or period <= self._now.period]
        return reached[-1] if reached else self.periods[0]

    def at(self, period: int) -> Labelled:
        """Without later facts, and without the students who had left by then."""
        points = [moment for (_, each), moment in self._points.items() if each == period]
        if len(self.periods) == 1 and not any(moment.day for moment in points):
            return Labelled(self.whole, self.left)
        parts = [self._at_point(moment) for moment in points]
        return Labelled(stacked([part.roster for part in parts]), np.concatenate([part.left for part in parts]))

    def as_now(self) -> Roster | None:
        """Every year's terms up to the point that the latest has reached, without the students who had left by then."""
        if not (moment := self._now):
            return None
        # Past years that have only later marks keep their first ones.
        year = moment.term.year
        marked = [(each.term.year, period) for each in self.coverage.terms for period in each.periods.get("marks", ())]
        first = min((period for own, period in marked if own < year), default=UNSAID)
        if any(own == year for own, _ in marked) and first > moment.period:
            moment = moment._replace(period=first)
        roster, _rows = self._cut(moment)
        return roster

    def _cut(self, moment: Moment) -> tuple[Roster, NDArray[np.intp]]:
        """The states at that point, and the place of each in `whole`."""
        cut = partial(each_year_up_to, moment=moment)
        roster = _states_of(map(cut, self.runs), self.scale, coverage_of_all(map(cut, self.runs)))
        rows = pd.Index(_row_keys(self.whole)).get_indexer(_row_keys(roster))
        kept = np.flatnonzero((rows >= 0) & ~(self._left_on[rows] <= self._days(moment, roster)))
        return _with_traits(roster.take(kept), self.whole), rows[kept]

    def _at_point(self, moment: Moment) -> Labelled:
        roster, rows = self._cut(moment)
        kept = np.nan_to_num(roster.numbers("term")) == moment.term.number
        if moment.period == UNSAID and len(self.periods) > 1:
            kept &= np.isnan(roster.numbers("period_reached"))  # the others are scored by the marks that they have
        return Labelled(roster.take(np.flatnonzero(kept)), self.left[rows[kept]])

    def _days(self, moment: Moment, roster: Roster) -> Dates:
        """The moment's day in each row's own year; NaT where nothing dates it."""
        day = moment.day or period_end(moment.term, moment.period, self.scale.calendar if self.scale else None)
        years = np.nan_to_num(roster.numbers("year")).astype(np.int64)
        into_year = np.datetime64(day or "NaT", "D") - np.datetime64(datetime.date(max(moment.term.year, 1), 1, 1))
        return (years - 1970).astype("datetime64[Y]").astype("datetime64[D]") + into_year

    @cached_property
    def _left_on(self) -> Dates:
        return as_dates(_last_of_year(self.whole, self.whole.texts("left_on")))

    @cached_property
    def _moments(self) -> list[Moment]:
        coverage, calendar = self.coverage, self.scale.calendar if self.scale else None
        years = sorted({each.term.year for each in coverage.terms})
        return [moment for year in years for moment in moments(coverage, year, calendar)]

    @cached_property
    def _with_outcomes(self) -> set[Term]:
        known: Flags = ~np.isnan(self.left)
        terms = np.nan_to_num(self.whole.matrix(["year", "term"]))[known].astype(int)
        return {Term(*term) for term in np.unique(terms, axis=0).tolist()}

    @cached_property
    def _now(self) -> Moment | None:
        """Where a year without outcomes has got to."""
        latest = self._moments[-1] if self._moments else None
        return latest if latest and latest.term not in self._with_outcomes else None

    @cached_property
    def _points(self) -> dict[tuple[int, int], Moment]:
        """By term number and period: the day on which its marks came in, in the newest year that tells."""
        by_term: dict[Term, list[Moment]] = {}
        for moment in self._moments:
            if moment.term in self._with_outcomes:
                by_term.setdefault(moment.term, []).append(moment)
        points: dict[tuple[int, int], Moment] = {}
        for term, own in by_term.items():
            # A term without periods is taken at its middle: by its end, most of its leavers have gone.
            chosen = own[::-1] if len({each.period for each in own}) > 1 else [own[(len(own) - 1) // 2]]
            for moment in chosen:
                if moment.day or not points.get((term.number, moment.period), moment).day:
                    points[term.number, moment.period] = moment
        if (now := self._now) and now.day and points.get((now.term.number, now.period), now._replace(day=None)).day:
            points[now.term.number, now.period] = now
        return points


def _states_of(runs: Iterable[Facts], scale: Scale | None, coverage: Coverage) -> Roster:
    """Students are numbered on from one run to the next."""
    states, first = [], 0
    for facts in runs:
        found = term_states(facts, scale, coverage=coverage)
        states.append(Roster(found.size, found.columns, first + found.student_numbers()))
        first += facts.size
    return joined(states)


def _with_traits(roster: Roster, whole: Roster) -> Roster:
    """Protected traits serve only the fairness check, so one that a later list gave counts for earlier terms too."""
    traits = {}
    for key in filter(is_protected, whole.columns):
        known = is_known(column := whole.columns[key])
        by_student = np.full(whole.student_numbers().max() + 1, blank_like(column))
        by_student[whole.student_numbers()[known]] = column[known]
        traits[key] = by_student[roster.student_numbers()]
    return roster.with_columns(traits)


def _row_keys(roster: Roster) -> np.ndarray:
    years, terms = np.nan_to_num(roster.matrix(["year", "term"])).astype(np.int64).T
    return (roster.student_numbers().astype(np.int64) * 10_000 + years) * 100 + terms


def _last_of_year(roster: Roster, column: np.ndarray) -> np.ndarray:
    keys = _row_keys(roster)
    in_order = pd.Series(column, dtype=object).iloc[np.argsort(keys)]
    last = in_order.groupby(np.sort(keys) // 100).transform("last").sort_index()
    return np.where(last.isna(), np.array(None), last.to_numpy(dtype=object))
