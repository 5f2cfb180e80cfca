"""`rumbo self-test`: imports, trains, assesses and prints on invented students, to prove an installation."""

import datetime
import io
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pypdfium2 import PdfDocument
from xlsxwriter import Workbook

from engine.cli.console import LANGUAGE
from engine.importing.reading import read_files
from engine.invented import SCALE, Students
from engine.messages import RumboError
from engine.methods.registry import DEFAULT
from engine.reports.model_card import model_card_pdf
from engine.reports.student_report import report_pdf
from engine.reports.template import template_workbook
from engine.reports.wording import Wording
from engine.school import School
from engine.settings import Settings, Term
from engine.store.keys import new_recovery_key

_ = LANGUAGE.text
STUDENTS = 500
TERM = Term(2026, 1)


def run(arguments: Namespace) -> None:
    with tempfile.TemporaryDirectory(prefix="rumbo-self-test-") as folder:
        for step, worked in _steps(Path(folder)):
            if not worked:
                raise RumboError("self_test_failed", step=step)
            print(_("OK: {step}", step=step), flush=True)


def _invented_workbook(wording: Wording) -> bytes:
    students = Students.invent(STUDENTS, np.random.default_rng(0))
    roster = students.live_a_term().with_columns({"outcome": students.end_the_year()})
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for at, (key, column) in enumerate(roster.columns.items()):
            sheet.write_column(0, at, [wording.label(key), *column.tolist()])
    return content.getvalue()


def _steps(folder: Path) -> Iterator[tuple[str, bool]]:
    settings, passphrase = Settings("Rumbo", SCALE, invented=True), new_recovery_key()
    wording = Wording(LANGUAGE, settings)
    (folder / "list.xlsx").write_bytes(_invented_workbook(wording))
    roster = read_files([folder / "list.xlsx"], SCALE).roster
    yield _("read a workbook"), roster.size == STUDENTS and bool(template_workbook(SCALE, LANGUAGE))

    school = School.create(folder / "workspace", settings, passphrase, new_recovery_key())
    school.import_list(school.match(roster), TERM, source="list.xlsx", as_of=datetime.date.today())
    rows = School.open(folder / "workspace", passphrase).rows(TERM)
    yield _("store and assess"), {row.risk for row in rows} == {"high", "low"}

    model = school.models.train_on_outcomes(DEFAULT)
    school.models.activate("risk", school.models.add(model))
    cases = school.cases(TERM, [row.student for row in rows[:5]])
    yield _("train a model"), model.card.auc.value > 0.6 and all(case.result.model == model.version for case in cases)

    network = school.models.train_on_outcomes("dnn")
    yield _("train a network"), network.card.auc.value > 0.6

    pages = [len(PdfDocument(pdf)) for pdf in (report_pdf(cases, wording), model_card_pdf(model, LANGUAGE))]
    yield _("print reports"), pages[0] == len(cases) and pages[1] > 0
