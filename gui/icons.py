"""Icons that take their colour from the theme each time they are drawn."""

from functools import cache

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

import resources
from gui import theme


def paint_icon(painter: QPainter, name: str, colour: str, area: QRect | QRectF) -> None:
    _renderer(name, colour).render(painter, QRectF(area))


@cache
def _renderer(name: str, colour: str) -> QSvgRenderer:
    drawing = (resources.FOLDER / "icons" / f"{name}.svg").read_bytes()
    return QSvgRenderer(drawing.replace(b"currentColor", colour.encode()))


class _Themed(QIconEngine):
    def __init__(self, name: str, role: str) -> None:
        super().__init__()
        self._name, self._role = name, role

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        role = "muted" if mode == QIcon.Mode.Disabled else "accent" if state == QIcon.State.On else self._role
        paint_icon(painter, self._name, getattr(theme.colours(), role), rect)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap

    def clone(self) -> QIconEngine:
        return _Themed(self._name, self._role)


@cache
def icon(name: str, role: str = "muted") -> QIcon:
    """`role` names one of the theme's colours."""
    return QIcon(_Themed(name, role))
