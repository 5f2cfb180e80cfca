"""What Rumbo's matplotlib charts share: colours, fonts, and drawing to bytes for the window or for paper."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import matplotlib
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

import resources


class Colours(NamedTuple):
    ink: str
    muted: str
    rule: str
    accent: str
    warning: str


LIGHT = Colours("#1b2430", "#55606e", "#d5dae0", "#0f6b6b", "#b4432b")
DARK = Colours("#e8edf2", "#a3aebb", "#39434f", "#55c2bc", "#f2977f")
_ONE_AT_A_TIME = threading.RLock()  # matplotlib's settings belong to the whole process


@cache
def _font_families() -> list[str]:
    paths = sorted(path for path in (resources.FOLDER / "fonts").iterdir() if path.suffix in (".otf", ".ttf", ".ttc"))
    for path in paths:
        font_manager.fontManager.addfont(path)
    return list(dict.fromkeys(font_manager.FontProperties(fname=path).get_name() for path in paths))


@cache
def _own_letters() -> frozenset[int]:
    return frozenset(font_manager.get_font(font_manager.findfont(_font_families()[0])).get_charmap())


@contextmanager
def chart_style(colours: Colours = LIGHT) -> Iterator[None]:
    """Build and draw figures inside this. Labels stay plain text, whatever they hold."""
    settings: dict[Any, Any] = {
        **dict.fromkeys(["text.color", "axes.titlecolor"], colours.ink),
        **dict.fromkeys(["axes.labelcolor", "xtick.color", "ytick.color"], colours.muted),
        **dict.fromkeys(["axes.edgecolor", "grid.color"], colours.rule),
        **dict.fromkeys(["axes.spines.top", "axes.spines.right", "legend.frameon", "text.parse_math"], False),
        **dict.fromkeys(["figure.facecolor", "axes.facecolor"], "none"),
        "font.family": _font_families()[0],
        "font.size": 9,
        "axes.titlesize": 10,
        "axes.titlelocation": "left",
        "figure.constrained_layout.use": True,
    }
    with _ONE_AT_A_TIME, matplotlib.rc_context(settings):
        yield


def drawn(figure: Figure, kind: str = "svg", dpi: float = 96) -> bytes:
    # Every font in a label's list is looked up each time that it is measured, so only rare scripts get them all.
    ticks = [label for axes in figure.axes for label in (*axes.get_xticklabels(), *axes.get_yticklabels())]
    for label in (*ticks, *figure.findobj(Text)):
        if not _own_letters().issuperset(map(ord, label.get_text().replace("\n", ""))):
            label.set_fontfamily(_font_families())
    content = io.BytesIO()
    # A PNG only goes to the window, so packing it would be wasted.
    options: dict[str, Any] = {"pil_kwargs": {"compress_level": 0}} if kind == "png" else {}
    figure.savefig(content, format=kind, dpi=dpi, **options)
    return content.getvalue()
