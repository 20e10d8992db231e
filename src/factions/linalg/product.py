"""The one sparse product, fused with the three-term recurrence that its callers run."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from factions.arrays import Floats, Ints
from factions.graph import Graph
from factions.linalg.blocks import panel
from factions.runtime.jit import bare_kernel
from factions.runtime.lanes import Width, filled, load, prefetch, store
from factions.runtime.run import Run
from factions.runtime.spans import Span, row_spans

PREFETCH_DISTANCE = 24
CHUNK_ROWS = 512


class _Terms(NamedTuple):
    """The arrays of a Product, in one precision. An empty one is absent."""

    weights: Floats
    left: Floats
    diagonal: Floats
    carry: Floats
    against: Floats
    probe: Floats


class Product:
    """`out <- a * M @ x + b * x + c * diag(carry) @ out`, in one pass over the graph.

    M is `diag(left) @ (A - outer(against, probe)) + diag(diagonal)`, where A is the graph's signed
    adjacency matrix. Left out, `left` and `carry` are ones and the other terms zero.
    """

    def __init__(
        self,
        graph: Graph,
        dtype: Any = np.float64,
        *,
        left: Floats | None = None,
        diagonal: Floats | None = None,
        carry: Floats | None = None,
        against: Floats | None = None,
        probe: Floats | None = None,
    ) -> None:
        self._graph = graph
        self._spans = row_spans(graph.indptr)
        given = (graph.stored_weights, left, diagonal, carry, against, probe)
        self._terms = _Terms(
            *(np.ascontiguousarray(() if term is None else term, dtype) for term in given)
        )

    @cached_property
    def _narrow_indptr(self) -> Ints:
        """A product with one vector is bound by the bytes that it reads."""
        indptr = self._graph.indptr
        return indptr.astype(np.int32) if indptr[-1] < 2**31 else indptr

    @cached_property
    def _longest_chunk(self) -> int:
        """The most entries that CHUNK_ROWS rows of any span hold."""
        cuts = [np.arange(first, last, CHUNK_ROWS) for first, last in self._spans]
        return int(np.diff(self._graph.indptr[np.concatenate([*cuts, [-1]])]).max(initial=0))

    def __call__(
        self,
        x: Floats,
        out: Floats,
        run: Run,
        a: float = 1.0,
        b: float = 0.0,
        c: float = 0.0,
        probed: Floats | None = None,
    ) -> Floats:
        """Update `out` in place. With c = 0, what it held is not read.

        The blocks are distinct, C-contiguous, n x width and in this product's precision; widths of
        1 and multiples of 4 are fastest. `probed` is `probe @ x`, and `probe @ out` is returned,
        so that a recurrence pays no extra pass for the rank-one term.
        """
        graph, terms, every_row = self._graph, self._terms, run.gather(x)
        factors = np.array([a, b, c], x.dtype)
        pull = np.zeros(x.shape[1], x.dtype) if probed is None else probed.astype(x.dtype)
        narrow = x.shape[1] == 1 and x.dtype == np.float32
        indptr = self._narrow_indptr if narrow else graph.indptr

        def part(span: Span) -> Floats:
            sums = np.zeros(x.shape[1], x.dtype)
            rows = (*span, indptr, graph.indices, terms, factors, pull)
            if narrow:
                running = np.empty(self._longest_chunk + 1)
                running[0] = 0
                _vector_rows(*rows, every_row.ravel(), x.ravel(), out.ravel(), sums, running)
            else:
                _block_rows(*rows, every_row, x, out, sums, panel(x))
            return sums

        partial = sum(run.map(part, self._spans), np.zeros(x.shape[1]))
        return partial if probed is None else run.total(partial)


@bare_kernel
def _block_rows(
    first: int,
    last: int,
    indptr: Ints,
    indices: Ints,
    terms: _Terms,
    factors: Floats,
    pull: Floats,
    every_row: Floats,
    x: Floats,
    out: Floats,
    sums: Floats,
    width: Width,
) -> None:
    weights, left, diagonal, carry, against, probe = terms
    a, b, c = factors[0], factors[1], factors[2]
    columns, final = x.shape[1], len(indices) - 1
    for row in range(first, last):
        for column in range(0, columns, len(width)):
            value = filled(x, 0, width)
            for entry in range(indptr[row], indptr[row + 1]):
                ahead = indices[np.uint64(min(entry + PREFETCH_DISTANCE, final))]
                prefetch(every_row, ahead * columns + column)
                other = load(every_row, indices[np.uint64(entry)] * columns + column, width)
                value += weights[np.uint64(entry)] * other if len(weights) else other
            if len(against):
                value -= against[row] * load(pull, column, width)
            here = row * columns + column
            value *= a * left[row] if len(left) else a
            value += (a * diagonal[row] + b if len(diagonal) else b) * load(x, here, width)
            if c != 0:
                value += (c * carry[row] if len(carry) else c) * load(out, here, width)
            store(out, here, value)
            if len(probe):
                store(sums, column, load(sums, column, width) + probe[row] * value)


@bare_kernel
def _vector_rows(
    first: int,
    last: int,
    indptr: Ints,
    indices: Ints,
    terms: _Terms,
    factors: Floats,
    pull: Floats,
    every_row: Floats,
    x: Floats,
    out: Floats,
    sums: Floats,
    running: Floats,
) -> None:
    """One float32 vector. A loop per short row would mispredict its end every time, so rows are
    read off running sums instead, which float64 keeps exact enough."""
    weights, left, diagonal, carry, against, probe = terms
    a, b, c = factors[0], factors[1], factors[2]
    probed, pulled, final = 0.0, pull[0], np.uint64(len(indices) - 1)
    for start in range(first, last, CHUNK_ROWS):
        stop = min(start + CHUNK_ROWS, last)
        base, so_far = np.int64(indptr[start]), 0.0
        for offset in range(indptr[stop] - base):
            entry = np.uint64(base + offset)
            prefetch(every_row, indices[min(entry + np.uint64(2 * PREFETCH_DISTANCE), final)])
            other = every_row[np.uint32(indices[entry])]
            so_far += weights[entry] * other if len(weights) else other
            running[np.uint64(offset + 1)] = so_far
        before = 0.0
        for row in range(np.uint64(start), np.uint64(stop)):
            after = running[np.uint64(indptr[row + np.uint64(1)] - base)]
            value, before = np.float32(after - before), after
            if len(against):
                value -= against[row] * pulled
            value *= a * left[row] if len(left) else a
            value += (a * diagonal[row] + b if len(diagonal) else b) * x[row]
            if c != 0:
                value += (c * carry[row] if len(carry) else c) * out[row]
            out[row] = value
            if len(probe):
                probed += probe[row] * value
    sums[0] = probed
