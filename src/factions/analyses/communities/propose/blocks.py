"""Groups that are roles, not communities: the block model with the shortest description."""

from dataclasses import replace
from functools import partial

import numpy as np

from factions.analyses.blocks.quick import FlatModel
from factions.analyses.communities.answer import Answer, Candidate, structure_of
from factions.analyses.communities.score import CLEARLY, owed_to_hubs
from factions.arrays import Ints
from factions.graph import Graph
from factions.runtime.run import Run

COMMUNITIES = 0.15  # Blocks with this much modularity are for the other proposers to find.
# A model of any pattern fits quirks too, so it must save this many times what communities do.
HANDICAP = 2
CLASSES = 4


def propose(graph: Graph, k: int | None, communities: Ints | None, run: Run) -> Answer | None:
    """Blocks that beat the rows of `communities`, or chance if none were detected.

    The graph has no isolated nodes. Only the signs of its weights are used.
    """
    signs = np.sign(graph.weights) if graph.n_negative_edges else None
    arcs = graph.stored_arcs and graph.stored_arcs._replace(weights=None)
    bare = graph.with_rows(graph.indptr, graph.indices, signs)
    model = FlatModel(replace(bare, stored_arcs=arcs) if signs is None else bare)
    judge = partial(_judged, graph, bare, model, communities, run)
    if k is not None or graph.n_nodes >= 128:
        labels, length = model.fit(run, k)
        return judge(labels, length) if k in (None, labels.max() + 1) else None
    # A small graph has few roles, and they tend to differ in degree, which is the quicker start.
    # Only if that finds any is the usual start worth a try too.
    ranks = np.argsort(np.argsort(graph.degrees, kind="stable"))
    if not (first := judge(*model.fit(run, start=ranks * CLASSES // len(ranks)))):
        return None
    return max(first, judge(*model.fit(run)) or first, key=lambda answer: answer.score)


def _judged(
    graph: Graph,
    bare: Graph,
    model: FlatModel,
    communities: Ints | None,
    run: Run,
    labels: Ints,
    length: float,
) -> Answer | None:
    plain, count = model.length(np.zeros_like(labels)), int(labels.max()) + 1
    if length + CLEARLY >= plain:
        return None
    cells = graph.by_entry(labels) * count + labels[graph.indices]
    sums = graph.holders.total(np.bincount(cells, bare.stored_weights, count * count))
    table = sums.reshape(count, count)
    volumes = np.bincount(labels, graph.degrees)
    excess = table - np.outer(volumes, volumes) * table.sum() / volumes.sum() ** 2
    structure = structure_of(np.linalg.eigvalsh(excess / np.sqrt(np.outer(volumes, volumes))))
    score, most = plain - length, COMMUNITIES * volumes.sum()
    if communities is None:
        rival = owed_to_hubs(graph, labels, run) + CLEARLY
    else:
        rival = HANDICAP * max(plain - model.length(row) for row in communities)
        # Communities that weights bear out give way only to groups that are nothing like them.
        most *= 1 if graph.stored_weights is None else 1 / 5
    if score <= rival or structure == "assortative" or excess.trace() > most:
        return None
    return Answer(
        labels=labels,
        detected=True,
        evidence=score,
        score=score,
        method="blocks",
        structure=structure,
        fits_well=False,
        candidates=(Candidate("blocks", count, score),),
        reason="Groups that tie to the rest alike explain far more than any communities do.",
    )
