"""The workspace's small, single things: settings, remembered choices, staff names, cohort fits and models."""

from typing import TypeVar

import msgspec

from engine.settings import Term
from engine.store.workspace import Database, now

T = TypeVar("T")


def load(db: Database, name: str, kind: type[T], default: T) -> T:
    row = db.execute("SELECT content FROM documents WHERE name = ?", (name,)).fetchone()
    return msgspec.json.decode(row[0], type=kind) if row else default


def save(db: Database, name: str, content: object) -> None:
    db.execute("REPLACE INTO documents VALUES (?, ?)", (name, msgspec.json.encode(content)))


def staff_names(db: Database) -> list[str]:
    """The most recent first."""
    return [name for (name,) in db.execute("SELECT name FROM staff ORDER BY last_entered DESC, rowid DESC")]


def note_entry(db: Database, staff: str) -> None:
    db.execute("REPLACE INTO staff VALUES (?, ?)", (staff, now()))


def cohort_fit(db: Database, term: Term) -> bytes | None:
    row = db.execute("SELECT fit FROM cohorts WHERE year = ? AND term = ?", term).fetchone()
    return row[0] if row else None


def save_cohort_fit(db: Database, term: Term, fit: bytes) -> None:
    db.execute("REPLACE INTO cohorts VALUES (?, ?, ?)", (*term, fit))


def model_contents(db: Database) -> dict[str, bytes]:
    """The newest first."""
    return dict(db.execute("SELECT version, content FROM models ORDER BY added DESC, rowid DESC"))


def model_content(db: Database, version: str) -> bytes:
    return db.execute("SELECT content FROM models WHERE version = ?", (version,)).fetchone()[0]


def save_model(db: Database, version: str, content: bytes) -> None:
    db.execute("REPLACE INTO models VALUES (?, ?, ?)", (version, now(), content))
