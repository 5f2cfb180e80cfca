"""Fits a method on several sets of rows at once, each on a thread of its own."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from engine.core.messages import Cancelled, Progress, no_progress
from engine.core.roster import Numbers, Roster
from engine.learning.evaluation.splits import FOLDS, Split, at_most
from engine.learning.examples import Examples, Rows, categorical_places
from engine.learning.methods.learner import Learner
from engine.learning.methods.registry import method_named
from engine.learning.networks.child import one_child
from engine.scoring.inputs import Input, encode
from engine.scoring.trained import Predictor

T = TypeVar("T")
THREADS = min(os.cpu_count() or 1, 3)
PROGRESS_SECONDS = 0.05
MOST_ROWS = 200_000  # more would take gigabytes, and hardly change a model


class Sample(NamedTuple):
    rows: Rows
    shift: float = 0.0  # added to log-odds learned from these rows, it returns them to the real rate of leaving


class Fitted(NamedTuple):
    inputs: list[Input]
    learner: Learner


@dataclass(frozen=True)
class Trainer:
    """One method, to be fitted on all the examples and on each fold of them."""

    examples: Examples
    method: str
    seed: int = 0
    settings: dict[str, Any] | None = None  # in place of a tunable method's usual ones

    def final_sample(self) -> Sample:
        return Sample(at_most(np.arange(self.examples.roster.size), MOST_ROWS, self.seed))

    def fold_samples(self, split: Split) -> list[Sample]:
        return list(map(Sample, split.training_samples(self.seed)))

    def take(self, rows: Rows) -> Roster:
        """The columns that this method's inputs may read."""
        return self.examples.take(rows, method_named(self.method).from_starter)

    def learners(self, samples: Sequence[Sample], progress: Progress = no_progress) -> list[Fitted]:
        examples, method = self.examples, method_named(self.method)
        settings = {"settings": self.settings} if self.settings else {}

        def fit(rows: Rows, step: Progress) -> Fitted:
            inputs = examples.inputs(rows, method.from_starter)
            learner = method(categorical_places(inputs), self.seed, examples.directions(inputs, rows), **settings)
            return Fitted(inputs, learner.fit(encode(inputs, self.take(rows)), examples.left[rows], step))

        return run_each([partial(fit, sample.rows) for sample in samples], progress)

    def fit(self, samples: Sequence[Sample], progress: Progress = no_progress) -> list[Predictor]:
        return [
            Predictor(inputs, learner.scorer_.shifted(sample.shift))
            for (inputs, learner), sample in zip(self.learners(samples, progress), samples, strict=True)
        ]

    def held_out(self, folds: Sequence[Predictor], split: Split, progress: Progress = no_progress) -> Numbers:
        """Each row's log-odds, from the model that saw none of that student's rows."""
        log_odds = np.empty(self.examples.roster.size)
        for fold in range(FOLDS):
            rows = np.flatnonzero(split.folds == fold)
            log_odds[rows] = folds[fold].log_odds(self.take(rows))
            progress((fold + 1) / FOLDS)
        return log_odds


def run_each(jobs: Sequence[Callable[[Progress], T]], progress: Progress, patient: bool = True) -> list[T]:
    """`progress` is called on the caller's thread. If it raises, every job stops at its next step.

    A library's own fit has no steps. A caller that is not `patient` leaves it to end by itself.
    """
    done, stopping = [0.0] * len(jobs), threading.Event()

    def run(job: int) -> T:
        def step(share: float) -> None:
            done[job] = share
            if stopping.is_set():
                raise Cancelled

        step(0)
        result = jobs[job](step)
        done[job] = 1
        return result

    with one_child():
        pool = ThreadPoolExecutor(THREADS)
        try:
            futures = [pool.submit(run, job) for job in range(len(jobs))]
            while wait(futures, PROGRESS_SECONDS).not_done:
                progress(sum(done) / len(done))
        finally:
            stopping.set()
            pool.shutdown(wait=patient)
    return [future.result() for future in futures]
