import datetime
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engine.core.questionnaire import QUESTIONS
from engine.school import stations
from engine.school.school import School
from engine.store.answers import save_answer
from tests.school.bringing import who_answered
from tests.school.staffed import ANA, LUIS, TERM, new_school

STRESS, SLEEP = QUESTIONS["stress"], QUESTIONS["sleep_hours"]


@pytest.fixture
def school(tmp_path):
    school = new_school(tmp_path / "home")
    school.collecting.prepare(tmp_path, TERM)
    return school


def fill_in(folder, typed_id, name, talk=False, **answers):
    sheet = stations.Sheet(TERM, typed_id, name, "consent", wants_to_talk=talk)
    sheet.answers.update({key: (QUESTIONS[key], value) for key, value in answers.items()})
    stations.write_sheet(folder, sheet.id, stations.seal(sheet, stations.load_set_up(folder)))
    return sheet


def answers_of(school, student):
    file = school.student_file(student, TERM)
    return file.asked, file.wants_to_talk, file.sitting, file.case.result


@pytest.mark.parametrize(
    ("typed_id", "name", "asked"),
    [
        ("1", "GARCIA LOPEZ, Luis", None),
        ("001", "luis garcía lópez", None),
        ("1", "Ana García López", (ANA, False)),
        ("1", "Luisa García López", (LUIS, False)),
        ("1", "García López", (LUIS, False)),
        ("1", "?", (LUIS, False)),
        ("1", "Luis García", (LUIS, True)),
        ("", "Luis García López", (LUIS, True)),
        ("9", "Nobody", (None, False)),
    ],
)
def test_a_sheet_goes_to_a_student_unasked_only_if_its_id_and_name_both_fit(school, tmp_path, typed_id, name, asked):
    fill_in(tmp_path, typed_id, name, stress=5)
    found = school.collecting.collect(tmp_path)
    assert [each[1:] for each in found.unmatched] == ([asked] if asked else [])
    assert who_answered(school, TERM) == (set() if asked else {LUIS})


def test_a_sheet_on_the_wrong_student_is_moved_and_he_has_his_own_answers_back(school, tmp_path):
    school.survey.begin(LUIS, TERM, "consent")
    school.survey.answer(LUIS, TERM, STRESS, 1)
    school.survey.finish(LUIS, TERM)
    before = answers_of(school, LUIS)
    sheet = fill_in(tmp_path, "1", "Luis García López", talk=True, stress=5, sleep_hours=4)
    school.collecting.collect(tmp_path)
    assert answers_of(school, LUIS)[:2] == ({STRESS: 5, SLEEP: 4}, True)
    school.collecting.take_back(sheet.id)
    assert (answers_of(school, LUIS), school.collecting.placed()) == (before, [])
    assert school.collecting.collect(tmp_path).unmatched == [(sheet, LUIS, False)]
    school.collecting.place([(sheet, LUIS)])
    school.collecting.place([(sheet, ANA)])
    assert (answers_of(school, LUIS), answers_of(school, ANA)[:2]) == (before, ({STRESS: 5, SLEEP: 4}, True))
    assert school.collecting.collect(tmp_path)[:2] == (0, 1)


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.dictionaries(st.sampled_from([STRESS, SLEEP]), st.integers(1, 5)), max_size=3), st.randoms())
def test_sheets_taken_back_in_any_order_leave_what_the_others_gave(school, given_answers, chance):
    sheets = [stations.Sheet(TERM, "1", "Luis", "consent", datetime.datetime(2026, 5, 4)) for _ in given_answers]
    for sheet, answers in zip(sheets, given_answers, strict=True):
        sheet.answers.update({question.key: (question, value) for question, value in answers.items()})
        school.collecting.place([(sheet, LUIS)])
    while sheets:
        school.collecting.take_back(sheets.pop(chance.randrange(len(sheets))).id)
        assert answers_of(school, LUIS)[0] == dict(pair for sheet in sheets for pair in sheet.answers.values())
    assert answers_of(school, LUIS)[2] is None


def test_a_format_1_station_folder_is_collected_after_the_upgrade_and_a_change_of_key(tmp_path):
    home = shutil.copytree(Path(__file__).parents[1] / "formats" / "1-station", tmp_path / "home")
    school = School.open(home / "workspace", "invented passphrase")
    school.accounts.change_passphrase("invented passphrase", "another phrase", "AAAA-BBBB-CCCC-DDDD-EEEE-FFFF")
    fill_in(home / "station", "2", "Leo Sol", stress=2)
    assert school.collecting.collect(home / "station") == (2, 0, 0, [])
    assert [list(answers_of(school, student)[0].values()) for student in (1, 2)] == [[4], [2]]


def test_an_answer_dated_ahead_by_a_wrong_clock_can_be_corrected(school):
    school.survey.begin(LUIS, TERM, "consent")
    with school.workspace.writing() as db:
        save_answer(db, LUIS, TERM, STRESS, 5, datetime.date.today() + datetime.timedelta(days=365))
    school.survey.answer(LUIS, TERM, STRESS, 1)
    assert answers_of(school, LUIS)[0] == {STRESS: 1}
