"""Polarity, and the conditions that groups must meet."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from factions.arrays import Floats, Ints
from factions.graph import Graph

#: Sums that differ by less than this share are equal up to round-off.
ROUND_OFF = 1e-9


def ties_among(graph: Graph, members: Ints) -> tuple[Ints, Ints, Floats]:
    """The edges among `members`, in both directions, with their ends as places in `members`."""
    place = np.full(graph.n_nodes, -1, np.int32)
    place[members] = np.arange(len(members))
    first = graph.indptr[members]
    degrees = graph.indptr[members + 1] - first
    entries = np.arange(degrees.sum()) + np.repeat(first - np.cumsum(degrees) + degrees, degrees)
    others = place[graph.indices[entries]]
    kept = others >= 0
    owners = np.repeat(np.arange(len(members)), degrees)
    return owners[kept], others[kept], graph.weights[entries[kept]]


def block_sums(rows: Ints, columns: Ints, values: Floats, k: int) -> Floats:
    """Add up `values` in a k x k table."""
    return np.bincount(rows * k + columns, values, k * k).reshape(k, k).astype(np.float64)


def rivalry(k: int) -> float:
    """What a unit of weight between two of k groups takes from the polarity."""
    return 1 / max(k - 1, 1)


@dataclass(frozen=True)
class Problem:
    """What to maximise. The graph has no isolated nodes and its heaviest edge has weight 1."""

    graph: Graph
    k: int
    min_share: float

    @property
    def constrained(self) -> bool:
        return self.min_share > 0 and self.k > 1

    @cached_property
    def hostility(self) -> float:
        """The typical weight of a negative edge."""
        negative = self.graph.weights[self.graph.weights < 0]
        return -float(np.median(negative[:: len(negative) // 1000 + 1])) if len(negative) else 1.0

    def value(self, labels: Ints) -> float:
        """The polarity of these groups, or minus infinity if they break a condition."""
        members = np.flatnonzero(labels >= 0)
        groups = labels[members]
        u, v, weights = ties_among(self.graph, members)
        table = block_sums(groups[u], groups[v], weights, self.k)
        if self.constrained:
            sizes = np.bincount(groups, minlength=self.k)
            noise = ROUND_OFF * block_sums(groups[u], groups[v], np.abs(weights), self.k)
            hostile = (table < -noise) | np.eye(self.k, dtype=bool)
            if sizes.min() < self.min_share * sizes.max() or not hostile.all():
                return -math.inf
        inside = table.trace()
        return float(inside - rivalry(self.k) * (table.sum() - inside)) / max(len(members), 1)
