"""How a stored model reads a later list: on its own scale, without withheld columns, and knowing what is amiss."""

from collections.abc import Sequence

import msgspec
import numpy as np

from engine.core.fields import ANSWER, FIELDS, OWN, is_mark
from engine.core.language import wordings
from engine.core.messages import Message, RumboError, defined, message
from engine.core.questionnaire import QUESTIONS
from engine.core.roster import Flags, Roster, is_known
from engine.core.scales import Scale
from engine.core.spellings import with_subjects_as
from engine.features.derived import complete
from engine.scoring.card import Influence
from engine.scoring.inputs import Input

# Shares of the model's weight: a column worth a caution, and as much as a list may lack or have in another form.
WORTH_A_CAUTION, MOST_LACKING = 0.04, 0.25
FEWEST_TO_JUDGE_A_LIST = 10
MOST_NAMED = 8


class Withheld(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Columns that training was not allowed, and the fields that it worked out without them."""

    keys: list[str] = []
    worked_out: list[str] = []

    def completed(self, roster: Roster, read: Sequence[str], scale: Scale | None) -> Roster:
        """For a model of the columns `read`.

        `roster` may have been completed already, say with an average over a withheld final mark.
        """
        roster = with_subjects_as(roster, [*read, *self.keys])
        if not any(key in roster.columns and not key.startswith(OWN) for key in self.keys):
            return complete(roster, scale)
        mended = {key: roster.numbers(key) for key in self.worked_out}
        # A value that the other columns reproduce was worked out from them. Some fields only come as a pair.
        for fields in [*([key] for key in self.worked_out), self.worked_out]:
            rest = roster.without(fields)
            with_them, without_them = complete(rest, scale), complete(rest.without(self.keys), scale)
            for key in fields:
                reproduced = roster.numbers(key) == with_them.numbers(key)
                mended[key] = np.where(reproduced, without_them.numbers(key), mended[key])
        return complete(roster.with_columns(mended).without(self.keys), scale)


def scale_to_use(keys: Sequence[str], trained: Scale | None, given: Scale | None) -> Scale | None:
    if given and trained and str(given) != str(trained) and any(is_mark(key) or key == "mark_fall" for key in keys):
        raise RumboError("model_other_scale", trained=str(trained), given=str(given))
    return given or trained


def list_notices(inputs: Sequence[Input], influences: Sequence[Influence], roster: Roster) -> list[Message]:
    """What to know before scoring a whole list. Raises RumboError where the scores would be wrong."""
    lacking = [entry for entry in influences if _lacks(roster, entry)]
    if sum(max(entry.weight, entry.gap_weight) for entry in lacking) > MOST_LACKING:
        raise RumboError("model_columns_lacking", names=_names(lacking), count=len(lacking))
    unlike, shifted = [], []
    for entry, item in _main_inputs(inputs, influences):
        present = int(is_known(roster.columns.get(item.key, roster.numbers(""))).sum())
        if item.unlike_training(roster).sum() > max(present / 2, 2):
            unlike.append(entry)
        elif _has_shifted(item, roster):
            shifted.append(entry)
    # A new year brings new groups and levels, so those alone never refuse a list.
    if sum(entry.weight for entry in unlike if not is_place(entry.key)) > MOST_LACKING:
        raise RumboError("model_columns_unlike", names=_names(unlike))
    notices = {"model_columns_absent": lacking, "model_columns_differ": unlike + shifted}
    return [message(code, names=_names(entries), count=len(entries)) for code, entries in notices.items() if entries]


def student_cautions(
    inputs: Sequence[Input], influences: Sequence[Influence], roster: Roster, scored: Flags
) -> dict[int, list[Message]]:
    found: dict[int, dict[str, list[Influence]]] = {}
    for entry, item in _main_inputs(inputs, influences):
        unlike = item.unlike_training(roster)
        rare_gap = np.isnan(item.read(roster)) & ~unlike & (item.fill is not None)
        for code, rows in (("student_unlike_training", unlike), ("student_lacks_input", rare_gap)):
            for row in np.flatnonzero(rows & scored).tolist():
                found.setdefault(row, {}).setdefault(code, []).append(entry)
    return {
        row: [message(code, names=_names(entries)) for code, entries in cautions.items()]
        for row, cautions in found.items()
    }


def column_name(key: str) -> Message | str:
    """A field's label or a question, to be translated, or a school's own header."""
    name = key.removeprefix(ANSWER)
    if name in FIELDS:
        return defined(FIELDS[name].label)
    if key.startswith(ANSWER) and name in QUESTIONS:
        return defined(QUESTIONS[name].text)
    family, _, name = key.partition(":")
    return message(summary, column=column_name(name)) if (summary := f"summary_{family}") in wordings() else name or key


def is_place(key: str) -> bool:
    return key in FIELDS and FIELDS[key].role == "place"


def _names(entries: Sequence[Influence]) -> list[Message | str]:
    return [column_name(entry.key) for entry in entries[:MOST_NAMED]]


def _main_inputs(inputs: Sequence[Input], influences: Sequence[Influence]) -> list[tuple[Influence, Input]]:
    plain = {item.key: item for item in inputs if item.is_plain}
    main = [entry for entry in influences if entry.weight >= WORTH_A_CAUTION or is_mark(entry.key)]
    return [(entry, plain[entry.key]) for entry in main if entry.key in plain]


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
