"""A file that gives each node a number, such as a measure."""

from typing import Any

import numpy as np

from factions.arrays import Floats
from factions.errors import InputError
from factions.graph import Graph
from factions.io.grid import split
from factions.io.layout import find_separator
from factions.io.reading import Reading, shown
from factions.io.source import decode, load, naming
from factions.io.weights import is_weight, to_weights


def read_node_values(source: Any, graph: Graph) -> Floats:
    """Two columns, node and number, with or without a header, in the order of `graph.nodes`."""
    with naming(source):
        reading = Reading()
        text = decode(load(source, reading.encoding), reading.encoding).encode()
        reading.separator = find_separator(text)
        grid = split(text, reading.separator)
        if len(grid) and not is_weight(grid.row(0)[-1]):
            grid = grid.take(slice(1, None))
        if (wrong := grid.widths != 2).any():
            raise InputError(f"{grid.place(int(np.argmax(wrong)))}: give one node and one number")
        names = grid.cells([0])
        if len(names.values) < len(grid):
            raise InputError("a node is listed twice; give each one number")
        values = to_weights(grid.cells([1]), reading, grid.place).ravel()
        given = dict(zip(names.values[names.codes.ravel()], values, strict=True))
        try:
            return np.array([given[str(node)] for node in graph.nodes.tolist()])
        except KeyError as error:
            raise InputError(f"the node {shown(error.args[0])} has no number; add it") from None
