"""A sitting of the questionnaire. It takes the whole window, so the student never sees another's data."""

from functools import partial
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.language import Language
from engine.messages import RumboError
from engine.questionnaire import CONSENT, Question, asked_questions
from gui.session import Session
from gui.widgets.basics import STRETCH, Glyph, Remark, Slot, button, card, centred, label, panel, row
from gui.widgets.consent import Consent, sheet_layout
from gui.widgets.inputs import captioned, text_field
from gui.widgets.question_form import QuestionForm
from gui.words import _, language, say

NEXT_SHEET = -1  # in place of a student: nobody is picked


class Sitting(QWidget):
    """In the mode `alone`, it fills the screen and only the passphrase ends it."""

    def __init__(self, session: Session, student: int, name: str, mode: Literal["together", "alone", "paper"]) -> None:
        super().__init__()
        self._session, self._student, self._term = session, student, session.term
        self._mode, self._language, self._begun = mode, language(), False
        handed_over = mode == "alone"
        window = session.window
        self._state = window.windowState()
        self._body = Slot()
        self._leave = button(
            _("For staff") if handed_over else _("Stop for now"), self._stop, "quiet", "lock" if handed_over else "x"
        )
        heading = row(Glyph("compass", 24), (label(name, "title"), 1), self._leave)
        self.setLayout(sheet_layout(heading, self._body))
        window.cover(self)
        if handed_over:
            window.handed_over = True
            window.setWindowState(Qt.WindowState.WindowFullScreen)
        self._ask_consent()

    def _ask_consent(self) -> None:
        self._body.put(consent := Consent(self._language, on_paper=self._mode == "paper"))
        consent.given.connect(self.begin)
        consent.setFocus()

    def begin(self, chosen: Language) -> None:
        self._language = chosen
        work = partial(self._session.school.survey.begin, self._student, self._term, chosen.text(CONSENT))
        self._session.tasks.run(_("Opening…"), lambda _p: work(), self._ask)

    def _ask(self, so_far: tuple[dict[Question, float], bool]) -> None:
        self._begun, session, settings = True, self._session, self._session.school.settings
        form = QuestionForm(asked_questions(settings), *so_far, settings.scale, self._language)
        form.answered.connect(self._save)
        student, survey = self._student, session.school.survey
        form.talk_wanted.connect(lambda wanted: session.tasks.run("", lambda _p: survey.ask_to_talk(student, wanted)))
        form.finished.connect(self._stop)
        self._body.put(form)
        form.take_focus()

    def _save(self, question: Question, value: float | None) -> None:
        school, student, term = self._session.school, self._student, self._term
        self._session.tasks.run("", lambda _p: school.survey.answer(student, term, question, value))

    def _stop(self) -> None:
        """The result is worked out now, but a student who has the computer sees only thanks."""
        session, begun = self._session, self._begun
        if begun:
            session.change("", lambda _p: session.school.survey.finish(self._student, self._term))
        if self._mode == "alone":
            self._ask_passphrase()
        else:
            session.tasks.run(_("Saving…"), lambda _p: None, lambda _r: self._end())

    def _ask_passphrase(self) -> None:
        session, problem = self._session, Remark()
        passphrase = text_field(_("Staff: type the passphrase"), secret=True)

        def refuse(error: RumboError) -> None:
            problem.say(say(error.message))
            passphrase.clear()

        def unlock() -> None:
            typed = passphrase.text()
            session.tasks.run(
                _("Opening…"), lambda _p: session.school.check_passphrase(typed), lambda _r: self._end(), refuse
            )

        def resume() -> None:
            self._leave.show()
            if self._begun:
                self.begin(self._language)
            else:
                self._ask_consent()

        hint = ""
        if session.school.settings.invented:
            from engine.demo import PASSPHRASE

            hint = _("In the demo it is “{passphrase}”.", passphrase=PASSPHRASE)
        passphrase.returnPressed.connect(unlock)
        thanks = (
            self._language.text("Thank you. Your answers are saved.")
            if self._begun
            else self._language.text("Nothing was asked or saved.")
        )
        content = card(
            *(
                label(thanks, "title"),
                label(self._language.text("Please hand the computer back to a member of staff."), "lead"),
            ),
            *(captioned(passphrase, hint), problem),
            row(
                button(self._language.text("Back to the questions"), resume, "quiet"),
                STRETCH,
                button(_("Unlock"), unlock, "primary"),
            ),
            width=560,
        )
        self._leave.hide()
        self._body.put(panel(centred(content)))
        passphrase.setFocus()

    def _end(self) -> None:
        """Staff get back to a page with nobody's result on it, since the student may still be beside them."""
        window = self._session.window
        window.handed_over = False
        window.setWindowState(self._state)
        window.uncover(self)
        self._session.go("questionnaire", NEXT_SHEET if self._mode == "paper" else self._student)
