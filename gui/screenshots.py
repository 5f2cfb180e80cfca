"""`rumbo demo --screenshots DIR`: each page of the demo as a PNG, in light and dark."""

import os
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import shiboken6
from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop
from PySide6.QtWidgets import QApplication, QDialog, QTabWidget, QWidget

from engine.core.files import explained_writes
from engine.school.model_types import DEFAULT
from gui import theme
from gui.application import make_demo
from gui.pages.first_run import SetUp
from gui.pages.rollover import open_rollover
from gui.pages.sitting import Sitting
from gui.pages.student.plans import new_plan
from gui.window import Window
from gui.words import language, use_language
from gui.workbench import PAGES, Workbench

SIZE = (1366, 768)
INVENTED_LIST = """
X001;Ana Vega (demo);8A;8,4;97;N1
X002;Luis Soto (demo);8A;NP;71;S2
X003;Inés Paz (demo);8A;85;88;N1
X004;Raúl León (demo);8A;5,5;93;E3
"""


def run(arguments: Namespace) -> None:
    folder: Path = arguments.screenshots
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication.instance() or QApplication(["Rumbo"])
    assert isinstance(app, QApplication)
    theme.install(app)
    use_language()
    with explained_writes(folder):
        folder.mkdir(parents=True, exist_ok=True)
        # A tour for each theme, since restyling every page at every step is many times slower.
        for colours, ending in ((theme.LIGHT, ".png"), (theme.DARK, "-dark.png")):
            theme.apply(colours)
            _save_tour(folder, ending)


def _save_tour(folder: Path, ending: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        window = Window(Path(scratch, "unused"), make_demo)
        window.resize(*SIZE)
        window.show()
        for name in tour(window, Path(scratch)):
            settle(window)
            dialogs = [dialog for dialog in window.findChildren(QDialog) if dialog.isVisible()]
            (dialogs[0] if dialogs else window).grab().save(str(folder / (name + ending)))
            for dialog in dialogs:
                dialog.reject()
        window.close()
        shiboken6.delete(window)


def settle(window: Window) -> None:
    """Runs the event loop until no work is left."""
    for _round in range(3):
        while not window.tasks.idle:
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        QCoreApplication.processEvents()


def tour(window: Window, scratch: Path) -> Iterator[str]:
    """Puts each screen in view, and gives its name."""
    window.show_entrance()
    yield "welcome"
    window.show_screen(SetUp(window))
    yield "set-up"
    window.open_demo()
    settle(window)
    bench = window.stage.content
    assert isinstance(bench, Workbench)
    session = bench.session
    rows = sorted(session.school.rows(session.term), key=lambda row: -(row.score or 0))
    since_the_start = {row.student for row in session.school.rows(session.terms[0])}
    with_most_to_show = since_the_start & {row.student for row in rows if row.answered}
    shown = max((row for row in rows if row.student in with_most_to_show), key=lambda row: row.change == "worse")
    subjects: dict[str, object] = {
        "student": (shown.student, [row.student for row in rows]),
        "questionnaire": shown.student,
    }
    subjects["models"] = session.school.models.add(session.school.models.train_on_outcomes(DEFAULT))
    models = session.school.models
    models.add(models.train_on_histories())
    for name in PAGES:
        session.show_term(session.terms[-2 if name == "year-end" else -1])  # a year that has ended
        bench.open_page(name, subjects.get(name))
        yield from _each_tab(window, name, bench.pages[name])
    for saved in session.school.models.shelf():
        if saved.kind == "outcome":
            continue
        bench.open_page("models", saved.version)
        yield from _each_tab(window, f"models-{saved.kind}", bench.pages["models"])
    headers = [*map(session.wording.label, ("student_id", "name", "group", "average", "attendance")), "Bus"]
    (scratch / "demo.csv").write_text(";".join(headers) + INVENTED_LIST, encoding="utf-8")
    bench.open_page("import", [scratch / "demo.csv"])
    yield from _each_tab(window, "import-preview", bench.pages["import"])
    bench.open_page("import", next(batch for batch in session.school.batches() if batch.kind == "import"))
    yield "what-changed"
    sitting = Sitting(session, shown.student, shown.name, "together")
    yield "questionnaire-consent"
    sitting.begin(language())
    yield "questionnaire-form"
    window.uncover(sitting)
    bench.open_page("follow-up")
    new_plan(session, shown.student)
    yield "plan"
    session.show_term(session.terms[-2])
    open_rollover(session)
    yield "rollover"


def _each_tab(window: Window, name: str, page: QWidget) -> Iterator[str]:
    settle(window)
    tabs = next((each for each in page.findChildren(QTabWidget) if each.isVisible()), None)
    for at in range(tabs.count() if tabs else 1):
        if tabs:
            tabs.setCurrentIndex(at)
        yield f"{name}-{at + 1}" if at else name
