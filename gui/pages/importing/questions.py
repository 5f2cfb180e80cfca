"""What the preview asks. Each question comes with its likely answer filled in."""

import datetime
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QCheckBox, QGridLayout

from engine.core.messages import Message, Progress, RumboError, message
from engine.school.import_preview import Address, Draft, ImportPreview, LikeProblems, NameMatch, Question
from gui import theme
from gui.pages.importing.options import options
from gui.session import Session
from gui.widgets.basics import STRETCH, Item, button, card, column, label, row, scrolling
from gui.widgets.dialogs import Dialog
from gui.widgets.inputs import Choice, text_field, typed_number
from gui.widgets.tables import Table, TickedRows
from gui.words import _, language, plural, say

Change = Callable[[Callable[[Draft, Progress], Draft]], None]
MOST_QUESTIONS = 30
ANSWER_WIDTH, WIDEST_ANSWER = 300, 500
SIGN_MEANINGS = ("present", "late", "half", "absent", "excused", "no_record")
_TOLD_BY_QUESTIONS = ("likely_answer", "register_legend", "row_name_match", "marker_read", "lessons_without_total")
# Answers that are seldom wrong, but change results enough to be shown.
WORTH_SEEING = ("markers", "reasons", "hidden_rows")


def decide(change: Change, choice: str, subject: str | Address) -> Callable[[object], None]:
    return lambda answer: change(lambda draft, _p: draft.answered(choice, subject, answer))


def text_of(said: Message | str) -> str:
    return said if isinstance(said, str) else say(said)


def sign_options() -> list[tuple[str, str]]:
    return [(meaning, say(message(f"sign_{meaning}"))) for meaning in SIGN_MEANINGS]


def is_asked(line: LikeProblems) -> bool:
    """A note for the command line, of something that the summary shows as a question."""
    return line.problems[0].message.code in _TOLD_BY_QUESTIONS


def cards(session: Session, preview: ImportPreview, change: Change) -> list[Item]:
    asked = [question for question in preview.questions if question.choice not in ("lessons_held", "leavers")]
    lines: list[Item] = [_period(preview, change)] if preview.asks_period else []
    lines += [_name_matches(session, preview.name_matches, change)] if preview.name_matches else []
    lines += [question_row(question, preview, change) for question in asked[:MOST_QUESTIONS]]
    if len(preview.draft.sources) > 1:  # a single file's is a tick at the end of the summary
        lines += [question_row(one, preview, change) for one in preview.questions if one.choice == "leavers"]
    if lessons := [question for question in preview.reading.questions if question.choice == "lessons_held"]:
        lines.append(_lessons_held(session, lessons, change))
    title = plural("{count} question", "{count} questions", len(lines))
    if len(asked) > MOST_QUESTIONS:
        lines.append(label(_("{count} more are under Columns.", count=len(asked) - MOST_QUESTIONS), "muted"))
    assumed = [one for one in preview.settled_questions if one.choice in WORTH_SEEING][:MOST_QUESTIONS]
    taken = [question_row(question, preview, change) for question in assumed]
    return [card(*rows, title=name) for name, rows in ((title, lines), (_("How Rumbo read it"), taken)) if rows]


def _period(preview: ImportPreview, change: Change) -> Item:
    words = {True: _("A new period"), False: _("A correction")}
    effects = {
        True: _("What Rumbo already has is kept as the period before, to see who got better or worse."),
        False: _("Its values replace those that Rumbo already has."),
    }
    is_new = preview.delivery.new_period
    asking = column(label(_("Is this a new period or a correction?")), label(effects[is_new], "small"), gap=2)
    return row((asking, 1), options(words, is_new, lambda new: change(lambda d, _p: replace(d, new_period=new))))


def question_row(question: Question, preview: ImportPreview, change: Change) -> Item:
    text, answer_with = say(question.message), decide(change, question.choice, question.subject)
    if question.choice == "months":
        offered: list[tuple[Any, str]] = _months(preview.term.year)
    else:
        offered = [(option, say(question.label(option))) for option in question.options]
    if question.taken not in dict(offered):
        offered.insert(0, (None, _("Choose…") if question.taken is None else _("This mark:")))
    answer = Choice(text, offered, question.taken)
    answer.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    needed = answer.fontMetrics().horizontalAdvance(answer.currentText()) + 2 * theme.PAGE + theme.SMALL
    answer.setFixedWidth(min(max(needed, theme.scaled(ANSWER_WIDTH)), theme.scaled(WIDEST_ANSWER)))
    answer.view().setMinimumWidth(answer.view().sizeHintForColumn(0) + theme.PAGE)
    answer.when_picked(answer_with)
    controls: list[Item] = [answer]
    if question.choice == "markers" and not question.sure:
        given = question.taken if isinstance(question.taken, float) else None
        mark = text_field(_("Or this mark"), "" if given is None else language().number(given), hint=_("Or this mark"))
        mark.setFixedWidth(theme.scaled(110))
        mark.editingFinished.connect(
            lambda: (typed := typed_number(mark.text())) not in (None, given) and answer_with(typed)
        )
        controls.append(mark)
    return row((label(text), 1), *controls)


