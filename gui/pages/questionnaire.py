"""The Questionnaire page: pick a student, then fill it in together or hand the computer over."""

from functools import partial
from typing import Any, Literal

from PySide6.QtWidgets import QCheckBox

from engine.core.listed import Row
from engine.school.caseload import Caseload
from engine.school.listing import Filter
from gui import theme
from gui.pages.caseload_page import CaseloadPage
from gui.pages.collecting import collect, prepare_station, review_sheets
from gui.pages.sitting import Sitting
from gui.pages.student.duplicates import add_student
from gui.pages.surveying import print_consent, print_questionnaire
from gui.session import Session
from gui.widgets.basics import (
    STRETCH,
    Remark,
    button,
    card,
    column,
    empty_state,
    label,
    menu_button,
    panel,
    row,
    scrolling,
)
from gui.widgets.inputs import search_field
from gui.widgets.tables import Rows, Table
from gui.words import _, plural


class _Names(Rows):
    """No results here: a student may be looking at the screen."""

    def __init__(self) -> None:
        super().__init__([_("Name"), _("ID"), _("Group"), _("Answered")])

    def text(self, row: Row, column: int) -> str:
        return (row.name or row.code, row.code, row.group, _("Yes") if row.answered else "")[column]


class QuestionnairePage(CaseloadPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._names, self._wanted = _Names(), 0
        self._summary, self._chosen, self._done = label(role="muted"), label(role="heading"), Remark("notice")
        self._search, self._waiting = search_field(_("Search by name or ID")), QCheckBox(_("Not yet answered"))
        self._search.textChanged.connect(self.show_caseload)
        self._waiting.toggled.connect(self.show_caseload)
        self.table = Table(_("Students"), self._names, [0, 110, 110, 100])
        self.table.selectionModel().currentChanged.connect(self._show_chosen)
        self.table.opened.connect(lambda: self._start("together"))
        self._search.returnPressed.connect(lambda: self._start("together"))
        self._together = button(_("Fill it in together"), lambda: self._start("together"), "primary", "clipboard-list")
        self._alone = button(_("Hand the computer over"), lambda: self._start("alone"), glyph="maximize")
        self._result = button(_("See the result"), self._see_result, "quiet", "arrow-right")
        about = _("It takes under ten minutes. The questions are not a clinical test, and have not been validated.")
        self._paper = QCheckBox(_("I am typing in paper sheets"))
        keys = _(
            "Type the ID, press Enter twice, then type each answer's digit, with Enter after a number. "
            "The minus key (-) skips any question."
        )
        alone = _("Handing over fills the screen and hides everyone else. Only the passphrase ends it.")
        side = card(
            *(self._chosen, self._done, self._together, self._alone, label(alone, "small"), self._result),
            *(STRETCH, self._paper, label(keys, "small"), label(about, "small")),
        )
        beside = panel(column(scrolling(column(side))), width=332)
        title = column(label(_("Questionnaire"), "title"), self._summary, gap=2)
        paper = {
            _("Blank questionnaire…"): partial(print_questionnaire, session),
            _("Consent form…"): partial(print_consent, session),
        }
        stations = {
            _("Prepare a folder for stations…"): partial(prepare_station, session),
            _("Collect answers…"): partial(collect, session),
            _("Review collected sheets…"): partial(review_sheets, session),
        }
        heading = row(
            (title, 1),
            menu_button(_("On paper"), paper),
            menu_button(_("Stations"), stations),
            button(_("Add a student"), self._add, glyph="user-plus"),
        )
        picking = column(row((self._search, 1), self._waiting), self.table)
        empty = empty_state(
            "clipboard-list",
            _("Who will answer?"),
            _("Add the student who is with you, or import a class list and pick them from it."),
            button(_("Add a student"), self._add, "primary", "user-plus"),
            button(_("Import a class list"), lambda: session.go("import"), glyph="upload"),
        )
        self.lay_out(column(heading, (row((picking, 1), beside), 1), gap=theme.LARGE), self._search, empty)

    def present(self, subject: Any) -> None:
        super().present(subject)
        if subject:
            self._wanted = subject
            self._search.clear()
            self._waiting.setChecked(False)
            self.show_caseload()

    def prepare(self, caseload: Caseload) -> None:
        caseload.present.view(Filter(), "name")

    def note_changes(self) -> None:
        self.table.widen_for(2, self.caseload.present.groups)

    def show_caseload(self) -> None:
        counts = {"count": self.caseload.answered, "total": len(self.caseload.present)}
        text = plural(
            "{count} of {total} has answered this term", "{count} of {total} have answered this term", **counts
        )
        self._summary.setText(text if self.loaded else _("Loading…"))
        rows = self.caseload.present.view(Filter(self._search.text()), "name")
        if self._waiting.isChecked():
            rows = [each for each in rows if not each.answered]
        self._names.replace(rows)
        # Nobody is picked unless asked for or alone in the list, so that answers never land on the wrong child.
        typed = self._search.text().strip().lower()
        if len(rows) == 1:
            wanted = [0]
        elif typed:
            wanted = [at for at, each in enumerate(rows) if each.code.lower() == typed]
        else:
            wanted = [at for at, each in enumerate(rows) if each.student == self._wanted] if self._wanted else []
        if len(wanted) == 1:
            self.table.selectRow(wanted[0])
            self.table.scrollTo(self.table.currentIndex())
        self._show_chosen()

    def _show_chosen(self) -> None:
        chosen = self.table.current()
        self._chosen.setText((chosen.name or chosen.code) if chosen else _("Pick a student"))
        answered = bool(chosen) and chosen.answered
        self._done.say(_("Answers are saved, and the result is ready.") if answered else "")
        self._result.setVisible(answered)
        for action in (self._together, self._alone):
            action.setEnabled(bool(chosen))

    def _start(self, mode: Literal["together", "alone"]) -> None:
        if chosen := self.table.current():
            Sitting(
                self.session,
                chosen.student,
                chosen.name or chosen.code,
                "paper" if mode == "together" and self._paper.isChecked() else mode,
            )

    def _see_result(self) -> None:
        student = self.table.current().student
        self.session.go("student", (student, [student]))

    def _add(self) -> None:
        add_student(self.session, self.present)
