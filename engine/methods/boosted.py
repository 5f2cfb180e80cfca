"""Shallow LightGBM trees: the mean of one ordinary booster and one with randomly placed splits."""

from typing import Any

import lightgbm
import numpy as np

from engine.messages import Progress, part_of
from engine.methods.learner import Learner
from engine.methods.scorer import Scorer
from engine.methods.stored_curves import Curve
from engine.methods.stored_trees import DEPTH, Leaf, Split, Trees, recoded
from engine.roster import Numbers

ROUNDS = 200
SHARED = {
    "objective": "binary",
    "max_depth": DEPTH,
    "num_leaves": 2**DEPTH,
    "min_data_in_leaf": 10,
    "lambda_l2": 5,
    "bagging_fraction": 0.7,
    "bagging_freq": 1,
    "max_bin": 63,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
BOOSTERS: list[dict[str, Any]] = [
    {"learning_rate": 0.035, "feature_fraction": 0.35},
    {"learning_rate": 0.06, "feature_fraction": 0.7, "extra_trees": True},
]
# The rates above suit this many rows. More rows bear larger steps, and fewer need smaller ones.
USUAL_ROWS = 3000
# A category's rate of leaving is drawn towards the school's as if by this many more students.
PRIOR_STUDENTS = 20


class BoostedTrees(Learner):
    def learn(self, matrix: Numbers, left: Numbers, progress: Progress) -> Scorer:
        recodings = {position: _leaving_rates(matrix[:, position], left) for position in self.categorical}
        table = recoded(matrix, recodings)
        pace = float(np.clip((len(left) / USUAL_ROWS) ** 0.3, 0.6, 3))
        boosters = []
        for number, own in enumerate(BOOSTERS):
            settings = {**SHARED, **own, "seed": self.seed + number, "learning_rate": pace * own["learning_rate"]}
            stage = part_of(progress, number / len(BOOSTERS), (number + 1) / len(BOOSTERS))
            boosters.append(_boost(settings, table, left, stage))
        return Scorer([(1 / len(boosters), stored(booster, recodings)) for booster in boosters])


def _boost(settings: dict[str, Any], table: Numbers, left: Numbers, progress: Progress) -> lightgbm.Booster:
    booster = lightgbm.Booster(
        settings, lightgbm.Dataset(table, left, params={**settings, "feature_pre_filter": False})
    )
    for done in range(ROUNDS):
        booster.update()
        progress((done + 1) / ROUNDS)
    return booster


def _leaving_rates(codes: Numbers, left: Numbers) -> Curve:
    places = np.nan_to_num(codes + 1).astype(np.intp)  # gaps come first
    leavers, students = np.bincount(places, left, minlength=2), np.bincount(places, minlength=2)
    gap, *rates = ((leavers + PRIOR_STUDENTS * left.mean()) / (students + PRIOR_STUDENTS)).tolist()
    return Curve([float(code) for code in range(len(rates))], rates, gap)


def stored(booster: lightgbm.Booster, recodings: dict[int, Curve]) -> Trees:
    splits: list[Split] = []
    leaves: list[Leaf] = []

    def rows(node: dict[str, Any]) -> int:
        return node.get("internal_count") or node["leaf_count"]

    def walk(node: dict[str, Any], path: tuple[int, ...]) -> None:
        if "leaf_value" in node:
            leaves.append(Leaf(float(node["leaf_value"]), path))
            return
        number, share = len(splits), rows(node["left_child"]) / rows(node)
        # Where training had no gaps, LightGBM reads one as zero: the worst of marks. Follow the majority instead.
        gap_goes_left = node["default_left"] if node["missing_type"] == "NaN" else share >= 0.5
        splits.append(Split(node["split_feature"], float(node["threshold"]), gap_goes_left, share))
        walk(node["left_child"], (*path, 2 * number))
        walk(node["right_child"], (*path, 2 * number + 1))

    for tree in booster.dump_model()["tree_info"]:
        walk(tree["tree_structure"], ())
    return Trees(splits, leaves, recodings)
