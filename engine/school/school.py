"""The engine's front door for a workspace. Each change and the results that follow from it are one transaction.

Whatever reads facts loads pandas, so it is imported where it is used: unlocking and listing stay quick.
"""

import datetime
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from engine.core.accounts import Right
from engine.core.listed import Batch, Changed, Entry, Freshness, Row, SchoolWeek
from engine.core.messages import Progress, RumboError, no_progress, unless
from engine.core.questionnaire import Question
from engine.core.results import Case, Override, Reason, Risk
from engine.core.settings import Settings, Term
from engine.core.student_facts import StudentFacts
from engine.school.accounts import Accounts
from engine.school.drafts import Drafts
from engine.school.follow_up import FollowUp, supports
from engine.school.imports import Imports
from engine.school.models import Models
from engine.school.permissions import needs, term_under_way
from engine.school.privacy import Privacy
from engine.school.support_review import SupportReview
from engine.school.survey import Survey, finish_cut_short
from engine.school.term_models import term_states
from engine.school.year_end import YearEnd
from engine.store import answers, batches, documents, records, restoring, results, staff_log, support
from engine.store.database import CANNOT_WRITE
from engine.store.key_file import Secret
from engine.store.records import Record
from engine.store.upgrading import open_workspace
from engine.store.workspace import Workspace

if TYPE_CHECKING:
    from engine.school.collecting import Collecting
    from engine.school.roll import Roll


class StudentFile(NamedTuple):
    """All that a student's page shows for one term."""

    case: Case
    record: Record  # their state
    sitting: answers.Sitting | None
    history: list[Case]
    asked: dict[Question, float]  # the answers given in a sitting, under their wording then
    wants_to_talk: bool
    facts: StudentFacts


