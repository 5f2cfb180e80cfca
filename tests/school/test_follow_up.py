import datetime

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.core.language import Language
from engine.core.listed import Entry, Row
from engine.core.messages import RumboError
from engine.core.questionnaire import QUESTIONS
from engine.core.results import Plan
from engine.core.scales import parse_scale
from engine.core.settings import FlagRules, Settings, Term
from engine.reports.row_words import reason_text, signs
from engine.reports.support_words import suggested_plan
from engine.reports.wording import Wording
from engine.school.caseload import Caseload, load_caseload
from engine.school.listing import Filter
from engine.school.school import School
from engine.store.keys import new_recovery_key
from tests.school.bringing import bring_list

TERM, NEXT, TODAY = Term(2026, 1), Term(2027, 1), datetime.date.today()
WEEK = datetime.timedelta(weeks=1)
ANA, LEO, TEO, EVA, NOA, GIL = range(1, 7)
STUDENTS = [
    ("Ana", "1A", 9.5, 99),
    ("Leo", "1A", 4, 70),
    ("Teo", "2A", 3, 50),
    ("Eva", "2A", 9, 89),
    ("Noa", "3A", 9, 99),
    ("Gil", "3A", 4.5, 75),
]


def add(school, students, term=TERM, first=1):
    keys = ("name", "group", "average", "attendance")
    rows = [
        {"student_id": str(code), **dict(zip(keys, each, strict=False))} for code, each in enumerate(students, first)
    ]
    bring_list(school, rows, term)


@pytest.fixture
def school(tmp_path):
    school = School.create(tmp_path, Settings("Invented", parse_scale("mexico")), "correct horse", new_recovery_key())
    school.enter("Counsellor")
    add(school, STUDENTS)
    return school


def causes(school, day=TODAY, term=TERM):
    return {due.student: due.causes for due in load_caseload(school, term, day).week(100).due}


def meet(school, student, day=TODAY, term=TERM):
    return school.follow_up.add_note(student, term, "", day, met=True, restricted=False)


def answer(school, student, **answers):
    school.survey.begin(student, TERM, "consent")
    for key, value in answers.items():
        school.survey.answer(student, TERM, QUESTIONS[key], value)
    school.survey.finish(student, TERM)


def test_the_week_is_sized_to_capacity_and_led_by_who_asked_then_who_is_overdue(school):
    school.survey.ask_to_talk(ANA, True)
    school.follow_up.save_plan(NOA, TERM, Plan("why", "what", "who", TODAY - WEEK))
    meet(school, TEO)
    week = load_caseload(school, TERM, TODAY).week(4)
    lists = [[due.student for due in dues] for dues in (week.due, week.waiting, week.watched)]
    assert lists == [[ANA, NOA, LEO], [GIL], [EVA]]
    assert causes(school, TODAY + WEEK)[TEO] == ["high"]


def test_a_concern_never_waits_and_stays_until_a_counsellor_has_seen_the_student(school):
    meet(school, ANA)
    answer(school, ANA, feels_safe=1)
    assert school.rows(TERM, [ANA])[0].risk == "low"
    assert [(due.student, due.causes) for due in load_caseload(school, TERM, TODAY).week(0).due] == [(ANA, ["concern"])]
    school.follow_up.add_note(ANA, TERM, "", TODAY, met=False, restricted=False, contact="call")
    meet(school, ANA, TODAY - WEEK)
    assert causes(school)[ANA] == ["concern"]
    meet(school, ANA)
    assert ANA not in causes(school, TODAY + WEEK)
    school.follow_up.remove_note(ANA, school.student_file(ANA, TERM).case.support.notes[0].id)
    assert causes(school)[ANA] == ["concern"]


def test_an_import_brings_back_one_who_was_seen_that_morning_and_a_contact_answers_it(school):
    meet(school, ANA)
    add(school, [("Ana", "1A", 4, 60), *STUDENTS[1:]])
    assert causes(school)[ANA][:2] == ["worse", "new"]
    meet(school, ANA)
    assert causes(school, TODAY + WEEK)[ANA] == ["high"]


def test_a_correction_takes_a_turn_back(school):
    add(school, [("Ana", "1A", 4, 60), *STUDENTS[1:]])
    school.type_in([Entry(ANA, TERM, {"average": 9.5, "attendance": 99})])
    assert ANA not in causes(school)


