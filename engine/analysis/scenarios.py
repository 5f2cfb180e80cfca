"""What-if scenarios: how many more students the model expects to leave if one column changes for everyone."""

import math
from typing import NamedTuple

import numpy as np

from engine.analysis.profiles import theme_of
from engine.core.fields import FIELDS, MARK, OWN, is_identity, is_mark
from engine.core.ledger import categorical, decoded
from engine.core.messages import RumboError
from engine.core.roster import Flags, Numbers, Roster
from engine.core.scales import Scale
from engine.features.derived import complete
from engine.scoring.card import Estimate, Z
from engine.scoring.history_model import HistoryModel
from engine.scoring.inputs import as_numbers
from engine.scoring.latest_year import LatestYear
from engine.scoring.readiness import column_name
from engine.scoring.trained import Predictor

CHANGEABLE = ("attendance", "average", "incidents", "credits_earned")
MOST_SAMPLED = 100_000
_FOLLOWING = {"attendance": ("absence", "days_absent", "days_present"), "average": ("mark_fall",)}
_MOVING_WITH = {"attendance": ("attendance_lately", "attendance_before"), "average": ("latest_average",)}


class Scenario(NamedTuple):
    students: int
    expected: float  # leavers, as things are
    more: Estimate  # leavers, with a 95% interval; below zero for fewer


def changeable(model: HistoryModel) -> list[str]:
    """The columns of numbers that the model goes by."""
    read = {theme_of(key) for key in model.keys}
    own = [item.key for item in model.inputs if item.key.startswith(OWN) and item.is_plain and not item.levels]
    return [*(key for key in CHANGEABLE if key in read), *own]


def check_scenario(model: HistoryModel, key: str, change: float) -> None:
    if key not in changeable(model):
        raise RumboError("history_scenario_unused", column=column_name(key))
    if not -1 <= change <= 1:
        raise RumboError("history_scenario_range")


def what_if(
    model: HistoryModel, current: Roster, past: Roster, key: str, change: float, among: Flags | None = None
) -> Scenario:
    """`change` is a share of each student's value this year: -0.09 takes an attendance of 90% to 81.9%.

    `current` and `past` are as for `with_history`. `among` limits the change and the count to some of `current`.
    """
    check_scenario(model, key, change)
    current = current if among is None else current.take(np.flatnonzero(among))
    year, students = current.numbers("year").max(initial=0), set(current.texts("student_id").tolist())
    affected = (past.numbers("year") == year) & np.array([each in students for each in past.texts("student_id")])
    before = model.with_history(current, past, model.scale)
    after = model.with_history(
        _changed(model, current, np.ones(current.size, dtype=bool), key, change),
        _changed(model, past, affected, key, change),
        model.scale,
    )
    return _scenario(model, before, after)


def what_if_in_files(model: HistoryModel, latest: LatestYear, key: str, change: float) -> Scenario:
    """The same for a ledger of any size. A sample of a large system's students stands for them all."""
    check_scenario(model, key, change)
    ledger = latest.ledger
    rows = np.flatnonzero(ledger.years == latest.year)
    given = {each: decoded(column[rows]) for each, column in ledger.columns.items() if not is_identity(each)}
    changed = _changed(model, Roster(len(rows), given), np.ones(len(rows), dtype=bool), key, change)
    columns = dict(ledger.columns)
    for each, values in changed.columns.items():
        if values is not given.get(each):
            whole = as_numbers(decoded(ledger.column(each)))
            whole[rows] = values
            columns[each] = categorical(whole)
    before, after = (each.sample(MOST_SAMPLED) for each in (latest, LatestYear(ledger.with_columns(columns), model)))
    return _scenario(model, before, after, latest.size / before.size)


def _scenario(model: HistoryModel, before: Roster, after: Roster, stands_for: float = 1) -> Scenario:
    model.check(before, model.scale)
    scored = np.flatnonzero(~np.isnan(model.predict(before, model.scale).score))
    before, after = (model.prepared(roster.take(scored), model.scale) for roster in (before, after))

    def leavers(fit: Predictor, roster: Roster) -> float:
        return stands_for * float(model.chance(fit.log_odds(roster)).sum())

    # The paper's error correction: by how much the model's count missed on its test.
    card, final = model.card, Predictor(model.inputs, model.scorer)
    correction = card.tested_leavers / max(sum(part.predicted * part.students for part in card.calibration), 1)
    expected = leavers(final, before)
    more = correction * (leavers(final, after) - expected)
    others = correction * np.array([leavers(fit, after) - leavers(fit, before) for fit in model.samples])
    # A jackknife over the models that each lacked some students, the correction's own noise, and chance.
    margin = Z * math.sqrt((len(others) - 1) * others.var() + more**2 / card.tested_leavers + stands_for * abs(more))
    return Scenario(
        round(stands_for * len(scored)), correction * expected, Estimate(more, more - margin, more + margin)
    )


def _changed(model: HistoryModel, roster: Roster, rows: Flags, key: str, change: float) -> Roster:
    """What follows from the column is worked out again."""
    scale, full = model.scale, complete(roster.without(model.withheld.keys), model.scale)
    alike = [each for each in full.columns if each.startswith((MARK, "partial_"))] if key == "average" else []
    alike += [each for each in _MOVING_WITH.get(key, ()) if each in full.columns]

    def moved(each: str) -> Numbers:
        values = as_numbers(full.columns.get(each, full.numbers("")))
        if scale and is_mark(each):
            changed = (scale.worst + (values - scale.worst) * (1 + change)).clip(scale.lowest, scale.highest)
        else:
            changed = (values * (1 + change)).clip(*((each in FIELDS and FIELDS[each].range) or (-np.inf, np.inf)))
        return np.where(rows, changed.round(9), values)

    following = {
        each: np.where(rows, np.nan, roster.numbers(each)) for each in _FOLLOWING.get(key, ()) if each in roster.columns
    }
    changed = roster.with_columns({**following, **{each: moved(each) for each in (key, *alike)}})
    return _with_marks_counted(roster, changed, scale) if key == "average" and scale else changed


def _with_marks_counted(before: Roster, after: Roster, scale: Scale) -> Roster:
    """A state's own figures cannot be worked out again from its columns, so they move by as much as the marks do."""
    subjects, columns = before.keys_under(MARK), {}
    if subjects and "courses_failed" in before.columns:
        was, now = (scale.fails(each.matrix(subjects)).sum(axis=1) for each in (before, after))
        most = np.nan_to_num(before.numbers("courses"), nan=np.inf)
        columns["courses_failed"] = (before.numbers("courses_failed") + now - was).clip(0, most)
    if "latest_average" in before.columns:
        by_periods = ~np.isnan(before.numbers("latest_average"))
        columns["mark_fall"] = np.where(by_periods, before.numbers("mark_fall"), after.numbers("mark_fall"))
    return after.with_columns(columns)
