import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from openpyxl import load_workbook

from engine.core.case_files import CaseFile
from engine.core.confidential import case_without_answers
from engine.core.language import Language
from engine.core.messages import RumboError, no_progress
from engine.core.questionnaire import QUESTIONS
from engine.core.results import Case, Override, Plan, StaffNote, Support
from engine.core.roster import Roster
from engine.core.scales import parse_scale
from engine.core.settings import Settings
from engine.reports import pdf
from engine.reports.family_report import absence_pdf, family_pdf
from engine.reports.result_list import results_workbook
from engine.reports.student_report import report_pdf
from engine.reports.tutor_sheets import tutor_sheets_pdf
from engine.reports.wording import Wording
from engine.scoring.assessment import assess
from engine.scoring.starter import load_starter
from tests.reports.invented_file import FIRST_DAY, MARKS, invented_file, page_texts

SCALE = parse_scale("mexico")
WORDING = Wording(Language(), Settings("Invented School", SCALE, family_contact="Sra. Olmedo, 33 5550 0100"))


def test_the_family_gets_a_letter_and_no_staff_instruction():
    (text,) = page_texts(family_pdf([invented_file()], WORDING))
    for expected in (
        "Dear family,",
        "Records up to November 27, 2026",
        "Missed 10 of 65 school days.",
        "Subjects not passed: Matemáticas, Ciencias: Física.",
        "Good marks in Artes and Español.",
        "Marks have risen in Historia.",
        "Extra Mathematics on Tuesdays",
        "33 5550 0100",
    ):
        assert expected in text
    assert not [word for word in ("Contact the family", "83.4", "risk", "regularly") if word in text]


def test_nothing_is_praised_where_nothing_goes_well():
    (text,) = page_texts(family_pdf([invented_file(marks={"Artes": (5, 4), "Inglés": (5, 3)})], WORDING))
    assert "What is going well Attendance" in text


def test_an_absence_letter_goes_only_to_families_of_students_who_missed_school():
    never = CaseFile(invented_file("Ana Nunca").case, {"attendance": 100.0, "days_absent": 0.0})
    once = CaseFile(invented_file("Leo Una").case, {"attendance": 98.0, "days_absent": 1.0})
    assert "Missed 1 school day." in page_texts(absence_pdf([once], WORDING))[0]
    (text,) = page_texts(absence_pdf([never, once, invented_file()], WORDING))
    assert "Itzel" in text and "Nov 26, and Nov 27" in text and "Matemáticas" not in text
    with pytest.raises(RumboError, match="nobody_absent"):
        absence_pdf([never], WORDING)


@pytest.mark.parametrize("make", [family_pdf, absence_pdf, tutor_sheets_pdf])
def test_no_sheet_of_paper_holds_two_families_or_two_groups(make, monkeypatch):
    monkeypatch.setattr(pdf, "PAGES_AT_ONCE", 3)
    files = [invented_file(f"Pupil{number}", f"{number}A") for number in range(1, 8)]
    long = Plan("", "", "Tutor", FIRST_DAY, family_words="Many words. " * 300)
    files[1] = replace(files[1], case=replace(files[1].case, support=Support([long])))
    texts = page_texts(make(files, Wording(Language(), replace(WORDING.settings, invented=True)), no_progress))
    assert [at for at, text in enumerate(texts) if "Pupil" in text] == list(range(0, 14, 2))
    assert sum(map(bool, texts[1::2])) == (make is family_pdf)


def test_a_tutor_sees_who_needs_help_why_and_what_to_do():
    fine = invented_file("Ana Bien", "2°B", dict.fromkeys(MARKS, (9, 9)))
    fine = replace(fine, case=replace(fine.case, result=replace(fine.case.result, risk="low")))
    unknown = CaseFile(Case("7", "Gael Luna", "2B", replace(fine.case.result, risk="unknown")))
    (text,) = page_texts(tutor_sheets_pdf([invented_file(), fine, unknown], WORDING))
    for expected in ("3 students", "Itzel Carranza Mora", "Matemáticas", "Call the family today", "find out why Gael"):
        assert expected in text
    assert "Ana Bien" not in text


def test_a_very_large_group_is_set_in_parts_that_hold_everyone_once(monkeypatch):
    monkeypatch.setattr("engine.reports.tutor_sheets.ROWS_AT_ONCE", 2)
    files = [invented_file(f"Invented {letter}") for letter in "VWXYZ"]
    unknown = CaseFile(Case("7", "Gael Luna", "2B", replace(files[0].case.result, risk="unknown")))
    text = " ".join(page_texts(tutor_sheets_pdf([*files, unknown], WORDING)))
    assert [text.count(file.case.name) for file in (*files, unknown)] == [1] * 6
    assert text.count("Need help soon (5)") == 3


def answer_to(question):
    """Numbers that no record has, so that a page which holds one has quoted it."""
    if question.options:
        return st.sampled_from([1.0, 5.0])
    return st.just({"courses": 3.7, "repeats": 7.0}.get(question.key, 3.3))


ANSWERS = st.fixed_dictionaries({question.column: answer_to(question) for question in QUESTIONS.values()})
RECORDS = st.sampled_from([{}, {"attendance": 60.0}, {"average": 5.0, "courses_failed": 2.0}, {"average": 9.0}])
QUOTES = ("3.3", "3.7", "7 times", "7 years", "stress", "sleep", "safe", "bull", "hours", "answers", "“", "SECRET")


@settings(max_examples=30, derandomize=True, deadline=None)
@given(ANSWERS, RECORDS, st.booleans())
def test_no_answer_reaches_a_family_a_tutor_or_the_exported_list(answers, record, overridden):
    earlier = Roster.from_rows([{"courses_failed": 0.0}]) if "courses_failed" in record else None
    (result,) = assess(Roster.from_rows([record | answers]), SCALE, load_starter(), earlier=earlier)
    assert "3.7" not in WORDING.change(case_without_answers(Case("", "", "", result)).result)
    case = Case("1", "Ana", "2B", replace(result, score=result.score and 60.0, model="model"))
    said = [*map(WORDING.reason, result.reasons), *WORDING.next_steps(case), *WORDING.concerns(result), "SECRET"]
    plans = [Plan(text, text, "Tutor", FIRST_DAY, shared=True) for text in reversed(said)]
    support = Support(plans, [StaffNote(FIRST_DAY, "Tutor", "SECRET")])
    case = replace(
        case, support=support, override=Override("high", "SECRET", "Tutor", FIRST_DAY) if overridden else None
    )
    file = CaseFile(case, record | answers | {"days_absent": 2.0})
    sheet = load_workbook(io.BytesIO(results_workbook([case_without_answers(case)], WORDING))).active
    pages = [page for make in (family_pdf, absence_pdf, tutor_sheets_pdf) for page in page_texts(make([file], WORDING))]
    shown = " ".join([*pages, *(str(cell.value) for cell in sheet[2])]).replace("questionnaire", "")
    assert not [quote for quote in QUOTES if quote in shown]
    assert "SECRET" in page_texts(report_pdf([file], WORDING))[0]
