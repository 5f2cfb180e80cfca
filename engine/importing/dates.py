"""Dates, school years and terms."""

import datetime
import re

from engine.importing.cells import Cell, Cells
from engine.importing.numbers import folded
from engine.importing.vocabulary import VALUES, plain_words

_MONTHS = {start: number for number, starts in enumerate(VALUES["months"], 1) for start in starts.split()}
_TIME = re.compile(r"[t\s,]+(\d{1,2}):(\d\d)(?::(\d\d))?(?:\.\d+)?\s*(?:([ap])\.?\s?m\b)?.*")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.]?(\d\d|\d(?=\D))[-/.]?(\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)[-/. ](\d\d?)[-/. ](\d{4}|\d\d)")
_WITH_MONTH = re.compile(r"(?:(\d\d?)\D{1,6}?)?\b([a-z]{3})[a-z]*\W+(?:(\d\d?)\w{0,2}\W+)?(?:del? )?(\d{4}|\d\d)")
_FIRST_YEAR = 1900
_LONGEST = 100
_SERIAL_START = datetime.datetime(1899, 12, 30)
_SERIALS = (7_000, 80_000)  # Excel's day numbers for 1919 to 2119; a smaller number is likelier a year or an age
_SCHOOL_YEAR = re.compile(r"(?<!\d)((?:19|20)\d\d)(?:\s*[-/–]\s*((?:19|20)?\d\d)(?!\d))?")
_TERM_WORDS = frozenset(["term", "semester", "partial", "period", "t", "p", "q", "b", "ciclo"])


def moment_of(cell: Cell, order: str) -> datetime.datetime | None:
    """None if it is no date, or if the order is "unsure" and the day could be the month."""
    if isinstance(cell, datetime.date):
        return datetime.datetime.fromisoformat(cell.isoformat()) if cell.year >= _FIRST_YEAR else None
    text = folded(cell)[:_LONGEST]
    if re.fullmatch(r"\d{4,5}(?:\.\d+)?", text):
        return _SERIAL_START + datetime.timedelta(float(text)) if _SERIALS[0] < float(text) < _SERIALS[1] else None
    clock = _TIME.search(text)
    parts = _day_parts(text[: clock.start()] if clock else text, order)
    if parts is None:
        return None
    year, month, day = parts
    if year < 100:
        year += 2000 if year <= datetime.date.today().year % 100 else 1900
    hour, minute, second = (int(part or 0) for part in clock.groups()[:3]) if clock else (0, 0, 0)
    if clock and clock[4]:
        hour = hour % 12 + (12 if clock[4] == "p" else 0)
    try:
        return datetime.datetime(year, month, day, hour, minute, second) if year >= _FIRST_YEAR else None
    except ValueError:
        return None


def _day_parts(text: str, order: str) -> tuple[int, int, int] | None:
    if found := _YEAR_FIRST.fullmatch(text):
        return int(found[1]), int(found[2]), int(found[3])
    if found := _YEAR_LAST.fullmatch(text):
        one, other, year = map(int, found.groups())
        if order == "unsure":
            return (year, min(one, other), max(one, other)) if one == other or max(one, other) > 12 else None
        return (year, other, one) if order == "day_first" else (year, one, other)
    found = _WITH_MONTH.fullmatch(text)
    if found and found[2] in _MONTHS and (found[1] or found[3]):
        return int(found[4]), _MONTHS[found[2]], int(found[1] or found[3])
    return None


def date_order(cells: Cells) -> str:
    """The one order that the column's dates show, or "unsure"."""
    written = (_YEAR_LAST.match(value) for value in cells.values if isinstance(value, str))
    pairs = {(int(found[1]) > 12, int(found[2]) > 12) for found in written if found}
    day_first, month_first = (True, False) in pairs, (False, True) in pairs
    return "unsure" if day_first == month_first else "day_first" if day_first else "month_first"


def period_of(cell: Cell, worded: bool = False) -> tuple[int | None, int | None]:
    """The year and term in "2026-1", "2025/26" or "2nd term". With `worded`, a number alone is not a term."""
    text = folded(cell)
    if packed := re.fullmatch(r"((?:19|20)\d\d)0?([1-9])", text):
        return int(packed[1]), int(packed[2])
    year, spans_years = None, False
    if found := _SCHOOL_YEAR.search(text):
        year = int(found[1])
        spans_years = bool(found[2]) and int(found[2]) % 100 == (year + 1) % 100
        text = text[: found.start()] + " " + text[found.end() if spans_years else found.end(1) :]
    words = set(plain_words(text)) - {"year", "school"}
    if season := next((term for word, term in VALUES["seasons"].items() if words - _TERM_WORDS == {word}), None):
        return year and year - (season > 1 and not spans_years), season
    numbers = [int(word) for word in words if word.isdecimal() and len(word) < 3]
    if len(numbers) == 1 and 1 <= numbers[0] <= 12 and len(words - _TERM_WORDS) == 1:
        return year, numbers[0] if year or not worded or words & _TERM_WORDS else None
    return year, None
