"""The engine's four steps, from checked records to results: features, SVD screen, strain label, classification."""

import datetime
from collections.abc import Iterator
from typing import Any

import numpy as np

from engine.features.cohort import Cohort, find_unusual, fit_cohort
from engine.features.derived import complete
from engine.features.grid import grid_classes
from engine.features.strain import strain_inputs
from engine.fields import ANSWER, FIELDS, is_mark
from engine.methods.contract import Prediction, RiskModel
from engine.results import Note, Reason, Result
from engine.roster import Flags, Numbers, Roster, is_known
from engine.scales import Scale
from engine.settings import GridCutoffs

MOST_REASONS = 3
# Of the smallest reason. There is less room to be better than typical than to be worse.
SLIGHTEST_STRENGTH = 0.4


def assess(
    roster: Roster,
    scale: Scale | None,
    model: RiskModel,
    cohort: Cohort | None = None,
    cutoffs: GridCutoffs | None = None,
) -> list[Result]:
    """One result a row. Without a stored cohort, the roster is its own."""
    full = complete(roster, scale)
    cohort = cohort or fit_cohort(full, scale)
    oddities, screened = find_unusual(full, scale, cohort)
    strain = cohort.strain.index(strain_inputs(full, scale))
    classes = grid_classes(full, scale, cutoffs or GridCutoffs()).tolist()
    prediction = model.predict(full, scale)
    evidence = _Evidence(roster, full, scale, prediction)

    # Rounded down, so that a score under the cut-off never prints as the cut-off.
    scores = _listed(np.floor(prediction.score * 10 + 1e-6) / 10)
    chances = _listed(np.full(full.size, np.nan) if prediction.probability is None else prediction.probability.round(4))
    averages, attendances = _listed(full.numbers("average")), _listed(full.numbers("attendance"))
    strain_note = [] if cohort.strain.basis == "component" else [Note(f"strain_{cohort.strain.basis}")]
    version, today = model.version, datetime.date.today()
    results = []
    rows = zip(scores, prediction.high.tolist(), _listed(strain), screened.tolist(), evidence.bases(), strict=True)
    for row, (score, high, strain_index, was_screened, (used, self_reported, missing)) in enumerate(rows):
        notes = [Note(caution.code, [], caution.values) for caution in prediction.cautions.get(row, ())]
        notes += [Note(*oddity) for oddity in oddities.get(row, ())]
        results.append(
            Result(
                risk="unknown" if score is None else "high" if high else "low",
                model=version,
                date=today,
                score=score,
                probability=None if score is None else chances[row],
                behaviour_class=classes[row],
                strain=None if strain_index is None else "high" if strain_index >= cohort.strain.middle else "low",
                unusual=True if row in oddities else False if was_screened else None,
                reasons=evidence.reasons(row, at_least_one=high),
                strengths=evidence.strengths(row) if score is not None else (),
                average=averages[row],
                attendance=attendances[row],
                used=used,
                self_reported=self_reported,
                missing=missing,
                notes=tuple(notes if strain_index is None else notes + strain_note),
            )
        )
    return results


def _listed(column: np.ndarray) -> list[Any]:
    return np.where(is_known(column), column, np.array(None)).tolist()


class _Evidence:
    """A prediction's contributions, joined to the student's own values."""

    def __init__(self, roster: Roster, full: Roster, scale: Scale | None, prediction: Prediction) -> None:
        self._prediction = prediction
        columns = [full.columns[key] if key in full.columns else full.numbers(key) for key in prediction.keys]
        self._values = [_listed(column) for column in columns]
        self._against = [_listed(_read_against(key, full, scale)) for key in prediction.keys]
        self._known = np.column_stack([is_known(column) for column in columns])
        self._self_reported = self._known & ~_on_record(roster, scale, prediction.keys)
        weights = prediction.contributions
        self._worst = np.argsort(-weights, axis=1, kind="stable")[:, :MOST_REASONS].tolist()
        # A gap is never a strength.
        self._best = np.argsort(np.where(self._known, weights, np.inf), axis=1, kind="stable")[
            :, :MOST_REASONS
        ].tolist()

    def reasons(self, row: int, at_least_one: bool) -> tuple[Reason, ...]:
        weights = self._prediction.contributions[row]
        chosen = [at for at in self._worst[row] if weights[at] >= self._prediction.notable]
        if at_least_one and not chosen and weights[self._worst[row][0]] > 0:
            chosen = self._worst[row][:1]
        return tuple(self._reason(row, at) for at in chosen)

    def strengths(self, row: int) -> tuple[Reason, ...]:
        weights, notable = self._prediction.contributions[row], self._prediction.notable * SLIGHTEST_STRENGTH
        return tuple(
            self._reason(row, at) for at in self._best[row] if weights[at] <= -notable and self._known[row, at]
        )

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


def _read_against(key: str, full: Roster, scale: Scale | None) -> Numbers:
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
