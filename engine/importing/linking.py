"""Finds which rows are students that are already known: by student code, then another id, then e-mail."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.fields import NATIONAL_ID, OTHER_ID
from engine.importing.groups import periods_of
from engine.messages import Message, message
from engine.roster import Roster
from engine.text import fold

_PARTICLES = frozenset(["de", "del", "la", "las", "los", "da", "do", "das", "dos", "e", "y", "van", "von"])
_WORD = re.compile(r"[^\W_]+")
_MOST_ALIKE = 20  # students compared for one id or name, so that a placeholder cannot make the work quadratic


class Conflict(NamedTuple):
    row: int  # in the incoming roster
    message: Message


@dataclass(frozen=True)
class Links:
    matches: NDArray[np.intp]  # for each incoming row, its row in the known roster, or -1
    proposals: dict[int, int]  # incoming row -> known row, where only the name agrees, or only an id without its zeros
    conflicts: list[Conflict]

    def accepting(self, rows: Iterable[int]) -> NDArray[np.intp]:
        """The matches, with the proposals for these rows added."""
        matches = self.matches.copy()
        for row in rows:
            matches[row] = self.proposals[row]
        return matches


def id_form(key: str, value: str | None) -> str | None:
    """An id as it is compared. People write a national number with or without its dots and dash."""
    if value is None:
        return None
    return (re.sub(r"[\s.\-]", "", value).lstrip("0") if key == NATIONAL_ID else value).lower() or None


def name_form(name: str | None) -> tuple[str, ...]:
    """A name's words whatever their order, case and accents: "PEÑA, José" is "Jose Peña"."""
    return tuple(sorted(word for word in _WORD.findall(fold(name or "").replace("'", "")) if word not in _PARTICLES))


def names_differ(one: str | None, other: str | None) -> bool:
    """True for two people; false for one name shortened, reordered or mistyped. Siblings differ."""
    if one is None or other is None or one == other:
        return False
    from rapidfuzz.distance import OSA

    def is_in(word: str, name: tuple[str, ...]) -> bool:
        slips = 1 if len(word) > 3 else 0
        return any(
            OSA.distance(word, part) <= slips or (min(len(word), len(part)) == 1 and word[0] == part[0])
            for part in name
        )

    shorter, longer = sorted((name_form(one), name_form(other)), key=len)
    return not all(is_in(word, longer) for word in shorter)


def id_keys(roster: Roster) -> list[str]:
    """The columns that identify a student, strongest first."""
    return [key for key in ("student_id", *roster.keys_under(OTHER_ID), "email") if key in roster.columns]


class _Side:
    """One roster's ids and names, ready to compare."""

    def __init__(self, roster: Roster, keys: list[str]) -> None:
        self.written = {key: roster.texts(key).tolist() for key in ("student_id", NATIONAL_ID, *keys)}
        self.ids = {key: [id_form(key, value) for value in values] for key, values in self.written.items()}
        self.names = roster.texts("name").tolist()
        self.groups = roster.texts("group").tolist()
        self.births = roster.texts("birth_date").tolist()

    def code(self, row: int) -> str | None:
        """The school's own code; not a national id that only stands in for one."""
        national = self.ids[NATIONAL_ID][row]
        borrowed = national is not None and id_form(NATIONAL_ID, self.ids["student_id"][row]) == national
        return None if borrowed else self.ids["student_id"][row]

    def label(self, row: int) -> str:
        return self.names[row] or next((values[row] for values in self.written.values() if values[row]), "")


