"""What a school decides for itself, and the terms that its records belong to."""

from typing import Literal, NamedTuple

import msgspec

from engine.scales import Scale

Paper = Literal["a4", "letter"]


class Term(NamedTuple):
    year: int  # the calendar year in which the school year starts
    number: int


class GridCutoffs(msgspec.Struct, frozen=True):
    good_results: float = 0.4  # of the way from the pass mark to the best mark
    poor_failed_share: float = 1 / 3
    good_behaviour: float = 0.7
    poor_behaviour: float = 0.4


class Settings(msgspec.Struct, frozen=True):
    school: str = ""
    scale: Scale | None = None
    paper: Paper = "a4"
    logo: bytes = b""  # a PNG
    invented: bool = False
    cutoffs: GridCutoffs = GridCutoffs()
    next_steps: dict[str, str] = {}  # the school's own wording, by the keys of resources/next_steps.toml
