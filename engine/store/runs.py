"""A whole school's facts, a run of students at a time, so that the memory in use does not grow with the school."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from engine.core.facts import Facts
from engine.store.buckets import BUCKET
from engine.store.packing import Held

RUN = 128  # buckets
MOST_KEPT = 4  # runs; a larger school is read again on each pass


@dataclass(frozen=True)
class _FactsOf:
    runs: "Runs"

    def __iter__(self) -> Iterator[Facts]:
        return (held.facts for held in self.runs)


class Runs:
    """Each is a range of whole buckets, with a number for every student that they have room for."""

    def __init__(self, students: list[range], read: Callable[[range], Held]) -> None:
        self._students, self._read = students, read
        self._kept: dict[range, Held] = {}

    @classmethod
    def up_to(cls, last_student: int, read: Callable[[range], Held]) -> "Runs":
        end, step = (last_student // BUCKET + 1) * BUCKET, RUN * BUCKET
        return cls([range(start, min(start + step, end)) for start in range(0, end, step)], read)

    def __len__(self) -> int:
        return len(self._students)

    def __iter__(self) -> Iterator[Held]:
        return map(self._held, self._students)

    @property
    def facts(self) -> Iterable[Facts]:
        return _FactsOf(self)

    def map(self, change: Callable[[Held], Held]) -> "Runs":
        return Runs(self._students, lambda students: change(self._held(students)))

    def rewrite(self, write: Callable[[Held], Held]) -> None:
        """`write` changes what `read` reads, and gives the run as it then is."""
        for students in self._students:
            self._keep(students, write(self._held(students)))

    def _held(self, students: range) -> Held:
        return self._kept.get(students) or self._keep(students, self._read(students))

    def _keep(self, students: range, held: Held) -> Held:
        if len(self) <= MOST_KEPT:
            self._kept[students] = held
        return held
