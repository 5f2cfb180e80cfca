"""Facts in undoable batches, and all of them combined. How two facts combine is for `engine.core` alone to say."""

import datetime
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, groupby
from operator import itemgetter

import msgspec
import numpy as np
from numpy.typing import NDArray

from engine.core.amending import without
from engine.core.combining import combined, record_order
from engine.core.facts import Facts, table
from engine.core.fields import ANSWER, is_identity, is_protected
from engine.core.listed import Edit
from engine.core.messages import Progress, no_progress, part_of
from engine.core.roster import Roster, blank_like, is_known, last_known
from engine.features.derived import group_names
from engine.store import records, results, scores
from engine.store.buckets import BUCKET, CHOSEN, among, buckets_of, by_bucket, chosen
from engine.store.database import Database
from engine.store.packing import EARLIEST, PARTS, Held, Packed, packed, students_of, unpacked
from engine.store.runs import Runs

Removal = tuple[int, Edit]  # a student, and the edit that names their fact
MOST_AT_ONCE = 16  # registers that a rebuild combines in one step
REBUILT_AT_ONCE = 64  # buckets


def load(db: Database, students: Collection[int] | None = None, parts: Sequence[str] = PARTS) -> Held:
    """Everyone's combined facts, or those of the buckets that hold these students."""
    buckets = buckets_of(range(records.last_number(db) + 1) if students is None else students)
    return unpacked(_stored(db, buckets, parts), buckets)


def in_runs(db: Database, parts: Sequence[str] = PARTS, last_student: int = 0) -> Runs:
    """Everyone's combined facts. With `last_student`, also room for those who are still to be added."""
    return Runs.up_to(max(last_student, records.last_number(db)), lambda students: load(db, students, parts))


def _stored(db: Database, buckets: Collection[int], parts: Sequence[str]) -> Iterator[Packed]:
    query = f"SELECT bucket, part, content FROM facts WHERE bucket IN {CHOSEN} AND part IN {CHOSEN}"
    return db.execute(query, (chosen(buckets), msgspec.json.encode(parts).decode()))


def with_sittings(db: Database, held: Held) -> Held:
    """With the answers given in sittings. A student whom only a note, plan or override keeps is enrolled by it."""
    students, today = held.listed, datetime.date.today().isoformat()
    where, named = among("student", students)
    rows: dict[tuple[int, int, int, str], records.Record] = defaultdict(dict)
    for student, year, number in db.execute(f"SELECT student, year, term FROM sittings WHERE {where}", named):
        rows[student, year, number, "NaT"] = {}
    query = f"SELECT student, year, term, as_of, question, value FROM answers WHERE {where}"
    for student, year, number, day, question, value in db.execute(query, named):
        # An answer that a wrong clock put in the future must not outlast those that really come after it.
        rows[student, year, number, day if day <= today else f"{year:04}-01-01"][ANSWER + question] = value
    if supported := records.supported_terms(db, students):
        with_facts = set(held.named().tolist())
        rows |= {(*each, "NaT"): {} for each in supported if each[0] not in with_facts}
    merged = records.survivors(db)
    if not (rows := {key: row for key, row in rows.items() if key[0] not in merged}):
        return held
    whose, years, terms, dates = zip(*rows, strict=True)
    sat = table("records", student=held.numbers_of(whose), year=years, term=terms, date=dates)
    added = replace(Facts.none(held.facts.size), records=sat, values=Roster.from_rows(list(rows.values())))
    return Held(held.students, _laid_over(held.facts, [added]))


def add(db: Database, batch: int, held: Held, new: Held, removals: Sequence[Removal] = ()) -> tuple[Held, set[str]]:
    """`held` are the combined facts of at least the buckets concerned. Gives them anew, and the parts that changed."""
    _keep_parcels(db, batch, new)
    stored = ((student, batch, msgspec.json.encode(edit)) for student, edit in removals)
    db.executemany("INSERT INTO removals VALUES (?, ?, ?)", stored)
    return _combine(db, held, new, records.survivors(db), removals)


def add_to_everyone(db: Database, batch: int, everyone: Runs, new: Held, progress: Progress) -> set[str]:
    """Gives the parts that changed. `everyone` then holds the new facts too."""
    _keep_parcels(db, batch, new)
    merged, changed, done = records.survivors(db), set[str](), count(1)

    def combine(held: Held) -> Held:
        if len((own := share_of(new, held, merged)).students):
            held, parts = _combine(db, held, own, merged)
            changed.update(parts)
        progress(next(done) / len(everyone))
        return held

    everyone.rewrite(combine)
    return changed


def share_of(new: Held, held: Held, merged: Mapping[int, int]) -> Held:
    """The facts that are, or since a merge belong to, these students'."""
    return new.where(np.isin(_survivors(new, merged), held.students))


def _survivors(new: Held, merged: Mapping[int, int]) -> NDArray[np.int64]:
    students, is_merged = new.students.copy(), np.isin(new.students, list(merged))
    students[is_merged] = [merged[student] for student in students[is_merged].tolist()]
    return students


