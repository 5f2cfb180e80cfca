"""Sittings of the questionnaire at this computer."""

import datetime
from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING

from engine.core.accounts import Right
from engine.core.listed import Changed
from engine.core.messages import Progress, RumboError, no_progress
from engine.core.questionnaire import Question
from engine.core.settings import Settings, Term
from engine.school.permissions import needs
from engine.store import answers, support
from engine.store.database import Database, now
from engine.store.workspace import Workspace

if TYPE_CHECKING:
    from engine.school.school import School


class Survey:
    """A write that the disk refuses raises, and also waits in memory for the next write that succeeds."""

    def __init__(self, school: "School") -> None:
        self._school, self._workspace = school, school.workspace

    @needs(Right.COUNSEL, logs="began_sitting")
    def begin(self, student: int, term: Term, consent_text: str) -> tuple[dict[Question, float], bool]:
        """Records consent. Gives the answers so far, and whether the student has asked to talk."""
        school = self._school
        with self._workspace.writing() as db:
            answers.record_consent(
                db, student, term, school=school.settings.school, text=consent_text, staff=school.staff, when=now()
            )
            return answers.given(db, student, term), student in support.requests(db)

    @needs(Right.COUNSEL)
    def answer(self, student: int, term: Term, question: Question, value: float | None) -> None:
        if value is not None:
            question.check(value, self._school.settings.scale)
        day = datetime.date.today()

        def save(db: Database) -> None:
            if answers.sitting(db, student, term):
                answers.save_answer(db, student, term, question, value, day)

        self._write((student, term, question.key), save)
        with self._workspace.reading() as db:
            if answers.sitting(db, student, term) is None:
                raise RumboError("consent_needed")

    @needs(Right.COUNSEL)
    def ask_to_talk(self, student: int, wanted: bool) -> None:
        day = datetime.date.today() if wanted else None
        self._write((student, "request"), lambda db: support.set_request(db, student, day))

    @needs(Right.COUNSEL)
    def save_waiting(self) -> None:
        with self._workspace.writing():
            pass

    @needs(Right.COUNSEL)
    def finish(self, student: int, term: Term) -> Changed:
        """Never refused: on a full disk the result follows the answers that are waiting."""
        settings, changes = self._school.settings, [Changed()]

        def finish(db: Database) -> None:
            if answers.sitting(db, student, term):
                changes.append(finish_sittings(db, [(student, term)], settings))

        self._workspace.waiting.put((student, term), finish)
        self._workspace.catch_up()
        return changes[-1]

    def _write(self, key: Hashable, write: Callable[[Database], None]) -> None:
        self._workspace.waiting.put(key, write)
        self.save_waiting()


def finish_cut_short(workspace: Workspace, settings: Settings) -> None:
    """Gives a result to any questionnaire that was not finished, such as in a power cut."""
    with workspace.reading() as db:
        sittings = answers.unfinished(db)
    if sittings:
        with workspace.writing() as db:
            finish_sittings(db, sittings, settings)


def finish_sittings(
    db: Database, sittings: Iterable[tuple[int, Term]], settings: Settings, progress: Progress = no_progress
) -> Changed:
    from engine.school.reassessing import reassess

    touched: dict[Term, set[int]] = {}
    for student, term in sittings:
        answers.finish(db, student, term)
        touched.setdefault(term, set()).add(student)
    return reassess(db, touched, settings, progress)
