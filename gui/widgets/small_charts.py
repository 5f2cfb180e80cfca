"""Charts small enough to paint directly, so that a student's page opens at once."""

from collections.abc import Sequence
from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from gui import theme
from gui.words import language


class Bar(QWidget):
    """A share from 0 to 1, in one of the theme's colours."""

    def __init__(self, share: float, colour: str) -> None:
        super().__init__()
        self._share, self._colour = share, colour
        self.setFixedSize(140, 8)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for share, colour in ((1, "wash"), (self._share, self._colour)):
                painter.setBrush(QColor(getattr(theme.colours(), colour)))
                painter.drawRoundedRect(QRectF(0, 0, max(8, share * self.width()), 8), 4, 4)


class Trend(QWidget):
    """Values over terms. `bottom` and `top` are the ends of the axis, and `line` is a level worth seeing."""

    def __init__(
        self, name: str, points: Sequence[tuple[str, float | None]], bottom: float, top: float, line: float | None
    ) -> None:
        super().__init__()
        self._points, self._bottom, self._top, self._line = points, bottom, top, line
        self.setAccessibleName(name)
        self.setMinimumSize(220, 150)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, area = theme.colours(), QRectF(self.rect()).adjusted(0, 22, 0, -26)
        step = area.width() / len(self._points)

        def height(value: float) -> float:
            return area.bottom() - area.height() * (value - self._bottom) / (self._top - self._bottom)

        def write(painter: QPainter, at: int, y: float, text: str) -> None:
            painter.drawText(QRectF(at * step - 20, y, step + 40, 18), Qt.AlignmentFlag.AlignCenter, text)

        dots = {
            at: (QPointF((at + 0.5) * step, height(value)), value)
            for at, (_term, value) in enumerate(self._points)
            if value is not None
        }
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            font = painter.font()
            font.setPixelSize(12)
            painter.setFont(font)
            painter.setPen(QColor(colours.rule))
            painter.drawLine(area.bottomLeft(), area.bottomRight())
            if self._line is not None:
                painter.setPen(QPen(QColor(colours.edge), 1, Qt.PenStyle.DashLine))
                painter.drawLine(QPointF(0, height(self._line)), QPointF(area.right(), height(self._line)))
            painter.setPen(QPen(QColor(colours.accent), 2))
            painter.setBrush(QColor(colours.accent))
            for (one, _a), (other, _b) in pairwise(dots.values()):
                painter.drawLine(one, other)
            for dot, _value in dots.values():
                painter.drawEllipse(dot, 3, 3)
            painter.setPen(QColor(colours.ink))
            for at, (dot, shown) in dots.items():
                write(painter, at, dot.y() - 23, language().number(shown, 1))
            painter.setPen(QColor(colours.muted))
            for at, (term, _point) in enumerate(self._points):
                write(painter, at, area.bottom() + 6, term)
