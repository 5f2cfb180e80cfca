"""The rows of a state: one for each student and term that has a fact, in that order."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engine.core.facts import NO_DATE, Dates, Facts, term_keys, terms_in
from engine.core.roster import Flags, Numbers, Texts
from engine.core.settings import Term

Places = NDArray[np.intp]
FOUR_WEEKS = np.timedelta64(28, "D")
_TERM_KEYS = 10**6  # above every year and term


@dataclass(frozen=True, eq=False)
class Rows:
    keys: NDArray[np.int64]
    carried: bool  # a row also sees the earlier terms of its school year

    @classmethod
    def of(cls, facts: Facts, carried: bool) -> "Rows":
        found = [_without_runs(_keys_in(frame)) for frame in facts.filled.values()]
        terms = term_keys(facts.days.years, facts.days.terms)
        for term in np.unique(terms).tolist():
            found.append(np.flatnonzero(facts.days.where(terms == term).presence.any(axis=1)) * _TERM_KEYS + term)
        return cls(np.sort(pd.unique(np.concatenate([np.empty(0, np.int64), *found]))), carried)

    @property
    def size(self) -> int:
        return len(self.keys)

    @cached_property
    def students(self) -> NDArray[np.int64]:
        return self.keys // _TERM_KEYS

    @cached_property
    def terms(self) -> NDArray[np.int64]:
        return self.keys % _TERM_KEYS

    @cached_property
    def year_starts(self) -> Places:
        """For each row, the first that it sees of its school year."""
        return np.searchsorted(self.keys, self.keys // 100 * 100) if self.carried else np.arange(self.size)

    @cached_property
    def student_starts(self) -> Places:
        return np.searchsorted(self.students, self.students) if self.carried else np.arange(self.size)

    def by_term(self) -> Iterator[tuple[Term, Places]]:
        for key, rows in sorted(pd.Series(self.terms).groupby(self.terms).indices.items()):
            yield Term(*divmod(int(key), 100)), rows

    def own(self, frame: pd.DataFrame) -> Places:
        """The row that each fact belongs to."""
        return np.searchsorted(self.keys, _keys_in(frame))

    def seeing(self, frame: pd.DataFrame) -> tuple[Places, Places]:
        """Each fact with each row that sees it: the fact's place, and the row."""
        own = self.own(frame)
        ends = np.searchsorted(self.year_starts, self.year_starts, side="right")
        counts = ends[own] - own
        facts = np.repeat(np.arange(len(own)), counts)
        return facts, own[facts] + np.arange(len(facts)) - np.repeat(np.cumsum(counts) - counts, counts)

    def sums(self, rows: Places, values: NDArray[np.number] | Flags) -> Numbers:
        """Missing where a row has no value."""
        return sums_by(rows, values, self.size)

    def blank(self) -> Numbers:
        return np.full(self.size, np.nan)

    def newest(self, rows: Places, dates: Dates) -> Dates:
        return newest_by(rows, dates, self.size)


def newest_by(groups: Places, dates: Dates, size: int) -> Dates:
    found = np.full(size, NO_DATE)
    np.maximum.at(found.view(np.int64), groups, dates.view(np.int64))  # NaT is the lowest number
    return found


def sums_by(groups: Places, values: NDArray[np.number] | Flags, size: int) -> Numbers:
    known = ~np.isnan(values)
    totals = np.bincount(groups[known], values[known], size)
    return np.where(np.bincount(groups[known], minlength=size) > 0, totals, np.nan)


def highest_by(groups: Places, values: NDArray[Any], size: int, otherwise: float) -> NDArray[Any]:
    found = np.full(size, otherwise, dtype=values.dtype)
    np.maximum.at(found, groups, values)
    return found


def as_dates(texts: Texts) -> Dates:
    places, distinct = pd.factorize(texts)
    return np.append(distinct.astype("datetime64[D]"), NO_DATE)[places]


def as_texts(dates: Dates) -> Texts:
    places, distinct = pd.factorize(dates.view(np.int64))
    days = distinct.view("datetime64[D]").tolist()
    return np.array([day and day.isoformat() for day in days], dtype=object)[places]


def _keys_in(frame: pd.DataFrame) -> NDArray[np.int64]:
    return frame["student"].to_numpy().astype(np.int64) * _TERM_KEYS + terms_in(frame)


def _without_runs(keys: NDArray[np.int64]) -> NDArray[np.int64]:
    return keys[np.diff(keys, prepend=-1) != 0]
