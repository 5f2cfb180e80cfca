"""What staff do for students: notes, plans and requests to talk."""

import datetime
from collections.abc import Collection, Iterable

import msgspec

from engine.core.fields import ANSWER
from engine.core.results import Plan, StaffNote
from engine.core.settings import Term
from engine.store.buckets import CHOSEN, among, chosen
from engine.store.workspace import Database

_encode, _replace = msgspec.json.encode, msgspec.structs.replace
_decode_note, _decode_plan = msgspec.json.Decoder(StaffNote).decode, msgspec.json.Decoder(Plan).decode


def notes(db: Database, students: Collection[int] | None = None) -> list[tuple[int, Term, StaffNote]]:
    """The newest first."""
    where, named = among("student", students)
    query = f"SELECT student, year, term, id, content FROM notes WHERE {where} ORDER BY id DESC"
    found = [
        (whose, Term(year, number), _replace(_decode_note(content), id=note))
        for whose, year, number, note, content in db.execute(query, named)
    ]
    return sorted(found, key=lambda item: item[2].date, reverse=True)


def note(db: Database, note: int) -> tuple[int, StaffNote] | None:
    row = db.execute("SELECT student, content FROM notes WHERE id = ?", (note,)).fetchone()
    return (row[0], _decode_note(row[1])) if row else None


def add_note(db: Database, student: int, term: Term, note: StaffNote) -> int:
    insert = "INSERT INTO notes (student, year, term, content, uid) VALUES (?, ?, ?, ?, randomblob(16)) RETURNING id"
    return db.execute(insert, (student, *term, _encode(note))).fetchall()[0][0]


def remove_note(db: Database, note: int) -> None:
    db.execute("DELETE FROM notes WHERE id = ?", (note,))


def note_heard(db: Database, student: int, note: int, day: datetime.date, concerns: Iterable[str]) -> None:
    """A counsellor's meeting answers a request to talk, and the student's concerns."""
    db.execute("DELETE FROM requests WHERE student = ? AND made <= ?", (student, day.isoformat()))
    db.executemany("INSERT INTO concerns_heard VALUES (?, ?, ?)", [(student, note, each) for each in concerns])


def concerns_heard(db: Database, year: int) -> set[tuple[int, str]]:
    """Each student and concern. To give the answer again after the meeting raises it again."""
    query = f"""SELECT student, concern, content, (
                    SELECT max(as_of) FROM answers
                    WHERE answers.student = notes.student AND answers.year = ?1 AND '{ANSWER}' || question = concern)
                FROM concerns_heard JOIN notes USING (student) WHERE notes.id = note AND year = ?1"""
    return {
        (student, concern)
        for student, concern, content, answered in db.execute(query, (year,))
        if _decode_note(content).date.isoformat() >= (answered or "")[:10]
    }


def plans(db: Database, students: Collection[int] | None = None) -> list[tuple[int, Term, Plan]]:
    """The newest first."""
    where, named = among("student", students)
    query = f"SELECT student, year, term, id, content, closed_by FROM plans WHERE {where} ORDER BY id DESC"
    found = []
    for whose, year, number, plan_id, content, closed_by in db.execute(query, named):
        plan = _decode_plan(content)
        found.append(
            (whose, Term(year, number), _replace(plan, id=plan_id, result="gone" if closed_by else plan.result))
        )
    return found


def save_plan(db: Database, student: int, term: Term, plan: Plan) -> None:
    if plan.id:
        update = "UPDATE plans SET content = ?, closed_by = NULL WHERE id = ? AND student = ?"
        db.execute(update, (_encode(plan), plan.id, student))
    else:
        insert = "INSERT INTO plans (student, year, term, content, uid) VALUES (?, ?, ?, ?, randomblob(16))"
        db.execute(insert, (student, *term, _encode(plan)))


def remove_plan(db: Database, student: int, plan: int) -> None:
    db.execute("DELETE FROM plans WHERE id = ? AND student = ?", (plan, student))


def close_with_batch(db: Database, batch: int, plan_ids: list[int]) -> None:
    db.execute(f"UPDATE plans SET closed_by = ? WHERE id IN {CHOSEN}", (batch, chosen(plan_ids)))


def requests(db: Database) -> set[int]:
    return {student for (student,) in db.execute("SELECT student FROM requests")}


def set_request(db: Database, student: int, day: datetime.date | None) -> None:
    db.execute("DELETE FROM requests WHERE student = ?", (student,))
    if day:
        db.execute("INSERT INTO requests VALUES (?, ?)", (student, day.isoformat()))
