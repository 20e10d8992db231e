"""Whether a fitted block model describes the graph, or only approximates it."""

import numpy as np

from factions.arrays import Bools, Floats, Ints
from factions.community.propagation import Fit
from factions.graph import Graph
from factions.runtime.jit import kernel
from factions.runtime.run import Run

SAMPLE = 4_000


def fits_well(graph: Graph, growth: float, fit: Fit, run: Run) -> bool:
    """`growth` is the graph's leading non-backtracking eigenvalue."""
    spectrum = growth * np.linalg.eigvals(fit.mixing).real
    return _overdispersion(graph, fit, run) < 1.25 and not is_triangle_rich(graph, spectrum, run)


def is_triangle_rich(graph: Graph, spectrum: Floats, run: Run) -> bool:
    """Whether there are clearly half as many triangles again as a block model with these
    non-backtracking eigenvalues expects, going by a sample of paths of two edges."""
    rng = run.row_rng(5)
    entries = rng.integers(len(graph.indices), size=SAMPLE if len(graph.indices) else 0)
    middles = np.searchsorted(graph.indptr, entries, "right") - 1
    degree_at = graph.indptr[middles + 1] - graph.indptr[middles]
    others = graph.indptr[middles] + rng.integers(degree_at)
    weights = run.gather(degree_at * len(graph.indices) / (6 * SAMPLE))
    first = run.gather(graph.indices[entries]) - run.first_row(graph.n_nodes)
    closed = _are_edges(graph.indptr, graph.indices, first, run.gather(graph.indices[others]))
    found, variance = run.total(weights @ closed), run.total(weights**2 @ closed)
    return bool(found - 3 * np.sqrt(variance + found) > 1.5 * max((spectrum**3).sum() / 6, 1))


def _overdispersion(graph: Graph, fit: Fit, run: Run) -> float:
    """How unlike each other the members of a group are in where their edges go: chi-squared per
    degree of freedom, which is about 1 at most where the model holds."""
    labels = run.gather(fit.labels)
    nodes = np.arange(0, graph.n_nodes, 1 + graph.n_nodes // SAMPLE)
    nodes = nodes[graph.indptr[nodes + 1] - graph.indptr[nodes] >= 10]
    counts = np.zeros((len(nodes), len(fit.shares)))
    _count_neighbours(graph.indptr, graph.indices, labels, nodes, counts)
    expected = counts.sum(axis=1, keepdims=True) * fit.mixing[fit.labels[nodes]]
    variance = expected * (1 - fit.mixing[fit.labels[nodes]])
    observed = run.total(((counts - expected) ** 2 / (variance + 1)).sum())
    return float(observed / (run.total((variance / (variance + 1)).sum()) + 30))


@kernel
def _are_edges(indptr: Ints, indices: Ints, rows: Ints, columns: Ints) -> Bools:
    """Rows out of range belong to another rank, and count as no."""
    present = np.zeros(len(rows), np.bool_)
    for pair, row in enumerate(rows):
        if 0 <= row < len(indptr) - 1:
            low, high = indptr[row], indptr[row + 1]
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if indices[middle] <= columns[pair] else (low, middle)
            present[pair] = indices[low] == columns[pair]
    return present


@kernel
def _count_neighbours(indptr: Ints, indices: Ints, labels: Ints, nodes: Ints, counts: Ints) -> None:
    for row, node in enumerate(nodes):
        for entry in range(indptr[node], indptr[node + 1]):
            counts[row, labels[indices[entry]]] += 1
