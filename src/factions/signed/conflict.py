"""Algebraic conflict: the smallest eigenvalue of D - A."""

from typing import NamedTuple

import numpy as np

from factions.graph import Graph
from factions.linalg.eigen import DENSE_SIZE, MOST_STEPS, eigenpairs
from factions.linalg.operator import GraphOperator, laplacian
from factions.runtime.run import Run

MOST_ROUNDS = 6
#: Unless the caller insists, larger graphs are skipped, and a round reads this many edges at most.
QUICK_EDGES = 150_000
QUICK_WORK = 40_000_000


class Conflict(NamedTuple):
    value: float | None  #: a Rayleigh quotient, so never below the eigenvalue
    converged: bool


def algebraic_conflict(graph: Graph, run: Run, insist: bool) -> Conflict:
    """For a connected graph with an edge.

    Hubs stretch the spectrum of D - A, which stalls an eigensolver. So this finds the t at which
    I - t D^-1 - D^(-1/2) A D^(-1/2) turns singular, by Newton's method: each t is the Rayleigh
    quotient of the lowest vector for the t before.
    """
    if graph.n_nodes <= DENSE_SIZE:
        pairs = eigenpairs(laplacian(graph, np.ones(graph.n_nodes)), 1, run)
        return Conflict(max(float(pairs.values[0]), 0.0), True)
    if graph.n_edges > QUICK_EDGES and not insist:
        return Conflict(None, True)
    unit = float(abs(graph.weights).max())
    graph = graph.with_weights(graph.weights / unit)
    d = graph.strengths
    value, vector = 0.0, None
    for _ in range(MOST_ROUNDS):
        pairs = eigenpairs(
            GraphOperator(graph, d**-0.5, 1 - value / d, -1.0),
            1,
            run,
            start=vector,
            most_steps=MOST_STEPS if insist else QUICK_WORK // graph.n_edges,
        )
        vector = pairs.vectors
        step = float(pairs.values[0] / np.sum(vector[:, 0] ** 2 / d))
        value = max(value + step, 0.0)
        settled = abs(step) <= 1e-3 * value
        if settled or not pairs.converged:
            break
    return Conflict(value * unit, settled and pairs.converged)
