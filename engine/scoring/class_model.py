"""The school's trained classifier: A to D from a student's answers, how sure it is, and why."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, ClassVar, Literal, get_args

import msgspec
import numpy as np

from engine.core.messages import Message, message
from engine.core.model_kinds import ModelKind
from engine.core.roster import Numbers, Roster, Texts
from engine.core.scales import Scale
from engine.scoring.card import Count, Figure, Influence, LeftOut, Z
from engine.scoring.inputs import Input, encode
from engine.scoring.readiness import Withheld, list_notices, scale_to_use
from engine.scoring.stored.curves import Effect
from engine.scoring.stored.network import Network, sigmoid
from engine.scoring.trained import by_key, credited_keys, known_weight, version_of

Letter = Literal["A", "B", "C", "D"]
LETTERS: tuple[Letter, ...] = get_args(Letter)
LEAST_KNOWN = 0.5  # of the model's weight: a student with fewer answers gets no class
NOTABLE = 0.1  # a smaller contribution is not worth naming


@dataclass(frozen=True)
class Classes:
    letters: Texts  # None where too little is known
    sureness: Numbers  # the chance that the letter is the one that the school would give; NaN without a letter
    keys: list[str]
    contributions: Numbers  # students x keys, against a typical student; above zero pushes towards D
    notable: float = NOTABLE


class Vector(msgspec.Struct, frozen=True, array_like=True):
    variance: Figure
    significance: Figure
    fate: Literal["kept", "rescued", "dropped"]


class ClassCard(msgspec.Struct, frozen=True):
    """What training found: counts and averages, never a student's own values."""

    preset: str
    counts: dict[Letter, Count]  # students with each class, learned or not
    assigned: Count  # labels that staff gave; the others are the grid's
    questionnaire_only: bool
    outliers: Count
    screened: bool  # the outliers were kept out of fitting
    vectors: list[Vector]
    selected: bool  # the search's choice is used; else every question
    best_fitness: list[Figure]  # by generation
    mean_fitness: list[Figure]
    fold_f1: list[Figure]  # five folds of the students that the search saw, so on the high side
    confusion: list[list[Count]]  # held-out students: their label by the network's class
    sureness: Figure  # its mean over those students
    importance: dict[str, Figure]  # each question's share, largest first; zero for one that the search dropped
    influences: list[Influence]
    left_out: list[LeftOut]

    @property
    def tested(self) -> int:
        return int(np.sum(self.confusion))

    @property
    def right(self) -> int:
        return int(np.trace(self.confusion))

    @property
    def f1(self) -> list[float]:
        table = np.array(self.confusion)
        return (2 * table.diagonal() / np.maximum(table.sum(axis=0) + table.sum(axis=1), 1)).tolist()

    @property
    def macro_f1(self) -> float:
        return float(np.mean(self.f1))

    @property
    def variance_kept(self) -> float:
        return sum(vector.variance for vector in self.vectors if vector.fate != "dropped")

    @property
    def beats_chance(self) -> bool:
        """Held-out students' labels and classes rise together by more than luck would give."""
        table, ranks = np.array(self.confusion), np.arange(len(self.confusion))
        labels, given = (ranks - ranks @ table.sum(axis=axis) / self.tested for axis in (1, 0))
        spread = np.sqrt((labels**2 @ table.sum(axis=1)) * (given**2 @ table.sum(axis=0)))
        return bool(labels @ table @ given * np.sqrt(self.tested) > Z * spread + 1e-9)


class Ladder(msgspec.Struct, frozen=True):
    """Reads one ordered output."""

    cuts: list[Effect]  # between the classes given
    slope: Annotated[float, msgspec.Meta(gt=0, le=1e3)]  # with `steps`, the chance of each class
    steps: list[Effect]


def ordered_chances(outputs: Numbers, slope: float, steps: list[float]) -> Numbers:
    beyond = sigmoid(slope * outputs[:, None] - np.array(steps))
    return -np.diff(beyond, axis=1, prepend=1, append=0)


def read_outputs(outputs: Numbers, ladder: Ladder | None) -> tuple[np.ndarray, Numbers]:
    """Each student's place among the learned classes, and the chance of it. Without a ladder, an output is a class."""
    if ladder:
        ranks = (outputs.round(9) > np.array(ladder.cuts)).sum(axis=1)
        chances = ordered_chances(outputs[:, 0], ladder.slope, ladder.steps)
    else:
        ranks, strengths = outputs.argmax(axis=1), sigmoid(outputs) + 1e-9
        chances = strengths / strengths.sum(axis=1, keepdims=True)
    return ranks, chances[np.arange(len(ranks)), ranks]


class ClassModel(msgspec.Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    kind: ClassVar[ModelKind] = ModelKind.CLASSES
    scale: Scale | None
    meanings: dict[str, str]
    inputs: list[Input]
    withheld: Withheld
    letters: Annotated[list[Letter], msgspec.Meta(min_length=2)]  # the classes that it learned, in order
    network: Network
    ladder: Ladder | None
    card: ClassCard

    @cached_property
    def version(self) -> str:
        reading = str(self.scale), self.meanings, self.inputs, self.withheld
        return version_of("classes", [reading, self.letters, self.network, self.ladder])

    @property
    def keys(self) -> list[str]:
        return credited_keys(self.inputs)

    @property
    def warnings(self) -> list[Message]:
        unlearned = [letter for letter in LETTERS if letter not in self.letters]
        found = [message("classes_not_learned", letters=unlearned)] if unlearned else []
        return found if self.card.beats_chance else [message("classes_unconvincing"), *found]

    def classify(self, roster: Roster, scale: Scale | None) -> Classes:
        """No row affects another."""
        roster = self._completed(roster, scale)
        matrix = encode(self.inputs, roster)
        ranks, sureness = read_outputs(self.network.outputs(matrix), self.ladder)
        known = known_weight(self.inputs, self.card.influences, roster) >= LEAST_KNOWN
        letters = np.array([*self.letters, None], dtype=object)[np.where(known, ranks, -1)]
        contributions = by_key(self.inputs, self.network.contributions(matrix)) * known[:, None]
        return Classes(letters, np.where(known, sureness, np.nan), self.keys, contributions)

    def check(self, roster: Roster, scale: Scale | None) -> list[Message]:
        """What to know before classing a whole list. Raises RumboError where the classes would be wrong."""
        return self.warnings + list_notices(self.inputs, self.card.influences, self._completed(roster, scale))

    def is_sound(self) -> bool:
        card, classes, ladder = self.card, len(self.letters), self.ladder
        rungs = (ladder.cuts, ladder.steps) if ladder else ()
        return (
            self.network.suits(len(self.inputs))
            and self.letters == sorted(set(self.letters))
            and len(self.network.readout) == (1 if ladder else classes)
            and all(len(each) == classes - 1 and each == sorted(each) for each in rungs)
            and sorted(entry.key for entry in card.influences) == sorted(self.keys)
            and [len(row) for row in card.confusion] == [classes] * classes
            and len(card.best_fitness) == len(card.mean_fitness)
            and card.tested > 0
        )

    def _completed(self, roster: Roster, scale: Scale | None) -> Roster:
        return self.withheld.completed(roster, self.keys, scale_to_use(self.keys, self.scale, scale))
