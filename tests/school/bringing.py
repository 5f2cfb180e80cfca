"""Invented schools, and files brought into them as the import page brings them."""

import numpy as np

from engine.core.facts import table
from engine.core.roster import Roster
from engine.core.settings import Settings
from engine.core.tidy_facts import facts_of
from engine.importing.reading import read_files
from engine.school.imports import Delivery
from engine.school.school import School
from engine.store.keys import new_recovery_key
from engine.store.packing import Held

PASSPHRASE = "correct horse"


def new_school(folder, scale):
    school = School.create(folder, Settings("Invented School", scale), PASSPHRASE, new_recovery_key())
    school.enter("Counsellor")
    return school


def with_ids(file):
    """Student `n` gets the id Sn."""
    named = Held(np.arange(file.size), file).named().tolist()
    if not len(file.records):
        file = file.with_tables({"records": table("records", student=named), "values": Roster(len(named), {})})
    ids = np.array([f"S{n}" for n in file.records["student"]], dtype=object)
    return file.with_tables({"values": Roster(len(ids), {"student_id": ids} | file.values.columns)})


def delivery(school, *files, **options):
    students = matched(school, Roster.from_rows([{"student_id": f"S{n}"} for n in range(files[0].size)]))
    return Delivery([*map(with_ids, files)], students, **options)


def bring(school, *files, keep_edits=False, **options):
    return school.imports.add(delivery(school, *files, **options), source="list", keep_edits=keep_edits)


def matched(school, people):
    known, links = school.imports.link(people)
    return np.array([*known.students, -1])[links.matches]


def bring_list(school, rows, term, **options):
    """A tidy list, with a row for each student."""
    roster = rows if isinstance(rows, Roster) else Roster.from_rows(rows)
    return school.imports.add(
        Delivery([facts_of(roster)], matched(school, roster), term), source="list.xlsx", **options
    )


def bring_files(school, *paths):
    reading = read_files(paths, school.settings.scale)
    return school.imports.add(Delivery(reading.parts, matched(school, reading.people)), source=paths[0].name)


def by_code(school, term=None):
    """Each listed student's result."""
    term = term or school.terms()[-1]
    rows = school.rows(term)
    return {case.student_id: case.result for case in school.cases(term, [row.student for row in rows])}


def everything(school):
    """All that pages show, without the workspace's own numbers."""
    shown = {}
    for term in school.terms():
        rows = school.rows(term, left=True)
        students = [row.student for row in rows]
        facts = school.student_facts(term, students)
        for row, case in zip(rows, school.cases(term, students), strict=True):
            shown[term, row.code] = case, row.outcome, facts[row.student]
    return shown


def who_answered(school, term):
    return {row.student for row in school.rows(term) if row.answered}
