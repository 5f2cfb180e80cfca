"""The engine's four steps, from checked records to results: features, SVD screen, strain label, classification."""

import datetime
from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.evidence import Evidence, listed
from engine.features.cohort import Cohort, find_unusual, fit_cohort
from engine.features.derived import complete
from engine.features.grid import grid_classes
from engine.features.strain import strain_inputs
from engine.methods.contract import Classifier, Prediction, RiskModel
from engine.results import Note, Result
from engine.roster import Roster, is_known
from engine.scales import Scale
from engine.settings import GridCutoffs


def assess(
    roster: Roster,
    scale: Scale | None,
    model: RiskModel,
    cohort: Cohort | None = None,
    cutoffs: GridCutoffs | None = None,
    classifier: Classifier | None = None,
    list_notes: Sequence[Note] = (),
) -> list[Result]:
    """One result a row. Without a stored cohort, the roster is its own."""
    full = complete(roster, scale)
    cohort = cohort or fit_cohort(full, scale)
    oddities, screened = find_unusual(full, scale, cohort)
    strain = cohort.strain.index(strain_inputs(full, scale))
    classes = _classes(roster, full, scale, cutoffs or GridCutoffs(), classifier)
    prediction = model.predict(full, scale)
    evidence = Evidence(roster, full, scale, prediction)

    # Rounded down, so that a score under the cut-off never prints as the cut-off.
    scores = listed(np.floor(prediction.score * 10 + 1e-6) / 10)
    chances = listed(np.full(full.size, np.nan) if prediction.probability is None else prediction.probability.round(4))
    facts = {key: listed(full.numbers(key)) for key in ("average", "attendance", "incidents", "courses_failed")}
    strain_note = [] if cohort.strain.basis == "component" else [Note(f"strain_{cohort.strain.basis}")]
    version, today = model.version, datetime.date.today()
    results = []
    rows = zip(scores, prediction.high.tolist(), listed(strain), screened.tolist(), evidence.bases(), strict=True)
    for row, (score, high, strain_index, was_screened, (used, self_reported, missing)) in enumerate(rows):
        notes = [*list_notes, *map(Note.of, prediction.cautions.get(row, ()))]
        notes += [Note(*oddity) for oddity in oddities.get(row, ())]
        results.append(
            Result(
                risk="unknown" if score is None else "high" if high else "low",
                model=version,
                date=today,
                score=score,
                probability=None if score is None else chances[row],
                **classes[row],
                strain=None if strain_index is None else "high" if strain_index >= cohort.strain.middle else "low",
                unusual=True if row in oddities else False if was_screened else None,
                reasons=evidence.reasons(row, at_least_one=high),
                strengths=evidence.strengths(row) if score is not None else (),
                **{key: values[row] for key, values in facts.items()},
                used=used,
                self_reported=self_reported,
                missing=missing,
                notes=tuple(notes if strain_index is None else notes + strain_note),
            )
        )
    return results


def _classes(
    roster: Roster, full: Roster, scale: Scale | None, cutoffs: GridCutoffs, classifier: Classifier | None
) -> list[dict[str, Any]]:
    """Each row's class, as fields of a Result: what staff assigned, else the network's, else the grid's."""
    classes: list[dict[str, Any]] = [{"behaviour_class": each} for each in grid_classes(full, scale, cutoffs).tolist()]
    if classifier:
        found = classifier.classify(full, scale)
        pushes = Prediction(found.sureness, is_known(found.letters), found.keys, found.contributions, found.notable)
        evidence = Evidence(roster, full, scale, pushes)
        for row in np.flatnonzero(pushes.high).tolist():
            letter, by_grid = found.letters[row], classes[row]["behaviour_class"]
            if by_grid and by_grid not in classifier.letters:
                continue  # the network never learned that class, so it could only be wrong
            classes[row] = {
                "behaviour_class": letter,
                "class_basis": "network",
                "class_sureness": round(float(found.sureness[row]), 2),
                "class_reasons": evidence.strengths(row) if letter in "AB" else evidence.reasons(row, False),
            }
    for row, letter in enumerate(full.texts("assigned_class").tolist()):
        if letter in ("A", "B", "C", "D"):
            classes[row] = {"behaviour_class": letter, "class_basis": "staff"}
    return classes
