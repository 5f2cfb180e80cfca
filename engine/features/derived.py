"""Feature engineering: fills in what follows from the values that a school has."""

from functools import cache, reduce

import numpy as np

from engine.core.fields import FIELDS, MARK
from engine.core.levels import usual_age
from engine.core.questionnaire import QUESTIONS
from engine.core.roster import Numbers, Roster, is_known
from engine.core.scales import Scale
from engine.core.stages import on_main_scale

PARTIALS = ("partial_1", "partial_2", "partial_3")
# A ratio's divisor never counts as less than this, so zero hours or courses give a finite value in the right direction.
LEAST_DIVISOR = 0.5
# One mark alone says nothing about the share of courses failed.
FEWEST_SUBJECTS = 2


def first_known(*columns: Numbers) -> Numbers:
    return reduce(lambda chosen, other: np.where(np.isnan(chosen), other, chosen), columns)


def ratio(part: Numbers, whole: Numbers) -> Numbers:
    """Missing where the whole is not above zero."""
    return np.divide(part, whole, out=np.full(len(part), np.nan), where=whole > 0)


def mean_of_known(matrix: Numbers) -> Numbers:
    return ratio(np.nansum(matrix, axis=1), np.sum(~np.isnan(matrix), axis=1, dtype=np.float64))


def complete(roster: Roster, scale: Scale | None) -> Roster:
    """As a model reads it: worked out, and with every student's marks on the school's main scale."""
    return on_main_scale(worked_out(roster, scale), scale)


def worked_out(roster: Roster, scale: Scale | None) -> Roster:
    """The roster with every field that can be worked out. Given values stay, and imported ones beat self-reported."""
    imported = _from_records(roster, scale)
    reported = {
        key: first_known(imported.numbers(key), imported.numbers(question.column))
        for key, question in QUESTIONS.items()
        if key in FIELDS and question.column in roster.columns
    }
    # A fall is never measured between an imported mark and a self-reported one.
    has_partials = ~np.isnan(imported.matrix(PARTIALS)).all(axis=1)
    for key in reported.keys() & PARTIALS:
        reported[key] = np.where(has_partials, imported.numbers(key), reported[key])
    return _with_ratios(_from_records(imported.with_columns(reported), scale))


def group_names(roster: Roster) -> list[str]:
    """A bare section gets its year level, or 7A and 8A would be one group."""

    def name(level: str | None, group: str | None) -> str:
        if not (level and group and len(group) == 1 and group.isalpha()):
            return group or ""
        return level + group if level.isdigit() else f"{level} {group}"

    return list(map(cache(name), roster.texts("level").tolist(), roster.texts("group").tolist()))


def _filled(roster: Roster, **candidates: Numbers) -> Roster:
    useful = {key: values for key, values in candidates.items() if not np.isnan(values).all()}
    return roster.with_columns({key: first_known(roster.numbers(key), values) for key, values in useful.items()})


def _from_records(roster: Roster, scale: Scale | None) -> Roster:
    get = roster.numbers
    subjects = roster.matrix(roster.keys_under(MARK))
    roster = _filled(
        roster,
        average=first_known(mean_of_known(subjects), mean_of_known(roster.matrix(PARTIALS))).round(9),
        courses=get("courses_failed") + get("courses_passed"),
        courses_failed=_not_negative(get("courses") - get("courses_passed")),
        attendance=_attendance(roster),
        over_age=np.maximum(np.floor(get("age")) - _usual_age(roster, scale), 0),
    )
    if scale is None:
        return roster
    marked = np.sum(~np.isnan(subjects), axis=1)
    countable = (marked >= FEWEST_SUBJECTS) & np.isnan(roster.numbers("courses_failed"))
    earlier = first_known(get("partial_1") - get("partial_3"), get("partial_1") - get("partial_2"))
    fall = first_known(
        earlier, get("partial_2") - get("partial_3"), get("previous_average") - roster.numbers("average")
    )
    return _filled(
        roster,
        courses=np.where(countable, marked, np.nan),
        courses_failed=np.where(countable, np.sum(scale.fails(subjects), axis=1), np.nan),
        mark_fall=(fall * scale.direction).round(9),
    )


def _not_negative(values: Numbers) -> Numbers:
    return np.where(values >= 0, values, np.nan)


def _attendance(roster: Roster) -> Numbers:
    present, absent = roster.numbers("days_present"), roster.numbers("days_absent")
    days = first_known(roster.numbers("days_enrolled"), present + absent)
    share = ratio(_not_negative(first_known(present, days - absent)), days)
    return first_known(100 - roster.numbers("absence"), np.where(share <= 1, 100 * share, np.nan)).round(9)


def _usual_age(roster: Roster, scale: Scale | None) -> Numbers:
    """By the level, or else by the level in the group's name."""
    if "age" not in roster.columns:
        return roster.numbers("age")
    levels = roster.texts("level")
    places = np.where(is_known(levels), levels, roster.texts("group")).tolist()
    ages = {place: usual_age(place, scale) for place in set(places)}
    return np.array([ages[place] for place in places], dtype=np.float64)


def _with_ratios(roster: Roster) -> Roster:
    stress, study, courses = roster.numbers("stress"), roster.numbers("study_hours"), roster.numbers("courses")
    return _filled(
        roster,
        study_efficiency=study / np.maximum(courses, LEAST_DIVISOR),
        academic_pressure=stress * courses,
        sleep_stress_ratio=stress / np.maximum(roster.numbers("sleep_hours"), LEAST_DIVISOR),
        work_study_ratio=roster.numbers("work_hours") / np.maximum(study, LEAST_DIVISOR),
    )
