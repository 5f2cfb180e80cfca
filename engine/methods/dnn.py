"""The psycho-academic network, learning real outcomes."""

from engine.messages import Progress
from engine.methods.learner import Learner
from engine.methods.scorer import Scorer
from engine.methods.stored_curves import Curve, Curves
from engine.networks.design import base_log_odds, learn_features
from engine.networks.fitting import fit_network
from engine.networks.recipe import FOR_OUTCOMES, PAPER
from engine.roster import Numbers


class Dnn(Learner):
    recipe = FOR_OUTCOMES

    def learn(self, matrix: Numbers, left: Numbers, progress: Progress) -> Scorer:
        progress(0)
        # Balanced weights teach the network that half leave; the real rate is added back.
        base = Curves(base_log_odds(left), [Curve([0.0], [0.0], 0.0)] * matrix.shape[1])
        if not (features := learn_features(matrix, self.categorical)):
            return Scorer([(1.0, base)])
        network = fit_network(features, matrix, left, self.recipe, self.seed, progress).network
        return Scorer([(1.0, base), (1.0, network)])


class PaperDnn(Dnn):
    recipe = PAPER
