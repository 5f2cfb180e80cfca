"""The methods that can be trained or compared, by name. Naming one imports nothing."""

import importlib
from typing import TYPE_CHECKING

from engine.messages import RumboError

if TYPE_CHECKING:
    from engine.methods.learner import Learner

DEFAULT = "default"
# What these learn is plain data with reasons for each student, so they can be the active model.
STORABLE = {
    DEFAULT: ("engine.methods.blend", "Blend"),
    "additive": ("engine.methods.additive", "Additive"),
    "trees": ("engine.methods.boosted", "BoostedTrees"),
    "logistic": ("engine.methods.logistic", "Logistic"),
    "forest": ("engine.methods.forest", "Forest"),
    "lightgbm": ("engine.methods.light_gbm", "LightGbm"),
    "dnn": ("engine.methods.dnn", "Dnn"),
    "dnn-paper": ("engine.methods.dnn", "PaperDnn"),
    "fringe": ("engine.methods.fringe", "Fringe"),
    "fringe-rgb": ("engine.methods.fringe", "FringeRgb"),
    "fringe-correlated": ("engine.methods.fringe", "FringeCorrelated"),
    "fringe-blocks": ("engine.methods.fringe", "FringeBlocks"),
    "fringe-gaussian": ("engine.methods.fringe", "FringeGaussian"),
}
# Their constructors also take `weights`, the path of a file of pretrained weights.
PRETRAINED = {
    "fringe-vgg16": ("engine.methods.fringe", "FringeVgg16"),
    "fringe-resnet50": ("engine.methods.fringe", "FringeResnet50"),
    "fringe-inceptionv3": ("engine.methods.fringe", "FringeInceptionv3"),
}
BASELINES = {
    "svm": ("engine.methods.svm", "Svm"),
    "tree": ("engine.methods.decision_tree", "DecisionTree"),
    "xgboost": ("engine.methods.xg_boost", "XgBoost"),
    "catboost": ("engine.methods.cat_boost", "CatBoost"),
    "knn": ("engine.methods.neighbours", "Neighbours"),
    "bayes": ("engine.methods.naive_bayes", "NaiveBayes"),
    "mlp": ("engine.methods.perceptron", "Perceptron"),
    "vote": ("engine.methods.vote", "Vote"),
}
METHODS = STORABLE | BASELINES | PRETRAINED


def method_named(name: str) -> "type[Learner]":
    if name not in METHODS:
        raise RumboError("method_unknown", name=name, methods=list(METHODS))
    module, learner = METHODS[name]
    try:
        return getattr(importlib.import_module(module), learner)
    except ImportError as error:
        if error.name == "catboost":
            raise RumboError("catboost_missing") from error
        raise RumboError("method_library_missing", name=error.name or module) from error


def require_storable(name: str) -> None:
    if name not in METHODS:
        raise RumboError("method_unknown", name=name, methods=list(STORABLE))
    if name not in STORABLE:
        raise RumboError("method_only_compared", name=name, methods=list(STORABLE))
