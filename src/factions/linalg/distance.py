"""The matrix of pairs at a given distance, from the closing conjecture of Massoulié's paper."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from factions.arrays import Floats, Ints
from factions.errors import InputError, whole_number
from factions.graph import Graph
from factions.linalg.operator import Operator
from factions.linalg.product import Product
from factions.linalg.shells import excess_rows, sphere_rows
from factions.linalg.walks import LONGEST, Budget, WalkCounts, Walks, check_range
from factions.runtime.run import Run

LIMIT = Budget(steps=8e9, entries=6e7)  # About half a minute of one core, and 1.5 GB.
CHEAP = Budget(steps=5e8, entries=1e7)
SAMPLED_ROWS = 256
STEPS_PER_CALL = 2e7
STEPS_PER_ENTRY = 20  # What applying an entry costs over a whole eigensolve.
MOST_WALKS_FROM_A_NODE = 1e7


class Distance(Operator):
    """D[i, j] is 0 unless the shortest path from i to j has `length` edges. Then it is 1, or with
    signs and weights, the mean over those shortest paths of the product of their signed weights.
    It is n x n, symmetric and not normalised, and on a tree it equals the matrix of paths.

    Where most walks are the only shortest path between their ends, it is applied as the
    non-backtracking walks less a stored difference. Otherwise it is stored whole.

    With no `length`, it takes the longest that is cheap and gives the mean node fewer than
    n^(2/3) walks. Beyond that the spheres run short of nodes, which bends the spectrum more than
    faint groups do. A length past the limits on time or memory raises InputError, which names one
    that works.
    """

    length: int

    def __init__(self, graph: Graph, length: int | None, run: Run) -> None:
        self.size = graph.n_nodes
        counts = WalkCounts(graph, run)
        if length is None:
            useful = counts.length_to_reach(self.size ** (2 / 3)) - 1
            length = _longest(graph, counts, useful, CHEAP)
        self.length = whole_number("length", length, 1, LONGEST)
        check_range(graph, self.length)
        self._walks, self._stored = Walks(graph), None
        self._from_walks = self.length == 1
        if self.length > 1:
            plan = _plan(graph, counts, self.length, LIMIT)
            self._stored = plan and _build(plan, self.size, run)
            if plan is None or self._stored is None:
                works = _longest(graph, counts, self.length - 1, CHEAP)
                raise InputError(
                    f"length {self.length} is too long for this graph, where finding the pairs at "
                    f"that distance would take too much time or memory; use length {works}"
                )
            self._from_walks = plan.subtracts
        self._products: dict[np.dtype, Product] = {}

    def apply(self, block: Floats, run: Run) -> Floats:
        if self._from_walks:
            image = self._walks.apply(block, self.length, run).astype(block.dtype, copy=False)
        else:
            image = np.zeros_like(block)
        if self._stored is not None:
            if block.dtype not in self._products:
                self._products[block.dtype] = Product(self._stored, block.dtype)
            self._products[block.dtype](block, image, run, a=-1 if self._from_walks else 1, c=1)
        return image


class _Rows(NamedTuple):
    sizes: Ints  #: of the rows that were finished
    columns: Ints
    values: Floats
    steps: int


class _Plan(NamedTuple):
    rows: Callable[[Ints, float], _Rows]  #: of some sources, stopping after so many steps
    subtracts: bool
    cost: Budget  #: estimated for the whole graph


def _longest(graph: Graph, counts: WalkCounts, most: int, budget: Budget) -> int:
    length = 1
    while length < most and _plan(graph, counts, length + 1, budget):
        length += 1
    return length


def _plan(graph: Graph, counts: WalkCounts, length: int, budget: Budget) -> _Plan | None:
    """The cheaper way to build the matrix within `budget`, judged from a sample of its rows."""
    n = graph.n_nodes
    sample = np.random.default_rng(0).choice(n, min(n, SAMPLED_ROWS), replace=False)
    scale = max(n / SAMPLED_ROWS, 1)
    plans = []
    for subtracts in (False, True):
        room = n
        if subtracts:
            room = int(sum(counts.most_from_a_node(size) for size in range(length + 1)))
            walks = sum(counts.total(size) for size in range(length + 1))
            if room > MOST_WALKS_FROM_A_NODE or walks > min(budget.steps, n * n):
                continue
        rows = _row_maker(graph, length, excess_rows if subtracts else sphere_rows, room)
        made = _rows_within(rows, sample, Budget(budget.steps / scale, budget.entries / scale))
        if made is not None:
            steps, entries = sum(p.steps for p in made), sum(len(p.columns) for p in made)
            plans.append(_Plan(rows, subtracts, Budget(scale * steps, scale * entries)))
    return min(plans, key=lambda p: p.cost.steps + STEPS_PER_ENTRY * p.cost.entries, default=None)


def _row_maker(
    graph: Graph, length: int, fill: Callable[..., tuple[int, int, int]], room: int
) -> Callable[[Ints, float], _Rows]:
    n = graph.n_nodes
    weights = np.empty(0) if graph.stored_weights is None else graph.stored_weights

    def rows(sources: Ints, most_steps: float) -> _Rows:
        scratch = (np.zeros(n, np.int8), np.empty((n, 2)), np.empty((room, 2), np.int32))
        sizes, capacity = np.empty(len(sources), np.int64), n + min(n * n, 1 << 20)
        columns, values = np.empty(capacity, np.int32), np.empty(capacity)
        arrays = (graph.indptr, graph.indices, weights, *scratch, np.empty(room))
        done, count, steps = fill(sources, length, *arrays, most_steps, sizes, columns, values)
        return _Rows(sizes[:done], columns[:count].copy(), values[:count].copy(), steps)

    return rows


def _rows_within(
    rows: Callable[[Ints, float], _Rows], sources: Ints, budget: Budget
) -> list[_Rows] | None:
    made = []
    while len(sources):
        made.append(part := rows(sources, min(budget.steps, STEPS_PER_CALL)))
        budget = Budget(budget.steps - part.steps, budget.entries - len(part.columns))
        if min(budget) < 0:
            return None
        sources = sources[len(part.sizes) :]
    return made


def _build(plan: _Plan, n: int, run: Run) -> Graph | None:
    """All rows, or None if the sample missed a few that take the matrix far past the limit."""
    entries: list[int] = []

    def build(sources: Ints) -> list[_Rows] | None:
        run.report(f"distances: {sources[0] / n:.0%}")
        made = _rows_within(plan.rows, sources, Budget(np.inf, 1.5 * LIMIT.entries - sum(entries)))
        entries.append(
            int(2 * LIMIT.entries) if made is None else sum(len(p.columns) for p in made)
        )
        return made

    batches = np.array_split(np.arange(n), min(1 + int(plan.cost.steps / STEPS_PER_CALL), n + 1))
    made = run.map(build, filter(len, batches))
    if sum(entries) > 1.5 * LIMIT.entries:
        return None
    nothing = _Rows(np.zeros(1, np.int64), np.empty(0, np.int32), np.empty(0), 0)
    parts = [nothing] + [part for batch in made for part in batch or ()]
    sizes, columns, values = (np.concatenate([part[field] for part in parts]) for field in range(3))
    # The product needs only compressed rows, so a Graph serves to hold this matrix.
    return Graph(np.cumsum(sizes), columns, None if (values == 1).all() else values)
