"""A school that is read a run of students at a time shows and learns what it would if it were read whole."""

import numpy as np

from engine.cli.invented import SCALE, Students
from engine.core.settings import Term
from engine.school.exploration import explore
from engine.school.imports import Delivery
from engine.school.overview import make_overview
from tests.features.made_facts import register
from tests.school.bringing import bring_list, everything, new_school

LAST_YEAR, THIS_YEAR, SIZE = Term(2025, 1), Term(2026, 1), 600


def two_years(folder):
    school, students = new_school(folder, SCALE), Students.invent(SIZE, np.random.default_rng(0))
    lived, outcomes = students.live_a_term(), students.end_the_year()
    bring_list(school, lived.with_columns({"outcome": outcomes}), LAST_YEAR)
    bring_list(school, students.next_year(outcomes, SIZE + 1).live_a_term(), THIS_YEAR)
    # Only the first run has a register, and so only its students have a past.
    days = register("2026-09-01", {n: "." * 30 + "A." * n for n in range(6)}, year=2026, term=1)
    delivery = Delivery([days], np.array([row.student for row in school.rows(THIS_YEAR)[:6]]))
    tried, batch = school.imports.trial(delivery), school.imports.add(delivery, source="register").batch
    version = school.models.add(school.models.train_on_outcomes("additive"))
    school.models.activate("risk", version)
    return (
        *(tried, version, everything(school), make_overview(school, THIS_YEAR, None)),
        [turn[:8] for turn in school.imports.what_changed(batch)],
        *(explore(school, THIS_YEAR, None).missing, school.models.history().rows()),
    )


def test_runs_change_nothing(tmp_path, monkeypatch):
    whole = two_years(tmp_path / "whole")
    monkeypatch.setattr("engine.store.runs.RUN", 1)
    monkeypatch.setattr("engine.store.runs.MOST_KEPT", 1)
    assert two_years(tmp_path / "in runs") == whole
