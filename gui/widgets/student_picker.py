"""Choosing one student, or ticking several, from a list that can be searched."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from engine.core.listed import Row
from engine.core.messages import RumboError
from engine.school.listing import Filter, Listing
from gui.widgets.basics import button, column, label, row
from gui.widgets.inputs import search_field
from gui.widgets.tables import Index, Rows, Table, TickedRows
from gui.words import _


class _Lines(Rows):
    def text(self, row: Row, column: int) -> str:
        return (row.name or row.code, row.code, row.group)[column]


class _TickedLines(TickedRows, _Lines):
    """The whole row ticks, so the box does not do it by itself."""

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) & ~Qt.ItemFlag.ItemIsUserCheckable

    def toggle(self, index: QModelIndex) -> None:
        if index.isValid():
            self.setData(index.siblingAtColumn(0), None)


class StudentPicker(QWidget):
    def __init__(self, rows: Sequence[Row], several: bool = False) -> None:
        super().__init__()
        self._listing, headers = Listing(rows), [_("Name"), _("ID"), _("Group")]
        self._ticks = _TickedLines(headers, [])
        self._table = Table(_("Choose from"), self._ticks if several else _Lines(headers), [0, 110, 80])
        self._table.setMinimumHeight(190)
        self._search, self._count = search_field(_("Search by name or ID")), label(role="muted", wrap=False)
        self._search.textChanged.connect(self._show_rows)
        self._ticks.dataChanged.connect(self._show_count)
        if several:
            self._table.clicked.connect(self._ticks.toggle)
            space = QShortcut(QKeySequence("Space"), self._table, context=Qt.ShortcutContext.WidgetShortcut)
            space.activated.connect(lambda: self._ticks.toggle(self._table.currentIndex()))
        ticking = [self._count, button(_("Tick all"), self._tick_shown, "quiet")] if several else []
        self.setLayout(column(row((self._search, 1), *ticking), (self._table, 1)))
        self.setFocusProxy(self._search)
        self._show_rows()
        self._show_count()

    def one(self) -> Row:
        if (chosen := self._table.current()) is None:
            raise RumboError("choose_a_student")
        return chosen

    def several(self) -> list[int]:
        if not self._ticks.ticked:
            raise RumboError("choose_a_student")
        return sorted(self._ticks.ticked)

    def _show_rows(self) -> None:
        found = self._listing.view(Filter(self._search.text()))
        self._table.rows.replace(found)
        if len(found) == 1:
            self._table.selectRow(0)

    def _tick_shown(self) -> None:
        """Or clears them, if all are ticked."""
        shown, ticked = {each.student for each in self._ticks.rows}, self._ticks.ticked
        self._ticks.ticked = ticked - shown if shown <= ticked else ticked | shown
        self._table.viewport().update()
        self._show_count()

    def _show_count(self) -> None:
        self._count.setText(_("Ticked: {count}", count=len(self._ticks.ticked)))
