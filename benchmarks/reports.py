"""A report page, beside the same content drawn with matplotlib."""

import io
import textwrap

from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from benchmarks.timing import Comparison, median_seconds
from engine.invented import SCALE, invented_roster
from engine.language import Language
from engine.lists import assess_list
from engine.methods.starter import load_starter
from engine.reports.student_report import report_pdf
from engine.reports.wording import Wording
from engine.results import Case
from engine.settings import Settings

WORDING = Wording(Language(), Settings("Invented School", SCALE))
PEER_PAGES = 30


def _matplotlib_pdf(cases: list[Case]) -> None:
    with PdfPages(io.BytesIO()) as pdf:
        for case in cases:
            result, figure = case.result, Figure(figsize=(8.27, 11.69))
            lines = [case.name, WORDING.about(case), WORDING.code("headline", case.risk), *WORDING.headings().values()]
            lines += [" ".join(each) for each in WORDING.figures(result)] + WORDING.next_steps(case)
            lines += textwrap.wrap(WORDING.rests_on(result) + WORDING.missing(result), 90)
            for at, line in enumerate(lines):
                figure.text(0.08, 0.95 - 0.02 * at, line)
            weighed = result.reasons + result.strengths
            figure.add_axes((0.5, 0.1, 0.4, 0.2)).barh(
                [*map(WORDING.reason, weighed)], [each.weight for each in weighed]
            )
            pdf.savefig(figure)


def measure() -> list[Comparison]:
    cases = assess_list(invented_roster(4000, seed=3), SCALE, load_starter())
    peer = median_seconds(lambda: _matplotlib_pdf(cases[:PEER_PAGES])) / PEER_PAGES
    found = []
    # Each run has students of its own, since Typst remembers what it has laid out.
    for start, pages in ((0, 1), (1, 30), (31, 3000)):
        seconds = median_seconds(lambda chosen=cases[start : start + pages]: report_pdf(chosen, WORDING), 1) / pages
        found.append(Comparison(f"One report page, in a file of {pages:,}", seconds, "matplotlib", peer, "25x"))
    return found
