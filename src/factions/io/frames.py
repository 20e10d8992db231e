"""Data frames in and out, through Narwhals."""

from typing import Any, NamedTuple

import numpy as np

from factions.arrays import Array
from factions.errors import InputError, one_of
from factions.graph import Graph
from factions.io.grid import Cells, whole_cells
from factions.io.matrix import from_labelled
from factions.io.matrix_table import matrix_layout
from factions.io.merge import merge
from factions.io.names import encode
from factions.io.reading import Reading
from factions.io.table import Table, to_arcs
from factions.io.weights import to_weights


class Frame(NamedTuple):
    header: list[Any] | None
    columns: list[Array]
    labels: Any = None  #: pandas' row labels


def to_frame(columns: dict[str, Array], backend: str = "polars") -> Any:
    """A "polars", "pandas" or "pyarrow" table of equally long arrays."""
    import narwhals as nw

    one_of("backend", backend, ("polars", "pandas", "pyarrow"))
    data = {
        name: np.array(values) if backend == "pandas" else _typed(values)
        for name, values in columns.items()
    }
    try:
        return nw.from_dict(data, backend=backend).to_native()  # type: ignore[arg-type]
    except ImportError:
        raise InputError(f"{backend} is not installed; run pip install {backend}") from None


def _typed(values: Array) -> Any:
    """Arrow columns hold one type, so names of mixed types become text."""
    if values.dtype.kind not in "OU":
        return values
    names = values.tolist()
    small = all(type(name) is int and abs(name) < 2**63 for name in names)
    return names if small else list(map(str, names))


def frame_columns(source: Any) -> Frame | None:
    """The content of a data frame; None for anything else."""
    import narwhals as nw

    try:
        frame = nw.from_native(source, pass_through=True)
    except nw.exceptions.DuplicateError:
        raise InputError("the frame has two columns of one name; rename one") from None
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, nw.DataFrame):
        return None
    columns = []
    for series in frame.iter_columns():
        if series.dtype.is_float() or (series.dtype.is_integer() and not series.null_count()):
            values = series.to_numpy()
        else:
            values = np.fromiter(series.to_list(), object, len(series))
        if values.dtype == object:
            values = np.where(series.is_null().to_numpy(), "", values)
        columns.append(values)
    return Frame(list(frame.columns), columns, nw.maybe_get_index(frame))


def from_frame(frame: Frame, reading: Reading) -> Graph:
    """A frame of edges, or a square frame of weights whose columns are the nodes."""
    header, columns, _ = frame
    if header and (rows := _matrix_rows(header, columns, frame.labels, reading)):
        first = len(columns) - len(rows)
        values = [_weights(columns[at], at, reading) for at in range(first, len(columns))]
        return from_labelled(np.column_stack(values), rows, header[first:], reading)
    table = Table(
        None if header is None else list(map(str, header)),
        [list(map(str, column[:1000].tolist())) for column in columns],
        lambda wanted: _cells([columns[at] for at in wanted]),
        _place,
    )
    return merge(to_arcs(table, reading), reading)


def _place(row: int) -> str:
    return f"row {row + 1:,}"


def _matrix_rows(
    header: list[Any], columns: list[Array], index: Any, reading: Reading
) -> list[Any] | None:
    """The row labels if the frame is a matrix, and otherwise None."""
    height, titles = len(columns[0]), list(map(str, header))
    labelled = len(columns) == height + 1 and columns[0].dtype == object
    square = len(columns) == height or labelled
    if reading.format == "matrix" and not square:
        raise InputError(f"a matrix must be square, not {height:,} by {len(columns):,}; check it")
    if not square or reading.format == "edges" or reading.source is not None:
        return None
    labels: list[Any] = columns[0].tolist() if labelled else [] if index is None else index.tolist()
    if labels == list(range(height)):  # The default of pandas, which says nothing.
        labels = []
    if labels and set(map(str, labels)) == set(titles[-height:]):
        return labels
    top = range(min(height, 30))
    rows = [[str(column[at]).removesuffix(".0") for column in columns] for at in top]
    return (labels or header) if matrix_layout([titles, *rows], height + 1, reading) else None


def _weights(column: Array, at: int, reading: Reading) -> Array:
    return to_weights(
        _cells([column]), reading, lambda row: f"{_place(row)}, column {at + 1}"
    ).ravel()


def _cells(columns: list[Array]) -> Cells:
    """One column of weights, or the two columns of ids."""
    if len(columns) == 1 and columns[0].dtype.kind in "biuf":
        return Cells(columns[0], np.arange(len(columns[0]))[:, None])
    columns = [_whole_if_possible(column) for column in columns]
    if (
        all(column.dtype.kind in "iu" for column in columns)
        and np.result_type(*columns).kind != "f"
    ):
        return whole_cells(np.column_stack(columns))
    lists = [column.tolist() for column in columns]
    if {isinstance(cells[0], str) and cells[0] != "" for cells in lists if cells} == {True, False}:
        lists = [list(map(str, cells)) for cells in lists]  # One column was parsed as numbers.
    values, codes = encode(value for cells in lists for value in cells)
    return Cells(values, codes.reshape(len(columns), -1).T)


def _whole_if_possible(column: Array) -> Array:
    """Ids that a frame holds as floats: NaN is an empty id, and 7.0 is 7."""
    if column.dtype.kind != "f":
        return column
    if np.isnan(column).any():
        return np.where(np.isnan(column), "", column.astype(object))
    whole = (np.abs(column) <= 2**53).all() and (column == np.floor(column)).all()
    return column.astype(np.int64) if whole else column
