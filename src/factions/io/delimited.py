"""Edge lists and matrices in delimited text."""

import re

import numpy as np

from factions.arrays import Bools
from factions.errors import InputError
from factions.graph import Graph
from factions.io import layout
from factions.io.columns import named_ends
from factions.io.grid import Cells, Grid, split
from factions.io.matrix_table import WIDE, matrix_layout, read_matrix
from factions.io.merge import Arcs, merge
from factions.io.reading import Reading, shown
from factions.io.table import Table, to_arcs
from factions.io.weights import is_missing, is_number, weight_cells

_SEPARATORS = {"\t": "tabs", " ": "spaces", ",": "commas", ";": "semicolons"}
_KONECT = re.compile(rb"% ?(sym|asym|bip)[ \t]+(\w+)")
_EXCEL_HINT = re.compile(rb'"?sep=([;,|\t])"?(?=\n)')


def read_delimited(text: bytes, reading: Reading) -> Graph:
    """`text` is UTF-8, with lines that end in line feeds."""
    parsed = parse_delimited(text, reading)
    return merge(parsed, reading) if isinstance(parsed, Arcs) else parsed


def parse_delimited(text: bytes, reading: Reading) -> Arcs | Graph:
    """The rows of an edge list, or the graph of a matrix."""
    if konect := _KONECT.match(text):
        reading.two_mode |= konect[1] == b"bip"
        if konect[2] == b"unweighted" and reading.weight is None:
            reading.weight = False
    if reading.skip_rows:
        *skipped, rest = (text + b"\n").split(b"\n", reading.skip_rows)
        text = b"\n" * len(skipped) + rest  # Blank lines keep the line numbers right.
    if hint := _EXCEL_HINT.match(text):
        reading.separator, text = reading.separator or hint[1].decode(), text[hint.end() :]
    if reading.separator is None:
        reading.separator = layout.find_separator(text)
        reading.note(f"separated by {_SEPARATORS.get(reading.separator, repr(reading.separator))}")
    grid = _table_rows(split(text, reading.separator), reading)
    if not len(grid):
        return Arcs("edge list", 0, np.empty(0, object), np.empty(0, int), np.empty(0, int))
    _check_comments(text, grid, reading)
    rows = grid.sample()
    if shape := matrix_layout(rows, len(grid), reading):
        return read_matrix(grid, shape, reading)
    if layout.is_header(rows[0], rows[1:], reading):
        reading.note(f"{grid.place(0)} is a header", salient=True)
        return _edges(grid.take(slice(1, None)), rows[0], reading)
    reading.note("no header", salient=True)
    arcs = _edges(grid, _commented_header(text, grid, reading), reading)
    if reading.header is None:
        _check_first_edge(grid, arcs, reading)
    return arcs


def _table_rows(grid: Grid, reading: Reading) -> Grid:
    """Leave out comments, titles, and empty columns on the left."""
    comments = grid.comments
    if grid.marked.any():
        remarks = _remarks(grid)
        comments += int(np.count_nonzero(remarks))
        grid = grid.take(~remarks)
    if comments:
        reading.note(f"comment lines skipped: {comments:,}")
    if marked := np.count_nonzero(grid.marked):
        reading.note(f"lines that start with # or % but fit the table: {marked:,}", salient=True)
    grid = grid.without_margin()
    if len(grid) and (titles := layout.count_titles(grid.sample(), reading)):
        reading.note(f"title lines skipped: {titles:,}", salient=True)
        grid = grid.take(slice(titles, None)).without_margin()
    return grid


def _remarks(grid: Grid) -> Bools:
    """A line such as `#tag,#other` is an edge only where it looks like the other edges."""
    others = grid.take(~grid.marked).sample()
    headed = bool(others) and named_ends(others[0]) is not None
    edges = others[1:] or others[headed:]
    if edges and all(is_number(cell) for row in edges for cell in row[:2]):
        remarks = grid.marked.copy()
        remarks[0] &= headed or named_ends(grid.row(0)) is None
        return remarks
    if headed:
        above = np.arange(len(grid)) < np.argmin(grid.marked)
        too_wide = grid.widths > len(others[0])
        return grid.marked & (above | too_wide | (grid.widths < 2))
    return grid.marked & (
        (grid.widths != layout.usual_width(others or grid.sample())) | (grid.widths < 2)
    )


def _check_comments(text: bytes, grid: Grid, reading: Reading) -> None:
    """Amid the rows, a line such as `# 1,b` may be a comment, or the edge of an id with a #."""
    if not grid.comments or reading.separator == " ":
        return
    pattern = b"\n[#%] [^\n]*" + re.escape(str(reading.separator).encode()) + rb"[^\n,;\t]"
    line, start = 1, 0
    for match in re.finditer(pattern, text):
        line, start = line + text.count(b"\n", start, match.start() + 1), match.start() + 1
        if line > grid.lines[0]:
            reading.doubt(f"line {line:,} was skipped as a comment; if it is an edge, quote its id")
            return


def _commented_header(text: bytes, grid: Grid, reading: Reading) -> list[str] | None:
    """SNAP files name their columns in the last comment above the data."""
    if reading.header is False or not 1 < grid.lines[0] < 1000:
        return None
    above = text[: 1 << 16].split(b"\n")[:-1][: grid.lines[0] - 1]
    for line in above[-1:]:
        for names in split(line.lstrip(b"#% "), reading.separator or " ", partial=True).sample():
            if len(names) == grid.widths[0] and named_ends(names):
                reading.note("column names taken from a comment")
                return names
    return None


def _edges(grid: Grid, header: list[str] | None, reading: Reading) -> Arcs:
    rows = grid.sample()
    width = len(header) if header else layout.usual_width(rows)
    one_more = len(rows) > 1 and all(len(row) == width + 1 for row in rows)
    if header and one_more and layout.counting([row[0] for row in rows], 1):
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
            "correct it, put quotation marks round cells that hold the separator, "
            "or skip lines above the table with skip_rows="
        )
    if not header and width >= WIDE and reading.source is None and not reading.format:
        raise InputError(
            f"the table has {width} columns and no header; "
            "give the columns' numbers with source=, target= and weight="
        )
    sample = [[row[at] if at < len(row) else "" for row in rows] for at in range(width)]

    def cells(columns: list[int]) -> Cells:
        return grid.cells(columns) if len(columns) == 2 else weight_cells(grid, columns, reading)

    return to_arcs(Table(header, sample, cells, grid.place), reading)


def _check_first_edge(grid: Grid, arcs: Arcs, reading: Reading) -> None:
    """Two counts, or two words that occur nowhere else, might be a header after all."""
    first = grid.row(0)
    counts = [[str(nodes), str(len(grid) - 1)] for nodes in (arcs.n_nodes, arcs.n_nodes - 1)]
    if len(grid) > 10 and first in counts:
        reading.doubt(
            f"{grid.place(0)} may hold the counts of nodes and edges; skip it with header=True"
        )
    if len(grid) > 10 and first == ["0", "1", "2"]:
        weights = {cell for row in grid.sample()[1:] for cell in row[2:]}
        if all("." in cell or cell in ("1", "-1") for cell in weights):
            reading.doubt(
                f"{grid.place(0)} may be the column numbers that pandas writes; "
                "skip it with header=True"
            )
    if len(grid) < 3 or any(re.search(r"\d", cell) or is_missing(cell) for cell in first):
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
