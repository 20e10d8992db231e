"""Edge lists and matrices in delimited text."""

import re

import numpy as np

from factions.errors import InputError
from factions.graph import Graph
from factions.io import layout
from factions.io.columns import named_ends
from factions.io.grid import Grid, split
from factions.io.matrix import check_dense_size, from_dense, from_labelled
from factions.io.merge import Arcs, merge
from factions.io.reading import Reading, shown
from factions.io.table import Table, to_arcs
from factions.io.weights import is_number, to_weights

_SEPARATORS = {"\t": "tabs", " ": "spaces", ",": "commas", ";": "semicolons"}
_KONECT = re.compile(rb"% ?(sym|asym|bip)[ \t]+(\w+)")


def read_delimited(text: bytes, reading: Reading) -> Graph:
    """`text` is UTF-8, with lines that end in line feeds."""
    if konect := _KONECT.match(text):
        reading.two_mode |= konect[1] == b"bip"
        if konect[2] == b"unweighted" and reading.weight is None:
            reading.weight = False
    if reading.skip_rows:
        text = b"\n" * reading.skip_rows + b"".join(
            text.split(b"\n", reading.skip_rows)[reading.skip_rows :]
        )
    if hint := re.match(rb'"?sep=([ -~\t])"?\n', text):  # A line that Excel understands.
        reading.separator, text = reading.separator or hint[1].decode(), text[hint.end() - 1 :]
    if reading.separator is None:
        reading.separator = layout.find_separator(text)
        reading.note(f"separated by {_SEPARATORS.get(reading.separator, repr(reading.separator))}")
    grid = _table_rows(split(text, reading.separator), reading)
    if not len(grid):
        return merge(Arcs("edge list", 0, np.empty(0, object), *np.empty((2, 0), int)), reading)
    rows = grid.sample()
    if shape := layout.matrix_layout(rows, len(grid), reading):
        return _matrix(grid, shape, reading)
    if layout.is_header(rows[0], rows[1:], reading):
        reading.note(f"{grid.place(0)} is a header")
        return merge(_edges(grid.take(slice(1, None)), rows[0], reading), reading)
    reading.note("no header")
    arcs = _edges(grid, _commented_header(text, grid, reading), reading)
    if reading.header is None:
        _check_first_edge(grid, arcs, reading)
    return merge(arcs, reading)


def _table_rows(grid: Grid, reading: Reading) -> Grid:
    """Leave out comments, titles, and empty columns on the left."""
    comments = grid.comments
    if grid.marked.any():
        remarks = _remarks(grid, reading)
        comments += int(np.count_nonzero(remarks))
        grid = grid.take(~remarks)
    if comments:
        reading.note(f"comment lines skipped: {comments:,}")
    if not len(grid):
        return grid
    grid = _without_margin(grid)
    if titles := layout.count_titles(grid.sample(), reading):
        reading.note(f"title lines skipped: {titles:,}")
        grid = _without_margin(grid.take(slice(titles, None)))
    return grid


def _without_margin(grid: Grid) -> Grid:
    """A table pasted away from the first column of a sheet has empty cells before every row."""
    margin = min(next(at for at, cell in enumerate(row) if cell) for row in grid.sample())
    if (
        not margin
        or len(grid) < 2
        or (
            grid.offsets[grid.starts + np.minimum(margin, grid.widths)] > grid.offsets[grid.starts]
        ).any()
    ):
        return grid
    return grid.without_columns(margin)


def _remarks(grid: Grid, reading: Reading) -> np.ndarray:
    """Lines that start with # or % are edges only if they are shaped like the other edges."""
    plain = grid.take(~grid.marked).sample()
    width = layout.usual_width(plain or grid.sample())
    remarks = grid.marked & (grid.widths != width)
    numbered = len(plain) > 1 and all(is_number(cell) for row in plain[1:] for cell in row[:2])
    headed = bool(plain) and named_ends(plain[0]) is not None
    if headed:
        above = np.arange(len(grid)) < np.argmin(grid.marked)
        remarks = grid.marked & (above | (grid.widths < min(width, len(plain[0]))))
    if numbered or (plain and is_number(plain[0][0]) and len(plain) == 1):
        names_columns = grid.marked[0] and not headed and named_ends(grid.row(0)) is not None
        remarks = grid.marked.copy()
        remarks[0] &= not names_columns
    if kept := int(np.count_nonzero(grid.marked & ~remarks)):
        reading.note(f"lines that start with # or % but are part of the table: {kept:,}")
    return remarks


