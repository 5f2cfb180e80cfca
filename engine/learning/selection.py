"""Decides which columns may be inputs, and says why the others may not."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.fields import ANSWER, FIELDS, LEAVING_FIELDS, MARK, OWN, is_identity, is_protected
from engine.core.questionnaire import UNSCORED
from engine.core.roster import Numbers, Roster, is_known
from engine.core.scales import Scale
from engine.core.spellings import spellings
from engine.features.derived import PARTIALS, complete
from engine.learning.encoding import FEWEST_SHARING, common_words
from engine.learning.evaluation.leaks import records_outcome
from engine.learning.evaluation.vocabulary import WORDS, plain
from engine.scoring.card import LeftOut, Why
from engine.scoring.inputs import as_numbers, is_numeric
from engine.scoring.readiness import Withheld

# When a row was recorded says nothing of a later student; the others only repeat a field that `complete` fills in.
NEVER_INPUTS = {"year", "term", "outcome", "absence", "assigned_class", *(ANSWER + key for key in FIELDS)}
# Fewer days on the register mostly record that a student has left.
NEVER_INPUTS |= UNSCORED | {"days_enrolled", "days_present"}
FROM_MARKS = {"average", "latest_average", "mark_fall", "courses", "courses_failed", "courses_not_sat", "marks_stopped"}
FROM_MARKS |= set(PARTIALS)
_OF_ATTENDANCE = {"attendance", "attendance_lately", "attendance_before", "absent_in_a_row", "days_absent"}
_OF_ATTENDANCE |= {"absence", "absences_lately", "days_present", "days_enrolled"}
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[/.-]\d\d?[/.-]\d{2,4}")


@dataclass(frozen=True)
class Selection:
    roster: Roster  # completed, without the columns that record the outcome or were ignored
    keys: list[str]
    left_out: list[LeftOut]
    kept: list[LeftOut]
    withheld: Withheld = field(default_factory=Withheld)


def select_columns(
    roster: Roster,
    left: Numbers,
    scale: Scale | None,
    students: NDArray[np.intp],
    ignore: Collection[str] = (),
    keep: Collection[str] = (),
    headers: Mapping[str, str] | None = None,
    derived: Collection[str] = (),
) -> Selection:
    """Rows must be in the file's order. `keep` overrules only the suspicion that a column records the outcome.

    `derived` names the columns that were already worked out from marks.
    """
    faults: dict[str, Why | None] = {}
    # Years and protected traits are never inputs, and the test still needs them.
    ignore = {key for key in ignore if _is_candidate(key) and not is_protected(key)}

    def is_kept(key: str) -> bool:
        return key in keep and _is_candidate(key) and _is_leak(faults[key])

    def screened(table: Roster) -> Roster:
        usable = {key: column for key, column in table.columns.items() if key not in ignore}
        faults.update({key: _fault(key, table, left, students) for key in usable if key not in faults})
        return Roster(table.size, {key: usable[key] for key in usable if not _is_leak(faults[key]) or is_kept(key)})

    # Before and after, so that an average is never worked out from a final mark that only stayers have.
    given = screened(roster)
    tainted = _worked_out_from(roster.columns.keys() - given.columns.keys(), roster, derived) - set(keep)
    given = given.without(tainted)
    for key in tainted & faults.keys() & FROM_MARKS:
        del faults[key]  # judged afresh, if it can be worked out from the rest
    full = screened(complete(given, scale))
    keys = [key for key in sorted(full.columns) if _is_candidate(key) and (not faults[key] or is_kept(key))]
    named = [LeftOut(key, why, (headers or {}).get(key, "")) for key, why in faults.items() if why]
    # The importer also infers an outcome from a date of leaving, and that is no column of the school's.
    named = [entry for entry in named if entry.key != "outcome" or entry.header or headers is None]
    return Selection(
        full,
        keys,
        [entry for entry in named if not is_kept(entry.key)],
        [entry for entry in named if is_kept(entry.key)],
        Withheld(
            sorted(key for key in roster.columns if key not in given.columns and key not in LEAVING_FIELDS),
            [key for key in keys if _known(full, key) > _known(given, key)],
        ),
    )


def _worked_out_from(dropped: set[str], roster: Roster, derived: Collection[str]) -> set[str]:
    """The columns of a student's state that hold something of those that were dropped."""
    tainted = set(_OF_ATTENDANCE) if "attendance" in dropped else set()
    tainted |= {"incidents_lately"} if "incidents" in dropped else set()
    if any(key.startswith(MARK) for key in dropped):
        tainted |= set(derived)
    elif dropped & set(PARTIALS) and derived:
        # A subject's mark is the mean of its periods.
        tainted |= {*derived, *(roster.keys_under(MARK) if "partial_1" in derived else ())} - set(PARTIALS)
    return tainted - dropped


