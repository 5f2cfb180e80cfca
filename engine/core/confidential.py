"""What quotes a student's questionnaire answers, which only counsellors read."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TypeVar

from msgspec.structs import replace

from engine.core.fields import ANSWER
from engine.core.results import Case, Reason, Result, Support

V = TypeVar("V")

# Nobody but the student knows these, so they count as answers even where a school's own file brought them.
_HABITS = frozenset(
    {
        *("stress", "sleep_hours", "study_hours", "work_hours"),
        *("study_efficiency", "academic_pressure", "sleep_stress_ratio", "work_study_ratio"),
    }
)
_DOMAIN = "domain:"  # the mean of a part of the questionnaire
_NOTES_ON_ANSWERS = ("strain_", "unusual_habits", "unusual_answers", "unusual_same_answer", "unusual_hours")
# Where the school has no record of these, the student's own answer stands in.
FIGURES = ("average", "attendance", "incidents", "courses_failed")


@lru_cache(maxsize=4096)
def is_answer(key: str) -> bool:
    return key.startswith((ANSWER, _DOMAIN)) or key in _HABITS


def quotes_answer(reason: Reason) -> bool:
    return reason.self_reported or is_answer(reason.key)


def record_without_answers(record: Mapping[str, V]) -> dict[str, V]:
    return {key: value for key, value in record.items() if not is_answer(key)}


def result_without_answers(result: Result) -> Result:
    """The risk, score, class and change stay, though answers may have moved them."""
    notes = tuple(
        note
        for note in result.notes
        if not note.code.startswith(_NOTES_ON_ANSWERS)
        and not any(is_answer(key) or key in result.self_reported for key in note.columns)
    )
    change_reason = result.change_reason
    if change_reason and (quotes_answer(change_reason) or change_reason.key in result.self_reported):
        change_reason = None
    elif change_reason and change_reason.key == "courses_failed":  # the number of courses may be an answer
        change_reason = replace(change_reason, of=None)
    return replace(
        result,
        reasons=_from_records(result.reasons),
        strengths=_from_records(result.strengths),
        class_reasons=_from_records(result.class_reasons),
        change_reason=change_reason,
        strain=None,
        concerns=(),
        notes=notes,
        **dict.fromkeys(key for key in FIGURES if key in result.self_reported),
    )


def support_without_answers(support: Support) -> Support:
    return replace(
        support,
        plans=[plan.for_tutors() for plan in support.plans],
        notes=[note for note in support.notes if not note.restricted],
    )


def case_without_answers(case: Case) -> Case:
    """A counsellor's reason for overriding a result is free text, which may well quote the student."""
    return replace(
        case,
        result=result_without_answers(case.result),
        override=case.override and replace(case.override, reason=""),
        support=case.support and support_without_answers(case.support),
    )


def _from_records(reasons: Iterable[Reason]) -> tuple[Reason, ...]:
    return tuple(reason for reason in reasons if not quotes_answer(reason))
