"""The one way from facts to a student's state. It reads nothing later than the date that it is asked for."""

import datetime
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engine.core.coverage import Coverage
from engine.core.facts import FINAL, NO_DATE, UNSAID, Dates, Facts
from engine.core.fields import COURSE_COUNTS, MARK
from engine.core.moments import until
from engine.core.roster import Flags, Roster, blank_like, is_known, last_known, stacked
from engine.core.scales import Scale
from engine.core.settings import Term
from engine.core.spellings import most_careful, with_subjects_as
from engine.core.stages import SCALE, with_scales
from engine.features.derived import first_known
from engine.features.state.attendance import Attendance, Enrolled
from engine.features.state.covering import covered, group_forms
from engine.features.state.incidents import Incidents
from engine.features.state.marks import MOST_SUBJECT_CELLS, Marks, standing
from engine.features.state.records import OF_ONE_TERM, Records, ages, without_leaving
from engine.features.state.rows import Places, Rows, as_dates, as_texts, highest_by

Columns = dict[str, NDArray[Any]]


def state(
    facts: Facts,
    scale: Scale | None,
    *,
    as_of: datetime.date | None = None,
    term: Term | None = None,
    coverage: Coverage | None = None,
) -> Roster:
    """One row a student, whose number is in `.students`, in the latest term that they have a fact in.

    With `term`, only those who have one in that school year, up to that term. `coverage` is the whole school's, where
    `facts` are only some students'; with `as_of`, it must be the coverage on that date.
    """
    states = _States(facts, scale, coverage, as_of)
    return states.roster(states.latest(term))


def state_and_earlier(
    facts: Facts,
    scale: Scale | None,
    *,
    as_of: datetime.date | None = None,
    term: Term | None = None,
    coverage: Coverage | None = None,
) -> tuple[Roster, Roster]:
    """Beside the state, for each student who has a past: the marks of the period before, and the attendance and
    incidents of four weeks earlier.
    """
    states = _States(facts, scale, coverage, as_of)
    rows = states.latest(term)
    return states.roster(rows), states.earlier(rows)


def term_states(facts: Facts, scale: Scale | None, *, coverage: Coverage | None = None) -> Roster:
    """One row a student and term, each as `state` would give it at that term's end, in the order of the files."""
    states = _States(facts, scale, coverage, None)
    return states.roster(states.in_file_order())


def own_terms(facts: Facts, scale: Scale | None) -> Roster:
    """The rows of `term_states`, each from its own term's facts alone."""
    states = _States(facts, scale, None, None, carried=False)
    return states.roster(states.in_file_order(), dated=False)


def joined(states: Sequence[Roster]) -> Roster:
    """The states of several sets of students, as if they had been worked out together."""
    if len(states) == 1:
        return states[0]
    subjects = set(most_careful(key for each in states for key in each.keys_under(MARK)).values())
    if len(subjects) * sum(each.size for each in states) > MOST_SUBJECT_CELLS:
        states = [each.without(each.keys_under(MARK)) for each in states]
    whole = stacked([with_subjects_as(each, subjects) for each in states])
    return Roster(whole.size, whole.columns, np.concatenate([each.student_numbers() for each in states]))


