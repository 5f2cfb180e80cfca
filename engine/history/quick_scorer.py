"""The stored trees' own answers, for very many students at once.

A tree treats alike all students who pass the same tests, so it is asked about one of each kind.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from engine.history.ledger import Positions
from engine.methods.scorer import Part, Scorer
from engine.methods.stored_trees import PATTERNS, Leaf, Split, Trees, recoded
from engine.roster import Numbers

FEWEST_TO_SCORE, FEWEST_TO_EXPLAIN = 3_000, 20_000  # with fewer students, too few are alike


class _Tree:
    def __init__(self, whole: Trees, leaves: list[Leaf]) -> None:
        numbers = sorted({test // 2 for leaf in leaves for test in leaf.path})
        self.splits = [whole.splits[number] for number in numbers]
        self.inputs = sorted({split.input for split in self.splits})
        self._alone = Trees(
            [Split(self.inputs.index(s.input), s.threshold, s.gap_goes_left, s.left_share) for s in self.splits],
            [Leaf(leaf.value, tuple(2 * numbers.index(t // 2) + t % 2 for t in leaf.path)) for leaf in leaves],
        )

    def kinds(self, columns: Numbers) -> tuple[Positions, Numbers]:
        """Each student's kind, and the values of one student of each."""
        passed = np.zeros(columns.shape[1], dtype=np.uint16)
        for split in self.splits:
            values = columns[split.input]
            passed += passed
            passed += values > split.threshold if split.gap_goes_left else values <= split.threshold
        patterns = passed.astype(np.intp)
        examples = np.full(2 ** len(self.splits), -1)
        examples[patterns] = np.arange(len(patterns))
        seen = examples >= 0
        return (seen.cumsum() - 1).take(patterns), columns[np.ix_(np.array(self.inputs), examples[seen])].T

    def add_log_odds(self, columns: Numbers, total: Numbers) -> None:
        kinds, examples = self.kinds(columns)
        total += self._alone.log_odds(examples).take(kinds)

    def add_contributions(self, columns: Numbers, total: Numbers) -> None:
        kinds, examples = self.kinds(columns)
        for position, effects in zip(self.inputs, self._alone.contributions(examples).T, strict=True):
            total[position] += effects.take(kinds)


class QuickScorer(Scorer, frozen=True, dict=True):
    def log_odds(self, matrix: Numbers) -> Numbers:
        if len(matrix) < FEWEST_TO_SCORE:
            return super().log_odds(matrix)
        parts = []
        for weight, part, trees, columns in self._prepared(matrix):
            total = np.full(len(matrix), _constant(part)) if trees else part.log_odds(matrix)
            for tree in trees:
                tree.add_log_odds(columns, total)
            parts.append(weight * total)
        return np.sum(parts, axis=0)

    def contributions(self, matrix: Numbers) -> Numbers:
        if len(matrix) < FEWEST_TO_EXPLAIN:
            return super().contributions(matrix)
        result = np.zeros(matrix.shape[::-1])
        for weight, part, trees, columns in self._prepared(matrix):
            total = np.zeros(result.shape) if trees else part.contributions(matrix).T
            for tree in trees:
                tree.add_contributions(columns, total)
            total *= weight
            result += total
        return result.T

    def _prepared(self, matrix: Numbers) -> Iterator[tuple[float, Part, list[_Tree], Numbers]]:
        for (weight, part), trees in zip(self.parts, self._trees, strict=True):
            columns = np.ascontiguousarray(recoded(matrix, part.recodings).T) if isinstance(part, Trees) else matrix
            yield weight, part, trees, columns

    @cached_property
    def _trees(self) -> list[list[_Tree]]:
        return [_separated(part) if isinstance(part, Trees) else [] for _, part in self.parts]


def _constant(part: Part) -> float:
    return Trees([], [leaf for leaf in part.leaves if not leaf.path]).typical if isinstance(part, Trees) else 0.0


def _separated(whole: Trees) -> list[_Tree]:
    """Empty if the leaves do not make up shallow trees, as a file's might not."""
    by_root = defaultdict(list)
    for leaf in whole.leaves:
        if leaf.path:
            by_root[leaf.path[0] // 2].append(leaf)
    trees = [_Tree(whole, leaves) for leaves in by_root.values()]
    return trees if all(len(tree.splits) < PATTERNS for tree in trees) else []
