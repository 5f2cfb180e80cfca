"""The rows that a model learns from, and how they become a method's matrix."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.core.fields import is_mark
from engine.core.messages import RumboError
from engine.core.roster import Numbers, Roster
from engine.core.scales import Scale
from engine.learning.encoding import learn_inputs
from engine.learning.evaluation.splits import FEWEST_OF_EACH, FEWEST_STUDENTS, student_numbers
from engine.learning.selection import Selection, select_columns
from engine.scoring.directions import risk_direction
from engine.scoring.inputs import POINTS, Input
from engine.scoring.starter import load_starter
from engine.scoring.trained import with_points

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Examples:
    roster: Roster  # completed
    keys: list[str]  # the columns that may be inputs
    left: Numbers
    students: NDArray[np.intp]
    scale: Scale | None = None

    def with_keys(self, keys: list[str]) -> "Examples":
        return replace(self, keys=keys)

    def take(self, rows: Rows, with_starter: bool = False) -> Roster:
        """Only the columns that inputs may read."""
        columns = {key: self.roster.columns[key] for key in self.keys} | (self._points if with_starter else {})
        return Roster(self.roster.size, columns).take(rows)

    @cached_property
    def _points(self) -> dict[str, Numbers]:
        scored = with_points(self.roster, load_starter(), self.keys, self.scale)
        return {key: scored.numbers(key) for key in scored.keys_under(POINTS)}

    def inputs(self, rows: Rows, with_starter: bool = False) -> list[Input]:
        """Learned from these rows. The starter's points come last."""
        roster = self.take(rows, with_starter)
        if not (inputs := learn_inputs(roster, self.keys, self.students[rows])):
            raise RumboError("nothing_to_learn_from")
        signs = [item.key for item in inputs if item.is_plain and POINTS + item.key in roster.columns]
        return inputs + [Input(key, points=True, fill=0.0) for key in signs if np.ptp(roster.numbers(POINTS + key)) > 0]

    def directions(self, inputs: Sequence[Input], rows: Rows) -> tuple[int, ...]:
        """For each input but the starter's points."""
        marks = self.scale.direction if self.scale else self._mark_direction(rows)
        return tuple(0 if item.levels else risk_direction(item.key, marks) for item in inputs if not item.points)

    def _mark_direction(self, rows: Rows) -> int:
        """Without a scale, the better marks are taken to be those of the students who stayed."""
        marks = self.roster.matrix(filter(is_mark, self.keys))[rows]
        stayed = self.left[rows] == 0
        if not (marked := ~np.isnan(marks).all(axis=1)).any():
            return 0
        return int(np.sign(np.nanmean(marks[marked], axis=1) @ (stayed[marked] - stayed[marked].mean())))


def categorical_places(inputs: Sequence[Input]) -> tuple[int, ...]:
    return tuple(place for place, item in enumerate(inputs) if item.categorical)


def make_examples(
    roster: Roster,
    left: Numbers,
    scale: Scale | None,
    ignore: Collection[str] = (),
    keep: Collection[str] = (),
    headers: Mapping[str, str] | None = None,
    derived: Collection[str] = (),
) -> tuple[Examples, Selection]:
    """The rows with an outcome, in order of student and term."""
    labelled = np.flatnonzero(~np.isnan(left))
    roster, left = roster.take(labelled), left[labelled]
    students = student_numbers(roster)
    require_enough(left, students)
    selection = select_columns(roster, left, scale, students, ignore, keep, headers, derived)
    order = np.lexsort((roster.numbers("term"), roster.numbers("year"), students))
    del roster  # a large school's copies are hundreds of megabytes each
    selection = replace(selection, roster=selection.roster.take(order))
    return Examples(selection.roster, selection.keys, left[order], students[order], scale), selection


def require_enough(left: Numbers, students: NDArray[np.intp]) -> None:
    everyone, leavers = len(np.unique(students)), len(np.unique(students[left == 1]))
    if everyone < FEWEST_STUDENTS or leavers < FEWEST_OF_EACH:
        needs = {"students_needed": FEWEST_STUDENTS, "leavers_needed": FEWEST_OF_EACH}
        raise RumboError("too_few_outcomes", students=everyone, leavers=leavers, **needs)
    if (stayers := len(np.unique(students[left == 0]))) < FEWEST_OF_EACH:
        raise RumboError("too_few_stayers", stayers=stayers, needed=FEWEST_OF_EACH)
