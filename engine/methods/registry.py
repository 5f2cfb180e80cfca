"""The methods that can be trained, by name. Naming one imports nothing."""

import importlib
from typing import TYPE_CHECKING

from engine.messages import RumboError

if TYPE_CHECKING:
    from engine.methods.learner import Learner

DEFAULT = "default"
METHODS = {
    DEFAULT: ("engine.methods.blend", "Blend"),
    "additive": ("engine.methods.additive", "Additive"),
    "trees": ("engine.methods.boosted", "BoostedTrees"),
    "dnn": ("engine.methods.dnn", "Dnn"),
    "dnn-paper": ("engine.methods.dnn", "PaperDnn"),
}


def method_named(name: str) -> "type[Learner]":
    if name not in METHODS:
        raise RumboError("method_unknown", name=name, methods=list(METHODS))
    module, learner = METHODS[name]
    return getattr(importlib.import_module(module), learner)
