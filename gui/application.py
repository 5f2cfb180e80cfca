"""`rumbo` and `rumbo demo`: starts Qt and opens the window."""

import sys
from argparse import Namespace

from PySide6.QtCore import QLockFile
from PySide6.QtWidgets import QApplication

from engine.files import explained_writes
from engine.messages import RumboError
from engine.store.place import data_folder, workspace_folder
from gui import theme
from gui.window import Window
from gui.words import use_language


def start() -> tuple[QApplication, Window]:
    app = QApplication.instance() or QApplication(["Rumbo"])
    assert isinstance(app, QApplication)
    theme.install(app)
    use_language()
    window = Window(workspace_folder())
    window.show_entrance()
    window.show()
    window.warm_up()
    return app, window


def run(arguments: Namespace) -> None:
    if arguments.verb == "demo" and arguments.screenshots:
        from gui.screenshots import save_screenshots

        save_screenshots(arguments.screenshots)
        return
    app, window = start()
    sys.excepthook = lambda _kind, error, _trace: window.show_error(error)
    lock = QLockFile(str(data_folder() / "rumbo.lock"))
    try:
        if arguments.verb == "demo":
            window.open_demo()
        elif arguments.verb == "station":
            from gui.pages.station import open_station

            open_station(window, arguments.folder)
        else:
            _hold(lock)
    except RumboError as error:
        window.stage.setEnabled(False)
        window.show_error(error)
    app.exec()


def _hold(lock: QLockFile) -> None:
    """Two windows on one school would each show what the other has outdated."""
    with explained_writes(data_folder()):
        data_folder().mkdir(parents=True, exist_ok=True)
    lock.setStaleLockTime(0)
    if not lock.tryLock(0) and lock.error() == QLockFile.LockError.LockFailedError:
        raise RumboError("already_running")
