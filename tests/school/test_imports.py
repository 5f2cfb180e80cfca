"""A year as it happens: what each import changes, and the results that are kept by date."""

import csv
import datetime
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from engine.core.questionnaire import QUESTIONS
from engine.core.scales import parse_scale
from engine.core.settings import Term
from tests.features.made_facts import marks, register, roll, rows_of
from tests.school.bringing import (
    PASSPHRASE,
    bring,
    bring_files,
    bring_list,
    by_code,
    delivery,
    new_school,
    who_answered,
)

TERM, WHEN = Term(2025, 1), {"year": 2025, "term": 1}
ROLL = roll({n: {"name": f"Student {n}", "group": "2B"} for n in range(5)}, **WHEN)
GOOD, POOR = {"Maths": 9, "Art": 9, "Science": 8}, {"Maths": 4, "Art": 4, "Science": 3}
FULL = dict.fromkeys(range(5), "." * 20)


@pytest.fixture
def school(tmp_path):
    made = new_school(tmp_path / "workspace", parse_scale("0-10:6"))
    bring(made, ROLL)
    return made


def turns(school, *files):
    found = school.imports.what_changed(bring(school, *files).batch)
    return {(turn.code, turn.kind): turn.cause and turn.cause.key for turn in found}


def test_each_import_says_who_changed_and_why(school):
    first = marks({0: GOOD, 1: GOOD, 2: POOR, 3: GOOD, 4: GOOD}, 1, **WHEN)
    assert turns(school, first, register("2025-09-01", FULL, **WHEN)) == {("S2", "became_high"): "courses_failed"}
    found = turns(school, register("2025-10-01", FULL | {1: "." * 10 + "A" * 10}, **WHEN))
    assert found.keys() == {("S1", "became_high")}
    assert found["S1", "became_high"] in ("absent_in_a_row", "attendance", "attendance_lately")
    second = marks({0: POOR, 1: GOOD, 2: GOOD, 3: GOOD, 4: GOOD}, 2, **WHEN)
    assert turns(school, second) == {("S0", "became_high"): "courses_failed", ("S2", "better"): "courses_failed"}


def test_a_slide_over_many_daily_registers_is_reported_once_and_again_at_the_line(school):
    bring(school, marks(dict.fromkeys(range(5), GOOD), 1, **WHEN), register("2025-09-01", {0: "." * 40}, **WHEN))
    days = np.busday_offset("2025-10-27", np.arange(14))
    found = [turns(school, register(day, {0: ".A"[at % 3 == 0]}, **WHEN)) for at, day in enumerate(days)]
    assert [kind for each in found for _code, kind in each] == ["worse", "became_high"]


def test_a_students_first_marks_are_no_change_for_the_worse(school):
    assert turns(school, register("2025-09-01", {0: ".A" * 10}, **WHEN)).keys() == {("S0", "became_high")}
    assert turns(school, marks({0: POOR}, 1, **WHEN)) == {}


def test_a_groups_first_list_is_nobodys_joining(school):
    assert turns(school, roll({5: {"group": "2C"}}, **WHEN)) == {}


def test_a_new_roll_shows_who_joined_and_who_is_missing_but_a_log_or_a_few_rows_do_not(school):
    assert (
        turns(
            school,
            rows_of("incidents", [0, 1, 2], date="2025-09-03", **WHEN),
        )
        == {}
    )
    assert turns(school, roll({0: {"repeats": 1}}, **WHEN)) == {}
    new_roll = roll({n: {"group": "2B"} for n in (0, 1, 2, 3, 5)}, **WHEN)
    assert turns(school, new_roll).keys() == {("S5", "joined"), ("S4", "missing")}
    assert (turns(school, new_roll), len(school.rows(TERM))) == ({}, 6)


def test_files_that_come_together_give_a_point_for_each_period_or_month(school):
    bring(school, *(marks({0: given}, period, **WHEN) for period, given in enumerate([GOOD, POOR, GOOD], 1)))
    points = school.student_file(1, TERM).facts.scores
    assert [(each.period, each.risk) for each in points] == [(1, "low"), (2, "high"), (3, "low")]
    assert {each.model for each in points} == {school.cases(TERM, [1])[0].result.model}
    bring(school, register("2025-09-01", {1: "." * 21 + "A" * 23 + "." * 20}, **WHEN))
    assert [each.date.month for each in school.student_file(2, TERM).facts.scores] == [9, 10, 11]


def test_a_second_term_keeps_everyone_with_their_attendance_answers_and_requests(school):
    bring(school, register("2025-09-01", FULL | {0: "A" * 4 + "." * 16}, **WHEN))
    school.survey.begin(1, TERM, "consent")
    school.survey.answer(1, TERM, QUESTIONS["stress"], 5)
    school.survey.ask_to_talk(1, True)
    school.survey.finish(1, TERM)
    second = bring(school, marks({1: GOOD}, 1, year=2025, term=2)).term
    rows, file = school.rows(second), school.student_file(1, second)
    assert (len(rows), rows[0].attendance, rows[0].asked, rows[0].group) == (5, 80, True, "2B")
    assert (file.record["answer:stress"], list(file.asked.values()), who_answered(school, second)) == (5, [5], {1})
    assert (school.freshness(second).marks_period, school.freshness(second).attendance_date.day) == (1, 26)