def _keep_parcels(db: Database, batch: int, new: Held) -> None:
    db.executemany("INSERT INTO parcels VALUES (?, ?, ?, ?)", ((batch, *each) for each in packed(new)))


def _combine(
    db: Database, held: Held, new: Held, merged: Mapping[int, int], removals: Sequence[Removal] = ()
) -> tuple[Held, set[str]]:
    after = applied(held, new, merged, removals)
    students = {merged.get(each, each) for each in (*new.students.tolist(), *(student for student, _ in removals))}
    parts = PARTS if removals else _parts_in(new.facts)
    changed = _keep(db, after, students, parts)
    if "records" in changed:
        _keep_identities(db, after, students, held)
    return after, changed


def applied(held: Held, new: Held, merged: Mapping[int, int], removals: Sequence[Removal] = ()) -> Held:
    """What `add` would give."""
    facts = without(held.facts, _numbered(held, removals, merged))
    return Held(held.students, _laid_over(facts, [_as_survivors(new, held, merged)]))


def _numbered(held: Held, removals: Sequence[Removal], merged: Mapping[int, int]) -> list[Removal]:
    return [(int(held.numbers_of(merged.get(student, student))), edit) for student, edit in removals]


def _parts_in(facts: Facts) -> list[str]:
    """New marks may outdate a count among the records."""
    return [name for name in PARTS if name in ("records", *facts.filled) or (name == "days" and len(facts.days.dates))]


def _laid_over(facts: Facts, later: Sequence[Facts]) -> Facts:
    """Only the tables that the later facts add to are combined again."""
    names = ["values", *{name for each in later for name in _parts_in(each)}]
    earlier = Facts.none(facts.size).with_tables({name: getattr(facts, name) for name in names})
    together = combined([earlier, *later])
    return facts.with_tables({name: getattr(together, name) for name in names})


def _as_survivors(new: Held, held: Held, merged: Mapping[int, int]) -> Facts:
    """On the numbering of `held`. A merged record's id and name give way to those of the record that was kept."""
    students, values = _survivors(new, merged), new.facts.values
    if not (is_merged := students != new.students).any():
        return new.spread(held.students)
    theirs = is_merged[new.facts.records["student"].to_numpy()]
    called = {key: values.columns[key] for key in values.columns.keys() & {"student_id", "name"}}
    values = values.with_columns({key: np.where(theirs, blank_like(each), each) for key, each in called.items()})
    numbers = np.where(np.isin(students, held.students), held.numbers_of(students), -1)
    return replace(new.facts, values=values).renumbered(numbers, len(held.students))


def _keep(db: Database, held: Held, students: Collection[int], parts: Sequence[str]) -> set[str]:
    """Writes these students' buckets, where they differ from what is stored."""
    buckets = by_bucket(students)
    if len(buckets) * BUCKET < len(held.students):
        held = held.only(students_of(buckets).tolist())
    before = {(bucket, part): content for bucket, part, content in _stored(db, buckets, parts)}
    changed = [each for each in packed(held, parts) if before.pop(each[:2], None) != each[2]]
    db.executemany("REPLACE INTO facts VALUES (?, ?, ?)", changed)
    db.executemany("DELETE FROM facts WHERE bucket = ? AND part = ?", before)
    return {each[1] for each in changed} | {part for _bucket, part in before}


def _keep_identities(db: Database, held: Held, students: Collection[int], before: Held | None = None) -> None:
    """With the facts from `before`, only those that differ are written: a register repeats everyone's name."""
    wanted = np.array(sorted(students), dtype=np.int64)
    wanted = wanted[np.isin(wanted, held.students[held.facts.records["student"].to_numpy()])]
    newest = _identities(held, wanted)
    if before and (old := _identities(before, wanted)).columns.keys() == newest.columns.keys():
        differs = np.zeros(len(wanted), dtype=bool)
        for key, column in newest.columns.items():
            differs |= (column != old.columns[key]) & (is_known(column) | is_known(old.columns[key]))
        wanted, newest = wanted[differs], newest.take(np.flatnonzero(differs))
    groups = np.array([group or None for group in group_names(newest)], dtype=object)
    columns = {key: column for key, column in newest.columns.items() if key != "level"} | {"group": groups}
    records.save_identities(db, dict(zip(wanted.tolist(), Roster(len(wanted), columns).rows(), strict=True)))


def _identities(held: Held, students: NDArray[np.int64]) -> Roster:
    order = np.argsort(record_order(held.facts.records), kind="stable")
    owners = held.students[held.facts.records["student"].to_numpy()[order]]
    stretches = np.searchsorted(owners, students), np.searchsorted(owners, students, side="right")
    columns = {
        key: last_known(column[order], *stretches)
        for key, column in sorted(held.facts.values.columns.items())
        if (is_identity(key) or is_protected(key) or key in ("group", "level")) and key != "submitted"
    }
    return Roster(len(students), columns)


