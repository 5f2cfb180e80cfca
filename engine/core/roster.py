"""The table that every part of the engine passes around: one row a student and term, one array a column."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]  # NaN where missing
Texts = NDArray[np.object_]  # None where missing
Flags = NDArray[np.bool_]
Value = float | str


def is_known(column: NDArray[Any]) -> Flags:
    return np.not_equal(column, np.array(None)) if column.dtype == object else ~np.isnan(column)


def column_of(values: Sequence[Value | None]) -> NDArray[Any]:
    """Numbers if every known value is one, else text."""
    kinds = set(map(type, values)) - {type(None)}
    if str not in kinds:
        return np.array(values, dtype=np.float64)
    if len(kinds) > 1:
        values = [value if value is None or isinstance(value, str) else f"{value:.15g}" for value in values]
    return np.array(values, dtype=object)


@dataclass(frozen=True)
class Roster:
    """Columns are named by the keys of `engine.core.fields`. An absent column reads as all missing."""

    size: int
    columns: dict[str, NDArray[Any]]
    students: NDArray[np.integer] | None = None  # where a student may have several rows, a number that they share

    @classmethod
    def from_rows(cls, rows: Sequence[Mapping[str, Value | None]]) -> "Roster":
        keys = dict.fromkeys(key for layout in dict.fromkeys(map(tuple, rows)) for key in layout)
        return cls(len(rows), {key: column_of([row.get(key) for row in rows]) for key in keys})

    def rows(self) -> list[dict[str, Value]]:
        """Each row's known values."""
        if not self.columns:
            return [{} for _ in range(self.size)]
        cells = zip(*(column.tolist() for column in self.columns.values()), strict=True)
        keys = list(self.columns)
        return [
            {key: value for key, value in zip(keys, row, strict=True) if value is not None and value == value}
            for row in cells
        ]

    def numbers(self, key: str) -> Numbers:
        column = self.columns.get(key)
        return np.full(self.size, np.nan) if column is None else np.asarray(column, dtype=np.float64)

    def texts(self, key: str) -> Texts:
        column = self.columns.get(key)
        return column if column is not None and column.dtype == object else np.full(self.size, None, dtype=object)

    def matrix(self, keys: Iterable[str]) -> Numbers:
        """Numeric columns side by side."""
        columns = [self.numbers(key) for key in keys]
        return np.column_stack(columns) if columns else np.empty((self.size, 0))

    def student_numbers(self) -> NDArray[np.integer]:
        return np.arange(self.size) if self.students is None else self.students

    def keys_under(self, prefix: str) -> list[str]:
        return sorted(key for key in self.columns if key.startswith(prefix))

    def take(self, positions: Sequence[int] | NDArray[np.integer]) -> "Roster":
        index = np.asarray(positions, dtype=np.intp)
        columns = {key: column[index] for key, column in self.columns.items()}
        return Roster(len(index), columns, None if self.students is None else self.students[index])

    def without(self, keys: Collection[str]) -> "Roster":
        columns = {key: column for key, column in self.columns.items() if key not in keys}
        return Roster(self.size, columns, self.students)

    def with_columns(self, columns: Mapping[str, NDArray[Any]]) -> "Roster":
        return Roster(self.size, {**self.columns, **columns}, self.students)


def stacked(rosters: Sequence[Roster]) -> Roster:
    """One under another. A column that is text in any of them is text."""
    if len(rosters) == 1:
        return rosters[0]
    ends = np.cumsum([roster.size for roster in rosters]).tolist()
    size, columns = ends[-1] if ends else 0, {}
    for key in dict.fromkeys(key for roster in rosters for key in roster.columns):
        parts = [(end, roster.columns[key]) for roster, end in zip(rosters, ends, strict=True) if key in roster.columns]
        is_text = any(part.dtype == object for _, part in parts)
        columns[key] = np.full(size, None if is_text else np.nan)
        for end, part in parts:
            columns[key][end - len(part) : end] = _as_texts(part) if is_text else part
    return Roster(size, columns)


def _as_texts(column: NDArray[Any]) -> Texts:
    if column.dtype == object:
        return column
    return np.array([f"{value:.15g}" if value == value else None for value in column.tolist()], dtype=object)


def blank_like(column: NDArray[Any]) -> NDArray[Any]:
    return np.array(None if column.dtype == object else np.nan)


def last_known(column: NDArray[Any], starts: NDArray[np.integer], ends: NDArray[np.integer]) -> NDArray[Any]:
    """For each stretch of rows from a start up to an end, its last value that is not missing."""
    newest = np.maximum.accumulate(np.where(is_known(column), np.arange(len(column)), -1))
    found = np.append(-1, newest)[ends]
    return np.where(found >= starts, column[found], blank_like(column))
