"""The node table's data. The page's script draws one screenful of it at a time."""

import json
from typing import Any

import numpy as np

from factions.arrays import Array
from factions.graph import Graph
from factions.plot.palette import GROUPS

MOST_ROWS = 1_000_000


def table_json(graph: Graph, columns: dict[str, Array]) -> str:
    """JSON that can stand inside a script element. Rows run by falling number of ties."""
    rows = np.argsort(-graph.degrees, kind="stable")[:MOST_ROWS]
    # Names travel as text: JavaScript would round a long number.
    table = [
        _column("Node", "name", list(map(str, graph.nodes[rows].tolist()))),
        _column("Ties", "count", graph.degrees[rows].tolist()),
    ]
    if graph.n_negative_edges:
        negative = np.bincount(graph.rows()[graph.weights < 0], minlength=graph.n_nodes)
        table.append(_column("Negative", "count", negative[rows].tolist()))
    for title, values in columns.items():
        if values.dtype.kind == "i":
            table.append(_column(title, "group", values[rows].tolist()))
        else:
            hundredths = np.nan_to_num(100 * values[rows], nan=-1).round().astype(int)
            table.append(_column(title, "share", hundredths.tolist()))
    text = json.dumps(
        {"columns": table, "colours": GROUPS}, ensure_ascii=False, separators=(",", ":")
    )
    return text.replace("<", "\\u003c")


def _column(title: str, kind: str, values: list[Any]) -> dict[str, Any]:
    return {"title": title, "kind": kind, "values": values}
