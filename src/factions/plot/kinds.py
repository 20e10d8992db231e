"""The names of the pictures, known without loading Matplotlib."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from factions.graph import Graph

KINDS = (
    "spectrum",
    "matrix",
    "network",
    "sweep",
    "embedding",
    "bounds",
    "confidence",
    "ties",
    "triangles",
    "sizes",
)


def graph_kind(graph: "Graph") -> str:
    """The network while its nodes and edges can be told apart, and the matrix beyond."""
    return "network" if graph.n_nodes <= 150 and graph.n_edges <= 700 else "matrix"
