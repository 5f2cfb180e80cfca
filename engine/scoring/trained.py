"""A model trained on a school's outcomes: it scores, explains, and knows when it should not."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import ClassVar, Self

import msgspec
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from engine.core.messages import Message, message
from engine.core.model_kinds import ModelKind
from engine.core.roster import Numbers, Roster
from engine.core.scales import Scale
from engine.features.derived import PARTIALS
from engine.scoring.card import Card, Figure, Influence, Point
from engine.scoring.contract import Prediction
from engine.scoring.inputs import POINTS, Input, encode
from engine.scoring.readiness import Withheld, is_place, list_notices, scale_to_use, student_cautions
from engine.scoring.starter import Starter
from engine.scoring.stored.curves import Effect
from engine.scoring.stored.scorer import Scorer
from engine.scoring.thresholds import BestF1, Rule

NOTABLE_LOG_ODDS = 0.1
FEW_RECORDS = 0.1  # of the model's weight: under this, a score rests on what is missing


class Predictor(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """From a prepared roster to log-odds of leaving, before calibration."""

    inputs: list[Input]
    scorer: Scorer

    def log_odds(self, roster: Roster) -> Numbers:
        return self.scorer.log_odds(encode(self.inputs, roster))

    def is_sound(self) -> bool:
        return bool(self.inputs) and self.scorer.suits(len(self.inputs))


class TrainedModel(msgspec.Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    kind: ClassVar[ModelKind] = ModelKind.OUTCOME
    method: str
    data: str  # a digest of the training table
    scale: Scale | None
    meanings: dict[str, str]  # for `importing.Choices`, so that a later file is read in the same way
    inputs: list[Input]
    scorer: Scorer
    calibration: tuple[Effect, Effect]  # slope and intercept, on the scorer's log-odds
    least_known: Figure  # a student with less of the model's weight in known values gets no score
    card: Card
    rule: Rule = BestF1()
    withheld: Withheld = msgspec.field(default_factory=Withheld)
    starter: Starter | None = None  # as it was in training, where some inputs are its points
    period: int = 0  # it learned from students as they stood after this marking period; 0 without periods
    periods: list["TrainedModel"] = []  # the same training, at each other point of a term

    @cached_property
    def version(self) -> str:
        reading = self.method, self.data, str(self.scale), self.meanings, self.inputs, self.withheld
        scoring = self.scorer, self.calibration, self.least_known, self.point.cut
        others = [self.period, *((each.period, each.version) for each in self.periods)] if self.periods else []
        # Parts that a format 1 model lacks are left out, so that it keeps its name.
        return version_of("trained", [reading, scoring, *filter(None, [self.starter, others])])

    @property
    def keys(self) -> list[str]:
        return credited_keys(self.inputs)

    @property
    def columns(self) -> list[str]:
        """Every column that some part of it reads."""
        return list(dict.fromkeys(key for each in (self, *self.periods) for key in each.keys))

    def with_inputs(self, change: Callable[[list[Input]], list[Input]]) -> Self:
        return replace(self, inputs=change(self.inputs), periods=[each.with_inputs(change) for each in self.periods])

    @property
    def point(self) -> Point:
        """The threshold in force, with what it did on the test."""
        return self.rule.point(self.card)

    @property
    def threshold(self) -> float:
        """A student whose chance of leaving is above this is at high risk."""
        return float(self.chance(np.array(self.point.cut)))

    @property
    def typical(self) -> float:
        """A student's contributions and this add up to the log-odds of their chance of leaving."""
        return self.calibration[0] * self.scorer.typical + self.calibration[1]

    def with_threshold(self, rule: Rule) -> Self:
        rule.point(self.card)  # refuses a rule that no threshold meets
        return replace(self, rule=rule, periods=[each.with_threshold(rule) for each in self.periods])

    def chance(self, log_odds: Numbers) -> Numbers:
        return np.exp(-np.logaddexp(0, -(self.calibration[0] * log_odds + self.calibration[1])))

    @cached_property
    def by_period(self) -> list["TrainedModel"]:
        """The model for each period alone, in order."""
        own = replace(self, periods=[]) if self.periods else self
        return sorted([own, *self.periods], key=lambda each: each.period)

    def at_period(self, period: int) -> "TrainedModel":
        return self.by_period[int(self._places_of(np.array(period)))]

    def _places_of(self, periods: Numbers) -> NDArray[np.intp]:
        """In `by_period`: the latest that is not later, or else the first."""
        return (np.searchsorted([each.period for each in self.by_period], periods, "right") - 1).clip(0)

    def _rows_by_period(self, roster: Roster) -> list[NDArray[np.intp]]:
        reached = np.nan_to_num(roster.numbers("period_reached"))
        # An average beside the first partials is a running one, and not yet the term's final mark.
        partials = (~np.isnan(roster.matrix(PARTIALS)) * np.arange(1, len(PARTIALS) + 1)).max(axis=1)
        last = max((each.period for each in self.by_period if each.period <= len(PARTIALS)), default=0)
        is_running = (partials > 0) & (partials < last) & (roster.numbers("marks_period") > last)
        places = self._places_of(np.where(is_running, partials, reached))
        return [np.flatnonzero(places == place) for place in range(len(self.by_period))]

    def predict(self, roster: Roster, scale: Scale | None) -> Prediction:
        if not self.periods:
            return self._predict_alone(roster, scale)
        parts = zip(self.by_period, self._rows_by_period(roster), strict=True)
        found = [(rows, model.predict(roster.take(rows), scale)) for model, rows in parts if len(rows)]
        return _joined(found, roster.size, self.columns)

    def _predict_alone(self, roster: Roster, scale: Scale | None) -> Prediction:
        roster = self.prepared(roster, scale)
        contributions = by_key(self.inputs, self.scorer.contributions(encode(self.inputs, roster)))
        log_odds = (self.scorer.typical + contributions.sum(axis=1)).round(9)
        known = known_weight(self.inputs, self.card.influences, roster)
        scored = known >= self.least_known
        cautions = student_cautions(self.inputs, self.card.influences, roster, scored)
        for row in np.flatnonzero(scored & (known < FEW_RECORDS)).tolist():
            cautions[row] = [message("student_scored_on_gaps")]
        chance = np.where(scored, self.chance(log_odds), np.nan)
        return Prediction(
            score=100 * chance,
            high=scored & (log_odds > round(self.point.cut, 9) + 1e-8),
            keys=self.keys,
            contributions=self.calibration[0] * contributions * scored[:, None],
            notable=NOTABLE_LOG_ODDS,
            probability=chance,
            cautions=cautions,
            line=100 * self.threshold,
        )

    def check(self, roster: Roster, scale: Scale | None) -> list[Message]:
        """What to know before scoring a whole list. Raises RumboError where the scores would be wrong."""
        if self.periods:
            model, rows = max(
                zip(self.by_period, self._rows_by_period(roster), strict=True), key=lambda part: len(part[1])
            )
            return model.check(roster.take(rows), scale)
        return list_notices(self.inputs, self.card.influences, self.prepared(roster, scale))

    def is_sound(self) -> bool:
        """May also raise RumboError, for a threshold that the card cannot meet."""
        self.rule.point(self.card)
        return (
            bool(self.inputs)
            and self.calibration[0] > 0
            and self.scorer.suits(len(self.inputs))
            and self.card.is_sound()
            and sorted(entry.key for entry in self.card.influences) == sorted(self.keys)
            and all(not each.periods and each.is_sound() for each in self.periods)
        )

    def prepared(self, roster: Roster, scale: Scale | None) -> Roster:
        """With every column that the inputs read."""
        full = self.withheld.completed(roster, self.keys, scale_to_use(self.keys, self.scale, scale))
        return with_points(full, self.starter, self.keys, self.scale) if self.starter else full


