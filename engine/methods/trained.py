"""A model trained on a school's outcomes: it scores, explains, and knows when it should not."""

import hashlib
from collections.abc import Sequence
from functools import cached_property

import msgspec
import numpy as np

from engine.evaluation.card import Card, Figure, Influence, Point
from engine.evaluation.thresholds import BestF1, Rule
from engine.features.derived import complete
from engine.fields import ANSWER, FIELDS, is_mark
from engine.messages import Message, RumboError, message
from engine.methods.contract import Prediction
from engine.methods.inputs import Input, encode
from engine.methods.scorer import Scorer
from engine.methods.stored_curves import Effect
from engine.roster import Flags, Numbers, Roster, is_known
from engine.scales import Scale

NOTABLE_LOG_ODDS = 0.1
# Shares of the model's weight: a column worth a caution, and as much as a list may lack or have in another form.
WORTH_A_CAUTION, MOST_LACKING = 0.04, 0.25
FEWEST_TO_JUDGE_A_LIST = 10


class TrainedModel(msgspec.Struct, frozen=True, dict=True, forbid_unknown_fields=True):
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

    @cached_property
    def version(self) -> str:
        reading = self.method, self.data, str(self.scale), self.meanings, self.inputs
        scoring = self.scorer, self.calibration, self.least_known, self.point.cut
        return "trained-" + hashlib.sha256(msgspec.json.encode([reading, scoring])).hexdigest()[:8]

    @property
    def keys(self) -> list[str]:
        return credited_keys(self.inputs)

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

    def with_threshold(self, rule: Rule) -> "TrainedModel":
        rule.point(self.card)  # refuses a rule that no threshold meets
        return msgspec.structs.replace(self, rule=rule)

    def chance(self, log_odds: Numbers) -> Numbers:
        return np.exp(-np.logaddexp(0, -(self.calibration[0] * log_odds + self.calibration[1])))

    def predict(self, roster: Roster, scale: Scale | None) -> Prediction:
        roster = self._completed(roster, scale)
        contributions = by_key(self.inputs, self.scorer.contributions(encode(self.inputs, roster)))
        log_odds = (self.scorer.typical + contributions.sum(axis=1)).round(9)
        known = known_weight(self.inputs, self.card.influences, roster)
        scored = (known > 0) & (known >= self.least_known)
        chance = np.where(scored, self.chance(log_odds), np.nan)
        return Prediction(
            score=100 * chance,
            high=scored & (log_odds > round(self.point.cut, 9) + 1e-8),
            keys=self.keys,
            contributions=self.calibration[0] * contributions * scored[:, None],
            notable=NOTABLE_LOG_ODDS,
            probability=chance,
            cautions=self._cautions(roster, scored),
        )

    def check(self, roster: Roster, scale: Scale | None) -> list[Message]:
        """What to know before scoring a whole list. Raises RumboError where the scores would be wrong."""
        roster = self._completed(roster, scale)
        lacking = [entry for entry in self.card.influences if _lacks(roster, entry)]
        if sum(max(entry.weight, entry.gap_weight) for entry in lacking) > MOST_LACKING:
            raise RumboError("model_columns_lacking", names=_names(lacking), count=len(lacking))
        unlike, shifted = [], []
        for entry, item in self._main_inputs():
            present = int(is_known(roster.columns.get(item.key, roster.numbers(""))).sum())
            if item.unlike_training(roster).sum() > max(present / 2, 2):
                unlike.append(entry)
            elif _has_shifted(item, roster):
                shifted.append(entry)
        # A new year brings new groups and levels, so those alone never refuse a list.
        if sum(entry.weight for entry in unlike if not is_place(entry.key)) > MOST_LACKING:
            raise RumboError("model_columns_unlike", names=_names(unlike))
        notices = {"model_columns_absent": lacking, "model_columns_differ": unlike + shifted}
        return [
            message(code, names=_names(entries), count=len(entries)) for code, entries in notices.items() if entries
        ]

    def is_sound(self) -> bool:
        """May also raise RumboError, for a threshold that the card cannot meet."""
        self.rule.point(self.card)
        return (
            bool(self.inputs)
            and self.calibration[0] > 0
            and self.scorer.suits(len(self.inputs))
            and self.card.is_sound()
            and sorted(entry.key for entry in self.card.influences) == sorted(self.keys)
        )

    def _completed(self, roster: Roster, scale: Scale | None) -> Roster:
        reads_marks = any(is_mark(key) or key == "mark_fall" for key in self.keys)
        if scale and self.scale and scale != self.scale and reads_marks:
            raise RumboError("model_other_scale", trained=str(self.scale), given=str(scale))
        return complete(roster, scale or self.scale)

    def _main_inputs(self) -> list[tuple[Influence, Input]]:
        plain = {item.key: item for item in self.inputs if not item.of}
        main = [entry for entry in self.card.influences if entry.weight >= WORTH_A_CAUTION or is_mark(entry.key)]
        return [(entry, plain[entry.key]) for entry in main if entry.key in plain]

    def _cautions(self, roster: Roster, scored: Flags) -> dict[int, list[Message]]:
        found: dict[int, dict[str, list[Influence]]] = {}
        for entry, item in self._main_inputs():
            unlike = item.unlike_training(roster)
            rare_gap = np.isnan(item.read(roster)) & ~unlike & (item.fill is not None)
            for code, rows in (("student_unlike_training", unlike), ("student_lacks_input", rare_gap)):
                for row in np.flatnonzero(rows & scored).tolist():
                    found.setdefault(row, {}).setdefault(code, []).append(entry)
        return {
            row: [message(code, names=_names(entries)) for code, entries in cautions.items()]
            for row, cautions in found.items()
        }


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
    plain = [item for item in inputs if not item.of]
    own = [item for item in plain if not is_place(item.key)] or plain
    known = sum((weights[item.key] * item.readable(item.read(roster)) for item in own), np.zeros(roster.size))
    return known / (sum(weights[item.key] for item in own) or 1)


def column_name(key: str) -> str:
    """A field's English label, or a school's own header."""
    field = FIELDS.get(key.removeprefix(ANSWER))
    return field.label if field else key.partition(":")[2] or key


def _names(entries: Sequence[Influence]) -> list[str]:
    return [column_name(entry.key) for entry in entries[:8]]


def is_place(key: str) -> bool:
    return key in FIELDS and FIELDS[key].role == "place"


def _lacks(roster: Roster, entry: Influence) -> bool:
    """A short list may be all gaps by chance, in a column that often has them."""
    is_blank = entry.key not in roster.columns or not is_known(roster.columns[entry.key]).any()
    return is_blank and min(abs(entry.missing), 1) ** roster.size < 0.01


def _has_shifted(item: Input, roster: Roster) -> bool:
    """Nine in ten of the list lie to one side of the middle half of training, as marks on another scale would."""
    values = item.read(roster)
    values = values[~np.isnan(values)]
    if not item.usual or len(values) < FEWEST_TO_JUDGE_A_LIST:
        return False
    return bool(max(np.mean(values < item.usual[1]), np.mean(values > item.usual[2])) >= 0.9)
