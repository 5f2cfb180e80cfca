"""A model's contributions as reasons, in each student's own values."""

from collections.abc import Iterator
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.fields import ANSWER, FIELDS, is_mark
from engine.core.results import Reason
from engine.core.roster import Flags, Numbers, Roster, is_known
from engine.core.scales import Scale
from engine.core.spellings import with_subjects_as
from engine.core.stages import other_scales
from engine.features.derived import worked_out
from engine.scoring.contract import Prediction
from engine.scoring.directions import may_be_a_strength

Places = NDArray[np.intp]
MOST_REASONS = 3
# Of the smallest reason. There is less room to be better than typical than to be worse.
SLIGHTEST_STRENGTH = 0.4


def listed(column: np.ndarray) -> list[Any]:
    return np.where(is_known(column), column, np.array(None)).tolist()


def reason_places(prediction: Prediction, at_least_one: Flags | bool) -> Places:
    """Students x MOST_REASONS: the places among the keys of each one's reasons, the weightiest first, then -1."""
    weights = prediction.contributions
    places = _largest(np.where(weights >= prediction.notable, weights, 0))
    lacking = np.flatnonzero(at_least_one & (places[:, 0] < 0))
    places[lacking, 0] = _largest(weights[lacking])[:, 0]
    return places


class Evidence:
    def __init__(self, roster: Roster, full: Roster, scale: Scale | None, prediction: Prediction) -> None:
        roster, full = (with_subjects_as(each, prediction.keys) for each in (roster, full))
        self._full, self._scale, self._prediction = full, scale, prediction
        self._known = _known(full, prediction.keys)
        self._records = _on_record(roster, full, scale)
        self._self_reported = self._known & ~_known(self._records, prediction.keys)

    def figure(self, key: str) -> Numbers:
        """An answer stands in only where `bases` says so, since what leaves the office must be free of answers."""
        return (self._full if key in self._prediction.keys else self._records).numbers(key)

    def reasons(self, at_least_one: Flags | bool) -> list[tuple[Reason, ...]]:
        return self._told(reason_places(self._prediction, at_least_one))

    def strengths(self) -> list[tuple[Reason, ...]]:
        """Neither a gap nor a bad value is a strength, and a student without a score has none."""
        prediction = self._prediction
        named = self._known & (-prediction.contributions >= prediction.notable * SLIGHTEST_STRENGTH)
        for at in np.flatnonzero(named.any(axis=0)).tolist():
            named[:, at] &= may_be_a_strength(prediction.keys[at], self._full, self._scale)
        return self._told(_largest(np.where(named & is_known(prediction.score)[:, None], -prediction.contributions, 0)))

    def bases(self) -> Iterator[tuple[tuple[str, ...], ...]]:
        """For each row: the columns used from records, those self-reported, and those missing."""
        seen: dict[bytes, tuple[tuple[str, ...], ...]] = {}
        for pattern in map(np.ndarray.tobytes, self._known.astype(np.int8) + self._self_reported):
            if pattern not in seen:
                seen[pattern] = self._basis(dict(zip(self._prediction.keys, pattern, strict=True)))
            yield seen[pattern]

    def _basis(self, states: dict[str, int]) -> tuple[tuple[str, ...], ...]:
        for stand_in, original in self._prediction.stand_ins.items():
            states.pop(original if states[stand_in] and not states[original] else stand_in)
        return tuple(tuple(key for key, state in states.items() if state == wanted) for wanted in (1, 2, 0))

    def _told(self, places: Places) -> list[tuple[Reason, ...]]:
        """A column at a time, which is many times faster than a student at a time."""
        full, prediction = self._full, self._prediction
        told = np.empty(places.shape, dtype=object)
        for at in np.unique(places[places >= 0]).tolist():
            key, (rows, ranks) = prediction.keys[at], np.nonzero(places == at)
            weights, reported = prediction.contributions[rows, at].round(4), self._self_reported[rows, at]
            # A school's record is never read against an answer, which the sentence would quote.
            beside = (read_against(key, each, self._scale)[rows] for each in (full, self._records))
            values, against = listed(_column(full, key)[rows]), listed(np.where(reported, *beside))
            reasons = map(Reason, repeat(key), values, against, weights.tolist(), reported.tolist())
            told[rows, ranks] = np.fromiter(reasons, dtype=object, count=len(rows))
        counts = (places >= 0).sum(axis=1).tolist()
        return [row[:count] for row, count in zip(zip(*told.T.tolist(), strict=True), counts, strict=True)]


def _largest(weights: Numbers) -> Places:
    """For each row, where its few largest weights above zero are, then -1. It uses up `weights`."""
    places, rows = np.empty((len(weights), MOST_REASONS), dtype=np.intp), np.arange(len(weights))
    for rank in range(MOST_REASONS):
        largest = weights.argmax(axis=1)
        places[:, rank] = np.where(weights[rows, largest] > 0, largest, -1)
        weights[rows, largest] = 0
    return places


def _column(full: Roster, key: str) -> NDArray[Any]:
    return full.columns[key] if key in full.columns else full.numbers(key)


def _known(full: Roster, keys: list[str]) -> Flags:
    known = np.zeros((full.size, len(keys)), dtype=bool)
    for at, key in enumerate(keys):
        if key in full.columns:
            known[:, at] = is_known(full.columns[key])
    return known


def read_against(key: str, full: Roster, scale: Scale | None) -> Numbers:
    if scale and is_mark(key):
        pass_marks = np.full(full.size, scale.pass_mark, dtype=np.float64)
        for other, rows in other_scales(full, scale):
            pass_marks[rows] = other.pass_mark
        return pass_marks
    return full.numbers(FIELDS[key].of if key in FIELDS else "")


def _on_record(roster: Roster, full: Roster, scale: Scale | None) -> Roster:
    """What would be known without the students' own answers."""
    records = {key: column for key, column in roster.columns.items() if not key.startswith(ANSWER)}
    return full if len(records) == len(roster.columns) else worked_out(Roster(roster.size, records), scale)
