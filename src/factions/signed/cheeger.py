"""k nearly balanced parts, and a bracket on the signed Cheeger constant h_k."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from factions.arrays import Array, Floats, Ints
from factions.errors import InputError, group_count, whole_number
from factions.graph import Graph
from factions.graph.components import by_falling_size
from factions.graph.switching import negated
from factions.io import as_graph
from factions.runtime.run import Run
from factions.signed.modes import check_width, in_units, restricted
from factions.signed.parts.bounds import bracket
from factions.signed.parts.embedding import embed, k_by_eigengap
from factions.signed.parts.guarantees import guarantees
from factions.signed.parts.problem import Parts, Problem
from factions.signed.parts.result import Cheeger, no_parts
from factions.signed.parts.rounding import lines_of, localise, sweep_cells
from factions.signed.parts.search import find_parts
from factions.signed.per_node import as_measure
from factions.signed.ratio import degree_per_measure

__all__ = ["Cheeger", "cheeger"]


def cheeger(
    graph: Any,
    k: int | None = 1,
    *,
    measure: Any = "degree",
    antibalanced: bool = False,
    min_size: int = 1,
    exact: bool = False,
    time_limit: float | None = 10,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = False,
) -> Cheeger:
    """Find k disjoint parts that are nearly cut off and nearly split into two hostile sides.

    A part with its two sides has the ratio (2 * frustrated weight + weight leaving) / volume, and
    h_k is the least that the worst of k parts can have (Atay and Liu, Definition 3.2). The result
    brackets it: lambda_k / 2 <= lower <= h_k <= upper, up to the error of the eigenvalue. On an
    all-positive graph the parts are sparse cuts, and on an all-negative one nearly bipartite sets.

    `k=None` picks k by the largest gap among the first eigenvalues. Volumes add up `measure`:
    "degree", "unit" or a positive number per node. `antibalanced` reverses every sign first.
    With `min_size`, only parts of that many nodes count, for the bounds too; a part need not be
    connected. `exact` goes on to prove h_k, or to narrow the bracket until `time_limit`. Isolated
    nodes take no part.
    """
    graph = as_graph(graph)
    mu = as_measure(graph, measure)
    k = None if k is None else group_count(k, graph.n_nodes)
    min_size, live = whole_number("min_size", min_size, 1), np.count_nonzero(graph.degrees)
    if 0 < live < (k or 1) * min_size:
        raise InputError(
            f"k is {k or 1:,} and min_size is {min_size:,}, but only {live:,} nodes have an edge; "
            "ask for fewer or smaller parts"
        )
    check_width(k or 1, graph.n_nodes)
    named = measure if isinstance(measure, str) else None
    with Run(seed=seed, threads=threads, progress=progress, time_limit=time_limit) as run:
        if not live:
            return no_parts(graph.nodes, named or mu, bool(antibalanced), min_size)
        question = _Question(k, named, bool(antibalanced), min_size, bool(exact))
        return _answer(negated(graph) if antibalanced else graph, mu, question, run)


@dataclass(frozen=True)
class _Question:
    k: int | None
    measure: str | None
    antibalanced: bool
    min_size: int
    exact: bool


def _answer(graph: Graph, mu: Floats, question: _Question, run: Run) -> Cheeger:
    live = np.flatnonzero(graph.degrees)
    scaled, scaled_mu, unit = in_units(restricted(graph, live), mu[live])
    problem = Problem(scaled, scaled_mu, question.k or 1, question.min_size)
    if question.k is None:
        problem = replace(problem, k=k_by_eigengap(problem, run))
    k, pieces = problem.k, problem.pieces

    embedding = embed(problem, run, question.exact)
    run.report("rounding and improving")
    parts = find_parts(problem, embedding.functions, run)
    parts, bound = bracket(problem, embedding, parts, question.exact, run)
    parts, optimal = _in_order(parts), bound.meets(parts)
    timed_out = run.expired

    main, size = None, pieces.sizes[0]
    minor = pieces.balanced & (pieces.sizes < size)
    if (
        minor[pieces.labels[parts.labels >= 0]].any()
        and size >= (question.k or 1) * problem.min_size
    ):
        members = live[pieces.labels == 0]
        main = _answer(restricted(graph, members), mu[members], question, run)

    def on_all_nodes(values: Array, elsewhere: int = 0) -> Array:
        whole = np.full((graph.n_nodes, *values.shape[1:]), elsewhere, values.dtype)
        whole[live] = values
        return whole

    functions = np.ascontiguousarray(embedding.functions[:, :k])
    localised = localise(functions, lines_of(parts, functions, problem.mu), problem.min_size)
    length = float(np.sqrt(scaled_mu[0] / mu[live[0]]))  # of a function, in the user's measure
    heaviest = float(abs(graph.weights).max())
    values, error = embedding.values * unit, embedding.error * unit
    spread, normalised = degree_per_measure(graph, mu), question.measure == "degree"
    promised = guarantees(values, error, k, spread, normalised, question.antibalanced)
    return Cheeger(
        nodes=graph.nodes,
        labels=on_all_nodes(parts.labels, -1),
        sides=on_all_nodes(parts.sides),
        k=k,
        ratios=parts.ratios * unit,
        upper=parts.worst * unit,
        lower=(parts.worst if optimal else min(bound.value, parts.worst)) * unit,
        lower_proved=bound.proved,
        lower_basis=bound.basis,
        certificate=bound.certificate and bound.certificate.restated(live, heaviest),
        optimal=optimal,
        guarantees=promised if problem.min_size == 1 else {},
        eigenvalues=values[:k],
        next_eigenvalues=values[k:],
        eigenvalue_error=error,
        embedding=on_all_nodes(functions * length),
        residuals=embedding.residuals[:k] * unit,
        cells=on_all_nodes(localised.cells, -1),
        localised=on_all_nodes(localised.values),
        profiles=tuple(ratios * unit for _, ratios in sweep_cells(problem, localised)),
        measure=question.measure or mu,
        antibalanced=question.antibalanced,
        min_size=problem.min_size,
        n_components=len(pieces.sizes),
        n_balanced_components=int(pieces.balanced.sum()),
        largest_component=main,
        converged=embedding.converged,
        timed_out=timed_out or (main is not None and main.timed_out),
    )


def _in_order(parts: Parts) -> Parts:
    """Number the parts by falling size, and call the larger side, or else the first node's, +1."""
    labels, order = by_falling_size(parts.labels)
    inside = np.flatnonzero(labels >= 0)
    firsts: Ints = inside[np.unique(labels[inside], return_index=True)[1]]
    lean = np.bincount(labels[inside], parts.sides[inside]) + parts.sides[firsts] / 2
    return Parts(labels, parts.sides * np.sign(lean).astype(np.int8)[labels], parts.ratios[order])
