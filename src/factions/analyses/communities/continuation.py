"""`start=`: a result told as the continuation of an earlier one."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from factions.analyses.communities.confidence import as_table
from factions.analyses.communities.merging import commonest, shared_parts
from factions.analyses.communities.result import CommunitiesResult
from factions.analyses.per_node import labels_at
from factions.arrays import Floats, Ints
from factions.graph import Graph
from factions.graph.canonical import canonical
from factions.graph.components import by_falling_size
from factions.graph.matching import matched_groups
from factions.result import Deferred, Result
from factions.runtime.run import Run

if TYPE_CHECKING:
    from scipy.sparse import csr_array

LOYALTY = 9  # A node leaves its earlier group once it is this many times as likely to be elsewhere.


def continued(
    graph: Graph, result: CommunitiesResult, earlier: Result, run: Run
) -> CommunitiesResult:
    """`result` with the numbers of `earlier`, and with no node moved without need.

    A group that continues none gets a number that `earlier` does not use.
    """
    view = canonical(graph)
    before, unused = labels_at(earlier, result.nodes), int(earlier.labels.max(initial=-1)) + 1
    numbers = matched_groups(view.inward(result.labels), view.inward(before))
    numbers[numbers < 0] = unused + np.arange(np.count_nonzero(numbers < 0))
    numbers = np.append(numbers, -1).astype(np.int32)
    fresh = numbers[result.labels]
    movers = np.flatnonzero((before >= 0) & (fresh >= 0) & (before != fresh))
    if result.known is not None:
        movers = movers[result.known[movers] < 0]
    labels, lost = fresh.copy(), np.zeros(len(fresh), np.float32)
    if len(movers) and result.detected:
        support, ended = _support(result, numbers, movers, before[movers])
        stays = support * (1 + LOYALTY) > 1
        # A group that the fresh search lost lives on only if most of its members would stay.
        loyal = np.bincount(before[movers], stays, unused)
        lives = 2 * loyal > np.bincount(before[(before >= 0) & (fresh >= 0)], minlength=unused)
        stays &= ~ended | (lives[before[movers]] & (result.asked is None))
        labels[movers[stays]], lost[movers] = before[movers[stays]], support * (stays & ended)
        if result.asked is not None and len(np.unique(labels)) < len(np.unique(fresh)):
            labels = fresh

    @cache
    def table() -> "csr_array":
        from scipy.sparse import coo_array

        old, shape = result.probabilities.tocoo(), (len(labels), labels.max(initial=0) + 1)
        kept = np.isin(numbers[old.col], labels[labels >= 0])
        cells = old.row[kept], numbers[old.col[kept]]
        revived = as_table(labels, labels[:, None], lost[:, None])
        return coo_array((old.data[kept], cells), shape).tocsr() + revived

    @cache
    def confidence() -> Floats:
        cells = table().tocoo()
        own = cells.data * (cells.col == labels[cells.row])
        return np.bincount(cells.row, own, len(labels)).astype(np.float32)

    @cache
    def levels() -> Ints:
        return _nested(result, labels)

    def level_confidence() -> Floats:
        own = (result.levels == result.labels).all(axis=1)
        return np.where(own[:, None], confidence(), result.level_confidence)

    return result.changed(
        labels=labels,
        k=max(len(np.unique(labels[labels >= 0])), 1),
        probabilities=Deferred(table),
        confidence=Deferred(confidence),
        stability=None,
        levels=Deferred(levels),
        level_confidence=Deferred(level_confidence),
        continued=True,
    )


def _support(
    result: CommunitiesResult, numbers: Ints, nodes: Ints, before: Ints
) -> tuple[Floats, Ints]:
    """Each node's chance of being in its earlier group, and whether `result` lacks that group.

    If it does, the chance is that of being in none of the groups that it has.
    """
    column = np.full(max(numbers.max(), before.max()) + 2, -1)
    column[numbers[:-1]] = np.arange(len(numbers) - 1)
    table, ended = result.probabilities[nodes], column[before] < 0
    matched = table[np.arange(len(nodes)), np.maximum(column[before], 0)]
    return np.where(ended, np.maximum(1 - table.sum(axis=1), 0), matched), ended


def _nested(result: CommunitiesResult, labels: Ints) -> Ints:
    """The levels of `result`, adjusted to nest around `labels`."""
    own, grouped = int((result.levels == result.labels).all(axis=1).argmax()), labels >= 0
    rows = [labels]
    for level in result.levels[:own][::-1]:  # A group goes where most of its members were.
        rows.insert(0, by_falling_size(np.append(commonest(level, rows[0]), -1)[rows[0]])[0])
    for level in result.levels[own + 1 :]:
        rows.append(by_falling_size(np.where(grouped, shared_parts(rows[-1], level), -1))[0])
    return np.array(rows, np.int32)
