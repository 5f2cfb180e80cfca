"""A model learns from past years as they stood at each point of a term. The students are invented."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from engine.core.combining import together
from engine.core.enrolments import ledger_of
from engine.core.facts import Days, Facts, Presence, table
from engine.core.language import Language
from engine.core.roster import Roster
from engine.core.scales import Scale
from engine.features.state.states import state, state_and_earlier
from engine.learning.by_period import train_by_period
from engine.learning.histories.examples import PartWay
from engine.learning.histories.training import train
from engine.learning.past_years import PastYears
from engine.reports.model_card import card_content
from engine.scoring.assessment import assess
from engine.scoring.history_findings import HistoryOptions
from engine.scoring.model_file import decode_model, encode_model
from engine.scoring.thresholds import Catch

SCALE, SIZE, SUBJECTS = Scale(0, 10, 6), 400, ("Maths", "Art", "History")


def school_year(year, periods, ended, first=0):
    """Leavers' marks start a little lower and then collapse. Gives the year's files, and who leaves."""
    random, students = np.random.default_rng(year), np.arange(SIZE) + first
    left, ability = random.random(SIZE) < 0.25, random.normal(8, 0.8, SIZE)
    values = {"student_id": students.astype(str).astype(object), "group": np.full(SIZE, "1A", dtype=object)}
    values |= {"outcome": np.where(left, "left", "stayed").astype(object)} if ended else {}
    blank = Facts.none(2 * SIZE)
    files = [Facts(2 * SIZE, table("records", student=students, year=year, term=1), Roster(SIZE, values), blank.days)]
    for period in range(1, periods + 1):
        marks = (ability - 0.9 * period * left)[:, None] + random.normal(0, 0.7, (SIZE, 3))
        frame = table(
            "marks",
            student=students.repeat(3),
            year=year,
            term=1,
            period=period,
            subject=SUBJECTS * SIZE,
            mark=marks.clip(0, 10).round(1).ravel(),
        )
        files.append(blank.with_tables({"marks": frame}))
    return files, left


def two_years(periods_so_far):
    new, left = school_year(2026, periods_so_far, ended=False, first=SIZE)
    return together([*school_year(2025, 3, ended=True)[0], *new], None), together(new, None), left


@pytest.fixture(scope="module")
def model():
    return decode_model(
        encode_model(train_by_period(PastYears.as_recorded([two_years(1)[0]], SCALE), method="additive"))
    )


def test_the_card_is_for_the_period_reached_and_says_how_each_goes(model):
    aucs = [each.card.auc.value for each in model.by_period]
    assert (model.period, [each.period for each in model.by_period]) == (1, [1, 2, 3])
    assert model.card.auc.value == aucs[0] < aucs[1] - 0.05 < aucs[2] - 0.05
    assert not {"partial_2", "partial_3", "mark_fall"} & set(model.keys)
    content = card_content(model, Language())
    assert [row.cells[0] for row in content.periods] == ["After period 1", "After period 2", "After period 3"]


@pytest.mark.parametrize("period", [1, 2, 3])
def test_each_periods_figures_come_true_the_next_year(model, period):
    _, facts, left = two_years(period)
    roster = state(facts, SCALE)
    assert model.check(roster, SCALE) == []
    chances = model.predict(roster, SCALE).probability
    assert roc_auc_score(left, chances) == pytest.approx(model.at_period(period).card.auc.value, abs=0.05)
    assert chances.mean() == pytest.approx(left.mean(), abs=0.05)


def test_change_is_measured_against_the_model_of_the_period_before(model):
    roster, earlier = state_and_earlier(two_years(2)[1], SCALE)
    first = assess(state(two_years(1)[1], SCALE), SCALE, model)
    assert [each.earlier_score for each in assess(roster, SCALE, model, earlier=earlier)] == [
        each.score for each in first
    ]


def test_a_threshold_holds_at_every_period(model):
    assert all(each.point.catch_share >= 0.9 for each in model.with_threshold(Catch(0.9)).by_period)


def test_nothing_after_the_day_reached_and_nothing_of_the_leaving_is_learned():
    """Last year a third of the leavers went in October, and the rest stopped coming in March. Now it is November."""
    (old, left), (new, _) = school_year(2025, 1, ended=True), school_year(2026, 1, ended=False, first=SIZE)
    early = left & (np.arange(SIZE) % 3 == 0)
    leaving = {
        "left_on": np.where(early, "2025-10-15", np.where(left, "2026-04-20", None)),
        "leaving_reason": np.where(left, "Work", None),
    }
    old[0] = old[0].with_tables({"values": old[0].values.with_columns(leaving)})
    for files, year, days, first in ((old, 2025, 190, 0), (new, 2026, 60, SIZE)):
        dates = np.busday_offset(f"{year}-09-01", np.arange(days), roll="forward")
        gone = left[:, None] & (dates >= np.datetime64(f"{year + 1}-03-01"))
        missed = gone | (np.random.default_rng(year).random(gone.shape) < 0.05)
        register = Days.of(
            2 * SIZE,
            first + np.arange(SIZE)[:, None],
            dates,
            np.where(missed, Presence.ABSENT, Presence.PRESENT),
            year,
            1,
        )
        files.append(Facts.none(2 * SIZE).with_tables({"days": register}))
    past = PastYears.as_recorded([together([*old, *new], None)], SCALE)
    roster, outcomes = past.at(past.period_now)
    assert np.nansum(outcomes) == (left & ~early).sum()
    assert roster.numbers("attendance")[outcomes == 1].mean() == pytest.approx(95, abs=1.5)
    trained = train_by_period(past, method="additive")
    assert trained.card.auc.value < 0.9
    assert not {"left_on", "leaving_reason", "outcome", "days_enrolled", "days_present"} & set(trained.columns)


def test_the_first_leavers_of_a_year_under_way_are_not_learned_from():
    (old, _), (new, left) = school_year(2025, 1, ended=True), school_year(2026, 1, ended=False, first=SIZE)
    new[0] = new[0].with_tables({"values": new[0].values.with_columns({"outcome": np.where(left, "left", None)})})
    past = PastYears.as_recorded([together([*old, *new], None)], SCALE)
    assert set(past.whole.numbers("year")[~np.isnan(past.left)]) == {2025}


def test_a_history_model_also_learns_from_the_point_reached():
    old, left = school_year(2025, 3, ended=False)
    new = together(school_year(2026, 1, ended=False)[0], None).renumbered(
        np.where(np.tile(left, 2), -1, np.arange(2 * SIZE)), 2 * SIZE
    )
    past = PastYears.as_recorded([together([*old, new], None)], SCALE)
    whole_years, first_periods = (
        train(ledger_of(past.whole), SCALE, HistoryOptions(mid_year=True), part_way=part_way)
        for part_way in (None, PartWay(past.whole, past.as_now()))
    )
    assert first_periods.card.leavers == left.sum()
    assert first_periods.card.auc.value < 0.85 < 0.95 < whole_years.card.auc.value
    assert "partial_3" not in first_periods.columns
