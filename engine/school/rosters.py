"""A workspace's facts as students' states: in one term, or in every term."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from engine.core.coverage import Coverage
from engine.core.facts import Facts, term_keys, terms_in
from engine.core.fields import is_protected
from engine.core.roster import Roster, blank_like, is_known, stacked
from engine.core.scales import Scale
from engine.core.school_calendar import Calendar
from engine.core.settings import Settings, Term
from engine.features.state.states import joined, state, term_states
from engine.school.term_models import stored_coverage
from engine.store import documents, facts, records
from engine.store.database import Database
from engine.store.packing import Held
from engine.store.runs import Runs
from engine.store.workspace import Workspace


def facts_in(db: Database, students: Collection[int] | None = None) -> Held:
    """All combined facts, with the answers given in sittings."""
    held = facts.load(db, students)
    return facts.with_sittings(db, held if students is None else held.only(students))


def everyone_in(db: Database, stored: Runs | None = None) -> Runs:
    """The same, a run at a time. `stored` are the combined facts, where they are at hand."""
    return (stored or facts.in_runs(db)).map(partial(facts.with_sittings, db))


def _runs_of(db: Database, only: Collection[int] | None) -> Iterable[Held]:
    return everyone_in(db) if only is None else [facts_in(db, only)]


def everyone_when_wanted(workspace: Workspace) -> Runs:
    """For long work, which must not keep the database from being written meanwhile."""

    def read(students: range) -> Held:
        with workspace.reading() as db:
            return facts.with_sittings(db, facts.load(db, students))

    with workspace.reading() as db:
        return Runs.up_to(records.last_number(db), read)


def scale_in(settings: Settings, term: Term) -> Scale | None:
    return settings.scale.in_year(term.year) if settings.scale else None


def calendar_of(scale: Scale | None) -> Calendar | None:
    return scale.calendar if scale else None


def _settings(db: Database) -> Settings:
    return documents.load(db, "settings", Settings, Settings())


def bearing_on(all_facts: Facts, term: Term) -> Facts:
    """Nothing after the term. Of earlier school years, only records and marks carry over."""
    first, last = term_keys(term.year, 0), term_keys(*term)
    terms = {name: terms_in(frame) for name, frame in all_facts.filled.items()}
    terms["days"] = term_keys(all_facts.days.years, all_facts.days.terms)
    return all_facts.where(
        {name: (keys <= last) & ((keys >= first) | (name in ("records", "marks"))) for name, keys in terms.items()}
    )


def keyed(roster: Roster, held: Held | None = None) -> Roster:
    """`.students` and `student_id` become the workspace's own numbers, which never change. The school's code may.

    Without `held`, the roster is from everyone's facts, and so has those numbers already.
    """
    students = held.students[roster.student_numbers()] if held else roster.student_numbers()
    codes = np.array(list(map(str, students.tolist())), dtype=object)
    return Roster(roster.size, roster.columns | {"student_id": codes}, students)


def state_in(held: Held, term: Term, scale: Scale | None, coverage: Coverage) -> Roster:
    return keyed(state(bearing_on(held.facts, term), scale, term=term, coverage=coverage), held)


def term_roster(db: Database, term: Term, only: Collection[int] | None = None) -> tuple[list[int], Roster]:
    """The students who are listed in the term, and the state of each."""
    scale, coverage = scale_in(_settings(db), term), stored_coverage(db)
    roster = joined([state_in(held, term, scale, coverage) for held in _runs_of(db, only)])
    return roster.student_numbers().tolist(), replace(roster, students=None)


def state_records(db: Database, held: Held, term: Term, scale: Scale | None) -> dict[int, records.Record]:
    """Each student's state, under the school's own code, with their newest ids, name and contacts."""
    roster = state_in(held, term, scale, stored_coverage(db))
    students = roster.student_numbers().tolist()
    found = dict(zip(students, roster.rows(), strict=True))
    for student, identity in records.identities(db, students).items():
        del found[student]["student_id"]
        found[student] |= {key: value for key, value in identity.items() if key != "group"}
    return found


def history_roster(db: Database, until: Term | None = None, only: Collection[int] | None = None) -> Roster:
    """One row a student and term, by term, keyed as `keyed` says. A year's outcome stands on each of its terms."""
    runs, settings, coverage = _runs_of(db, only), _settings(db), stored_coverage(db)
    years_by_scale: dict[Scale | None, list[int]] = defaultdict(list)
    for term in sorted({term for held in runs for term in held.terms()}):
        years_by_scale[scale_in(settings, term)].append(term.year)
    parts = []
    for scale, years in years_by_scale.items():
        states = joined([keyed(term_states(held.facts, scale, coverage=coverage), held) for held in runs])
        terms = term_keys(states.numbers("year"), states.numbers("term"))
        rows = np.flatnonzero(np.isin(terms // 100, years) & (terms <= term_keys(*until) if until else True))
        rows = rows[np.lexsort((states.student_numbers()[rows], terms[rows]))]
        parts.append(_with_what_came_later(states.take(rows)))
    whole = stacked(parts)
    return Roster(whole.size, {key: column for key, column in whole.columns.items() if is_known(column).any()})


def _with_what_came_later(states: Roster) -> Roster:
    """Of rows in order of term: a year's outcome, and protected traits that only a later list gave."""
    students = states.student_numbers()
    enrolments = students * 10_000 + states.numbers("year").astype(np.int64)
    columns = {}
    for key, column in states.columns.items():
        if key == "outcome" or is_protected(key):
            owners = np.unique(enrolments if key == "outcome" else students, return_inverse=True)[1]
            known, last = is_known(column), np.full(states.size, blank_like(column))
            last[owners[known]] = column[known]
            columns[key] = last[owners] if key == "outcome" else np.where(known, column, last[owners])
    return states.with_columns(columns)
