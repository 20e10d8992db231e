"""Guesses about a table from its first rows: separator, titles, header, and matrix or edges."""

import re
from collections import Counter
from itertools import product
from typing import NamedTuple

from factions.errors import InputError
from factions.io.columns import named_ends, names_an_attribute, plain
from factions.io.grid import split
from factions.io.reading import Reading
from factions.io.weights import is_missing, is_number, is_weight, number

Rows = list[list[str]]

#: A table of numbers this wide is no edge list unless its columns are named.
WIDE = 5

_MOST_TITLES = 20
_NODE_WORD = re.compile(
    r"(?:first|second|other)?(?:node|vertex|id|name|user|item|person|friend|actor|gene|protein"
    r"|country|state|author|member|partner|parent|child|follower|followee|head|tail|left|right"
    r"|start|end|citing|cited|voter|candidate|regulator|source|target|from|to|var|column|col)"
    r"(?:id|name)?[12ab]?"
)
_LETTER_PAIRS = {("u", "v"), ("i", "j")}


class MatrixLayout(NamedTuple):
    header: bool
    labels: bool


def usual_width(rows: Rows) -> int:
    """The commonest number of cells, the larger on a tie. Single cells are titles or faults."""
    counts = Counter(len(row) for row in rows if len(row) > 1)
    return max(counts, key=lambda width: (counts[width], width), default=1)


def find_separator(text: bytes) -> str:
    """The first of tab, semicolon, comma and bar that splits most lines; otherwise spaces."""
    end = 0
    for _ in range(200):
        end = text.find(b"\n", end) + 1 or len(text)
        if end > 1 << 20:
            break
    tables = {}
    for mark in "\t;,| ":
        if mark == " " or mark.encode() in text[:end]:
            grid = split(text[:end], mark, partial=True)
            tables[mark] = (grid if grid.marked.all() else grid.take(~grid.marked)).sample()
    spaced = tables.pop(" ")
    for mark, rows in tables.items():
        if not rows or 2 * sum(len(row) > 1 for row in rows) < len(rows):
            if not any(map(named_ends, rows[:_MOST_TITLES])):
                continue
        regular = len({len(row) for row in spaced}) == 1
        if regular and usual_width(spaced) > usual_width(rows):
            # Tabs mixed with spaces, or spaces with decimal commas.
            numeric = slice(2, None) if mark == "," else slice(None)
            cells = [cell for row in spaced for cell in row[numeric]]
            if cells and all(is_number(cell) and cell[-1] != "," for cell in cells):
                if mark != "," or not any("," in row[0] + row[1] for row in spaced):
                    return " "
        if (
            mark == "|"
            and regular
            and all("|" in row[0].strip("|") for row in spaced)
            and usual_width(spaced) > 1
        ):
            return " "
        return mark
    return " "


def count_titles(rows: Rows, reading: Reading) -> int:
    """The number of rows above the table. A row that might be an edge is never among them."""
    width = usual_width(rows)
    for at, row in enumerate(rows[: _MOST_TITLES + 1]):
        if _names_columns(row, reading) and reading.header is not False:
            below = _ids(rows[at + 1 :])
            if not any(len(above) == len(row) and below & set(above[:2]) for above in rows[:at]):
                return at
    for at, row in enumerate(rows[: _MOST_TITLES + 1]):
        if _filled(row) > 1 and (len(row) == width or at == len(rows) - 1 or row[0] == ""):
            break
        if _filled(row) > 1 and len(row) == width - 1 and width > 3:  # R omits the corner cell.
            break
    else:
        return 0
    below = _ids(rows[at:])
    if any(below & set(row[:2]) - {""} for row in rows[:at] if not row[0].isdecimal() or row[1:]):
        return 0
    single = all(_filled(row) == 1 for row in rows[:at])
    headed = is_header(rows[at], rows[at + 1 :], reading) or not _numeric([rows[at][2:]])
    return at if single or headed else 0


