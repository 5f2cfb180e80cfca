"""A term's students with what staff have done for them. After an edit, only the students concerned are worked again."""

import datetime
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from engine.core.accounts import Right
from engine.core.listed import Row
from engine.core.results import Plan
from engine.core.settings import FlagRules, Term
from engine.core.text import fold
from engine.school.causes import Background, Due, due_for, monday_of, raised_flags
from engine.school.due_list import DueList
from engine.school.listing import MOST_PATCHED, Listing, level
from engine.school.permissions import needs

if TYPE_CHECKING:
    from engine.school.school import School

NOTHING_KNOWN = Background(0)


class OpenPlan(NamedTuple):
    row: Row
    plan: Plan

    @property
    def student(self) -> int:
        return self.row.student

    @property
    def key(self) -> int:
        """Tells one of a student's lines from another."""
        return self.plan.id


class Week(NamedTuple):
    due: list[Due]  # as many as there is room for, and everyone who must not wait
    waiting: list[Due]
    watched: list[Due]  # with those of them for whom the week has room
    reached: int  # since Monday
    open_plans: list[OpenPlan]


class Caseload:
    """Students who have left stand apart, in `gone`."""

    def __init__(
        self,
        rows: Iterable[Row],
        backgrounds: Iterable[Background],
        term: Term,
        today: datetime.date,
        rules: FlagRules,
    ) -> None:
        self.term, self.today, self._rules = term, today, rules
        self._backgrounds = {each.student: each for each in backgrounds}
        self._supported = {student: each for student, each in self._backgrounds.items() if each.contact or each.plans}
        present: list[Row] = []
        gone: list[Row] = []
        for row in rows:
            (gone if row.has_left else present).append(row)
        self.present, self.gone = Listing(present), Listing(gone)
        for student, background in self._backgrounds.items():
            if background.last_year and (listed := self.present.by_student.get(student)):
                listed.watch = True
        self.updated: list[Row] = []  # the rows that `update` has brought
        self.levels = Counter(map(level, present))
        self.answered = sum(map(attrgetter("answered"), present))

    def background(self, student: int) -> Background:
        return self._backgrounds.get(student, NOTHING_KNOWN)

    def update(self, students: Collection[int], part: "Caseload") -> None:
        """`part` holds these students as they are now."""
        before, after = self._rows_of(students), part.present.rows
        self.levels.subtract(map(level, before))
        self.levels.update(part.levels)
        self.answered += part.answered - sum(row.answered for row in before)
        self.updated += after
        self.present.replace(students, after)
        self.gone.replace(students, part.gone.rows)
        for known, news in ((self._backgrounds, part._backgrounds), (self._supported, part._supported)):
            for student in students:
                known.pop(student, None)
            known.update(news)
        if "_lead_of_known" in vars(self):
            self._update_dues(students, before, after)

    def _update_dues(self, students: Collection[int], before: list[Row], after: list[Row]) -> None:
        lead = self._lead_of_known
        had_data = {row.group: lead[row.group] >= 0 for row in (*before, *after)}
        lead.subtract(_lead_of_known(before))
        lead.update(_lead_of_known(after))
        if len(students) > MOST_PATCHED or any(had != (lead[group] >= 0) for group, had in had_data.items()):
            vars(self).pop("_dues", None)
        elif "_dues" in vars(self):
            self._dues.replace(students, self._dues_of(after))

    def open_plans(self) -> list[OpenPlan]:
        """The next review first."""
        rows = self.present.by_student
        found = [
            OpenPlan(rows[student], plan)
            for student, background in self._supported.items()
            if student in rows
            for plan in background.plans
        ]
        return sorted(found, key=lambda each: (each.plan.review, each.plan.id))

    def owners(self) -> list[str]:
        """Of open plans. Spellings that differ only in case or accents are one person."""
        names = {fold(each.plan.owner): each.plan.owner for each in self.open_plans()}
        return [names[key] for key in sorted(names)]

    def students_of(self, owner: str) -> set[int]:
        return {each.student for each in self.open_plans() if fold(each.plan.owner) == fold(owner)}

    def week(self, capacity: int, group: str | None = None, owner: str | None = None) -> Week:
        """A group or an owner has the whole capacity to itself."""
        owned = self.students_of(owner) if owner else None

        def is_wanted(row: Row) -> bool:
            return (not group or row.group == group) and (owned is None or row.student in owned)

        monday = monday_of(self.today)
        this_week = (each for each, known in self._supported.items() if known.contact and known.contact.date >= monday)
        reached = sum(map(is_wanted, self._rows_of(this_week)))
        lists = self._dues.shared_out(max(capacity - reached, 0), is_wanted if group or owner else None)
        plans = [
            each
            for each in self.open_plans()
            if is_wanted(each.row) and fold(owner or "") in ("", fold(each.plan.owner))
        ]
        return Week(*lists, reached, plans)

    def _rows_of(self, students: Iterable[int]) -> list[Row]:
        return [row for student in students if (row := self.present.by_student.get(student))]

    @cached_property
    def _dues(self) -> DueList:
        return DueList(self._dues_of(self.present.by_student.values()))

    def _dues_of(self, rows: Iterable[Row]) -> Iterator[Due]:
        rules, known, lead = self._rules, self._backgrounds, self._lead_of_known
        for row in rows:
            if row.risk != "low" or row.watch or row.asked or row.student in known or raised_flags(row, rules):
                due = due_for(row, known.get(row.student, NOTHING_KNOWN), self.term, self.today, rules)
                # No data is a sign only where at least half of the group has some.
                if due and "no_data" in due.causes and lead[row.group] < 0:
                    due.causes.remove("no_data")
                if due and due.causes:
                    yield due

    @cached_property
    def _lead_of_known(self) -> Counter[str]:
        return _lead_of_known(self.present.by_student.values())


@needs(Right.READ)
def load_caseload(school: "School", term: Term, today: datetime.date, only: Collection[int] | None = None) -> Caseload:
    rows = school.rows(term, only, left=True)
    return Caseload(rows, school.follow_up.backgrounds(term, rows, only), term, today, school.settings.flags)


def _lead_of_known(rows: Iterable[Row]) -> Counter[str]:
    """For each group, how many more of its students have a score than have none."""
    lead = Counter[str]()
    for row in rows:
        lead[row.group] += -1 if row.score is None else 1
    return lead
