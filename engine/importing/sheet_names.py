"""What a sheet's name says about its students."""

import re
from collections import defaultdict

from engine.importing.blocks import Block
from engine.importing.body_rows import is_class_name
from engine.importing.cells import Cell
from engine.importing.dates import period_of
from engine.importing.headers import header_of
from engine.importing.vocabulary import HEADERS, plain_words, word_set

_GENERAL_NAMES = word_set(HEADERS["sheets"]["general"])


def read_sheet_names(blocks: list[Block]) -> None:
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
        elif own_students and _has_twin(block, blocks) and rest and (not words or not words <= _GENERAL_NAMES):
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


def _has_twin(block: Block, blocks: list[Block]) -> bool:
    """Whether another sheet is laid out much alike, as the sheets of classes are."""
    ours = {header.text for header in block.heading.headers.values()}
    others = (
        {header.text for header in other.heading.headers.values()}
        for other in blocks
        if other.sheet.name != block.sheet.name
    )
    return any(len(ours & theirs) >= 0.7 * max(len(ours), len(theirs)) for theirs in others)


def _share_students(blocks: list[Block]) -> bool:
    """Whether many of the people on one sheet are on another too."""
    seen: dict[str, set[tuple[Cell, ...]]] = defaultdict(set)
    for block in blocks:
        columns = [block.sheet.columns[at] for at in block.heading.anchors]
        seen[block.sheet.name] |= {tuple(cells[row] for cells in columns) for row in block.body.students[:200].tolist()}
    return len(set().union(*seen.values())) < 0.75 * sum(map(len, seen.values()))
