"""Fits a method on several sets of rows at once, each on a thread of its own."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.evaluation.splits import FOLDS, Split
from engine.messages import Cancelled, Progress, RumboError
from engine.methods.inputs import Input, encode
from engine.methods.learner import Learner
from engine.networks.child import one_child
from engine.roster import Numbers, Roster
from engine.training.encoding import learn_inputs

THREADS = min(os.cpu_count() or 1, 3)
PROGRESS_SECONDS = 0.05


@dataclass(frozen=True)
class Examples:
    roster: Roster
    keys: list[str]
    left: Numbers
    students: NDArray[np.intp]


@dataclass(frozen=True)
class Fitted:
    inputs: list[Input]
    learner: Learner

    def log_odds(self, roster: Roster) -> Numbers:
        return self.learner.decision_function(encode(self.inputs, roster))


def fit_each(
    method: type[Learner], examples: Examples, row_sets: Sequence[NDArray[np.intp]], seed: int, progress: Progress
) -> list[Fitted]:
    """`progress` is called on the caller's thread. If it raises, every fit stops at its next step."""
    done, stopping = [0.0] * len(row_sets), threading.Event()

    def fit(job: int) -> Fitted:
        def step(share: float) -> None:
            done[job] = share
            if stopping.is_set():
                raise Cancelled

        step(0)
        rows = row_sets[job]
        roster = examples.roster.take(rows)
        inputs = learn_inputs(roster, examples.keys, examples.students[rows])
        if not inputs:
            raise RumboError("nothing_to_learn_from")
        categorical = tuple(place for place, item in enumerate(inputs) if item.categorical)
        return Fitted(inputs, method(categorical, seed).fit(encode(inputs, roster), examples.left[rows], step))

    with one_child(), ThreadPoolExecutor(THREADS) as pool:
        try:
            futures = [pool.submit(fit, job) for job in range(len(row_sets))]
            while wait(futures, PROGRESS_SECONDS).not_done:
                progress(sum(done) / len(done))
        finally:
            stopping.set()
    return [future.result() for future in futures]


def held_out_log_odds(fold_models: Sequence[Fitted], roster: Roster, split: Split) -> Numbers:
    """Each row's log-odds, from the model that saw none of that student's rows."""
    log_odds = np.empty(roster.size)
    for fold in range(FOLDS):
        rows = np.flatnonzero(split.folds == fold)
        log_odds[rows] = fold_models[fold].log_odds(roster.take(rows))
    return log_odds
