"""Trains the psycho-academic network on a cohort's PCA label. It needs no outcomes."""

from collections.abc import Collection, Mapping

import numpy as np
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from engine.core.messages import Progress, RumboError, no_progress, part_of
from engine.core.roster import Numbers, Roster
from engine.core.scales import Scale
from engine.features.derived import complete
from engine.features.strain import fit_strain
from engine.learning.encoding import learn_inputs
from engine.learning.evaluation.influence import influences
from engine.learning.evaluation.metrics import best_f1_cut
from engine.learning.evaluation.splits import FOLDS, latest_rows, stratified_folds
from engine.learning.networks.fitting import fit_network
from engine.scoring.inputs import Input, encode
from engine.scoring.network_training import FOR_STRAIN, PAPER
from engine.scoring.sharing import for_scoring
from engine.scoring.stored.design import learn_features
from engine.scoring.stored.network import sigmoid
from engine.scoring.stored.scorer import Scorer
from engine.scoring.strain_model import (
    MARKS,
    SCORE_BINS,
    StrainCard,
    StrainModel,
    label_inputs,
    score_of,
    with_margins,
)

FEWEST_STUDENTS, FEWEST_OF_EACH = 50, 10
# The label is graded by its distance from the middle. On 0 and 1 alone, the network gives the most strained student
# the same score as a mildly strained one.
STEEPNESS = 4.0
# The 23 inputs, of which a school's network takes those that it has.
MORE_IS_WORSE = (
    *("stress", "work_hours", "courses", "mark_fall", "academic_pressure", "sleep_stress_ratio", "work_study_ratio"),
    *("courses_failed", "incidents", "repeats", "over_age", "answer:money_worries", "answer:home_duties"),
)
LESS_IS_WORSE = (
    *("study_hours", "sleep_hours", *MARKS, "study_efficiency", "attendance"),
    *("answer:quiet_place", "answer:adult_to_talk_to"),
)


def train_strain(
    roster: Roster,
    scale: Scale | None,
    *,
    preset: str = "default",
    ignore: Collection[str] = (),
    meanings: Mapping[str, str] | None = None,
    seed: int = 0,
    progress: Progress = no_progress,
) -> StrainModel:
    """A fifth of the students are held out; the label, the scaling, the network and its threshold never see them."""
    progress(0)
    full = with_margins(complete(roster.without(ignore), scale), scale).without(ignore)
    full = full.take(latest_rows(full, ~np.isnan(label_inputs(full)[:, 0])))
    if full.size < FEWEST_STUDENTS:
        raise RumboError("strain_too_few", needed=FEWEST_STUDENTS, students=full.size)
    with threadpool_limits(1):
        answers = label_inputs(full)
        # The whole cohort's label only spreads both kinds of student evenly over the two sides.
        rough = fit_strain(answers)
        held_out = stratified_folds(rough.index(answers) >= rough.middle, FOLDS, seed) == 0
        label = fit_strain(answers[~held_out])
        labels = (label.index(answers) >= label.middle) * 1.0
        taught, training = labels[~held_out], full.take(np.flatnonzero(~held_out))
        if min(taught.sum(), (1 - taught).sum()) < FEWEST_OF_EACH:
            raise RumboError("strain_all_alike")

        inputs = _inputs(training)
        matrix = encode(inputs, training)
        features = [
            replace(feature, sign=1.0 if inputs[feature.source].key in MORE_IS_WORSE else -1.0)
            for feature in learn_features(matrix, gaps=False)
        ]
        settings = PAPER if preset == "paper" else FOR_STRAIN
        distance = label.index(answers[~held_out]) - label.middle
        targets = taught if preset == "paper" else sigmoid(STEEPNESS * distance / distance.std())
        fitted = fit_network(features, matrix, targets, settings, seed, part_of(progress, 0.02, 0.98))
        network, log_odds = fitted.network, fitted.network.log_odds(matrix)
        cut = best_f1_cut(taught[fitted.validation], log_odds[fitted.validation])
        spread = max(float(np.median(np.abs(log_odds - cut))), 1e-3)

        scores = score_of(network.log_odds(encode(inputs, full)[held_out]), cut, spread)
        low, high = (scores[labels[held_out] == kind] for kind in (0, 1))
        card = StrainCard(
            preset=preset,
            students=full.size,
            parameters=fitted.fit.parameters,
            outliers=fitted.outliers,
            screened=fitted.screened,
            label=label,
            correlations=_correlations(np.column_stack([matrix, taught])),
            curves=fitted.fit.curves,
            confusion=(_low_and_high(low), _low_and_high(high)),
            density=(_binned(low), _binned(high)),
            influences=influences(inputs, Scorer([(1.0, network)]), 1 / spread, training, matrix, seed),
        )
    progress(1)
    return for_scoring(StrainModel(scale and scale.plain, {}, inputs, network, cut, spread, card), meanings or {})


def _inputs(training: Roster) -> list[Input]:
    """A gap counts as the mean, as it does in the label."""
    keys = [key for key in (*MORE_IS_WORSE, *LESS_IS_WORSE) if key in training.columns]
    plain = [item for item in learn_inputs(training, keys, np.arange(training.size)) if not item.of]
    varied = [item for item in plain if np.nanstd(item.read(training)) > 1e-9]
    if not varied:
        raise RumboError("strain_all_alike")
    return [replace(item, fill=float(np.nanmean(item.read(training)))) for item in varied]


def _correlations(table: Numbers) -> list[list[float]]:
    return np.atleast_2d(np.corrcoef(table.T)).round(3).tolist()


def _low_and_high(scores: Numbers) -> tuple[int, int]:
    return int((scores < 50).sum()), int((scores >= 50).sum())


def _binned(scores: Numbers) -> list[int]:
    return np.histogram(scores, SCORE_BINS, (0, 100))[0].tolist()
