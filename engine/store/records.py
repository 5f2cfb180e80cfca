"""Who the students are: their numbers, their newest ids and names, and which records are one student's."""

from collections.abc import Collection, Mapping

import msgspec

from engine.core.roster import Value
from engine.core.settings import Term
from engine.store import results
from engine.store.buckets import CHOSEN, among, chosen
from engine.store.database import Database

Record = dict[str, Value]
Touched = dict[Term, set[int]]  # whose results a change has outdated

_decode = msgspec.json.Decoder(Record).decode
KEEP_A_STUDENT = ("sittings", "overrides", "notes", "plans")  # even with no fact left


def new_students(db: Database, count: int) -> list[int]:
    db.executemany("INSERT INTO students (uid, identity) VALUES (randomblob(16), ?)", [(b"{}",)] * count)
    return sorted(student for (student,) in db.execute("SELECT id FROM students ORDER BY id DESC LIMIT ?", (count,)))


def last_number(db: Database) -> int:
    return db.execute("SELECT coalesce(max(id), 0) FROM students").fetchone()[0]


def identities(db: Database, students: Collection[int] | None = None) -> dict[int, Record]:
    """What outlasts a term, at its newest value: every id, the name, contacts, protected traits, and the group."""
    where, parameters = among("id", students)
    found = db.execute(f"SELECT id, identity FROM students WHERE {where}", parameters)
    return {student: _decode(content or b"{}") for student, content in found}


def names(db: Database, students: Collection[int] | None = None) -> dict[int, tuple[str, str]]:
    """Each one's code and name."""
    where, parameters = among("id", students)
    return {row[0]: row[1:] for row in db.execute(f"SELECT id, code, name FROM students WHERE {where}", parameters)}


def with_code(db: Database, code: str) -> set[int]:
    return {student for (student,) in db.execute("SELECT id FROM students WHERE code = ? COLLATE NOCASE", (code,))}


def uids(db: Database) -> dict[int, str]:
    """The ids that hold on any computer."""
    return dict(db.execute("SELECT id, lower(hex(uid)) FROM students"))


def save_identities(db: Database, newest: Mapping[int, Record]) -> None:
    query = f"SELECT id, code, name, identity FROM students WHERE id IN {CHOSEN}"
    changed, renamed = [], {}
    for student, code, name, stored in db.execute(query, (chosen(newest),)).fetchall():
        identity = newest[student]
        if not identity.keys() & {"student_id", "name"}:  # their list was undone, but staff had added to it
            identity = {key: value for key, value in (("student_id", code), ("name", name)) if value} | identity
        if (content := msgspec.json.encode(identity)) != stored:
            called = str(identity.get("student_id", "")), str(identity.get("name", ""))
            changed.append((*called, content, student))
            if called != (code, name):
                renamed[student] = called
    db.executemany("UPDATE students SET code = ?, name = ?, identity = ? WHERE id = ?", changed)
    results.rename(db, renamed)


def remove_unused(db: Database, students: Collection[int]) -> None:
    """Of these students, who have no facts left: all but those whom staff or they themselves have since added to."""
    kept = [f"SELECT student FROM {table}" for table in (*KEEP_A_STUDENT, "merges")] + ["SELECT survivor FROM merges"]
    query = f"DELETE FROM students WHERE id IN {CHOSEN} AND id NOT IN ({' UNION '.join(kept)})"
    db.execute(query, (chosen(students),))
    db.execute("DELETE FROM batches WHERE student IS NULL AND kind IN ('edit', 'return')")


def supported_terms(db: Database, students: Collection[int] | None) -> list[tuple[int, int, int]]:
    """Each student, year and term in which there is a note, plan or override."""
    where, parameters = among("student", students)
    parts = [f"SELECT student, year, term FROM {table} WHERE {where}" for table in KEEP_A_STUDENT[1:]]
    return db.execute(" UNION ".join(parts), parameters * len(parts)).fetchall()


def survivors(db: Database) -> dict[int, int]:
    """For each record that was merged away, the student whose it now is."""
    direct = dict(db.execute("SELECT student, survivor FROM merges"))

    def last(student: int) -> int:
        return last(direct[student]) if student in direct else student

    return {student: last(student) for student in direct}


def with_merged(db: Database, students: Collection[int]) -> set[int]:
    """These students, and every record that is merged with one of them."""
    merged = survivors(db)
    found = {merged.get(student, student) for student in students}
    return found | {student for student, survivor in merged.items() if survivor in found}


def merge(db: Database, batch: int, student: int, survivor: int) -> None:
    db.execute("INSERT INTO merges VALUES (?, ?, ?)", (student, batch, survivor))


def merged_by(db: Database, batch: int) -> list[int]:
    return [
        each for pair in db.execute("SELECT student, survivor FROM merges WHERE batch = ?", (batch,)) for each in pair
    ]


def merged_into(db: Database, survivor: int) -> list[tuple[int, str, str]]:
    """For each record: the batch that merged it, its code and its name."""
    query = "SELECT batch, code, name FROM merges JOIN students ON id = student WHERE survivor = ? ORDER BY batch DESC"
    return db.execute(query, (survivor,)).fetchall()


def namesakes(db: Database) -> set[tuple[int, int]]:
    """Pairs, the lower number first, that staff said are two people."""
    return set(db.execute("SELECT student, other FROM namesakes"))


def note_namesakes(db: Database, one: int, other: int) -> None:
    db.execute("REPLACE INTO namesakes VALUES (?, ?)", sorted((one, other)))


def sittings(db: Database) -> list[tuple[int, Term]]:
    query = "SELECT student, year, term FROM sittings ORDER BY year, term, student"
    return [(student, Term(year, number)) for student, year, number in db.execute(query)]


def last_sitting(db: Database, student: int, term: Term) -> Term:
    """The term whose sitting counts in this one: the latest of the school year so far."""
    query = "SELECT max(term) FROM sittings WHERE student = ? AND year = ? AND term <= ?"
    (number,) = db.execute(query, (student, *term)).fetchone()
    return term if number is None else Term(term.year, number)
