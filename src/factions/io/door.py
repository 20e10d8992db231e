"""The one door for input."""

import os
from typing import Any

import numpy as np

from factions.graph import Graph
from factions.graph.build import from_edges


def read(path: str | os.PathLike[str]) -> Graph:
    """Read a tab-separated list of weighted edges."""
    import polars as pl

    table = pl.read_csv(path, separator="\t", has_header=False, infer_schema=False, quote_char=None)
    ends = pl.concat([table[:, 0], table[:, 1]])
    names = ends.unique().sort()
    u, v = (ends.rank("dense").to_numpy().astype(np.int32) - 1).reshape(2, -1)
    return from_edges(len(names), u, v, table[:, 2].cast(pl.Float64).to_numpy(), names.to_numpy())


def as_graph(source: Any) -> Graph:
    """Turn whatever a public call was given into a Graph, leaving it unchanged."""
    if isinstance(source, Graph):
        return source
    if isinstance(source, str | os.PathLike):
        return read(source)
    from scipy.sparse import coo_array, triu

    upper = triu(coo_array(source), 1)
    return from_edges(upper.shape[0], upper.row, upper.col, upper.data)
