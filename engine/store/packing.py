"""Facts as stored: for each bucket of students, each table's columns as compressed arrays."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from engine.core.combining import in_one_spelling
from engine.core.facts import TABLES, Days, Facts, table, term_keys, terms_in
from engine.core.roster import Roster, is_known, stacked
from engine.core.settings import Term
from engine.store.buckets import BUCKET, compressed

EARLIEST, LATEST = Term(0, 0), Term(9999, 0)
SAMPLED = 32  # texts; if none of them repeats, the column holds names or ids
PARTS = ("days", *TABLES)
Packed = tuple[int, str, bytes]  # a bucket, one of PARTS, and its content


class Held(NamedTuple):
    """Facts, and the workspace's student for each of their numbers, in rising order."""

    students: NDArray[np.int64]
    facts: Facts

    def numbers_of(self, students: ArrayLike) -> NDArray[np.intp]:
        return np.searchsorted(self.students, students)

    @property
    def listed(self) -> Collection[int]:
        """The students, as a range where none is left out, which is quicker to ask the database about."""
        is_unbroken = len(self.students) and self.students[-1] - self.students[0] == len(self.students) - 1
        return range(int(self.students[0]), int(self.students[-1]) + 1) if is_unbroken else self.students.tolist()

    def only(self, students: Iterable[int]) -> "Held":
        return self.where(np.isin(self.students, np.fromiter(students, np.int64)))

    def where(self, kept: NDArray[np.bool_]) -> "Held":
        return self if kept.all() else Held(self.students[kept], self.facts.of_students(np.flatnonzero(kept)))

    def spread(self, students: NDArray[np.int64]) -> Facts:
        """On the numbering of more students."""
        if np.array_equal(students, self.students):
            return self.facts
        return self.facts.renumbered(np.searchsorted(students, self.students), len(students))

    def named(self, first: Term = EARLIEST, last: Term = LATEST) -> NDArray[np.int64]:
        """The students who have any fact in these terms."""
        lowest, highest, days = term_keys(*first), term_keys(*last), self.facts.days
        day_terms = term_keys(days.years, days.terms)
        found = days.where((day_terms >= lowest) & (day_terms <= highest)).presence.max(axis=1, initial=0) > 0
        for frame in self.facts.filled.values():
            terms = terms_in(frame)
            found[frame["student"].to_numpy()[(terms >= lowest) & (terms <= highest)]] = True
        return self.students[found]

    def terms(self) -> list[Term]:
        return self.facts.terms()


class _Column(msgspec.Struct, array_like=True, gc=False):
    kind: str  # numpy's name for the type, with its byte order
    content: bytes  # a single value where every row has it
    texts: list[str] | None = None  # what the numbers stand for

    def array(self, size: int) -> NDArray[Any]:
        values = np.frombuffer(self.content, self.kind)
        return values if len(values) == size else values.repeat(size)


class _Values(msgspec.Struct, array_like=True, gc=False):
    numbers: _Column | None
    texts: list[str | None] | None = None


class _Table(msgspec.Struct, array_like=True, gc=False):
    size: int
    columns: dict[str, _Column]
    values: dict[str, _Values] = {}  # beside the records


_decode = msgspec.msgpack.Decoder(_Table).decode


def students_of(buckets: Iterable[int]) -> NDArray[np.int64]:
    return (np.array(sorted(buckets), dtype=np.int64)[:, None] * BUCKET + np.arange(BUCKET)).ravel()


def packed(held: Held, parts: Collection[str] = PARTS) -> Iterator[Packed]:
    """A bucket's content names nothing of another bucket's students, so erasing one student rewrites one bucket."""
    for name, frame in held.facts.filled.items():
        if name in parts:
            values = held.facts.values if name == "records" else Roster(0, {})
            yield from ((bucket, name, content) for bucket, content in _packed_table(held.students, frame, values))
    if "days" in parts and len(held.facts.days.dates):
        yield from ((bucket, "days", content) for bucket, content in _packed_days(held.students, held.facts.days))


def _stretches(buckets: NDArray[np.int64]) -> Iterator[tuple[int, slice]]:
    edges = [*np.flatnonzero(np.diff(buckets, prepend=-1)).tolist(), len(buckets)]
    return ((int(buckets[start]), slice(start, end)) for start, end in pairwise(edges))


