"""What the stages share: the question, and a set of parts that answers it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from factions.arrays import Floats, Ints
from factions.graph import Graph
from factions.graph.twins import twins
from factions.runtime.run import Run
from factions.signed.modes import Pieces, pieces_of
from factions.signed.ratio import part_ratios
from factions.signed.search.evolution import Search
from factions.signed.search.network import Camps, Network

#: Ratios closer than this, relative to their size, count as equal.
TIE = 1e-9
#: Above this many edges, cuts and camps are sought only for a `min_size`, and briefly.
SEARCH_EDGES = 2_000_000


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
    _camps: dict[int, Ints] = field(default_factory=dict, init=False)

    @cached_property
    def pieces(self) -> Pieces:
        return pieces_of(self.graph)

    @cached_property
    def twins(self) -> Ints:
        return twins(self.graph)

    @cached_property
    def network(self) -> Network:
        graph = self.graph
        return Network(graph.indptr, graph.indices, graph.weights, np.ones(graph.n_nodes, np.int64))

    def camps(self, run: Run, steps: int = 1) -> Ints:
        """0 or 1 per node, from `steps` steps of the frustration index's search. It is kept."""
        if max(self._camps, default=0) < steps:
            search = Search(self.network, Camps(2), run)
            for _ in range(steps if self.graph.n_edges <= SEARCH_EDGES else 0):
                if search.gaining and not run.expired:
                    search.step()
            self._camps[steps] = search.labels
        return self._camps[max(self._camps)]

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
