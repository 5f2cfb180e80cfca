"""A model's contributions as reasons, in each student's own values."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from engine.features.derived import complete
from engine.fields import ANSWER, FIELDS, is_mark
from engine.methods.contract import Prediction
from engine.results import Reason
from engine.roster import Flags, Numbers, Roster, is_known
from engine.scales import Scale

MOST_REASONS = 3
# Of the smallest reason. There is less room to be better than typical than to be worse.
SLIGHTEST_STRENGTH = 0.4


def listed(column: np.ndarray) -> list[Any]:
    return np.where(is_known(column), column, np.array(None)).tolist()


class Evidence:
    def __init__(self, roster: Roster, full: Roster, scale: Scale | None, prediction: Prediction) -> None:
        self._prediction = prediction
        columns = [full.columns[key] if key in full.columns else full.numbers(key) for key in prediction.keys]
        self._values = [listed(column) for column in columns]
        self._against = [listed(read_against(key, full, scale)) for key in prediction.keys]
        self._known = np.column_stack([is_known(column) for column in columns])
        self._self_reported = self._known & ~_on_record(roster, scale, prediction.keys)
        weights, notable = prediction.contributions, prediction.notable
        self._worst = _largest(np.where(weights >= notable, weights, 0))
        # A gap is never a strength.
        self._best = _largest(np.where(self._known & (-weights >= notable * SLIGHTEST_STRENGTH), -weights, 0))

    def reasons(self, row: int, at_least_one: bool) -> tuple[Reason, ...]:
        chosen = self._worst[row]
        if at_least_one and not chosen:
            chosen = _largest(self._prediction.contributions[[row]])[0][:1]
        return tuple(self._reason(row, at) for at in chosen)

    def strengths(self, row: int) -> tuple[Reason, ...]:
        return tuple(self._reason(row, at) for at in self._best[row])

    def bases(self) -> Iterator[tuple[tuple[str, ...], ...]]:
        """For each row: the columns used from records, those self-reported, and those missing."""
        seen: dict[bytes, tuple[tuple[str, ...], ...]] = {}
        for state in self._known.astype(np.int8) + self._self_reported:
            if (pattern := state.tobytes()) not in seen:
                seen[pattern] = self._basis(dict(zip(self._prediction.keys, state.tolist(), strict=True)))
            yield seen[pattern]

    def _basis(self, states: dict[str, int]) -> tuple[tuple[str, ...], ...]:
        for stand_in, original in self._prediction.stand_ins.items():
            states.pop(original if states[stand_in] and not states[original] else stand_in)
        return tuple(tuple(key for key, state in states.items() if state == wanted) for wanted in (1, 2, 0))

    def _reason(self, row: int, at: int) -> Reason:
        weight = round(float(self._prediction.contributions[row, at]), 4)
        key, self_reported = self._prediction.keys[at], bool(self._self_reported[row, at])
        return Reason(key, self._values[at][row], self._against[at][row], weight, self_reported)


def _largest(weights: Numbers) -> list[list[int]]:
    """For each row, where its few largest weights above zero are."""
    order = np.argsort(-weights, axis=1, kind="stable")[:, :MOST_REASONS].tolist()
    return [places[:count] for places, count in zip(order, (weights > 0).sum(axis=1).tolist(), strict=True)]


def read_against(key: str, full: Roster, scale: Scale | None) -> Numbers:
    if scale and is_mark(key):
        return np.full(full.size, scale.pass_mark, dtype=np.float64)
    return full.numbers(FIELDS[key].of if key in FIELDS else "")


def _on_record(roster: Roster, scale: Scale | None, keys: list[str]) -> Flags:
    """Which values would be known without the student's own answers."""
    records = {key: column for key, column in roster.columns.items() if not key.startswith(ANSWER)}
    if len(records) == len(roster.columns):
        return np.ones((roster.size, len(keys)), dtype=bool)
    full = complete(Roster(roster.size, records), scale)
    return np.column_stack([is_known(full.columns.get(key, full.numbers(""))) for key in keys])
