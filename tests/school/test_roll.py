"""Mending a record, merging two, moving what was put on the wrong student, and withdrawing."""

import datetime
import zlib

import pytest

from engine.core.listed import Changed
from engine.core.messages import RumboError
from engine.core.questionnaire import QUESTIONS
from engine.core.results import Plan
from engine.core.scales import parse_scale
from engine.core.settings import Term
from tests.features.made_facts import marks, register, roll, rows_of
from tests.school.bringing import bring, bring_list, delivery, everything, new_school, who_answered

TERM, NEXT, DAY = Term(2025, 1), Term(2026, 1), datetime.date(2025, 9, 2)
WHEN = {"year": 2025, "term": 1}
NAMES = ["Ana Paz", "Leo Sol", "Eva Mar", "Teo Gil", "Ivo Rey"]
ANA, LEO, EVA = 1, 2, 3
ROLL = roll({n: {"name": name, "group": "2B", "contact:Phone": f"555 010{n}"} for n, name in enumerate(NAMES)}, **WHEN)
MARKS = marks({n: {"Maths": 8, "Art": 9} for n in range(5)}, 1, **WHEN)
SEPTEMBER = register("2025-09-01", dict.fromkeys(range(5), "." * 20), **WHEN)


@pytest.fixture
def school(tmp_path):
    made = new_school(tmp_path / "workspace", parse_scale("0-10:6"))
    bring(made, ROLL, MARKS, SEPTEMBER)
    return made


def row(school, student, term=TERM):
    return next(iter(school.rows(term, only=[student], left=True)), None)


def support(school, student, term=TERM):
    return school.student_file(student, term).case.support


def test_a_mark_is_changed_and_removed_for_that_student_alone_and_each_step_is_named(school):
    assert school.roll.set_mark(ANA, TERM, "maths", 1, 3) == Changed(frozenset({ANA}))
    assert (row(school, ANA).average, row(school, ANA).failed_subjects) == (6, ("Maths",))
    school.roll.set_mark(ANA, TERM, "Maths", 1, None)
    assert (row(school, ANA).average, row(school, LEO).average) == (9, 8.5)
    steps = [(each.kind, each.name, each.edit.before, each.edit.after) for each in school.batches()[:2]]
    assert steps == [("edit", "Ana Paz", 3, None), ("edit", "Ana Paz", 8, 3)]
    assert school.roll.set_mark(ANA, TERM, "Art", 1, 9) == Changed()


def test_an_edit_replaces_the_resit_that_counts(school):
    bring(school, marks({0: {"Maths": 4}}, 1, **WHEN), marks({0: {"Maths": 7}}, 1, sitting=1, **WHEN))
    school.roll.set_mark(ANA, TERM, "Maths", 1, 10)
    assert row(school, ANA).average == 9.5


def test_a_day_is_changed_and_removed(school):
    school.roll.set_day(ANA, TERM, DAY, "absent")
    assert row(school, ANA).attendance == 95
    school.roll.set_day(ANA, TERM, DAY, None)
    assert (row(school, ANA).attendance, len(school.student_file(ANA, TERM).facts.days)) == (100, 19)


def test_one_typed_absence_is_not_a_whole_register(tmp_path):
    school = new_school(tmp_path / "workspace", parse_scale("0-10:6"))
    bring(school, ROLL, MARKS)
    school.roll.set_day(ANA, TERM, DAY, "absent")
    assert (row(school, ANA).attendance, row(school, ANA).risk) == (None, "low")
    assert school.student_file(ANA, TERM).facts.days == {DAY: "absent"}


def test_one_of_two_like_incidents_is_removed(school):
    for _ in range(2):
        school.roll.add_incident(ANA, TERM, DAY, "Fight")
    assert row(school, ANA).incidents == 2
    school.roll.remove_incident(ANA, TERM, school.student_file(ANA, TERM).facts.incidents[0])
    assert row(school, ANA).incidents == 1


@pytest.mark.parametrize(
    ("edit", "code"),
    [
        (lambda roll: roll.set_mark(ANA, TERM, "Maths", 1, 11), "typed_out_of_range"),
        (lambda roll: roll.set_day(ANA, TERM, datetime.date(2023, 9, 2), "absent"), "day_outside_year"),
        (lambda roll: roll.set_value(ANA, TERM, "student_id", "s1"), "student_id_taken"),
        (lambda roll: roll.set_value(ANA, TERM, "birth_date", "31/02/2012"), "typed_not_a_date"),
        (lambda roll: roll.set_value(ANA, TERM, "repeats", "twice"), "typed_not_a_number"),
        (lambda roll: roll.set_value(99, TERM, "name", "Nobody"), "student_gone"),
        (lambda roll: roll.merge(ANA, ANA), "merge_same_student"),
    ],
)
def test_a_slip_is_refused_and_leaves_no_step(school, edit, code):
    with pytest.raises(RumboError, match=code):
        edit(school.roll)
    assert len(school.batches()) == 1


