"""A sheet for each group's tutor: who needs help, why, and what to do. It holds no questionnaire answers."""

import datetime
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter

from engine.core.case_files import CaseFile
from engine.core.confidential import case_without_answers
from engine.core.group_names import group_form
from engine.core.messages import Progress, no_progress
from engine.core.results import Case
from engine.core.text import natural_order, shortened
from engine.reports import pdf
from engine.reports.record_parts import family_phones, records_until
from engine.reports.wording import Wording
from engine.school.causes import raised_flags

MOST_STEPS, MOST_PLANS, LONGEST_TEXT = 3, 2, 300
ROWS_AT_ONCE = 150  # Typst takes a megabyte for each


def tutor_sheets_pdf(files: Sequence[CaseFile], wording: Wording, progress: Progress = no_progress) -> bytes:
    """`files` are all the students of the groups. Each group starts a new sheet."""
    parts = [part for group in by_group(files) for part in _sheet(group, wording)]
    render = partial(pdf.render_for, wording.settings, wording.language, "tutor_sheet.typ")
    return pdf.joined(list(pdf.render_each(render, parts, progress)), new_sheets=True)


def by_group(files: Sequence[CaseFile]) -> list[list[CaseFile]]:
    groups: dict[str, list[CaseFile]] = {}
    for file in sorted(files, key=lambda file: natural_order(file.case.group)):
        groups.setdefault(group_form(file.case.group), []).append(file)
    return list(groups.values())


def _sheet(files: Sequence[CaseFile], wording: Wording) -> Iterator[dict[str, object]]:
    """In one part, unless the group is a whole faculty."""
    _, first = wording.language.text, files[0].case
    cases = [(case_without_answers(file.case), file) for file in files]
    cases.sort(key=lambda pair: (-(pair[0].result.score or 0), natural_order(pair[0].name)))
    high = [pair for pair in cases if pair[0].risk == "high"]
    # A student who is watched only for what they answered is the counsellor's to see.
    watched = [pair for pair in cases if pair[0].risk == "low" and pair[0].result.watch and _why(pair[0], wording)]
    unknown = [shortened(wording.name(case), 80) for case, _file in cases if case.risk == "unknown"]
    lists = {_("Need help soon"): high, _("Worth watching"): watched}
    footer = _("Confidential, for school staff. This is a prompt to offer help, not a verdict: a person decides.")
    students = wording.language.plural("{count} student", "{count} students", len(files))
    dated = records_until(files, wording) or wording.language.date(datetime.date.today())
    shared = {
        "title": _("Tutor's sheet"),
        "footer": f"{footer} {_('Every student here is invented.')}" if wording.settings.invented else footer,
        "group": _("Group {group}", group=shortened(first.group, 60)) if first.group else _("No group"),
        "about": " · ".join(filter(None, [students, wording.term(first.term), dated])),
        "headers": [_("Student"), _("Why"), _("What to do")],
        "nobody": "" if high or watched or unknown else _("The records show nobody in this group who needs help now."),
    }
    ending = [_("Too little is known: find out why"), ", ".join(sorted(unknown))] if unknown else None
    rows = [(f"{title} ({len(pairs)})", _row(*pair, wording)) for title, pairs in lists.items() for pair in pairs]
    for start in range(0, len(rows) or 1, ROWS_AT_ONCE):
        by_title = groupby(rows[start : start + ROWS_AT_ONCE], itemgetter(0))
        yield {
            **shared,
            "lists": [{"title": title, "rows": [row for _title, row in own]} for title, own in by_title],
            "unknown": ending if start + ROWS_AT_ONCE >= len(rows) else None,
        }


def _why(case: Case, wording: Wording) -> list[str]:
    result, rules = case.result, wording.settings.flags
    reasons = {reason.key: wording.reason(reason) for reason in result.reasons}
    if result.change == "worse" and result.change_reason:
        reasons.setdefault(result.change_reason.key, wording.reason(result.change_reason))
    keys = [key for key in raised_flags(result, rules) if key not in reasons]
    reasons |= zip(keys, wording.flags(result, keys), strict=True)
    if result.failed_subjects:
        reasons["courses_failed"] = wording.failed_subjects(result.failed_subjects).rstrip(".")
    return list(reasons.values())


def _row(case: Case, file: CaseFile, wording: Wording) -> dict[str, object]:
    _ = wording.language.text
    plans = [plan for plan in (case.support.plans if case.support else []) if plan.result == "open"][:MOST_PLANS]
    under_way = [
        _("Plan: {plan}", plan=wording.plan(plan, plan.action or _("Agreed with the counsellor"))) for plan in plans
    ]
    return {
        "name": shortened(wording.name(case), 80),
        "worse": wording.code("change", "worse") if case.result.change == "worse" else "",
        "phone": "".join(family_phones(file, "\n")[:1]),
        "why": [shortened(text, LONGEST_TEXT) for text in _why(case, wording)] or [_("Ask the counsellor.")],
        "steps": [shortened(text, LONGEST_TEXT) for text in wording.next_steps(case)[:MOST_STEPS]],
        "plans": [shortened(text, LONGEST_TEXT) for text in under_way],
    }
