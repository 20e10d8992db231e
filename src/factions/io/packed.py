"""Formats that a library reads whole: Matrix Market and SciPy's npz."""

import io
import re

import numpy as np

from factions.errors import InputError
from factions.graph import Graph
from factions.io.matrix import check_dense_size, from_dense, from_sparse
from factions.io.merge import Arcs, merge
from factions.io.names import check_declared, numbered
from factions.io.reading import Reading, refusing, shown
from factions.io.source import MAX_EXPANSION
from factions.io.table import two_modes


def read_npz(data: bytes, reading: Reading) -> Graph:
    from scipy.sparse import load_npz

    with refusing("SciPy sparse npz"):
        matrix = load_npz(io.BytesIO(data))
        if hasattr(matrix, "check_format"):
            matrix.check_format()
    check_declared(matrix.shape[0], MAX_EXPANSION * len(data))
    return from_sparse(matrix, reading)


def read_market(text: str, reading: Reading) -> Graph:
    """Matrix Market. The entries of a general matrix are arcs, under the merge rule."""
    from scipy.io import mminfo, mmread

    banner, _, rest = text.lstrip().partition("\n")
    words = banner.lower().split()[1:]
    # SciPy stops reading a line at the first character that it does not expect.
    if odd := re.search(r"^(?![ \t]*%).*?([^-+.\deE\s].*)", rest, re.MULTILINE):
        line = rest.count("\n", 0, odd.start()) + 2
        raise InputError(f"line {line:,}: {shown(odd[0])} is not made of numbers; correct it")
    if words[2:3] == ["integer"]:
        words[2] = "real"
    data = f"%%MatrixMarket {' '.join(words)}\n{rest}\n".encode()
    with refusing("Matrix Market"):
        height, width, entries, form, field, symmetry = mminfo(io.BytesIO(data))
        names = numbered(max(height, width), len(data))
        if field == "complex" or symmetry not in ("general", "symmetric"):
            raise InputError(f"a {field} {symmetry} matrix is no graph; give a real symmetric one")
        if height != width and not (reading.two_mode and form == "coordinate"):
            raise InputError(
                f"the matrix is {height:,} by {width:,}, not square; "
                "if it joins two kinds of node, read it with two_mode=True"
            )
        if entries > 2 * len(data):
            raise InputError(f"the header declares {entries:,} entries, but the file is cut short")
        if form == "array":
            check_dense_size(height)
            listed = len(re.sub(r"(?m)^[ \t]*%.*", "", rest).split()) - 2
            if listed < (entries if symmetry == "general" else height * (height + 1) // 2):
                raise InputError(f"the file is cut short after {listed:,} values; copy it again")
            return from_dense(
                mmread(io.BytesIO(data)) if height else np.zeros((0, 0)), names, reading
            )
        # Read as general, a symmetric file gives each stored entry once.
        matrix = mmread(
            io.BytesIO(data.replace(b"symmetric", b"general", symmetry != "general")),
            spmatrix=False,
        )
    u, v = matrix.coords
    if reading.two_mode:
        names, u, v = two_modes(names, u, v, reading)
    weights = None if field == "pattern" else matrix.data.astype(np.float64)
    graph = merge(Arcs("Matrix Market", len(names), names, u, v, weights), reading)
    mirrored = graph.provenance.merge != "sum" and graph.provenance.merged >= graph.n_edges
    if symmetry == "general" and not (mirrored or reading.two_mode or reading.merge != "auto"):
        reading.doubt("the matrix is not symmetric, so its entries were merged as arcs")
    return graph
