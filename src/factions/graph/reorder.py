"""The same graph with its nodes in another order."""

import numpy as np

from factions.arrays import Floats, Ints
from factions.graph.core import Graph
from factions.runtime.jit import kernel


def reordered(graph: Graph, order: Ints) -> Graph:
    """The unnamed graph whose node i is node `order[i]` of `graph`."""
    indptr = np.append(0, np.cumsum(graph.degrees[order]))
    cursor = np.empty(graph.n_nodes, np.int64)
    cursor[order] = indptr[:-1]
    old = np.empty(0) if graph.stored_weights is None else graph.stored_weights
    indices, weights = np.empty(len(graph.indices), np.int32), np.empty(len(old))
    _scatter(graph.indptr, graph.indices, old, order, cursor, indices, weights)
    return Graph(indptr, indices, weights if len(old) else None)


@kernel
def _scatter(
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    order: Ints,
    cursor: Ints,
    new_indices: Ints,
    new_weights: Floats,
) -> None:
    """Each node in turn adds itself to its neighbours' rows, which so come out sorted."""
    for new, node in enumerate(order):
        for entry in range(indptr[node], indptr[node + 1]):
            place = cursor[indices[entry]]
            cursor[indices[entry]] += 1
            new_indices[place] = new
            if len(weights):
                new_weights[place] = weights[entry]
