"""Which of two copies of a fact counts. The later import wins; the computer's clock is never asked."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engine.core.facts import FINAL, LOGGED, TABLES, UNSAID, Days, Facts, dates_in, no_rows, periods_in, terms_in
from engine.core.fields import COURSE_COUNTS
from engine.core.placing import placed_together
from engine.core.roster import Flags, Roster, blank_like, is_known, last_known, stacked
from engine.core.school_calendar import Calendar
from engine.core.spellings import most_careful

Whole = NDArray[np.int64]


def together(parts: Sequence[Facts], calendar: Calendar | None) -> Facts:
    """Files read with no workspace behind them, in order."""
    return combined(placed_together(parts, calendar))


def combined(parts: Sequence[Facts]) -> Facts:
    """Placed facts on one numbering of students, the oldest import first. A combined result can be combined again."""
    if not parts:
        return Facts.none()
    size = max(part.size for part in parts)
    marks, newest_marks = _marks(*_stacked(parts, "marks"))
    records, values = _records(parts, newest_marks)
    lessons, incidents = _stacked(parts, "lessons")[0], _stacked(parts, "incidents")[0]
    return Facts(
        size,
        records,
        values,
        _days([part.days for part in parts], size),
        marks=marks,
        lessons=_kept(lessons, _is_last(row_keys(lessons["student"], lessons["date"], lessons["lesson"]))),
        spans=_spans(*_stacked(parts, "spans")),
        incidents=_incidents(incidents),
    )


def row_keys(*columns: Any) -> Whole:
    """One number for each row, equal where all of the columns are, and in their order."""
    keys, most = np.zeros(len(columns[0]), dtype=np.int64), 1
    if not len(keys):
        return keys
    for column in columns:
        codes = _codes(column)
        lowest = int(codes.min())
        count = int(codes.max()) - lowest + 1
        if most * count >= 2**62:
            keys = np.unique(keys, return_inverse=True)[1]
            most = len(keys)
        if count > 1:
            keys, most = keys * count + (codes.astype(np.int64) - lowest), most * count
    return keys


def _codes(column: Any) -> NDArray[np.integer]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.codes
    array = np.asarray(column)
    if array.dtype.kind == "M":  # no date sorts first
        return np.where(np.isnat(array), -(2**17), array.astype("datetime64[D]").view(np.int64))
    return array


def _is_last(keys: Whole) -> Flags:
    return ~pd.Index(keys).duplicated(keep="last")


def _kept(frame: pd.DataFrame, kept: Flags) -> pd.DataFrame:
    return frame if kept.all() else frame[kept].reset_index(drop=True)


def _highest(values: NDArray[Any], keys: Whole) -> NDArray[Any]:
    """For each row, the highest value among the rows that have its key."""
    return pd.Series(values).groupby(keys, sort=False).transform("max").to_numpy()


def _stacked(parts: Sequence[Facts], name: str) -> tuple[pd.DataFrame, Whole]:
    """A table's rows from every part, and the part that each came from."""
    filled = {at: getattr(part, name) for at, part in enumerate(parts) if len(getattr(part, name))}
    if not filled:
        return no_rows(name), np.empty(0, dtype=np.int64)
    frames = list(filled.values())
    columns = {
        key: in_one_spelling([(frame[key].array.codes, frame[key].array.categories.tolist()) for frame in frames])
        if kind == "category"
        else np.concatenate([frame[key].to_numpy() for frame in frames])
        for key, (kind, _) in TABLES[name].items()
    }
    return pd.DataFrame(columns, copy=False), np.repeat(list(filled), list(map(len, frames)))


def in_one_spelling(parts: Sequence[tuple[NDArray[np.integer], list[str]]]) -> pd.Categorical:
    """From each part's codes and the texts that they stand for. Case, accents, dots and spacing do not count."""
    spelled = most_careful(text for _, texts in parts for text in texts)
    places = {text: at for at, text in enumerate(dict.fromkeys(spelled.values()))}
    kind = np.min_scalar_type(-len(places) - 1)
    codes = [np.array([places[spelled[text]] for text in texts], kind)[own] for own, texts in parts]
    return pd.Categorical.from_codes(np.concatenate(codes), pd.Index(list(places), dtype=object), validate=False)


