"""What a method learned, as plain data that scores and explains with NumPy alone."""

from typing import Annotated

import msgspec
import numpy as np

from engine.fringe.stored import FringeNetwork
from engine.methods.stored_curves import Curves, Effect
from engine.methods.stored_trees import Trees
from engine.networks.stored import Network
from engine.roster import Numbers

# A new kind of part is a tagged struct with `typical`, `log_odds`, `contributions` and `suits`, added to this union.
Part = Curves | Trees | Network | FringeNetwork


class Scorer(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A weighted sum of parts, in log-odds. SHAP values are linear, so the parts' own add up in the same way."""

    parts: Annotated[list[tuple[Effect, Part]], msgspec.Meta(min_length=1)]

    @property
    def typical(self) -> float:
        return sum(weight * part.typical for weight, part in self.parts)

    def log_odds(self, matrix: Numbers) -> Numbers:
        return np.sum([weight * part.log_odds(matrix) for weight, part in self.parts], axis=0)

    def contributions(self, matrix: Numbers) -> Numbers:
        """Students x inputs. With `typical`, each row adds up to that student's log-odds."""
        return sum((weight * part.contributions(matrix) for weight, part in self.parts), np.zeros(matrix.shape))

    def suits(self, inputs: int) -> bool:
        """Whether the parts hang together and read only this many inputs. A file's parts may not."""
        return all(part.suits(inputs) for _, part in self.parts)

    def weighted(self, factor: float) -> list[tuple[float, Part]]:
        return [(factor * weight, part) for weight, part in self.parts]
