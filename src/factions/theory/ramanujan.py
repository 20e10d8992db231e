"""The weak Ramanujan property, checked on a given graph."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from factions.arrays import Floats
from factions.errors import InputError, group_count
from factions.io import as_graph
from factions.linalg.eigen import eigenpairs
from factions.linalg.paths import SelfAvoiding
from factions.result import counted
from factions.runtime.run import Run

TOLERANCE = 0.02  # As a share of the bound, which is only a rule of thumb itself.


@dataclass(frozen=True, eq=False, repr=False)
class Separation:
    length: int
    eigenvalues: Floats  #: the k + 1 of largest magnitude
    bound: float  #: (length + 1) * sqrt(rho)
    epsilon: float  #: the last eigenvalue's magnitude is n^epsilon * sqrt(rho)
    holds: bool  #: whether the last eigenvalue, and so all the rest, lie within the bound
    converged: bool

    def summary(self) -> str:
        outside = int(np.count_nonzero(np.abs(self.eigenvalues) > self.bound))
        return (
            f"The weak Ramanujan property {'holds' if self.holds else 'fails'} for paths of length "
            f"{self.length}: {'' if self.holds else 'at least '}{counted(outside, 'eigenvalue')} "
            f"outside the bound {self.bound:,.6g}.\n"
            f"Leading eigenvalues: {'; '.join(f'{value:,.6g}' for value in self.eigenvalues)}. "
            f"The last is n^{self.epsilon:.2f} * sqrt(rho)."
            + ("" if self.converged else "\nThe eigensolver did not converge.")
        )

    __repr__ = summary


def weak_ramanujan(
    graph: Any,
    k: int = 2,
    *,
    length: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = False,
) -> Separation:
    """Are all but k eigenvalues of the path matrix as small as in a random graph?

    Theorems 2.1 and 2.4 bound them by n^epsilon * sqrt(rho) for every epsilon as n grows, where rho
    is the spectral radius. No single graph can settle that, so the test is against
    (length + 1) * sqrt(rho), which a regular Ramanujan graph meets. With signs or weights, which
    are first scaled to a mean square of 1, rho belongs to the paths of the squared weights.

    A graph that fails has more than k groups, or hubs, cliques or geometry besides.
    """
    graph = as_graph(graph)
    if group_count(k, graph.n_nodes) >= graph.n_nodes or not graph.n_edges:
        raise InputError("the check needs a graph with edges and more than k nodes")
    with Run(seed=seed, threads=threads, progress=progress) as run:
        squared = None
        if graph.stored_weights is not None:
            weights = graph.weights / np.abs(graph.weights).max()
            graph = graph.with_weights(weights / np.sqrt(np.mean(weights**2)))
            squared = SelfAvoiding(graph.with_weights(graph.weights**2), length, run)
        paths = SelfAvoiding(graph, length if squared is None else squared.length, run)
        top = eigenpairs(squared or paths, 1, run, which="magnitude", tolerance=1e-3)
        root = math.sqrt(abs(top.values[0]))
        if root == 0:
            raise InputError(f"the graph has no path of {paths.length} edges; shorten length")
        bound = (paths.length + 1) * root
        tolerance = TOLERANCE * min(bound / root**2, 1)
        pairs = eigenpairs(paths, k + 1, run, which="magnitude", tolerance=tolerance)
    last = abs(float(pairs.values[-1]))
    epsilon = math.log(last / root, graph.n_nodes) if last else -math.inf
    converged = top.converged and pairs.converged
    return Separation(paths.length, pairs.values, bound, epsilon, last <= bound, converged)
