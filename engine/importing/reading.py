"""Sources and the user's choices -> checked records."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from engine.fields import FIELDS, OWN
from engine.importing.cells import as_text
from engine.importing.choices import Address, Choices
from engine.importing.findings import Column, Problem, Question
from engine.importing.sources import Source, load_file
from engine.messages import Progress, no_progress
from engine.roster import Roster
from engine.scales import Scale

__all__ = ["Choices", "Reading", "read", "read_files"]


@dataclass(frozen=True)
class Reading:
    roster: Roster
    columns: list[Column]
    meanings: dict[str, str]
    problems: list[Problem] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)


def read(
    sources: Sequence[Source], scale: Scale | None, choices: Choices | None = None, progress: Progress = no_progress
) -> Reading:
    sheet = sources[0].sheets[0]
    known = {text.lower(): key for key, entry in FIELDS.items() for text in (key, entry.label)}
    known |= {"class": "group", "gender": "sex", "nacionality": "nationality"}
    arrays, columns = {}, []
    for at, cells in enumerate(sheet.columns):
        header, body = as_text(cells[0]), cells.take(np.arange(1, sheet.height))
        meaning = (choices or Choices()).meanings.get(header) or known.get(header.lower(), "own")
        if meaning == "ignore":
            continue
        key = OWN + header if meaning.startswith("own") else meaning
        values = np.array([None, *map(as_text, body.values[1:])], dtype=object)
        try:
            if meaning != "own|text" and (key not in FIELDS or FIELDS[key].kind != "text"):
                values = values.astype(np.float64)
        except ValueError:
            meaning = "own|text" if meaning == "own" else meaning
        arrays[key] = values[body.codes]
        columns.append(Column(header, Address(sources[0].name, sheet.name, None, at), meaning, key, ()))
    return Reading(Roster(sheet.height - 1, arrays), columns, {column.header: column.meaning for column in columns})


def read_files(
    paths: Sequence[Path], scale: Scale | None, choices: Choices | None = None, progress: Progress = no_progress
) -> Reading:
    return read([load_file(path) for path in paths], scale, choices, progress)
