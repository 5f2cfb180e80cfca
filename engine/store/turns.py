"""What each import changed for whom: who became high, got worse or better, joined, or was missing from it."""

import datetime
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from typing import NamedTuple

import msgspec

from engine.core.listed import Turn, TurnKind
from engine.core.results import Reason
from engine.core.settings import Term
from engine.store import results
from engine.store.buckets import among
from engine.store.database import Database, local_time

Found = tuple[int, TurnKind, float | None, float | None, Reason | None]  # a student, and a Turn's own fields
_decode_cause = msgspec.json.Decoder(Reason).decode
_STANDING = "turns.kind != 'found'"  # a student who was missing is `found` by the next list that names them


class LastTurn(NamedTuple):
    kind: TurnKind
    before: float | None  # the score
    after: float | None
    cause: Reason | None
    day: datetime.date  # of the import


def save(db: Database, batch: int, term: Term, turns: Iterable[Found], found_again: Iterable[int]) -> None:
    rows = [(student, batch, *term, *own, cause and msgspec.json.encode(cause)) for student, *own, cause in turns]
    found = [(student, batch, *term, "found", None, None, None) for student in found_again]
    db.executemany("INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?, ?, ?)", found + rows)


def of_batch(db: Database, batch: int) -> list[Turn]:
    return _read(db, f"batch = ? AND {_STANDING}", (batch,))


def missing(db: Database, year: int) -> set[int]:
    """Who was not in a list of their classmates, and has been in none since."""
    query = "SELECT student, kind FROM turns WHERE year = ? AND kind IN ('missing', 'found') ORDER BY rowid"
    return {student for student, kind in dict(db.execute(query, (year,))).items() if kind == "missing"}


def warnings(db: Database, year: int, only: Collection[int] | None = None) -> dict[int, LastTurn]:
    """Each student's newest turn, where it is for the worse.

    Being missing stands over all else while it lasts, and counts for nothing afterwards.
    """
    whose, named = among("turns.student", only)
    query = f"""SELECT turns.student, turns.kind, before, after, cause, made FROM turns JOIN batches ON id = batch
                WHERE year = ? AND turns.kind != 'joined' AND {whose} ORDER BY turns.rowid"""
    newest, absent = {}, {}
    for student, *turn in db.execute(query, (year, *named)):
        if turn[0] == "missing":
            absent[student] = turn
        elif turn[0] == "found":
            absent.pop(student, None)
        else:
            newest[student] = turn
    day_of = cache(lambda made: local_time(made).date())
    return {
        student: LastTurn(kind, before, after, cause and _decode_cause(cause), day_of(made))
        for student, (kind, before, after, cause, made) in (newest | absent).items()
        if kind != "better"
    }


def _read(db: Database, where: str, parameters: tuple[object, ...]) -> list[Turn]:
    query = f"""SELECT year, term, turns.student, turns.kind, before, after, cause, batch, made
                FROM turns JOIN batches ON id = batch WHERE {where} ORDER BY turns.rowid"""
    by_term = defaultdict(list)
    for year, number, *turn in db.execute(query, parameters):
        by_term[Term(year, number)].append(turn)
    time_of, found = cache(local_time), []
    for term, turns in by_term.items():
        rows = {row.student: row for row in results.model_rows(db, term, [turn[0] for turn in turns])}
        for student, kind, before, after, cause, batch, made in turns:
            if row := rows.get(student):
                who = student, row.code, row.name, row.group
                found.append(Turn(*who, kind, before, after, cause and _decode_cause(cause), batch, time_of(made)))
    return found
