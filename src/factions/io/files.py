"""Tell a file's format from its content and name, and hand it to its reader."""

import os
import re
from pathlib import PurePath
from typing import Any, NoReturn

from factions.errors import InputError
from factions.graph import Graph
from factions.io import lists, mapped, objects, packed
from factions.io.delimited import read_delimited
from factions.io.merge import merge
from factions.io.names import inspect
from factions.io.parquet import read_parquet
from factions.io.reading import Reading
from factions.io.source import archive_members, decode, load, name_of, naming
from factions.io.workbook import read_workbook

_BY_SUFFIX = {
    ".gexf": "gexf",
    ".gml": "gml",
    ".graph": "metis",
    ".graphml": "graphml",
    ".metis": "metis",
    ".mtx": "mtx",
    ".npz": "npz",
    ".parquet": "parquet",
    ".sif": "sif",
    ".xlsx": "xlsx",
}
_BY_TEXT = {
    "mtx": r"\s*%+MatrixMarket",
    "pajek": r"(?:\s*%[^\n]*\n)*\s*\*(?:vertices|network)\b",
    "gml": r"(?:\s*(?:#|creator\b|version\b)[^\n]*\n)*\s*graph\s*\[",
    "networkx": rf"(?:#[^\n]*\n)*{objects.NETWORKX_LINE}",
}
_UNSUPPORTED = {
    "UCINET DL": r"\s*dl(?:\s+n\s*=|\s*\n\s*n\s*=)",
    "JSON": r'\s*(?:\{\s*"[^\n]*"\s*:|\[\s*[\[{])',
    "Graphviz DOT": r"\s*(?:strict\s+)?(?:di)?graph\b[^\n,]*\{",
    "HTML or XML": r"\s*<(?:\?xml|!doctype|html)",
}
# Some of these would pass for edge lists, and give another graph.
_UNSUPPORTED_SUFFIXES = (
    ".adjlist",
    ".lgl",
    ".g6",
    ".s6",
    ".npy",
    ".mat",
    ".pickle",
    ".pkl",
    ".rds",
)
_LINE_READERS = {"pajek": lists.read_pajek, "metis": lists.read_metis, "sif": lists.read_sif}
_BINARY_READERS = {"xlsx": read_workbook, "parquet": read_parquet, "npz": packed.read_npz}


def read_file(source: Any, reading: Reading) -> Graph:
    """Read a path, an open file or "-"."""
    with naming(source):
        if isinstance(source, str | os.PathLike) and mapped.is_graph_file(source):
            reading.refuse_options("a graph file")
            return mapped.GraphFile(source).graph()
        graph = _parse(load(source, reading.encoding), name_of(source), reading)
    inspect(graph.nodes, reading)
    return graph


def is_delimited(start: bytes, name: str, reading: Reading) -> bool:
    """Would a file that starts so be read as delimited text?"""
    head = start.decode(reading.encoding, errors="replace").replace("\r\n", "\n")
    binary = start.startswith(b"PK\x03\x04") or _binary_format(start)
    return not (binary or _given_format(name, reading) or _text_format(head))


def _parse(data: bytes, name: str, reading: Reading) -> Graph:
    """What the content shows outranks the file's name."""
    kind = _binary_format(data)
    given = _given_format(name, reading)
    if (kind or given) in _BINARY_READERS:
        return _BINARY_READERS[str(kind or given)](data, reading)
    if kind is not None:
        return merge(objects.read_exchange(kind, data, reading), reading)
    text = decode(data, reading.encoding)
    kind = given if reading.format and given else _text_format(text[:20_000]) or given
    if kind in _LINE_READERS:
        return merge(_LINE_READERS[kind](text, reading), reading)
    if kind == "mtx":
        return packed.read_market(text, reading)
    if kind is not None:
        content = text if kind in ("gml", "networkx") else data
        return merge(objects.read_exchange(kind, content, reading), reading)
    data = text.encode(errors="replace")
    del text
    return read_delimited(data, reading)


def _given_format(name: str, reading: Reading) -> str | None:
    """The format that the options or else the file's name give; None for delimited text."""
    if reading.format is not None:
        return None if reading.format in ("edges", "matrix") else reading.format
    suffix = PurePath(re.sub(r"\.(gz|bz2|xz)$", "", name.lower())).suffix
    if suffix in _UNSUPPORTED_SUFFIXES:
        _refuse(f"the {suffix} format")
    return _BY_SUFFIX.get(suffix)


def _binary_format(data: bytes) -> str | None:
    if data.startswith(mapped.MAGIC):
        raise InputError("a graph file is mapped into memory; give its path, uncompressed")
    if data.startswith(b"PAR1") and b"\0" in data:
        return "parquet"
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        return "xlsx"
    if data.startswith(b"PK\x03\x04"):
        members = archive_members(data)
        if "format.npy" in members:
            return "npz"
        if "[Content_Types].xml" in members or "content.xml" in members:
            return "xlsx"
        raise InputError("this archive is no workbook or SciPy sparse matrix; unpack it first")
    if re.match(rb"(\xef\xbb\xbf)?\s*<", data) and (
        root := re.search(rb"<(graphml|gexf)\b", data[:20_000])
    ):
        return root[1].decode()
    return None


def _text_format(head: str) -> str | None:
    for title, pattern in _UNSUPPORTED.items():
        if re.match(pattern, head, re.IGNORECASE):
            _refuse(title)
    return next((k for k, start in _BY_TEXT.items() if re.match(start, head, re.IGNORECASE)), None)


def _refuse(title: str) -> NoReturn:
    raise InputError(f"{title} is not supported; export an edge list, GraphML or Pajek")
