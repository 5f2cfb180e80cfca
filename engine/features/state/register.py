"""Attendance day by day: the days and lessons of a register, and a log of absences."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.core.facts import LOGGED, SHARE_MISSED, Dates, Days, Facts, Presence, dates_in, term_keys, terms_in
from engine.core.roster import Flags, Numbers
from engine.features.state.rows import Places

Counts = NDArray[np.uint8]
MOST_LESSONS = 100  # in one day
# By a Presence, with or without LOGGED.
_HALVES = (2 * SHARE_MISSED).astype(np.uint8)


class Count(NamedTuple):
    """For each row. `missed` of `held` gives the rate; `days_missed` also has the days that give none."""

    missed: Numbers
    held: Numbers
    days_missed: Numbers
    days_held: Numbers


@dataclass(frozen=True, eq=False)
class Register:
    """Students by dates. A day that was recorded whole holds one lesson; one that was only logged holds none."""

    dates: Dates
    terms: NDArray[np.int64]
    held: Counts
    halves_missed: Counts

    @classmethod
    def of(cls, facts: Facts) -> "Register":
        days = facts.days
        is_held = (days.presence > 0) & (days.presence < LOGGED)
        whole = cls(days.dates, term_keys(days.years, days.terms), is_held.view(np.uint8), _halves(days.presence))
        lessons = facts.lessons[facts.lessons["presence"] < LOGGED] if len(facts.lessons) else facts.lessons
        if not len(lessons):
            return whole
        dates = np.union1d(days.dates, np.unique(dates_in(lessons)))
        columns, signs = np.searchsorted(dates, dates_in(lessons)), lessons["presence"].to_numpy()
        cells, shape = lessons["student"].to_numpy().astype(np.int64) * len(dates) + columns, (facts.size, len(dates))
        held = np.bincount(cells, minlength=shape[0] * shape[1]).clip(max=MOST_LESSONS)
        halves = np.minimum(np.bincount(cells, _HALVES[signs], len(held)), 2 * held)
        terms = np.zeros(len(dates), dtype=np.int64)
        terms[columns] = terms_in(lessons)
        register = cls(dates, terms, held.astype(np.uint8).reshape(shape), halves.astype(np.uint8).reshape(shape))
        register._lay_over(whole, days)
        return register

    def _lay_over(self, whole: "Register", days: Days) -> None:
        """A record of the whole day comes before its lessons'."""
        places, recorded = np.searchsorted(self.dates, whole.dates), days.presence != Presence.NO_RECORD
        self.terms[places] = whole.terms
        self.held[:, places] = np.where(recorded, whole.held, self.held[:, places])
        self.halves_missed[:, places] = np.where(recorded, whole.halves_missed, self.halves_missed[:, places])

    def part(self, students: Places, dates: Flags) -> "Register":
        block = np.ix_(students, np.flatnonzero(dates))
        if dates.all():
            return Register(self.dates, self.terms, self.held[students], self.halves_missed[students])
        return Register(self.dates[dates], self.terms[dates], self.held[block], self.halves_missed[block])

    def only(self, kept: Flags) -> "Register":
        return Register(self.dates, self.terms, self.held * kept, self.halves_missed * kept)

    def until(self, days: Dates) -> "Register":
        """Each student's days up to their own date; none for NaT."""
        ends = np.where(np.isnat(days), 0, np.searchsorted(self.dates, days, side="right")).astype(np.int16)
        return self.only(np.arange(len(self.dates), dtype=np.int16) < ends[:, None])

    def newest(self) -> Dates:
        """Each student's last day that counts towards a rate."""
        return np.append(self.dates, np.datetime64("NaT", "D"))[_last_true(self.held > 0)]

    def count(self) -> Count:
        rated = self.held > 0
        days_held, all_halves = _sums(rated), _sums(self.halves_missed)
        held, halves = _sums(self.held), _sums(self.halves_missed * rated)
        days_missed = all_halves / 2
        if (held != days_held).any():  # a day of several lessons is missed by their share
            days_missed = (self.halves_missed / np.maximum(self.held, 1, dtype=np.float32)).sum(axis=1, dtype=float) / 2
        unrated: Numbers = np.where(held > 0, 0, np.nan)
        return Count(halves / 2 + unrated, unrated + held, days_missed.round(2), unrated + days_held)

    def missed_in_a_row(self, logged_until: Dates) -> Numbers:
        """Up to the newest day. A log of absences does not say which days were held, so there every weekday was."""
        rated = self.held > 0
        whole_day = (self.halves_missed >= 2 * self.held) & (self.halves_missed >= 2)
        after = np.arange(len(self.dates), dtype=np.int16) > _last_true(rated & ~whole_day)[:, None].astype(np.int16)
        run = np.where(rated.any(axis=1), _sums(after & rated), np.nan)
        if np.isnat(logged_until).all():
            return run
        logged = (whole_day & ~rated & after).any(axis=1)
        for until in np.unique(logged_until[logged & ~np.isnat(logged_until)]):
            whose = np.flatnonzero(logged & (logged_until == until))
            run[whose] = np.fmax(run[whose], self._weekdays_in_a_row(whole_day[whose], until))
        return run

    def _weekdays_in_a_row(self, missed: Flags, until: np.datetime64) -> Numbers:
        back = np.flatnonzero(np.is_busday(self.dates) & (self.dates <= until))[::-1]
        unbroken = np.busday_count(self.dates[back] + 1, until + 1) == np.arange(len(back))
        return np.logical_and.accumulate(missed[:, back] & unbroken, axis=1).sum(axis=1).astype(float)


def _halves(presence: NDArray[np.uint8]) -> Counts:
    """As `_HALVES[presence]`, which would first widen every byte to an index."""
    return np.frombuffer(presence.tobytes().translate(_HALVES.tobytes().ljust(256, b"\0")), np.uint8).reshape(
        presence.shape
    )


def _sums(cells: Counts | Flags) -> NDArray[np.int32]:
    """Sums in 16 bits are quicker, and have room for a school year's days."""
    is_short = cells.shape[1] * 2 * MOST_LESSONS < 2**16
    return cells.view(np.uint8).sum(axis=1, dtype=np.uint16 if is_short else np.int32).astype(np.int32)


def _last_true(flags: Flags) -> Places:
    """In each row; -1 where there is none."""
    return (flags * np.arange(1, flags.shape[1] + 1, dtype=np.int16)).max(axis=1, initial=0).astype(np.intp) - 1
