"""The Help page: the staff guide, in the staff's language."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QLabel

import resources
from gui.session import Page, Session
from gui.widgets.basics import STRETCH, bullet, card, column, label, row, scrolling
from gui.words import _, language

PICTURE_WIDTH = 540


class HelpPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        cards = []
        for chapter in resources.load("guide.toml")["chapters"]:
            steps = column(
                label(_(chapter["title"]), "heading"),
                *(bullet("arrow-right", _(step)) for step in chapter["steps"]),
                STRETCH,
            )
            pictures = [self._picture(chapter["picture"], _(chapter["title"]))] if "picture" in chapter else []
            cards.append(card(row((steps, 1), *pictures, gap=24)))
        guide = scrolling(column(*cards, STRETCH))
        self.setLayout(column(label(_("Help"), "title"), (guide, 1)))
        self.setFocusProxy(guide)

    def _picture(self, name: str, title: str) -> QLabel:
        shown, density = label(role="picture"), self.devicePixelRatioF()
        picture = QPixmap(str(resources.FOLDER / "guide" / language().code / f"{name}.png"))
        picture = picture.scaledToWidth(round(PICTURE_WIDTH * density), Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(density)
        shown.setPixmap(picture)
        shown.setFixedSize(shown.sizeHint())
        shown.setAccessibleName(title)
        return shown
