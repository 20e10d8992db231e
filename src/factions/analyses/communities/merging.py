"""Making groups fewer."""

import numpy as np

from factions.analyses.communities.inference.core import least_group_edges
from factions.analyses.communities.search import Modularity
from factions.arrays import Bools, Floats, Ints
from factions.graph import Graph
from factions.graph.contraction import contract


def renumbered(labels: Ints) -> Ints:
    """Without unused numbers, in the same order."""
    return (np.cumsum(np.bincount(labels) > 0, dtype=np.int32) - 1)[labels]


def shared_parts(*partitions: Ints) -> Ints:
    """Nodes share a label just when they do in every partition."""
    order = np.lexsort(partitions)
    rows, labels = np.take(partitions, order, axis=1), np.zeros(len(order), np.int32)
    labels[order[1:]] = (rows[:, 1:] != rows[:, :-1]).any(axis=0).cumsum()
    return labels


def commonest(values: Ints, groups: Ints) -> Ints:
    """The commonest value in each group, or -1. Negative values and groups do not count."""
    voters, width = (values >= 0) & (groups >= 0), max(int(values.max()), 0) + 1
    cells, votes = np.unique(groups[voters] * np.int64(width) + values[voters], return_counts=True)
    best = cells[_best_of_each(cells // width, votes.astype(float))]
    winners = np.full(groups.max() + 1, -1)
    winners[best // width] = best % width
    return winners


def merged_down(problem: Modularity, labels: Ints, k: int) -> Ints:
    """Let groups join heavier ones, those that lose least first, until k are left."""
    problem = problem.contracted(labels)
    while (excess := problem.graph.n_nodes - k) > 0:
        graph, order = problem.graph, np.argsort(problem.volumes.sum(axis=1), kind="stable")
        rank, rows = np.argsort(order), graph.rows()
        up = rank[rows] < rank[graph.indices]
        u, v, weights = map(graph.holders.gather, (rows[up], graph.indices[up], graph.weights[up]))
        # A group may also join the next in size, to which it need have no tie.
        u, v = np.r_[u, order[:-1]], np.r_[v, order[1:]]
        gains = np.r_[weights, np.zeros(len(order) - 1)] - problem.expected(u, v)
        gains[len(weights) :] -= 2 * problem.volumes[order[:-1]].sum(axis=1)
        best = _best_of_each(u, gains)
        best = best[np.argsort(-gains[best], kind="stable")[: 1 + excess // 4]]
        target = np.arange(graph.n_nodes)
        target[u[best]] = v[best]
        while (target[target] != target).any():
            target = target[target]
        target = renumbered(target)
        problem, labels = problem.contracted(target), target[labels]
    return labels


def rejoined(likelihood: Modularity, labels: Ints) -> Ints:
    """Join pairs of groups that gain less by standing apart than it costs to name them."""
    groups, sizes = likelihood.contracted(labels), np.bincount(labels)
    u, v, between = groups.graph.edges()
    both = sizes[u] + sizes[v]
    saved = sizes[u] * np.log(both / sizes[u]) + sizes[v] * np.log(both / sizes[v])
    gains = saved + between - groups.expected(u, v)
    u, v, gains = (groups.graph.holders.gather(each[gains > 0]) for each in (u, v, gains))
    best = np.argsort(-gains, kind="stable")
    target, taken = np.arange(len(sizes)), set[int]()
    for pair in zip(u[best].tolist(), v[best].tolist(), strict=True):
        if taken.isdisjoint(pair):
            target[pair[1]] = pair[0]
            taken.update(pair)
    return renumbered(target)[labels]


def without_crumbs(graph: Graph, labels: Ints) -> Ints:
    """Absorb the small pieces that are no groups: threads, and cliques, which one event explains.

    A piece that hangs by a single edge must be twice as dense to count.
    """
    while True:
        edges = np.bincount(labels, graph.degrees) / 2
        small = edges < least_group_edges(graph.n_edges, edges.max())
        if not small.any():
            return labels
        groups, sizes = contract(graph.with_weights(None), labels), np.bincount(labels)
        ties = np.where(groups.graph.strengths > 1, 1.5, 3) * sizes
        knit = (groups.inside >= ties) & (groups.inside < 0.45 * sizes * (sizes - 1))
        target = _absorbing(groups.graph, small & ~knit)
        if target.max() + 1 == len(sizes):
            return labels
        labels = target[labels]


def absorbed(graph: Graph, labels: Ints, small: Bools) -> Ints:
    """Put each `small` group into the other group that draws it most, where there is one."""
    return _absorbing(contract(graph, labels).graph, small)[labels]


def _absorbing(groups: Graph, small: Bools) -> Ints:
    rows, target = groups.rows(), np.arange(len(small))
    drawn = np.flatnonzero(small[rows] & ~small[groups.indices] & (groups.weights > 0))
    drawn = drawn[_best_of_each(rows[drawn], groups.weights[drawn])]
    movers, hosts = map(groups.holders.gather, (rows[drawn], groups.indices[drawn]))
    target[movers] = hosts
    return renumbered(target)


def _best_of_each(owners: Ints, values: Floats) -> Ints:
    """For each owner, the position of its first highest value."""
    count = owners.max(initial=0) + 1
    highest, first = np.full(count, -np.inf), np.full(count, len(owners))
    np.maximum.at(highest, owners, values)
    best = np.flatnonzero(values == highest[owners])
    np.minimum.at(first, owners[best], best)
    return first[first < len(owners)]
