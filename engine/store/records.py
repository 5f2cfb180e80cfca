"""Students and their records, written in undoable batches."""

import datetime
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import NamedTuple

import msgspec

from engine.fields import ANSWER, MARK, is_identity, is_protected
from engine.questionnaire import QUESTIONS
from engine.settings import Term
from engine.store.workspace import Database, now

Record = dict[str, float | str]
Touched = dict[Term, set[int]]  # whose results a change has outdated

_encode = msgspec.json.encode
_decode = msgspec.json.Decoder(Record).decode
# Ways of giving one fact, in the order in which the features prefer them, and what a count needs beside it.
SAME_FACT = (("attendance", "absence", "days_present", "days_absent"), ("courses_failed", "courses_passed"))
NEEDS = {
    "days_present": {"days_enrolled", "days_absent"},
    "days_absent": {"days_enrolled"},
    "courses_passed": {"courses"},
}
KEEP_A_STUDENT = ("sittings", "overrides", "notes", "plans")  # in a term, even with no entry there
CHOSEN = "(SELECT value FROM json_each(?))"


class Entry(NamedTuple):
    student: int
    term: Term
    content: Record


class Batch(NamedTuple):
    id: int
    kind: str
    source: str
    staff: str
    made: datetime.datetime
    students: int


def chosen(students: Iterable[int]) -> str:
    """The parameter for CHOSEN."""
    return _encode(list(students)).decode()


def new_students(db: Database, count: int) -> list[int]:
    db.executemany("INSERT INTO students DEFAULT VALUES", [()] * count)
    return sorted(student for (student,) in db.execute("SELECT id FROM students ORDER BY id DESC LIMIT ?", (count,)))


def identities(db: Database) -> dict[int, Record]:
    return {student: _decode(content) for student, content in db.execute("SELECT id, identity FROM students")}


def latest_groups(db: Database) -> dict[int, str]:
    return dict(db.execute("SELECT student, class_group FROM results WHERE class_group != '' ORDER BY year, term"))


def identity(db: Database, student: int) -> Record:
    return _decode(db.execute("SELECT identity FROM students WHERE id = ?", (student,)).fetchone()[0])


def add_batch(
    db: Database, entries: Sequence[Entry], *, kind: str, source: str, staff: str, school: str, as_of: datetime.date
) -> Touched:
    versions = _encode({key: question.version for key, question in QUESTIONS.items()})
    batch = db.execute("INSERT INTO batches VALUES (NULL, ?, ?, ?, ?, ?)", (kind, source, staff, now(), versions))
    batch_id, day = batch.lastrowid, as_of.isoformat()
    db.executemany(
        "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)",
        (
            (student, batch_id, content.get("school", school), *term, day, _encode(content))
            for student, term, content in entries
        ),
    )
    touched = _by_term((entry.student, *entry.term) for entry in entries)
    _refresh_identities(db, set().union(*touched.values()))
    return touched


def remove_batch(db: Database, batch: int) -> Touched:
    """A student who came only with this batch goes with it, unless staff or they themselves have since added to it."""
    touched = _by_term(db.execute("SELECT student, year, term FROM entries WHERE batch = ?", (batch,)).fetchall())
    students = set().union(*touched.values())
    db.execute("DELETE FROM batches WHERE id = ?", (batch,))
    db.execute(
        f"""DELETE FROM students WHERE id IN {CHOSEN} AND id NOT IN (SELECT student FROM entries)
            AND id NOT IN ({" UNION ".join(f"SELECT student FROM {table}" for table in KEEP_A_STUDENT)})""",
        (chosen(students),),
    )
    _refresh_identities(db, students)
    return touched


def outcomes(db: Database, year: int) -> dict[int, str]:
    """The newest of each student's, in their last term that has one."""
    query = """SELECT student, content FROM entries WHERE year = ? AND instr(content, ?) ORDER BY term, as_of, batch"""
    found = ((student, _decode(content).get("outcome")) for student, content in db.execute(query, (year, b'"outcome"')))
    return {student: str(outcome) for student, outcome in found if outcome}


def erase(db: Database, student: int) -> None:
    db.execute("DELETE FROM students WHERE id = ?", (student,))
    db.execute("DELETE FROM batches WHERE id NOT IN (SELECT batch FROM entries)")


