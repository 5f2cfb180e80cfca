"""Finds the tables of students in a file's sheets. Those with the same headers are stacked into one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from engine.importing.body_rows import Body, captions, find_body, is_class_name
from engine.importing.cells import Cell, Cells, Positions, Sheet, as_text, build_sheet, tidy
from engine.importing.choices import Address, Choices
from engine.importing.dates import period_of
from engine.importing.findings import Findings
from engine.importing.header_rows import ROWS_SEARCHED, Heading, find_heading, header_score, heading_at
from engine.importing.headers import Header, header_of
from engine.importing.sources import Source
from engine.importing.vocabulary import HEADERS, plain_words, word_set
from engine.messages import message

_GENERAL_NAMES, _OTHER_PEOPLE = (word_set(HEADERS["sheets"][name]) for name in ("general", "others"))
_MOST_HEADINGS = 300  # gaps after which a sheet is searched for another table
_MOST_TURNED = 1000


@dataclass(eq=False)
class Block:
    """The students under one header of one sheet."""

    file: str
    sheet: Sheet
    heading: Heading
    body: Body
    implied: dict[str, Cells] = field(default_factory=dict)  # what a caption or the sheet's name says of each row

    def address(self, row: int | None, column: int | None = None) -> Address:
        return Address(self.file, self.sheet.name, *((column, row) if self.sheet.turned else (row, column)))

    def cells(self, column: int) -> Cells:
        cells = self.sheet.columns[column]
        codes = cells.codes.copy()
        for (top, left), (bottom, _) in self.sheet.merged:
            if left == column and self.heading.body_start <= top < len(codes):
                codes[top : bottom + 1] = codes[top]
        rows = self.body.students
        if self.body.continued and self.heading.headers[column].names - {"subject"} and self._is_stated_once(column):
            rows = np.maximum.accumulate(np.where(self._named, rows, rows[0]))
        return Cells(cells.values, codes).take(rows)

    @property
    def _named(self) -> Positions:
        return sum(self.sheet.columns[at].codes[self.body.students] != 0 for at in self.heading.anchors)  # type: ignore[return-value]

    def _is_stated_once(self, column: int) -> bool:
        return not self.sheet.columns[column].codes[self.body.students[self._named == 0]].any()

    def imply(self, name: str, value: Cell) -> None:
        self.implied.setdefault(name, Cells.of([value], np.zeros(len(self.body.students), np.int32)))


class Table:
    def __init__(self, blocks: list[Block]) -> None:
        self.blocks = blocks
        self.headers: list[Header] = list(blocks[0].heading.headers.values())
        self._places = [list(block.heading.headers) for block in blocks]
        self._starts = np.cumsum([0, *(len(block.body.students) for block in blocks)])
        self.size = int(self._starts[-1])
        self.columns = [
            Cells.stacked([block.cells(places[at]) for block, places in zip(blocks, self._places, strict=True)])
            for at in range(len(self.headers))
        ]
        names = {name for block in blocks for name in block.implied}
        for block in blocks:
            for name in names:
                block.imply(name, "")
        self.implied = {name: Cells.stacked([block.implied[name] for block in blocks]) for name in sorted(names)}

    def address(self, row: int | None = None, column: int | None = None) -> Address:
        index = 0 if row is None else int(np.searchsorted(self._starts, row, "right")) - 1
        block = self.blocks[index]
        sheet_row = None if row is None else int(block.body.students[row - self._starts[index]])
        return block.address(sheet_row, None if column is None else self._places[index][column])

    def misaligned(self) -> Positions:
        """The lines of a text file that have more cells than the header, so that their values may have shifted."""
        flags = []
        for block in self.blocks:
            widths, rows, heading = block.sheet.widths, block.body.students, block.heading
            last = max((at for at, header in heading.headers.items() if header.written), default=-1)
            beyond = np.zeros(len(rows), bool)
            if widths is not None and heading.rows:
                usual = max(np.median(widths[rows]), widths[heading.rows[-1]])
                beyond = widths[rows] > usual
                if widths[heading.rows[-1]] == last + 1 and last + 1 < len(block.sheet.columns):
                    beyond |= block.sheet.columns[last + 1].codes[rows] != 0
            flags.append(beyond)
        return np.flatnonzero(np.concatenate(flags))


def find_tables(source: Source, choices: Choices, findings: Findings) -> list[Table]:
    blocks: list[Block] = []
    for sheet in source.sheets:
        place = Address(source.name, sheet.name)
        wanted = choices.sheets.get(place)
        if wanted is False:
            continue
        mended = {(at.row, at.column): tidy(value) for at, value in choices.mended.items() if at[:2] == place[:2]}
        found = _blocks(source.name, sheet.changed(mended) if mended else sheet)  # type: ignore[arg-type]
        lists_others = len(source.sheets) > 1 and _OTHER_PEOPLE.intersection(plain_words(sheet.name))
        if wanted or not (sheet.hidden or lists_others):
            blocks += found
        elif any(block.heading.anchors for block in found):
            findings.report(place, message("sheet_hidden" if sheet.hidden else "sheet_other_people"))
    if any(block.heading.anchors for block in blocks):
        for block in blocks:
            if not block.heading.anchors and len(block.body.students):
                findings.report(block.address(None), message("sheet_without_students"))
        blocks = [block for block in blocks if block.heading.anchors]
    for block in blocks:
        _report_rows(block, findings)
    blocks = [block for block in blocks if len(block.body.students)]
    _read_sheet_names(blocks)
    alike: dict[tuple[str, ...], list[Block]] = defaultdict(list)
    for block in blocks:
        alike[tuple(header.text for header in block.heading.headers.values())].append(block)
    return [Table(stack) for stack in alike.values()]


def _report_rows(block: Block, findings: Findings) -> None:
    def text(row: int) -> str:
        return ", ".join(as_text(cell) for cell in block.sheet.row(row) if cell != "")[:60]

    rows = block.body
    findings.report_each(rows.unsure, lambda row: (block.address(row), message("row_left_out", text=text(row))))
    findings.skipped += [block.address(row) for row in rows.skipped]


def _used_rows(sheet: Sheet) -> Positions:
    used = np.zeros(sheet.height, bool)
    for column in sheet.columns:
        used |= column.filled
    return np.flatnonzero(used)


def _blocks(file: str, sheet: Sheet) -> list[Block]:
    used = _used_rows(sheet)
    if not len(used):
        return []
    heading = find_heading(sheet, used[:ROWS_SEARCHED].tolist())
    if turned := _turned(file, sheet, heading, used):
        return _blocks(file, turned)
    if halves := _side_by_side(sheet, heading):
        return [block for half in halves for block in _blocks(file, half)]
    if not heading.anchors and not _is_table(sheet, heading, used):
        return []
    headings = [heading, *_later_headings(sheet, heading, used)]
    blocks, above = [], used[used < heading.body_start].tolist()
    for heading, following in pairwise([*headings, None]):  # type: ignore[assignment]
        end = min(following.rows) if following else sheet.height
        rows = used[(used >= heading.body_start) & (used < end)]
        body = find_body(sheet, heading, rows[~_repeats_heading(sheet, heading, rows)])
        notes = sorted(row for row in (*above, *body.skipped) if row not in heading.rows)
        blocks.append(Block(file, sheet, _without_empty(sheet, heading, body), body, _captioned(sheet, notes, body)))
        above = [row for row in body.skipped if row > body.students.max(initial=0)]
    return blocks


def _without_empty(sheet: Sheet, heading: Heading, body: Body) -> Heading:
    """A column that only a title or a note uses is no part of the table."""
    used = {
        at: one for at, one in heading.headers.items() if one.written or sheet.columns[at].codes[body.students].any()
    }
    return replace(heading, headers=used)


def _is_table(sheet: Sheet, heading: Heading, used: Positions) -> bool:
    """Prose has one column, or commas in no pattern."""
    if sum(bool(header.names) for header in heading.headers.values()) > 1:
        return True
    widths = sheet.widths[used[used >= heading.body_start]] if sheet.widths is not None else np.ones(1, int)
    return (
        len(heading.headers) > 1
        and len(widths) > 0
        and np.bincount(widths)[1 + (sheet.widths is not None) :].max(initial=0) >= 0.8 * len(widths)
    )


def _turned(file: str, sheet: Sheet, heading: Heading, used: Positions) -> Sheet | None:
    """The sheet with its rows as columns, if its headers run down the first column."""
    if sheet.turned or sheet.height > _MOST_TURNED or len(heading.headers) < 2:
        return None
    first = sheet.columns[min(heading.headers)]
    down = [first[row] for row in used.tolist()]
    across = sum(bool(header.names) for header in heading.headers.values())
    if across > 1 or header_score(list(dict.fromkeys(down))) < max(3, len(down) / 2):
        return None
    rows = ([column[row] for row in range(sheet.height)] for column in sheet.columns)
    return replace(build_sheet(file, sheet.name, rows), widths=None, turned=True)


def _side_by_side(sheet: Sheet, heading: Heading) -> list[Sheet]:
    """A sheet for each copy of a list that is printed in several columns."""
    written = {at: header.written for at, header in heading.headers.items() if header.written}
    texts, places = list(written.values()), list(written)
    width = next((at for at in range(1, len(texts)) if texts[at] == texts[0]), 0)
    if width < 2 or not heading.anchors or texts != texts[:width] * (len(texts) // width):
        return []
    blank = Cells([""], np.zeros(sheet.height, np.int32))
    return [
        replace(sheet, columns=[blank] * start + sheet.columns[start:end], widths=None)
        for start, end in pairwise([*places[::width], len(sheet.columns)])
    ]


def _repeats_heading(sheet: Sheet, heading: Heading, rows: Positions) -> np.ndarray:
    repeats = np.zeros(len(rows), bool)
    for top in heading.rows:
        same = np.arange(len(rows))
        for column in sheet.columns:
            same = same[column.codes[rows[same]] == column.codes[top]]
        repeats[same] = True
    return repeats


def _later_headings(sheet: Sheet, heading: Heading, used: Positions) -> Iterator[Heading]:
    """Other headers further down: soon after a gap, or where the first header's words come again."""
    if not heading.anchors:
        return
    rows = used[used >= heading.body_start]
    gaps = np.flatnonzero(np.diff(rows) > 1)[:_MOST_HEADINGS]
    suspect = np.zeros(len(rows), bool)
    suspect[np.minimum(gaps[:, None] + np.arange(1, 4), len(rows) - 1)] = True
    words = {header.written for header in heading.headers.values()}
    for at in heading.anchors:
        column = sheet.columns[at]
        suspect |= np.isin(
            column.codes[rows], [code for code, cell in enumerate(column.values) if code and cell in words]
        )
    candidates, current = rows[suspect], heading
    while len(candidates):
        candidates = candidates[~_repeats_heading(sheet, current, candidates) & (candidates >= current.body_start)]
        found = next((row for row in candidates.tolist() if _is_heading(sheet.row(row))), None)
        if found is None:
            return
        current = heading_at(sheet, found)
        yield current


