"""However a year's files come, and whatever is undone, a school shows what the command line would."""

import datetime
import itertools
import shutil
from random import Random

import numpy as np
import pytest

from engine.core.scales import parse_scale
from engine.core.settings import Term
from engine.school.school import School
from tests.features.made_facts import SIZE, marks, register, results, roll, rows_of
from tests.school.bringing import PASSPHRASE, bring, by_code, everything, new_school, with_ids

SCALE, TERM = parse_scale("0-10:6"), Term(2025, 1)
WHEN = {"year": 2025, "term": 1}
SEEDS = pytest.mark.parametrize("seed", (0, 1, 2, 9))  # shrinking a whole school would take minutes
MONTHS = ["2025-09-01", "2025-10-01", "2025-11-03"]


@pytest.fixture
def fresh(tmp_path, monkeypatch, seed):
    """Empty schools, in buckets and runs so small that six students fill several."""
    for module in ("buckets", "packing", "facts", "results", "scores", "runs"):
        monkeypatch.setattr(f"engine.store.{module}.BUCKET", 2)
    monkeypatch.setattr("engine.store.runs.RUN", 2)
    monkeypatch.setattr("engine.store.runs.MOST_KEPT", 1 + seed % 2)
    first, numbers = new_school(tmp_path / "first", SCALE).workspace, itertools.count()
    return lambda: School.open(shutil.copytree(first.folder, tmp_path / str(next(numbers))), PASSPHRASE)


def a_year(seed):
    """Files that each name some of the students, and state their own dates or period."""
    random = np.random.default_rng(seed)

    def some():
        return sorted(random.choice(SIZE, random.integers(3, SIZE + 1), replace=False).tolist())

    files = [roll({n: {"name": f"Student {n}", "group": "AB"[n // 4]} for n in some()}, **WHEN)]
    for first_day in MONTHS[: random.integers(1, 4)]:
        signs = {n: "".join(random.choice(list("....A Lh" if n % 2 else ".AA"), 20)) for n in some()}
        files.append(register(first_day, signs, **WHEN))
    for period in range(1, random.integers(2, 4)):
        given = {n: {subject: float(random.integers(3, 11)) for subject in ("Art", "Maths")} for n in some()}
        files.append(marks(given, period, **WHEN))
    return [*files, rows_of("incidents", some(), date="2025-09-17", kind="Fight", **WHEN)]


@SEEDS
def test_dated_files_give_one_result_in_any_order_together_or_twice(fresh, seed):
    random = Random(seed)
    files, together, in_turn = a_year(seed), fresh(), fresh()
    bring(together, *files)
    for file in random.sample([*files, random.choice(files)], len(files) + 1):
        bring(in_turn, file)
    assert everything(in_turn) == everything(together)
    on_the_command_line = results(*map(with_ids, files), scale=SCALE)
    assert by_code(together) == {f"S{n}": result for n, result in on_the_command_line.items()}


@SEEDS
def test_undoing_any_import_leaves_what_the_others_would_have_given(fresh, seed):
    random = Random(seed)
    files, school, without = a_year(seed), fresh(), fresh()
    random.shuffle(files)
    batches = [bring(school, file).batch for file in files]
    undone = random.randrange(len(files))
    school.undo(batches[undone])
    bring(without, *files[:undone], *files[undone + 1 :])
    assert everything(school) == everything(without)


def some_edit(school, random):
    one, other = random.sample([row.student for row in school.rows(TERM, left=True)], 2)
    day, roll = datetime.date(2025, 9, random.randint(1, 26)), school.roll
    edits = [
        lambda: roll.set_mark(one, TERM, "Maths", random.randint(1, 3), random.choice([2.5, 9.5, "not_sat", None])),
        lambda: roll.set_day(one, TERM, day, random.choice(["absent", "present", None])),
        lambda: roll.add_incident(one, TERM, day, "Late"),
        lambda: roll.set_value(one, TERM, "group", random.choice(["A", "C", None])),
        lambda: roll.withdraw([one], TERM, "left", day, "Work"),
        lambda: roll.bring_back(one, TERM),
        lambda: roll.merge(one, other),
    ]
    random.choice(edits)()


def scored(school):
    """Without what is read against the cohort, which a change to one student does not fit again."""
    return {
        key: (case.name, case.group, case.result.risk, case.result.reasons, case.result.change, outcome, facts)
        for key, (case, outcome, facts) in everything(school).items()
    }


@SEEDS
def test_an_edit_gives_what_a_whole_assessment_would_and_undo_restores_what_was_before(fresh, seed):
    random = Random(seed)
    school, before = fresh(), {}
    bring(school, *a_year(seed), roll({n: {} for n in range(SIZE)}, **WHEN))
    for _ in range(3):
        shown = scored(school)
        some_edit(school, random)
        before.setdefault(school.batches()[0].id, shown)
    edited, coverage = scored(school), school.imports.coverage()
    school.undo(bring(school, register("2025-09-01", {0: "A"}, **WHEN)).batch)  # combines and assesses all anew
    assert (scored(school), school.imports.coverage()) == (edited, coverage)
    for batch in school.batches()[:-1]:
        school.undo(batch.id)
        assert scored(school) == before[batch.id]
