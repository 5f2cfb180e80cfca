"""Tables in Rumbo's style."""

from collections.abc import Iterable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from gui import theme

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
ROW_HEIGHT, CELL_PADDING, WIDEST_FITTED = 38, 30, 170
NARROWEST_SHARE, SCROLL_BAR = 120, 12
_TEXT_ROLES = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)


class Rows(QAbstractTableModel):
    """Read-only rows under headers. A subclass overrides `text` to word cells only when they come into view."""

    def __init__(self, headers: Sequence[str], rows: Sequence[Any] = ()) -> None:
        super().__init__()
        self.headers, self.rows = headers, rows
        self.sorted_by = (-1, False)  # a column, and whether descending

    def replace(self, rows: Sequence[Any]) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()

    def text(self, row: Any, column: int) -> str:
        return row[column]

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.headers)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return self.text(self.rows[index.row()], index.column()) if role in _TEXT_ROLES else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in _TEXT_ROLES or orientation != Qt.Orientation.Horizontal:
            return None
        column, descending = self.sorted_by
        return self.headers[section] + ("" if section != column else " ↓" if descending else " ↑")


class TickedRows(Rows):
    """With a box to tick on each row. `ticked` holds the `key` of each ticked row."""

    def __init__(self, headers: Sequence[str], rows: Sequence[Any]) -> None:
        super().__init__(headers, rows)
        self.ticked: set[int] = set()

    def key(self, row: Any) -> int:
        return row.student

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.CheckStateRole and index.column() == 0:
            return Qt.CheckState.Checked if self.key(self.rows[index.row()]) in self.ticked else Qt.CheckState.Unchecked
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        self.ticked ^= {self.key(self.rows[index.row()])}
        self.dataChanged.emit(index, self.index(index.row(), len(self.headers) - 1))
        return True

    def tick_all(self, ticked: bool) -> None:
        self.ticked = set(map(self.key, self.rows)) if ticked else set()
        self.replace(self.rows)


class Table(QTableView):
    """A width of 0 shares the spare room."""

    opened = Signal(object)  # a row of the model, by Enter or a double click

    def __init__(self, name: str, rows: Rows, widths: Sequence[int] = ()) -> None:
        super().__init__()
        self.rows = rows
        self.setAccessibleName(name)
        self.setModel(rows)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(theme.scaled(ROW_HEIGHT))
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        for at, width in enumerate(widths):
            if width:
                header.resizeSection(at, max(theme.scaled(width), header.sectionSizeHint(at)))
            else:
                header.setSectionResizeMode(at, QHeaderView.ResizeMode.Stretch)
        self._sharing = [at for at, width in enumerate(widths) if not width]
        self.doubleClicked.connect(self.open_current)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Where the spare room is too little to read, the table scrolls sideways."""
        header, least = self.horizontalHeader(), theme.scaled(NARROWEST_SHARE)
        sharing = [at for at in self._sharing if at < header.count() and not header.isSectionHidden(at)]
        spare = self.viewport().width() - header.length() + sum(map(header.sectionSize, sharing))
        for at in sharing:
            if spare < least * len(sharing):
                header.setSectionResizeMode(at, QHeaderView.ResizeMode.Interactive)
                header.resizeSection(at, least)
            else:
                header.setSectionResizeMode(at, QHeaderView.ResizeMode.Stretch)
        super().resizeEvent(event)

    def current(self) -> Any:
        index = self.currentIndex()
        return self.rows.rows[index.row()] if index.isValid() else None

    def open_current(self) -> None:
        if (current := self.current()) is not None:
            self.opened.emit(current)

    def widen_for(self, column: int, texts: Iterable[str]) -> None:
        """So that names such as "Course 9556" and "Course 9500" are not cut where they differ."""
        needed = self.fontMetrics().horizontalAdvance(max(texts, key=len, default="")) + CELL_PADDING
        self.setColumnWidth(column, max(self.columnWidth(column), min(needed, theme.scaled(WIDEST_FITTED))))

    def fit_height(self, rows: int | None = None) -> "Table":
        """For a short table inside a scrolling page."""
        body = theme.scaled(ROW_HEIGHT) * (rows or self.rows.rowCount())
        height, bar = self.horizontalHeader().sizeHint().height() + body + 6, self.horizontalScrollBar()
        self.setFixedHeight(height)
        bar.rangeChanged.connect(lambda _least, most: self.setFixedHeight(height + (SCROLL_BAR if most else 0)))
        return self

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.state() != self.State.EditingState:
            self.open_current()
        else:
            super().keyPressEvent(event)
