"""Signed triangles, and the eigenvalue bounds that they give (Atay and Liu, section 7)."""

from dataclasses import dataclass

import numpy as np

from factions.arrays import Floats, Ints
from factions.graph import Graph
from factions.graph.twins import twins
from factions.runtime.jit import fast_kernel
from factions.runtime.run import Run

STEPS_PER_BLOCK = 20_000_000


@dataclass(frozen=True)
class Triangles:
    """For each edge uv, in the order of `Graph.edges`."""

    positive: Ints
    negative: Ints
    #: The sum of min(|w(u, x)|, |w(v, x)|) over the positive triangles uvx.
    overlap: Floats


def signed_triangles(graph: Graph, run: Run) -> Triangles:
    """Each edge costs the smaller of its ends' degrees, so hubs are cheap. Memory is linear."""
    n, degrees = graph.n_nodes, graph.degrees
    u, v, w = graph.edges()
    signs = np.sign(graph.weights).astype(np.int8)
    uniform = not len(w) or abs(w).min() == abs(w).max()
    magnitudes = np.empty(0) if uniform else abs(graph.weights)
    edge_of = _edge_numbers(graph)
    positive, negative = np.zeros((2, len(w)), np.int32)
    overlap = np.zeros(len(w))

    steps = np.bincount(
        np.where(degrees[u] > degrees[v], u, v), np.minimum(degrees[u], degrees[v]), n
    )
    starts = np.flatnonzero(np.diff(np.cumsum(steps) // STEPS_PER_BLOCK, prepend=-1)).tolist()

    def count(span: tuple[int, int]) -> None:
        marks = np.zeros(n, np.int8), np.zeros(0 if uniform else n)
        arrays = graph.indptr, graph.indices, signs, magnitudes, edge_of
        _count(*span, *arrays, *marks, positive, negative, overlap)
        run.report(f"triangles: node {span[1]:,} of {n:,}")

    run.map(count, zip(starts, [*starts[1:], n], strict=False))
    return Triangles(positive, negative, positive * abs(w) if uniform else overlap)


def triangle_bounds(graph: Graph, triangles: Triangles) -> dict[str, float]:
    """Theorems 7.1 to 7.3.

    With w and W the least and greatest absolute weights, the eigenvalues of I - D^-1 A lie at
    least (w^2 / W) min(negative) / max(d) above 0 and (w^2 / W) min(positive) / max(d) below 2.
    Those of D - A are at most max(d(u) + d(v) - overlap), which is Theorem 7.3 with its sums
    collected, and Theorem 7.2 on an unweighted graph.
    """
    u, v, w = graph.edges()
    if not len(w):
        return {"normalised_lower": 0.0, "normalised_upper": 2.0, "unnormalised_upper": 0.0}
    d, least = graph.strengths, abs(w).min()
    unit = least / abs(w).max() * least / d.max()
    return {
        "normalised_lower": float(unit * triangles.negative.min()),
        "normalised_upper": float(2 - unit * triangles.positive.min()),
        "unnormalised_upper": float((d[u] + d[v] - triangles.overlap).max()),
    }


def _edge_numbers(graph: Graph) -> Ints:
    """The position in `Graph.edges` of the edge at each entry."""
    upper = graph.rows() < graph.indices
    numbers = np.cumsum(upper) - 1
    return np.where(upper, numbers, numbers[twins(graph)])


@fast_kernel
def _count(
    first: int,
    last: int,
    indptr: Ints,
    indices: Ints,
    signs: Ints,
    magnitudes: Floats,
    edge_of: Ints,
    sign_to: Ints,
    magnitude_to: Floats,
    positive: Ints,
    negative: Ints,
    overlap: Floats,
) -> None:
    """The end of higher degree owns an edge: it marks its neighbours, and scans the other's."""
    weighted = len(magnitudes) > 0
    for node in range(first, last):
        begin, end = indptr[node], indptr[node + 1]
        for entry in range(begin, end):
            sign_to[indices[entry]] = signs[entry]
            if weighted:
                magnitude_to[indices[entry]] = magnitudes[entry]
        for entry in range(begin, end):
            other = indices[entry]
            low, high = np.uint64(indptr[other]), np.uint64(indptr[other + 1])
            excess = indptr[other + 1] - indptr[other] - (end - begin)
            if excess > 0 or (excess == 0 and other > node):
                continue
            total = net = 0
            for far in range(low, high):
                product = sign_to[np.uint32(indices[far])] * signs[far]
                net += product
                total += product & 1
            edge = edge_of[entry]
            positive[edge] = (total + net * signs[entry]) // 2
            negative[edge] = total - positive[edge]
            if weighted and positive[edge]:
                shared = 0.0
                for far in range(low, high):
                    third = np.uint32(indices[far])
                    closes = sign_to[third] * signs[far] == signs[entry]
                    shared += closes * min(magnitude_to[third], magnitudes[far])
                overlap[edge] = shared
        for entry in range(begin, end):
            sign_to[indices[entry]] = 0