def test_no_data_is_a_cause_only_where_the_group_has_some(school):
    add(school, [("Paz", "1A"), ("Sol", "1B"), ("Luz", "1B")], first=7)
    found = causes(school)
    assert [found.get(student) for student in (7, 8, 9)] == [["no_data"], None, None]
    school.follow_up.add_note(7, TERM, "Ill", TODAY, met=False, restricted=False, contact="call")
    assert 7 not in causes(school, TODAY + WEEK)


def test_a_suggested_plan_quotes_no_answer(school):
    answer(school, ANA, work_hours=45, sleep_hours=3, stress=5, sees_future=1, bullied=5)
    wording, [case] = Wording(Language(), school.settings), school.cases(TERM, [ANA])
    assert case.result.reasons
    plan = suggested_plan(case, "Counsellor", TODAY, wording)
    assert (plan.reason, plan.family_words) == ("", "")
    assert plan.action not in wording.next_steps(case)


def roll_over(school, repeaters=(), **renamed):
    school.year_end.set_outcome([each for each in school.year_end.endings(2026) if not each.outcome], "stayed")
    school.year_end.roll_over(2026, school.year_end.proposal(2026).groups | renamed, repeaters)
    return {row.name: row.group for row in school.rows(NEXT)}


def test_the_last_level_graduates_unless_it_repeats(school):
    assert roll_over(school, [GIL]) == {"Ana": "2A", "Leo": "2A", "Teo": "3A", "Eva": "3A", "Gil": "3A"}
    assert school.rows(TERM, [NOA])[0].outcome == "graduated"
    with pytest.raises(RumboError, match="rollover_done"):
        school.year_end.proposal(2026)
    school.undo(school.batches()[0].id)
    assert school.rows(TERM, [NOA])[0].outcome == "stayed"
    assert roll_over(school, **{"3A": "4A"})["Noa"] == "4A"


def test_a_stray_note_answer_or_early_enrolment_does_not_block_a_rollover(school):
    roll_over(school)
    meet(school, LEO, term=NEXT)
    school.survey.begin(EVA, NEXT, "consent")
    school.survey.answer(EVA, NEXT, QUESTIONS["stress"], 2)
    school.survey.finish(EVA, NEXT)
    school.undo(school.batches()[0].id)
    add(school, [("Ana", "2B")], NEXT)
    school.add_student(NEXT, student_id="9", name="Paz", group="1A")
    assert roll_over(school) == {"Ana": "2B", "Leo": "2A", "Teo": "3A", "Eva": "3A", "Paz": "1A"}


def test_last_years_high_risk_students_are_watched_until_their_first_marks(school):
    roll_over(school)
    caseload, wording = load_caseload(school, NEXT, TODAY), Wording(Language(), school.settings)
    due = caseload.week(10).due
    assert [(each.student, each.causes) for each in due] == [(TEO, ["last_year"]), (LEO, ["last_year"])]
    why = wording.reason(school.cases(TERM, [TEO])[0].result.reasons[0])
    assert signs(due[0], wording) == why
    assert reason_text(due[0].row, due[0].background, wording) == f"High risk last year: {why}"
    assert caseload.levels["watch"] == 2
    add(school, [("Leo", "2A", 9, 99)], NEXT, first=2)
    assert LEO not in causes(school, term=NEXT)


ROWS = st.builds(
    lambda name, group, score, outcome, asked: Row(
        *(0, "", name, group, "unknown" if score is None else "high" if score >= 50 else "low", False, score),
        *(None, None, None, asked),
        watch=score == 45,
        outcome=outcome,
    ),
    st.sampled_from(["Ana", "ána", "Leo"]),
    st.sampled_from(["", "9A", "10A"]),
    st.sampled_from([None, 10.0, 45.0, 80.0]),
    st.sampled_from([None, None, "left"]),
    st.booleans(),
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.dictionaries(st.integers(1, 9), ROWS), st.dictionaries(st.integers(1, 9), st.none() | ROWS))
def test_a_patched_caseload_shows_what_a_new_one_would(before, changes):
    def caseload(rows):
        numbered = [msgspec.structs.replace(row, student=student) for student, row in rows.items() if row]
        return Caseload(numbered, [], TERM, TODAY, FlagRules())

    def shown(found):
        views = [
            listing.view(wanted, by, descending)
            for listing in (found.present, found.gone)
            for wanted in (Filter(), Filter("ana"))
            for by in ("name", "risk", "group", "score")
            for descending in (False, True)
        ]
        return views, +found.levels, found.answered, found.present.groups, found.week(2), found.week(1, "9A")

    patched = caseload(before)
    shown(patched)
    patched.update(changes.keys(), caseload(changes))
    assert shown(patched) == shown(caseload(before | changes))
