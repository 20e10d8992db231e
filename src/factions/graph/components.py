"""Connected components, and the one way that groups are numbered."""

from functools import singledispatch

import numpy as np

from factions.arrays import Bools, Ints
from factions.graph.core import Graph
from factions.runtime.jit import bare_kernel
from factions.runtime.run import Run

_EVERY_ENTRY = np.empty(0, bool)


def by_falling_size(labels: Ints) -> tuple[Ints, Ints]:
    """Renumber groups from 0 by falling size, ties by their first node. Negative labels become -1.

    Returns the new labels and, for each new number, the old one. Empty groups vanish.
    """
    labels = np.asarray(labels, np.int32)
    if labels.max(initial=-1) == 0:
        return np.maximum(labels, -1), np.zeros(1, np.intp)
    slots = np.maximum(labels, -1, dtype=np.intp) + 1
    sizes = np.bincount(slots, minlength=1)[1:]
    first = np.full(len(sizes) + 1, len(labels))
    np.minimum.at(first, slots, np.arange(len(labels)))
    order = np.lexsort((first[1:], -sizes))[: np.count_nonzero(sizes)]
    number = np.full(len(sizes) + 1, -1, np.int32)
    number[order + 1] = np.arange(len(order))
    return number.take(slots), order


def components(graph: Graph) -> Ints:
    """The component of each node, numbered by falling size. An isolated node is its own."""
    return by_falling_size(pieces(graph))[0]


def pieces(graph: Graph, joined: Bools = _EVERY_ENTRY) -> Ints:
    """The components that the `joined` entries form, numbered in order of their first nodes."""
    parent = np.arange(graph.n_nodes, dtype=np.int32)
    _join(graph.indptr, graph.indices, joined, 0, parent)
    return _number_roots(parent)


@singledispatch
def unsorted_components(graph: Graph, run: Run) -> Ints:
    """The component of each node, numbered from 0 in order of their first nodes."""
    offset = run.first_row(graph.n_nodes)
    parent = np.arange(run.total(graph.n_nodes), dtype=np.int32)
    while True:
        _join(graph.indptr, graph.indices, _EVERY_ENTRY, offset, parent)
        agreed = run.least(parent)
        if run.ranks == 1 or not run.total(np.count_nonzero(agreed != parent)):
            return _number_roots(parent)[offset : offset + graph.n_nodes]
        parent = agreed


@bare_kernel
def _join(indptr: Ints, indices: Ints, joined: Bools, offset: int, parent: Ints) -> None:
    """Union-find with the smallest node as root. Ends with every node pointing at its root."""
    for row in range(len(indptr) - 1):
        root = node = offset + row
        while parent[root] != root:
            root = parent[root]
        for entry in range(indptr[row], indptr[row + 1]):
            other = indices[entry]
            if other > node:
                break
            if len(joined) and not joined[entry]:
                continue
            while parent[other] != other:
                parent[other] = parent[parent[other]]
                other = parent[other]
            if other < root:
                root, other = other, root
            parent[other] = root
    for node in range(len(parent)):
        parent[node] = parent[parent[node]]


def _number_roots(parent: Ints) -> Ints:
    is_root = parent == np.arange(len(parent), dtype=np.int32)
    return (np.cumsum(is_root, dtype=np.int32) - 1)[parent]
