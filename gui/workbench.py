"""An open school: the side bar and its pages."""

import importlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QButtonGroup, QPushButton, QSizePolicy, QStackedWidget, QWidget

from engine.core.accounts import Right
from engine.core.messages import message
from engine.school.school import School
from gui import theme
from gui.host import Host
from gui.notices import Notices
from gui.pages.follow_up import FollowUpPage
from gui.pages.help import HelpPage
from gui.pages.importing.page import ImportPage
from gui.pages.models.page import ModelsPage
from gui.pages.overview.page import OverviewPage
from gui.pages.questionnaire import QuestionnairePage
from gui.pages.settings.page import SettingsPage
from gui.pages.student.page import StudentPage
from gui.pages.students import StudentsPage
from gui.pages.year_end import YearEndPage
from gui.session import Page, Session
from gui.watch import Watch
from gui.widgets.basics import STRETCH, Glyph, Remark, button, column, label, panel, row
from gui.widgets.inputs import Choice
from gui.widgets.overflow import Overflow
from gui.words import _, say

ROOMY_HEIGHT, ENTRY_HEIGHT, SIDE_BAR_WIDTH = 640, 36, 216
PRELOAD_MILLISECONDS = 1000
PRELOADED = (
    "gui.widgets.preview",
    "engine.reports.student_report",
    "engine.reports.overview_charts",
    "engine.school.student_years",
    "engine.school.weeks",
    "matplotlib.backends.backend_agg",
    "gui.pages.models.outcome",
)
PAGES: dict[str, Callable[[Session], Page]] = {
    "students": StudentsPage,
    "student": StudentPage,
    "questionnaire": QuestionnairePage,
    "import": ImportPage,
    "follow-up": FollowUpPage,
    "year-end": YearEndPage,
    "help": HelpPage,
    "overview": OverviewPage,
    "models": ModelsPage,
    "settings": SettingsPage,
}
# The other pages are for everyone.
RIGHTS = {
    **dict.fromkeys(("questionnaire", "models"), Right.COUNSEL),
    **dict.fromkeys(("import", "overview", "year-end"), Right.MANAGE),
}


def _side_bar_entries() -> dict[str, tuple[str, str]]:
    return {
        "students": (_("Students"), "users"),
        "questionnaire": (_("Questionnaire"), "clipboard-list"),
        "import": (_("Import"), "upload"),
        "follow-up": (_("Follow-up"), "calendar-check"),
        "overview": (_("Overview"), "chart-column"),
        "models": (_("Models"), "brain"),
        "year-end": (_("Year end"), "graduation-cap"),
        "settings": (_("Settings"), "settings"),
        "help": (_("Help"), "circle-help"),
    }


class Workbench(QWidget):
    def __init__(self, host: Host, school: School, page: str) -> None:
        super().__init__()
        self.session = session = Session(host, school, self)
        self.pages: dict[str, Page] = {}
        self._stack = QStackedWidget()
        self._school_name = label(role="strong")
        self._term = Choice(_("Term in view"))
        self._term.setProperty("role", "term")
        self._term.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._term.currentIndexChanged.connect(lambda: session.show_term(self._term.value()))
        self._backup_problem = Remark("caution")
        self._buttons: dict[str, QPushButton] = {}
        self._beside = column(self._backup_problem, notices := Notices(session), (self._stack, 1))
        self.setLayout(row(self._side_bar(), (self._beside, 1), gap=0))
        self.setAcceptDrops(True)
        session.changed.connect(self._show_school)
        session.page_wanted.connect(self.open_page)
        self.watch = Watch(session, self, self._lock, self._backup_problem.say)
        self.watch.tried.connect(notices.refresh)
        QShortcut(QKeySequence.StandardKey.HelpContents, self, partial(self.open_page, "help"))
        QTimer.singleShot(PRELOAD_MILLISECONDS, self, self.preload)
        self._show_school()
        self.open_page(page)

    def open_page(self, name: str, subject: object = None) -> None:
        """A page is built when it is first wanted."""
        if not self.session.may(right := RIGHTS.get(name, Right.READ)):
            self.session.host.notify(say(message(f"needs_{right.name.lower()}")))
            return
        if name not in self.pages:
            self.pages[name] = PAGES[name](self.session)
            self._stack.addWidget(Overflow(self.pages[name]))
        page = self.pages[name]
        page.present(subject)
        self._stack.setCurrentIndex(list(self.pages).index(name))
        self._buttons.get(name, self._buttons["students"]).setChecked(True)
        self.setFocusProxy(page)
        page.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        across, down = (theme.LARGE, theme.MEDIUM) if self.height() < ROOMY_HEIGHT else (theme.PAGE, theme.PAGE)
        self._beside.setContentsMargins(across, down, across, down)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_page("import", [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def _side_bar(self) -> QWidget:
        group, school = QButtonGroup(self), self.session.school
        for number, (name, (text, glyph)) in enumerate(_side_bar_entries().items(), 1):
            self._buttons[name] = entry = button(text, partial(self.open_page, name), "nav", glyph)
            entry.setCheckable(True)
            if not self.session.may(RIGHTS.get(name, Right.READ)):
                entry.hide()
            # A button's own shortcut would first show it pressed for a tenth of a second.
            QShortcut(QKeySequence(f"Ctrl+{number}"), entry, entry.click)
            # Roomy where the screen allows it.
            entry.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.MinimumExpanding)
            entry.setMaximumHeight(theme.scaled(ENTRY_HEIGHT))
            group.addButton(entry)
        who = _("Every student here is invented.") if school.settings.invented else school.staff
        lock = button(_("Leave the demo") if school.settings.invented else _("Lock"), self._lock, "nav", "lock")
        lock.setShortcut(QKeySequence("Ctrl+L"))
        heading = column(
            row(Glyph("compass", 24), label("Rumbo", "heading"), STRETCH, gap=theme.SMALL + 3),
            self._school_name,
            gap=theme.SMALL,
            margin=theme.SMALL,
        )
        content = column(
            *(heading, self._term, (column(*self._buttons.values(), gap=1), 100), STRETCH),
            *(column(label(who, "small"), margin=theme.SMALL), lock),
            gap=theme.SMALL,
            margin=theme.MEDIUM,
        )
        return panel(column(Overflow(panel(content))), "sidebar", width=SIDE_BAR_WIDTH)

    def preload(self) -> None:
        """What a click would otherwise have to import on the UI thread."""
        self.session.tasks.load(self, lambda _p: [importlib.import_module(name) for name in PRELOADED])

    def _lock(self) -> None:
        host = self.session.host
        host.tasks.run(_("Saving…"), lambda _p: None, lambda _r: host.show_entrance())  # after any waiting write
        self.watch.back_up()

    def _show_school(self) -> None:
        session = self.session
        self._school_name.setText(session.school.settings.school)
        self._term.offer([(term, session.wording.term(term)) for term in reversed(session.terms)], session.term)
        self._term.setVisible(bool(session.terms))
