"""The end of a school year: outcomes, how Rumbo did, and rolling over to the next."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from engine.core.accounts import Right
from engine.core.levels import next_level
from engine.core.listed import Changed, Entry
from engine.core.messages import Progress, RumboError, no_progress
from engine.core.scales import Scale
from engine.core.settings import Term
from engine.school.listing import by_group_and_name
from engine.school.permissions import needs
from engine.store import batches, results, support
from engine.store.database import Database
from engine.store.records import Record

if TYPE_CHECKING:
    from engine.school.school import School


class Ending(msgspec.Struct, frozen=True, gc=False):
    """How one student's year went."""

    student: int
    code: str
    name: str
    group: str
    term: Term  # their last in the year
    outcome: str | None
    flagged: bool  # as high risk by the model, in any term, before the outcome was known
    helped: bool  # with a plan or a contact
    open_plans: int


class Proposal(NamedTuple):
    endings: list[Ending]
    groups: dict[str, str]  # each one's name next year; none for a group that finishes school
    finishing: set[int]  # students who stayed, and are in the school's last level
    levels: dict[str, str | None]  # each one's name next year

    def graduating(self, groups: Mapping[str, str], repeaters: Collection[int]) -> set[int]:
        sent_on = {group for group, name in groups.items() if name and not self.groups.get(group)}
        return {
            each.student
            for each in self.endings
            if each.student in self.finishing and each.student not in repeaters and each.group not in sent_on
        }


def tally(endings: Collection[Ending]) -> Counter[tuple[bool, bool, bool]]:
    """By flagged, helped and left, of the students whose outcome is known."""
    known = (each for each in endings if each.outcome not in (None, "unknown"))
    return Counter((each.flagged, each.helped, each.outcome == "left") for each in known)


class YearEnd:
    def __init__(self, school: "School") -> None:
        self._school, self._workspace = school, school.workspace

    @needs(Right.MANAGE)
    def endings(self, year: int) -> list[Ending]:
        with self._workspace.reading() as db:
            listed = {term: results.model_rows(db, term) for term in results.terms(db) if term.year == year}
            helped = {student for student, term, note in support.notes(db) if note.contact and term.year == year}
            plans = support.plans(db)
        helped |= {
            student
            for student, term, plan in plans
            if term.year == year or (term.year < year and plan.result == "open")
        }
        still_open = Counter(student for student, _term, plan in plans if plan.result == "open")
        found: dict[int, Ending] = {}
        for term, rows in listed.items():
            for row in rows:
                student, outcome, flagged = row.student, row.outcome, row.foreseen
                if earlier := found.get(student):
                    outcome, flagged = outcome or earlier.outcome, flagged or earlier.flagged
                support_given = student in helped, still_open.get(student, 0)
                found[student] = Ending(student, row.code, row.name, row.group, term, outcome, flagged, *support_given)
        return by_group_and_name(found.values())

    @needs(Right.MANAGE)
    def set_outcome(self, endings: Collection[Ending], outcome: str, progress: Progress = no_progress) -> Changed:
        entries = [Entry(each.student, each.term, {"outcome": outcome}) for each in endings]
        return self._school.type_in(entries, progress)

    @needs(Right.MANAGE)
    def proposal(self, year: int) -> Proposal:
        """What a rollover would do. Refuses a year that is not ready for one."""
        from engine.school.rosters import term_roster

        endings, scale = self.endings(year), self._school.settings.scale
        with self._workspace.reading() as db:
            _check_ready(db, endings, year)
            students, states = term_roster(db, max(each.term for each in endings))
        levels = dict(zip(students, states.texts("level").tolist(), strict=True))
        level_after = _names_after(filter(None, levels.values()), scale)
        group_after = _names_after(filter(None, (each.group for each in endings)), scale)
        stayers = [each for each in endings if each.outcome == "stayed"]
        finishing = {
            each.student
            for each in stayers
            for level in [levels.get(each.student)]
            if (level_after[level] if level else group_after.get(each.group, "")) is None
        }
        going_on = {each.group for each in stayers if each.student not in finishing}
        groups = {
            each.group: (group_after[each.group] or each.group) if each.group in going_on else ""
            for each in stayers
            if each.group
        }
        return Proposal(endings, groups, finishing, level_after)

    @needs(Right.MANAGE)
    def roll_over(
        self, year: int, groups: Mapping[str, str], repeaters: Collection[int], progress: Progress = no_progress
    ) -> Term:
        """One undoable batch. Those who stayed move to `groups[their group]`, and the others' open plans are closed.

        Those in the school's last level graduate, unless they repeat it or their group is given a name for next year.
        """
        from engine.school import recording, rosters

        proposal, term = self.proposal(year), Term(year + 1, 1)
        stayers = [each for each in proposal.endings if each.outcome == "stayed"]
        graduating = proposal.graduating(groups, repeaters)
        with self._workspace.writing() as db:
            students, states = rosters.term_roster(db, max(each.term for each in stayers))
            lasts = dict(zip(students, states.rows(), strict=True))
            stated = _stated_in(db, term)
            entries = []
            for each in stayers:
                if each.student in graduating:
                    entries.append(Entry(each.student, each.term, {"outcome": "graduated"}))
                    continue
                new_group = groups.get(each.group) or each.group
                carried = _carried(lasts[each.student], new_group, proposal.levels, each.student in repeaters)
                # What a list of the new year has already said is better than a guess.
                own = {key: value for key, value in carried.items() if (each.student, key) not in stated}
                entries.append(Entry(each.student, term, own))
            recorded = recording.type_in(
                db, self._school, entries, kind="rollover", source=str(term.year), progress=progress
            )
            gone = graduating | {each.student for each in proposal.endings if each.outcome != "stayed"}
            closing = [plan.id for _student, _term, plan in support.plans(db, gone) if plan.result == "open"]
            support.close_with_batch(db, recorded.batch, closing)
        return term


