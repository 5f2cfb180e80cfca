"""What an import changed: who became high, got worse or better, joined, or is missing from it, and why."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.core.facts import LOGGED, Facts
from engine.core.fields import ANSWER
from engine.core.listed import Row, TurnKind
from engine.core.results import Reason, Result
from engine.core.settings import Term
from engine.scoring.change import CHANGE_POINTS
from engine.store import records, results, turns
from engine.store.database import Database
from engine.store.packing import Held

# A list is a group's roll when it names more than this share of them. One that names fewer is about those few.
ROLL_SHARE = 0.5


class Standing(NamedTuple):
    """The results before an import, still packed."""

    year: int
    rows: results.Stored
    whole: results.Stored


def standing(db: Database, term: Term) -> Standing:
    """The newest of the school year, or else of the year before."""
    last = max((each for each in results.terms(db) if term.year - 1 <= each.year <= term.year), default=None)
    if last is None:
        return Standing(term.year, {}, {})
    return Standing(term.year, results.stored_rows(db, last), results.stored(db, last))


def note(db: Database, batch: int, before: Standing, new: Held) -> None:
    term = max(each for each in results.terms(db) if each.year == before.year)
    after, merged = standing(db, term), records.survivors(db)
    named = {merged.get(student, student) for student in new.students.tolist()}
    was_missing, is_roll = turns.missing(db, term.year), _is_roll(new.facts)
    turns.save(db, batch, term, (), was_missing & named if is_roll else ())
    # A group's first list is nobody's joining.
    groups = {row.group for content in before.rows.values() for row in results.unpacked_rows(content)}
    listed, left_out = Counter[str](), list[Row]()
    for bucket, content in after.rows.items():
        rows = [row for row in results.unpacked_rows(content) if not row.has_left]
        turns.save(db, batch, term, _turns_in(bucket, rows, before, after, named, groups), ())
        listed.update(row.group for row in rows if row.student in named)
        left_out += (row for row in rows if not (row.student in named or row.student in was_missing or row.outcome))
    if is_roll:
        turns.save(db, batch, term, _missing(left_out, listed), ())


def _turns_in(
    bucket: int, rows: list[Row], before: Standing, after: Standing, named: set[int], groups: set[str]
) -> Iterator[turns.Found]:
    olds = {row.student: row for row in results.unpacked_rows(before.rows[bucket])} if bucket in before.rows else {}
    kinds = {row.student: kind for row in rows if (kind := _turn(olds.get(row.student), row))}
    earlier, now = results.unpacked(before.whole, kinds), results.unpacked(after.whole, kinds)
    for row in rows:
        old = olds.get(row.student)
        if row.student in named and row.group in groups and (old is None or old.has_left):
            yield row.student, "joined", None, row.score, None
        if kind := kinds.get(row.student):
            cause = _cause(earlier.get(row.student), now[row.student], eased=kind == "better")
            if cause or kind == "became_high":  # a score that moved with nothing to name is no news
                yield row.student, kind, _score_before(old, row), row.score, cause


def _turn(old: Row | None, new: Row) -> TurnKind | None:
    if new.risk == "high" and (old is None or old.risk != "high"):
        return "became_high"
    if old is None or old.score is None or new.score is None:
        return None
    if old.risk == new.risk and _signs_known(old) != _signs_known(new):
        return None  # a student's first marks or attendance tell more, and change nothing
    rise = round(new.score - (_score_before(old, new) or 0), 1)
    if rise >= CHANGE_POINTS:
        return "worse"
    return "better" if rise <= -CHANGE_POINTS or (old.risk, new.risk) == ("high", "low") else None


def _signs_known(row: Row) -> list[bool]:
    return [row.average is not None or row.courses_failed is not None, row.attendance is not None]


def _score_before(old: Row | None, new: Row) -> float | None:
    """With a register a day, no one import moves a score far. A slide counts on the day that it becomes a change."""
    if old is None or old.score is None or new.score is None:
        return None
    step = new.score - old.score
    is_new_change = new.change != old.change and new.change == ("worse" if step > 0 else "better")
    return new.earlier_score if is_new_change and 0 < abs(step) < CHANGE_POINTS else old.score


def _cause(before: Result | None, after: Result, eased: bool) -> Reason | None:
    """The reason that grew most. Where the risk eased, the one that shrank most, as it stood before."""
    if not eased and after.change == "worse" and after.change_reason and not _jumped(before, after):
        return after.change_reason
    strong, weak = (before, after) if eased else (after, before)
    weights = {reason.key: reason.weight for reason in (*weak.reasons, *weak.strengths)} if weak else {}
    reasons = strong.reasons if strong else ()
    return max(reasons, key=lambda reason: reason.weight - weights.get(reason.key, 0), default=None)


def _jumped(before: Result | None, after: Result) -> bool:
    return before is None or before.score is None or (after.score or 0) - before.score >= CHANGE_POINTS


def _is_roll(listed: Facts) -> bool:
    """A log, a form's answers and a list of leavers name only those whom they are about."""
    presences = (listed.days.presence, listed.lessons["presence"].to_numpy())
    is_log = any((each >= LOGGED).any() for each in presences) or np.isnan(listed.incidents["total"].to_numpy()).any()
    if len(listed.marks) or len(listed.spans) or any(((each > 0) & (each < LOGGED)).any() for each in presences):
        return True
    return not (is_log or any(key.startswith((ANSWER, "outcome", "left_on")) for key in listed.values.columns))


def _missing(left_out: list[Row], listed: Counter[str]) -> Iterator[turns.Found]:
    """`listed` counts those whom the list names, by group."""
    sizes = listed + Counter(row.group for row in left_out)
    for row in left_out:
        if listed[row.group] > ROLL_SHARE * sizes[row.group]:
            yield row.student, "missing", None, row.score, None
