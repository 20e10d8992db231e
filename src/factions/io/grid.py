"""Delimited text cut into cells, and cells turned into codes for their distinct values.

Table libraries do not serve here: Polars and PyArrow cannot split on runs of spaces, Polars names
no line in its errors and hangs in a forked worker, and the csv module is too slow for large files.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from factions.arrays import Array, Bools, Ints
from factions.errors import InputError
from factions.graph.build import blocks
from factions.runtime.jit import kernel

_TAB, _NEWLINE, _SPACE, _QUOTE, _HASH, _PERCENT, _ZERO = b'\t\n "#%0'
_BATCH = 1 << 16


class Cells(NamedTuple):
    """Some columns of a table: `values[codes]`, with a row of `codes` for each row."""

    values: Array
    codes: Ints


def whole_cells(numbers: Ints) -> Cells:
    """Whole numbers as codes for their distinct values, which come out in order."""
    if numbers.size and numbers.min() >= 0 and numbers.max() < 4 * numbers.size:
        used = np.zeros(int(numbers.max()) + 1, bool)
        used[numbers] = True
        return Cells(np.flatnonzero(used), (np.cumsum(used, dtype=np.int32) - 1)[numbers])
    values, codes = np.unique(numbers, return_inverse=True)
    return Cells(values, codes.reshape(numbers.shape))


@dataclass(frozen=True)
class Grid:
    """The rows of a text that hold anything, without their trailing empty cells."""

    content: Ints  #: The UTF-8 bytes of all cells, unquoted and end to end.
    offsets: Ints  #: Cell i is content[offsets[i]:offsets[i + 1]]. Cell 0 is empty.
    starts: Ints  #: The first cell of each row.
    widths: Ints
    lines: Ints  #: The line on which each row starts, from 1.
    marked: Bools  #: Rows that start with # or % and no space: a comment, or an id such as #tag.
    comments: int  #: Lines that start with # or % and a space, which are left out.

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, rows: slice | Array) -> Self:
        return replace(
            self,
            starts=self.starts[rows],
            widths=self.widths[rows],
            lines=self.lines[rows],
            marked=self.marked[rows],
        )

    def without_margin(self) -> Self:
        """A table that starts away from a sheet's first column has empty cells before every row."""
        grid = self
        while len(grid) > 1 and not any(grid.row(0)[:1]):
            if (grid.offsets[grid.starts + 1] > grid.offsets[grid.starts]).any():
                break
            grid = replace(grid, starts=grid.starts + 1, widths=grid.widths - 1)
        return grid

    def row(self, index: int) -> list[str]:
        start = self.starts[index]
        return self._text(np.arange(start, start + self.widths[index]))

    def sample(self) -> list[list[str]]:
        """The first rows: enough to guess a layout from, however wide they are."""
        count = max(30, 600 // int(self.widths[:30].max(initial=1)))
        starts, widths = self.starts[:count], self.widths[:count]
        ends = np.cumsum(widths)
        cells = self._text(np.repeat(starts + widths - ends, widths) + np.arange(widths.sum()))
        return [cells[start:end] for start, end in pairwise([0, *ends.tolist()])]

    def place(self, row: int) -> str:
        return f"line {self.lines[row]:,}"

    def cells(self, columns: list[int]) -> Cells:
        """Cells count as equal if their 96-bit hashes are: among a billion distinct values, the
        chance of any mistake is under 1e-11.
        """
        wanted = np.array(columns, np.int64)
        codes = np.empty((len(self), len(wanted)), np.int32)
        if len(self) > _BATCH and self._holds_small_numbers(wanted, codes):
            values, codes = whole_cells(codes)
            return Cells(np.fromiter(map(str, values.tolist()), object, len(values)), codes)
        firsts = np.empty(codes.size, np.int64)
        slots = np.zeros((1, 2), np.uint64)
        count = 0
        for block, cells in self._batches(wanted):
            if 3 * (count + len(cells)) > 2 * len(slots):
                slots = np.zeros((2 << (count + len(cells)).bit_length(), 2), np.uint64)
                for known in blocks(count, _BATCH):
                    spare = np.empty(_BATCH, np.int32)
                    self._encode(firsts[known], slots, firsts, known.start, spare)
            count = self._encode(cells, slots, firsts, count, codes[block].ravel())
        return Cells(np.fromiter(self._text(firsts[:count]), object, count), codes)

    def texts(self, columns: list[int]) -> Iterator[list[str]]:
        """The cells of `columns`, row after row, in batches."""
        return (self._text(cells) for _, cells in self._batches(np.array(columns, np.int64)))

    def _batches(self, columns: Ints) -> Iterator[tuple[slice, Ints]]:
        for block in blocks(len(self), max(_BATCH // len(columns), 1)):
            present = columns < self.widths[block, None]
            yield block, ((self.starts[block, None] + columns) * present).ravel()

    def _holds_small_numbers(self, columns: Ints, numbers: Ints) -> bool:
        """Numbered nodes need no hashing: each number is its own slot."""
        limit = min(4 * numbers.size, 2**31)
        for block in blocks(len(self)):
            rows = self.starts[block], self.widths[block]
            if not _parse_whole(self.content, self.offsets, *rows, columns, limit, numbers[block]):
                return False
        return True

    def _encode(self, cells: Ints, slots: Ints, firsts: Ints, count: int, codes: Ints) -> int:
        hashes = np.empty((len(cells), 2), np.uint64)
        return _encode(self.content, self.offsets, cells, hashes, slots, firsts, count, codes)

    def _text(self, cells: Ints) -> list[str]:
        size = int((self.offsets[cells + 1] - self.offsets[cells]).sum())
        joined = np.zeros(size + len(cells), np.uint8)
        _join(self.content, self.offsets, cells, joined)
        return joined.tobytes().decode().split("\0")[:-1]


def split(text: bytes, separator: str, *, partial: bool = False) -> Grid:
    """Cut UTF-8 `text` at `separator`, where a space stands for any run of spaces and tabs.

    Quoting follows RFC 4180, and spaces round a cell are dropped. A `partial` text may end inside
    a quoted cell.
    """
    data = np.frombuffer(text if text.endswith(b"\n") else text + b"\n", np.uint8)
    most_rows = most_cells = 2
    for block in blocks(len(data)):
        most_rows += int(np.count_nonzero(data[block] == _NEWLINE))
        most_cells += int(np.count_nonzero((data[block] == ord(separator)) | (data[block] < 11)))
    content = np.empty(len(data), np.uint8)
    offsets = np.zeros(most_cells, np.int64)
    starts = np.ones(most_rows, np.int64)
    lines, marked = np.empty(most_rows, np.int64), np.empty(most_rows, bool)
    at = line = rows = comments = 0
    while 0 <= at < len(data):
        stop = min(at + (1 << 24), len(data))
        at, line, rows, skipped = _split(
            data, at, stop, ord(separator), line, rows, content, offsets, starts, lines, marked
        )
        comments += skipped
    if at < 0 and not partial:
        raise InputError(f"line {line:,}: a quotation mark is never closed; close it or remove it")
    widths = np.diff(starts[: rows + 1])
    return Grid(content, offsets, starts[:rows], widths, lines[:rows], marked[:rows], comments)


@kernel
def _split(
    text: Ints,
    at: int,
    stop: int,
    separator: int,
    line: int,
    rows: int,
    content: Ints,
    offsets: Ints,
    starts: Ints,
    lines: Ints,
    marked: Bools,
) -> tuple[int, int, int, int]:
    """Add the lines that start before `stop`. Returns a position of -1 at an unclosed quote."""
    blank = _SPACE if separator == _TAB else _TAB  # Padding is a space or this.
    other_separator = _TAB if separator == _SPACE else separator
    cell = starts[rows]
    size = offsets[cell]
    comments = 0
    while at < stop:
        line += 1
        while text[at] == _SPACE or text[at] == blank:
            at += 1
        lines[rows] = line
        marked[rows] = text[at] == _HASH or text[at] == _PERCENT
        if marked[rows] and (text[at + 1] == _SPACE or text[at + 1] == _NEWLINE):
            comments += 1
            while text[at] != _NEWLINE:
                at += 1
        filled = cell
        while text[at] != _NEWLINE:
            begin = size
            quoted = False
            if text[at] == _QUOTE:
                end, breaks = at + 1, 0
                while end < len(text) and (text[end] != _QUOTE or text[end + 1] == _QUOTE):
                    content[size] = text[end]
                    size += 1
                    breaks += text[end] == _NEWLINE
                    end += 2 if text[end] == _QUOTE else 1
                if end < len(text):
                    end += 1
                    while separator != _SPACE and (text[end] == _SPACE or text[end] == blank):
                        end += 1
                    byte = text[end]
                    quoted = (byte == separator) | (byte == other_separator) | (byte == _NEWLINE)
                if quoted:
                    at, line = end, line + breaks
                elif breaks and not marked[rows]:
                    return -1, line, rows, comments
                else:  # Such as "Red" Smith: the quotation marks belong to the text.
                    size = begin
            if not quoted:
                byte = text[at]
                while (byte != separator) & (byte != other_separator) & (byte != _NEWLINE):
                    content[np.uint64(size)] = byte
                    size += 1
                    at += 1
                    byte = text[np.uint64(at)]
                while size > begin and (content[size - 1] == _SPACE or content[size - 1] == _TAB):
                    size -= 1
            cell += 1
            offsets[cell] = size
            if size > begin:
                filled = cell
            at += text[at] != _NEWLINE
            while text[at] == _SPACE or text[at] == blank:
                at += 1
        at += 1
        cell = filled
        if cell > starts[rows]:
            rows += 1
            starts[rows] = cell
    return at, line, rows, comments


@kernel
def _parse_whole(
    content: Ints,
    offsets: Ints,
    starts: Ints,
    widths: Ints,
    columns: Ints,
    limit: int,
    numbers: Ints,
) -> bool:
    """Stops at a cell that is not a number below `limit`, spelt as `str` would spell it."""
    for row in range(len(starts)):
        for at in range(len(columns)):
            if columns[at] >= widths[row]:
                return False
            begin, end = offsets[starts[row] + columns[at]], offsets[starts[row] + columns[at] + 1]
            if not 0 < end - begin <= 10 or (end - begin > 1 and content[begin] == _ZERO):
                return False
            number, digits = 0, True
            for index in range(begin, end):
                digit = int(content[np.uint64(index)]) - _ZERO
                digits &= (digit >= 0) & (digit <= 9)
                number = 10 * number + digit
            if not digits or number >= limit:
                return False
            numbers[row, at] = number
    return True


@kernel
def _encode(
    content: Ints,
    offsets: Ints,
    cells: Ints,
    hashes: Ints,
    slots: Ints,
    firsts: Ints,
    count: int,
    codes: Ints,
) -> int:
    """Look `cells` up in an open hash table, adding new ones. A slot holds 96 bits of hash and
    the code plus one. Hashing comes first so that the look-ups' cache misses can overlap.
    """
    half = np.uint64(32)
    for at in range(len(cells)):
        a, b = np.uint64(0x243F6A8885A308D3), np.uint64(0x13198A2E03707344)
        for index in range(offsets[cells[at]], offsets[cells[at] + 1]):
            byte = np.uint64(content[np.uint64(index)])
            a = (a ^ (a >> half) ^ byte) * np.uint64(0x9E3779B97F4A7C15)
            b = ((b ^ (b >> np.uint64(29))) + byte) * np.uint64(0xBF58476D1CE4E5B9)
        hashes[at, 0], hashes[at, 1] = a, b >> half << half
    mask = np.uint64(len(slots) - 1)
    for at in range(len(cells)):
        a, b = hashes[at, 0], hashes[at, 1]
        slot = (a >> half) & mask
        while slots[slot, 1] and (slots[slot, 0] != a or (slots[slot, 1] ^ b) >> half):
            slot = (slot + np.uint64(1)) & mask
        if not slots[slot, 1]:
            firsts[count] = cells[at]
            count += 1
            slots[slot, 0], slots[slot, 1] = a, b | np.uint64(count)
        codes[at] = (slots[slot, 1] ^ b) - np.uint64(1)
    return count


@kernel
def _join(content: Ints, offsets: Ints, cells: Ints, joined: Ints) -> None:
    size = 0
    for cell in cells:
        for index in range(offsets[cell], offsets[cell + 1]):
            joined[size] = content[index]
            size += 1
        size += 1
