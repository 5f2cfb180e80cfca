"""Students are stored a few hundred to a row: a school then loads as arrays, and one student's change stays small."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable

import msgspec

BUCKET = 256  # students; part of the format
CHOSEN = "(SELECT value FROM json_each(?))"


def chosen(numbers: Iterable[int]) -> str:
    """The parameter for CHOSEN."""
    return msgspec.json.encode(list(numbers)).decode()


def among(column: str, students: Collection[int] | None) -> tuple[str, tuple[int | str, ...]]:
    """A condition and its parameters. None is everyone."""
    if students is None:
        return "1", ()
    if isinstance(students, range):
        return f"{column} BETWEEN ? AND ?", (students.start, students.stop - 1)
    return f"{column} IN {CHOSEN}", (chosen(students),)


def buckets_of(students: Iterable[int]) -> Collection[int]:
    if isinstance(students, range):
        return range(students.start // BUCKET, -(-students.stop // BUCKET))
    return by_bucket(students).keys()


def by_bucket(students: Iterable[int]) -> dict[int, list[int]]:
    found = defaultdict(list)
    for student in students:
        found[student // BUCKET].append(student)
    return dict(sorted(found.items()))


def compressed(content: object) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(content), 1)
