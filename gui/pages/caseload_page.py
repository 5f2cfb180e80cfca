"""What the pages that list students share: one caseload, kept up to date, and the filters by group and owner."""

import datetime
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject

from engine.core.listed import Changed
from engine.core.messages import Progress
from engine.school.caseload import Caseload, load_caseload
from gui.session import EVERYTHING, Session, TermPage
from gui.widgets.inputs import Choice
from gui.words import _


class SharedCaseload(QObject):
    """It reads again only the students who have changed, and only when a page wants it."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._unread = session, EVERYTHING
        self._caseload: Caseload | None = None
        self._waiting: set[CaseloadPage] = set()
        session.changed.connect(self._outdate)

    @staticmethod
    def of(session: Session) -> "SharedCaseload":
        return session.findChild(SharedCaseload) or SharedCaseload(session)

    def want(self, page: "CaseloadPage") -> None:
        school, term, today, unread = self._session.school, self._session.term, datetime.date.today(), self._unread
        known = self._caseload
        whole = known is None or unread.everything or (known.term, known.today) != (term, today)
        if known and not whole and not unread.students:
            page.take(known)
            return

        def read(_progress: Progress) -> Caseload:
            found = load_caseload(school, term, today, None if whole else unread.students)
            page.prepare(found)
            return found

        def take(found: Caseload) -> None:
            if known and not whole:
                known.update(unread.students, found)
                found = known
            self._caseload = found
            if self._unread is unread:  # otherwise more has changed meanwhile
                self._unread = Changed()
            pages, self._waiting = self._waiting, set()
            for each in pages:
                each.take(found)

        self._waiting.add(page)
        self._session.tasks.load(self, read, take)

    def _outdate(self, changed: Changed) -> None:
        self._unread = Changed(self._unread.students | changed.students, self._unread.everything or changed.everything)
        if changed.everything:
            self._caseload = None


class KeptChoice(Choice):
    """A filter that comes back to what was picked, once that is on offer again."""

    def __init__(self, name: str, everything: str, changed: Callable[[], object]) -> None:
        super().__init__(name, [(None, everything)])
        self._everything, self._wanted = everything, None
        self.setMaximumWidth(190)
        self.currentIndexChanged.connect(self._keep)
        self.currentIndexChanged.connect(lambda: changed())

    def offer_names(self, names: list[str]) -> None:
        self.offer([(None, self._everything), *((name, name) for name in names)], self._wanted)

    def _keep(self) -> None:
        self._wanted = self.value()


class CaseloadPage(TermPage):
    def __init__(self, session: Session) -> None:
        self._shared = SharedCaseload.of(session)  # first, so that it hears of a change before any page does
        super().__init__(session)
        self.caseload = self._nobody_yet()
        self.loaded = False

    def outdate(self, changed: Changed = EVERYTHING) -> None:
        if self.caseload.term != self.session.term:
            self._empty()  # also out of view, where a large school would otherwise be in memory twice
        super().outdate(changed)

    def refresh(self) -> None:
        if self.caseload.term != self.session.term or not self.loaded:
            self._empty()  # another term's rows must not be opened or printed meanwhile
        self._shared.want(self)

    def present(self, subject: Any) -> None:
        if self.caseload.today != datetime.date.today():
            self.outdate()

    def prepare(self, caseload: Caseload) -> None:
        """Slow work that `show_caseload` would otherwise do. It must not touch a widget."""

    def note_changes(self) -> None:
        """Called when the caseload has changed, before it is shown."""

    def show_caseload(self) -> None:
        """Called when the caseload or a filter has changed."""

    def take(self, caseload: Caseload) -> None:
        self.caseload, self.loaded = caseload, True
        self.note_changes()
        self.show_caseload()

    def _empty(self) -> None:
        self.caseload, self.loaded = self._nobody_yet(), False
        self.note_changes()
        self.show_caseload()

    def _nobody_yet(self) -> Caseload:
        return Caseload([], [], self.session.term, datetime.date.today(), self.session.school.settings.flags)


class FilteredCaseloadPage(CaseloadPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.group = KeptChoice(_("Group"), _("All groups"), self.show_caseload)
        self.owner = KeptChoice(_("Owner"), _("Any owner"), self.show_caseload)

    def take(self, caseload: Caseload) -> None:
        owners = caseload.owners()
        self.group.offer_names(caseload.present.groups)
        self.owner.offer_names(owners)
        self.owner.setHidden(not owners)
        super().take(caseload)
