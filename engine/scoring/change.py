"""Who is getting worse or better, and whom to watch."""

from typing import Any

import numpy as np

from engine.core.results import Reason
from engine.core.roster import Flags, Numbers, Roster
from engine.core.scales import Scale
from engine.core.settings import FlagRules
from engine.core.spellings import with_subjects_as
from engine.features.derived import complete
from engine.scoring.contract import Prediction, RiskModel
from engine.scoring.evidence import listed, read_against

CHANGE_POINTS = 10
NEAR_THE_LINE = 0.8  # of the score at which a model's high risk begins


def shown_scores(scores: Numbers) -> Numbers:
    """Rounded down, so that a score under the cut-off never prints as the cut-off."""
    return np.floor(scores * 10 + 1e-6) / 10


def changes(
    roster: Roster, full: Roster, earlier: Roster | None, scale: Scale | None, model: RiskModel, now: Prediction
) -> dict[str, list[Any]]:
    """A Result's fields about change, by row. `earlier` holds the columns that were different, for who has a past."""
    scores, reasons = np.full(roster.size, np.nan), [None] * roster.size
    rows, earlier_rows = _shared_rows(roster, earlier)
    if earlier is not None and len(rows):
        before = model.predict(
            complete(roster.take(rows).with_columns(earlier.take(earlier_rows).columns), scale), scale
        )
        scores[rows] = shown_scores(before.score)
    rise = (shown_scores(now.score) - scores).round(1)
    if (moved := np.abs(rise[rows]) >= CHANGE_POINTS).any():
        pushes = now.contributions[rows[moved]] - before.contributions[moved]
        named = with_subjects_as(full, now.keys)
        _name_causes(reasons, rows[moved], pushes, np.sign(rise[rows[moved]]), now.keys, named, scale)
    kinds = np.select([np.isnan(rise), rise >= CHANGE_POINTS, rise <= -CHANGE_POINTS], [0, 1, 2], 3)
    return {
        "change": np.array([None, "worse", "better", "steady"], dtype=object)[kinds].tolist(),
        "earlier_score": listed(scores),
        "change_reason": reasons,
    }


def plain_flags(full: Roster, rules: FlagRules) -> Flags:
    return (
        (full.numbers("attendance") < rules.attendance)
        | (full.numbers("incidents") >= rules.incidents)
        | (full.numbers("courses_failed") >= rules.courses_failed)
    )


def to_watch(full: Roster, prediction: Prediction, change: list[str | None], rules: FlagRules) -> Flags:
    """Not high, but near the line, getting worse, or with a plain flag."""
    near = prediction.score >= NEAR_THE_LINE * prediction.line
    worse = np.array(change, dtype=object) == "worse"
    is_high = prediction.high & ~np.isnan(prediction.score)
    return ~is_high & (near | worse | plain_flags(full, rules))


def _shared_rows(roster: Roster, earlier: Roster | None) -> tuple[np.ndarray, np.ndarray]:
    theirs = np.empty(0, dtype=np.intp) if earlier is None else earlier.student_numbers()
    return np.intersect1d(roster.student_numbers(), theirs, return_indices=True)[1:]


def _name_causes(
    reasons: list[Any],
    rows: np.ndarray,
    pushes: Numbers,
    directions: Numbers,
    keys: list[str],
    full: Roster,
    scale: Scale | None,
) -> None:
    """The sign that moved each score furthest in the way that it went."""
    places = (pushes * directions[:, None]).argmax(axis=1)
    for at in np.unique(places).tolist():
        key, whose = keys[at], rows[places == at]
        values = listed(full.columns.get(key, full.numbers(""))[whose])
        against, weights = listed(read_against(key, full, scale)[whose]), pushes[places == at, at].round(4).tolist()
        for row, *parts in zip(whose.tolist(), values, against, weights, strict=True):
            reasons[row] = Reason(key, *parts)
