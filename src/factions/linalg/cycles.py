"""Every cycle up to a given length.

A cycle is found from its node of highest degree, among the nodes that rank below that one, so a
hub is searched once and then gone. Each search goes out only half the length, and meets itself.
"""

import threading
from typing import NamedTuple

import numpy as np

from factions.arrays import Floats, Ints
from factions.graph import Graph
from factions.graph.build import from_edges
from factions.linalg.walks import Budget, Trail
from factions.runtime.jit import kernel
from factions.runtime.lanes import filled, lanes, load, prefetch, store
from factions.runtime.run import Run
from factions.runtime.spans import Span

ROOTS_PER_CALL = 1 << 14
COPY_WIDTH = lanes(8)
UNSEEN, NEAR, ON_A_CYCLE, ON_THE_PATH = range(4)


class Cycles(NamedTuple):
    shorter: list[
        Ints
    ]  #: for each length from 3 to one below the longest, a row of nodes per cycle
    longest: Floats  #: for each node, the summed weight of the longest cycles through it


class _Ball(NamedTuple):
    """Scratch space for the nodes around one root."""

    state: Ints  #: per node
    depth: Ints  #: per node
    spoke: Floats  #: per node, the weight of its edge to the root
    queue: Ints
    parent: Ints  #: beside `queue`
    ends: Ints  #: of the edges that leave one level
    origins: Ints  #: beside `ends`, places in `queue`


class _Found(NamedTuple):
    """Where cycles go. While `nodes` and `longest` are empty, they are only counted."""

    cursor: Ints  #: per length
    nodes: Ints
    longest: Floats


