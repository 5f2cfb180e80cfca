"""Adding a batch of facts and taking it back, each with the results that follow."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace as with_fields
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from msgspec.structs import replace

from engine.core.coverage import Coverage, GroupMarks, summed
from engine.core.facts import Facts, dates_in
from engine.core.listed import BatchKind, Changed, Edit, Entry
from engine.core.messages import Progress, no_progress, part_of
from engine.core.moments import Moment, up_to
from engine.core.placing import placed
from engine.core.roster import Roster
from engine.core.settings import Settings, Term
from engine.core.tidy_facts import facts_of
from engine.features.state.covering import coverage_of, coverage_of_all
from engine.school.reassessing import Reassessment
from engine.school.rosters import calendar_of
from engine.school.term_models import stored_coverage
from engine.store import batches, documents, facts, moves, records, results
from engine.store.database import Database
from engine.store.facts import Removal
from engine.store.packing import EARLIEST, Held, unpacked
from engine.store.runs import Runs

if TYPE_CHECKING:
    from engine.school.school import School

NOTHING = unpacked([], [])


class Recorded(NamedTuple):
    batch: int
    changed: Changed


def typed_facts(db: Database, settings: Settings, entries: Sequence[Entry]) -> Held:
    """A mark or count corrects the latest period of its term."""
    students, numbers = np.unique([entry.student for entry in entries], return_inverse=True)
    rows = [{**entry.content, "year": entry.term.year, "term": entry.term.number} for entry in entries]
    typed = facts_of(with_fields(Roster.from_rows(rows), students=numbers))
    return Held(students, placed(typed, calendar_of(settings.scale), stored_coverage(db)))


def type_in(
    db: Database,
    school: "School",
    entries: Sequence[Entry],
    *,
    kind: BatchKind = "typed",
    source: str = "",
    edit: Edit | None = None,
    progress: Progress = no_progress,
) -> Recorded:
    new = typed_facts(db, school.settings, entries)
    students = new.students.tolist()
    only = students[0] if len(students) == 1 and kind != "rollover" else None
    batch = batches.add(db, kind, source, school.staff, len(students), only, edit)
    return Recorded(batch, amend(db, school.settings, batch, new, progress=progress))


def amend(
    db: Database,
    settings: Settings,
    batch: int,
    new: Held = NOTHING,
    removals: Sequence[Removal] = (),
    progress: Progress = no_progress,
) -> Changed:
    """Fills a batch that staff typed. Only its own students are read and assessed."""
    students = {*new.students.tolist(), *(student for student, _ in removals)}
    before = facts.load(db, records.with_merged(db, students))
    after = facts.add(db, batch, before, new, removals)[0]
    terms = [*new.terms(), *(edit.term for _, edit in removals), *moves.terms(db, batch)]
    return follow(db, settings, before, after, students | moves.students(db, batch), min(terms), progress)


def follow(
    db: Database,
    settings: Settings,
    before: Held,
    after: Held,
    students: Collection[int],
    first: Term,
    progress: Progress,
) -> Changed:
    """Reassesses these students, whose buckets went from `before` to `after`; everyone, if what they share changed."""
    shifted = _keep_coverage(db, coverage_of(before.facts), coverage_of(after.facts))
    reassessment = Reassessment(db, settings, progress)
    if shifted is not None:
        return reassessment.of_everyone(min(first, Term(shifted, 0)))
    return reassessment.of_students({first: set(students)})


def _keep_coverage(db: Database, before: Coverage, after: Coverage) -> int | None:
    """From some students' coverage before and after a change. Gives the first year in which others are affected."""
    if before == after:
        return None
    whole = stored_coverage(db)
    if _without_groups(summed([before, after])) == _without_groups(after):
        newer = _without_empty_groups(summed([whole, _as_lost(before), after]))
    else:  # a date or period has gone, which other students may still have
        newer = coverage_of_all(facts.in_runs(db).facts)
    documents.save(db, "coverage", newer)
    years = sorted({each.term.year for each in (*whole.terms, *newer.terms)})
    return next((year for year in years if _shared(whole, year) != _shared(newer, year)), None)


