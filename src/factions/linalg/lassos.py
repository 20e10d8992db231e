"""Paths as non-backtracking walks, less the walks that revisit a node.

Such a walk splits in one way at its first revisit: a stem, which is a path to a cycle that it does
not otherwise touch; once round the cycle; and a non-backtracking tail. Stems are listed. Tails are
not: their sums fall out of the walk recurrence. A sparse random graph has few short cycles
whatever its size, so the list stays short.
"""

from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from factions.arrays import Floats, Ints
from factions.graph import Graph
from factions.linalg.blocks import panel
from factions.linalg.cycles import Cycles
from factions.linalg.walks import Budget, Trail, Walks, entries
from factions.runtime.jit import kernel
from factions.runtime.lanes import Width, load, store
from factions.runtime.run import Run
from factions.runtime.spans import even_spans


class _Stems(NamedTuple):
    start: Ints  #: the node where the walk begins
    tail: Ints  #: the row of the stacked tails that ends it
    weight: Floats  #: of the stem and the cycle together


class _Knots(NamedTuple):
    """Each node of each cycle, where a stem and a tail may be tied on. Short cycles come first."""

    node: Ints
    first: Ints  #: the first knot of its cycle
    size: Ints  #: of its cycle
    weight: Floats  #: of its cycle


class Lassos:
    def __init__(
        self, walks: Walks, length: int, preceding: Ints, stems: _Stems, loops: Floats
    ) -> None:
        self.walks, self._length, self._preceding, self._stems = walks, length, preceding, stems
        self._looped = np.flatnonzero(loops)
        self._loops = loops[self._looped, None]

    @classmethod
    def of(cls, graph: Graph, length: int, cycles: Cycles, budget: Budget) -> Self | None:
        """List the stems of `cycles`, or return None if they cost more than `budget`."""
        shorter = cycles.shorter or [np.empty((0, 3), np.int32)]
        sizes = np.concatenate([np.full(len(rows), rows.shape[1]) for rows in shorter])
        firsts = np.cumsum(sizes) - sizes
        node = np.concatenate([rows.ravel() for rows in shorter])
        following = np.concatenate([np.roll(rows, -1, axis=1).ravel() for rows in shorter])
        weights = np.ones(len(sizes))
        if graph.stored_weights is not None and len(sizes):
            weights = np.multiply.reduceat(graph.weights[entries(graph, node, following)], firsts)
        knots = _Knots(node, *(np.repeat(values, sizes) for values in (firsts, sizes, weights)))
        needed = np.searchsorted(knots.size, length - np.arange(length), side="right")
        stems = _list_stems(graph, knots, np.cumsum(needed) - needed, budget)
        if stems is None:
            return None
        preceding = np.arange(len(node)) - 1
        preceding[firsts] += sizes
        walks = Walks(graph, np.column_stack([node, following]), needed)
        return cls(walks, length, preceding, stems, 2 * cycles.longest)

    def apply(self, block: Floats, run: Run) -> Floats:
        stacked = []
        for sums, tails in islice(self.walks.steps(block, run), self._length + 1):  # noqa: B007
            # A walk goes round either way, and so may not leave by one or the other cycle edge.
            stacked.append(tails[:, 0] + tails[:, 1].take(self._preceding[: len(tails)], axis=0))
        sums[self._looped] -= self._loops * block[self._looped]
        _subtract(self._stems, np.concatenate(stacked), sums, panel(sums))
        return sums


@kernel
def _subtract(stems: _Stems, tails: Floats, sums: Floats, width: Width) -> None:
    start, tail, weight = stems
    columns = sums.shape[1]
    for stem in range(len(start)):
        for column in range(0, columns, len(width)):
            here = start[stem] * columns + column
            lost = weight[stem] * load(tails, tail[stem] * columns + column, width)
            store(sums, here, load(sums, here, width) - lost)


def _list_stems(graph: Graph, knots: _Knots, offsets: Ints, budget: Budget) -> _Stems | None:
    weights = np.empty(0) if graph.stored_weights is None else graph.stored_weights
    trail, taken = Trail.of(len(offsets)), np.zeros(graph.n_nodes, np.bool_)

    def follow(room: int) -> tuple[_Stems, int | None]:
        stems = _Stems(np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room))
        arrays = (graph.indptr, graph.indices, weights, knots, offsets, trail, taken, stems)
        spent = np.zeros(2, np.int64)
        for first, last in even_spans(len(knots.node), 1 << 16):
            if not _follow(first, last, *arrays, spent, budget):
                return stems, None
        return stems, int(spent[1])

    count = follow(0)[1]
    return None if count is None else follow(count)[0]


@kernel
def _follow(
    first: int,
    last: int,
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    knots: _Knots,
    offsets: Ints,
    trail: Trail,
    taken: Ints,
    stems: _Stems,
    spent: Ints,
    limit: Budget,
) -> bool:
    """List the paths that lead away from each knot, or only count them if `stems` has no room.

    Returns false once the steps or the stems in `spent` pass their `limit`.
    """
    start, tail, weight = stems
    path, next_entry, product = trail
    steps, count = spent[0], spent[1]
    for knot in range(first, last):
        cycle = range(knots.first[knot], knots.first[knot] + knots.size[knot])
        for member in cycle:
            taken[knots.node[member]] = True
        spare = len(offsets) - knots.size[knot]  # Edges that the stem and the tail share out.
        top, other, reached = -1, knots.node[knot], knots.weight[knot]
        while True:
            if len(start):
                start[count], tail[count] = other, offsets[spare - top - 1] + knot
                weight[count] = reached
            count += 1
            if steps > limit.steps or count > limit.entries:
                return False
            if top + 1 < spare:
                top += 1
                path[top], next_entry[top], product[top] = other, indptr[other], reached
                taken[other] = True
            while top >= 0:
                steps += 1
                entry = next_entry[top]
                next_entry[top] += 1
                if entry == indptr[path[top] + 1]:
                    taken[path[top]] = False
                    top -= 1
                elif not taken[indices[entry]]:
                    other = indices[entry]
                    reached = product[top] * weights[entry] if len(weights) else product[top]
                    break
            if top < 0:
                break
        for member in cycle:
            taken[knots.node[member]] = False
    spent[0], spent[1] = steps, count
    return True
