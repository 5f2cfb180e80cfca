"""The Students page: who needs help first."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QHBoxLayout

from engine.core.accounts import Right
from engine.core.listed import Freshness, Row
from engine.reports.row_words import freshness_text
from engine.school.caseload import Caseload
from engine.school.listing import Filter
from gui import theme
from gui.pages import handouts
from gui.pages.caseload_page import FilteredCaseloadPage
from gui.pages.student import actions
from gui.pages.student.duplicates import add_student, review_duplicates
from gui.pages.student.plans import plan_for_several
from gui.pages.student.roll import withdraw_several
from gui.pages.student_columns import FIELDS, StudentsTable
from gui.session import Session
from gui.widgets.basics import STRETCH, Remark, button, column, empty_state, label, menu_button, row
from gui.widgets.inputs import Choice, search_field
from gui.words import _, plural

GONE = "gone"


class StudentsPage(FilteredCaseloadPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._summary, self._freshness, self._nobody = label(role="muted"), label(role="small"), Remark("notice")
        self.table = StudentsTable(lambda: session.wording, lambda: self.caseload)
        self.table.opened.connect(self._open)
        self.table.clicked.connect(self.table.open_current)
        header = self.table.horizontalHeader()
        header.setSortIndicator(FIELDS.index("risk"), Qt.SortOrder.DescendingOrder)
        header.sortIndicatorChanged.connect(self.show_caseload)
        self._fitted: Caseload | None = None
        may_manage = session.may(Right.MANAGE)
        first_steps = [
            button(_("Import a class list"), lambda: session.go("import"), "primary", "upload"),
            button(_("Add one student"), self._add, glyph="user-plus"),
        ]
        advice = _(
            "Import a list with marks or attendance, and Rumbo shows who needs help. You can also drop the file here."
        )
        empty = empty_state("users", _("Start with a class list"), advice, *(first_steps if may_manage else ()))
        heading = column(self._actions(), row((self._summary, 1), self._freshness), gap=2)
        self._freshness.setWordWrap(False)
        self.lay_out(column(heading, self._filters(), self._nobody, (self.table, 1)), self._search, empty)
        QShortcut(QKeySequence.StandardKey.Find, self, self._search.setFocus)
        for place in range(9):
            QShortcut(QKeySequence(f"Alt+{place + 1}"), self, partial(self._sort_by, place))

    def refresh(self) -> None:
        school, term = self.session.school, self.session.term
        super().refresh()
        self.session.tasks.load(self._freshness, lambda _p: school.freshness(term), self._show_freshness)

    def prepare(self, caseload: Caseload) -> None:
        caseload.present.view(Filter(), "risk")

    def note_changes(self) -> None:
        whole, self._fitted = self._fitted is not self.caseload, self.caseload
        if whole:
            self.table.forget_room()
        self.table.fit_to(self.caseload.present.rows if whole else self.caseload.updated)

    def show_caseload(self) -> None:
        header, caseload, level = self.table.horizontalHeader(), self.caseload, self._risk.value()
        by, descending = header.sortIndicatorSection(), header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        owned = caseload.students_of(self.owner.value()) if self.owner.value() else None
        wanted = replace(self._only.value(), search=self._search.text(), group=self.group.value(), among=owned)
        rows = [] if level == GONE else caseload.present.view(replace(wanted, level=level), FIELDS[by], descending)
        if level == GONE or (wanted.search.strip() and not level):
            rows += (gone := caseload.gone.view(wanted, FIELDS[by], descending))
            if gone:
                self.table.fit_to(gone)
        self.table.rows.sorted_by = by, descending
        self.table.show_rows(rows)
        self._summary.setText(self._summarise(len(rows)) if self.loaded else _("Loading…"))
        self._nobody.say(_("No student matches. Clear the search or a filter.") if self.loaded and not rows else "")
        for action in self._of_those_shown:
            action.setEnabled(bool(rows))

    def _actions(self) -> QHBoxLayout:
        session, may = self.session, self.session.may
        printouts = {
            _("A sheet for each group's tutor…"): lambda: handouts.preview_tutor_sheets(session, self._of_groups()),
            _("Letters to families…"): lambda: handouts.preview_family_letters(session, self._shown()),
            _("Absence letters…"): lambda: handouts.preview_absence_letters(session, self._shown()),
        }
        self._of_those_shown = [
            button(_("Export…"), lambda: handouts.export_list(session, self._shown()), glyph="download"),
            menu_button(_("Print"), printouts),
            button(_("Reports…"), lambda: actions.preview_reports(session, self._shown()), "primary", "printer"),
        ]
        more: dict[str, Callable[[], object]] = {}
        if may(Right.COUNSEL):
            more[_("One plan for several students…")] = lambda: plan_for_several(session, self._present())
        more[_("Record withdrawals or transfers…")] = lambda: withdraw_several(session, self._present())
        more[_("Likely duplicates…")] = partial(review_duplicates, session)
        managing = (
            [button(_("Add a student"), self._add, glyph="user-plus"), menu_button(_("More"), more)]
            if may(Right.MANAGE)
            else []
        )
        title = label(_("Students"), "title", wrap=False)
        return row(title, STRETCH, *managing, *self._of_those_shown, gap=theme.SMALL)

    def _filters(self) -> QHBoxLayout:
        wording = self.session.wording
        self._search = search_field(_("Search by name or ID"))
        self._search.textChanged.connect(self.show_caseload)
        self._search.returnPressed.connect(self._open_first)
        risks = [(risk, wording.code("risk", risk)) for risk in ("high", "watch", "low", "unknown")]
        self._risk = Choice(_("Risk"), [(None, _("Any risk")), *risks, (GONE, _("No longer here"))])
        self._only = Choice(
            _("Show only"),
            [
                (Filter(), _("Everyone")),
                *((Filter(change=change), wording.code("change", change)) for change in ("worse", "better")),
                *((Filter(behaviour_class=letter), _("Class {letter}", letter=letter)) for letter in "ABCD"),
                (Filter(unusual=True), _("Unusual")),
            ],
        )
        for choice in (self._risk, self._only):
            choice.currentIndexChanged.connect(self.show_caseload)
        choices = (self.group, self.owner, self._risk, self._only)
        return row((self._search, 1), *choices, self.table.chooser(), gap=theme.SMALL)

    def _sort_by(self, place: int) -> None:
        header, order = self.table.horizontalHeader(), Qt.SortOrder
        for at in self.table.shown_columns()[place : place + 1]:
            again = header.sortIndicatorSection() == at and header.sortIndicatorOrder() == order.AscendingOrder
            header.setSortIndicator(at, order.DescendingOrder if again else order.AscendingOrder)

    def _show_freshness(self, freshness: Freshness) -> None:
        self._freshness.setText(freshness_text(freshness, self.caseload.today, self.session.wording))

    def _summarise(self, shown: int) -> str:
        total, levels = len(self.caseload.present), self.caseload.levels
        parts = [plural("{count} student", "{count} students", total), _("{count} at high risk", count=levels["high"])]
        if levels["watch"]:
            parts.append(_("{count} to watch", count=levels["watch"]))
        if levels["unknown"]:
            parts.append(_("{count} with too little data", count=levels["unknown"]))
        if shown != total:
            parts.append(_("{count} shown", count=shown))
        return " · ".join(parts)

    def _shown(self) -> list[int]:
        return [each.student for each in self.table.rows.rows]

    def _present(self) -> list[Row]:
        return [each for each in self.table.rows.rows if not each.has_left]

    def _of_groups(self) -> list[int]:
        """Whatever else is filtered, a tutor's sheet is about the whole group."""
        return [each.student for each in self.caseload.present.view(Filter(group=self.group.value()))]

    def _open(self, chosen: Row) -> None:
        self.session.go("student", (chosen.student, self._shown()))

    def _open_first(self) -> None:
        if self.table.rows.rows:
            self._open(self.table.rows.rows[0])

    def _add(self) -> None:
        add_student(self.session, lambda student: self.session.go("student", (student, [student])))
