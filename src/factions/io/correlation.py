"""A signed graph from a table of series."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from factions.arrays import Floats
from factions.errors import InputError, one_of, real_number
from factions.graph import Graph
from factions.graph.provenance import Provenance
from factions.io.matrix import check_dense_size, from_dense
from factions.io.reading import Reading, shown


def from_correlation(
    series: Any, *, method: str = "pearson", threshold: float = 0.0, drop_missing: bool = False
) -> Graph:
    """The graph whose nodes are the columns of `series` and whose weights are their correlations.

    `series` is a data frame or an array with one row for each observation. A frame's columns of
    dates or text are left out. `method` is "pearson" or "spearman". Correlations no larger than
    `threshold` in size are no edges; the analyses need no threshold. With `drop_missing`, rows
    that have a gap are left out. A constant series becomes an isolated node.
    """
    one_of("method", method, ("pearson", "spearman"))
    threshold = real_number("threshold", threshold, 0, 1)
    names, values, notes = _numeric_columns(series)
    check_dense_size(values.shape[1])
    gaps = ~np.isfinite(values)
    if gaps.any() and not drop_missing:
        row, column = np.argwhere(gaps)[0]
        raise InputError(
            f"row {row + 1:,} of the series {shown(names[column] if names else column)} is missing "
            "or infinite; fill it in, or leave such rows out with drop_missing=True"
        )
    if gaps.any():
        values = values[~gaps.any(axis=1)]
        notes.append(f"rows with gaps left out: {len(gaps) - len(values):,}")
    if len(values) < 3:
        raise InputError(f"correlations need 3 or more rows, not {len(values)}; give longer series")
    if method == "spearman":
        from scipy.stats import rankdata

        values = rankdata(values, axis=0)
    matrix = _correlations(values)
    matrix[np.abs(matrix) <= threshold] = 0
    labels = np.fromiter(names, object, len(names)) if names else None
    notes.append(f"{method} correlations over {len(values):,} rows")
    graph = from_dense(matrix, labels, Reading())
    return replace(graph, provenance=Provenance("correlations", tuple(notes)))


def _correlations(values: Floats) -> Floats:
    varies = (values != values[0]).any(axis=0)
    scaled = values / np.where(varies, np.abs(values).max(axis=0), np.inf)
    scaled -= scaled.mean(axis=0)
    scaled /= np.where(varies, np.linalg.norm(scaled, axis=0), 1)
    upper = np.triu(np.clip(scaled.T @ scaled, -1, 1), 1)
    return upper + upper.T


def _numeric_columns(series: Any) -> tuple[list[Any], Floats, list[str]]:
    from factions.io.frames import frame_columns

    frame = None if isinstance(series, np.ndarray | list | tuple) else frame_columns(series)
    if frame is None:
        try:
            values = np.asarray(series, np.float64)
        except (TypeError, ValueError):
            values = np.empty(0)
        if values.ndim != 2:
            hint = (
                "read the file into a data frame"
                if isinstance(series, str | os.PathLike)
                else "reshape it"
            )
            raise InputError(f"series must be a table of numbers, one column a series; {hint}")
        return [], values, []
    kept, skipped = {}, []
    for name, column in zip(frame.header or [], frame.columns, strict=True):
        try:
            kept[name] = (
                np.where(column == "", np.nan, column).astype(np.float64)
                if column.dtype == object
                else column
            )
        except (TypeError, ValueError):
            skipped.append(shown(name))
    if not kept:
        raise InputError("the frame has no column of numbers; convert its series to numbers")
    notes = [f"not used: {', '.join(skipped[:8])}"] if skipped else []
    return list(kept), np.column_stack(list(kept.values())).astype(np.float64), notes
