"""One type scale, one spacing scale and one accent colour, in light, dark and high contrast."""

import sys
from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontInfo, QPalette
from PySide6.QtWidgets import QApplication

import resources

SMALL, MEDIUM, LARGE, PAGE = 6, 12, 18, 24
TYPE_PIXELS = {"small": 12, "body": 14, "heading": 16, "title": 22, "display": 28}
# The desktop's own text, until its user asks for larger.
USUAL_SYSTEM_PIXELS = 13 if sys.platform == "darwin" else 15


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
    notice: str
    notice_wash: str


LIGHT = Colours(
    *("#f4f6f8", "#ffffff", "#eceff3", "#dfe4ea", "#b7c0ca", "#1b2430", "#55606e"),
    *("#0f6b6b", "#ffffff", "#e0f0ef", "#a33a22", "#fbe9e3", "#7a5200", "#fdf0d0"),
)
DARK = Colours(
    *("#13181e", "#1c232b", "#273039", "#2f3945", "#4d5967", "#e8edf2", "#a3aebb"),
    *("#55c2bc", "#0b2222", "#1b3a3b", "#f5a58f", "#432a24", "#f0c36a", "#3d3115"),
)
# For high contrast: all text stands at least 7 to 1 against its ground, and every edge shows.
STARK_LIGHT = Colours(
    *("#ffffff", "#ffffff", "#dddddd", "#000000", "#000000", "#000000", "#383838"),
    *("#003a8c", "#ffffff", "#b8d8ff", "#800000", "#ffd6cc", "#4a3000", "#ffe699"),
)
STARK_DARK = Colours(
    *("#000000", "#000000", "#303030", "#ffffff", "#ffffff", "#ffffff", "#cccccc"),
    *("#4df0ff", "#000000", "#00405c", "#ffc2b3", "#5c1000", "#ffe14d", "#403300"),
)
_current, _text_scale = LIGHT, 1.0


def colours() -> Colours:
    return _current


def scaled(pixels: float) -> int:
    """A length that holds text, grown with the system's text size."""
    return round(pixels * _text_scale)


def install(app: QApplication) -> None:
    """Takes the system's text size, and follows its light, dark and high contrast settings from now on."""
    add_fonts("Inter*")
    app.setStyle("Fusion")
    hints = app.styleHints()
    contrast = hints.accessibility()

    def follow() -> None:
        dark = hints.colorScheme() == Qt.ColorScheme.Dark
        if contrast.contrastPreference() == Qt.ContrastPreference.HighContrast:
            # Windows states no scheme under high contrast, so its own ground is asked.
            dark = dark or _system_ground_is_dark()
            apply(STARK_DARK if dark else STARK_LIGHT)
        else:
            apply(DARK if dark else LIGHT)

    set_text_scale(_system_text_scale())
    follow()
    hints.colorSchemeChanged.connect(follow)
    contrast.contrastPreferenceChanged.connect(follow)


def _system_ground_is_dark() -> bool:
    unset = QPalette()
    unset.setResolveMask(0)
    QApplication.setPalette(unset)  # back to the system's
    return QApplication.palette().window().color().lightnessF() < 0.5


def _system_text_scale() -> float:
    if sys.platform == "win32":  # "Make text bigger" does not reach the font that Qt reports
        saved = QSettings(r"HKEY_CURRENT_USER\Software\Microsoft\Accessibility", QSettings.Format.NativeFormat)
        return int(str(saved.value("TextScaleFactor", 100))) / 100
    system = QFontInfo(QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont))
    return max(1, system.pixelSize() / USUAL_SYSTEM_PIXELS)


def set_text_scale(scale: float) -> None:
    """For widgets made after the next `apply`."""
    global _text_scale
    _text_scale = scale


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
    sizes = {name: f"{scaled(pixels)}px" for name, pixels in TYPE_PIXELS.items()}
    app.setStyleSheet(sheet.substitute(asdict(chosen) | sizes, icons=(resources.FOLDER / "icons").as_posix()))
    # Last, since a new style brings back the system's own fonts for tables and menus.
    font = QFont("Inter")
    font.setPixelSize(scaled(TYPE_PIXELS["body"]))
    app.setFont(font)
