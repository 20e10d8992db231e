"""The expansion of the path matrix around its mean (Theorem 2.2), written out for tiny graphs."""

import math
from typing import Any, NamedTuple

import numpy as np

from factions.arrays import Bools, Floats, Ints
from factions.errors import InputError, real_number, whole_number
from factions.io import as_graph
from factions.theory.local import spins

MOST_SEQUENCES = 3_000_000


class Expansion(NamedTuple):
    """B(l) = delta[l] + sum of delta[l - m] @ mean @ B(m - 1) - sum of gamma[m - 1], m = 1..l."""

    mean: Floats  #: A-bar of (5), the expected adjacency matrix
    delta: list[Floats]  #: Delta of (14), for lengths 0 to l
    gamma: list[Floats]  #: Gamma of (16), for m from 1 to l


def path_expansion(graph: Any, labels: Any, *, a: float, b: float, length: int) -> Expansion:
    """The dense terms of identity (6), summed over all n^(length + 1) sequences of nodes."""
    graph, length = as_graph(graph), whole_number("length", length, 1, 20)
    n = graph.n_nodes
    if n ** (length + 1) > MOST_SEQUENCES:
        raise InputError(
            f"n^(length + 1) may be at most {MOST_SEQUENCES:,}; use fewer nodes or a shorter length"
        )
    spin = spins(labels, n)
    mean = np.where(spin[:, None] == spin, real_number("a", a, 0), real_number("b", b, 0)) / n
    np.fill_diagonal(mean, 0)
    adjacency = graph.adjacency.toarray()
    centred = adjacency - mean

    delta = []
    for size in range(length + 1):
        nodes = np.indices((n,) * (size + 1), np.int16).reshape(size + 1, -1)
        delta.append(_sum_over(nodes[:, _distinct(nodes)], [centred] * size, n))
    gamma = []
    for m in range(1, length + 1):
        crossing = _distinct(nodes[:-m]) & _distinct(nodes[-m:]) & ~_distinct(nodes)
        factors = [centred] * (length - m) + [mean] + [adjacency] * (m - 1)
        gamma.append(_sum_over(nodes[:, crossing], factors, n))
    return Expansion(mean, delta, gamma)


def moment_bound(n: int, *, a: float, b: float, length: int, k: int, m: int | None = None) -> float:
    """The logarithm of the bound on E[rho^(2k)] for Delta (Proposition 3.1), or, given m, for
    Gamma (Proposition 3.2). Its constants are so large that it is tight only for immense n."""
    log_n, k = math.log(whole_number("n", n, 1)), whole_number("k", k, 1, 20)
    length = whole_number("length", length, 1, 50)
    a, b = real_number("a", a, 0), real_number("b", b, 0)
    if a + b == 0:
        return -math.inf
    tree_edge, other_edge = math.log((a + b) / 2) - log_n, math.log(max(a, b)) - log_n
    if m is None:
        fewest, most, paths = length + 1, k * length, 2 * k
    else:
        m = whole_number("m", m, 1, length)
        fewest, most, paths = max(m, length - m + 1), k * (length + m), 4 * k
    rows, edges = np.triu_indices(most + 1)
    v, excess = rows + 1, edges - rows
    terms = v * log_n + (v - 1) * tree_edge + excess * other_edge
    terms += paths * (1 + excess) * np.log((v + 1) ** 2 * (length + 1))
    if m is not None:
        terms += 2 * k * (other_edge + np.log(v))
    return float(np.logaddexp.reduce(terms[v >= fewest]))


def _distinct(nodes: Ints) -> Bools:
    return np.count_nonzero(np.diff(np.sort(nodes, axis=0), axis=0) == 0, axis=0) == 0


def _sum_over(nodes: Ints, factors: list[Floats], n: int) -> Floats:
    """By first and last node, the sum over the columns of `nodes` of the product of their steps."""
    steps = (factor[nodes[t], nodes[t + 1]] for t, factor in enumerate(factors))
    total = np.zeros((n, n))
    np.add.at(total, (nodes[0], nodes[-1]), math.prod(steps))
    return total
