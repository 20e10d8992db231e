"""Contraction: the one way to shrink a graph by merging nodes."""

from functools import singledispatch
from typing import NamedTuple

import numpy as np

from factions.arrays import Floats, Ints
from factions.graph.core import Graph
from factions.runtime.jit import bare_kernel


class Contraction(NamedTuple):
    """A smaller graph in which each node is a cluster of the nodes of a larger one."""

    graph: Graph
    #: The net weight of the edges inside each cluster, each counted once.
    inside: Floats
    #: The cluster of each node of the larger graph; int32.
    cluster: Ints
    #: 1 where a node takes the side opposite to its cluster's, else 0; int32.
    flipped: Ints

    def lift(self, labels: Ints) -> Ints:
        """The labels of the nodes, from those of their clusters."""
        return labels[self.cluster] ^ self.flipped

    def project(self, labels: Ints) -> Ints:
        """The labels of the clusters, following one member of each."""
        coarse = np.zeros(self.graph.n_nodes, np.int32)
        coarse[self.cluster] = labels ^ self.flipped
        return coarse

    def totals(self, values: Floats) -> Floats:
        """The sum over each cluster of a number for each node."""
        return np.bincount(self.cluster, values, self.graph.n_nodes)

    def then(self, further: "Contraction") -> "Contraction":
        """This contraction followed by one of its own graph."""
        inside = further.inside + further.totals(self.inside)
        cluster = further.cluster[self.cluster]
        return Contraction(further.graph, inside, cluster, self.lift(further.flipped))


def uncontracted(graph: Graph) -> Contraction:
    """Every node as a cluster of its own."""
    nodes = np.arange(graph.n_nodes, dtype=np.int32)
    return Contraction(graph, np.zeros(len(nodes)), nodes, np.zeros_like(nodes))


@singledispatch
def contract(graph: Graph, cluster: Ints, flipped: Ints | None = None) -> Contraction:
    """Merge each cluster into a node and add up parallel edges, in linear time.

    Clusters are numbered from 0, and an unused number gives an isolated node. Edges that cancel
    vanish. An edge with just one `flipped` end changes its sign first.
    """
    cluster = np.require(cluster, np.int32, ["C", "W"])
    flipped = np.zeros_like(cluster) if flipped is None else np.require(flipped, np.int32, "W")
    count = int(cluster.max(initial=-1)) + 1
    room = min(graph.n_edges, len(graph.indices), count * count // 2) + 1
    lower = np.empty(count + 1, np.int64), np.empty(room, np.int32), np.empty(room)
    indptr, inside = np.empty(count + 1, np.int64), np.empty(count)
    scratch = [np.empty(size, np.int32) for size in (count, len(cluster), count, count + 1)]
    rows = graph.indptr, graph.indices, graph.weights
    entries = list_lower(*rows, cluster, flipped, *scratch, inside, np.empty(count), *lower, indptr)
    indices, weights = np.empty(entries, np.int32), np.empty(entries)
    mirror(count, *lower, np.empty(count, np.int64), indptr, indices, weights)
    return Contraction(Graph(indptr, indices, weights), inside, cluster, flipped)


@bare_kernel
def list_lower(
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    cluster: Ints,
    flipped: Ints,
    first: Ints,
    following: Ints,
    last_seen_from: Ints,
    seen: Ints,
    inside: Floats,
    total: Floats,
    ends: Ints,
    targets: Ints,
    sums: Floats,
    degrees: Ints,
) -> int:
    """List the edges from each cluster to earlier ones, in any order, and count the degrees.

    Returns their sum. `first` has an entry for each cluster. No array needs clearing beforehand.
    """
    for group in range(len(first)):
        first[group], last_seen_from[group], total[group], degrees[group] = -1, -1, 0.0, 0
    for node in range(len(cluster) - 1, -1, -1):
        following[node] = first[cluster[node]]
        first[cluster[node]] = node
    end = ends[0] = 0
    for group in range(len(first)):
        node, count = first[group], 0
        while node >= 0:
            for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
                other = np.uint32(indices[entry])
                target = np.uint32(cluster[other])
                seen[count] = target
                count += last_seen_from[target] != group
                last_seen_from[target] = group
                total[target] += weights[entry] * (1 - 2 * (flipped[node] ^ flipped[other]))
            node = following[node]
        inside[group] = total[group] / 2
        for index in range(count):  # Writing first and advancing only if kept spares a branch.
            target = np.uint32(seen[index])
            kept = (target < group) & (total[target] != 0)
            targets[end], sums[end], total[target] = target, total[target], 0.0
            degrees[target] += kept
            end += kept
        ends[group + 1] = end
        degrees[group] += end - ends[group]
    return 2 * end


@bare_kernel
def mirror(
    count: int,
    ends: Ints,
    targets: Ints,
    sums: Floats,
    cursors: Ints,
    indptr: Ints,
    indices: Ints,
    weights: Floats,
) -> None:
    """The rows of a graph, from what `list_lower` gave. `indptr` holds the degrees at first.

    Each half is the transpose of the other, which sorts the rows and keeps them symmetric.
    """
    start = 0
    for row in range(count):
        cursors[row] = start + ends[row + 1] - ends[row]
        indptr[row], start = start, start + indptr[row]
    indptr[count] = start
    for row in range(count):
        for entry in range(np.uint64(ends[row]), np.uint64(ends[row + 1])):
            column = np.uint32(targets[entry])
            slot = np.uint64(cursors[column])
            indices[slot], weights[slot] = row, sums[entry]
            cursors[column] += 1
    for row in range(count):
        cursors[row] = indptr[row]
    for row in range(count):  # Earlier rows have filled its lower half by now.
        for entry in range(np.uint64(cursors[row]), np.uint64(indptr[row + 1])):
            column = np.uint32(indices[entry])
            slot = np.uint64(cursors[column])
            indices[slot], weights[slot] = row, weights[entry]
            cursors[column] += 1