def _days(parts: list[Days], size: int) -> Days:
    filled = [part for part in parts if len(part.dates)]
    if not filled:
        return Days.none(size)
    if len(filled) == 1 and len(filled[0].presence) == size:
        return filled[0]
    dates = np.unique(np.concatenate([part.dates for part in filled]))
    days = Days.blank(size, dates)
    for part in filled:
        places = np.searchsorted(dates, part.dates)
        days.years[places], days.terms[places] = part.years, part.terms
        in_a_row = places[-1] - places[0] == len(places) - 1
        block = (slice(len(part.presence)), slice(places[0], places[-1] + 1) if in_a_row else places)
        before, after = days.presence[block], part.presence
        if before.any():
            # A log of absences may correct a register's day, which then still counts towards the rate.
            after = np.where((before > 0) & (before < LOGGED), after % LOGGED, after)
            after = np.where(after > 0, after, before)
        days.presence[block] = after
    return days


def _marks(marks: pd.DataFrame, part: Whole) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The marks that count. Beside them, each subject's mark that a later import changed or added, with its part."""
    if not len(marks):
        return marks, marks
    periods, enrolment = periods_in(marks), row_keys(marks["student"], terms_in(marks))
    same = row_keys(enrolment, periods, marks["subject"], marks["sitting"])
    kept, of_subject = _is_last(same), (marks["subject"] != "").to_numpy()
    if part[0] == part[-1]:
        return _kept(marks, kept), marks.assign(part=part)[of_subject] if part[0] else no_rows("marks")
    written = pd.Series(np.nan_to_num(marks["mark"].to_numpy(), nan=-1) + 1000.0 * marks["verdict"].to_numpy())
    before = written.groupby(same, sort=False).shift().to_numpy()
    changed = of_subject & ~np.isnan(before) & (before != written.to_numpy())
    in_period = row_keys(enrolment, periods)
    subjects = pd.Series(kept & of_subject).groupby(in_period, sort=False).transform("sum").to_numpy()
    news = changed | (of_subject & np.isnan(before) & (subjects > 1))
    # The school's own average would otherwise hide the newer marks that it was worked out from.
    kept &= of_subject | (part >= _highest(np.where(news, part, -1), in_period))
    if (summing_up := (periods == FINAL) & (marks["covers"].to_numpy() != UNSAID)).any():
        corrected = np.where(changed, part, -1)
        by_subject = _highest(corrected, row_keys(enrolment, marks["subject"]))
        kept &= ~summing_up | (part >= np.where(of_subject, by_subject, _highest(corrected, enrolment)))
    # A copy with no period corrects the first, which keeps its number.
    marks = marks.assign(period=_highest(marks["period"].to_numpy(), same))
    return _kept(marks, kept), marks.assign(part=part)[news]


def _spans(spans: pd.DataFrame, part: Whole) -> pd.DataFrame:
    if not len(spans):
        return spans
    dated = ~np.isnat(dates_in(spans))
    when = row_keys(np.where(dated, 0, terms_in(spans) * 100 + periods_in(spans)), spans["start"], spans["date"])
    span = row_keys(spans["student"], when, spans["week"], spans["subject"], spans["of_lessons"])
    same = row_keys(span, spans["group"])
    if part[0] == part[-1]:
        return _kept(spans, _is_last(same))
    # Enrolments in two groups add up, but a copy that names no group is of them all.
    ungrouped = (spans["group"] == "").to_numpy()
    kept = _is_last(same) & (part >= _highest(np.where(ungrouped, part, -1), span))
    kept &= ~ungrouped | (part == _highest(part, span))
    # The days held often come in one file, and the days missed in another.
    missed, attended, held, percent = (spans[key].to_numpy() for key in ("missed", "attended", "held", "percent"))
    earlier = spans[["missed", "attended", "held", "percent"]].groupby(span, sort=False).ffill()
    one_count = np.isnan(percent) & (np.isnan(missed) != np.isnan(attended))
    only_held = np.isnan([missed, attended, percent]).all(axis=0)
    gives_no_rate = (one_count & earlier["held"].isna()) | only_held
    spans = spans.assign(
        percent=np.where(gives_no_rate, earlier["percent"], percent),
        held=np.where(one_count, earlier["held"], held),
        missed=np.where(only_held, earlier["missed"], missed),
        attended=np.where(only_held & earlier["missed"].isna(), earlier["attended"], attended),
    )
    return _kept(spans, kept)