def is_header(first: list[str], body: Rows, reading: Reading) -> bool:
    if reading.header is not None:
        return reading.header
    if _names_columns(first, reading):
        return True
    if len(first) < 2:
        return False
    ids = _ids(body)
    if first[0] == "" and body:  # A column of row numbers, as pandas and R write.
        return [row[0] for row in body] in (_count(0, len(body)), _count(1, len(body)))
    if ids & set(first[:2]):
        return False
    if first == _count(0, len(first)):  # The column names that pandas makes up.
        return len(body) > 2 and not any(re.search(r"^\d", name) for name in ids)
    if any(is_number(cell) or (cell and is_missing(cell)) for cell in first):
        return False
    names = tuple(plain(cell) for cell in first[:2])
    stem = names[0][:-1]
    paired = (names[0][-1:], names[1]) in (("1", f"{stem}2"), ("a", f"{stem}b"))
    return (
        any(
            cell and not is_weight(cell) and _numeric([row[at : at + 1] for row in body], 0.9)
            for at, cell in enumerate(first)
            if any(row[at:] and is_number(row[at]) for row in body)
        )
        or any(map(names_an_attribute, first[2:]))
        or names in _LETTER_PAIRS
        and not all(len(name) == 1 for name in ids)
        or (
            (all(map(_NODE_WORD.fullmatch, names)) or (paired and bool(stem)))
            and not (stem and any(plain(name).startswith(stem) for name in ids))
        )
    )


def matrix_layout(rows: Rows, n_rows: int, reading: Reading) -> MatrixLayout | None:
    """How the table is laid out if it is a matrix, or None for a list of edges."""
    if reading.format == "edges" or reading.source is not None:
        return None
    first, body = rows[0], rows[1:]
    width = max(map(len, rows))
    names = first[1:] if len(first) == width else first
    labels = [row[0] for row in body]
    numbers_inside = _numeric([row[1:] for row in body], 0.8)
    if (
        reading.header is not False
        and numbers_inside
        and len(set(labels) & set(names)) == len(labels) > 1
        and not named_ends(first[1:] if first[0] == "" else [])
        and (
            not any(map(is_number, names))
            or (
                n_rows == width and (not is_number(first[0]) or len(first) < width or width >= WIDE)
            )
        )
        and not (width < WIDE and is_number(first[-1]) and first[0] and not is_number(names[0]))
    ):
        return MatrixLayout(True, True)
    forced = reading.format == "matrix"
    if not forced and (named_ends(first) or any(map(names_an_attribute, first[2:WIDE]))):
        if n_rows < width or width < 2 * WIDE:
            return None
    if forced or (usual_width(rows) >= WIDE and numbers_inside):
        labelled = first[0] == "" or not _numeric([[label] for label in labels], 0.8)
        headed = not _numeric([first[1:]], 0.8) or n_rows == width - labelled + 1
        return MatrixLayout(headed if reading.header is None else reading.header, labelled)
    if n_rows > WIDE:
        return None
    for header, labelled in product((False, True), repeat=2):
        block = [row[labelled:] for row in rows[header:]]
        edge = (first[labelled:] if header else []) + ([r[0] for r in rows[header:]] * labelled)
        if reading.header in (None, header) and _looks_square(block):
            if edge and not any(map(is_number, edge)) and (header or len(block) > 2):
                return MatrixLayout(header, labelled)
            if not edge or (edge == _count(0, width) and len(block) > 2):
                if width > 3 or not all(re.fullmatch(r"\d+", c) for row in block for c in row[:2]):
                    return MatrixLayout(header, labelled)
                raise InputError(
                    f"these {n_rows} rows could be a matrix or a list of edges; "
                    'say which with format="matrix" or format="edges"'
                )
    return None


def _looks_square(block: Rows) -> bool:
    """A small square of numbers that has an adjacency or correlation matrix's diagonal or symmetry."""
    size = len(block)
    if size < 2 or any(len(row) != size or not all(map(is_number, row)) for row in block):
        return False
    diagonal = {number(block[at][at].replace(",", "."), ".") for at in range(size)}
    symmetric = block == [list(column) for column in zip(*block, strict=True)]
    fractional = not all(cell.isdecimal() for row in block for cell in row)
    return (
        diagonal == {0}
        or (symmetric and size > 2)
        or (diagonal == {1} and fractional and symmetric)
    )


def _names_columns(row: list[str], reading: Reading) -> bool:
    given = [name for name in (reading.source, reading.target) if not str(name or 0).isdecimal()]
    if given:
        return {plain(name) for name in given} <= set(map(plain, row))
    return named_ends(row) is not None


def _numeric(rows: Rows, share: float = 1.0) -> bool:
    cells = [cell for row in rows for cell in row[:50]]
    return sum(map(is_weight, cells)) >= share * len(cells)


def _ids(rows: Rows) -> set[str]:
    return {cell for row in rows for cell in row[:2]}


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _count(start: int, length: int) -> list[str]:
    return [str(at) for at in range(start, start + length)]