def _months(year: int) -> list[tuple[Any, str]]:
    months = [datetime.date(year + month // 12, month % 12 + 1, 1) for month in range(24)]
    return [(f"{first:%Y-%m}", f"{language().month(first.month)} {first.year}") for first in months]


def leavers_tick(preview: ImportPreview, file: str, change: Change) -> list[Item]:
    question = next((one for one in preview.reading.questions if (one.choice, one.subject) == ("leavers", file)), None)
    if question is None:
        return []
    tick = QCheckBox(_("Everyone in this file has left the school"))
    tick.setChecked(bool(question.taken))
    tick.toggled.connect(decide(change, "leavers", file))
    return [row(tick, STRETCH)]


def _lessons_held(session: Session, asked: list[Question], change: Change) -> Item:
    def ask() -> None:
        grid, fields = QGridLayout(), {}
        for line, question in enumerate(asked):
            subject = str(question.subject) or _("All subjects together")
            fields[question.subject] = field = text_field(subject, f"{question.taken:g}" if question.taken else "")
            field.setFixedWidth(theme.scaled(90))
            grid.addWidget(label(subject), line, 0)
            grid.addWidget(field, line, 1)

        def save() -> None:
            typed = {subject: typed_number(field.text()) for subject, field in fields.items() if field.text().strip()}
            if not all(typed.values()):
                raise RumboError("lessons_held_not_a_number")
            change(lambda draft, _p: draft.with_lessons_held(typed))

        advice = label(_("How many lessons were held in this period? Leave blank what you do not know."), "muted")
        subjects = scrolling(column(grid, STRETCH))
        subjects.setMinimumHeight(min(44 * len(asked), 280))
        Dialog(session.frame, _("Lessons held"), advice, (subjects, 1), verb=_("Use these"), act=save).open()

    if any(question.taken for question in asked):
        text = _("The lessons missed give an attendance rate, from the lessons held that you entered.")
    else:
        text = _("The file counts lessons missed. If you know how many were held, Rumbo can give an attendance rate.")
    return row((label(text), 1), button(_("Enter lessons held…"), ask))


class _Matches(TickedRows):
    def __init__(self, matches: list[NameMatch]) -> None:
        super().__init__([_("In the list"), _("May be")], list(enumerate(matches)))
        self.ticked = {at for at, match in enumerate(matches) if match.same}

    def key(self, row: tuple[int, NameMatch]) -> int:
        return row[0]

    def text(self, row: tuple[int, NameMatch], column: int) -> str:
        return text_of(row[1].known if column else row[1].row)


def _name_matches(session: Session, matches: list[NameMatch], change: Change) -> Item:
    def ask() -> None:
        rows = _Matches(matches)
        table = Table(_("Matches by name"), rows, [0, 0])
        table.setMinimumSize(760, 240)
        advice = _(
            "These rows match a student by name alone. Tick those that are the same student; the rest are added as new."
        )
        ticking = row(
            button(_("Tick all"), lambda: rows.tick_all(True)),
            button(_("Untick all"), lambda: rows.tick_all(False)),
            STRETCH,
        )

        def save() -> None:
            answers = {match.key: at in rows.ticked for at, match in enumerate(matches)}
            change(lambda draft, _p: draft.with_matches(answers))

        content = (label(advice), (table, 1), ticking)
        Dialog(session.frame, _("Are these the same students?"), *content, verb=_("Use these"), act=save).open()

    same = sum(match.same for match in matches)
    taken = [
        plural("{count} is taken as the same student.", "{count} are taken as the same students.", same),
        plural("{count} is taken as new.", "{count} are taken as new.", len(matches) - same),
    ]
    text = plural("{count} row is matched by name alone.", "{count} rows are matched by name alone.", len(matches))
    told = " ".join(said for said, count in zip(taken, (same, len(matches) - same), strict=True) if count)
    return row((column(label(text), label(told, "small"), gap=2), 1), button(_("Check the names…"), ask))
