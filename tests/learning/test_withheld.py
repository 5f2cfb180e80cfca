import numpy as np
import pytest

from engine.core.combining import together
from engine.core.language import Language
from engine.core.messages import RumboError, defined
from engine.core.roster import Roster
from engine.core.tidy_facts import facts_of
from engine.features.state.states import state
from engine.learning.by_period import train_by_period
from engine.learning.past_years import PastYears
from engine.learning.pipeline import train
from engine.scoring.assessment import assess


@pytest.fixture(scope="module")
def by_subject(school, scale):
    """The final mark is zero for every leaver."""
    roster, left = school(400)
    average = roster.numbers("average")
    marks = {"mark:Maths": average, "mark:Art": (average + 1).clip(0, 20), "mark:Final": np.where(left, 0, average)}
    roster = roster.without(["average", "courses", "courses_failed"]).with_columns(marks)
    return roster, train(roster, left, scale, method="additive")


def scores(roster, scale, model):
    return [result.score for result in assess(roster, scale, model)]


def test_a_leaking_mark_enters_nothing_that_is_worked_out_later(by_subject, scale):
    roster, model = by_subject
    assert {"average", "courses_failed"} <= set(model.keys)
    assert scores(roster, scale, model) == scores(roster.without(["mark:Final"]), scale, model)


def test_an_average_that_the_school_gave_still_counts(by_subject, scale):
    roster, model = by_subject
    low, high = (scores(roster.with_columns({"average": np.full(400, mark)}), scale, model) for mark in (8.01, 16.01))
    assert np.mean(low) > np.mean(high)


def test_a_lacking_field_is_named_by_a_label_that_can_be_translated(model, school, scale):
    with pytest.raises(RumboError) as caught:
        model.check(school(50)[0].without(["average", "attendance", "own:Fees"]), scale)
    assert defined("Average") in caught.value.message.values["names"]
    assert "Fees" in Language().say(caught.value.message)


def test_a_leaking_mark_enters_nothing_of_a_students_state_either(by_subject, scale):
    roster = by_subject[0]
    outcomes = np.where(roster.numbers("mark:Final") == 0, "left", "stayed").astype(object)
    past = PastYears.as_recorded([together([facts_of(roster.with_columns({"outcome": outcomes}))], None)], scale)
    model = train_by_period(past, method="additive")
    assert {"average", "courses_failed"} <= set(model.keys) and model.card.auc.value < 0.85
    with_it, without_it = (
        state(together([facts_of(each)], None), scale) for each in (roster, roster.without(["mark:Final"]))
    )
    assert scores(with_it, scale, model) == scores(without_it, scale, model)


def test_a_later_list_may_spell_its_subjects_in_another_way(by_subject, scale):
    roster, model = by_subject
    spelled = {"mark:Maths": "mark:MATHS.", "mark:Art": "mark:Árt", "mark:Final": "mark:FINAL"}
    later = Roster(roster.size, {spelled.get(key, key): column for key, column in roster.columns.items()})
    assert model.check(later, scale) == model.check(roster, scale)
    assert assess(later, scale, model) == assess(roster, scale, model)
