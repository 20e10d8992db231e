"""The neighbourhood of one node, sphere by sphere."""

import math
from typing import Any, NamedTuple

import numpy as np

from factions.arrays import Floats, Ints
from factions.errors import InputError, real_number, whole_number
from factions.io import as_graph


class Growth(NamedTuple):
    """One value for each distance t from 0."""

    sizes: Ints  #: S_t, the number of nodes at distance t
    imbalances: Ints | None  #: D_t, the sum of their spins; None if no labels were given
    cycles: Ints  #: the number of independent cycles among the nodes within distance t


def growth(graph: Any, node: Any, depth: int = 8, labels: Any = None) -> Growth:
    """S_t and D_t of equation (9) around the node of this name. Signs and weights play no part.

    `labels` gives each node's spin, as +-1 or as any two values, of which the smaller is -1. In a
    block model S_t grows like alpha^t and D_t like beta^t (Theorem 2.3).
    """
    graph, depth = as_graph(graph), whole_number("depth", depth, 0, 1_000_000)
    spin = None if labels is None else spins(labels, graph.n_nodes)
    sphere = np.flatnonzero(graph.nodes == node)
    if not len(sphere):
        raise InputError(f"the graph has no node {node!r}; give one of its `nodes`")
    distance = np.full(graph.n_nodes, -1, np.int32)
    distance[sphere] = 0
    sizes, imbalances, edges = np.zeros((3, depth + 1), np.int64)
    for t in range(depth + 1):
        if not len(sphere):
            break
        starts, degrees = graph.indptr[sphere], graph.indptr[sphere + 1] - graph.indptr[sphere]
        offsets = np.repeat(starts + degrees - np.cumsum(degrees), degrees)
        ends = graph.indices[offsets + np.arange(len(offsets))]
        met = distance[ends]
        sizes[t], imbalances[t] = len(sphere), 0 if spin is None else spin[sphere].sum()
        edges[t] = np.count_nonzero(met >= 0) - np.count_nonzero(met == t) // 2
        sphere = np.unique(ends[met < 0])
        distance[sphere] = t + 1
    return Growth(sizes, None if spin is None else imbalances, np.cumsum(edges - sizes) + 1)


def proved_length(n: int, degree: float = 3) -> int:
    """The longest path that Theorem 1.1 covers: the largest l with degree^l below n^(1/4).

    It is far too short for practice: 2 at 100,000 nodes of degree 3.
    """
    if real_number("degree", degree) <= 1:
        raise InputError(f"degree must be above 1 for neighbourhoods to grow, not {degree!r}")
    return max(math.ceil(math.log(whole_number("n", n, 1)) / (4 * math.log(degree)) - 1e-9) - 1, 0)


def spins(labels: Any, n: int) -> Floats:
    values = np.asarray(labels)
    distinct, codes = np.unique(values, return_inverse=True)
    if values.shape != (n,) or len(distinct) > 2:
        raise InputError(f"labels must put each of the {n:,} nodes in one of two groups")
    return np.ones(n) if distinct.tolist() == [1] else 2.0 * codes - 1