def _commented_header(text: bytes, grid: Grid, reading: Reading) -> list[str] | None:
    """SNAP files name their columns in the last comment above the data."""
    if reading.header is False or not 1 < grid.lines[0] < 1000:
        return None
    above = text[: 1 << 16].split(b"\n")[: grid.lines[0] - 1][-1]
    names = split(
        above.lstrip(b"#% ").decode(errors="ignore").encode(),
        reading.separator or " ",
        partial=True,
    ).sample()
    if names and len(names[0]) == grid.widths[0] and named_ends(names[0]):
        reading.note("column names taken from a comment")
        return names[0]
    return None


def _edges(grid: Grid, header: list[str] | None, reading: Reading) -> Arcs:
    rows = grid.sample()
    width = len(header) if header else layout.usual_width(rows)
    if header and rows and all(len(row) == width + 1 for row in rows):
        if [row[0] for row in rows] == [str(at + 1) for at in range(len(rows))] and len(rows) > 1:
            header, width = ["", *header], width + 1  # R leaves its row numbers unnamed.
    if width < 2:
        raise InputError(
            f"{grid.place(0) if len(grid) else 'the header'} has one cell, but an edge needs two "
            "node ids; check the file, or give the separator="
        )
    ragged = grid.widths > width
    if reading.separator == " " and width > 3:  # Spaces leave no trace of which cell is missing.
        ragged |= grid.widths < width
    if ragged.any():
        row = int(np.argmax(ragged))
        raise InputError(
            f"{grid.place(row)} has {grid.widths[row]} cells where the table has {width} columns; "
            "correct it, put quotation marks round ids that hold the separator, "
            "or skip lines above the table with skip_rows="
        )
    if not header and width >= layout.WIDE and reading.source is None and not reading.format:
        raise InputError(
            f"the table has {width} columns and no header; "
            "give the columns' numbers with source=, target= and weight="
        )
    sample = [[row[at] if at < len(row) else "" for row in rows] for at in range(width)]
    return to_arcs(Table(header, sample, grid.cells, grid.place), reading)


def _check_first_edge(grid: Grid, arcs: Arcs, reading: Reading) -> None:
    """Two words that occur nowhere else might be a header in words that are not known here."""
    first = grid.row(0)
    if len(grid) < 3 or any(re.search(r"\d", cell) for cell in first):
        return
    degrees = np.bincount(np.concatenate([arcs.u, arcs.v]))
    alone = (degrees[arcs.u] == 1) & (degrees[arcs.v] == 1)
    if not alone[0]:
        return
    words = f"{grid.place(0)} ({shown(first[0])}, {shown(first[1])})"
    if len(grid) > 4 and not alone[1:].any():
        raise InputError(
            f"{words} could be a header or an edge, as its ids occur nowhere else; "
            "say which with header=True or header=False"
        )
    reading.doubt(f"{words} was read as an edge; if it is a header, say so with header=True")


def _matrix(grid: Grid, shape: layout.MatrixLayout, reading: Reading) -> Graph:
    width = int(grid.widths.max())
    columns = None
    if shape.header:
        reading.note(f"{grid.place(0)} is a header")
        columns, grid = grid.row(0), grid.take(slice(1, None))
        if shape.labels and (len(columns) != len(grid) or not columns[0]) and len(columns) == width:
            columns = columns[1:]
    size = len(columns) if columns is not None else width - shape.labels
    if size != len(grid) or not size:
        raise InputError(
            f"the table reads as a matrix, but has {len(grid):,} rows and {size:,} columns of "
            "values; complete it, or if it lists edges, name the columns with source= and target="
        )
    if (long := grid.widths > size + shape.labels).any():
        raise InputError(f"{grid.place(int(np.argmax(long)))} has too many cells; correct it")
    check_dense_size(size)
    values = to_weights(
        grid.cells(list(range(shape.labels, shape.labels + size))),
        reading,
        lambda at: f"{grid.place(at // size)}, column {at % size + shape.labels + 1}",
    )
    rows = columns
    if shape.labels:
        labels = grid.cells([0])
        rows = labels.values[labels.codes[:, 0]].tolist()
    if rows is None:
        return from_dense(values, None, reading)
    return from_labelled(values, rows, columns or rows, reading)