def _packed_table(students: NDArray[np.int64], frame: pd.DataFrame, values: Roster) -> Iterator[tuple[int, bytes]]:
    buckets, places = np.divmod(students[frame["student"].to_numpy()], BUCKET)
    order = np.argsort(buckets, kind="stable")
    arrays, texts = {"student": places.astype(np.uint8)}, {}
    for key in frame.columns.drop("student"):
        column = frame[key].array
        if isinstance(column, pd.Categorical):
            arrays[key], texts[key] = column.codes, column.categories.to_numpy()
        else:
            arrays[key] = np.asarray(column)
    for bucket, stretch in _stretches(buckets[order]):
        rows = order[stretch]
        columns = {key: _column(array[rows], texts.get(key)) for key, array in arrays.items()}
        own = {key: column[rows] for key, column in values.columns.items()}
        given = {
            key: _Values(None, column.tolist()) if column.dtype == object else _Values(_column(column))
            for key, column in own.items()
            if is_known(column).any()
        }
        yield bucket, compressed(_Table(len(rows), columns, given))


def _column(array: NDArray[Any], texts: NDArray[Any] | None = None) -> _Column:
    used = None
    if texts is not None:
        present = np.bincount(array) > 0
        used = texts[: len(present)][present].tolist()
        array = (np.cumsum(present) - 1).astype(np.min_scalar_type(len(used)))[array]
    content, first = array.tobytes(), array[:1].tobytes()
    return _Column(array.dtype.str, first if content == first * array.size else content, used)


def _packed_days(students: NDArray[np.int64], days: Days) -> Iterator[tuple[int, bytes]]:
    for bucket, stretch in _stretches(students // BUCKET):
        block = days.presence[stretch]
        if not (kept := block.max(axis=0) > 0).any():
            continue
        presence = np.zeros((BUCKET, len(kept)), np.uint8)
        presence[students[stretch] % BUCKET] = block
        own = Days(days.dates, days.years, days.terms, presence).where(kept)
        columns = {"dates": own.dates, "years": own.years, "terms": own.terms, "presence": own.presence.ravel()}
        yield bucket, compressed(_Table(len(own.dates), {key: _column(array) for key, array in columns.items()}))


def unpacked(rows: Iterable[Packed], buckets: Collection[int]) -> Held:
    """With a number for every student that `buckets` have room for."""
    starts = {bucket: at * BUCKET for at, bucket in enumerate(sorted(buckets))}
    found: dict[str, list[tuple[int, _Table]]] = defaultdict(list)
    for bucket, part, content in sorted(rows):
        found[part].append((starts[bucket], _decode(zlib.decompress(content))))
    size = len(starts) * BUCKET
    parts: dict[str, Any] = {}
    if "records" in found:
        parts["values"] = stacked([_values(stored) for _, stored in found["records"]])
    for name in list(found):
        parts[name] = _days(found.pop(name), size) if name == "days" else _frame(name, found.pop(name))
    return Held(students_of(buckets), Facts.none(size).with_tables(parts))


def _values(stored: _Table) -> Roster:
    columns = {
        key: _shared(each.texts or []) if each.numbers is None else each.numbers.array(stored.size).copy()
        for key, each in stored.values.items()
    }
    return Roster(stored.size, columns)


def _shared(texts: list[str | None]) -> NDArray[np.object_]:
    """One object for a group's name, and not one for each of its students."""
    seen: dict[str | None, Any] = {}
    is_repetitive = len(set(texts[:SAMPLED])) < SAMPLED
    return np.array(list(map(seen.setdefault, texts, texts)) if is_repetitive else texts, dtype=object)


def _frame(name: str, tables: Sequence[tuple[int, _Table]]) -> pd.DataFrame:
    columns: dict[str, Any] = {}
    for key, first in tables[0][1].columns.items():
        arrays = [stored.columns[key].array(stored.size) for _, stored in tables]
        if key == "student":
            arrays = [array.astype(np.int32) + start for array, (start, _) in zip(arrays, tables, strict=True)]
        if first.texts is None:
            columns[key] = np.concatenate(arrays)
        else:
            # An import respells only the buckets that it touches.
            texts = [stored.columns[key].texts or [] for _, stored in tables]
            columns[key] = in_one_spelling(list(zip(arrays, texts, strict=True)))
    return table(name, **columns)


def _days(tables: Sequence[tuple[int, _Table]], size: int) -> Days:
    own_dates = [stored.columns["dates"].array(stored.size) for _, stored in tables]
    dates = np.unique(np.concatenate(own_dates))
    years, terms = np.zeros((2, len(dates)), np.int16)
    days = Days(dates, years, terms, np.zeros((size, len(dates)), np.uint8))
    for (start, stored), own in zip(tables, own_dates, strict=True):
        places = slice(None) if len(own) == len(dates) else np.searchsorted(dates, own)
        days.years[places] = stored.columns["years"].array(stored.size)
        days.terms[places] = stored.columns["terms"].array(stored.size)
        presence = stored.columns["presence"].array(BUCKET * stored.size)
        days.presence[start : start + BUCKET, places] = presence.reshape(BUCKET, stored.size)
    return days
