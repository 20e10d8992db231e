"""How sure each node's group is: by the model where it fits, and elsewhere by trying again."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from factions.arrays import Floats, Ints
from factions.graph import Graph
from factions.graph.core import Rows
from factions.graph.matching import matched
from factions.runtime.run import Run

if TYPE_CHECKING:
    from scipy.sparse import csr_array

DROPPED = 0.05
REPEATS = 24
FEWEST_REPEATS = 8
POOLED = 1 / 9  # Of each confidence: as if one repeat in nine went as it does for all nodes.
REPEATED_EDGES = 4_000_000  # Large graphs get fewer repeats, of about this many edges in all.


def repeats(graph: Graph, solve: Callable[[Graph, Run], Ints], run: Run) -> list[Ints]:
    """The labels that `solve` gives with some edges dropped and another seed, time after time."""
    count = int(np.clip(REPEATED_EDGES // max(graph.n_edges, 1), FEWEST_REPEATS, REPEATS))

    def repeat(number: int) -> Ints:
        run.report(f"confidence: repeat {number + 1} of {count}")
        with Run(seed=run.seed + 1 + number, threads=1) as own:
            return solve(thinned(graph, number, run), own)

    return run.map(repeat, range(count))


def thinned(graph: Graph, number: int, run: Run) -> Graph:
    """The graph of this repeat. A pair's fate follows from its ends, so both entries share it."""
    keys = run.rng(10, number).random(graph.n_nodes) * 2**20

    def kept(rows: Rows) -> Rows:
        entries = np.flatnonzero(keys[rows.owners()] * keys[rows.indices] % 1 >= DROPPED)
        weights = None if rows.weights is None else rows.weights[entries]
        return Rows(np.searchsorted(entries, rows.indptr), rows.indices[entries], weights)

    edges = kept(Rows(graph.indptr, graph.indices, graph.stored_weights))
    arcs = graph.stored_arcs and kept(graph.stored_arcs)
    return replace(graph.with_rows(*edges), modes=graph.modes, stored_arcs=arcs)


def chances_by_repeats(labels: Ints, found: list[Ints]) -> tuple[Ints, Floats]:
    """Groups and chances for each node. A share that goes by how all nodes fared keeps a run of
    luck from reading as certainty."""
    groups = np.column_stack([labels, *(matched(each, labels) for each in found)])
    grouped = labels >= 0
    chances = np.full(groups.shape, (1 - POOLED) / len(found), np.float32) * grouped[:, None]
    kept = (groups[:, 1:] == labels[:, None])[grouped]
    chances[:, 0] = grouped * POOLED * kept.sum() / max(kept.size, 1)
    return groups, chances


def own_chances(labels: Ints, groups: Ints, chances: Floats) -> Floats:
    confidence = np.zeros(len(labels), np.float32)
    for column, owners in zip(chances.T, groups.T, strict=True):
        confidence += column * (owners == labels)
    return np.minimum(confidence, 1) * (labels >= 0)


def by_group(confidence: Floats, labels: Ints) -> Floats:
    """The mean over each group's members; 0 for an unused number."""
    sums, sizes = (np.bincount(labels + 1, each, 2)[1:] for each in (confidence, None))
    return sums / np.maximum(sizes, 1)


def as_table(labels: Ints, groups: Ints, chances: Floats) -> "csr_array":
    """n x k. Chances of the group -1 are left out."""
    from scipy.sparse import csr_array

    n, slots = chances.shape
    starts = np.arange(0, n * slots + 1, slots, dtype=np.int32 if n * slots < 2**31 else np.int64)
    parts = (chances * (groups >= 0)).ravel(), np.maximum(groups, 0).ravel(), starts
    table = csr_array(parts, (n, labels.max(initial=0) + 1))
    table.sum_duplicates()
    table.eliminate_zeros()
    return table
