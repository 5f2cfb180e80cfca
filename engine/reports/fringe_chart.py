"""Draws a student's fringe image beside its map."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from engine.fringe.canvas import PHASES
from engine.fringe.portrait import Portrait
from engine.language import Language
from engine.reports.charts import Colours, chart_style, drawn

SIZE = (5.0, 2.3)  # inches
FAINTEST_SCALE = 0.04  # log-odds a pixel: a nearly typical student's map stays pale
POINTER = 0.1  # of the side


def portrait_chart(
    portrait: Portrait, keys: Sequence[str], language: Language, colours: Colours, kind: str, dpi: float
) -> bytes:
    """The spots of `keys` are numbered from 1."""
    image = portrait.image if portrait.style in PHASES else np.tanh(portrait.image)
    limit = max(float(np.abs(portrait.pushes).max()), FAINTEST_SCALE)
    shades = LinearSegmentedColormap.from_list("pushes", [colours.accent, colours.rule, colours.warning])
    with chart_style(colours):
        figure = Figure(figsize=SIZE)
        picture, looked = figure.subplots(1, 2)
        picture.imshow((image + 1) / 2, "gray", vmin=0, vmax=1, extent=(0, 1, 1, 0), interpolation="bicubic")
        shown = looked.imshow(
            portrait.pushes, shades, vmin=-limit, vmax=limit, extent=(0, 1, 1, 0), interpolation="bicubic"
        )
        picture.set_title(language.text("The student's image"))
        looked.set_title(language.text("What the network looked at"))
        bar = figure.colorbar(shown, cax=looked.inset_axes((1.05, 0, 0.05, 1)))
        bar.set_ticks([-0.9 * limit, 0.9 * limit], labels=[language.text("Lower risk"), language.text("Higher risk")])
        bar.ax.tick_params(length=0)
        bar.ax.spines[:].set_visible(False)
        for axes in (picture, looked):
            axes.set_axis_off()
            for number, key in enumerate(keys, 1):
                if spot := portrait.spots.get(key):
                    # Beside the spot, so as not to hide it, and always inside the image.
                    beside = [at + POINTER / 1.4 * (1 if at < 0.8 else -1) for at in (spot.across, spot.down)]
                    axes.annotate(
                        str(number),
                        (spot.across, spot.down),
                        beside,
                        ha="center",
                        va="center",
                        fontsize=8,
                        bbox={"boxstyle": "circle,pad=0.15", "facecolor": colours.rule, "edgecolor": colours.ink},
                        arrowprops={"arrowstyle": "-", "color": colours.ink, "shrinkA": 0, "shrinkB": 0},
                    )
        return drawn(figure, kind, dpi)
