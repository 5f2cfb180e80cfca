"""The frame that the screens before a school is open share."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLineEdit, QWidget

from engine.messages import RumboError
from gui import theme
from gui.widgets.basics import STRETCH, Glyph, Item, Remark, centred, column, label, panel, row, scrolling
from gui.widgets.inputs import captioned, text_field
from gui.words import _, say

if TYPE_CHECKING:
    from gui.window import Window


class Entrance(QWidget):
    def __init__(self, window: "Window") -> None:
        super().__init__()
        self.main_window = window
        self.problem = Remark()

    def lay_out(self, title: str, *content: Item, first: QWidget, width: int = 520) -> None:
        brand = row(Glyph("compass", 26), label("Rumbo", "heading"), STRETCH, gap=theme.SMALL + 3)
        body = column(brand, label(title, "title"), *content, gap=theme.LARGE, margin=theme.PAGE + theme.SMALL)
        self.setLayout(column(scrolling(centred(panel(body, "card", width)))))
        self.setFocusProxy(first)

    def refuse(self, error: RumboError) -> None:
        self.problem.say(say(error.message))


class NewPassphrase(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.fields: list[QLineEdit] = [
            text_field(_("New passphrase"), secret=True),
            text_field(_("Passphrase again"), secret=True),
        ]
        advice = _("At least 8 characters. It locks all student data, and your colleagues will share it.")
        self.setLayout(column(row(*map(captioned, self.fields)), label(advice, "small"), gap=theme.SMALL))

    def passphrase(self) -> str:
        """Raises RumboError unless it will do."""
        from engine.store.keys import check_passphrase

        typed, again = (field.text() for field in self.fields)
        check_passphrase(typed)
        if typed != again:
            raise RumboError("passphrases_differ")
        return typed
