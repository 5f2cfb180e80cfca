"""The one contract that every registered method keeps."""

import lightgbm
import msgspec
import numpy as np
import pytest
from scipy.special import expit
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from engine.messages import Cancelled
from engine.methods.boosted import SHARED, stored
from engine.methods.registry import DEFAULT, METHODS, method_named
from engine.methods.scorer import Scorer
from engine.networks.child import one_child


def table(size, seed):
    """A number, a category, a number whose gaps matter, and noise."""
    random = np.random.default_rng(seed)
    matrix = random.normal(size=(size, 6))
    matrix[:, 1] = random.integers(0, 4, size)
    matrix[random.random(size) < 0.3, 2] = np.nan
    log_odds = -2 + 1.5 * matrix[:, 0] + 2 * (matrix[:, 1] == 2) + 1.5 * np.isnan(matrix[:, 2])
    return matrix, (random.random(size) < expit(log_odds)).astype(float), log_odds


@pytest.fixture(scope="module")
def one_import_of_tensorflow():
    with one_child():
        yield


# The paper's settings are the same code as "dnn", kept for comparison and not held to its accuracy.
@pytest.fixture(scope="module", params=[name for name in METHODS if name != "dnn-paper"])
def fitted(request, one_import_of_tensorflow):
    return method_named(request.param)(categorical=(1,)).fit(*table(800, 0)[:2])


def test_it_ranks_new_students_nearly_as_well_as_the_truth(fitted):
    matrix, left, truth = table(3000, 1)
    assert roc_auc_score(left, fitted.predict_proba(matrix)[:, 1]) > roc_auc_score(left, truth) - 0.025


def test_a_clone_learns_exactly_the_same(fitted):
    assert clone(fitted).fit(*table(800, 0)[:2]).scorer_ == fitted.scorer_


def test_contributions_add_up_even_for_values_never_seen(fitted):
    matrix = np.vstack([table(100, 2)[0], np.full(6, np.nan), np.full(6, 1e300), np.full(6, -7.0)])
    scorer = msgspec.json.decode(msgspec.json.encode(fitted.scorer_), type=Scorer)
    total = scorer.typical + scorer.contributions(matrix).sum(axis=1)
    assert np.isfinite(total).all()
    assert total == pytest.approx(fitted.decision_function(matrix), abs=1e-7)


def test_no_row_affects_another(fitted):
    matrix = table(150, 3)[0]
    alone = np.vstack([fitted.scorer_.contributions(row[None]) for row in matrix])
    assert np.array_equal(alone, fitted.scorer_.contributions(matrix))


def test_columns_without_information_give_the_base_rate(fitted):
    matrix = np.column_stack([np.ones(200), np.zeros(200), np.full(200, np.nan)])
    chances = clone(fitted).fit(matrix, (np.arange(200) % 4 == 0) * 1.0).predict_proba(matrix)[:, 1]
    assert chances == pytest.approx(0.25, abs=0.02)


def test_it_can_be_cancelled(fitted):
    def cancel(share):
        raise Cancelled

    with pytest.raises(Cancelled):
        clone(fitted).fit(*table(200, 0)[:2], cancel)


def test_stored_trees_give_lightgbms_own_scores_and_shap_values():
    matrix, left, _ = table(1000, 4)
    booster = lightgbm.train(SHARED, lightgbm.Dataset(matrix, left), 40)
    trees, new = stored(booster, {}), table(200, 5)[0]
    expected = booster.predict(new, pred_contrib=True, num_threads=1)
    assert trees.contributions(new) == pytest.approx(expected[:, :-1], abs=1e-7)
    assert trees.typical == pytest.approx(expected[0, -1], abs=1e-7)
    assert trees.log_odds(new) == pytest.approx(expected.sum(axis=1), abs=1e-7)


def default_and_true_auc(rows, columns, log_odds_of, seed):
    random = np.random.default_rng(seed)
    matrix = random.normal(size=(rows + 3000, columns))
    truth = log_odds_of(matrix)
    left = (random.random(len(matrix)) < expit(truth)).astype(float)
    scores = method_named(DEFAULT)().fit(matrix[:rows], left[:rows]).decision_function(matrix[rows:])
    return roc_auc_score(left[rows:], scores), roc_auc_score(left[rows:], truth[rows:])


def test_one_dominant_column_is_not_drowned_by_noise_in_a_small_school():
    reached, best = np.mean(
        [default_and_true_auc(300, 40, lambda x: 3 * x[:, 0] - 3, seed) for seed in range(5)], axis=0
    )
    assert reached > best - 0.012


def test_columns_that_matter_only_together_are_found():
    reached, best = default_and_true_auc(2000, 8, lambda x: 3 * ((x[:, 0] > 0) ^ (x[:, 1] > 0)) + x[:, 2] - 3, 0)
    assert reached > best - 0.025
