"""Searching, filtering and sorting a term's students, fast enough to follow each key."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec

from engine.results import Reason
from engine.store.results import Row
from engine.text import fold, natural_order

_RISK_ORDER = {"low": 0, "unknown": 1, "high": 2}


@dataclass(frozen=True)
class Filter:
    search: str = ""
    group: str | None = None
    risk: str | None = None
    behaviour_class: str | None = None
    unusual: bool = False


def main_reason(row: Row) -> Reason | None:
    return msgspec.json.decode(row.reason, type=Reason) if row.reason else None


class Listing:
    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self.groups = sorted({row.group for row in rows} - {""}, key=natural_order)
        self.risks = Counter(row.risk for row in rows)
        # One call for all rows is many times faster than one each.
        self._searched = fold("\0".join(f"{row.name} {row.code}".replace("\0", "") for row in rows)).split("\0")
        self._orders: dict[tuple[str, bool], list[int]] = {}

    def view(self, wanted: Filter, by: str = "risk", descending: bool = True) -> list[Row]:
        """`by` is a field of Row. Every word of the search must be in the name or id, in any order."""
        rows, searched, shown = self.rows, self._searched, self._order(by, descending)
        for word in fold(wanted.search).replace(",", " ").split():
            shown = [at for at in shown if word in searched[at]]
        for field in ("group", "risk", "behaviour_class", "unusual"):
            if value := getattr(wanted, field):
                place = Row._fields.index(field)
                shown = [at for at in shown if rows[at][place] == value]
        return [rows[at] for at in shown]

    def _order(self, by: str, descending: bool) -> list[int]:
        if (by, descending) not in self._orders:
            keys = self._keys(by)
            known = sorted(
                (at for at, key in enumerate(keys) if key is not None), key=keys.__getitem__, reverse=descending
            )
            self._orders[by, descending] = known + [at for at, key in enumerate(keys) if key is None]
        return self._orders[by, descending]

    def _keys(self, by: str) -> list[Any]:
        """None sorts last either way."""
        if by == "name":
            return self._searched[: len(self.rows)]
        groups = {group: rank for rank, group in enumerate(self.groups)}
        special: dict[str, Callable[[Row], Any]] = {
            "risk": lambda row: 10_000 * row.asked + 1000 * _RISK_ORDER[row.risk] + (row.score or 0),
            "group": lambda row: groups.get(row.group),
            "code": lambda row: row.code.rjust(24) if row.code else None,
        }
        place = Row._fields.index(by)
        return list(map(special[by], self.rows)) if by in special else [row[place] for row in self.rows]
