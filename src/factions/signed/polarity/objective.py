"""Polarity, and the conditions that groups must meet."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from factions.arrays import Floats, Ints
from factions.graph import Graph
from factions.runtime.jit import kernel

#: Sums that differ by less than this share are equal up to round-off.
ROUND_OFF = 1e-9


def ties_among(graph: Graph, members: Ints) -> tuple[Ints, Ints, Floats]:
    """The edges among `members`, in both directions, with their ends as places in `members`."""
    place = np.full(graph.n_nodes, -1, np.int32)
    place[members] = np.arange(len(members))
    most = int((graph.indptr[members + 1] - graph.indptr[members]).sum())
    u, v, weights = np.empty(most, np.int32), np.empty(most, np.int32), np.empty(most)
    count = _gather(graph.indptr, graph.indices, graph.weights, members, place, u, v, weights)
    return u[:count], v[:count], weights[:count]


@kernel
def _gather(
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    members: Ints,
    place: Ints,
    u: Ints,
    v: Ints,
    kept: Floats,
) -> int:
    count = 0
    for owner, node in enumerate(members):
        for entry in range(indptr[node], indptr[node + 1]):
            u[count], v[count], kept[count] = owner, place[indices[entry]], weights[entry]
            count += v[count] >= 0
    return count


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