def _check_ready(db: Database, endings: Collection[Ending], year: int) -> None:
    """Only a rollover begins the next year: a note, an answer or an early enrolment there does not."""
    if any(batch.kind == "rollover" and batch.source == str(year + 1) for batch in batches.listed(db)):
        raise RumboError("rollover_done", year=str(year + 1))
    if undecided := sum(each.outcome is None for each in endings):
        raise RumboError("rollover_needs_outcomes", count=undecided)
    if not any(each.outcome == "stayed" for each in endings):
        raise RumboError("rollover_nobody_stays")


def _names_after(names: Iterable[str], scale: Scale | None) -> dict[str, str | None]:
    in_school = set(names)
    return {name: next_level(name, scale, in_school) for name in in_school}


def _stated_in(db: Database, term: Term) -> set[tuple[int, str]]:
    """Each student and field that the term's school year already has a value for."""
    from engine.school.rosters import facts_in

    if not any(each.year == term.year for each in results.terms(db)):
        return set()
    held = facts_in(db)
    facts = held.facts.where({"records": held.facts.records["year"].to_numpy() == term.year})
    students = held.students[facts.records["student"].to_numpy()].tolist()
    return {(student, key) for student, row in zip(students, facts.values.rows(), strict=True) for key in row}


def _carried(last: Record, new_group: str, level_after: Mapping[str, str | None], repeats: bool) -> Record:
    """What is still true next year. Marks, attendance and answers are not."""
    carried: Record = {key: last[key] for key in ("school", "group", "level", "repeats") if key in last}
    if repeats:
        carried["repeats"] = float(last.get("repeats", 0)) + 1
    else:
        carried |= {"group": new_group} if new_group else {}
        if level := str(last.get("level", "")):
            # Staff may send a last level on, to one that the school is opening.
            carried["level"] = level_after.get(level) or next_level(level, None) or level
    if "age" in last and "birth_date" not in last:
        carried["age"] = float(last["age"]) + 1
    return carried
