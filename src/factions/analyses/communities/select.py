"""The default method: a race between the proposers, judged by one score.

A proposer runs only while it may still win. The order changes the time taken, seldom the answer.
"""

from dataclasses import replace

import numpy as np

from factions.analyses.communities.answer import Answer
from factions.analyses.communities.propose import propagation
from factions.analyses.communities.propose.multilevel import Multilevel
from factions.analyses.communities.score import CLEARLY
from factions.analyses.communities.texture import CROWDED, closure, is_crowded
from factions.arrays import Bools
from factions.graph import Graph
from factions.graph.induced import subgraph
from factions.runtime.run import Run

TREE_LIKE = 0.03  # With less closure than this, belief propagation is likely to be exact.
FEW = 16  # It costs k^2 per edge, so beyond this many groups the multilevel search goes first.
SMALL_NODES = 1_000  # Up to here every proposer is cheap.
SMALL_EDGES = 500
SHAKY = 0.35  # Two searches of a real graph agree better than this,
FIRM = 0.7  # and of clear groups better than this.
WEAK = 0.3  # With less modularity than this at every resolution, the groups may be roles.
# A model of any pattern fits quirks too. If it fits badly, it must beat communities by this factor.
HANDICAP = 3


def select(graph: Graph, members: Bools, k: int | None, run: Run) -> Answer:
    """The groups among `members`, which are whole components."""
    n, closed, one_mode = int(members.sum()), closure(graph), graph.modes is None
    roomy = one_mode and not is_crowded(n, closed)
    tree_like, answers = roomy and closed < TREE_LIKE, []
    # Given k, propagation is also the quickest where density alone explains the triangles.
    early = tree_like or (roomy and k and closed < 2.2 * graph.n_edges / n**2)
    if early and (first := propagation.propose(graph, members, k, run, FEW)):
        if first.conclusive and (tree_like or first.detected):
            return first
        answers.append(first)

    part = graph if n == graph.n_nodes else subgraph(graph, np.flatnonzero(members))
    multilevel = Multilevel(part, closed, run)
    plain = multilevel.plain_answer(k)
    found = plain or multilevel.answer(k)
    answers.append(found.among(members))

    faint = not plain.detected if plain else _may_be_faint(multilevel, found)
    if roomy and faint and len(answers) == 1:
        most = propagation.MOST if tree_like or plain else FEW
        answers += filter(None, [propagation.propose(graph, members, k, run, most)])
    elif not (one_mode or found.detected or is_crowded(n, closed)):
        from factions.analyses.communities.propose import two_mode

        if spanning := two_mode.propose(part, k, run):
            answers.append(spanning.among(members))

    if k and plain and not plain.detected:
        answers = [each for each in answers if each.n_groups > 1]
        answers = answers or [multilevel.answer(k).among(members)]

    # A model that fits beats groups that come out differently each time, whatever they score.
    if not (plain or found.fits_well) and multilevel.repeatability < FIRM:
        unlikely = found.evidence < CLEARLY
        fitting = (one for one in answers if one.fits_well and one.detected)
        settled = [*fitting, *(one for one in answers if one.conclusive and unlikely)]
    else:
        settled = []
    best = max(settled or answers, key=_standing)
    if one_mode and not plain and _may_have_roles(multilevel, best):
        from factions.analyses.communities.propose import blocks

        if roles := blocks.propose(part, k, multilevel.coarse if found.detected else None, run):
            answers.append(best := roles.among(members))

    if len(answers) == 1:
        return best
    candidates = tuple(candidate for each in answers for candidate in each.candidates)
    return replace(best, chances=best.chances if best.fits_well else None, candidates=candidates)


def _may_be_faint(multilevel: Multilevel, found: Answer) -> bool:
    """Propagation can see fainter groups than the search, and place a few groups' nodes better."""
    if found.detected and found.fits_well:
        return not found.conclusive and found.n_groups <= FEW
    shaky = found.evidence < CLEARLY or multilevel.repeatability < SHAKY
    degrees = multilevel.ladder.problem.graph.degrees
    tied_to_most = 2 * degrees.max() > len(degrees)  # Such a hub makes any cut look likely.
    return (shaky or tied_to_most or not found.detected) and not multilevel.is_cloud


def _may_have_roles(multilevel: Multilevel, best: Answer) -> bool:
    if best.detected and best.fits_well:
        return False
    graph, modularity = multilevel.ladder.problem.graph, multilevel.ladder.scores.modularity.max()
    weak = modularity < WEAK or (graph.n_nodes <= SMALL_NODES and not best.detected)
    # Among many triangles, it takes many edges to tell roles from differences in degree.
    telling = graph.n_edges > SMALL_EDGES or multilevel.closure < CROWDED
    return weak and telling and not multilevel.is_cloud


def _standing(answer: Answer) -> tuple[bool, float]:
    if not answer.detected:  # Propagation says best how little is known.
        return False, answer.method == "belief_propagation"
    trusted = answer.fits_well or answer.method == "multilevel"
    return True, answer.score / (1 if trusted else HANDICAP)
