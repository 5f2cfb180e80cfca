"""The demo: an invented school with two finished years and a current term."""

import datetime
from pathlib import Path

import numpy as np

import models
from engine.invented import SCALE, Students
from engine.messages import Progress, no_progress
from engine.methods.model_file import load_model
from engine.school import School
from engine.settings import Settings, Term
from engine.store.keys import new_recovery_key

PASSPHRASE = "demo school"
STUDENTS = 600
SEED = 7
TERMS = [Term(2024, 1), Term(2024, 2), Term(2025, 1), Term(2025, 2), Term(2026, 1)]


def create_demo(folder: Path, name: str, staff: str, progress: Progress = no_progress) -> School:
    school = School.create(folder, Settings(name, SCALE, invented=True), PASSPHRASE, new_recovery_key())
    school.enter(staff)
    students = Students.invent(STUDENTS, np.random.default_rng(SEED))
    for done, term in enumerate(TERMS, 1):
        roster = students.live_a_term().with_columns(students.answer(share=0.8))
        if term.number == 2:
            outcomes = students.end_the_year()
            roster = roster.with_columns({"outcome": outcomes})
            students = students.next_year(outcomes, first_number=done * STUDENTS)
        as_of = datetime.date(term.year, 6 if term.number == 1 else 11, 30)
        school.import_list(school.match(roster), term, source=f"{term.year}-{term.number}.xlsx", as_of=as_of)
        progress(done / len(TERMS))
    for path in sorted((models.FOLDER / "demo").glob("*.rumbo")):
        school.models.add(load_model(path))
    return school