def test_a_new_period_is_one_for_all_the_files_that_come_with_it(school):
    bring(school, marks({0: GOOD, 1: GOOD}), term=TERM)
    bring(school, marks({0: POOR}), marks({1: POOR}), term=TERM, new_period=True)
    assert [{mark.period for mark in facts.marks} for facts in school.student_facts(TERM, [1, 2]).values()] == [
        {1, 2}
    ] * 2


def test_a_list_with_national_ids_alone_keeps_the_schools_own_codes(school, tmp_path):
    (tmp_path / "roll.csv").write_text("Student ID,CURP,Name\nS0,PAZA120101MDFZNNA1,Student 0\n")
    (tmp_path / "marks.csv").write_text("CURP,Name,Average\nPAZA120101MDFZNNA1,Student 0,9\n")
    bring_files(school, tmp_path / "roll.csv")
    bring_files(school, tmp_path / "marks.csv")
    assert [(row.code, row.average) for row in school.rows(TERM)][:2] == [("S0", 9), ("S1", None)]


def test_the_invented_year_gives_the_expected_results_one_file_at_a_time(tmp_path):
    school, folder = new_school(tmp_path / "year", parse_scale("mexico")), Path(__file__).parents[1] / "school_year"
    batches = [bring_files(school, path).batch for path in sorted(folder.glob("[01]*"))]
    with (folder / "expected.csv").open(encoding="utf-8-sig") as file:
        expected = list(csv.DictReader(file))
    found = by_code(school)
    for row in expected:
        result = found[row["student_id"]]
        assert row["risk"] in ("", result.risk)
        assert row["attendance"] == "" or float(row["attendance"]) == pytest.approx(result.attendance, abs=0.01)
    named = {
        turn.code for batch in batches[-3:] for turn in school.imports.what_changed(batch) if turn.kind == "became_high"
    }
    assert named >= {row["student_id"] for row in expected if row["kind"] in ("marks collapse", "stops coming")}


def test_three_real_partials_imported_together_give_each_student_three_points(real_data, tmp_path):
    school = new_school(tmp_path / "jalisco", parse_scale("mexico"))
    groups = sorted((real_data / "jalisco" / "2017-2018 semestre 1").glob("parcial*"))
    term = bring_files(school, *(sorted(folder.glob("*.csv"))[0] for folder in groups)).term
    facts = school.student_facts(term, [row.student for row in school.rows(term)])
    assert {tuple(point.period for point in each.scores) for each in facts.values()} == {(1, 2, 3)}


def test_a_trial_counts_the_risks_and_writes_nothing(school):
    file = marks({0: GOOD, 1: POOR, 5: POOR}, 1, **WHEN)
    assert school.imports.trial(delivery(school, file)) == {"high": 2, "low": 1}
    assert (len(school.batches()), len(school.imports.known().students)) == (1, 5)


def test_remembered_meanings_go_with_their_import(school):
    for meaning in (b"first", b"second"):
        batch = school.imports.add(delivery(school, ROLL), source="list", meanings={"layout": meaning}).batch
    assert school.imports.remembered() == {"layout": b"second"}
    school.undo(batch)
    assert school.imports.remembered() == {"layout": b"first"}
    school.imports.forget("layout")
    assert school.imports.remembered() == {}


def test_the_school_by_week(school):
    log = rows_of("incidents", [0, 1], date="2025-09-09", **WHEN)
    bring(school, register("2025-09-01", dict.fromkeys(range(5), "." * 10) | {0: ".....AAAAA"}, **WHEN), log)
    assert school.weeks(TERM, "2°b") == [
        (datetime.date(2025, 9, 1), 100, 0, 0, None),
        (datetime.date(2025, 9, 8), 80, 1, 2, 1),
    ]
    assert school.weeks(TERM, "9Z")[0].attendance is None


def test_unlocking_and_listing_do_not_load_pandas(school):
    program = """import sys, pathlib
from engine.school.school import School
school = School.open(pathlib.Path(sys.argv[1]), sys.argv[2])
school.enter()
term = school.terms()[-1]
print(len(school.rows(term)), school.freshness(term).marks_date, len(school.batches()), "pandas" in sys.modules)"""
    done = subprocess.run([sys.executable, "-c", program, school.workspace.folder, PASSPHRASE], capture_output=True)
    assert done.stdout.split() == [b"5", b"None", b"1", b"False"], done.stderr


def test_a_subject_stays_one_column_when_a_later_list_spells_it_better(school, monkeypatch):
    for group, subject in enumerate(("MATEMATICA", "Matemática")):
        rows = [{"student_id": f"{group}-{n}", f"mark:{subject}": 5.0, "mark:Art": 7.0} for n in range(300)]
        bring_list(school, rows, TERM)
    for buckets_in_a_run in (1, 100):
        monkeypatch.setattr("engine.store.runs.RUN", buckets_in_a_run)
        roster = school.models.roster(TERM)
        assert roster.keys_under("mark:") == ["mark:Art", "mark:Matemática"]
        assert (roster.numbers("mark:Matemática") == 5).sum() == 600
