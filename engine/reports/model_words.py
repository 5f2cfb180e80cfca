"""The phrases that a model's card and charts share, and the warnings that go with its figures."""

from collections.abc import Sequence

from engine.evaluation.card import Card, Estimate, Group, Influence, LeftOut, Point, share_of
from engine.evaluation.fairness import Disparity, disparities
from engine.fields import is_protected
from engine.language import Language
from engine.reports.wording import Wording
from engine.settings import Settings
from engine.text import shortened

FEW_LEAVERS = 50
NOTABLE_DRIFT = 0.15  # of the share who left


class ModelWords(Wording):
    def __init__(self, language: Language) -> None:
        super().__init__(language, Settings())

    def labels(self, entries: Sequence[LeftOut | Influence]) -> list[str]:
        return [shortened(getattr(entry, "header", "") or self.label(entry.key), 80) for entry in entries]

    def group(self, group: Group) -> str:
        label, value = shortened(self.label(group.key), 30), shortened(group.value, 30)
        return self.language.text("{label}: {value}", label=label, value=value)

    def percent(self, share: float) -> str:
        return self.language.text("{number}%", number=round(100 * share))

    def percent_with_interval(self, share: Estimate) -> str:
        return self.with_interval(self.percent(share.value), round(100 * share.low), round(100 * share.high))

    def with_interval(self, value: str, low: float | str, high: float | str) -> str:
        return self.language.text("{value} ({low}–{high})", value=value, low=low, high=high)


def notices(card: Card, point: Point, words: ModelWords) -> list[str]:
    _ = words.language.text
    found = [_disparity(gap, words) for gap in disparities(card, point) if is_protected(gap.group.key)]
    if card.kept:
        found.append(
            _(
                "These figures are too good if a column that you kept records the outcome: {names}.",
                names=words.labels(card.kept),
            )
        )
    if card.tested_leavers < FEW_LEAVERS:
        found.append(_("Only {count} leavers were tested, so these figures are rough.", count=card.tested_leavers))
    expected = sum(part.predicted * part.students for part in card.calibration) / card.tested
    actual = share_of(card.tested_leavers, card.tested)
    if not actual.low <= expected <= actual.high and abs(expected - actual.value) > NOTABLE_DRIFT * actual.value:
        shares = {"expected": words.percent(expected), "actual": words.percent(actual.value)}
        found.append(
            _("It expected {expected} to leave, and {actual} did. Trust its order more than its chances.", **shares)
        )
    return found


def fairness_finding(card: Card, point: Point, words: ModelWords) -> str:
    _, sentences = words.language.text, []
    if groups := dict.fromkeys(words.group(gap.group) for gap in disparities(card, point)):
        sentences.append(_("Clearly more errors than for other students: {groups}.", groups="; ".join(groups)))
    elif card.groups:
        sentences.append(_("No group has clearly more errors than the others. In a small group, a gap can go unseen."))
    if not any(group.key == "sex" for group in card.groups):
        sentences.append(_("Errors by sex were not checked: the records have no such groups of 20 students or more."))
    return " ".join(sentences)


def _disparity(gap: Disparity, words: ModelWords) -> str:
    _ = words.language.text
    values = {
        "group": words.group(gap.group),
        "rate": words.percent(gap.rate),
        "others": words.percent(gap.others_rate),
    }
    if gap.error == "missed":
        return _("More leavers are missed in one group ({group}): {rate}, against {others} for the rest.", **values)
    return _("More stayers are flagged in one group ({group}): {rate}, against {others} for the rest.", **values)
