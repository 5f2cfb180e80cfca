"""Keeps a workspace's stored results in step with its facts."""

import datetime
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, cast

import msgspec
import numpy as np

from engine.core.facts import FINAL, JANUARY, Facts
from engine.core.fields import ANSWER, LEAVING_FIELDS, is_mark
from engine.core.listed import Changed, Freshness, Row
from engine.core.messages import Progress, RumboError, part_of
from engine.core.moments import Moment
from engine.core.results import Note, Result
from engine.core.roster import Roster, is_known
from engine.core.scales import Scale
from engine.core.settings import Settings, Term
from engine.features.cohort import fit_cohort
from engine.features.derived import complete, group_names
from engine.features.state.states import joined, state_and_earlier
from engine.school import score_history
from engine.school.rosters import bearing_on, everyone_in, facts_in, history_roster, keyed, scale_in
from engine.school.term_models import Active, TermState, active_models, stored_coverage, stored_model, term_states
from engine.scoring.assessment import assess
from engine.scoring.class_model import ClassModel
from engine.scoring.contract import RiskModel
from engine.scoring.history_model import HistoryModel
from engine.scoring.model_file import StoredModel
from engine.scoring.starter import load_starter
from engine.store import documents, records, results, scores
from engine.store.database import Database
from engine.store.packing import Held
from engine.store.runs import Runs
from engine.store.scores import Students

# Fewer students than this share of a term are assessed alone, against the cohort that was fitted before.
NEW_COHORT_SHARE = 0.25
# Answers come one student at a time, so the cohort is fitted again whenever this share has answered since.
NEW_ANSWERS_SHARE = 0.05


class Assessors(NamedTuple):
    roster: Roster
    risk: RiskModel
    classifier: ClassModel | None
    notes: list[Note]


def readable_by(model: StoredModel, db: Database, term: Term, roster: Roster, scale: Scale | None) -> Roster:
    if isinstance(model, HistoryModel):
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


def _assessors_as_before(db: Database, term: Term, roster: Roster, scale: Scale | None, state: TermState) -> Assessors:
    """Whether a model can read a term is judged on all of its students, never on a few."""
    risk_version, classes_version, notes = state.used
    risk: RiskModel = load_starter()
    if risk_version == state.chosen.risk:
        stored = stored_model(db, risk_version)
        risk, roster = cast(RiskModel, stored), readable_by(stored, db, term, roster, scale)
    classifier = cast(ClassModel, stored_model(db, classes_version)) if classes_version else None
    return Assessors(roster, risk, classifier, msgspec.json.decode(notes, type=list[Note]))


def reassess(db: Database, touched: records.Touched, settings: Settings, progress: Progress) -> Changed:
    """After sittings, or a change of model. Later terms follow, since answers and averages carry over."""
    sittings = {term: len(students) for term, students in touched.items()}
    return Reassessment(db, settings, progress).of_students(touched, sittings)