class _Linker:
    def __init__(self, incoming: Roster, known: Roster) -> None:
        self.keys = [key for key in id_keys(incoming) if key in known.columns]
        self.new, self.old = _Side(incoming, self.keys), _Side(known, self.keys)
        self.matches = np.full(incoming.size, -1, np.intp)
        self.proposals: dict[int, int] = {}
        self.conflicts: list[Conflict] = []
        self.index: dict[tuple[str, str], list[int]] = {}

    def remember(self, row: int, student: int) -> None:
        """From now on the ids in this row of the known roster lead to `student`."""
        for key in self.keys:
            if (value := self.old.ids[key][row]) and student not in self.index.setdefault((key, value), [])[
                :_MOST_ALIKE
            ]:
                self.index[key, value].append(student)

    def _are_two(self, row: int, other: int) -> bool:
        """Whether their codes or national ids show two students. Zeros that Excel dropped do not."""
        pairs = (
            (self.new.code(row), self.old.code(other)),
            (self.new.ids[NATIONAL_ID][row], self.old.ids[NATIONAL_ID][other]),
        )
        return next((ours.lstrip("0") != theirs.lstrip("0") for ours, theirs in pairs if ours and theirs), False)

    def _conflict(self, code: str, row: int, other: int, key: str) -> None:
        values = {"name": self.new.label(row), "other": self.old.label(other), "id": self.new.written[key][row]}
        self.conflicts.append(Conflict(row, message(code, **values)))

    def match_by_id(self, row: int) -> None:
        hits = [(key, rows) for key in self.keys if (rows := self.index.get((key, self.new.ids[key][row] or "")))]
        for key, rows in hits:
            same = [
                other for other in rows[:_MOST_ALIKE] if not names_differ(self.new.names[row], self.old.names[other])
            ]
            same = [other for other in same if key == "student_id" or not self._are_two(row, other)]
            exact = [other for other in same if self.old.names[other] == self.new.names[row]]
            if len(same) == 1 or len(exact) == 1:
                self.matches[row] = found = (exact or same)[0]
                for other_key, others in hits:
                    if found not in others:
                        self._conflict("link_ids_disagree", row, others[0], other_key)
                return
        # Brothers and sisters may share an e-mail address.
        if hits and not (hits[0][0] == "email" and self._are_two(row, hits[0][1][0])):
            self._conflict("link_id_taken", row, hits[0][1][0], hits[0][0])

    def match_without_zeros(self) -> None:
        """Excel turns 0017 into 17. With the same name that is a match; with no name to compare, a proposal."""
        unpadded: dict[str, list[int]] = defaultdict(list)
        for other, code in enumerate(self.old.ids["student_id"]):
            if code and code.isdigit():
                unpadded[code.lstrip("0")].append(other)
        for row in np.flatnonzero(self.matches < 0).tolist() if unpadded else ():
            code = self.new.ids["student_id"][row]
            others = unpadded.get(code.lstrip("0"), []) if code else []
            if len(others) == 1 and ("student_id", code) not in self.index:
                names = self.new.names[row], self.old.names[others[0]]
                if None in names:
                    self.proposals[row] = others[0]
                elif not names_differ(*names):
                    self.matches[row] = others[0]

    def propose_by_name(self, periods: list[object]) -> None:
        """Namesakes are paired by birth date and group, and in order where nothing else tells them apart."""
        waiting: dict[tuple[object, tuple[str, ...]], list[int]] = defaultdict(list)
        for row in np.flatnonzero(self.matches < 0).tolist():
            if row not in self.proposals and (name := name_form(self.new.names[row])):
                waiting[periods[row], name].append(row)
        if not waiting:
            return
        namesakes: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for other, written in enumerate(self.old.names):
            namesakes[name_form(written)].append(other)
        taken = set(zip(periods, self.matches.tolist(), strict=True))
        for (period, name), rows in waiting.items():
            self._pair(rows, [other for other in namesakes.get(name, ()) if (period, other) not in taken])

    def _pair(self, rows: list[int], free: list[int]) -> None:
        def may_be(row: int, other: int) -> bool:
            births = self.new.births[row], self.old.births[other]
            return not self._are_two(row, other) and (None in births or births[0] == births[1])

        by_group: dict[str | None, list[int]] = defaultdict(list)
        for other in free:
            by_group[self.old.groups[other]].append(other)
        for row in rows:
            classmates = by_group[self.new.groups[row]]
            if possible := [other for other in classmates[:_MOST_ALIKE] if may_be(row, other)]:
                self.proposals[row] = possible[0]
                classmates.remove(possible[0])
                if len(possible) > 1:
                    self.conflicts.append(Conflict(row, message("link_namesakes_in_order", name=self.new.label(row))))
        rest = [other for classmates in by_group.values() for other in classmates][:_MOST_ALIKE]
        unpaired = [row for row in rows if row not in self.proposals]
        for row in unpaired:
            possible = [other for other in rest if may_be(row, other)]
            if len(possible) == 1 and sum(may_be(rival, possible[0]) for rival in unpaired[:_MOST_ALIKE]) <= 1:
                self.proposals[row] = possible[0]
                rest.remove(possible[0])
            elif possible:
                self.conflicts.append(Conflict(row, message("link_namesakes", name=self.new.label(row))))


def link(incoming: Roster, known: Roster) -> Links:
    """`known` has one row a student. `incoming` may have one for each of a student's terms."""
    linker = _Linker(incoming, known)
    for row in range(known.size):
        linker.remember(row, row)
    for row in range(incoming.size if linker.index else 0):
        linker.match_by_id(row)
    linker.match_without_zeros()
    linker.propose_by_name(periods_of(incoming).tolist())
    return Links(linker.matches, linker.proposals, linker.conflicts)


def link_within(roster: Roster) -> Links:
    """Matches each row to the first row with the same id, which may be itself. A row without an id has no match."""
    linker = _Linker(roster, roster)
    for row in range(roster.size):
        linker.match_by_id(row)
        if linker.matches[row] < 0 and any(linker.new.ids[key][row] for key in linker.keys):
            linker.matches[row] = row
        linker.remember(row, int(linker.matches[row]))
    return Links(linker.matches, {}, linker.conflicts)
