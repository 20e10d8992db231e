"""The multilevel search at a ladder of resolutions, and the vote among its partitions.

A few searches of the whole graph show its cores: the sets of nodes that none of them parts. The
ladder is searched on the graph of those, which is quicker and steadier.
"""

from typing import NamedTuple

import numpy as np

from factions.analyses.communities.merging import shared_parts
from factions.analyses.communities.score import Scores, agreements, scores
from factions.analyses.communities.search import Modularity, search_each, tamed_weights
from factions.arrays import Floats, Ints
from factions.graph import Graph
from factions.runtime.lazy import lazy
from factions.runtime.run import Run

TWINS, OTHERS = np.ones(2), np.array([4, 2, 0.5])  # The resolutions that show the cores.
RESOLUTIONS = 2.0 ** (np.arange(6, -19, -1) / 3)  # The ladder ends early if one group is left.
LOW = 15  # The rung of resolution 1/8.
LEAST_DAMPING = 0.25  # With less, the followers of a great hub would fall apart.
VOTING_NODES = 4_000
SAME = 0.9  # Two searches that agree this well have found the same groups.

# These three were chosen on graphs with known groups.
SHARPNESS = 4  # A partition backs another by this power of their agreement.
TILT, ORDINARY_DEGREE = 0.15, 10  # A dense graph bears finer groups than a sparse one does.


class Vote(NamedTuple):
    weights: Floats  #: of each partition's vote; they add up to 1
    support: Floats  #: the votes that each draws
    winner: int
    lives: Floats  #: for how many rungs each lasts; 0 if it lost, with little modularity


class Ladder:
    """For a graph without isolated nodes. Each search is made when it is first needed."""

    def __init__(self, graph: Graph, run: Run) -> None:
        self.problem = Modularity.of(graph, tamed_weights(graph))
        # Each tie of a strong node says less about where it belongs.
        strengths = self.problem.volumes[:, 0] + self.problem.volumes[:, 1]
        damping = (0.5 + 0.5 * len(strengths) / strengths.sum() * strengths) ** -0.5
        np.maximum(damping, LEAST_DAMPING, out=damping)
        ends = graph.by_entry(damping) * damping[graph.indices]
        self.damped = Modularity.of(graph, self.problem.graph.weights * ends)
        self._is_weighted, self._run = graph.stored_weights is not None, run
        self.rng = run.rng(3)

    @lazy
    def resolutions(self) -> Floats:
        """Negative ties part groups at any resolution. Far below their share it changes nothing,
        and one partition would seem to last for ever."""
        if not self.damped.graph.n_negative_edges:
            return RESOLUTIONS
        positive, negative = self.damped.volumes.sum(axis=0)
        return RESOLUTIONS[4 * max(positive, negative / 2) * RESOLUTIONS >= negative]

    @lazy
    def twins(self) -> Ints:
        """Two searches at modularity's own resolution. If one finds one group, it serves twice."""
        return search_each(self.damped, TWINS, self.rng, self._run)[[0, -1]]

    @lazy
    def repeatability(self) -> float:
        return float(alikeness(self.twins)[0, 1])

    @lazy
    def partitions(self) -> Ints:
        cores = shared_parts(*self.twins, *search_each(self.damped, OTHERS, self.rng, self._run))
        rungs = search_each(self.damped.contracted(cores), self.resolutions, self.rng, self._run)
        return rungs.take(cores, axis=1)

    @lazy
    def counts(self) -> Ints:
        return self.partitions.max(axis=1) + 1

    @lazy
    def scores(self) -> Scores:
        return self.scored(self.partitions)

    @lazy
    def vote(self) -> Vote:
        """The winner lasts, nearly unchanged, over resolutions that are modular and efficient."""
        graph, (_, modularity, efficiency) = self.problem.graph, self.scores
        tilt = TILT * np.log(2 * graph.n_edges / graph.n_nodes / ORDINARY_DEGREE)
        weights = np.maximum(modularity, 1e-9) * np.sqrt(efficiency)
        weights *= RESOLUTIONS[: len(weights)] ** tilt
        weights /= weights.sum()
        backing = np.maximum(alikeness(self.partitions), 0) ** SHARPNESS
        lives, support = backing.sum(axis=1), backing @ weights
        winner, modular = int(support.argmax()), 5 * modularity >= modularity.max()
        modular[winner] = True
        return Vote(weights, support, winner, lives * modular)

    def favourite(self, options: Ints) -> int:
        """The row of `options` that is most like the partitions, by their votes."""
        alike = alikeness(np.vstack([options, self.partitions]))[: len(options), len(options) :]
        return int((alike @ self.vote.weights).argmax())

    def scored(self, partitions: Ints) -> Scores:
        plain = scores(self.problem, partitions)
        if not self._is_weighted:
            return plain
        # The heavy ties of a few strong nodes can drown what all the others say.
        damped = scores(self.damped, partitions)
        return plain._replace(evidence=np.maximum(plain.evidence, damped.evidence))


def alikeness(partitions: Ints) -> Floats:
    """The adjusted Rand index of each two rows, on a sample of a large graph's nodes."""
    step = 1 + partitions.shape[1] // VOTING_NODES
    return agreements(np.ascontiguousarray(partitions[:, ::step], np.int32))
