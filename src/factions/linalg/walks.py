"""Sums over non-backtracking walks, on which the path and distance matrices are built."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from factions.arrays import Floats, Ints
from factions.errors import InputError
from factions.graph import Graph
from factions.graph.twins import twins
from factions.linalg.blocks import panel
from factions.linalg.product import Product
from factions.runtime.jit import kernel
from factions.runtime.lanes import Width, filled, load, store
from factions.runtime.run import Run
from factions.runtime.spans import row_spans

LONGEST = 100
#: Past this, a longer default gains less than 0.01 of overlap even close to the threshold.
LONGEST_DEFAULT = 12


class Budget(NamedTuple):
    steps: float  #: edges looked at
    entries: float  #: numbers kept


class Trail(NamedTuple):
    """The stack of a depth-first search, with a place for each node of the current path."""

    path: Ints
    next_entry: Ints
    product: Floats  #: of the weights so far

    @classmethod
    def of(cls, length: int) -> Self:
        return cls(np.empty(length, np.int64), np.empty(length, np.int64), np.empty(length))


class Walks:
    """P_r @ x for r = 0, 1, 2 and on, where P_r[i, j] adds up the products of the weights along
    the non-backtracking walks of r edges from i to j.

    `watched` lists edges (u, v) as two columns. Beside P_r @ x come their tails: the part of row u
    from walks that do not start towards v, and likewise for v. Step r gives the first `needed[r]`.
    """

    def __init__(
        self, graph: Graph, watched: Ints | None = None, needed: Ints | None = None
    ) -> None:
        self.graph = graph
        self._watched = np.empty((0, 2), np.int32) if watched is None else watched
        self._needed = [] if needed is None else needed.tolist()
        self.signs_only = graph.stored_weights is None or bool((abs(graph.weights) == 1).all())
        self._entries = None
        if graph.stored_weights is not None:
            self._entries = entries(graph, self._watched, self._watched[:, ::-1])
        if self.signs_only:
            self._carry = graph.degrees - 1
            self._products: dict[np.dtype, Product] = {}
        else:
            self._twins = twins(graph)

    def steps(self, block: Floats, run: Run) -> Iterator[tuple[Floats, Floats]]:
        """Each step's sums and tails. The sums are overwritten by later steps."""
        return self._by_nodes(block, run) if self.signs_only else self._by_edges(block, run)

    def apply(self, block: Floats, length: int, run: Run) -> Floats:
        return next(islice(self.steps(block, run), length, None))[0]

    def _count(self, step: int) -> int:
        return self._needed[step] if step < len(self._needed) else 0

    def _by_nodes(self, block: Floats, run: Run) -> Iterator[tuple[Floats, Floats]]:
        """P_r = A P_(r-1) - (D - I) P_(r-2), less I at r = 2."""
        if block.dtype not in self._products:
            self._products[block.dtype] = Product(self.graph, block.dtype, carry=self._carry)
        product = self._products[block.dtype]
        current, previous = block.copy(), np.empty_like(block)
        tails = current.take(self._watched, axis=0)
        for step in range(1, LONGEST + 2):
            yield current, tails
            product(current, previous, run, c=0 if step == 1 else -1)
            current, previous = previous, current
            if step == 2:
                current -= block
            returning = tails[: self._count(step), ::-1]
            if self._entries is not None:
                signs = self.graph.weights[self._entries[: len(returning), :, None]]
                returning = returning * signs.astype(block.dtype)
            tails = current.take(self._watched[: len(returning)], axis=0) - returning

    def _by_edges(self, block: Floats, run: Run) -> Iterator[tuple[Floats, Floats]]:
        """Keep the tail of every edge. A recurrence on nodes would add and then subtract each
        weight's r-th power, and lose all digits to one heavy edge."""
        graph, spans = self.graph, row_spans(self.graph.indptr)
        assert self._entries is not None
        sums = block.astype(np.float64)
        tails = np.repeat(sums, graph.degrees, axis=0)
        spare = np.empty_like(tails)
        for step in range(LONGEST + 1):
            yield sums, tails[self._entries[: self._count(step)]]
            state = (graph.indptr, self._twins, graph.weights, tails, spare, sums, panel(sums))
            run.map(lambda span, state=state: _extend(*span, *state), spans)  # type: ignore[misc]
            tails, spare = spare, tails


@kernel
def _extend(
    first: int,
    last: int,
    indptr: Ints,
    twin: Ints,
    weights: Floats,
    old: Floats,
    new: Floats,
    sums: Floats,
    width: Width,
) -> None:
    """An edge's new tail adds up what the node's other edges bring: those before it and after."""
    columns = sums.shape[1]
    for node in range(first, last):
        for column in range(0, columns, len(width)):
            before = after = filled(sums, 0, width)
            for entry in range(indptr[node], indptr[node + 1]):
                store(new, entry * columns + column, before)
                before += weights[entry] * load(old, twin[entry] * columns + column, width)
            for entry in range(indptr[node + 1] - 1, indptr[node] - 1, -1):
                here = entry * columns + column
                store(new, here, load(new, here, width) + after)
                after += weights[entry] * load(old, twin[entry] * columns + column, width)
            store(sums, node * columns + column, before)


def entries(graph: Graph, u: Ints, v: Ints) -> Ints:
    """Where the edges (u, v) lie in `graph.indices`."""
    keys = graph.rows().astype(np.int64) * graph.n_nodes + graph.indices
    return np.searchsorted(keys, u.astype(np.int64) * graph.n_nodes + v)


class WalkCounts:
    """How many non-backtracking walks a graph has, whatever their weights. They are counted on
    demand, and bound the cost of everything that follows paths."""

    def __init__(self, graph: Graph, run: Run) -> None:
        self._graph = graph
        self._steps = Walks(graph.with_weights(None)).steps(np.ones((graph.n_nodes, 1)), run)
        self._counts: list[tuple[float, float]] = []

    def _at(self, length: int) -> tuple[float, float]:
        while len(self._counts) <= length:
            from_each = next(self._steps)[0]
            self._counts.append((float(from_each.sum()), float(from_each.max(initial=0))))
        return self._counts[length]

    def total(self, length: int) -> float:
        return self._at(length)[0]

    def most_from_a_node(self, length: int) -> float:
        return self._at(length)[1]

    def length_to_reach(self, reach: float) -> int:
        """The first length at which the mean node has `reach` walks, or else the one with most."""
        lengths = range(1, LONGEST_DEFAULT + 1)
        enough = (size for size in lengths if self.total(size) >= reach * self._graph.n_nodes)
        return next(enough, None) or max(lengths, key=self.total)


def check_range(graph: Graph, length: int) -> None:
    """Refuse weights whose products along a path would overflow, or all vanish."""
    if graph.stored_weights is None or not graph.n_edges:
        return
    heaviest = float(np.abs(graph.stored_weights).max())
    if abs(math.log10(heaviest)) * length > 280:
        raise InputError(
            f"products of {length} weights near {heaviest:.0e} do not fit in floating point; "
            "rescale the weights or shorten length"
        )
