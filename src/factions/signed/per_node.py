"""Arguments that give one value per node: measures, sides, vectors and sets."""

from collections.abc import Mapping, Set
from typing import Any

import numpy as np

from factions.arrays import Bools, Floats, Ints
from factions.errors import InputError, one_of
from factions.graph import Graph


def as_vector(graph: Graph, name: str, values: Any, *, columns: bool = False) -> Floats:
    """Finite numbers in node order, from a sequence, or from a dict whose absent nodes are 0."""
    if isinstance(values, Mapping):
        _require_known(graph, name, values.keys())
        values = [values.get(node, 0) for node in graph.nodes.tolist()]
    try:
        vector = np.asarray(values).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold real numbers, one per node") from None
    if vector.shape[:1] != (graph.n_nodes,) or vector.ndim > 1 + columns:
        raise InputError(
            f"{name} has shape {vector.shape} but the graph has {graph.n_nodes:,} nodes; "
            "give one value per node, in the order of graph.nodes"
        )
    finite = np.isfinite(vector)
    _require_all(graph, name, finite.all(axis=1) if vector.ndim == 2 else finite, "finite")
    return vector


def as_measure(graph: Graph, measure: Any) -> Floats:
    """The measure mu: "degree" (absolute weights), "unit", or a positive number per node."""
    if isinstance(measure, str):
        degree = one_of("measure", measure, ("degree", "unit")) == "degree"
        return graph.strengths if degree else np.ones(graph.n_nodes)
    mu = as_vector(graph, "measure", measure)
    _require_all(graph, "measure", (mu > 0) | ((mu == 0) & (graph.degrees == 0)), "positive")
    return mu


def as_sides(graph: Graph, sides: Any) -> Ints:
    """+1, -1 or 0 per node."""
    vector = as_vector(graph, "sides", sides)
    _require_all(graph, "sides", np.isin(vector, (-1, 0, 1)), "+1, -1 or 0")
    return vector.astype(np.int8)


def as_members(graph: Graph, name: str, nodes: Any) -> Bools:
    """Membership of each node, from a set of node names or from a boolean per node."""
    if isinstance(nodes, Set):
        nodes = dict.fromkeys(nodes, True)
    elif np.asarray(nodes).dtype != bool:
        raise InputError(f"{name} must be a set of node names, or one boolean per node")
    return as_vector(graph, name, nodes) != 0


def _require_known(graph: Graph, name: str, nodes: Set[Any]) -> None:
    if unknown := nodes - set(graph.nodes.tolist()):
        raise InputError(
            f"{name} names {min(unknown, key=str)!r}, which is not a node; "
            "use the names in graph.nodes"
        )


def _require_all(graph: Graph, name: str, valid: Bools, what: str) -> None:
    if not valid.all():
        raise InputError(f"{name} must be {what}, but is not at node {graph.nodes[~valid][0]}")
