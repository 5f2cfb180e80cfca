"""Keeps a workspace's stored results in step with its records."""

import msgspec

from engine.assessment import assess
from engine.features.cohort import Cohort, fit_cohort
from engine.features.derived import complete, with_previous_averages
from engine.fields import is_mark
from engine.messages import Progress, RumboError, part_of
from engine.methods.contract import RiskModel
from engine.roster import Roster
from engine.scales import Scale
from engine.settings import Settings, Term
from engine.store import documents, records, results
from engine.store.workspace import Database

# When this share of a term's records changes, it is a new cohort; fewer are placed against the stored fit.
NEW_COHORT_SHARE = 0.25


def term_roster(db: Database, term: Term) -> tuple[list[int], Roster]:
    """The term's students, and their records with the average that each had before."""
    found, before = records.term_records(db, term), results.averages_before(db, term)
    roster = Roster.from_rows(list(found.values()))
    return list(found), with_previous_averages(roster, [before.get(student) for student in found])


def check_marks_fit(db: Database, scale: Scale) -> None:
    for term in results.terms(db):
        roster = term_roster(db, term)[1]
        marks = roster.matrix(filter(is_mark, roster.columns))
        outside = marks[(marks < scale.lowest) | (marks > scale.highest)]
        if len(outside):
            raise RumboError("marks_outside_scale", mark=float(outside[0]), year=str(term.year), number=term.number)


def reassess(db: Database, touched: records.Touched, settings: Settings, model: RiskModel, progress: Progress) -> None:
    """Later terms follow, since a changed average changes the next term's fall in marks."""
    if not touched:
        return
    terms = sorted({*touched, *(term for term in results.terms(db) if term > min(touched))})
    outdated: set[int] = set()
    for done, term in enumerate(terms):
        outdated |= touched.get(term, set())
        share = part_of(progress, done / len(terms), (done + 1) / len(terms))
        _reassess_term(db, term, outdated, len(touched.get(term, ())), settings, model, share)


def _reassess_term(
    db: Database, term: Term, outdated: set[int], changed: int, settings: Settings, model: RiskModel, progress: Progress
) -> None:
    students, roster = term_roster(db, term)
    results.remove(db, term, outdated.difference(students))
    if not students:
        return
    progress(0.25)
    cohort, stored = fit_cohort(complete(roster, settings.scale), settings.scale), documents.cohort_fit(db, term)
    kept = msgspec.json.decode(stored, type=Cohort) if stored else None
    if kept and changed < NEW_COHORT_SHARE * len(students) and not cohort.supersedes(kept):
        rows = [row for row, student in enumerate(students) if student in outdated]
        cohort, students, roster = kept, [students[row] for row in rows], roster.take(rows)
    else:
        documents.save_cohort_fit(db, term, msgspec.json.encode(cohort))
    if students:
        assessed = assess(roster, settings.scale, model, cohort, settings.cutoffs)
        progress(0.7)
        groups = [group or "" for group in roster.texts("group").tolist()]
        results.save(db, term, zip(students, groups, assessed, strict=True))
    progress(1)