def _shared(coverage: Coverage, year: int) -> object:
    """What every student's state reads, and what decides the dates for which results are kept."""
    return coverage.shared(year), [(each.month_ends, each.periods) for each in coverage.of_year(year)]


def _without_groups(coverage: Coverage) -> list[object]:
    return [replace(each, groups={}) for each in coverage.terms]


def _as_lost(coverage: Coverage) -> Coverage:
    def lost(marks: GroupMarks) -> GroupMarks:
        return GroupMarks(-marks.students, {period: -count for period, count in marks.by_period.items()})

    return Coverage(
        [replace(each, groups={name: lost(marks) for name, marks in each.groups.items()}) for each in coverage.terms]
    )


def _without_empty_groups(coverage: Coverage) -> Coverage:
    def filled(groups: dict[str, GroupMarks]) -> dict[str, GroupMarks]:
        return {
            name: GroupMarks(marks.students, {period: count for period, count in marks.by_period.items() if count})
            for name, marks in groups.items()
            if marks.students
        }

    return Coverage([replace(each, groups=filled(each.groups)) for each in coverage.terms])


def follow_list(
    db: Database, settings: Settings, after: Runs, listed: Facts, first: Term, new_records: bool, progress: Progress
) -> Changed:
    """After a list came or went. `after` are everyone's facts, and the cohort is fitted on them all."""
    documents.save(db, "coverage", coverage_of_all(after.facts))
    return Reassessment(db, settings, progress).of_everyone(first, _reached_by(listed, new_records), after)


def _reached_by(listed: Facts, new_records: bool) -> Callable[[Moment], bool]:
    """Whether a list changes an earlier moment. A register that repeats the roll's names and groups does not."""
    dated = ~np.isnat(dates_in(listed.records))
    news = listed.where({"records": dated | new_records})

    def is_reached(moment: Moment) -> bool:
        then = up_to(news, moment)
        return bool(then.filled or len(then.days.dates))

    return is_reached


def undo(db: Database, settings: Settings, batch: int, progress: Progress) -> Changed:
    """A student who came only with this batch goes with it, unless staff or they themselves have since added to it."""
    if not (found := batches.listed(db, batch)):
        return Changed()
    gone, removals = facts.of_batch(db, batch)
    merged = records.merged_by(db, batch)
    students = {*gone.named().tolist(), *(student for student, _ in removals), *merged, *moves.students(db, batch)}
    terms = [*gone.terms(), *(edit.term for _, edit in removals), *moves.terms(db, batch)]
    first = first_term(db, merged) if merged else min(terms, default=EARLIEST)
    students = records.with_merged(db, students)
    is_list = found[0].kind in ("import", "rollover")
    before = NOTHING if is_list else facts.load(db, students)
    moves.take_back(db, batch)
    batches.remove(db, batch)
    new_records = "records" in facts.rebuild(db, students, part_of(progress, 0, 0.4))
    if is_list:
        return follow_list(db, settings, facts.in_runs(db), gone.facts, first, new_records, part_of(progress, 0.4, 1))
    return follow(db, settings, before, facts.load(db, students), students, first, part_of(progress, 0.4, 1))


def first_term(db: Database, students: Collection[int]) -> Term:
    """In which one of them is listed."""
    return next((term for term in results.terms(db) if results.model_rows(db, term, students)), EARLIEST)


def erase(db: Database, settings: Settings, student: int) -> None:
    """From every term, the undo history and the log."""
    students = records.with_merged(db, [student])
    before, first = facts.load(db, students), first_term(db, students)
    facts.erase(db, student)
    follow(db, settings, before, facts.load(db, students), students, first, no_progress)
