"""Graphs from arrays of edges that are already clean, and from parts of other graphs."""

import numpy as np

from factions.arrays import Array, Floats, Ints
from factions.graph.core import Graph


def from_edges(
    n_nodes: int, u: Ints, v: Ints, weights: Floats | None = None, names: Array | None = None
) -> Graph:
    """Build a Graph from node positions. Each pair is listed once, in any order, and u != v."""
    from scipy.sparse import coo_array

    values = np.ones(len(u), np.int8) if weights is None else np.asarray(weights, np.float64)
    half = coo_array((values, (u, v)), shape=(n_nodes, n_nodes)).tocsr()
    matrix = half + half.T
    matrix.sort_indices()
    return Graph(
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.int32, copy=False),
        None if (values == 1).all() else matrix.data,
        names,
    )


def subgraph(graph: Graph, members: Ints) -> Graph:
    """The graph induced by the node positions `members`, which must be increasing."""
    position = np.full(graph.n_nodes, -1, np.int32)
    position[members] = np.arange(len(members))
    rows, columns = np.repeat(position, graph.degrees), position[graph.indices]
    kept = (rows >= 0) & (columns >= 0)
    indptr = np.zeros(len(members) + 1, np.int64)
    np.cumsum(np.bincount(rows[kept], minlength=len(members)), out=indptr[1:])
    weights = None if graph.stored_weights is None else graph.stored_weights[kept]
    return Graph(indptr, columns[kept], weights, graph.nodes[members])
