"""The multilevel search: move single nodes, contract the groups, and do the same to those.

It maximises the weight inside groups, less what a null model expects there. The null model of
one-mode, two-mode and signed graphs, the resolution, and nodes that are known or should stay put
are all data, so that one kernel serves them all.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from factions.analyses.communities import moves
from factions.analyses.communities.moves import MOST_PASSES, ROUNDS
from factions.arrays import Floats, Ints
from factions.graph import Graph
from factions.graph.contraction import contract
from factions.runtime.run import ALONE, Run

ENTRIES_PER_CALL = 20_000_000  # Ctrl-C is heard between calls.
ENTRIES_AT_ONCE = 50_000  # Up to here one compiled call does a whole search.
THREADED_EDGES = 5_000  # A smaller graph is searched before a thread would have started.


class Modularity(NamedTuple):
    """A graph and its null model, which expects `volumes[u] @ null @ volumes[v]` between u and v.

    A node may stand for many. Its volumes are then their sums, and the weight inside it is a
    constant that no search needs.
    """

    graph: Graph
    #: n x 2: the strength and 0; or by mode; or of the positive and of the negative edges.
    volumes: Floats
    null: Floats  #: 2 x 2, symmetric; below zero just where it expects negative edges
    inertia: Floats  #: what each node must gain to leave its group; infinite if it may not

    @classmethod
    def of(cls, graph: Graph, weights: Floats) -> "Modularity":
        """For `weights` on the edges of `graph`, held against the strengths that they give."""
        n, rows, total = graph.n_nodes, graph.rows(), graph.holders.total
        volumes, null = np.zeros((n, 2)), np.zeros((2, 2))
        if graph.n_negative_edges:
            volumes.flat[:] = total(np.bincount(2 * rows + (weights < 0), np.abs(weights), 2 * n))
            null = np.diag([1, -1] / np.maximum(volumes.sum(axis=0), 1e-100))
        elif graph.modes is not None:
            volumes[np.arange(n), graph.modes] = total(np.bincount(rows, weights, n))
            null[0, 1] = null[1, 0] = 2 / volumes.sum()
        else:
            volumes[:, 0] = total(np.bincount(rows, weights, n))
            null[0, 0] = 1 / volumes.sum()
        # Read-only arrays would have every kernel compiled a second time.
        indptr, indices = (
            a if a.flags.writeable else a.copy() for a in (graph.indptr, graph.indices)
        )
        return cls(graph.with_rows(indptr, indices, weights), volumes, null, np.zeros(n))

    def at(self, resolution: float) -> "Modularity":
        return self._replace(null=self.null_at(resolution))

    def null_at(self, resolution: float | Floats) -> Floats:
        """Expect so many times the positive weight, which gives smaller groups."""
        return np.where(self.null > 0, resolution * self.null, self.null)

    def contracted(self, labels: Ints) -> "Modularity":
        graph = contract(self.graph, labels).graph
        volumes, inertia = np.zeros((graph.n_nodes, 2)), np.zeros(graph.n_nodes)
        moves.add_up(np.asarray(labels, np.int32), self.volumes, self.inertia, volumes, inertia)
        return Modularity(graph, volumes, self.null, inertia)

    def within(self, labels: Ints) -> "Modularity":
        """Without the edges between groups, so that a search can only split them."""
        graph = self.graph
        kept = np.flatnonzero(graph.by_entry(labels) == labels[graph.indices])
        rows = np.searchsorted(kept, graph.indptr), graph.indices[kept], graph.weights[kept]
        return self._replace(graph=graph.with_rows(*rows))

    def expected(self, u: Ints, v: Ints) -> Floats:
        return np.einsum("ij,ij->i", self.volumes[u] @ self.null, self.volumes[v])


def tamed_weights(graph: Graph) -> Floats:
    """Each weight over what is usual at its two ends, and the square root of that: heavy edges
    count for more, and yet neither a few of them nor a few heavy nodes decide everything."""
    if graph.stored_weights is None:
        return np.ones(len(graph.indices))
    logs, rows = np.log(np.abs(graph.stored_weights)), graph.rows()
    usual, total, entries = np.zeros(graph.n_nodes), graph.holders.total, 2 * graph.n_edges
    logs -= total(logs.sum()) / entries
    degrees = np.maximum(graph.degrees, 1)
    for step in range(4):
        # Two made-up edges like its neighbours' keep a node with few from explaining them all.
        own = total(np.bincount(rows, logs - usual[graph.indices], len(usual)))
        around = total(np.bincount(rows, usual[graph.indices], len(usual))) / degrees
        usual += ((own + 2 * around) / (degrees + 2) - usual) / (1.5 if step else 2)
    roots = np.exp((logs - (usual[rows] + usual[graph.indices])) / 2)
    return np.copysign(roots * (entries / total(roots.sum())), graph.stored_weights)


def search(problem: Modularity, rng: np.random.Generator) -> Ints:
    """Groups numbered from 0 in order of their first nodes."""
    return search_each(problem, np.ones(1), rng)[0]


def search_each(
    problem: Modularity, resolutions: Floats, rng: np.random.Generator, run: Run = ALONE
) -> Ints:
    """A row of labels for each resolution. The rows end with the first that has one group."""
    nulls = problem.null_at(resolutions[:, None, None])
    keys = (rng.random(len(nulls)) * 2**30).astype(np.int64)
    found = np.empty((len(nulls), problem.graph.n_nodes), np.int32)
    if problem.graph.n_edges < THREADED_EDGES:
        return found[: _search_into(found, problem, nulls, keys)]
    ends = [len(found)]

    def fill(row: int) -> None:
        run.report(f"multilevel search: resolution {resolutions[row]:.2g}")
        if row < min(ends):
            _search_into(found[row:][:1], problem, nulls[row:][:1], keys[row:][:1])
            if not found[row].any():
                ends.append(row + 1)

    run.map(fill, range(len(found)))
    return found[: min(ends)]


def move_nodes(problem: Modularity, rng: np.random.Generator, start: Ints) -> tuple[Ints, int]:
    """Move nodes among these groups until none wants to. Returns the labels and their count."""
    return _moved(problem, start.astype(np.int32), int(rng.random() * 2**30), len(start))


def _search_into(found: Ints, problem: Modularity, nulls: Floats, keys: Ints) -> int:
    """Returns the number of rows that were filled."""
    graph, n = problem.graph, found.shape[1]
    if graph.holders is ALONE and len(graph.indices) + n <= ENTRIES_AT_ONCE:
        arrays = graph.indptr, graph.indices, graph.weights, problem.volumes, problem.inertia
        return moves.search_small(*arrays, nulls, keys, found)
    for row, key in enumerate(keys.tolist()):
        problem = problem._replace(null=nulls[row])
        labels, count = _moved(problem, np.arange(n, dtype=np.int32), key + n, n)
        if 1 < count < n:
            coarse = np.empty((1, count), np.int32)
            _search_into(coarse, problem.contracted(labels), nulls[row:][:1], keys[row:][:1])
            if (fewer := int(coarse.max()) + 1) < count:
                labels, count = _moved(problem, coarse[0, labels], key + 2 * n, fewer)
        found[row] = labels
        if count == 1:
            return row + 1
    return len(found)


def _moved(problem: Modularity, labels: Ints, key: int, unused: int) -> tuple[Ints, int]:
    graph, n = problem.graph, problem.graph.n_nodes
    order, ends, calm, held, made, pull, seen = scratch = moves.scratch_for(n)
    moves.begin(
        labels, problem.volumes, graph.own.start, graph.own.stop, key, unused, *scratch[:-1]
    )
    rows, state = (graph.indptr, graph.indices, graph.weights), (labels, calm, held, made)
    alone = graph.holders.ranks == 1
    step = 1 + alone * ROUNDS * ENTRIES_PER_CALL // (len(graph.indices) + 1)
    for first in range(0, ROUNDS * MOST_PASSES, step):
        last = min(first + step, ROUNDS * MOST_PASSES)
        rounds = partial(
            moves.move, *rows, *problem[1:], order, ends, first, last, *state, pull, seen
        )
        graph.holders.in_turns(rounds, *state)
        if last >= ROUNDS and made[last // ROUNDS - 1] <= n // 100:
            break
    return labels, moves.renumber(labels, pull)