def _is_heading(row: list[Cell]) -> bool:
    return sum(isinstance(cell, float) for cell in row) * 2 < len(row) and header_score(row) >= 2


def _captioned(sheet: Sheet, notes: list[int], body: Body) -> dict[str, Cells]:
    """Each student's group and level, from the nearest caption above."""
    stated: dict[str, dict[int, str]] = defaultdict(dict)
    for row in notes:
        for name, value in captions(sheet.row(row)):
            stated[name][row] = value
    return {
        name: Cells.of(["", *values.values()], np.searchsorted(list(values), body.students))
        for name, values in stated.items()
    }


def _read_sheet_names(blocks: list[Block]) -> None:
    """A sheet's name may be its term, its subject or its class."""
    names = {block.sheet.name for block in blocks}
    parts = {name: _name_parts(name) for name in names}
    by_period = len({period for period, _ in parts.values()}) > 1
    subjects = {name for name, (_, rest) in parts.items() if any(n.startswith("mark:") for n in header_of(rest).names)}
    own_students = len(names) > 1 and not _share_students(blocks)
    for block in blocks:
        (year, term), rest = parts[block.sheet.name]
        for key, number in (("year", year), ("term", term)):
            if number and by_period:
                block.imply(key, float(number))
        label, _, after = rest.partition(" ")
        words = {word for word in plain_words(rest) if not word.isdigit()}
        if after and "group" in header_of(label).names and len(after) < 12 and not header_of(after).names:
            block.imply("group", after)
        elif is_class_name(rest):
            block.imply("group", rest)
        elif len(subjects) > 1 and not own_students and (block.sheet.name in subjects or not words <= _GENERAL_NAMES):
            block.imply("subject", rest)
        elif own_students and rest and (not words or not words <= _GENERAL_NAMES):
            block.imply("group", rest)


def _name_parts(name: str) -> tuple[tuple[int | None, int | None], str]:
    """The year and term in a sheet's name, and the rest of it."""
    words = [word for word in name.replace("_", " ").split() if word not in "-–"]
    for size in range(len(words), 0, -1):
        for piece, rest in ((words[:size], words[size:]), (words[-size:], words[:-size])):
            year, term = period_of(" ".join(piece), worded=True)
            is_class = is_class_name(" ".join(piece))
            if (term and not is_class) or (year and re.fullmatch(r"[\d\-/ ]+", " ".join(piece))):
                return (year, term), " ".join(rest)
    return (None, None), name.strip()


def _share_students(blocks: list[Block]) -> bool:
    """Whether many of the people on one sheet are on another too."""
    seen: dict[str, set[tuple[Cell, ...]]] = defaultdict(set)
    for block in blocks:
        columns = [block.sheet.columns[at] for at in block.heading.anchors]
        seen[block.sheet.name] |= {tuple(cells[row] for cells in columns) for row in block.body.students[:200].tolist()}
    return len(set().union(*seen.values())) < 0.75 * sum(map(len, seen.values()))
