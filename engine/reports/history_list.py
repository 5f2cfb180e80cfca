"""The rows of `result_list.results_csv` for millions of students: whole columns at a time, each sentence once."""

import csv
import io
from collections import Counter

import numpy as np

from engine.evidence import MOST_REASONS, listed, read_against
from engine.features.cohort import Cohort, find_unusual
from engine.features.derived import complete
from engine.features.grid import grid_classes
from engine.features.strain import strain_inputs
from engine.history.ledger import Coded
from engine.methods.contract import Prediction, RiskModel
from engine.reports.result_list import FORMULA_STARTS
from engine.reports.wording import Wording
from engine.results import Reason
from engine.roster import Roster, Texts


def csv_rows(roster: Roster, model: RiskModel, cohort: Cohort, wording: Wording) -> tuple[bytes, Counter[str]]:
    """Without the headers, and with the count of each risk."""
    if not roster.size:
        return b"", Counter()
    scale = wording.settings.scale
    full = complete(roster, scale)
    prediction, (oddities, screened) = model.predict(full, scale), find_unusual(full, scale, cohort)
    strain = cohort.strain.index(strain_inputs(full, scale))
    risks = _words(np.where(np.isnan(prediction.score), 2, prediction.high), "low", "high", "unknown")
    unusual = screened.astype(np.intp)
    unusual[list(oddities)] = 2
    classes, assigned = grid_classes(full, scale, wording.settings.cutoffs), full.texts("assigned_class")
    for letter in "ABCD":
        classes[assigned == letter] = letter
    columns = [
        *([_as_text(cell or "") for cell in roster.texts(key).tolist()] for key in ("student_id", "name", "group")),
        risks,
        listed(np.floor(prediction.score * 10 + 1e-6) / 10),
        listed(np.full(full.size, np.nan) if prediction.probability is None else prediction.probability.round(4)),
        classes.tolist(),
        _words(np.where(np.isnan(strain), 2, strain >= cohort.strain.middle), "low", "high", ""),
        _words(unusual, "", "no", "yes"),
        *_reasons(full, prediction, wording).T.tolist(),
    ]
    text = io.StringIO()
    csv.writer(text).writerows(zip(*columns, strict=True))
    return text.getvalue().encode(), Counter(risks)


def _words(choices: np.ndarray, *words: str) -> list[str]:
    return np.array(words, dtype=object)[choices].tolist()


def _as_text(cell: str) -> str:
    return f"'{cell}" if cell.startswith(FORMULA_STARTS) else cell


def _reasons(full: Roster, prediction: Prediction, wording: Wording) -> Texts:
    weights, rows = np.array(prediction.contributions, order="C"), np.arange(full.size)
    chosen = np.full((full.size, MOST_REASONS), -1)
    for place in range(MOST_REASONS):
        largest = weights.argmax(axis=1)
        weight = weights[rows, largest]
        named = (weight >= prediction.notable) | (prediction.high & (weight > 0) & (place == 0))
        chosen[named, place], weights[rows, largest] = largest[named], 0
    sentences = np.full(chosen.shape, "", dtype=object)
    for at, key in enumerate(prediction.keys):
        students, places = np.nonzero(chosen == at)
        values = Coded.of(full.columns.get(key, full.numbers(""))[students])
        against = Coded.of(read_against(key, full, wording.settings.scale)[students])
        own, others = listed(values.words.values), listed(against.words.values)
        pairs, codes = np.unique(values.codes.astype(np.int64) * len(others) + against.codes, return_inverse=True)
        reasons = (Reason(key, own[pair // len(others)], others[pair % len(others)], 0) for pair in pairs.tolist())
        sentences[students, places] = np.array([_as_text(wording.reason(each)) for each in reasons], dtype=object)[
            codes
        ]
    return sentences