class School:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.models, self.survey, self.follow_up = Models(self), Survey(self), FollowUp(self)
        self.support = SupportReview(self)
        self.year_end, self.privacy, self.accounts = YearEnd(self), Privacy(self), Accounts(self)
        self.imports, self.drafts = Imports(self), Drafts(self)
        with workspace.reading() as db:
            self.settings = documents.load(db, "settings", Settings, Settings())
            is_outdated = documents.load(db, "results outdated", bool, False)
        if is_outdated:
            with unless(*CANNOT_WRITE):
                self._catch_up()

    def _catch_up(self) -> None:
        """After an upgrade, the latest school year is assessed anew. Earlier years keep what staff saw."""
        from engine.school.reassessing import Reassessment

        with self.workspace.writing() as db:
            for latest in results.terms(db)[-1:]:
                Reassessment(db, self.settings, no_progress).of_everyone(Term(latest.year, 0))
            documents.save(db, "results outdated", False)

    @cached_property
    def roll(self) -> "Roll":
        from engine.school.roll import Roll

        return Roll(self)

    @cached_property
    def collecting(self) -> "Collecting":
        from engine.school.collecting import Collecting

        return Collecting(self)

    @property
    def staff(self) -> str:
        """The name of whoever has opened the school."""
        return self.workspace.account.name

    @classmethod
    def create(cls, folder: Path, settings: Settings, passphrase: str, recovery_key: str) -> "School":
        return cls(
            Workspace.create(folder, passphrase, recovery_key, lambda db: documents.save(db, "settings", settings))
        )

    @classmethod
    def open(cls, folder: Path, passphrase: str, name: str = "") -> "School":
        """Without a `name`, as the account that has this passphrase."""
        return cls(open_workspace(folder, Secret(passphrase, name=name)))

    @classmethod
    def recover(cls, folder: Path, recovery_key: str, new_passphrase: str, name: str = "") -> "School":
        """Without a `name`, as the first administrator."""
        if not recovery_key.strip():
            raise RumboError("recovery_key_wrong")
        return cls(open_workspace(folder, Secret(new_passphrase, recovery_key, name)))

    @classmethod
    def restore(cls, backup: Path, folder: Path, passphrase: str, recovery_key: str = "", name: str = "") -> "School":
        """With a recovery key, `passphrase` becomes the new one."""
        return cls(restoring.restore(backup, folder, Secret(passphrase, recovery_key, name)))

    @classmethod
    def mend(
        cls, folder: Path, passphrase: str, recovery_key: str = "", name: str = ""
    ) -> tuple["School", datetime.datetime | None]:
        """From the newest whole backup. Also gives the time that the data went back to, if it had to."""
        workspace, back_to = restoring.mend(folder, Secret(passphrase, recovery_key, name))
        return cls(workspace), back_to

    @needs(Right.READ)
    def enter(self, name: str = "") -> None:
        """A first account, which has no name yet, takes `name`. On a full disk the school can still be read."""
        with unless(*CANNOT_WRITE):
            if name and not self.staff:
                self.accounts.take_name(name)
        self.workspace.log_soon(staff_log.line(self.staff, "entered"))
        with unless(*CANNOT_WRITE):
            finish_cut_short(self.workspace, self.settings)

    @needs(Right.MANAGE)
    def change_settings(self, settings: Settings, progress: Progress = no_progress) -> Changed:
        """New cut-offs and flags apply to every term, and a new scale to the school years that it is for."""
        with self.workspace.writing() as db:
            documents.save(db, "settings", settings)
            if outdated := [
                term for term in results.terms(db) if _rules(settings, term) != _rules(self.settings, term)
            ]:
                from engine.school.reassessing import Reassessment, check_marks_fit

                # Earlier months' scores rest on the scale, but on no flag or cut-off of the classes.
                new_scale = settings.scale != self.settings.scale
                if settings.scale and new_scale:
                    check_marks_fit(db, settings.scale)
                Reassessment(db, settings, progress).of_everyone(outdated[0], lambda _moment: new_scale)
        self.settings = settings
        return Changed(everything=True)

    # Looking

    @needs(Right.READ)
    def terms(self) -> list[Term]:
        with self.workspace.reading() as db:
            return results.terms(db)

    @needs(Right.READ)
    def term_under_way(self) -> Term | None:
        with self.workspace.reading() as db:
            return term_under_way(db)

    @needs(Right.READ, logs="read_list")
    def rows(self, term: Term, only: Collection[int] | None = None, left: bool = False) -> list[Row]:
        """Everyone with a fact in the school year up to this term. With `left`, also those who left or transferred."""
        with self.workspace.reading() as db:
            found = results.rows(db, term, only)
        return found if left else [row for row in found if not (row.outcome and row.has_left)]

    @needs(Right.READ)
    def count(self, term: Term) -> int:
        """With those who left."""
        with self.workspace.reading() as db:
            return results.count(db, term)

    @needs(Right.READ)
    def freshness(self, term: Term) -> Freshness:
        with self.workspace.reading() as db:
            state = term_states(db).get(term)
        return (state and state.freshness) or Freshness()

    @needs(Right.READ)
    def cases(self, term: Term, students: Sequence[int]) -> list[Case]:
        with self.workspace.reading() as db:
            return results.cases(db, term, students)

    @needs(Right.READ)
    def reasons(self, term: Term, students: Sequence[int]) -> list[Reason]:
        """All of theirs together."""
        with self.workspace.reading() as db:
            return results.reasons(db, term, students)

    @needs(Right.READ, logs="read_reports")
    def report_cases(self, term: Term, students: Sequence[int], restricted: bool = False) -> list[Case]:
        """With plans, notes and history. Restricted notes are left out unless asked for."""
        with self.workspace.reading() as db:
            found = supports(db, self.workspace, term, students, self.settings.scale, restricted)
            cases = zip(students, results.cases(db, term, students), strict=True)
            return [msgspec.structs.replace(case, support=found[student]) for student, case in cases]

    @needs(Right.READ, logs="read_student")
    def student_file(self, student: int, term: Term) -> StudentFile | None:
        """None if the student is not in that term."""
        from engine.school.student_years import records_and_facts

        with self.workspace.reading() as db:
            history = results.history(db, student)
            case = next((case for case in history if case.term == term), None)
            if case is None:
                return None
            record, facts = records_and_facts(db, self.settings, term, [student])[student]
            given = supports(db, self.workspace, term, [student], self.settings.scale, restricted=True)
            case = msgspec.structs.replace(case, support=given[student])
            sat_in = records.last_sitting(db, student, term)
            sitting, asked = answers.sitting(db, student, sat_in), answers.given(db, student, sat_in)
            return StudentFile(case, record, sitting, history, asked, student in support.requests(db), facts)

    @needs(Right.READ)
    def student_facts(self, term: Term, students: Sequence[int]) -> dict[int, StudentFacts]:
        from engine.school.student_years import records_and_facts

        with self.workspace.reading() as db:
            found = records_and_facts(db, self.settings, term, students)
        return {student: facts for student, (_record, facts) in found.items()}

    @needs(Right.MANAGE)
    def weeks(self, term: Term, group: str | None = None) -> list[SchoolWeek]:
        from engine.school.weeks import weeks

        with self.workspace.reading() as db:
            return weeks(db, self.settings, term, group)

    # What staff type

    @needs(Right.MANAGE)
    def add_student(self, term: Term, *, student_id: str, name: str, group: str) -> int:
        """A known ID with the same name is that student joining this term."""
        from engine.school import recording, typed_values

        typed = {"student_id": student_id, "name": name, "group": group}
        record: Record = {key: value.strip() for key, value in typed.items() if value.strip()}
        if not record.keys() & {"student_id", "name"}:
            raise RumboError("student_needs_name")
        with self.workspace.writing() as db:
            student = typed_values.student_with_id(db, record) or records.new_students(db, 1)[0]
            recording.type_in(db, self, [Entry(student, term, record)])
            return records.survivors(db).get(student, student)

    @needs(Right.MANAGE)
    def type_in(self, entries: Sequence[Entry], progress: Progress = no_progress) -> Changed:
        from engine.school import recording

        if not entries:
            return Changed()
        with self.workspace.writing() as db:
            return recording.type_in(db, self, entries, progress=progress).changed

    @needs(Right.MANAGE)
    def batches(self) -> list[Batch]:
        with self.workspace.reading() as db:
            return batches.listed(db)

    @needs(Right.MANAGE, logs="undid")
    def undo(self, batch: int, progress: Progress = no_progress) -> Changed:
        from engine.school import recording

        with self.workspace.writing() as db:
            return recording.undo(db, self.settings, batch, progress)

    # A person decides

    @needs(Right.COUNSEL, logs="overrode")
    def override(self, student: int, term: Term, risk: Risk | None, reason: str) -> Changed:
        """None goes back to the model's risk."""
        if risk and not reason.strip():
            raise RumboError("override_needs_reason")
        decision = Override(risk, reason.strip(), self.staff, datetime.date.today()) if risk else None
        with self.workspace.writing() as db:
            results.set_override(db, student, term, decision)
        return Changed(frozenset({student}))


def _rules(settings: Settings, term: Term) -> tuple[object, ...]:
    """The settings that a term's results depend on."""
    return settings.scale and settings.scale.in_year(term.year), settings.cutoffs, settings.flags
