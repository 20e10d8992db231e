"""A set number of communities, from the partitions of the ladder."""

import numpy as np

from factions.analyses.communities.ladder import RESOLUTIONS, SAME, Ladder, alikeness
from factions.analyses.communities.merging import merged_down
from factions.analyses.communities.score import in_nats
from factions.analyses.communities.search import Modularity, move_nodes, search
from factions.arrays import Ints


def exactly(ladder: Ladder, k: int) -> Ints:
    """Of the ways to merge finer partitions into k groups, the one that the vote favours."""
    damped, rng, n = ladder.damped, ladder.rng, ladder.damped.graph.n_nodes
    finer = np.flatnonzero(ladder.counts >= k)[::-1]
    starts = list(ladder.partitions[finer[:: 1 + len(finer) // 8]])
    resolution, count = RESOLUTIONS[0], ladder.counts[0]
    while not starts:
        resolution *= max(2, k / count)
        row = search(damped.at(resolution), rng) if resolution < n * n else np.arange(n)
        starts = [row] * int((count := row.max() + 1) >= k)
    options = np.array([_settled(damped, merged_down(damped, row, k), rng) for row in starts])
    # Options that differ from the favourite in only a few nodes are told apart by their score.
    alike = alikeness(options)[ladder.favourite(options)]
    options = options[alike >= SAME * alike.max()]
    for _ in range(2):
        options = np.array([_settled(in_nats(ladder.problem, row), row, rng) for row in options])
    return options[ladder.scored(options).evidence.argmax()]


def a_few(ladder: Ladder) -> Ints:
    """The likeliest of a few numbers of groups. In a dense graph the search cuts faint groups too
    fine or joins them all, while moves among a fixed number find them."""
    moved = [move_nodes(ladder.damped, ladder.rng, ladder.twins[0] % k)[0] for k in (2, 3, 4)]
    options = np.array([ladder.twins[0], *moved])
    return options[ladder.scored(options).evidence.argmax()]


def _settled(problem: Modularity, labels: Ints, rng: np.random.Generator) -> Ints:
    """After moves of single nodes, unless those empty a group."""
    moved, count = move_nodes(problem, rng, labels)
    return moved if count == labels.max() + 1 else labels
