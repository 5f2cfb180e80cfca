"""What a student's page and printouts show of their facts."""

from collections.abc import Sequence

from msgspec.structs import replace

from engine.core.settings import Settings, Term
from engine.core.student_facts import StudentFacts
from engine.features.state.student_facts import student_facts
from engine.school.rosters import facts_in, scale_in, state_records
from engine.school.score_history import dated_scores
from engine.store.database import Database
from engine.store.records import Record


def records_and_facts(
    db: Database, settings: Settings, term: Term, students: Sequence[int]
) -> dict[int, tuple[Record, StudentFacts]]:
    held, scale = facts_in(db, students), scale_in(settings, term)
    states, points = state_records(db, held, term, scale), dated_scores(db, students, term, settings)
    return {
        student: (states.get(student, {}), replace(own, scores=points[student]))
        for student, own in zip(held.students.tolist(), student_facts(held.facts, scale, term), strict=True)
    }
