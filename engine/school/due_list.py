"""The students who need something now, the most pressing first. An edit moves only its own student."""

import heapq
from bisect import bisect_left, insort
from collections.abc import Callable, Iterable
from itertools import islice, takewhile
from operator import attrgetter

from engine.core.listed import Row
from engine.school.causes import NEVER_WAITING, WATCHED, Due

_URGENCY = attrgetter("urgency")


class DueList:
    def __init__(self, dues: Iterable[Due]) -> None:
        self._by_student: dict[int, Due] = {}
        self._pressing: list[Due] = []
        self._watched: list[Due] = []
        for due in sorted(dues, key=_URGENCY):
            self._by_student[due.row.student] = due
            self._list_for(due).append(due)

    def replace(self, students: Iterable[int], dues: Iterable[Due]) -> None:
        """`dues` are those of `students` who still need something."""
        for student in students:
            if old := self._by_student.pop(student, None):
                listed = self._list_for(old)
                del listed[bisect_left(listed, old.urgency, key=_URGENCY)]
        for due in dues:
            self._by_student[due.student] = due
            insort(self._list_for(due), due, key=_URGENCY)

    def shared_out(self, free: int, is_wanted: Callable[[Row], bool] | None) -> tuple[list[Due], list[Due], list[Due]]:
        """Those to see in so many free places, those who wait, and those to watch."""
        pressing, watched = (
            [due for due in listed if is_wanted(due.row)] if is_wanted else listed
            for listed in (self._pressing, self._watched)
        )
        # However many answers call for a talk, half of the week is left for those whose records do.
        unable_to_wait = sum(1 for _ in takewhile(lambda due: due.causes[0] in NEVER_WAITING, pressing))
        room = max(free, unable_to_wait + free // 2)
        seen = list(islice(heapq.merge(pressing, watched, key=_URGENCY), room))
        return seen, pressing[sum(due.causes[0] not in WATCHED for due in seen) :], watched[:]

    def _list_for(self, due: Due) -> list[Due]:
        return self._watched if due.causes[0] in WATCHED else self._pressing
