"""Matches a checked list to a workspace's students, and turns it into entries."""

import datetime
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

import numpy as np

from engine.features.derived import group_names, with_ages
from engine.fields import NATIONAL_ID
from engine.importing.linking import Links, link
from engine.importing.people import id_keys
from engine.messages import RumboError
from engine.roster import Roster
from engine.settings import Term
from engine.store import records
from engine.store.workspace import Database


@dataclass(frozen=True)
class Arrival:
    """A list as it was previewed, and so as it will be saved."""

    roster: Roster
    known: Roster
    students: list[int]  # the workspace's number for each row of `known`
    links: Links


def match(db: Database, roster: Roster) -> Arrival:
    if not id_keys(roster) and "name" not in roster.columns:
        raise RumboError("no_student_column")
    identities, groups = records.identities(db), records.latest_groups(db)
    known = Roster.from_rows([{**identity, "group": groups.get(student)} for student, identity in identities.items()])
    named = np.array([group or None for group in group_names(roster)], dtype=object)
    return Arrival(roster, known, list(identities), link(roster.with_columns({"group": named}), known))


def entries_of(
    db: Database, arrival: Arrival, term: Term, as_of: datetime.date, accepted: Collection[int]
) -> list[records.Entry]:
    """Creates the students who are new. A row goes to `term` unless the list gives its year or term."""
    rows = with_ages(arrival.roster, as_of).rows()
    term_of = cache(lambda year, number: Term(int(year), int(number)))
    terms = [term_of(row.pop("year", term.year), row.pop("term", term.number)) for row in rows]
    keys, matches = arrival.roster.student_numbers().tolist(), arrival.links.accepting(accepted).tolist()
    codes = arrival.known.texts("student_id")
    for row, found in zip(rows, matches, strict=True):
        # A list with national ids only must not replace a student's school code.
        if found >= 0 and codes[found] and row.get("student_id") == row.get(NATIONAL_ID):
            row.pop("student_id", None)
    students = {key: arrival.students[found] for key, found in zip(keys, matches, strict=True) if found >= 0}
    new = [key for key in dict.fromkeys(keys) if key not in students]
    students.update(zip(new, records.new_students(db, len(new)), strict=True))
    return [records.Entry(students[key], when, row) for key, when, row in zip(keys, terms, rows, strict=True)]
