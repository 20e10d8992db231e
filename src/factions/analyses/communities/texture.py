"""What a graph looks like close up, which tells whether a block model can describe it."""

import math
from typing import NamedTuple

import numpy as np

from factions.arrays import Floats, Ints
from factions.graph import Graph
from factions.runtime.jit import bare_kernel

PROBES = 4
CROWDED = 1 / 3
CLEAN_SEAM = 0.1
FLEETING = 6  # In a smooth cloud no partition lasts for so many rungs of the ladder,
SEAMLESS = 0.77  # and for fewer still as the ratio of its `seam` falls below this.


def closure(graph: Graph) -> float:
    """About how often a neighbour of an edge's lesser end is tied to its other end as well."""
    _, u, v = _sampled(graph, min(graph.n_edges, 50 + graph.n_edges // 20, 1_000))
    closed = _closures(graph, u, v)
    return float(closed.sum() / len(closed))


def is_crowded(n_nodes: int, closed: float) -> bool:
    """Whether a graph is too small and too full of triangles for faint groups to show in it."""
    return n_nodes < 64 or (n_nodes < 256 and closed > CROWDED)


class Seam(NamedTuple):
    """How firmly triangles and weight hold the edges between groups, and those inside."""

    between: float
    inside: float

    @property
    def ratio(self) -> float:
        """Near 0 where groups meet at a seam, and near 1 where they are cut from one cloth."""
        return self.between / self.inside if self.inside > 0 else 0.0


def seam(graph: Graph, labels: Ints) -> Seam:
    entries, u, v = _sampled(graph, min(graph.n_edges, 20_000))
    held = _closures(graph, u, v) * graph.holders.gather(graph.weights[entries])
    inside = labels[u] == labels[v]
    means = np.bincount(inside, held, 2) / np.maximum(np.bincount(inside, minlength=2), 1)
    return Seam(*means.tolist())


def may_be_cloud(graph: Graph, closed: float) -> bool:
    """Each point chooses as many nearest neighbours, so none has under half the mean degree."""
    return bool(closed > 0.1 and graph.degrees.min() * graph.n_nodes >= graph.n_edges)


def is_smooth(graph: Graph, labels: Ints, life: float) -> bool:
    """Whether these groups only slice one cloud, if no partition lasts longer than `life`."""
    if life >= FLEETING:
        return False
    # Between planted groups, edges close no more triangles than the degrees call for.
    degrees, cuts = graph.degrees.astype(float), seam(graph, labels)
    due = (degrees @ degrees) ** 2 / degrees.sum() ** 3
    return bool(cuts.between > 1.1 * due) and life < FLEETING * (cuts.ratio / SEAMLESS) ** 2


def are_cliques(graph: Graph, labels: Ints) -> bool:
    """Cliques with few ties between them are groups, though a tiny graph scores little."""
    sizes = np.bincount(labels)
    pairs = sizes @ (sizes - 1)
    if len(sizes) < 2 or sizes.min() < 3 or not 1.5 * graph.n_edges < pairs < 2 * graph.n_edges:
        return False
    inside = (graph.by_entry(labels) == labels[graph.indices]) & (graph.weights > 0)
    return bool(graph.holders.total(np.count_nonzero(inside)) == pairs)


def misfit(graph: Graph, labels: Ints) -> tuple[float, float, Floats]:
    """Two ways in which the edges that leave a group can differ from a planted partition's.

    First, how much more often than by chance two of a node's go to the same other group, beyond
    what noise explains. Second, how far the share that leave varies among a group's members, over
    the variance that chance gives. Each node's degree inside its group comes with them.
    """
    rows, by_node = (graph.indptr, graph.indices, graph.weights), np.zeros((6, len(labels)))
    _leaving(*rows, np.asarray(labels, np.int32), np.zeros(labels.max() + 1), by_node)
    strength, squares, leaving, pairs, alike, inner = graph.holders.total(by_node)
    shares = np.bincount(labels, strength) / strength.sum()
    chance = (shares @ shares - shares**2) / np.maximum(1 - shares, 1e-9) ** 2
    due = pairs @ chance[labels]
    rate = (np.bincount(labels, leaving) / np.bincount(labels, strength))[labels]
    variance = squares * rate * (1 - rate)
    scale = 1 / (variance + squares / strength * squares / strength + 1e-300)
    return (
        float((alike.sum() - due - 2 * math.sqrt(due)) / max(pairs.sum(), 1)),
        float((leaving - strength * rate) ** 2 @ scale / (variance @ scale + 10)),
        inner,
    )


def bordering(graph: Graph, labels: Ints) -> float:
    """The correlation, along edges inside groups, of the share of a node's edges that leave.

    In space those nodes lie side by side along a border. In a planted partition they do not.
    """
    total, inside = graph.holders.total, graph.by_entry(labels) == labels[graph.indices]
    leaving = total(np.bincount(graph.rows()[~inside], minlength=len(labels)))
    rate = np.bincount(labels, leaving) / np.maximum(np.bincount(labels, graph.degrees), 1)
    excess = leaving / np.maximum(graph.degrees, 1) - rate[labels]
    first, second = graph.by_entry(excess)[inside], excess[graph.indices[inside]]
    return float(total(first @ second) / (total(first @ first) + 1e-9))


def _sampled(graph: Graph, count: int) -> tuple[Ints, Ints, Ints]:
    """Of so many evenly spaced entries: those that are held here, and the two ends of all."""
    holders, held, total = graph.holders, len(graph.indices), 2 * graph.n_edges
    first = holders.first_row(held)
    numbers = np.arange(-(-first * count // total), -(-(first + held) * count // total))
    entries = numbers * total // count - first
    owners = np.searchsorted(graph.indptr, entries, "right") - 1
    return entries, holders.gather(owners), holders.gather(graph.indices[entries])


def _closures(graph: Graph, u: Ints, v: Ints) -> Floats:
    rows, total = (graph.indptr, graph.indices), graph.holders.total
    probes, closed = np.zeros((len(u), 1 + PROBES), np.int64), np.zeros(len(u))
    _choose_probes(*rows, graph.degrees, u, v, probes)
    _probe(*rows, total(probes), closed)
    return total(closed)


@bare_kernel
def _choose_probes(
    indptr: Ints, indices: Ints, degrees: Ints, first: Ints, second: Ints, probes: Ints
) -> None:
    """For each edge whose lesser end's row is held here: the other end, and a few of that row."""
    for sample in range(len(first)):
        a, b = first[sample], np.int64(second[sample])
        u, v = (b, a) if degrees[a] > degrees[b] else (a, b)
        degree = indptr[u + 1] - indptr[u]
        if degree:
            probes[sample, PROBES] = v
            for probe in range(PROBES):
                place = (sample + probe * degree // PROBES) % degree
                probes[sample, probe] = indices[indptr[u] + place]


@bare_kernel
def _probe(indptr: Ints, indices: Ints, probes: Ints, closed: Floats) -> None:
    for sample in range(len(probes)):
        v, tried, found = probes[sample, PROBES], 0, 0
        for probe in range(PROBES if indptr[v] < indptr[v + 1] else 0):
            other, low, high = probes[sample, probe], indptr[v], indptr[v + 1]
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if indices[middle] <= other else (low, middle)
            tried, found = tried + (other != v), found + (indices[low] == other)
        closed[sample] = found / max(tried, 1)


@bare_kernel
def _leaving(
    indptr: Ints, indices: Ints, weights: Floats, labels: Ints, sums: Floats, by_node: Floats
) -> None:
    """Each node's positive weight, its squares and what leaves; and over the first, the pairs of
    edges that leave, and those that go to one group; and the edges that stay."""
    for node in range(len(labels)):
        strength = 1e-100
        squares = leaving = pairs = alike = inner = 0.0
        for entry in range(indptr[node], indptr[node + 1]):
            group, weight = labels[indices[entry]], max(weights[entry], 0.0)
            strength, squares = strength + weight, squares + weight * weight
            inner += group == labels[node]
            if group != labels[node]:
                pairs, alike = pairs + weight * leaving, alike + weight * sums[group]
                leaving += weight
                sums[group] += weight
        for entry in range(indptr[node], indptr[node + 1]):
            sums[labels[indices[entry]]] = 0
        by_node[0, node], by_node[1, node], by_node[2, node] = strength, squares, leaving
        by_node[3, node], by_node[4, node] = pairs / strength, alike / strength
        by_node[5, node] = inner
