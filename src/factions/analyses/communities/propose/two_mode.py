"""Faint groups that span two modes: propagation finds each mode's half of each group."""

import math

import numpy as np

from factions.analyses.communities.answer import Answer, Candidate
from factions.analyses.communities.merging import merged_down
from factions.analyses.communities.propose import propagation
from factions.analyses.communities.score import CLEARLY
from factions.analyses.communities.search import Modularity, search
from factions.graph import Graph
from factions.runtime.run import Run


def propose(graph: Graph, k: int | None, run: Run) -> Answer | None:
    """For a two-mode graph without isolated nodes. None unless the groups beat the modes alone."""
    everyone, most = np.ones(graph.n_nodes, bool), propagation.MOST
    halves = propagation.propose(graph, everyone, k and 2 * k, run, most)
    if halves is None or halves.n_groups < 4 or halves.labels.min() < 0:
        return None
    modes = propagation.propose(graph, everyone, 2, run, most)
    evidence = halves.evidence - (modes.evidence if modes else 0.0)
    score = evidence - (halves.n_groups - 2) * math.log(graph.n_edges) / 2
    problem = Modularity.of(graph, graph.weights)
    if k is None:
        labels = search(problem.contracted(halves.labels), run.rng(7))[halves.labels]
    else:
        labels = merged_down(problem, halves.labels, k)
    count = len(np.unique(labels))
    if score < CLEARLY or count < 2 or k not in (None, count):
        return None
    return Answer(
        labels=labels,
        detected=True,
        evidence=evidence,
        score=score,
        structure="assortative",
        fits_well=False,
        converged=halves.converged,
        candidates=(Candidate(halves.method, count, score),),
        reason="The block model finds groups in each mode, and they pair up.",
    )
