"""Words that differ only in case, accents or spaces are one word."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.fields import MARK
from engine.core.roster import Roster
from engine.core.text import care_in, fold


def spelling(value: float | str) -> str:
    """One spelling for a category, whatever its case, accents and spaces, and whether it was read as a number."""
    return " ".join(fold(value).split()) if isinstance(value, str) else f"{value:.15g}"


def spellings(column: NDArray[Any]) -> tuple[list[str], NDArray[np.intp]]:
    """A column's distinct spellings, sorted, and each row's place among them: -1 for a gap."""
    cells = column.tolist() if column.dtype == object else np.where(np.isnan(column), np.array(None), column).tolist()
    spelt = {cell: spelling(cell) for cell in set(cells) if cell is not None}
    words = sorted(set(spelt.values()))
    places = {word: place for place, word in enumerate(words)}
    codes = {None: -1, **{cell: places[word] for cell, word in spelt.items()}}
    return words, np.fromiter(map(codes.__getitem__, cells), np.intp, len(cells))


def most_careful(names: Iterable[str]) -> dict[str, str]:
    """For each name of a subject, lesson or kind of incident, the spelling of it that took most care."""
    forms = {name: _name_form(name) for name in dict.fromkeys(names)}
    chosen = {forms[name]: name for name in sorted(forms, key=lambda name: (care_in(name), name))}
    return {name: chosen[form] for name, form in forms.items()}


def with_subjects_as(roster: Roster, keys: Collection[str]) -> Roster:
    """With its subjects spelled as they are among `keys`."""
    wanted = {_name_form(key): key for key in keys if key.startswith(MARK) and key not in roster.columns}
    if not wanted:
        return roster
    columns = {
        key if key in keys else wanted.get(_name_form(key), key): column for key, column in roster.columns.items()
    }
    return Roster(roster.size, columns, roster.students)


def _name_form(name: str) -> str:
    return spelling(name.replace(".", " "))
