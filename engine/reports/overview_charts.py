"""The charts of a school's data. They are laid out in inches, since a dozen of matplotlib's axes take 0.3 s."""

from typing import Any

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from engine.core.roster import Numbers
from engine.core.text import shortened
from engine.reports.charts import Colours, chart_style, drawn
from engine.reports.wording import Wording
from engine.school.exploration import Exploration

WIDTH = 8.6
ACROSS, PANEL_HEIGHT = 4, 1.45
PLOT_WIDTH, PLOT_HEIGHT, PLOT_LEFT, PLOT_BOTTOM = 1.5, 0.9, 0.55, 0.3  # within a panel
NAMES_WIDTH, NAMES_HEIGHT, CELL_HEIGHT = 1.9, 1.05, 0.3
TICK, GAP = 0.04, 0.07
BAR_SHARE, MOST_BINS = 0.88, 14
LONGEST_NAME = 24


def draw(name: str, data: Exploration, wording: Wording, colours: Colours, kind: str, dpi: float) -> bytes:
    with chart_style(colours):
        figure = Figure(figsize=(WIDTH, PANEL_HEIGHT), constrained_layout=False)
        getattr(_Painter(figure, data, wording, colours), name)()
        return drawn(figure, kind, dpi)


def _histogram(values: Numbers) -> tuple[Numbers, Numbers, bool]:
    """The counts, the bins' edges, and whether the values are whole."""
    # A whole number of the values' own steps in each bin, or half-hours would show as gaps.
    step = float(np.diff(np.unique(values.round(6))).min(initial=np.ptp(values) or 1))
    width = step * np.ceil(np.ptp(values) / step / MOST_BINS or 1)
    counts, edges = np.histogram(values, np.arange(values.min() - step / 2, values.max() + width, width))
    return counts, edges, step >= 1


def _round_values(least: float, most: float, whole: bool) -> list[float]:
    return [float(each) for each in MaxNLocator(4, integer=whole).tick_values(least, most) if least <= each <= most]


class _Painter:
    def __init__(self, figure: Figure, data: Exploration, wording: Wording, colours: Colours) -> None:
        self.figure, self.data, self.wording, self.colours = figure, data, wording, colours
        self.language, self.inches = wording.language, figure.dpi_scale_trans

    def distributions(self) -> None:
        spreads = [spread for spread in self.data.spreads if spread.key in self.data.explored]
        lines = -(-len(spreads) // ACROSS)
        self.figure.set_figheight(PANEL_HEIGHT * lines)
        for at, (key, values, _summary) in enumerate(spreads):
            line, place = divmod(at, ACROSS)
            left, bottom = place * WIDTH / ACROSS + PLOT_LEFT, (lines - 1 - line) * PANEL_HEIGHT + PLOT_BOTTOM
            self._write(left, bottom + PLOT_HEIGHT + GAP, self._name(key), color=self.colours.ink)
            self._plot(left, bottom, *_histogram(values))

    def _plot(self, left: float, bottom: float, counts: Numbers, edges: Numbers, whole: bool) -> None:
        across, up = PLOT_WIDTH / np.ptp(edges), PLOT_HEIGHT / (1.05 * counts.max())
        step = across * (edges[1] - edges[0])
        starts = left + step * (np.arange(len(counts)) + (1 - BAR_SHARE) / 2)
        boxes = [(x, bottom, step * BAR_SHARE, count * up) for x, count in zip(starts, counts, strict=True)]
        rules = [[(left, bottom + PLOT_HEIGHT), (left, bottom), (left + PLOT_WIDTH, bottom)]]
        for value in _round_values(edges[0], edges[-1], whole):
            x = left + (value - edges[0]) * across
            rules.append([(x, bottom), (x, bottom - TICK)])
            self._write(x, bottom - GAP, self.language.number(value), ha="center", va="top")
        for value in _round_values(0, 1.05 * counts.max(), whole=True):
            y = bottom + value * up
            rules.append([(left, y), (left - TICK, y)])
            self._write(left - GAP, y, self.language.number(value), ha="right", va="center_baseline")
        self._fill(boxes, self.colours.accent)
        self.figure.add_artist(LineCollection(rules, colors=self.colours.rule, linewidths=0.8, transform=self.inches))

    def correlations(self) -> None:
        names, values = list(map(self._name, self.data.explored)), self.data.correlations[1:, :-1]
        width, top = (WIDTH - NAMES_WIDTH - GAP) / len(values), NAMES_HEIGHT + CELL_HEIGHT * len(values)
        self.figure.set_figheight(top + GAP)
        lefts, bottoms = NAMES_WIDTH + width * np.arange(len(values)), top - CELL_HEIGHT * np.arange(1, len(names))
        for at, (left, bottom) in enumerate(zip(lefts, bottoms, strict=True)):
            self._write(NAMES_WIDTH - GAP, bottom + CELL_HEIGHT / 2, names[at + 1], ha="right", va="center")
            turned = {"rotation": 30, "rotation_mode": "anchor"}
            self._write(left + width / 2, NAMES_HEIGHT - GAP, names[at], ha="right", va="top", **turned)
        rows, places = np.nonzero(~np.isnan(values))
        colours, known = self.colours, values[rows, places]
        shades = [to_rgba(colours.warning, 0.55), to_rgba(colours.rule, 0.1), to_rgba(colours.accent, 0.55)]
        boxes = [(lefts[place], bottoms[row], width, CELL_HEIGHT) for row, place in zip(rows, places, strict=True)]
        self._fill(boxes, LinearSegmentedColormap.from_list("", shades)((known + 1) / 2))
        for (left, bottom, *_size), value in zip(boxes, known.tolist(), strict=True):
            text = self.language.fixed(round(value, 2) + 0.0, 2)
            self._write(left + width / 2, bottom + CELL_HEIGHT / 2, text, ha="center", va="center", color=colours.ink)

    def _name(self, key: str) -> str:
        return shortened(self.wording.label(key), LONGEST_NAME)

    def _write(self, x: float, y: float, text: str, **style: Any) -> None:
        self.figure.text(x, y, text, **{"color": self.colours.muted, "transform": self.inches, **style})

    def _fill(self, boxes: list[tuple[float, float, float, float]], colours: Any) -> None:
        corners = [[(x, y), (x + wide, y), (x + wide, y + high), (x, y + high)] for x, y, wide, high in boxes]
        self.figure.add_artist(PolyCollection(corners, facecolors=colours, linewidths=0, transform=self.inches))
