"""Searching, filtering and sorting a term's students, fast enough to follow each key and each edit."""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from operator import attrgetter, itemgetter
from typing import Any, Generic, TypeVar

import msgspec

from engine.core.listed import Row
from engine.core.results import Reason
from engine.core.text import fold, natural_order

Listed = TypeVar("Listed", bound=Any)
SortKey = Callable[[Any], Any]  # None sorts last either way
_LEVELS = {"low": 0, "unknown": 1, "watch": 2, "high": 3}
_CHANGES = {"better": 0, "steady": 1, "worse": 2}
MOST_PATCHED = 200  # past this many rows, sorting anew is quicker


@dataclass(frozen=True)
class Filter:
    search: str = ""
    group: str | None = None
    level: str | None = None
    behaviour_class: str | None = None
    change: str | None = None
    unusual: bool = False
    among: Collection[int] | None = None  # students


def main_reason(row: Row) -> Reason | None:
    return msgspec.json.decode(row.reason, type=Reason) if row.reason else None


def level(row: Row) -> str:
    """The risk, with "watch" between low and high. A risk that staff set stands as it is."""
    return "watch" if row.watch and row.risk != "high" and not row.overridden else row.risk


class Listing(Generic[Listed]):
    """Of any rows that have a student, a name, a code and a group."""

    def __init__(self, rows: Iterable[Listed]) -> None:
        self.by_student: dict[int, Listed] = {row.student: row for row in rows}
        self._group_sizes = Counter(map(attrgetter("group"), self.by_student.values()))
        self._orders: dict[str, tuple[list[Listed], list[Listed]]] = {}  # those with a value, rising, and the rest

    def __len__(self) -> int:
        return len(self.by_student)

    @property
    def rows(self) -> list[Listed]:
        return list(self.by_student.values())

    @property
    def groups(self) -> list[str]:
        return sorted((+self._group_sizes).keys() - {""}, key=natural_order)

    def replace(self, students: Collection[int], rows: Iterable[Listed]) -> None:
        """`rows` are those of `students` who are still listed."""
        if len(students) > MOST_PATCHED:
            self._orders.clear()
        for student in students:
            if old := self.by_student.get(student):
                self._remove(old)
        for row in rows:
            self._add(row)

    def view(self, wanted: Filter, by: str = "", descending: bool = False) -> list[Listed]:
        """`by` is a field to sort by. Every word of the search must be in the name or id, in any order."""
        found = self._sorted(by, descending) if by else self.rows
        if (among := wanted.among) is not None:
            found = [row for row in found if row.student in among]
        for field in ("group", "behaviour_class", "change", "unusual"):
            if value := getattr(wanted, field):
                found = [row for row in found if getattr(row, field) == value]
        if wanted.level:
            found = [row for row in found if level(row) == wanted.level]
        for word in fold(wanted.search).replace(",", " ").split():
            searched = self._searched
            found = [row for row in found if word in searched[row.student]]
        return found

    @cached_property
    def _searched(self) -> dict[int, str]:
        return dict(zip(self.by_student, _searched(self.by_student.values()), strict=False))

    def _sorted(self, by: str, descending: bool) -> list[Listed]:
        if by not in self._orders:
            rows = sorted(self.by_student.values(), key=attrgetter("student"))
            keys = list(map(self._key(by), rows))
            known = sorted((at for at, key in enumerate(keys) if key is not None), key=keys.__getitem__)
            self._orders[by] = [rows[at] for at in known], [rows[at] for at, key in enumerate(keys) if key is None]
        rising, rest = self._orders[by]
        found = rising[:: -1 if descending else 1]
        found += rest
        return found

    def _key(self, by: str) -> SortKey:
        group_order = cache(natural_order)
        special: dict[str, SortKey] = {
            "name": lambda row: self._searched[row.student],
            "risk": lambda row: 10_000 * row.asked + 1000 * _LEVELS[level(row)] + (row.score or 0),
            "change": lambda row: _CHANGES.get(row.change),
            "group": lambda row: group_order(row.group) if row.group else None,
            "code": lambda row: row.code.rjust(24) if row.code else None,
        }
        return special.get(by, attrgetter(by))

    def _place(self, by: str, row: Listed) -> tuple[list[Listed], SortKey]:
        """The half of an order where a row belongs, and the key that the half rises by."""
        key, (rising, rest) = self._key(by), self._orders[by]
        return (rest, attrgetter("student")) if key(row) is None else (rising, lambda each: (key(each), each.student))

    def _remove(self, row: Listed) -> None:
        for by in self._orders:
            rows, key = self._place(by, row)
            del rows[bisect_left(rows, key(row), key=key)]
        self._group_sizes[row.group] -= 1
        del self.by_student[row.student]

    def _add(self, row: Listed) -> None:
        self.by_student[row.student] = row
        self._group_sizes[row.group] += 1
        if "_searched" in vars(self):
            self._searched[row.student] = fold(_name_and_code(row))
        for by in self._orders:
            rows, key = self._place(by, row)
            insort(rows, row, key=key)


def by_group_and_name(rows: Collection[Listed]) -> list[Listed]:
    """Those with no group first."""
    groups: dict[str, list[Listed]] = {name: [] for name in sorted({row.group for row in rows}, key=natural_order)}
    for _name, row in sorted(zip(_searched(rows), rows, strict=False), key=itemgetter(0)):
        groups[row.group].append(row)
    return [row for members in groups.values() for row in members]


def _searched(rows: Iterable[Any]) -> list[str]:
    """One call for all rows is many times faster than one each."""
    return fold("\0".join(map(_name_and_code, rows))).split("\0")


def _name_and_code(row: Any) -> str:
    return f"{row.name} {row.code}".replace("\0", "")
