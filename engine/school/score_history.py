"""Each student's score at the end of each month and marking period, whenever the files came."""

from collections.abc import Callable, Collection, Iterator
from typing import cast

import numpy as np
from numpy.typing import NDArray

from engine.core.coverage import Coverage
from engine.core.facts import JANUARY, UNSAID
from engine.core.model_kinds import ModelKind
from engine.core.moments import Moment, moments, up_to
from engine.core.results import Risk
from engine.core.scales import Scale
from engine.core.settings import Settings, Term
from engine.core.student_facts import DatedScore
from engine.features.derived import complete
from engine.features.state.covering import coverage_of_all
from engine.school.rosters import calendar_of, facts_in, scale_in, state_in
from engine.school.term_models import stored_coverage, stored_model
from engine.scoring.change import shown_scores
from engine.scoring.contract import RiskModel
from engine.scoring.starter import load_starter
from engine.store import documents, results, scores
from engine.store.buckets import by_bucket
from engine.store.database import Database
from engine.store.packing import Held
from engine.store.runs import Runs
from engine.store.scores import Kept, Students

_RISKS: dict[int, Risk] = {scores.UNKNOWN: "unknown", scores.LOW: "low", scores.HIGH: "high"}


def _moments(coverage: Coverage, term: Term, scale: Scale | None) -> list[Moment]:
    """The last is the term's newest result."""
    return [each for each in moments(coverage, term.year, calendar_of(scale)) if each.term == term]


def keep(
    db: Database,
    everyone: Runs,
    term: Term,
    students: Students,
    scale: Scale | None,
    model: RiskModel,
    coverage: Coverage,
    is_outdated: Callable[[Moment], bool],
) -> None:
    """Works out only what is new or outdated, so a day's register costs no more in June than in September."""
    # A history model reads whole years, and would see what came after the moment.
    wanted = [] if getattr(model, "kind", None) == ModelKind.HISTORY else _moments(coverage, term, scale)[:-1]
    before = scores.moments(db, term)
    good = {
        each.moment: each
        for each in before
        if each.moment in wanted and each.model == model.version and not is_outdated(each.moment)
    }
    scores.remove_moments(db, set(before).difference(good.values()))
    for moment in (each for each in wanted if each not in good):
        covered = coverage_of_all(up_to(held.facts, moment) for held in everyone)
        good[moment] = scores.add_moment(db, moment, model.version, covered)
    lacking = {kept: students[scores.read(db, kept.id, students)["risk"] == scores.OUTDATED] for kept in good.values()}
    for held in everyone if any(map(len, lacking.values())) else ():
        listed = np.isin(held.students, students)
        for kept, unscored in lacking.items():
            if (own := np.isin(held.students, unscored)).any():
                then = _as_it_stood(held if (own == listed).all() else held.where(own), kept.moment)
                found = _scored(then, held.students[own], term, scale, model, scores.coverage_at(db, kept))
                scores.save(db, kept.id, held.students[own], found)


def _as_it_stood(held: Held, moment: Moment) -> Held:
    return Held(held.students, up_to(held.facts, moment))


def _scored(
    held: Held, students: Students, term: Term, scale: Scale | None, model: RiskModel, coverage: Coverage
) -> NDArray[np.void]:
    found = np.zeros(len(students), scores.SCORE)
    found["risk"] = scores.UNLISTED
    roster = state_in(held, term, scale, coverage)
    if roster.size:
        prediction = model.predict(complete(roster, scale), scale)
        rows, unscored = np.searchsorted(students, roster.student_numbers()), np.isnan(prediction.score)
        found["tenths"][rows] = np.nan_to_num(shown_scores(prediction.score) * 10).round()
        found["risk"][rows] = np.select([unscored, prediction.high], [scores.UNKNOWN, scores.HIGH], scores.LOW)
    return found


def earlier_scores(
    db: Database, term: Term, students: Students, scale: Scale | None
) -> Iterator[tuple[Kept, NDArray[np.void]]]:
    """An edit only marks its student's earlier scores as outdated, to stay quick. They are worked out here."""
    stored = [(kept, scores.read(db, kept.id, students)) for kept in scores.moments(db, term)]
    lacking = np.any([np.zeros(len(students), bool), *(each["risk"] == scores.OUTDATED for _, each in stored)], axis=0)
    held = facts_in(db, students[lacking].tolist()) if lacking.any() else None
    for kept, found in stored:
        if held:
            is_saved = any(version == kept.model for version, *_ in documents.models(db))
            model = cast(RiskModel, stored_model(db, kept.model)) if is_saved else load_starter()
            then, kept = _as_it_stood(held, kept.moment), kept._replace(model=model.version)
            found[lacking] = _scored(then, students[lacking], term, scale, model, scores.coverage_at(db, kept))
        yield kept, found


def dated_scores(
    db: Database, students: Collection[int], until: Term, settings: Settings
) -> dict[int, list[DatedScore]]:
    """The oldest first. A month before the student had anything to score gives no point."""
    found: dict[int, list[DatedScore]] = {student: [] for student in students}
    coverage = stored_coverage(db)
    for term in (each for each in results.terms(db) if each <= until):
        newest, scale = results.unpacked(results.stored(db, term, by_bucket(found)), found), scale_in(settings, term)
        listed = sorted(newest)
        for kept, stored in earlier_scores(db, term, np.array(listed, dtype=np.int64), scale):
            when = term, kept.moment.day, _period(kept.moment)
            for student, (tenths, risk) in zip(listed, stored.tolist(), strict=True):
                if risk in (scores.LOW, scores.HIGH):
                    found[student].append(DatedScore(*when, tenths / 10, _RISKS[risk], kept.model))
        last = next(reversed(_moments(coverage, term, scale)), Moment(term, UNSAID, None))
        for student, result in newest.items():
            found[student].append(DatedScore(term, last.day, _period(last), result.score, result.risk, result.model))
    return found


def _period(moment: Moment) -> int | None:
    return moment.period if UNSAID < moment.period < JANUARY else None
