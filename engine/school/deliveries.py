"""Files that were read, placed in a workspace's time and added to it as one batch."""

import datetime
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from engine.core.amending import value_of
from engine.core.combining import combined
from engine.core.coverage import summed
from engine.core.facts import UNSAID, Facts
from engine.core.fields import NATIONAL_ID
from engine.core.group_names import spellings
from engine.core.listed import LEAVING, Batch
from engine.core.messages import Progress, RumboError, part_of
from engine.core.placing import placed, placed_together
from engine.core.results import Risk
from engine.core.roster import is_known
from engine.core.settings import Settings, Term
from engine.core.text import care_in
from engine.features.derived import complete
from engine.features.state.covering import coverage_of, coverage_of_all
from engine.features.state.states import joined
from engine.importing.people import name_form
from engine.school import recording, what_changed
from engine.school.imports import Delivery, Imported
from engine.school.reassessing import assessors
from engine.school.rosters import calendar_of, everyone_in, scale_in, state_in
from engine.school.term_models import active_models, stored_coverage
from engine.store import batches, facts, records
from engine.store.database import Database
from engine.store.packing import Held

if TYPE_CHECKING:
    from engine.school.school import School


def _placed(db: Database, settings: Settings, delivery: Delivery) -> Facts:
    """Each file sees the terms and periods of those before it, as if they had come in turn."""
    calendar, known = calendar_of(settings.scale), stored_coverage(db)
    parts = []
    for at, file in enumerate(delivery.files):
        part = placed(file, calendar, known, delivery.term, delivery.new_period)
        if any(term.year == UNSAID for term in part.terms()):
            part = placed(file, calendar, known, _likely_term(db, settings, delivery), delivery.new_period)
        parts.append(part)
        if at < len(delivery.files) - 1 and not delivery.new_period:  # a new period is one for all the files
            known = summed([known, coverage_of(part)])
    return combined(parts)


def _likely_term(db: Database, settings: Settings, delivery: Delivery) -> Term:
    """For a file that states no year: the other files' term, else the workspace's latest, else the one under way."""
    together = placed_together(delivery.files, calendar_of(settings.scale))
    stated = {term for part in together for term in part.terms() if term.year != UNSAID}
    if stated:
        first = min(term for term in stated if term.year == max(stated).year)
        return Term(first.year, max(first.number, 1))
    return max((each.term for each in stored_coverage(db).terms), default=settings.first_term(datetime.date.today()))


def _numbered(
    db: Database, settings: Settings, delivery: Delivery, numbers_for: Callable[[int], Sequence[int]]
) -> Held:
    """Under the workspace's numbers for its students. `numbers_for` gives those of so many new ones."""
    listed = _placed(db, settings, delivery)
    named = Held(np.arange(listed.size), listed).named()
    if not len(named):
        raise RumboError("import_nothing")
    students = np.full(listed.size, -1, dtype=np.int64)
    students[named] = np.asarray(delivery.students)[named]
    newcomers = named[students[named] < 0]
    students[newcomers] = numbers_for(len(newcomers))
    distinct = np.unique(students[students >= 0])
    renumbered = listed.renumbered(np.where(students >= 0, np.searchsorted(distinct, students), -1), len(distinct))
    return _with_known_names(db, _with_own_codes(db, Held(distinct, renumbered)))


def unsaved(db: Database, settings: Settings, delivery: Delivery) -> Held:
    """New students get numbers that nobody has."""
    first = records.last_number(db) + 1
    return _numbered(db, settings, delivery, lambda count: range(first, first + count))


def _in_known_spellings(new: Held, known: Iterable[Held]) -> Held:
    if "group" not in new.facts.values.columns:
        return new
    groups = new.facts.values.texts("group").tolist()
    spelled = spellings(set(groups).union(*(set(held.facts.values.texts("group").tolist()) for held in known)))
    values = new.facts.values.with_columns({"group": np.array([spelled[group] for group in groups], dtype=object)})
    return Held(new.students, replace(new.facts, values=values))


