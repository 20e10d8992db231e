"""Which pictures suit which result, and the figure that holds them."""

import io
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from factions.errors import InputError
from factions.graph import Graph
from factions.io import as_graph
from factions.plot import evidence, groups
from factions.plot.kinds import graph_kind
from factions.plot.matrix import draw_matrix
from factions.plot.network import draw_network
from factions.plot.style import dress
from factions.result import Result

PANEL_INCHES = (5.2, 4.8)

#: Pictures of a result alone, each with the field that it draws.
OF_RESULT = {
    "spectrum": (evidence.draw_spectrum, "eigenvalues"),
    "sweep": (evidence.draw_sweep, "profiles"),
    "bounds": (evidence.draw_bounds, "history"),
    "triangles": (evidence.draw_triangles, "positive_triangles"),
    "embedding": (groups.draw_embedding, "embedding"),
    "confidence": (groups.draw_confidence, "confidence"),
    "ties": (groups.draw_ties, "group_weights"),
    "sizes": (groups.draw_sizes, "labels"),
}
OF_GRAPH = {"matrix": draw_matrix, "network": draw_network}
DEFAULTS = {
    "communities": ["spectrum", "confidence"],
    "cheeger": ["sweep", "embedding"],
    "balance": ["triangles"],
    "frustration": ["bounds"],
    "correlation_clustering": ["bounds", "sizes"],
    "polarized": ["ties"],
    "spectrum": ["spectrum"],
}


class NotebookFigure(Figure):
    """Shows itself in a notebook, which otherwise draws only the figures that pyplot knows."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def compose(result: Result, graph: Any, kind: str | None) -> Figure:
    if not isinstance(result, Result):
        raise InputError(f"plot needs a result of a factions call, not {type(result).__name__}")
    if graph is not None:
        graph = _matching(as_graph(graph), result)
    kinds = _suitable(result, graph) if kind is None else [_drawable(kind, result, graph)]
    width, height = PANEL_INCHES
    figure = NotebookFigure((width * len(kinds), height), 120, facecolor="white")
    figure.set_layout_engine("constrained", w_pad=0.12, h_pad=0.1)
    for axes, name in zip(figure.subplots(1, len(kinds), squeeze=False)[0], kinds, strict=True):
        dress(axes)
        if name in OF_GRAPH:
            OF_GRAPH[name](axes, result, graph)
        else:
            OF_RESULT[name][0](axes, result)
    return figure


def _suitable(result: Result, graph: Graph | None) -> list[str]:
    kinds = DEFAULTS.get(result.kind, ["sizes"])
    if result.kind == "communities" and len(result.sizes) < 2:
        kinds = ["spectrum"]
    return kinds if graph is None else [*kinds, graph_kind(graph)]


def _matching(graph: Graph, result: Result) -> Graph:
    same = np.array_equal(graph.nodes, result.nodes)  # A saved result may hold its names as text.
    if not same and list(map(str, graph.nodes.tolist())) != list(map(str, result.nodes.tolist())):
        raise InputError("the graph's nodes are not the result's; pass the graph that was analysed")
    return graph


def _drawable(kind: str, result: Result, graph: Graph | None) -> str:
    if kind in OF_GRAPH:
        if graph is None:
            raise InputError(f"the {kind} plot needs the graph; call plot(graph, kind={kind!r})")
    elif not hasattr(result, OF_RESULT[kind][1]):
        own = [name for name, (_, field) in OF_RESULT.items() if hasattr(result, field)]
        raise InputError(
            f"a {result.kind} result has no {kind} plot; choose from {', '.join([*own, *OF_GRAPH])}"
        )
    return kind