def _joined(parts: Sequence[tuple[NDArray[np.intp], Prediction]], size: int, keys: list[str]) -> Prediction:
    """One prediction from those for separate rows."""
    score, line = np.full((2, size), np.nan)
    chance, high, contributions = score.copy(), np.zeros(size, dtype=bool), np.zeros((size, len(keys)))
    cautions: dict[int, list[Message]] = {}
    for rows, part in parts:
        score[rows], chance[rows], high[rows], line[rows] = part.score, part.probability, part.high, part.line
        contributions[np.ix_(rows, np.array([keys.index(key) for key in part.keys]))] = part.contributions
        cautions |= {int(rows[row]): found for row, found in part.cautions.items()}
    return Prediction(score, high, keys, contributions, NOTABLE_LOG_ODDS, chance, cautions, line=line)


def with_points(full: Roster, starter: Starter, keys: Sequence[str], scale: Scale | None) -> Roster:
    """Adds the starter's points for each of these signs, against a typical student's."""
    # A column that the model does not use must not displace its stand-in.
    shown = {key: column for key, column in full.columns.items() if key in keys or key not in starter.curves}
    prediction = starter.predict(Roster(full.size, shown), scale)
    points = zip(prediction.keys, prediction.contributions.T, strict=True)
    return full.with_columns({POINTS + key: column for key, column in points if key in keys})


def version_of(kind: str, content: object) -> str:
    return f"{kind}-{hashlib.sha256(msgspec.json.encode(content)).hexdigest()[:8]}"


def credited_keys(inputs: Sequence[Input]) -> list[str]:
    return list(dict.fromkeys(item.key for item in inputs))


def by_key(inputs: Sequence[Input], contributions: Numbers) -> Numbers:
    """Adds up the inputs that staff know as one column, such as courses failed and their share."""
    places = {key: place for place, key in enumerate(credited_keys(inputs))}
    grouped = np.zeros((len(contributions), len(places)))
    for item, column in zip(inputs, contributions.T, strict=True):
        grouped[:, places[item.key]] += column
    return grouped


def known_weight(inputs: Sequence[Input], influences: Sequence[Influence], roster: Roster) -> Numbers:
    """For each student, the share of the model's weight that lies on values they have, their group aside."""
    weights = {entry.key: entry.weight for entry in influences}
    plain = [item for item in inputs if item.is_plain]
    own = [item for item in plain if not is_place(item.key)] or plain
    known = sum((weights[item.key] * item.readable(item.read(roster)) for item in own), np.zeros(roster.size))
    return known / (sum(weights[item.key] for item in own) or 1)
