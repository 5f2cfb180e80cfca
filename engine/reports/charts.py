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


@contextmanager
def chart_style(colours: Colours = LIGHT) -> Iterator[None]:
    """Build and draw figures inside this. Labels stay plain text, whatever they hold."""
    settings: dict[Any, Any] = {
        **dict.fromkeys(["text.color", "axes.titlecolor"], colours.ink),
        **dict.fromkeys(["axes.labelcolor", "xtick.color", "ytick.color"], colours.muted),
        **dict.fromkeys(["axes.edgecolor", "grid.color"], colours.rule),
        **dict.fromkeys(["axes.spines.top", "axes.spines.right", "legend.frameon", "text.parse_math"], False),
        **dict.fromkeys(["figure.facecolor", "axes.facecolor"], "none"),
        "font.family": _font_families(),
        "font.size": 9,
        "axes.titlesize": 10,
        "axes.titlelocation": "left",
        "figure.constrained_layout.use": True,
    }
    with _ONE_AT_A_TIME, matplotlib.rc_context(settings):
        yield


def drawn(figure: Figure, kind: str = "svg", dpi: float = 96) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=kind, dpi=dpi)
    return content.getvalue()
