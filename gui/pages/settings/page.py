"""The Settings page's tabs."""

from PySide6.QtWidgets import QTabWidget

from gui.pages.settings.grading import grading_cards
from gui.pages.settings.letterhead import letterhead_card
from gui.pages.settings.safety import log_table, safety_cards
from gui.pages.settings.wording import QuestionsEditor, next_steps_card
from gui.session import Page, Session
from gui.widgets.basics import STRETCH, Slot, column, label, row, scrolling
from gui.words import _


class SettingsPage(Page):
    """What is being typed in is built once; what only reports is rebuilt after each change."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._grading, self._safety, self._log = Slot(), Slot(), Slot()
        self.tabs = QTabWidget()
        school = row((column(letterhead_card(session), STRETCH), 1), (column(self._grading, STRETCH), 1))
        self.tabs.addTab(scrolling(school), _("School"))
        self.tabs.addTab(QuestionsEditor(session), _("Questions"))
        self.tabs.addTab(scrolling(column(next_steps_card(session), STRETCH)), _("Next steps"))
        self.tabs.addTab(scrolling(column(self._safety, STRETCH)), _("Backups and safety"))
        self.tabs.addTab(self._log, _("Log"))
        self.tabs.currentChanged.connect(self.refresh)
        self.setLayout(column(label(_("Settings"), "title"), (self.tabs, 1)))
        self.setFocusProxy(self.tabs)

    def present(self, subject: object) -> None:
        self.outdate()  # printing and backups change the log without changing the school

    def refresh(self) -> None:
        for slot, build in ((self._grading, grading_cards), (self._safety, safety_cards), (self._log, log_table)):
            shown = self.tabs.currentWidget()
            if shown and shown.isAncestorOf(slot):
                slot.put(build(self.session))
