"""What the stages share: the question, and a set of parts that answers it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from factions.arrays import Floats, Ints
from factions.graph import Graph
from factions.graph.twins import twins
from factions.signed.modes import Pieces, pieces_of
from factions.signed.ratio import part_ratios

#: Ratios closer than this, relative to their size, count as equal.
TIE = 1e-9


class Parts(NamedTuple):
    labels: Ints  #: int32; -1 outside every part
    sides: Ints  #: int8; 0 outside every part
    ratios: Floats

    @property
    def worst(self) -> float:
        return float(self.ratios.max())

    def beats(self, other: "Parts") -> bool:
        """Compare the worst ratios, then the second worst, and so on."""
        for mine, theirs in zip(
            np.sort(self.ratios)[::-1], np.sort(other.ratios)[::-1], strict=True
        ):
            if abs(mine - theirs) > TIE * theirs:
                return bool(mine < theirs)
        return False


@dataclass(frozen=True)
class Problem:
    """Find k parts of at least `min_size` nodes in a graph that has no isolated nodes."""

    graph: Graph
    mu: Floats
    k: int
    min_size: int

    @cached_property
    def pieces(self) -> Pieces:
        return pieces_of(self.graph)

    @cached_property
    def twins(self) -> Ints:
        return twins(self.graph)

    def parts(self, labels: Ints, sides: Ints) -> Parts:
        labels, sides = labels.astype(np.int32), (sides * (labels >= 0)).astype(np.int8)
        return Parts(labels, sides, part_ratios(self.graph, self.mu, labels, sides))

    def allows(self, labels: Ints) -> bool:
        return bool(np.bincount(labels + 1, minlength=self.k + 1)[1:].min() >= self.min_size)


def best_of(candidates: list[Parts]) -> Parts:
    best = candidates[0]
    for candidate in candidates[1:]:
        if candidate.beats(best):
            best = candidate
    return best