def _known(roster: Roster, key: str) -> int:
    return int(is_known(roster.columns[key]).sum()) if key in roster.columns else 0


def _is_leak(why: Why | None) -> bool:
    return why is not None and why.startswith("outcome")


def _is_candidate(key: str) -> bool:
    return key not in NEVER_INPUTS and not is_identity(key)


def _fault(key: str, roster: Roster, left: Numbers, students: NDArray[np.intp]) -> Why | None:
    column = roster.columns[key]
    if is_protected(key):
        return "protected"
    if key in LEAVING_FIELDS:
        return "outcome_name"
    if is_identity(key) or key in ("year", "term"):
        return None
    is_own = key.startswith(OWN)
    if is_own and _repeats_protected(column, roster):
        return "protected"
    if is_own and (
        plain(key.removeprefix(OWN)) in WORDS["bookkeeping_headers"] or _numbers_rows(key, column, students)
    ):
        return "identifier"
    if leak := records_outcome(key, column, left):
        return leak
    return "free_text" if not is_numeric(key, column) and _is_free_text(column, students) else None


def _numbers_rows(key: str, column: NDArray[Any], students: NDArray[np.intp]) -> bool:
    """A counter, a list number or an id. Ids often run in order of enrolment, or of a file sorted by outcome."""
    if not is_numeric(key, column):
        return False
    values = as_numbers(column)[np.sort(np.unique(students, return_index=True)[1])]
    values = values[~np.isnan(values)]
    distinct = np.unique(values)
    if len(distinct) <= FEWEST_SHARING or (distinct % 1).any():
        return False
    steps = np.diff(values)
    if np.mean(steps == 1) >= 0.5:
        return True
    in_order = max(np.mean(steps > 0), np.mean(steps < 0)) >= 0.95
    packed = distinct[-1] - distinct[0] <= 3 * len(distinct)
    of_one_length = distinct[0] >= 10_000 and distinct[-1] < 4 * distinct[0]
    return len(distinct) >= 0.99 * len(values) and bool(in_order or packed or of_one_length)


def _is_free_text(column: NDArray[Any], students: NDArray[np.intp]) -> bool:
    """Remarks, names and dates: most cells are a value that few students share, or that no later student will."""
    words, codes = spellings(column)
    if len(words) > 1 and np.mean([bool(_DATE.match(word)) for word in words]) > 0.5:
        return True
    common = set(common_words(column, students))
    shared = np.array([*(word in common for word in words), False])[codes]
    return len(words) > FEWEST_SHARING and bool(shared.sum() < 0.3 * is_known(column).sum())


def _repeats_protected(column: NDArray[Any], roster: Roster) -> bool:
    """The column follows wholly from a protected trait, as "international" does from nationality."""
    words, codes = spellings(column)
    if not 2 <= len(words) <= 60:
        return False
    for key in filter(is_protected, roster.columns):
        traits, trait_codes = spellings(roster.columns[key])
        both = (codes >= 0) & (trait_codes >= 0)
        if both.sum() < FEWEST_SHARING * max(len(traits), 5) or len(traits) < 2:
            continue
        table = np.zeros((len(traits), len(words)))
        np.add.at(table, (trait_codes[both], codes[both]), 1)
        unexplained, to_explain = both.sum() - table.max(axis=1).sum(), both.sum() - table.sum(axis=0).max()
        if to_explain >= FEWEST_SHARING and unexplained <= 0.05 * to_explain:
            return True
    return False
