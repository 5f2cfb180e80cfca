"""Tables of students. The selection stays on its student, and a risk is drawn as an icon and a word."""

import heapq
import html
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QToolTip

from gui import theme
from gui.icons import paint_icon
from gui.widgets.tables import Index, Rows, Table

# For each level of risk: its icon, and the theme's colours for its text and background.
RISK_LOOK = {
    "high": ("triangle-alert", "warning", "warning_wash"),
    "watch": ("scan-eye", "notice", "notice_wash"),
    "low": ("circle-check", "accent", "accent_wash"),
    "unknown": ("circle-help", "muted", "wash"),
}
PADDING, PILL_PADDING = 24, 54
HEADER_SHARE = 0.9
LONGEST_MEASURED = 8


class StudentTable(Table):
    """Rows have a `student`, and room for a few lines. Columns have a least width, and some share the rest."""

    def __init__(self, name: str, rows: Rows, least: Sequence[int], shares: dict[int, int], lines: int = 2) -> None:
        super().__init__(name, rows)
        self._given, self._shares = least, shares
        self.forget_room()
        self.setWordWrap(True)
        self.verticalHeader().setDefaultSectionSize(lines * self.fontMetrics().lineSpacing() + theme.MEDIUM)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)

    def show_rows(self, rows: Sequence[Any]) -> None:
        """A student who has left the list leaves nobody selected, so that no button points at another child."""
        chosen, place = self.current(), self.verticalScrollBar().value()
        self.rows.replace(rows)
        if chosen is not None:
            theirs = (at for at, row in enumerate(rows) if row.student == chosen.student)
            same = (at for at in theirs if getattr(rows[at], "key", None) == getattr(chosen, "key", None))
            if (at := next(same, None)) is not None:
                self.selectRow(at)
        self.share_width()
        self.updateGeometries()
        self.verticalScrollBar().setValue(place)

    def forget_room(self) -> None:
        self._least = list(map(theme.scaled, self._given))
        self._enough: dict[int, int] = {}

    def make_room(self, column: int, texts: Sequence[str], lines: int = 1, padding: int = PADDING) -> None:
        """So that the longest of `texts` is whole on so many lines. It takes spare room only until one will do."""
        metrics = self.fontMetrics()
        longest = heapq.nlargest(LONGEST_MEASURED, texts, key=len)
        widest = max(map(metrics.horizontalAdvance, longest), default=0)
        needed = widest if lines == 1 else max((self._width_on_two_lines(text) for text in longest), default=0)
        self._least[column] = max(self._least[column], min(needed + padding, theme.scaled(320)))
        self._enough[column] = max(self._enough.get(column, 0), widest + padding)
        self.share_width()

    def share_width(self) -> None:
        shown = [at for at in range(len(self._least)) if not self.isColumnHidden(at)]
        widths = {at: max(self._least[at], self._header_width(at)) for at in shown}
        spare = max(self.viewport().width() - sum(widths.values()), 0)
        sharing = sorted((at for at in shown if at in self._shares), key=lambda at: at not in self._enough)
        for place, at in enumerate(sharing):
            extra = spare * self._shares[at] // sum(self._shares[each] for each in sharing[place:])
            if at in self._enough and at != sharing[-1]:
                extra = min(extra, max(self._enough[at] - widths[at], 0))
            widths[at] += extra
            spare -= extra
        for at, width in widths.items():
            self.setColumnWidth(at, width)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.share_width()

    def viewportEvent(self, event: QEvent) -> bool:
        """A cell may be cut, so pointing at it shows all of it."""
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            text = self.indexAt(event.pos()).data()
            QToolTip.showText(event.globalPos(), f"<p>{html.escape(text)}</p>" if text else "", self)
            return True
        return super().viewportEvent(event)

    def _header_width(self, column: int) -> int:
        """Qt's own hint keeps room for an arrow in every column. A header's smaller type is about as wide as this."""
        text = self.rows.headerData(column, Qt.Orientation.Horizontal)
        return int(HEADER_SHARE * self.fontMetrics().horizontalAdvance(text)) + PADDING

    def _width_on_two_lines(self, text: str) -> int:
        words, width = text.split(), self.fontMetrics().horizontalAdvance
        return min(max(width(" ".join(words[:at])), width(" ".join(words[at:]))) for at in range(len(words) + 1))


class RiskPill(QStyledItemDelegate):
    """The model gives a cell's level of risk as its user data."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.text = ""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        glyph, *roles = RISK_LOOK.get(index.data(Qt.ItemDataRole.UserRole), ("x", "muted", "wash"))
        ink, wash = (getattr(theme.colours(), role) for role in roles)
        text, cell, metrics = index.data(), option.rect, option.fontMetrics
        width = min(metrics.horizontalAdvance(text) + 38, cell.width() - 10)
        pill = QRectF(cell.left() + 8, cell.center().y() - 11, width, 24)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(wash))
        painter.drawRoundedRect(pill, 12, 12)
        paint_icon(painter, glyph, ink, QRectF(pill.left() + 8, pill.top() + 5, 14, 14))
        painter.setPen(QColor(ink))
        shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, width - 30)
        painter.drawText(pill.adjusted(27, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, shown)
        painter.restore()
