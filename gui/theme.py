"""One type scale, one spacing scale and one accent colour, in light and dark."""

from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

import resources

SMALL, MEDIUM, LARGE, PAGE = 6, 12, 18, 24
BODY_PIXELS = 14


@dataclass(frozen=True)
class Colours:
    page: str
    card: str
    wash: str
    rule: str
    edge: str
    ink: str
    muted: str
    accent: str
    on_accent: str
    accent_wash: str
    warning: str
    warning_wash: str


LIGHT = Colours(
    *("#f4f6f8", "#ffffff", "#eceff3", "#dfe4ea", "#b7c0ca", "#1b2430", "#55606e"),
    *("#0f6b6b", "#ffffff", "#e0f0ef", "#a33a22", "#fbe9e3"),
)
DARK = Colours(
    *("#13181e", "#1c232b", "#273039", "#2f3945", "#4d5967", "#e8edf2", "#a3aebb"),
    *("#55c2bc", "#0b2222", "#1b3a3b", "#f5a58f", "#432a24"),
)
_current = LIGHT


def colours() -> Colours:
    return _current


def install(app: QApplication) -> None:
    """Follows the system's light or dark setting from now on."""
    add_fonts("Inter*")
    font = QFont("Inter")
    font.setPixelSize(BODY_PIXELS)
    app.setStyle("Fusion")
    app.setFont(font)

    def follow(scheme: Qt.ColorScheme) -> None:
        apply(DARK if scheme == Qt.ColorScheme.Dark else LIGHT)

    follow(app.styleHints().colorScheme())
    app.styleHints().colorSchemeChanged.connect(follow)


def add_fonts(pattern: str) -> None:
    for path in sorted((resources.FOLDER / "fonts").glob(pattern)):
        QFontDatabase.addApplicationFont(str(path))


def apply(chosen: Colours) -> None:
    global _current
    _current = chosen
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.card), QColor(chosen.page))
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText), chosen.ink),
        ((role.Base, role.ToolTipBase), chosen.card),
        ((role.AlternateBase, role.Dark), chosen.wash),
        ((role.PlaceholderText,), chosen.muted),
        ((role.Highlight,), chosen.accent_wash),
        ((role.Accent, role.Link), chosen.accent),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    sheet = Template((resources.FOLDER / "templates" / "window.qss").read_text(encoding="utf-8"))
    app.setPalette(palette)
    app.setStyleSheet(sheet.substitute(asdict(chosen), icons=(resources.FOLDER / "icons").as_posix()))
