"""Connected components, and the one way that groups are numbered."""

import numpy as np

from factions.arrays import Ints
from factions.graph.core import Graph
from factions.runtime.jit import kernel


def by_falling_size(labels: Ints) -> tuple[Ints, Ints]:
    """Renumber groups from 0 by falling size, ties by their first node. Negative labels become -1.

    Returns the new labels and, for each new number, the old one. Empty groups vanish.
    """
    labels = np.asarray(labels, np.int32)
    sizes, first = _sizes_and_first_members(labels, int(labels.max(initial=-1)) + 1)
    order = np.lexsort((first, -sizes))[: np.count_nonzero(sizes)]
    number = np.full(len(sizes) + 1, -1, np.int32)
    number[order] = np.arange(len(order))
    return number[np.maximum(labels, -1)], order


def components(graph: Graph) -> Ints:
    """The component of each node, numbered by falling size. An isolated node is its own."""
    roots = np.arange(graph.n_nodes, dtype=np.int32)
    return by_falling_size(_join(graph.indptr, graph.indices, roots))[0]


@kernel
def _sizes_and_first_members(labels: Ints, count: int) -> tuple[Ints, Ints]:
    sizes = np.zeros(count, np.int64)
    first = np.zeros(count, np.int64)
    for node in range(len(labels) - 1, -1, -1):
        if labels[node] >= 0:
            sizes[labels[node]] += 1
            first[labels[node]] = node
    return sizes, first


@kernel
def _join(indptr: Ints, indices: Ints, parent: Ints) -> Ints:
    """Union-find with the smallest node as root; returns each node's component in order of root."""
    for node in range(len(parent)):
        root = node
        for entry in range(indptr[node], indptr[node + 1]):
            other = indices[entry]
            if other > node:
                break
            while parent[other] != other:
                parent[other] = parent[parent[other]]
                other = parent[other]
            parent[max(root, other)] = min(root, other)
            root = min(root, other)
    count = 0
    for node in range(len(parent)):
        if parent[node] == node:
            parent[node] = count
            count += 1
        else:
            parent[node] = parent[parent[node]]
    return parent
