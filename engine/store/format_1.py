"""Turns the entries and results of a format 1 workspace into facts and results by bucket."""

import datetime
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

import msgspec
import numpy as np
import pandas as pd

from engine.core.coverage import Coverage
from engine.core.facts import FINAL, UNSAID, term_keys, terms_in
from engine.core.fields import ANSWER
from engine.core.placing import placed
from engine.core.results import Result
from engine.core.roster import Roster
from engine.core.settings import Term
from engine.core.tidy_facts import facts_of
from engine.features.derived import PARTIALS
from engine.features.state.covering import coverage_of
from engine.features.state.states import state
from engine.store import documents, facts, records, results
from engine.store.database import Database
from engine.store.packing import Held

_decode = msgspec.json.Decoder(Result).decode


def convert(db: Database) -> None:
    """Results stay as staff last saw them. The school works out the latest year's again when it is next opened."""
    held = facts.load(db)
    # Format 1 put batches in order of their date, and that order decided which values a school saw.
    found = db.execute("SELECT id, made, as_of, layout FROM batches ORDER BY as_of, id").fetchall()
    partials = _last_partials(db)
    for position, (batch, made, as_of, layout) in enumerate(found, 1):
        in_utc = datetime.datetime.fromisoformat(made).astimezone(datetime.UTC).isoformat()
        db.execute("UPDATE batches SET position = ?, made = ? WHERE id = ?", (position, in_utc, batch))
        if new := _batch(db, batch, as_of, msgspec.json.decode(layout, type=dict[str, bool])):
            held = facts.add(db, batch, held, _beside_partials(new, partials))[0]
    documents.save(db, "coverage", coverage := coverage_of(held.facts))
    _convert_results(db, facts.with_sittings(db, held), coverage)
    documents.save(db, "results outdated", True)


def _batch(db: Database, batch: int, as_of: str, is_text: dict[str, bool]) -> Held | None:
    query = "SELECT student, year, term, numbers, texts FROM entries WHERE batch = ? ORDER BY rowid"
    if not (rows := db.execute(query, (batch,)).fetchall()):
        return None
    whose, years, terms, numbers, texts = zip(*rows, strict=True)
    by_kind = {
        False: iter(np.frombuffer(b"".join(numbers), "<f8").reshape(len(rows), -1).T),
        True: iter(np.array(msgspec.json.decode(b"[%b]" % b",".join(texts)), dtype=object).T),
    }
    columns = {key: np.array(next(by_kind[kind])) for key, kind in is_text.items()}
    columns |= {"year": np.array(years, dtype=float), "term": np.array(terms, dtype=float)}
    students, places = np.unique(whose, return_inverse=True)
    # Its date says whether an imported answer came before or after one given in a sitting.
    date = as_of if any(key.startswith(ANSWER) for key in columns) else None
    listed = facts_of(Roster(len(rows), columns, places), date=date)
    return Held(students, placed(listed, None, Coverage()))


def _last_partials(db: Database) -> dict[int, int]:
    """For each term that has partial marks, by its key, the number of the last."""
    found: dict[int, int] = {}
    query = "SELECT DISTINCT year, term, layout FROM entries JOIN batches ON id = batch"
    for year, number, layout in db.execute(query):
        keys = msgspec.json.decode(layout, type=dict[str, bool])
        if numbers := [at for at, key in enumerate(PARTIALS, 1) if key in keys]:
            term = int(term_keys(year, number))
            found[term] = max(found.get(term, 0), *numbers)
    return found


def _beside_partials(new: Held, partials: dict[int, int]) -> Held:
    """Format 1 had one average and one mark a subject in a term, whichever list gave the partial marks."""
    marks = new.facts.marks
    last = pd.Series(terms_in(marks)).map(partials).fillna(UNSAID).to_numpy(np.int16)
    is_whole = (last != UNSAID) & marks["period"].isin([UNSAID, FINAL]).to_numpy()
    periods = np.where(is_whole, np.int16(FINAL), marks["period"].to_numpy())
    return Held(new.students, replace(new.facts, marks=marks.assign(period=periods, covers=last * is_whole)))


def _convert_results(db: Database, held: Held, coverage: Coverage) -> None:
    names = records.names(db)
    query = "SELECT year, term, student, class_group, foreseen, result FROM results ORDER BY year, term, student"
    for when, stored in groupby(db.execute(query), itemgetter(0, 1)):
        term = Term(*when)
        roster = state(held.facts, None, term=term, coverage=coverage)
        students = held.students[roster.student_numbers()].tolist()
        outcomes = dict(zip(students, roster.texts("outcome").tolist(), strict=True))
        answers = np.isfinite(roster.matrix(roster.keys_under(ANSWER))).sum(axis=1) > 0
        answered = dict(zip(students, answers.tolist(), strict=True))
        converted = []
        for _year, _number, student, group, foreseen, content in stored:
            row = results.row_of(student, *names[student], group, result := _decode(content))
            row.outcome, row.answered, row.foreseen = (
                outcomes.get(student),
                answered.get(student, False),
                bool(foreseen),
            )
            converted.append((row, result))
        results.save(db, term, converted)