class CycleSearch:
    def __init__(self, graph: Graph) -> None:
        self._order = np.argsort(graph.degrees.clip(max=65535).astype(np.uint16), kind="stable")
        self._rank = np.empty(graph.n_nodes, np.int32)
        self._rank[self._order] = np.arange(graph.n_nodes)
        u, v, weights = graph.edges()
        ranked = from_edges(graph.n_nodes, self._rank[u], self._rank[v], weights)
        weights = np.empty(0) if ranked.stored_weights is None else ranked.stored_weights
        self._arrays = (ranked.indptr, np.pad(ranked.indices, (0, len(COPY_WIDTH))), weights)

    def _new_ball(self) -> _Ball:
        n, n_entries = len(self._order), len(self._arrays[1])
        state, depth = np.zeros((2, n), np.int8)
        queue, parent = np.empty((2, n), np.int32)
        ends, origins = np.empty((2, n_entries), np.int32)
        return _Ball(state, depth, np.empty(n), queue, parent, ends, origins)

    def up_to(self, length: int, budget: Budget, run: Run) -> Cycles | None:
        """The cycles of at most `length` edges, or None if they cost more than `budget`.

        They are counted first, so that nothing is allocated for a search that fails.
        """
        n = len(self._order)
        fruitful = np.zeros(n, np.bool_)
        costs: list[tuple[int, Ints]] = [(0, np.zeros(length + 1, np.int64))]
        scratch = threading.local()

        def left() -> Budget:
            steps, sizes = zip(*costs.copy(), strict=True)
            return Budget(budget.steps - sum(steps), budget.entries - float(np.sum(sizes)))

        def search(roots: Ints, found: _Found, limit: Budget) -> int:
            if not hasattr(scratch, "ball"):
                scratch.ball = self._new_ball()
            return _search(
                roots, *self._arrays, scratch.ball, Trail.of(length), limit, found, fruitful
            )

        def count(span: Span) -> None:
            if min(limit := left()) >= 0:
                run.report(f"cycles of up to {length} edges: {1 - span[1] / n:.0%}")
                found = _Found(np.zeros(length + 1, np.int64), np.empty(0, np.int32), np.empty(0))
                costs.append((search(np.arange(*span, -1), found, limit), found.cursor))

        run.map(count, _spans_from_the_top(n))
        if min(left()) < 0:
            return None
        ends = np.cumsum(np.sum([sizes for _, sizes in costs], axis=0))
        found = _Found(np.append(0, ends[:-1]), np.empty(ends[-1], np.int32), np.zeros(n))
        roots = np.flatnonzero(fruitful)
        for some in np.array_split(roots, 1 + sum(steps for steps, _ in costs) // 30_000_000):
            search(some, found, Budget(np.inf, np.inf))
        nodes = self._order[found.nodes].astype(np.int32)
        shorter = [nodes[ends[c - 1] : ends[c]].reshape(-1, c) for c in range(3, length)]
        return Cycles(shorter, found.longest[self._rank])


def _spans_from_the_top(n: int) -> list[Span]:
    """Short runs first, because the roots of highest degree cost the most."""
    spans, top, width = [], n - 1, 64
    while top >= 0:
        spans.append((top, max(top - width, -1)))
        top, width = top - width, min(width + width // 4, ROOTS_PER_CALL)
    return spans


@kernel
def _search(
    roots: Ints,
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    ball: _Ball,
    trail: Trail,
    limit: Budget,
    found: _Found,
    fruitful: Ints,
) -> int:
    """Follow the paths from each root that can still return to it. Returns the steps taken."""
    state, depth, spoke, queue = ball.state, ball.depth, ball.spoke, ball.queue
    cursor, nodes, longest = found
    path, next_entry, product = trail
    length, steps, kept = len(path), 0, 0
    for root in roots:
        if indptr[root + 1] - indptr[root] < 2 or indices[indptr[root] + 1] > root:
            continue  # A cycle needs two neighbours below the root.
        size, looked_at = _grow(root, length, indptr, indices, ball)
        steps += looked_at
        top = 0 if state[root] == ON_A_CYCLE else -1
        fruitful[root] = top == 0
        path[0], next_entry[0], product[0] = root, indptr[root], 1.0
        if top == 0 and len(weights):
            for entry in range(indptr[root], indptr[root + 1]):
                spoke[indices[entry]] = weights[entry]
        while top >= 0:
            steps += 1
            if steps > limit.steps or kept > limit.entries:
                return steps
            node, entry = path[top], next_entry[top]
            if entry == indptr[node + 1] or indices[entry] >= root:
                state[node] = ON_A_CYCLE
                top -= 1
                continue
            next_entry[top] += 1
            other = indices[entry]
            if state[other] != ON_A_CYCLE or top + 1 + depth[other] > length:
                continue
            path[top + 1] = other
            product[top + 1] = product[top] * weights[entry] if len(weights) else 1.0
            edges = top + 2
            if depth[other] == 1 and other > path[1]:  # Of a cycle's two directions, take one.
                if edges < length:
                    for place in range(edges if len(nodes) else 0):
                        nodes[cursor[edges] + place] = path[place]
                    cursor[edges] += edges
                    kept += edges
                elif len(longest):
                    weight = product[top + 1] * spoke[other] if len(weights) else 1.0
                    for place in range(edges):
                        longest[path[place]] += weight
            if edges < length:
                top += 1
                state[other], next_entry[top] = ON_THE_PATH, indptr[other]
        for place in range(size):
            state[np.uint32(queue[place])] = UNSEEN
    return steps


@kernel
def _grow(root: int, length: int, indptr: Ints, indices: Ints, ball: _Ball) -> tuple[int, int]:
    """Search by breadth to half of `length`, and mark the tree's paths to every edge outside it.

    Every short cycle through the root lies on those. Returns the ball's size and the steps taken.
    """
    state, depth, _, queue, parent, ends, origins = ball
    queue[0], parent[0], state[root], depth[root] = root, root, NEAR, 0
    head, size, steps = 0, 1, 0
    for level in range(1, (length + 1) // 2 + 1):
        start, head = head, size
        for place in range(start, head):
            prefetch(indices, indptr[queue[place]])
        # A loop per short row would mispredict its end every time, so the rows are first copied
        # end to end, a fixed number of entries at once, and then sifted without a branch.
        count = 0
        for place in range(np.uint64(start), np.uint64(head)):
            node = np.uint32(queue[place])
            entry, stop = indptr[node], indptr[node + np.uint32(1)]
            store(ends, count, load(indices, entry, COPY_WIDTH))
            store(origins, count, filled(origins, place, COPY_WIDTH))
            for offset in range(len(COPY_WIDTH), stop - entry):
                ends[count + offset], origins[count + offset] = indices[entry + offset], place
            count += stop - entry
        steps += count
        onward = 0
        for edge in range(np.uint64(count)):
            other, origin = ends[edge], np.uint32(origins[edge])
            ends[np.uint64(onward)], origins[np.uint64(onward)] = other, origin
            onward += (other < root) & (other != parent[origin])
        for edge in range(np.uint64(onward)):
            other, node = np.uint32(ends[edge]), queue[np.uint32(origins[edge])]
            if state[other] != UNSEEN:
                state[node] = state[other] = state[root] = ON_A_CYCLE
            elif 2 * level <= length:
                queue[np.uint64(size)], parent[np.uint64(size)], state[other] = other, node, NEAR
                size += 1
    met = state[root] == ON_A_CYCLE
    for place in range(1, size if met else 0):
        depth[queue[place]] = depth[parent[place]] + 1
    for place in range(size - 1 if met else 0, 0, -1):
        if state[queue[place]] == ON_A_CYCLE:
            state[parent[place]] = ON_A_CYCLE
    return size, steps