def of_batch(db: Database, batch: int) -> tuple[Held, list[Removal]]:
    """What it added, and what it took away."""
    rows = db.execute("SELECT bucket, part, content FROM parcels WHERE batch = ?", (batch,)).fetchall()
    return unpacked(rows, {row[0] for row in rows}), _removals(db, "batch = ?", batch).get(batch, [])


def _removals(db: Database, where: str, parameter: object) -> dict[int, list[Removal]]:
    found = defaultdict(list)
    query = f"SELECT batch, student, content FROM removals WHERE {where} ORDER BY rowid"
    for batch, student, content in db.execute(query, (parameter,)):
        found[batch].append((student, msgspec.json.decode(content, type=Edit)))
    return found


def rebuild(db: Database, students: Collection[int], progress: Progress = no_progress) -> set[str]:
    """Combines the batches of these students' buckets again, and gives the parts that changed.

    Whoever then has no facts, and nothing else, goes.
    """
    changed: set[str] = set()
    students, merged = records.with_merged(db, students), records.survivors(db)
    groups = list(by_bucket(students).values())
    for start in range(0, len(groups), REBUILT_AT_ONCE):
        own = [student for group in groups[start : start + REBUILT_AT_ONCE] for student in group]
        share = part_of(progress, start / len(groups), min(1, (start + REBUILT_AT_ONCE) / len(groups)))
        held = _replayed(db, list(by_bucket(own)), merged, share)
        changed |= _keep(db, held, own, PARTS)
        _keep_identities(db, held, own)
        records.remove_unused(db, set(own).difference(held.named().tolist()))
    return changed


def _replayed(db: Database, buckets: list[int], merged: Mapping[int, int], progress: Progress) -> Held:
    held, waiting = unpacked([], buckets), list[Facts]()
    sources = {*buckets, *(student // BUCKET for student, kept in merged.items() if kept // BUCKET in buckets)}
    everyone = students_of(sources).tolist()
    removals = _removals(db, f"student IN {CHOSEN}", chosen(everyone))
    for batch, rows in _parcels(db, sources, removals, progress):
        new = _as_survivors(unpacked(rows, sources), held, merged)
        own = [each for each in removals.get(batch, ()) if merged.get(each[0], each[0]) // BUCKET in buckets]
        # Marks and counts may outdate others, so they go one batch at a time, as when they came.
        alone = bool(own or len(new.marks) or len(new.spans))
        if waiting and (alone or len(waiting) == MOST_AT_ONCE):
            held, waiting = Held(held.students, _laid_over(held.facts, waiting)), []
        if alone:
            held = Held(held.students, _laid_over(without(held.facts, _numbered(held, own, merged)), [new]))
        else:
            waiting.append(new)
    return Held(held.students, _laid_over(held.facts, waiting)) if waiting else held


def _parcels(
    db: Database, buckets: Collection[int], further: Collection[int], progress: Progress
) -> Iterator[tuple[int, list[Packed]]]:
    """In order, each batch that has facts in these buckets, and the `further` ones."""
    query = f"""SELECT id FROM batches WHERE id IN (SELECT batch FROM parcels WHERE bucket IN {CHOSEN})
                OR id IN {CHOSEN} ORDER BY position"""
    found = db.execute(query, (chosen(buckets), chosen(further))).fetchall()
    for done, (batch,) in enumerate(found):
        progress(done / len(found))
        own = f"SELECT bucket, part, content FROM parcels WHERE batch = ? AND +bucket IN {CHOSEN}"
        yield batch, db.execute(own, (batch, chosen(buckets))).fetchall()


def erase(db: Database, student: int) -> None:
    """With the records merged into theirs: from every batch, the combined facts, the results, and every table."""
    students = records.with_merged(db, [student])
    db.execute(f"DELETE FROM batches WHERE student IN {CHOSEN} AND students = 1", (chosen(students),))
    for bucket, gone in by_bucket(students).items():
        query = "SELECT batch, bucket, part, content FROM parcels WHERE bucket = ? ORDER BY batch"
        for batch, rows in groupby(db.execute(query, (bucket,)).fetchall(), itemgetter(0)):
            parcel = unpacked([row[1:] for row in rows], [bucket])
            named = set(parcel.named().tolist())
            if lost := len(named.intersection(gone)):
                db.execute("DELETE FROM parcels WHERE batch = ? AND bucket = ?", (batch, bucket))
                _keep_parcels(db, batch, parcel.only(named.difference(gone)))
                db.execute("UPDATE batches SET students = students - ? WHERE id = ?", (lost, batch))
        held = load(db, gone)
        _keep(db, held.only(set(held.students.tolist()).difference(gone)), gone, PARTS)
    db.execute(
        f"DELETE FROM batches WHERE id IN (SELECT batch FROM merges WHERE student IN {CHOSEN})", (chosen(students),)
    )
    db.execute("DELETE FROM batches WHERE students = 0")
    for term in results.terms(db):
        results.remove(db, term, students)
    scores.outdate(db, students, EARLIEST)
    db.execute(f"DELETE FROM students WHERE id IN {CHOSEN}", (chosen(students),))
