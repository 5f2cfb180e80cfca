"""The one window. It shows the entrance or an open school, and carries what both share."""

import importlib
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QDialog, QMainWindow, QStackedWidget, QWidget

from engine.core.files import explained_writes, write_whole
from engine.core.messages import Progress, RumboError
from engine.school.entrance import Guard, has_unsaved_work
from gui import theme
from gui.icons import icon
from gui.pages.first_run import Welcome
from gui.pages.unlock import Blocked, Restore, Unlock
from gui.tasks import Tasks
from gui.troubles import Troubles
from gui.widgets.basics import Slot
from gui.widgets.dialogs import confirm
from gui.widgets.overlays import Toast, Waiting
from gui.words import _

if TYPE_CHECKING:
    from engine.school.school import School

LEAST_SIZE = QSize(640, 400)
USUAL_WIDTH, USUAL_HEIGHT = 1280, 700
FRAME = QSize(16, 48)  # the most that a title bar and borders take
DemoMaker = Callable[[Path, Progress], tuple["School", str]]  # gives the invented school and its passphrase


class Window(QMainWindow):
    """Pages know it only as a Host or an EntranceHost, where its methods are described."""

    def __init__(self, folder: Path, make_demo: DemoMaker) -> None:
        super().__init__()
        self._make_demo = make_demo
        self.demo_passphrase = ""
        self._state_before_handing_over = self.windowState()
        self.folder = folder
        self.guard = Guard(folder)
        self._has_school = False
        self._may_drop_work = False
        self.last_name = ""
        self.handed_over = False
        self.school: School | None = None
        self.setWindowTitle("Rumbo")
        self.setWindowIcon(icon("compass", "accent"))
        self.setMinimumSize(LEAST_SIZE)
        self.resize(theme.scaled(USUAL_WIDTH), theme.scaled(USUAL_HEIGHT))
        self.tasks = Tasks(self)
        self.troubles = Troubles(self)
        self.tasks.unhandled.connect(self.show_error)
        self.stage = Slot()
        self._layers = QStackedWidget()
        self._layers.addWidget(self.stage)
        self.setCentralWidget(self._layers)
        self.toast = Toast(self)
        self.waiting = Waiting(self, self.tasks)
        self._demo_folder: tempfile.TemporaryDirectory[str] | None = None

    @property
    def frame(self) -> QWidget:
        return self

    def show_on_screen(self) -> None:
        """Maximised, where the screen has no room for the usual size."""
        fitted = self.size().boundedTo(self.screen().availableSize() - FRAME)
        if fitted != self.size():
            self.resize(fitted)
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.show()

    def notify(self, text: str) -> None:
        self.toast.say(text)

    def show_entrance(self) -> None:
        try:
            self.guard.claim()
        except RumboError as error:
            self.show_screen(Blocked(self, error))
            return
        self._has_school |= self.folder.exists()  # an unplugged drive is no reason to set up a new school
        self.show_screen(Unlock(self) if self._has_school else Welcome(self))

    def show_restore(self, backup: Path | None = None) -> None:
        self.show_screen(Restore(self, backup))

    def show_screen(self, screen: QWidget) -> None:
        self.tasks.forget_loads()
        self.toast.hide()
        if self.school:
            self.tasks.give_back_memory()
        self._leave_school()
        while cover := self._layers.widget(1):
            self.uncover(cover)
        self.stage.put(screen)
        screen.setFocus()

    def _leave_school(self) -> None:
        self.school = None  # first, so that a dialog can tell this from Cancel, and keep its draft
        for dialog in self.findChildren(QDialog):
            dialog.reject()

    def cover(self, screen: QWidget) -> None:
        self.toast.hide()
        self._layers.setCurrentIndex(self._layers.addWidget(screen))

    def uncover(self, screen: QWidget) -> None:
        self._layers.removeWidget(screen)
        screen.deleteLater()

    def hand_over(self) -> None:
        self.handed_over = True
        self._state_before_handing_over = self.windowState()
        self.setWindowState(Qt.WindowState.WindowFullScreen)

    def take_back(self) -> None:
        if self.handed_over:
            self.handed_over = False
            self.setWindowState(self._state_before_handing_over)

    def warm_up(self) -> None:
        """Loads what an open school needs while the passphrase is being typed."""
        QTimer.singleShot(50, self, lambda: self.tasks.load(self, lambda _p: importlib.import_module("gui.workbench")))
        QTimer.singleShot(50, self, lambda: theme.add_fonts("*.tt[fc]"))

    def enter(self, school: "School", page: str = "students") -> None:
        from gui.workbench import Workbench

        self.show_screen(Workbench(self, school, page))
        self.school = school
        if school.workspace.folder == self.folder:
            self._has_school, self.last_name = True, school.staff
        else:
            self.guard.release()

    def open_demo(self) -> None:
        def create(progress: Progress) -> "School":
            with explained_writes(Path("rumbo-demo")):
                self._demo_folder = tempfile.TemporaryDirectory(prefix="rumbo-demo-", ignore_cleanup_errors=True)
            school, self.demo_passphrase = self._make_demo(Path(self._demo_folder.name, "workspace"), progress)
            return school

        self.tasks.run(_("Inventing a school…"), create, self.enter)

    def open_station(self, path: Path) -> None:
        from engine.school import stations
        from gui.pages.station import Station

        def show(set_up: stations.SetUp) -> None:
            self.show_screen(Station(self, set_up, path if path.is_dir() else path.parent))
            self.guard.release()

        self.tasks.run(_("Opening…"), lambda _p: stations.load_set_up(path), show)

    def hand_out(
        self,
        action: str,
        what: str,
        students: Sequence[int],
        work: Callable[[Progress], object],
        notice: str,
        failed: Callable[[RumboError], object] | None = None,
    ) -> None:
        school = self.school

        def logged(progress: Progress) -> None:
            if school:
                school.privacy.hand_out(action, what, students, lambda: work(progress))
            else:
                work(progress)  # a recovery key, before there is a school

        self.tasks.run(
            _("Printing…") if action == "printed" else _("Saving…"), logged, lambda _r: self.toast.say(notice), failed
        )

    def save(self, path: Path, make: Callable[[Progress], bytes], what: str, students: Sequence[int] = ()) -> None:
        saved = _("Saved {path}", path=str(path))
        self.hand_out("saved", what, students, lambda progress: write_whole(path, make(progress)), saved)

    def show_error(self, error: BaseException) -> None:
        self.troubles.show(error, self.tasks.again)

    def _close_anyway(self) -> None:
        self._may_drop_work = True
        QTimer.singleShot(0, self, self.close)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.handed_over:
            event.ignore()
            return
        school = self.school
        if has_unsaved_work(self.folder) and not (self._may_drop_work or (school and school.privacy.catch_up())):
            event.ignore()
            advice = _("Some answers or drafts are not saved yet. Make room on the disk before you close Rumbo.")
            confirm(self, _("Close without saving?"), advice, _("Close without saving"), self._close_anyway)
            return
        self._leave_school()
        self.tasks.finish()
        if school and not school.settings.invented:
            with suppress(RumboError):  # it is tried again, and any failure shown, at the next start
                school.privacy.back_up(if_changed=True)
        if self._demo_folder:
            self._demo_folder.cleanup()
        self.guard.release()