def test_a_new_name_shows_in_every_year_and_a_phone_can_be_cleared(school):
    bring(school, roll({0: {"name": "Ana Paz", "group": "3B"}}, year=2026, term=1))
    school.roll.set_value(ANA, TERM, "name", " Anita  Paz ")
    school.roll.set_value(ANA, NEXT, "contact:Phone", "")
    assert [row(school, ANA, term).name for term in (TERM, NEXT)] == ["Anita Paz"] * 2
    assert "contact:Phone" not in school.student_file(ANA, NEXT).record


@pytest.mark.parametrize("keep", [True, False])
def test_an_import_names_the_edits_that_it_would_revert_and_can_keep_them(school, keep):
    school.roll.set_mark(ANA, TERM, "Maths", 1, 4)
    school.roll.set_mark(ANA, TERM, "Maths", 1, 3)
    school.roll.set_day(LEO, TERM, DAY, "absent")
    school.roll.set_mark(EVA, TERM, "Art", 1, None)
    school.roll.set_value(EVA, TERM, "group", "2C")
    reverted = school.imports.reverted(delivery(school, ROLL, MARKS))
    assert [(each.name, each.edit.after) for each in reverted] == [("Eva Mar", "2C"), ("Eva Mar", None), ("Ana Paz", 3)]
    bring(school, ROLL, MARKS, keep_edits=keep)
    now = row(school, ANA).average, row(school, EVA).average, row(school, EVA).group
    assert now == ((6, 8, "2C") if keep else (8.5, 8.5, "2B"))


def test_a_withdrawn_student_leaves_the_list_stays_findable_and_can_come_back(school):
    school.roll.withdraw([ANA, LEO], TERM, "transferred", datetime.date(2025, 10, 1), "Moved away")
    assert ([each.name for each in school.rows(TERM)], len(school.rows(TERM, left=True))) == (NAMES[2:], 5)
    assert (row(school, ANA).left_on, row(school, ANA).leaving_reason) == ("2025-10-01", "Moved away")
    school.roll.bring_back(ANA, TERM)
    bring(school, register("2025-11-03", {0: "A...."}, **WHEN))
    assert (len(school.rows(TERM)), row(school, ANA).left_on, row(school, ANA).attendance) == (4, None, 96)


def again_under_a_new_id(school):
    bring(school, roll({5: {"name": "PAZ, Ana", "group": "2°B"}}, **WHEN), register("2025-10-01", {5: "AAAAA"}, **WHEN))
    return max(each.student for each in school.rows(TERM))


def test_two_records_are_merged_take_later_files_under_either_id_and_split_again(school):
    other = again_under_a_new_id(school)
    school.follow_up.add_note(other, TERM, "Called home", DAY, met=False, restricted=False)
    assert [(each.one.student, each.other.student) for each in school.roll.likely_duplicates()] == [(ANA, other)]
    school.roll.merge(ANA, other)
    assert (row(school, other), row(school, ANA).attendance, len(support(school, ANA).notes)) == (None, 80, 1)
    assert school.roll.likely_duplicates() == []
    bring(school, register("2025-10-08", {5: "....."}, **WHEN))
    assert (len(school.rows(TERM)), row(school, ANA).code, row(school, ANA).name) == (5, "S0", "Ana Paz")
    ((batch, code, _name),) = school.roll.merged(ANA)
    school.undo(batch)
    assert (code, row(school, ANA).attendance, row(school, other).attendance) == ("S5", 100, 50)
    assert (len(support(school, ANA).notes), len(support(school, other).notes)) == (0, 1)


@pytest.mark.parametrize(("key", "value"), [("student_id", "A77"), ("name", "Valentín Roca")])
def test_a_list_that_still_has_the_old_id_or_name_finds_its_student(school, key, value):
    school.roll.set_value(ANA, TERM, key, value)
    bring_list(school, [{"student_id": "S0", "name": "Ana Paz", "repeats": 1}], TERM, keep_edits=True)
    record = school.student_file(ANA, TERM).record
    assert (len(school.rows(TERM)), record[key], record["repeats"]) == (5, value, 1)


