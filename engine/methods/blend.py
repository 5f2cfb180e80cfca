"""The default method: the additive model and the boosted trees, averaged in log-odds."""

import numpy as np

from engine.messages import Progress, part_of
from engine.methods.additive import Additive
from engine.methods.boosted import BoostedTrees
from engine.methods.learner import Learner
from engine.methods.scorer import Scorer
from engine.roster import Numbers

# The additive model's share, by the number of rows: trees need many rows before their interactions are real.
ROWS, ADDITIVE_SHARE = (500, 3000, 50_000), (0.55, 0.45, 0.2)


class Blend(Learner):
    def learn(self, matrix: Numbers, left: Numbers, progress: Progress) -> Scorer:
        share = float(np.interp(np.log(len(left)), np.log(ROWS), ADDITIVE_SHARE))
        additive = Additive(self.categorical, self.seed).learn(matrix, left, part_of(progress, 0, 0.2))
        trees = BoostedTrees(self.categorical, self.seed).learn(matrix, left, part_of(progress, 0.2, 1))
        return Scorer(additive.weighted(share) + trees.weighted(1 - share))
