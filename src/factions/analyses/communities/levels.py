"""Coarser and finer groups, nested around those that were chosen."""

import numpy as np

from factions.analyses.communities.ladder import Ladder
from factions.analyses.communities.merging import merged_down, renumbered, without_crumbs
from factions.analyses.communities.search import Modularity, search
from factions.arrays import Floats, Ints
from factions.graph import Graph
from factions.graph.components import pieces
from factions.graph.induced import placed, subgraph
from factions.runtime.run import Run

MOST_LEVELS = 8
COARSER = 2.0 ** np.arange(2, -7, -0.25)
FINER = 2.0 ** np.arange(-2.5, 3.5, 0.5)
LEAST_MEAN_SIZE = 4


def levels_around(graph: Graph, labels: Ints, run: Run, *, communities: bool, finer: bool) -> Ints:
    """Rows of labels, coarsest first, of which one is `labels` itself.

    `communities` are merged by their ties to each other, and other groups by their likeness.
    """
    members = np.flatnonzero(labels >= 0)
    part = subgraph(graph, members)
    if not part.n_edges:
        return labels[None]
    problem, own = Ladder(part, run).damped, renumbered(labels[members])
    coarse = _by_ties(problem, own, run) if communities else _by_likeness(problem, own)
    rows = [*coarse[::-1], own, *(_split(problem, own, run) if finer else [])]
    kept = _most_telling(rows, len(coarse))
    return np.array(
        [
            labels if at == len(coarse) else placed(rows[at], members, len(labels), -1)
            for at in kept
        ],
        np.int32,
    )


def _by_ties(problem: Modularity, labels: Ints, run: Run) -> list[Ints]:
    groups, rng, rows = problem.contracted(labels), run.rng(8), []
    fewest = max(pieces(groups.graph).max() + 1, 2)
    for resolution in COARSER:
        merged, count = search(groups.at(resolution), rng), groups.graph.n_nodes
        if not merged.any():  # Where all groups would join at once, they do so a few at a time.
            if count <= fewest:
                break
            merged = merged_down(groups, np.arange(count), max(2 * count // 3, fewest))
        if merged.max() + 1 < count:
            groups, labels = groups.contracted(merged), merged[labels]
        rows.append(labels)
    return rows


def _by_likeness(problem: Modularity, labels: Ints) -> list[Ints]:
    from scipy.cluster.hierarchy import cut_tree, linkage
    from scipy.spatial.distance import pdist

    graph, k = problem.graph, int(labels.max()) + 1
    if not 2 < k <= 1_000:
        return []
    cells = graph.by_entry(labels) * k + labels[graph.indices]
    table = graph.holders.total(np.bincount(cells, graph.weights, k * k)).reshape(k, k)
    profiles = table / np.maximum(np.abs(table).sum(axis=1, keepdims=True), 1e-300)
    tree = linkage(pdist(np.sign(profiles) * np.sqrt(np.abs(profiles))), "ward")
    counts = np.unique(np.geomspace(2, k - 1, 16).round().astype(int))[::-1]
    return [cut_tree(tree, count).ravel().astype(np.int32)[labels] for count in counts]


def _split(problem: Modularity, labels: Ints, run: Run) -> list[Ints]:
    rng, rows = run.rng(9), []
    for resolution in FINER:
        run.report(f"finer levels: resolution {resolution:.2g}")
        problem = problem.within(labels)
        labels = without_crumbs(problem.graph, search(problem.at(resolution), rng))
        if LEAST_MEAN_SIZE * (labels.max() + 1) > len(labels):
            break
        rows.append(labels)
    return rows


def _most_telling(rows: list[Ints], chosen: int) -> list[int]:
    """Drop the levels that are most like a neighbour and lasted for the fewest resolutions."""
    entropy = np.array([_entropy(row) for row in rows])
    places = np.arcsinh(3 * (entropy - entropy[chosen])) / 3  # Finest near the chosen level.
    kept, lives = list(range(len(rows))), [1] * len(rows)
    while len(kept) > 1:
        gaps = np.diff(places[kept])
        nearest = np.minimum(np.r_[np.inf, gaps], np.r_[gaps, np.inf])
        worth = nearest * [lives[at] for at in kept]
        worth[kept.index(chosen)] = np.inf
        place = int(worth.argmin())
        if len(kept) <= MOST_LEVELS and nearest[place] > 0.02:
            break
        before = place == len(gaps) or (place > 0 and gaps[place - 1] <= gaps[place])
        if nearest[place] <= 0.02:
            lives[kept[place - 1 if before else place + 1]] += lives[kept[place]]
        del kept[place]
    return kept


def _entropy(labels: Ints) -> float:
    shares: Floats = np.bincount(labels) / len(labels)
    return float(-shares @ np.log(shares))
