"""Massoulié's matrix of self-avoiding path counts, applied without being built."""

import math
from functools import cached_property

import numpy as np

from factions.arrays import Floats, Ints
from factions.errors import InputError, whole_number
from factions.graph import Graph
from factions.linalg.cycles import Cycles, CycleSearch
from factions.linalg.lassos import Lassos
from factions.linalg.operator import Operator
from factions.linalg.walks import LONGEST, Budget, Trail, WalkCounts, check_range
from factions.runtime.jit import kernel
from factions.runtime.run import Run
from factions.runtime.spans import even_spans

#: On graphs up to this size, where nearly all walks revisit a node, the paths are listed instead.
LISTED_NODES = 256
MOST_ENTRIES = 3e7  # About 0.5 GB.
CHEAP_ENTRIES = 6e6  # Enough for length 12 at mean degree 3.
LISTING_DISCOUNT = 8  # Listing runs in cache, so its steps are this much cheaper.
LONGEST_SUGGESTED = 10  # A refusal tries out the length that it names, which must be quick.
COLUMNS_AT_ONCE = 16


class SelfAvoiding(Operator):
    """B[i, j] is the sum, over the paths of `length` edges from i to j that visit no node twice,
    of the product of their signed weights. It is n x n, symmetric and not normalised.

    With no `length`, it takes the longest useful one that the graph's cycles allow cheaply: the
    first at which the mean node has n walks, and at most 12. A length past the limits on time or
    memory raises InputError, which names one that works.
    """

    length: int

    def __init__(self, graph: Graph, length: int | None, run: Run) -> None:
        self.size = graph.n_nodes
        planner = _Planner(graph, run)
        if length is None:
            self.length, self._route = planner.longest_cheap(planner.useful_length)
        else:
            self.length = whole_number("length", length, 1, LONGEST)
            route = planner.route(self.length, planner.limit)
            if route is None:
                start = min(self.length - 1, planner.useful_length + 1, LONGEST_SUGGESTED)
                works = planner.longest_cheap(start)[0]
                raise InputError(
                    f"length {self.length} is too long for this graph, which has too many short "
                    f"cycles to count such paths exactly; use length {works}"
                )
            self._route = route
        check_range(graph, self.length)
        # Walks cancel to give paths, which float32 can bear only while it counts them exactly.
        self._needs_double = planner.counts.most_from_a_node(self.length) > 2**24

    def apply(self, block: Floats, run: Run) -> Floats:
        if not isinstance(self._route, Lassos):
            return (self._route @ block).astype(block.dtype, copy=False)
        precision = np.float64 if self._needs_double else block.dtype
        columns = [
            self._route.apply(np.ascontiguousarray(block[:, first:last], precision), run)
            for first, last in even_spans(block.shape[1], COLUMNS_AT_ONCE)
        ]
        whole = columns[0] if len(columns) == 1 else np.hstack(columns)
        return whole.astype(block.dtype, copy=False)


class _Planner:
    """Finds an exact way to apply the matrix within a budget: the matrix itself, or lassos."""

    def __init__(self, graph: Graph, run: Run) -> None:
        self.graph, self.run, self.counts = graph, run, WalkCounts(graph, run)
        self.limit = Budget(2e8 + 200 * graph.n_edges, MOST_ENTRIES)
        self.cheap = Budget(1e7 + 100 * graph.n_edges, min(2e6 + 20 * graph.n_edges, CHEAP_ENTRIES))

    @property
    def useful_length(self) -> int:
        return self.counts.length_to_reach(self.graph.n_nodes)

    def longest_cheap(self, length: int) -> tuple[int, Floats | Lassos]:
        while (route := self.route(length, self.cheap)) is None:
            length -= 1
        return length, route

    def route(self, length: int, budget: Budget) -> Floats | Lassos | None:
        """Lengths 1 and 2 close no cycle, and always succeed."""
        graph, n = self.graph, self.graph.n_nodes
        if n <= LISTED_NODES and self._listing_steps(length) <= LISTING_DISCOUNT * budget.steps:
            return _list_paths(graph, length, self.run)
        if length < 3:
            return Lassos.of(graph, length, Cycles([], np.zeros(n)), budget)
        if self._is_hopeless(length, budget):
            return None
        cycles = self._search.up_to(length, budget, self.run)
        lassos = cycles and Lassos.of(graph, length, cycles, budget)
        return lassos if lassos and self._keeps_digits(lassos, length) else None

    @cached_property
    def _search(self) -> CycleSearch:
        return CycleSearch(self.graph)

    def _listing_steps(self, length: int) -> float:
        """An upper bound: the paths of each shorter length, times the edges at their ends."""
        n, widest = self.graph.n_nodes, int(self.graph.degrees.max(initial=0))
        return sum(
            min(self.counts.total(size), math.perm(n, size) * widest)
            for size in range(1, length + 1)
        )

    def _is_hopeless(self, length: int, budget: Budget) -> bool:
        """The quick estimate. A random graph has about length * walks / n stems, and a clustered
        one more. It does not hold for a forest, which joins each pair of nodes at most once."""
        n = self.graph.n_nodes
        return any(
            self.counts.total(size) > max(n * n, 2 * budget.entries * n / size)
            for size in range(4, length + 1)
        )

    def _keeps_digits(self, lassos: Lassos, length: int) -> bool:
        """Walks round a cycle of very heavy edges can dwarf the paths that remain without them."""
        if lassos.walks.signs_only:
            return True
        check_range(self.graph, length)
        probe = np.random.default_rng(0).random((self.graph.n_nodes, 1))
        walks, paths = lassos.walks.apply(probe, length, self.run), lassos.apply(probe, self.run)
        typical = np.median(np.abs(self.graph.weights)) ** length  # In case no path is that long.
        return bool(np.abs(walks).max() <= 1e7 * max(np.abs(paths).max(), typical))


def _list_paths(graph: Graph, length: int, run: Run) -> Floats:
    n = graph.n_nodes
    matrix = np.zeros((n, n))

    def fill(source: int) -> None:
        scratch = (Trail.of(length), np.zeros(n, np.bool_))
        _add_paths(source, graph.indptr, graph.indices, graph.weights, *scratch, matrix[source])

    run.map(fill, range(n if length < n else 0))
    return matrix


@kernel
def _add_paths(
    source: int,
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    trail: Trail,
    taken: Ints,
    row: Floats,
) -> None:
    path, next_entry, product = trail
    top = 0
    path[0], next_entry[0], product[0], taken[source] = source, indptr[source], 1.0, True
    while top >= 0:
        node, entry = path[top], next_entry[top]
        if top == len(path) - 1:
            for final in range(entry, indptr[node + 1]):
                row[indices[final]] += (
                    0.0 if taken[indices[final]] else product[top] * weights[final]
                )
            entry = indptr[node + 1]
        next_entry[top] = entry + 1
        if entry == indptr[node + 1]:
            taken[node] = False
            top -= 1
        elif not taken[indices[entry]]:
            top += 1
            path[top], product[top] = indices[entry], product[top - 1] * weights[entry]
            next_entry[top], taken[path[top]] = indptr[path[top]], True
