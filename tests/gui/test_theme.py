import pytest
from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QAbstractButton, QApplication, QMenu, QTableView

from gui import theme
from gui.widgets.basics import label
from gui.widgets.dialogs import Dialog
from tests.gui.fitting import SCREENS, cut_off

TEXT_ON_GROUND = [
    *((text, ground) for text in ("ink", "muted", "accent", "warning") for ground in ("page", "card", "wash")),
    *((text, f"{text}_wash") for text in ("accent", "warning", "notice")),
    *(("ink", f"{ground}_wash") for ground in ("accent", "warning", "notice")),
    ("on_accent", "accent"),
]


def luminance(colour):
    """As WCAG 2 defines it, plus its 0.05 of glare."""
    parts = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in QColor(colour).getRgbF()]
    return 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2] + 0.05


@pytest.mark.parametrize(("name", "least"), [("LIGHT", 4.5), ("DARK", 4.5), ("STARK_LIGHT", 7), ("STARK_DARK", 7)])
def test_all_text_stands_out_from_its_ground(name, least):
    for pair in TEXT_ON_GROUND:
        darker, lighter = sorted(luminance(getattr(getattr(theme, name), role)) for role in pair)
        assert lighter / darker >= least, pair


def test_text_grows_with_the_system_and_none_is_cut(open_rumbo):
    theme.set_text_scale(1.5)
    theme.apply(theme.LIGHT)
    try:
        user = open_rumbo()
        user.window.resize(*SCREENS["1366x768 at 125%"])
        assert user.find(QAbstractButton, "Set up my school").font().pixelSize() == 21
        user.set_up_school()
        assert not list(cut_off(user.front, user.window, may_scroll=True))
    finally:
        theme.set_text_scale(1)
        theme.apply(theme.LIGHT)


def test_the_window_opens_within_its_screen(open_rumbo):
    window = open_rumbo().window
    window.hide()
    window.resize(window.screen().size() + QSize(200, 200))
    window.show_on_screen()
    assert window.isMaximized()
    assert window.size().boundedTo(window.screen().availableSize()) == window.size()


def test_a_tall_dialog_scrolls_and_keeps_its_buttons_in_view(open_rumbo):
    user = open_rumbo()
    Dialog(user.window, "Long", *(label("A line") for _line in range(80))).open()
    close = user.find(QAbstractButton, "Close")
    assert user.front.rect().contains(close.geometry())
    assert not list(cut_off(user.front, user.window))


def test_tables_and_menus_have_rumbos_type_where_the_system_has_its_own(open_rumbo):
    open_rumbo()
    for kind in ("QAbstractItemView", "QMenu"):
        QApplication.setFont(QFont("Courier", 6), kind)
    theme.apply(theme.LIGHT)
    fonts = {(widget.font().family(), widget.font().pixelSize()) for widget in (QTableView(), QMenu())}
    assert fonts == {("Inter", theme.TYPE_PIXELS["body"])}