def _incidents(incidents: pd.DataFrame) -> pd.DataFrame:
    if not len(incidents):
        return incidents
    is_total, dated = ~np.isnan(incidents["total"].to_numpy()), ~np.isnat(dates_in(incidents))
    when = np.where(dated, 0, terms_in(incidents) * 100 + periods_in(incidents))
    same = row_keys(incidents["student"], when, incidents["date"], incidents["kind"], incidents["repeat"], is_total)
    return _kept(incidents, _is_last(same))


def record_order(records: pd.DataFrame) -> Whole:
    """A key that puts each student's records in order of time."""
    return row_keys(records["student"], terms_in(records), records["date"], records["period"])


def _records(parts: Sequence[Facts], newest_marks: pd.DataFrame) -> tuple[pd.DataFrame, Roster]:
    """One row for each student and moment, where it first stood."""
    records, part = _stacked(parts, "records")
    values = stacked([each.values for each in parts if len(each.records)])
    if not len(records):
        return records, values
    if len(newest_marks) and values.columns.keys() & COURSE_COUNTS:
        values = _without_outdated_counts(records, values, part, newest_marks)
    timeless = np.isnat(dates_in(records)) & (records["period"].to_numpy() == UNSAID)
    if part[0] != part[-1] and timeless.any() and not timeless.all():
        values = _without_corrected(records, values, np.where(timeless, part, -1), part)
    keys = record_order(records)
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    if len(starts) == len(order) and np.isnat(dates_in(records)).all():
        return records, values
    ends = np.append(starts[1:], len(order))
    merged = Roster(
        len(starts), {key: last_known(column[order], starts, ends) for key, column in values.columns.items()}
    )
    firsts = order[starts]
    needed = np.flatnonzero(~_only_repeats(records.take(firsts), merged))
    needed = needed[np.argsort(firsts[needed])]
    return records.take(firsts[needed]).reset_index(drop=True), merged.take(needed)


def _without_corrected(records: pd.DataFrame, values: Roster, correcting: Whole, part: Whole) -> Roster:
    """A value with no date or period corrects whatever earlier imports said of it in that term."""
    enrolment = np.unique(row_keys(records["student"], terms_in(records)), return_inverse=True)[1]
    columns = {}
    for key, column in values.columns.items():
        newest = np.full(enrolment.max() + 1, -1)
        given = is_known(column)
        np.maximum.at(newest, enrolment[given], correcting[given])
        columns[key] = np.where(part < newest[enrolment], blank_like(column), column)
    return Roster(values.size, columns)


def _without_outdated_counts(records: pd.DataFrame, values: Roster, part: Whole, marks: pd.DataFrame) -> Roster:
    both = pd.concat([frame[["student", "year", "term"]] for frame in (records, marks)], ignore_index=True)
    enrolment, size = row_keys(both["student"], terms_in(both)), len(records)
    in_period = row_keys(enrolment, np.concatenate([periods_in(records), periods_in(marks)]))
    parts = np.concatenate([np.full(size, -1), marks["part"].to_numpy()])
    timeless = records["period"].to_numpy() == UNSAID
    outdated = part < np.where(timeless, _highest(parts, enrolment)[:size], _highest(parts, in_period)[:size])
    counts = values.columns.keys() & COURSE_COUNTS
    return values.with_columns({key: np.where(outdated, np.nan, values.numbers(key)) for key in counts})


def _only_repeats(records: pd.DataFrame, values: Roster) -> Flags:
    """Among records in order of time, the dated ones that say just what both neighbours do, as daily registers' do."""
    enrolment = row_keys(records["student"], terms_in(records), np.isnat(dates_in(records)))
    like_next = (enrolment[1:] == enrolment[:-1]) & ~np.isnat(dates_in(records)[1:])
    for column in values.columns.values():
        if like_next.any():
            known = is_known(column)
            like_next &= (column[1:] == column[:-1]) | ~(known[1:] | known[:-1])
    return np.append(like_next, False) & np.append(False, like_next)
