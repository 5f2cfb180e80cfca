"""A sitting of the questionnaire. It takes the whole window, so the student never sees another's data."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from engine.messages import RumboError
from engine.questionnaire import CONSENT, Question
from gui import theme
from gui.session import Session
from gui.widgets.basics import STRETCH, Glyph, Remark, Slot, button, card, centred, column, label, panel, row
from gui.widgets.inputs import captioned, text_field
from gui.widgets.question_form import QuestionForm
from gui.words import _, language, say

FORM_WIDTH = 1000


class Sitting(QWidget):
    """With `handed_over`, it fills the screen and only the passphrase ends it."""

    def __init__(self, session: Session, student: int, name: str, handed_over: bool) -> None:
        super().__init__()
        self._session, self._student, self._term = session, student, session.term
        self._handed_over, self._begun = handed_over, False
        window = session.window
        self._state = window.windowState()
        self._body = Slot()
        self._leave = button(
            _("For staff") if handed_over else _("Stop for now"), self._stop, "quiet", "lock" if handed_over else "x"
        )
        heading = row(Glyph("compass", 24), (label(name, "title"), 1), self._leave)
        sheet = panel(column(heading, (self._body, 1)))
        sheet.setMaximumWidth(FORM_WIDTH)
        self.setLayout(row(STRETCH, (sheet, 100), STRETCH, margin=theme.LARGE))
        window.cover(self)
        if handed_over:
            window.handed_over = True
            window.setWindowState(Qt.WindowState.WindowFullScreen)
        self._ask_consent()

    def _ask_consent(self) -> None:
        agreed, start = QCheckBox(_("I understand, and I agree to answer")), button(_("Start"), self.begin, "primary")
        start.setEnabled(False)
        agreed.toggled.connect(start.setEnabled)
        content = (
            label(_(CONSENT), "lead"),
            label(_("It takes less than ten minutes."), "muted"),
            row(agreed, STRETCH, start),
        )
        self._body.put(panel(centred(card(*content, title=_("Before you start"), width=620))))
        agreed.setFocus()

    def begin(self) -> None:
        school, consent = self._session.school, _(CONSENT)
        self._session.tasks.run(
            _("Opening…"), lambda _p: school.begin_sitting(self._student, self._term, consent), self._ask
        )

    def _ask(self, answers: dict[str, float]) -> None:
        self._begun = True
        form = QuestionForm(answers, self._session.school.settings.scale, language())
        form.answered.connect(self._save)
        form.finished.connect(self._stop)
        self._body.put(form)
        form.take_focus()

    def _save(self, question: Question, value: float | None) -> None:
        school, student, term = self._session.school, self._student, self._term
        self._session.tasks.run("", lambda _p: school.answer(student, term, question, value))

    def _stop(self) -> None:
        """The result is worked out now, but a student who has the computer sees only thanks."""
        session, begun = self._session, self._begun
        if begun:
            session.change("", lambda _p: session.school.finish_sitting(self._student, self._term))
        if self._handed_over:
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
            (self.begin if self._begun else self._ask_consent)()

        hint = ""
        if session.school.settings.invented:
            from engine.demo import PASSPHRASE

            hint = _("In the demo it is “{passphrase}”.", passphrase=PASSPHRASE)
        passphrase.returnPressed.connect(unlock)
        thanks = _("Thank you. Your answers are saved.") if self._begun else _("Nothing was asked or saved.")
        content = card(
            *(label(thanks, "title"), label(_("Please hand the computer back to a member of staff."), "lead")),
            *(captioned(passphrase, hint), problem),
            row(button(_("Back to the questions"), resume, "quiet"), STRETCH, button(_("Unlock"), unlock, "primary")),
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
        self._session.go("questionnaire", self._student)
