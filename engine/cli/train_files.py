"""What every kind of `rumbo train` does with its file: finds columns, remembers meanings, reports problems."""

from argparse import Namespace
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from engine.core.fields import OWN, is_identity, is_protected
from engine.core.messages import Progress, RumboError
from engine.core.scales import Scale
from engine.core.spellings import spelling
from engine.features.state.covering import coverage_of
from engine.features.state.states import own_terms, term_states
from engine.importing.findings import Column
from engine.importing.reading import Choices, Reading, read_files
from engine.learning.outcomes import left_from_column
from engine.learning.past_years import PastYears
from engine.scoring.class_model import ClassModel
from engine.scoring.model_file import load_model
from engine.scoring.readiness import is_place
from engine.scoring.strain_model import StrainModel
from engine.scoring.trained import TrainedModel

HEADERS_SHOWN = 15


class LabelledFile(NamedTuple):
    reading: Reading
    past: PastYears
    outcome: str  # a roster key, as are the next two
    ignore: set[str]
    keep: set[str]


def read_outcomes(arguments: Namespace, pinned: dict[str, str], progress: Progress) -> LabelledFile:
    choices = Choices(meanings={**pinned, arguments.outcome: "own|text"})
    reading = read_files([arguments.file], arguments.scale, choices, progress)
    outcome, facts = key_of(reading, arguments.outcome), reading.facts
    left = left_from_column(own_column(reading, outcome, arguments.scale), arguments.outcome, arguments.left)
    facts = replace(facts, values=facts.values.without([outcome]))
    coverage = coverage_of(facts)
    past = PastYears([facts], coverage, arguments.scale, term_states(facts, arguments.scale, coverage=coverage), left)
    ignore, keep = ({key_of(reading, name) for name in names} for names in (arguments.ignore, arguments.keep))
    return LabelledFile(reading, past, outcome, ignore, keep)


def own_column(reading: Reading, key: str, scale: Scale | None) -> NDArray[Any]:
    """For each row of `term_states`. A blank stays blank, where a state would carry the term before's value on."""
    roster = own_terms(reading.facts, scale)
    return roster.columns.get(key, roster.texts(""))


def model_to_beat(path: Path | None) -> TrainedModel | StrainModel | None:
    model = load_model(path) if path else None
    if isinstance(model, ClassModel):
        raise RumboError("training_rival_unsuited")
    return model


def check_output(output: Path, source: Path) -> None:
    if output.resolve() == source.resolve():
        raise RumboError("output_is_input", path=str(output))
    if not output.parent.is_dir():
        raise RumboError("folder_missing", path=str(output))


def key_of(reading: Reading, header: str) -> str:
    return _column(reading, header).key or ""


def _column(reading: Reading, header: str) -> Column:
    for same in (str, spelling):
        for column in reading.columns:
            if same(column.header) == same(header):
                return column
    headers = [column.header for column in reading.columns[:HEADERS_SHOWN]]
    raise RumboError("training_column_absent", column=header, headers=headers)


def headers_of(reading: Reading) -> dict[str, str]:
    return {column.key: column.header for column in reading.columns if column.key}


def later_meanings(reading: Reading, unused: set[str]) -> dict[str, str]:
    """A later file is read without the unused columns, so that nothing is worked out from them."""
    dropped = {
        key for key in unused if not (is_identity(key) or is_place(key) or is_protected(key) or key.startswith(OWN))
    }
    return reading.meanings | {column.header: "ignore" for column in reading.columns if column.key in dropped}


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print("".join(filter(str.isprintable, line)))  # a control character in a header must not reach the terminal
