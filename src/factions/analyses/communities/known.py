"""`known=`: groups around nodes whose labels are given."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from factions.analyses.communities.answer import Answer
from factions.analyses.communities.inference.beliefs import propagate
from factions.analyses.communities.inference.fitter import structure
from factions.analyses.communities.inference.hessian import walk_growth
from factions.analyses.communities.inference.kinds import kinds_of
from factions.analyses.communities.merging import commonest, shared_parts
from factions.analyses.communities.search import Modularity, move_nodes, search, tamed_weights
from factions.analyses.communities.select import FEW
from factions.analyses.per_node import is_series, places_among
from factions.arrays import Ints
from factions.errors import InputError
from factions.graph import Graph
from factions.graph.components import by_falling_size, pieces
from factions.graph.induced import subgraph
from factions.runtime.run import Run

FINE = 4  # The resolution of the patches that each take the label of most of their known nodes.
LEAST_KNOWN_EDGES = 10  # Fewer edges between known nodes cannot tell what the pattern is.


def known_labels(graph: Graph, known: Any, k: int | None) -> Ints | None:
    """A number from 0 for each node's label, or -1. A label of None or NaN is no label."""
    if not (isinstance(known, Mapping) or is_series(known)):
        raise InputError("known must be a dict or a Series that gives some nodes their labels")
    given = [(node, label) for node, label in known.items() if not _is_gap(label)]
    places = places_among(graph.nodes, np.fromiter((node for node, _ in given), object, len(given)))
    if (places < 0).any():
        raise InputError(
            f"known names {given[places.argmin()][0]!r}, which is not a node; "
            "use the names in graph.nodes"
        )
    labels, numbers = np.full(graph.n_nodes, -1, np.int32), dict[Any, int]()
    try:
        codes = [numbers.setdefault(label, len(numbers)) for _, label in given]
    except TypeError:
        raise InputError("known must give each node one label, such as a name or number") from None
    if len(numbers) > (k or len(numbers)):
        raise InputError(f"known has {len(numbers):,} labels, more than k; raise k or leave it out")
    labels[places] = codes
    if (clash := labels[places] != codes).any():
        raise InputError(f"known gives the node {given[clash.argmax()][0]!r} two labels")
    return labels if given else None


def guided(graph: Graph, known: Ints, alone: Answer, k: int | None, run: Run) -> Answer:
    """A group for each label, and for each group of the unguided answer that has no known node."""
    component = pieces(graph)
    members = np.isin(component, component[(known >= 0) | (alone.labels >= 0)])
    part, known = subgraph(graph, np.flatnonzero(members)), known[members]
    found, count = alone.labels[members], int(known.max()) + 1
    free = by_falling_size(np.where(np.isin(found, found[known >= 0]), -1, found))[0]
    free[(free >= (k or len(free) + count) - count) | (not alone.detected and k is None)] = -1
    seeds = np.where(known >= 0, known, np.where(free >= 0, count + free, -1))
    total = int(seeds.max()) + 1
    answer = replace(
        alone,
        labels=seeds,
        chances=None,
        groups=None,
        embedding=None,
        levels=None,
        position=None,
        detected=total > 1,
        fits_well=False,
        structure="assortative" if alone.structure == "none" and total > 1 else alone.structure,
        reason="The groups were grown around the known nodes.",
    )
    if not part.n_edges:
        return answer.among(members)
    told = np.count_nonzero((known >= 0).repeat(part.degrees) & (known >= 0)[part.indices]) // 2
    by_model = alone.method == "belief_propagation" and alone.fits_well and alone.detected
    by_labels = not alone.detected and told >= LEAST_KNOWN_EDGES and part.modes is None
    if 1 < total <= FEW and (by_model or by_labels):
        start = _majority(found, known, seeds) if by_model else seeds
        answer = _propagated(part, known, start, answer, run)
    else:
        answer = replace(answer, labels=_grown(part, known, seeds, found, run), method="multilevel")
    return answer.among(members)


def _propagated(graph: Graph, known: Ints, start: Ints, answer: Answer, run: Run) -> Answer:
    k, held = int(start.max()) + 1, np.flatnonzero(known >= 0)
    beliefs = np.vstack([0.5 * np.eye(k) + 0.5 / k, np.full(k, 1 / k)]).astype(np.float32)[start]
    beliefs[held] = np.eye(k)[known[held]]
    # The signal is about at the threshold, or it would have been seen without the labels.
    snr, kinds = 1 / max(walk_growth(graph.with_weights(None), run), 1), kinds_of(graph, run)
    fit = propagate(graph, kinds, beliefs, run, snr, known=held)
    return replace(
        answer,
        labels=fit.labels,
        chances=np.ascontiguousarray(fit.beliefs),
        method="belief_propagation",
        structure=structure(kinds, fit),
        fits_well=True,
        converged=fit.converged,
    )


def _grown(graph: Graph, known: Ints, seeds: Ints, found: Ints, run: Run) -> Ints:
    from scipy.sparse.csgraph import dijkstra

    problem, rng = Modularity.of(graph, tamed_weights(graph)), run.rng(11)
    patches = shared_parts(found, search(problem.at(FINE), rng))
    labels = _majority(patches, known, seeds)
    mixed = found[(known >= 0) & (known != _majority(found, known, np.full_like(known, -1)))]
    labels = _majority(np.where(np.isin(found, mixed), -1, found), known, labels)
    lengths = graph.with_weights(1 / np.maximum(problem.graph.weights, 1e-6))
    nearest = dijkstra(
        lengths.adjacency,
        indices=np.flatnonzero(labels >= 0),
        min_only=True,
        return_predecessors=True,
    )[2]
    # A component that no label reaches had a group that k leaves no room for.
    labels = np.where(nearest >= 0, labels[np.maximum(nearest, 0)], labels.max())
    pinned = problem._replace(inertia=np.where(known >= 0, np.inf, 0.0))
    return move_nodes(pinned, rng, labels)[0]


def _majority(groups: Ints, known: Ints, labels: Ints) -> Ints:
    """`labels`, where those that are -1 take the commonest known label in their group."""
    return np.where(labels >= 0, labels, np.append(commonest(known, groups), -1)[groups])


def _is_gap(label: Any) -> bool:
    return label is None or (str(label) in ("nan", "<NA>", "NaT") and not isinstance(label, str))