def batches(db: Database) -> list[Batch]:
    """The newest first."""
    rows = db.execute(
        """SELECT id, kind, source, staff, made, (SELECT count(DISTINCT student) FROM entries WHERE batch = id)
           FROM batches ORDER BY id DESC"""
    )
    return [Batch._make([*row[:4], datetime.datetime.fromisoformat(row[4]), row[5]]) for row in rows]


def term_records(db: Database, term: Term, only: int | None = None) -> dict[int, Record]:
    """Everyone in the term, or `only` one student: entries and answers merged, newest value first."""
    where, parameters = "year = ? AND term = ?", tuple(term)
    if only is not None:
        where, parameters = "+year = ? AND +term = ? AND student = ?", (*term, only)  # + steers to the student index
    records: dict[int, Record] = defaultdict(dict)
    imported_answers: dict[int, list[tuple[str, Record]]] = defaultdict(list)
    query = f"SELECT student, as_of, content FROM entries WHERE {where} ORDER BY as_of, batch"
    for student, as_of, content in db.execute(query, parameters):
        entry = _decode(content)
        if student in records:
            _drop_outdated(records[student], entry)
        records[student].update(entry)
        if ANSWER.encode() in content:
            imported_answers[student].append((as_of, entry))
    query = " UNION ".join(f"SELECT student FROM {table} WHERE {where}" for table in KEEP_A_STUDENT)
    for (student,) in db.execute(query, parameters * len(KEEP_A_STUDENT)):
        records.setdefault(student, {})
    query = f"SELECT student, question, value, as_of FROM answers WHERE {where}"
    for student, question, value, as_of in db.execute(query, parameters):
        key = ANSWER + question
        if not any(day > as_of and key in entry for day, entry in imported_answers.get(student, ())):
            records[student][key] = value
    return dict(sorted(records.items()))


def keyed(db: Database, terms: dict[Term, dict[int, Record]]) -> list[Record]:
    """The records as rows with their year, term and protected traits.

    `student_id` is the workspace's own number, which never changes. The school's code may.
    """
    students = {student for found in terms.values() for student in found}
    lasting = {
        student: {key: value for key, value in _decode(content).items() if is_protected(key) or key == "name"}
        for student, content in db.execute(
            f"SELECT id, identity FROM students WHERE id IN {CHOSEN}", (chosen(students),)
        )
    }
    return [
        {**lasting[student], **record, "student_id": str(student), "year": float(term.year), "term": float(term.number)}
        for term, found in terms.items()
        for student, record in found.items()
    ]


def _drop_outdated(record: Record, newer: Record) -> None:
    """An older total would otherwise hide the newer counts or marks that it can be worked out from."""
    subjects = sum(key.startswith(MARK) for key in newer)
    if subjects > 1 and newer.keys() >= {key for key in record if key.startswith(MARK)}:
        for key in ("average", "courses_failed", "courses_passed"):
            record.pop(key, None)
    for ways in SAME_FACT:
        if given := next((way for way in ways if way in newer), None):
            merged = {**record, **newer}
            if given not in NEEDS or merged.keys() & NEEDS[given]:
                for way in ways[: ways.index(given)]:
                    record.pop(way, None)


def _by_term(rows: Iterable[tuple[int, int, int]]) -> Touched:
    touched: dict[tuple[int, int], set[int]] = defaultdict(set)
    for student, year, number in rows:
        touched[year, number].add(student)
    return {Term(*term): students for term, students in touched.items()}


@cache
def _outlasts_term(key: str) -> bool:
    return is_identity(key) or is_protected(key)


def _refresh_identities(db: Database, students: Collection[int]) -> None:
    merged: dict[int, Record] = defaultdict(dict)
    query = f"SELECT student, content FROM entries WHERE student IN {CHOSEN} ORDER BY year, term, as_of, batch"
    for student, content in db.execute(query, (chosen(students),)):
        merged[student].update({key: value for key, value in _decode(content).items() if _outlasts_term(key)})
    db.executemany(
        "UPDATE students SET code = ?, name = ?, identity = ? WHERE id = ?",
        (
            (lasting.get("student_id", ""), lasting.get("name", ""), _encode(lasting), student)
            for student, lasting in merged.items()
        ),
    )