def test_an_old_id_is_free_for_another_student(school):
    school.roll.set_value(ANA, TERM, "student_id", "A77")
    bring_list(school, [{"student_id": "S0", "name": "Noa Luz"}], TERM)
    assert (len(school.rows(TERM)), row(school, ANA).name) == (6, "Ana Paz")


def test_a_nickname_under_one_id_stays_merged_when_its_list_comes_again(school):
    nicknamed = [{"student_id": "S1", "name": "Pelusa Sol", "incidents": 2}]
    bring_list(school, nicknamed, TERM)
    ((one, other, cause),) = school.roll.likely_duplicates()
    school.roll.merge(one.student, other.student)
    bring_list(school, nicknamed, TERM)
    assert (cause, len(school.rows(TERM)), row(school, LEO).name, row(school, LEO).incidents) == (
        "same_id",
        5,
        "Leo Sol",
        2,
    )


def test_a_list_respells_a_name_only_to_take_more_care(school):
    for listed, shown in [("PAZ, ANA", "Ana Paz"), ("Ána Paz", "Ána Paz"), ("Ana Paz", "Ána Paz")]:
        bring_list(school, [{"student_id": "S0", "name": listed}], TERM)
        assert row(school, ANA).name == shown


def test_a_pair_said_to_be_two_people_is_not_proposed_again(school):
    school.roll.not_duplicates(again_under_a_new_id(school), ANA)
    assert school.roll.likely_duplicates() == []
    assert [each.name for each in school.roll.alike("sol leo")] == ["Leo Sol"]
    assert (school.roll.alike("Leo Mar"), school.roll.alike("", "s2")[0].name) == ([], "Eva Mar")


def answer(school, student, term):
    school.survey.begin(student, term, "consent")
    school.survey.answer(student, term, QUESTIONS["stress"], 5)
    school.survey.finish(student, term)


def test_answers_notes_and_plans_move_to_another_student_and_back(school):
    answer(school, ANA, TERM)
    bring(school, roll({0: {"answer:sleep_hours": 4}}, **WHEN))
    school.follow_up.add_note(ANA, TERM, "Private", DAY, met=False, restricted=True)
    school.follow_up.save_plan(ANA, TERM, Plan("Absences", "Call home", "Counsellor", DAY))
    before, own = everything(school), support(school, ANA)
    school.roll.move_answers(ANA, TERM, LEO, TERM)
    school.roll.move_note(own.notes[0].id, LEO, TERM)
    school.roll.move_plan(own.plans[0].id, LEO, TERM)
    file = school.student_file(LEO, TERM)
    assert (file.record["answer:stress"], file.record["answer:sleep_hours"]) == (5, 4)
    assert (file.case.support.notes[0].text, len(file.case.support.plans)) == ("Private", 1)
    assert who_answered(school, TERM) == {LEO}
    for batch in school.batches()[:3]:
        school.undo(batch.id)
    assert (everything(school), support(school, ANA)) == (before, own)


def test_answers_given_in_the_wrong_year_move_and_take_that_year_with_them(school):
    answer(school, ANA, NEXT)
    assert school.terms() == [TERM, NEXT]
    school.roll.move_answers(ANA, NEXT, ANA, TERM)
    assert (school.terms(), school.student_file(ANA, TERM).record["answer:stress"]) == ([TERM], 5)


def stored_bytes(school):
    """Every cell of every table, unpacked."""
    with school.workspace.reading() as db:
        tables = [name for (name,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
        cells = [cell for name in tables for found in db.execute(f"SELECT * FROM {name}") for cell in found]
    blobs = [cell if isinstance(cell, bytes) else str(cell).encode() for cell in cells]
    return b"".join(zlib.decompress(blob) if blob.startswith(b"x\x01") and len(blob) > 16 else blob for blob in blobs)


def test_erasing_reaches_every_batch_edit_and_merged_record(school):
    other = again_under_a_new_id(school)
    bring(school, rows_of("incidents", [0, 1], date="2025-09-03", kind=["Hid a lizard", "Late"], **WHEN))
    school.roll.set_value(ANA, TERM, "contact:Phone", "555 7777")
    school.roll.merge(ANA, other)
    traces = [b"Ana", b"PAZ", b"555 0100", b"555 7777", b"lizard"]
    assert all(trace in stored_bytes(school) for trace in traces)
    school.privacy.erase(ANA)
    assert [trace for trace in traces if trace in stored_bytes(school)] == []
    assert [(each.kind, each.students) for each in school.batches()] == [("import", 1), ("import", 4)]
    school.undo(school.batches()[0].id)
    assert [(each.name, each.average) for each in school.rows(TERM)] == [(name, 8.5) for name in NAMES[1:]]
