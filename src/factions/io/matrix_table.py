"""Matrices written as tables: telling one from an edge list, and reading it."""

from typing import NamedTuple

import numpy as np

from factions.errors import InputError
from factions.graph import Graph
from factions.io.columns import named_ends, names_an_attribute
from factions.io.grid import Grid
from factions.io.layout import Rows, counting, mostly_numbers, usual_width
from factions.io.matrix import check_dense_size, from_dense, from_labelled
from factions.io.reading import Reading, plain
from factions.io.weights import is_number, is_weight, number, to_weights, weight_cells

#: A table of numbers this wide is no edge list unless its columns are named.
WIDE = 5


class MatrixLayout(NamedTuple):
    header: bool
    labels: bool


def matrix_layout(rows: Rows, n_rows: int, reading: Reading) -> MatrixLayout | None:
    """How a table that starts with `rows` is laid out if it is a matrix; None for an edge list."""
    if reading.format == "edges" or reading.source is not None:
        return None
    first, labels = rows[0], [row[0] for row in rows[1:]]
    width = max(map(len, rows))
    if width < WIDE and n_rows > 2 * WIDE and reading.format is None:
        return None
    numeric = mostly_numbers([cell for row in rows[1:] for cell in row[1:50]])
    if numeric and reading.header is not False and _labels_match(rows, n_rows, reading):
        return MatrixLayout(header=True, labels=True)
    of_edges = named_ends(first) or any(map(names_an_attribute, first[2:]))
    large_square = n_rows == width + 1 > 2 * WIDE  # Among many names, some will sound like columns.
    if of_edges and not large_square and reading.format is None:
        return None
    if reading.format == "matrix" or (numeric and usual_width(rows) >= WIDE):
        numbered = first[0] == "" and all(label.isdecimal() for label in labels)
        labelled = numbered or not mostly_numbers(labels)
        headed = not mostly_numbers(first[1:50]) or n_rows == width - labelled + 1
        return MatrixLayout(headed if reading.header is None else reading.header, labelled)
    return _small_layout(rows, reading) if n_rows <= WIDE else None


def _labels_match(rows: Rows, n_rows: int, reading: Reading) -> bool:
    """Do the rows start with the names of the columns?"""
    first, labels, width = rows[0], [row[0] for row in rows[1:]], max(map(len, rows))
    names = first[1:] if len(first) == width else first
    if not any(map(is_weight, names)):
        shared = len(set(map(plain, labels)) & set(map(plain, names)))
        return 2 * shared > max(len(labels), 2) and (named_ends(names) is None or n_rows == width)
    # Any symmetric matrix repeats its first row in its first column, so numbers prove less.
    if not (n_rows == width > 2 and len(set(labels) & set(names)) == len(labels)):
        return False
    if not all(name.isdecimal() for name in names):
        return width >= WIDE and not mostly_numbers(names)
    if first[0] == "" or len(first) < width or not is_weight(first[0]):
        return True
    if (
        width >= WIDE
        and reading.header is None
        and names == sorted(names, key=lambda name: (len(name), name))
    ):
        raise InputError(
            "the first row and column could be node numbers or weights; "
            "say which with header=True or header=False"
        )
    return width >= WIDE and bool(reading.header)


def _small_layout(rows: Rows, reading: Reading) -> MatrixLayout | None:
    """A matrix of under five nodes has the shape of an edge list, so its values must tell."""
    for header, labels in ((False, False), (True, False), (False, True), (True, True)):
        block = [row[labels:] for row in rows[header:]]
        if reading.header not in (None, header) or not _looks_like_a_matrix(block):
            continue
        names = rows[0][labels:] * header + [row[0] for row in rows[header:]] * labels
        if names and not any(map(is_number, names)) and (header or len(block) > 2):
            return MatrixLayout(header, labels)
        if names and not (counting(names, 0) and len(block) > 2):
            continue
        if len(block) > 3 or not all(cell.isdecimal() for row in block for cell in row[:2]):
            return MatrixLayout(header, labels)
        raise InputError(
            "this small table could be a matrix or a list of edges; "
            'say which with format="matrix" or format="edges"'
        )
    return None


def _looks_like_a_matrix(block: Rows) -> bool:
    size = len(block)
    if size < 2 or any(len(row) != size or not all(map(is_number, row)) for row in block):
        return False
    diagonal = {number(block[at][at].replace(",", "."), ".") for at in range(size)}
    correlations = diagonal == {1} and not all(cell.isdecimal() for row in block for cell in row)
    symmetric = block == [list(column) for column in zip(*block, strict=True)]
    return diagonal == {0} or (symmetric and (size > 2 or correlations))


def read_matrix(grid: Grid, layout: MatrixLayout, reading: Reading) -> Graph:
    width = int(grid.widths.max())
    columns = None
    if layout.header:
        reading.note(f"{grid.place(0)} is a header", salient=True)
        columns, grid = grid.row(0), grid.take(slice(1, None))
        if layout.labels and len(columns) == width and (width != len(grid) or not columns[0]):
            columns = columns[1:]
    size = width - layout.labels if columns is None else len(columns)
    if size != len(grid) or not size:
        raise InputError(
            f"the table reads as a matrix, but has {len(grid):,} rows and {size:,} columns of "
            "values; complete it, or if it lists edges, name the columns with source= and target="
        )
    if (long := grid.widths > size + layout.labels).any():
        raise InputError(f"{grid.place(int(np.argmax(long)))} has too many cells; correct it")
    check_dense_size(size)
    values = to_weights(
        weight_cells(grid, list(range(layout.labels, layout.labels + size)), reading),
        reading,
        lambda at: f"{grid.place(at // size)}, column {at % size + layout.labels + 1}",
    )
    rows = columns
    if layout.labels:
        labels = grid.cells([0])
        rows = labels.values[labels.codes[:, 0]].tolist()
    if rows is None:
        return from_dense(values, None, reading)
    return from_labelled(values, rows, columns or rows, reading)
