"""Each term's newest results, and staff's overrides of them."""

import datetime
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby

import msgspec

from engine.core.listed import Row
from engine.core.results import Case, Override, Reason, Result
from engine.core.settings import Term
from engine.store.buckets import BUCKET, among, by_bucket, compressed
from engine.store.database import Database

Stored = dict[int, bytes]  # by bucket


class _Reasons(msgspec.Struct, gc=False):
    """The one part of a Result, which is many times quicker to read than all of it."""

    reasons: tuple[Reason, ...] = ()


_decode_reasons = msgspec.msgpack.Decoder(_Reasons).decode
_decode_rows = msgspec.msgpack.Decoder(list[Row]).decode
_decode_raw = msgspec.msgpack.Decoder(dict[int, msgspec.Raw]).decode
_decode_result = msgspec.msgpack.Decoder(Result).decode
_encode_reason = msgspec.json.Encoder().encode


def row_of(student: int, code: str, name: str, group: str, result: Result) -> Row:
    reason = _encode_reason(result.reasons[0]).decode() if result.reasons else None
    return Row(
        *(student, code, name, group, result.risk, False, result.score, result.behaviour_class, result.unusual),
        *(reason, False, result.attendance, result.average, result.courses_failed, result.failed_subjects),
        *(result.change, result.watch, result.incidents, result.earlier_score, result.concerns, result.self_reported),
        foreseen=result.risk == "high",
    )


