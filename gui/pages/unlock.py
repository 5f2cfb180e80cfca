"""Coming back: the passphrase or the recovery key, then who is working."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox

from engine.messages import Progress, RumboError
from gui.pages.entrance import Entrance, NewPassphrase
from gui.widgets.basics import STRETCH, button, label, row
from gui.widgets.inputs import captioned, text_field
from gui.words import _

if TYPE_CHECKING:
    from engine.school import School
    from gui.window import Window


class Unlock(Entrance):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._passphrase = text_field(_("Passphrase"), secret=True)
        self._passphrase.returnPressed.connect(self._open)
        forgot = button(_("Forgot it?"), lambda: window.show_screen(Recover(window)), "quiet")
        actions = row(
            button(_("Open"), self._open, "primary"), STRETCH, forgot, button(_("Demo"), window.open_demo, "quiet")
        )
        self.lay_out(
            _("Welcome back"),
            captioned(self._passphrase),
            self.problem,
            actions,
            first=self._passphrase,
            at_the_door=True,
        )

    def _open(self) -> None:
        window, passphrase = self.main_window, self._passphrase.text()

        def unlock(progress: Progress) -> "School":
            from engine.school import School

            return School.open(window.folder, passphrase)

        window.tasks.run(
            _("Opening…"), unlock, lambda school: window.show_screen(PickStaff(window, school)), self.refuse
        )

    def refuse(self, error: RumboError) -> None:
        super().refuse(error)
        self._passphrase.selectAll()


class Recover(Entrance):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._key, self._passphrase = text_field(_("Recovery key")), NewPassphrase()
        self._passphrase.fields[-1].returnPressed.connect(self._recover)
        self.lay_out(
            _("Use the recovery key"),
            label(_("Type the key that was printed when the school was set up, and choose a new passphrase.")),
            *(captioned(self._key), self._passphrase, self.problem),
            row(button(_("Back"), window.show_entrance, "quiet"), STRETCH, button(_("Open"), self._recover, "primary")),
            first=self._key,
        )

    def _recover(self) -> None:
        from engine.school import School

        window, key = self.main_window, self._key.text()
        try:
            passphrase = self._passphrase.passphrase()
        except RumboError as error:
            self.refuse(error)
            return
        window.tasks.run(
            _("Opening…"),
            lambda _p: School.recover(window.folder, key, passphrase),
            lambda school: window.show_screen(PickStaff(window, school)),
            self.refuse,
        )


class Restore(Entrance):
    def __init__(self, window: "Window", backup: Path) -> None:
        super().__init__(window)
        self._backup = backup
        self._passphrase, self._key = text_field(_("Passphrase"), secret=True), text_field(_("Recovery key"))
        self._passphrase.returnPressed.connect(self._restore)
        aside = [
            label(_("The data now on this computer is moved aside, not deleted."), "caution")
        ] * window.folder.exists()
        self.lay_out(
            _("Restore a backup"),
            *(label(backup.name, "muted"), *aside),
            captioned(self._passphrase, _("The one in use when the backup was made.")),
            captioned(
                self._key, _("Only if that passphrase is forgotten. The one typed above then becomes the new one.")
            ),
            self.problem,
            row(
                button(_("Back"), window.show_entrance, "quiet"),
                STRETCH,
                button(_("Restore"), self._restore, "primary"),
            ),
            first=self._passphrase,
        )

    def _restore(self) -> None:
        from engine.school import School

        window, secrets = self.main_window, (self._passphrase.text(), self._key.text().strip())
        window.tasks.run(
            _("Opening…"),
            lambda _p: School.restore(self._backup, window.folder, *secrets),
            lambda school: window.show_screen(PickStaff(window, school)),
            self.refuse,
        )


class PickStaff(Entrance):
    def __init__(self, window: "Window", school: "School") -> None:
        super().__init__(window)
        self._school = school
        self._name = QComboBox(editable=True)
        self._name.setAccessibleName(_("Your name"))
        self._name.setLineEdit(typed := text_field(_("Your name")))
        self._name.setCompleter(None)  # type: ignore[arg-type]  # "Ana" must not become "Ana María"
        self._name.addItems(school.staff_names())
        typed.returnPressed.connect(self._enter)
        self.lay_out(
            _("Who is working?"),
            captioned(self._name, _("Pick your name, or type it if you are new.")),
            self.problem,
            row(button(_("Continue"), self._enter, "primary"), STRETCH),
            first=self._name,
        )

    def _enter(self) -> None:
        window, school, name = self.main_window, self._school, self._name.currentText().strip()
        if not name:
            self.refuse(RumboError("staff_needs_name"))
        elif not window.tasks.awaited:
            window.tasks.run(_("Opening…"), lambda _p: school.enter(name), lambda _r: window.enter(school), self.refuse)