class _States:
    def __init__(
        self,
        facts: Facts,
        scale: Scale | None,
        coverage: Coverage | None,
        as_of: datetime.date | None,
        carried: bool = True,
    ) -> None:
        self._calendar = scale.calendar if scale else None
        self._facts = facts = with_scales(until(facts, as_of, self._calendar) if as_of else facts, scale)
        self._scale, self._as_of = scale, as_of
        self._rows = rows = Rows.of(facts, carried)
        self._records = Records(facts, rows)
        values = self._records.columns()
        if as_of and "left_on" in values:
            values = without_leaving(values, as_dates(values["left_on"]) > np.datetime64(as_of))
        self._values = Roster(rows.size, values)
        self._groups = group_forms(self._values)
        self._coverage = coverage or covered(facts, rows, self._groups)
        self._marks = Marks.of(facts.marks, rows)
        self._has_attendance = bool(len(facts.days.dates) or len(facts.lessons) or len(facts.spans))

    def latest(self, term: Term | None) -> Places:
        rows = np.arange(self._rows.size)
        if term:
            terms = self._rows.terms
            rows = rows[(terms >= term.year * 100) & (terms <= term.year * 100 + term.number)]
        return rows[np.diff(self._rows.students[rows], append=-1) != 0]

    def in_file_order(self) -> Places:
        """Each student's terms take that student's places in the files, the earliest first."""
        places = self._records.first_places()
        return np.argsort(places[np.lexsort((places, self._rows.students))], kind="stable")

    def roster(self, rows: Places, dated: bool = True) -> Roster:
        days = self._days()
        years, terms = np.divmod(self._rows.terms, 100)
        columns = self._values.columns | {
            "year": np.where(years == UNSAID, np.nan, years),
            "term": np.where(terms == UNSAID, np.nan, terms),
            **self._now,
            **ages(self._values, days),
            **({"state_date": as_texts(days)} if dated else {}),
        }
        in_place = len(rows) == self._rows.size and bool((np.diff(rows) == 1).all())
        chosen = columns if in_place else {key: column[rows] for key, column in columns.items()}
        known = {key: column for key, column in chosen.items() if is_known(column).any()}
        return Roster(len(rows), known, self._rows.students[rows])

    def earlier(self, rows: Places) -> Roster:
        """What has no past of its own stays as it is now, so that like is set against like."""
        parts = [self._earlier_marks()]
        if self._has_attendance:
            parts.append(self._attendance.earlier())
        if self._incidents:
            parts.append(self._incidents.earlier())
        rows = rows[np.any([has_past[rows] for _, has_past in parts], axis=0)]
        columns = {
            key: np.where(has_past[rows], column[rows], self._now.get(key, self._rows.blank())[rows])
            for found, has_past in parts
            for key, column in found.items()
            if column.dtype != object
        }
        return Roster(len(rows), columns, self._rows.students[rows])

    @cached_property
    def _now(self) -> Columns:
        return {
            **self._from_rows(self._own_marks, self._marked_row),
            "marks_stopped": np.where(self._last_period > UNSAID, self._stopped, np.nan),
            **({"period_reached": self._period_reached()} if self._rows.carried else {}),
            **(self._attendance.now() if self._has_attendance else {}),
            **(self._incidents.now() if self._incidents else {}),
        }

    @cached_property
    def _attendance(self) -> Attendance:
        joined = as_dates(self._values.texts("joined_on"))
        enrolled = Enrolled(self._records.first_joined(), self._records.last_left(), joined)
        return Attendance(self._facts, self._rows, self._coverage, enrolled)

    @cached_property
    def _incidents(self) -> Incidents | None:
        if len(self._facts.incidents) or any(each.incidents_logged for each in self._coverage.terms):
            return Incidents(self._facts, self._rows, self._coverage)
        return None

    def _standing(self, marks: Marks, counts: Columns) -> Columns:
        """The school's own counts of courses come before those worked out from marks."""
        names = self._facts.marks["subject"].array.categories.tolist()
        found = standing(marks, names, self._rows.size, self._scale) if len(marks.row) else {}
        given = Roster(self._rows.size, counts)
        courses, failed, passed = map(given.numbers, COURSE_COUNTS)
        counted = ~np.isnan(first_known(failed, courses - passed))
        for key in ("courses", "courses_failed"):
            own = np.where(counted, np.nan, found.get(key, np.nan))
            found[key] = first_known(given.numbers(key), own)
        return counts | found

    @cached_property
    def _own_marks(self) -> Columns:
        """Each term's own marks and counts, with the average of the term before it."""
        rows, values = self._rows, self._values
        own = {key: values.columns[key] for key in values.columns.keys() & OF_ONE_TERM}
        own |= self._standing(self._marks, self._records.course_counts(self._marks.latest_periods(rows.size)))
        if rows.carried and "average" in own:
            before = last_known(own["average"], self._on_one_scale, np.arange(rows.size))
            own["previous_average"] = first_known(values.numbers("previous_average"), before)
        return own

    @cached_property
    def _on_one_scale(self) -> Places:
        """For each row, the student's first since their scale last changed. No fall is measured across that."""
        own, scales = np.arange(self._rows.size), self._values.texts(SCALE)
        if SCALE not in self._values.columns:
            return self._rows.student_starts
        changes = np.maximum.accumulate(np.where(scales != np.roll(scales, 1), own, 0))
        return np.maximum(changes, self._rows.student_starts)

    @cached_property
    def _marked(self) -> NDArray[np.float64]:
        """Its own number for each row that has marks or counts of courses."""
        own = Roster(self._rows.size, self._own_marks)
        counts = own.matrix(("courses_failed", "courses_passed", "credits_earned"))
        marked = (np.bincount(self._marks.row, minlength=own.size) > 0) | ~np.isnan(counts).all(axis=1)
        return np.where(marked, np.arange(own.size), np.nan)

    @cached_property
    def _marked_row(self) -> Places:
        """Until a term has marks, those of the school year's term before it stand."""
        own = np.arange(self._rows.size)
        return first_known(last_known(self._marked, self._rows.year_starts, own + 1), own.astype(float)).astype(np.intp)

    def _from_rows(self, columns: Columns, rows: Places) -> Columns:
        if (rows == np.arange(len(rows))).all():
            return columns
        return {key: column[rows] for key, column in columns.items()}

    @cached_property
    def _last_period(self) -> NDArray[Any]:
        return highest_by(self._marks.row, self._marks.period, self._rows.size, UNSAID)[self._marked_row]

    @cached_property
    def _groups_period(self) -> NDArray[Any]:
        """The latest period of each row's term for which most of the student's group has marks."""
        periods = np.full(self._rows.size, UNSAID)
        covered_terms = {each.term: each for each in self._coverage.terms if self._rows.carried}
        for term, own in self._rows.by_term():
            if term in covered_terms:
                places, groups = pd.factorize(self._groups[own])
                periods[own] = np.array([covered_terms[term].marked_period(each) or UNSAID for each in groups])[places]
        return periods

    @cached_property
    def _stopped(self) -> Flags:
        """Who has marks this school year, but none for their group's latest period."""
        terms, theirs = self._rows.terms, self._groups_period
        behind = terms * 100 + theirs > terms[self._marked_row] * 100 + self._last_period
        return behind & (theirs > UNSAID) & (self._last_period > UNSAID)

    def _period_reached(self) -> NDArray[np.float64]:
        """How far the marking has come for each row, also for a student who has no marks."""
        reached = np.maximum(self._groups_period, self._last_period * ~self._stopped)
        return np.where(reached > UNSAID, reached, np.nan)

    def _earlier_marks(self) -> tuple[Columns, Flags]:
        rows, marks, now = self._rows, self._marks, self._marked_row
        latest = marks.latest_periods(rows.size)
        before = marks.where((marks.period != FINAL) & (marks.period < latest[marks.row]))
        in_term = (np.bincount(before.row, minlength=rows.size) > 0)[now]
        term_before = last_known(self._marked, self._on_one_scale, now)
        has_past = self._stopped | in_term | ~np.isnan(term_before)
        if not has_past.any():
            return {}, has_past
        counts = self._records.earlier_course_counts(before.latest_periods(rows.size))
        period_before = self._standing(before, counts)
        source = np.where(self._stopped | np.isnan(term_before), now, term_before).astype(np.intp)
        in_term &= ~self._stopped
        columns = {}
        for key, column in self._own_marks.items():
            same = key in OF_ONE_TERM and key not in COURSE_COUNTS
            earlier = column[now] if same else period_before[key][now] if key in period_before else blank_like(column)
            columns[key] = np.where(in_term, earlier, column[source])
        columns["marks_stopped"] = self._now["marks_stopped"] * 0
        reached = np.where(in_term, before.latest_periods(rows.size)[now], self._last_period[source])
        columns["period_reached"] = np.where(reached > UNSAID, reached, np.nan)
        return columns, has_past

    def _days(self) -> Dates:
        """The date asked for, else the newest in the data, else the end of a term that is over, else today."""
        if self._as_of:
            return np.full(self._rows.size, np.datetime64(self._as_of))
        days = np.full(self._rows.size, NO_DATE)
        for term, own in self._rows.by_term():
            days[own] = self._coverage.newest(term) or min(datetime.date.today(), self._end_of(term))
        return days

    def _end_of(self, term: Term) -> datetime.date:
        if term.year == UNSAID:
            return datetime.date.max
        if self._calendar is None:
            # Most school years end by the next July, so a list of this year's is never dated back.
            end = datetime.date(term.year + 1, 7, 31)
            return end if end >= datetime.date.today() else datetime.date(term.year, 12, 31)
        several = len(self._calendar.period_ends) > 1
        return (several and self._calendar.term_end(*term)) or self._calendar.last_day(term.year)