class Reassessment:
    def __init__(self, db: Database, settings: Settings, progress: Progress) -> None:
        self._db, self._settings, self._progress = db, settings, progress
        self._coverage, self._states = stored_coverage(db), term_states(db)

    def of_students(self, touched: records.Touched, sittings: dict[Term, int] | None = None) -> Changed:
        """These students alone, unless they are so many that the term has a new cohort."""
        if not touched:
            return Changed()
        db, first, students = self._db, min(touched), frozenset().union(*touched.values())
        scores.outdate(db, students, first)
        terms = sorted({*touched, *(term for term in results.terms(db) if term >= first)})
        for term in self._states.keys() & (sittings or {}).keys():
            since = self._states[term].sittings_since + (sittings or {})[term]
            self._states[term] = msgspec.structs.replace(self._states[term], sittings_since=since)
            documents.save_cohort_state(db, term, self._states[term])
        if not all(self._is_settled(term, len(students), term == terms[-1]) for term in terms):
            return self.of_everyone(first, lambda _moment: False)
        held = facts_in(db, students)
        for term in terms:
            scale, state = scale_in(self._settings, term), self._states[term]
            roster, earlier = self._states_in(_bearing_on(term, held), term)
            results.remove(db, term, students.difference(roster.student_numbers().tolist()))
            if roster.size:
                found = _assessors_as_before(db, term, roster, scale, state)
                results.save(db, term, self._assessed(term, found, earlier, state))
        self._progress(1)
        return Changed(students)

    def _is_settled(self, term: Term, changed: int, is_last: bool) -> bool:
        """Whether what was decided and fitted on the whole term still holds."""
        state, size = self._states.get(term), results.count(self._db, term)
        if not (state and state.freshness and any(each.term == term for each in self._coverage.terms)):
            return False
        same_models = state.used[0] in (state.chosen.risk, load_starter().version)
        if not same_models or (is_last and state.chosen != active_models(self._db)):
            return False
        return changed <= max(1, NEW_COHORT_SHARE * size) and state.sittings_since < NEW_ANSWERS_SHARE * size

    def of_everyone(
        self, first: Term, is_outdated: Callable[[Moment], bool] = lambda _moment: True, stored: Runs | None = None
    ) -> Changed:
        """From the term `first` on. `stored` are everyone's combined facts, where they are at hand."""
        db, everyone = self._db, everyone_in(self._db, stored)
        terms = sorted({term for held in everyone for term in held.terms() if term >= first})
        for term in {*results.terms(db), *self._states}.difference(terms):
            if term >= first:
                results.remove(db, term, results.students(db, term))
                scores.remove_moments(db, scores.moments(db, term))
                documents.save_cohort_state(db, term, None)
        for done, term in enumerate(terms):
            state = self._states.get(term)
            chosen = active_models(db) if term == terms[-1] else state.chosen if state else Active()
            share = part_of(self._progress, done / len(terms), (done + 1) / len(terms))
            bearing = everyone.map(partial(_bearing_on, term))
            students, model = self._whole_term(bearing, term, chosen, share)
            scale = scale_in(self._settings, term)
            score_history.keep(db, bearing, term, students, scale, model, self._coverage, is_outdated)
        self._progress(1)
        return Changed(everything=True)

    def _whole_term(self, everyone: Runs, term: Term, chosen: Active, progress: Progress) -> tuple[Students, RiskModel]:
        """Gives who is listed in the term, and the model that scored them."""
        db, scale = self._db, scale_in(self._settings, term)
        roster, runs = self._all_states_in(everyone, term, part_of(progress, 0, 0.3))
        students = roster.student_numbers().astype(np.int64)
        found = assessors(db, term, roster, scale, chosen)
        used = [found.risk.version, found.classifier.version if found.classifier else ""]
        used.append(msgspec.json.encode(found.notes).decode())
        state = TermState(fit_cohort(complete(found.roster, scale), scale), chosen, used, _freshness(roster))
        documents.save_cohort_state(db, term, state)
        for rows, earlier in runs:
            progress(0.3 + 0.5 * rows.start / roster.size)
            results.save(db, term, self._assessed(term, found._replace(roster=found.roster.take(rows)), earlier, state))
        if results.count(db, term) > roster.size:
            results.remove(db, term, set(results.students(db, term)).difference(students.tolist()))
        progress(0.8)
        return students, found.risk

    def _all_states_in(
        self, everyone: Runs, term: Term, progress: Progress
    ) -> tuple[Roster, list[tuple[range, Roster]]]:
        """Beside the states, each run's rows among them, and its students as they stood earlier."""
        states: list[Roster] = []
        runs, end = [], 0
        for held in everyone:
            progress(len(states) / len(everyone))
            roster, earlier = self._states_in(held, term)
            states.append(roster)
            if roster.size:
                runs.append((range(end, end := end + roster.size), earlier))
        return joined(states), runs

    def _states_in(self, held: Held, term: Term) -> tuple[Roster, Roster]:
        """`held` are only the facts that bear on the term."""
        scale = scale_in(self._settings, term)
        roster, earlier = state_and_earlier(held.facts, scale, term=term, coverage=self._coverage)
        return keyed(roster, held), Roster(earlier.size, earlier.columns, held.students[earlier.student_numbers()])

    def _assessed(self, term: Term, by: Assessors, earlier: Roster, state: TermState) -> Iterator[tuple[Row, Result]]:
        settings, roster = self._settings, by.roster
        assessed = assess(
            *(roster, scale_in(settings, term), by.risk, state.cohort, settings.cutoffs, by.classifier, by.notes),
            earlier=earlier,
            flags=settings.flags,
        )
        students = roster.student_numbers().tolist()
        names = records.names(self._db, students)
        answered = np.isfinite(roster.matrix(roster.keys_under(ANSWER))).sum(axis=1) > 0
        leaving = (roster.texts(key).tolist() for key in LEAVING_FIELDS)
        for student, group, result, *more in zip(
            students, group_names(roster), assessed, *leaving, answered.tolist(), strict=True
        ):
            row = results.row_of(student, *names[student], group, result)
            row.outcome, row.left_on, row.leaving_reason, row.answered = more
            yield row, result


def _bearing_on(term: Term, held: Held) -> Held:
    return Held(held.students, bearing_on(held.facts, term))


def _freshness(roster: Roster) -> Freshness:
    def newest(key: str) -> datetime.date | None:
        dates = roster.texts(key)
        return datetime.date.fromisoformat(max(dates[is_known(dates)])) if is_known(dates).any() else None

    periods, terms = roster.numbers("marks_period"), roster.numbers("term")
    periods = periods[(terms == terms.max(initial=0)) & ((periods < JANUARY) | (periods == FINAL))]
    return Freshness(int(periods.max()) if len(periods) else None, newest("marks_date"), newest("attendance_date"))


def check_marks_fit(db: Database, scale: Scale) -> None:
    for held in everyone_in(db):
        _check_marks_fit(held.facts, scale)


def _check_marks_fit(facts: Facts, scale: Scale) -> None:
    marks = [(facts.marks, facts.marks["mark"].to_numpy())]
    marks += [(facts.records, facts.values.numbers(key)) for key in facts.values.columns if is_mark(key)]
    for frame, values in marks:
        years = frame["year"].to_numpy()
        for year in np.unique(years).tolist():
            scales = scale.in_year(year).alternatives.values()
            outside = np.all([(values < each.lowest) | (values > each.highest) for each in scales], axis=0)
            for row in np.flatnonzero(outside & (years == year))[:1].tolist():
                number = int(frame["term"].iloc[row])
                raise RumboError("marks_outside_scale", mark=float(values[row]), year=str(year), number=number)
