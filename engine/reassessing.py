"""Keeps a workspace's stored results in step with its records."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from engine.assessment import assess
from engine.features.cohort import Cohort, fit_cohort
from engine.features.derived import complete, group_names, with_previous_averages
from engine.fields import is_mark
from engine.messages import Progress, RumboError, part_of
from engine.methods.model_file import StoredModel, decode_model, purpose_of
from engine.methods.starter import load_starter
from engine.results import Note
from engine.roster import Roster
from engine.scales import Scale
from engine.settings import Settings, Term
from engine.store import documents, records, results
from engine.store.workspace import Database

# When this share of a term's records changes, it is a new cohort; fewer are placed against the stored fit.
NEW_COHORT_SHARE = 0.25


class Active(msgspec.Struct, frozen=True):
    """Versions of stored models. None is the starter for risk, and the grid for classes."""

    risk: str | None = None
    classes: str | None = None


class TermState(msgspec.Struct, frozen=True):
    """A past term keeps its models: a later one may have learned from these very students' outcomes."""

    cohort: Cohort
    chosen: Active
    used: list[str]  # what in fact assessed it, with any notes; when that changes, every result is outdated


class Assessors(NamedTuple):
    roster: Roster
    risk: Any
    classifier: Any
    notes: list[Note]


def active_models(db: Database) -> Active:
    return documents.load(db, "active", Active, Active())


def term_states(db: Database) -> dict[Term, TermState]:
    return {term: msgspec.json.decode(state, type=TermState) for term, state in documents.cohort_states(db).items()}


def stored_model(db: Database, version: str) -> StoredModel:
    return _decoded(documents.model_content(db, version))


_decoded = lru_cache(maxsize=8)(decode_model)


def everyone(db: Database, terms: Sequence[Term]) -> records.Touched:
    return {term: {row.student for row in results.rows(db, term)} for term in terms}


def term_roster(db: Database, term: Term) -> tuple[list[int], Roster]:
    """The term's students, and their records with the average that each had before."""
    found, before = records.term_records(db, term), results.averages_before(db, term)
    roster = Roster.from_rows(records.keyed(db, {term: found}))
    return list(found), with_previous_averages(roster, [before.get(student) for student in found])


def history_roster(db: Database, until: Term | None = None, only: int | None = None) -> Roster:
    """One row a student and term, keyed as `records.keyed` says. A year's outcome stands on each of its terms."""
    terms = sorted({*results.terms(db), *([until] if until else [])})
    rows = records.keyed(
        db, {term: records.term_records(db, term, only) for term in terms if not until or term <= until}
    )
    outcomes = {(row["student_id"], row["year"]): row["outcome"] for row in rows if "outcome" in row}
    for row in rows:
        if outcome := outcomes.get((row["student_id"], row["year"])):
            row["outcome"] = outcome
    roster, before = Roster.from_rows(rows), []
    latest: dict[float | str, float] = {}
    for row, average in zip(rows, complete(roster, None).numbers("average").tolist(), strict=True):
        before.append(latest.get(row["student_id"]))
        if average == average:
            latest[row["student_id"]] = average
    return with_previous_averages(roster, before)


def check_marks_fit(db: Database, scale: Scale) -> None:
    for term in results.terms(db):
        roster = term_roster(db, term)[1]
        marks = roster.matrix(filter(is_mark, roster.columns))
        outside = marks[(marks < scale.lowest) | (marks > scale.highest)]
        if len(outside):
            raise RumboError("marks_outside_scale", mark=float(outside[0]), year=str(term.year), number=term.number)


def readable_by(model: StoredModel, db: Database, term: Term, roster: Roster, scale: Scale | None) -> Roster:
    if purpose_of(model) == "history":
        return model.with_history(roster, history_roster(db, term), scale)
    return roster


def assessors(db: Database, term: Term, roster: Roster, scale: Scale | None, chosen: Active) -> Assessors:
    """A model that cannot read this term gives way to the starter or the grid, and each result says so."""
    usable: dict[str, Any] = {"risk": load_starter(), "classes": None}
    notes: list[Note] = []
    for role, version in msgspec.structs.asdict(chosen).items():
        if version is None:
            continue
        model = stored_model(db, version)
        try:
            extended = readable_by(model, db, term, roster, scale)
            notes += map(Note.of, model.check(extended, scale))
            usable[role], roster = model, extended
        except RumboError as error:
            notes.append(Note(f"{role}_model_set_aside", [], {"cause": error.message}))
    return Assessors(roster, usable["risk"], usable["classes"], notes)


def reassess(db: Database, touched: records.Touched, settings: Settings, progress: Progress) -> None:
    """Later terms follow, since a changed average changes the next term's fall in marks."""
    if not touched:
        return
    terms = sorted({*touched, *(term for term in results.terms(db) if term > min(touched))})
    states = term_states(db)
    outdated: set[int] = set()
    for done, term in enumerate(terms):
        outdated |= touched.get(term, set())
        state = states.get(term)
        chosen = active_models(db) if term == terms[-1] else state.chosen if state else Active()
        share = part_of(progress, done / len(terms), (done + 1) / len(terms))
        students, roster = term_roster(db, term)
        results.remove(db, term, outdated.difference(students))
        if not students:
            documents.save_cohort_state(db, term, None)
            continue
        share(0.25)
        roster, risk, classifier, notes = assessors(db, term, roster, settings.scale, chosen)
        used = [risk.version, classifier.version if classifier else "", msgspec.json.encode(notes).decode()]
        cohort = fit_cohort(complete(roster, settings.scale), settings.scale)
        few_changed = len(touched.get(term, ())) < NEW_COHORT_SHARE * len(students)
        if state and few_changed and not cohort.supersedes(state.cohort):
            cohort = state.cohort
            rows = [row for row, student in enumerate(students) if student in outdated or used != state.used]
            students, roster = [students[row] for row in rows], roster.take(rows)
        documents.save_cohort_state(db, term, TermState(cohort, chosen, used))
        if students:
            assessed = assess(roster, settings.scale, risk, cohort, settings.cutoffs, classifier, notes)
            share(0.7)
            results.save(db, term, zip(students, group_names(roster), assessed, strict=True))
    progress(1)
