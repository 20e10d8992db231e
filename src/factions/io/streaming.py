"""A text edge list in blocks, for readers that must never hold all of it."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import IO, Any

from factions.errors import InputError
from factions.io.delimited import parse_delimited
from factions.io.files import is_delimited
from factions.io.merge import Arcs, usable_rows
from factions.io.reading import Reading
from factions.io.source import decoding, decompressing, name_of

HEAD_CHARACTERS, BLOCK_CHARACTERS = 1 << 18, 1 << 24

#: No guess about a table looks further down than this.
_SAMPLE_ROWS = 700
_ONLY_EDGE_LISTS = (
    "only plain edge lists can be read in parts; make a graph file with factions convert"
)


def arc_blocks(path: Any, reading: Reading, share: int, shares: int) -> Iterator[Arcs]:
    """Every `shares`-th block of the file, starting from block number `share`.

    Each block is parsed below a copy of the file's head, so that the guesses about it are those
    that `read` makes about the whole. `reading` gets the head's notes and these blocks' doubts.
    """
    with open(path, "rb") as file, decompressing(file) as stream, decoding(reading.encoding):
        if not is_delimited(stream.peek(4096), name_of(path), reading):
            raise InputError(_ONLY_EDGE_LISTS)
        text = io.TextIOWrapper(stream, reading.encoding)
        head = _block(text, HEAD_CHARACTERS)
        while len(_parse(head, replace(reading)).u) < _SAMPLE_ROWS and (
            more := _block(text, len(head) + 1)
        ):
            head += more
        options = replace(reading)
        first = _parse(head, reading)
        if share == 0:
            yield first
        head_lines, passed, number = head.count("\n"), 0, 1
        while block := _block(text, BLOCK_CHARACTERS):
            if number % shares == share:
                local = replace(options)
                with _renumbering(head_lines, passed, local):
                    arcs = _parse(head + block, local)
                reading.doubts += [doubt for doubt in local.doubts if doubt not in reading.doubts]
                rows = slice(len(first.u), None)
                weights = None if arcs.weights is None else arcs.weights[rows]
                yield replace(arcs, u=arcs.u[rows], v=arcs.v[rows], weights=weights, place=None)
            passed, number = passed + block.count("\n"), number + 1


def _block(text: IO[str], size: int) -> str:
    """Whole lines, ending outside any quoted cell of up to a thousand lines."""
    block = text.read(size) + text.readline()
    if block.count('"') % 2:
        for line in islice(iter(text.readline, ""), 1000):
            block += line
            if line.count('"') % 2:
                break
    return block


def _parse(text: str, reading: Reading) -> Arcs:
    arcs = None if "\0" in text else parse_delimited(text.encode(errors="replace"), reading)
    if not isinstance(arcs, Arcs) or reading.two_mode:
        raise InputError(_ONLY_EDGE_LISTS)
    usable_rows(arcs, reading)  # Refuse a missing weight while its line is known.
    return replace(arcs, place=None)


@contextmanager
def _renumbering(head_lines: int, passed: int, reading: Reading) -> Iterator[None]:
    """Make messages count the lines that lie between the head and the block."""

    def shifted(match: re.Match[str]) -> str:
        line = int(match[1].replace(",", ""))
        return f"line {line + passed * (line > head_lines):,}"

    def renumbered(message: str) -> str:
        return re.sub(r"^line (\d+(?:,\d{3})*)", shifted, message)

    try:
        yield
    except InputError as error:
        raise InputError(renumbered(str(error))) from None
    reading.doubts = list(map(renumbered, reading.doubts))