def _with_own_codes(db: Database, new: Held) -> Held:
    """A national id stands in for a code that a list lacks. It must not replace the code that a student has."""
    values = new.facts.values
    codes, national = values.texts("student_id"), values.texts(NATIONAL_ID)
    if not (stands_in := is_known(codes) & (codes == national)).any():
        return new
    coded = [student for student, (code, _name) in records.names(db, new.students.tolist()).items() if code]
    stands_in &= np.isin(new.students[new.facts.records["student"].to_numpy()], coded)
    values = values.with_columns({"student_id": np.where(stands_in, np.array(None), codes)})
    return Held(new.students, replace(new.facts, values=values))


def _with_known_names(db: Database, new: Held) -> Held:
    """Each office spells names its own way. A list respells one only to give it accents or lower case."""
    names, stored = new.facts.values.texts("name"), records.names(db, new.students.tolist())
    known = np.array([stored.get(student, ("", ""))[1] for student in new.students.tolist()], dtype=object)
    known = known[new.facts.records["student"].to_numpy()]
    if not len(rows := np.flatnonzero(is_known(names) & (known != "") & (names != known))):
        return new
    names = names.copy()
    for row in rows.tolist():
        if name_form(names[row]) == name_form(known[row]) and care_in(names[row]) <= care_in(known[row]):
            names[row] = known[row]
    return Held(new.students, replace(new.facts, values=new.facts.values.with_columns({"name": names})))


def reverted(db: Database, new: Held) -> list[Batch]:
    """The edits that hold now, and would not with `new`."""
    merged = records.survivors(db)
    typed = [batch for batch in batches.listed(db) if batch.edit and batch.kind in ("edit", "return")]
    if not typed:
        return []
    students = records.with_merged(db, {batch.student for batch in typed if batch.student})
    before = facts.load(db, students).only(students)
    after = facts.applied(before, _in_known_spellings(new.only(students), [before]), merged)
    found, seen = [], set()
    for batch in typed:
        if not (batch.edit and batch.student):
            continue
        edit, number = batch.edit, int(before.numbers_of(merged.get(batch.student, batch.student)))
        if (fact := (number, edit.what, edit.term, edit.key, edit.period, edit.date)) not in seen:
            seen.add(fact)
            if value_of(before.facts, number, edit) == edit.after != value_of(after.facts, number, edit):
                found.append(batch)
    return found


def trial(db: Database, settings: Settings, delivery: Delivery) -> Counter[Risk]:
    new, merged = unsaved(db, settings, delivery), records.survivors(db)
    stored = facts.in_runs(db, last_student=int(new.students[-1]))
    after = stored.map(lambda held: facts.applied(held, facts.share_of(new, held, merged), merged))
    term, coverage = new.terms()[-1], coverage_of_all(after.facts)
    scale = scale_in(settings, term)
    roster = joined([state_in(held, term, scale, coverage) for held in everyone_in(db, after)])
    named = np.isin(roster.student_numbers(), [merged.get(each, each) for each in new.students.tolist()])
    staying = ~np.isin(roster.texts("outcome"), LEAVING)
    found, risks = assessors(db, term, roster, scale, active_models(db)), Counter[Risk]()
    for rows in np.array_split(np.flatnonzero(named & staying), len(stored)):
        if len(rows):
            prediction = found.risk.predict(complete(found.roster.take(rows), scale), scale)
            risks.update(np.select([np.isnan(prediction.score), prediction.high], ["unknown", "high"], "low").tolist())
    return risks


def add(
    db: Database, school: "School", delivery: Delivery, source: str, keep_edits: bool, progress: Progress
) -> Imported:
    new = _numbered(db, school.settings, delivery, partial(records.new_students, db))
    progress(0.1)
    kept, terms, everyone = reverted(db, new) if keep_edits else [], new.terms(), facts.in_runs(db)
    new, before = _in_known_spellings(new, everyone), what_changed.standing(db, terms[-1])
    batch = batches.add(db, "import", source, school.staff, len(new.students), None, None)
    parts = facts.add_to_everyone(db, batch, everyone, new, part_of(progress, 0.1, 0.3))
    if kept:
        for edit in reversed(kept):
            batches.put_last(db, edit.id)
        facts.rebuild(db, {edit.student for edit in kept if edit.student})
        everyone = facts.in_runs(db)
    share = part_of(progress, 0.3, 0.95)
    changed = recording.follow_list(db, school.settings, everyone, new.facts, terms[0], "records" in parts, share)
    what_changed.note(db, batch, before, new)
    progress(1)
    return Imported(batch, terms[-1], changed)
