"""The low end of the signed Laplacian's spectrum, for a graph without isolated nodes."""

from typing import NamedTuple

import numpy as np

from factions.arrays import Bools, Floats, Ints
from factions.errors import InputError
from factions.graph import Graph
from factions.graph.components import by_falling_size
from factions.graph.induced import subgraph
from factions.graph.reorder import reordered
from factions.graph.switching import spanning_forest
from factions.linalg.eigen import Eigenpairs, eigenpairs
from factions.linalg.operator import laplacian
from factions.runtime.run import Run

MOST_VECTORS = 1_000
MOST_VECTOR_ENTRIES = 1_000_000_000
#: Single precision halves the cost of a product, and reaches this tolerance.
ROUGH_TOLERANCE = 1e-4
#: On a large graph with hubs, products take a third less time with the nodes sorted by degree.
REORDERED_EDGES = 100_000


class Pieces(NamedTuple):
    """The components of a graph, numbered by falling size."""

    labels: Ints
    sizes: Ints
    balanced: Bools
    sides: Ints  #: per node; in a balanced component they frustrate no edge


def pieces_of(graph: Graph) -> Pieces:
    forest = spanning_forest(graph)
    labels, roots = by_falling_size(forest.root)
    return Pieces(labels, np.bincount(labels), forest.clash[roots, 0] < 0, forest.sides)


def restricted(graph: Graph, members: Ints) -> Graph:
    return graph if len(members) == graph.n_nodes else subgraph(graph, members)


def in_units(graph: Graph, mu: Floats) -> tuple[Graph, Floats, float]:
    """The graph and the measure, each divided by its largest value, so that scale decides nothing.

    Ratios and eigenvalues of the pair are those of the original divided by the number returned.
    """
    heaviest = float(abs(graph.weights).max())
    scaled = graph if heaviest == 1 else graph.with_weights(graph.weights / heaviest)
    if np.array_equal(mu, graph.strengths):
        return scaled, scaled.strengths, 1.0
    return scaled, mu / mu.max(), heaviest / float(mu.max())


def check_width(count: int, n_nodes: int) -> None:
    most = min(MOST_VECTORS, MOST_VECTOR_ENTRIES // max(n_nodes, 1))
    if count > most:
        raise InputError(
            f"k is {count:,}, but {n_nodes:,} nodes allow at most {most:,} eigenvectors; "
            "ask for fewer"
        )


def lowest_modes(
    graph: Graph,
    mu: Floats,
    pieces: Pieces,
    count: int,
    run: Run,
    tolerance: float,
    start: Floats | None = None,
) -> Eigenpairs:
    """The `count` smallest eigenpairs of M^(-1/2) (D - A) M^(-1/2).

    Each balanced component gives an eigenvalue of exactly 0, whose vector its sides spell out.
    """
    zeros = np.flatnonzero(pieces.balanced)[:count]
    null = (pieces.labels[:, None] == zeros) * (pieces.sides * np.sqrt(mu))[:, None]
    null /= np.linalg.norm(null, axis=0)
    if len(zeros) == count:
        return Eigenpairs(np.zeros(count), null, np.zeros(count), True)
    narrow = tolerance >= ROUGH_TOLERANCE and min(mu.min(), graph.strengths.min()) > 1e-9
    order: Ints | slice = slice(None)
    if graph.n_edges > REORDERED_EDGES and graph.degrees.max() > 20 * graph.degrees.mean():
        order = np.argsort(-graph.degrees, kind="stable")
        graph = reordered(graph, order)
    pairs = eigenpairs(
        laplacian(graph, mu[order]),
        count,
        run,
        tolerance=tolerance,
        start=(null if start is None else start)[order],
        dtype=np.float32 if narrow else np.float64,
    )
    values, vectors = np.maximum(pairs.values, 0.0), np.empty(pairs.vectors.shape)
    values[: len(zeros)], vectors[order] = 0, pairs.vectors
    return pairs._replace(values=values, vectors=vectors)
