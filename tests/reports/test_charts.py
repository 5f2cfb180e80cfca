import numpy as np
import pytest
from matplotlib.figure import Figure

from engine.core.language import Language
from engine.core.settings import Settings
from engine.reports import overview_charts
from engine.reports.charts import LIGHT, chart_style, drawn
from engine.reports.wording import Wording
from engine.school.exploration import Exploration, Spread


@pytest.mark.filterwarnings("error")  # matplotlib warns of each letter that its fonts lack
def test_labels_in_any_bundled_script_are_drawn():
    with chart_style():
        figure = Figure()
        axes = figure.add_subplot(title="数学")
        axes.barh(["கணிதம்", "Maths"], [1, 2])
        assert drawn(figure, "png").startswith(b"\x89PNG")


@pytest.mark.parametrize("values", [[7.0], [0.0, 0.0, 1.0], [0.5, 1.0, 1.5, 6.0], list(range(-40, 5000, 7))])
def test_a_histogram_counts_every_student_once(values):
    counts, edges, _whole = overview_charts._histogram(np.array(values, dtype=float))
    assert counts.sum() == len(values) and len(counts) <= overview_charts.MOST_BINS + 1
    assert edges[0] < min(values) and max(values) < edges[-1]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["distributions", "correlations"])
def test_the_smallest_exploration_is_charted(name):
    keys = ["average", "mark:数学"]
    spreads = [Spread(key, np.array([5.0, 6.0]), []) for key in keys]
    data = Exploration(2, {}, spreads, keys, np.array([[np.nan, np.nan], [1.0, np.nan]]))
    assert b"<svg" in overview_charts.draw(name, data, Wording(Language(), Settings()), LIGHT, "svg", 96)