def save(db: Database, term: Term, assessed: Iterable[tuple[Row, Result]]) -> None:
    """In order of student.

    Once an outcome is known, a new model may have learned from it, so whether it was foreseen no longer changes.
    """
    for bucket, items in groupby(assessed, lambda item: item[0].student // BUCKET):
        before = {row.student: row for row in each_row(db, term, [bucket])}
        ended = {row.student for row in _rows_of_year_end(db, term, bucket) if row.outcome}
        listed, whole = {}, {}
        for row, result in items:
            if (row.outcome or row.student in ended) and row.student in before:
                row.foreseen = before[row.student].foreseen
            listed[row.student], whole[row.student] = row, result
        others = _raw(stored(db, term, [bucket])) if before.keys() - listed.keys() else {}
        _write(db, term, bucket, before | listed, others | whole)


def _rows_of_year_end(db: Database, term: Term, bucket: int) -> Iterable[Row]:
    query = "SELECT max(term) FROM term_results WHERE year = ? AND term > ?"
    (last,) = db.execute(query, term).fetchone()
    return [] if last is None else each_row(db, Term(term.year, last), [bucket])


def _write(db: Database, term: Term, bucket: int, listed: Mapping[int, Row], whole: Mapping[int, object]) -> None:
    if not listed:
        db.execute("DELETE FROM term_results WHERE year = ? AND term = ? AND bucket = ?", (*term, bucket))
        return
    content = compressed([listed[student] for student in sorted(listed)]), compressed(whole)
    db.execute("REPLACE INTO term_results VALUES (?, ?, ?, ?, ?, ?)", (*term, bucket, len(listed), *content))


def remove(db: Database, term: Term, students: Iterable[int]) -> None:
    for bucket, gone in by_bucket(students).items():
        before = list(each_row(db, term, [bucket]))
        kept = {row.student: row for row in before if row.student not in gone}
        if len(kept) < len(before):
            whole = _raw(stored(db, term, [bucket]))
            _write(db, term, bucket, kept, {student: whole[student] for student in kept})


def rename(db: Database, called: Mapping[int, tuple[str, str]]) -> None:
    """Gives students their new code and name in every term."""
    for term in terms(db) if called else ():
        for bucket, content in stored_rows(db, term, by_bucket(called)).items():
            listed = unpacked_rows(content)
            for row in listed:
                row.code, row.name = called.get(row.student, (row.code, row.name))
            query = "UPDATE term_results SET listed = ? WHERE year = ? AND term = ? AND bucket = ?"
            db.execute(query, (compressed(listed), *term, bucket))


def _column(db: Database, name: str, term: Term, buckets: Collection[int] | None) -> Stored:
    where, named = among("bucket", buckets)
    query = f"SELECT bucket, {name} FROM term_results WHERE year = ? AND term = ? AND {where} ORDER BY bucket"
    return dict(db.execute(query, (*term, *named)))


def each_row(db: Database, term: Term, buckets: Collection[int] | None = None) -> Iterator[Row]:
    """As the model gave them, in order of student, with only a bucket in memory at a time."""
    return chain.from_iterable(map(unpacked_rows, stored_rows(db, term, buckets).values()))


def stored_rows(db: Database, term: Term, buckets: Collection[int] | None = None) -> Stored:
    """As the model gave them, still packed, for `unpacked_rows`."""
    return _column(db, "listed", term, buckets)


def unpacked_rows(content: bytes) -> list[Row]:
    return _decode_rows(zlib.decompress(content))


def stored(db: Database, term: Term, buckets: Collection[int] | None = None) -> Stored:
    """The whole results, still packed, for `unpacked`."""
    return _column(db, "results", term, buckets)


def _raw(packed: Stored) -> dict[int, msgspec.Raw]:
    return {student: raw for each in packed.values() for student, raw in _decode_raw(zlib.decompress(each)).items()}


def unpacked(packed: Stored, students: Collection[int]) -> dict[int, Result]:
    raw = _raw({bucket: packed[bucket] for bucket in by_bucket(students) if bucket in packed})
    return {student: _decode_result(raw[student]) for student in students if student in raw}


def terms(db: Database) -> list[Term]:
    """One step through the index a term, however many students it has."""
    query = """SELECT year, term FROM term_results WHERE year = ?1 AND term > ?2
               UNION ALL SELECT year, term FROM term_results WHERE year > ?1 ORDER BY year, term LIMIT 1"""
    found: list[Term] = []
    while row := db.execute(query, found[-1] if found else (-1, 0)).fetchone():
        found.append(Term(*row))
    return found


def count(db: Database, term: Term) -> int:
    """With those who left."""
    return int(db.execute("SELECT total(students) FROM term_results WHERE year = ? AND term = ?", term).fetchone()[0])


def students(db: Database, term: Term) -> list[int]:
    return [row.student for row in each_row(db, term)]


def model_rows(db: Database, term: Term, only: Collection[int] | None = None) -> list[Row]:
    """In order of student, as the model gave them."""
    if only is None:
        return list(each_row(db, term))
    wanted = set(only)
    return [row for row in each_row(db, term, by_bucket(wanted)) if row.student in wanted]


def rows(db: Database, term: Term, only: Collection[int] | None = None) -> list[Row]:
    """With staff's overrides and students' requests to talk, and with those who left."""
    found, overrides = model_rows(db, term, only), _overrides(db, term, only)
    where, named = among("student", only)
    asked = {student for (student,) in db.execute(f"SELECT student FROM requests WHERE {where}", named)}
    marked = asked | overrides.keys()
    for row in (row for row in found if row.student in marked) if marked else ():
        row.asked = row.student in asked
        if override := overrides.get(row.student):
            row.risk, row.overridden = override.risk, True
    return found


def cases(db: Database, term: Term, students: Sequence[int]) -> list[Case]:
    found = dict(_cases(db, term, students))
    return [found[student] for student in students]


def reasons(db: Database, term: Term, students: Iterable[int]) -> list[Reason]:
    buckets, found = by_bucket(students), []
    for bucket, content in stored(db, term, buckets).items():
        raw = _decode_raw(zlib.decompress(content))
        found += [reason for student in buckets[bucket] for reason in _decode_reasons(raw[student]).reasons]
    return found


def history(db: Database, student: int) -> list[Case]:
    return [case for term in terms(db) for _, case in _cases(db, term, [student])]


def _cases(db: Database, term: Term, students: Collection[int]) -> Iterator[tuple[int, Case]]:
    whole, overrides = unpacked(stored(db, term, by_bucket(students)), students), _overrides(db, term, students)
    for row in model_rows(db, term, students):
        yield row.student, Case(row.code, row.name, row.group, whole[row.student], term, overrides.get(row.student))


def scores(db: Database, students: Sequence[int], until: Term) -> list[tuple[int, Term, float | None]]:
    return [
        (row.student, term, row.score) for term in terms(db) if term <= until for row in model_rows(db, term, students)
    ]


def _overrides(db: Database, term: Term, only: Collection[int] | None) -> dict[int, Override]:
    where, named = among("student", only)
    query = f"SELECT student, risk, reason, staff, made FROM overrides WHERE year = ? AND term = ? AND {where}"
    return {
        student: Override(risk, reason, staff, datetime.date.fromisoformat(made))
        for student, risk, reason, staff, made in db.execute(query, (*term, *named))
    }


def set_override(db: Database, student: int, term: Term, override: Override | None) -> None:
    db.execute("DELETE FROM overrides WHERE student = ? AND year = ? AND term = ?", (student, *term))
    if override:
        row = (student, *term, override.risk, override.reason, override.staff, override.date.isoformat())
        db.execute("INSERT INTO overrides VALUES (?, ?, ?, ?, ?, ?, ?)", row)
