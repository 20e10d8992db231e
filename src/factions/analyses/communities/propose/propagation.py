"""A few groups of any pattern, however faint: outliers of the spectrum, then belief propagation."""

from dataclasses import replace
from functools import singledispatch
from typing import Any

import numpy as np

from factions.analyses.communities.answer import Answer, Candidate
from factions.analyses.communities.inference.beliefs import Fit
from factions.analyses.communities.inference.core import Core, core_of
from factions.analyses.communities.inference.fitter import BlockFitter
from factions.analyses.communities.inference.kinds import Kinds, kinds_of
from factions.analyses.communities.inference.messages import lane_count
from factions.analyses.communities.inference.misfit import fewest_triangles
from factions.analyses.communities.inference.scan import scan
from factions.arrays import Bools
from factions.graph import Graph
from factions.runtime.run import Run

MOST = 64  # Belief propagation costs k^2 per edge, so it stops here,
MESSAGE_BYTES = 8 << 30  # and beyond 16 groups, also at this much memory.
SMALL_GRAPH_EDGES = 20_000
DOMINANT_GAP = 1.6


@singledispatch
def propose(graph: Graph, members: Bools, k: int | None, run: Run, most: int) -> Answer | None:
    """Groups in the components of the `members`. None if there seem to be more than `most`, if k
    cannot be had, or if the model fits too badly to count them."""
    core = core_of(graph, members, run)
    kinds = kinds_of(core.graph if core.n_edges else graph, run)
    most = min(most, most_groups(core.n_edges, run))
    if k is None:
        answer = _any_number(graph, members, core, kinds, most, run)
    elif k <= most and k < run.total(core.graph.n_nodes):
        answer = _given_number(graph, core, kinds, k, run)
    else:
        return None
    if answer is None:
        return None
    # Ranks of weights miss how much heavier an edge is.
    weights = graph.stored_weights
    uneven = weights is not None and run.total(np.any(np.abs(weights) != np.abs(weights[:1])))
    count = k or int(run.largest(answer.labels.max(initial=0))) + 1
    return replace(
        answer,
        conclusive=answer.conclusive and answer.fits_well and not uneven,
        candidates=(Candidate(answer.method, count, answer.score),),
        reason="The block model has the highest score."
        if answer.detected
        else "No pattern in the spectrum makes a block model likelier than chance.",
    )


def most_groups(n_edges: int, run: Run) -> int:
    most = MOST
    while most > 16 and 16 * n_edges * lane_count(most) > MESSAGE_BYTES * run.ranks:
        most //= 2
    return most


def _any_number(
    graph: Graph, members: Bools, core: Core, kinds: Kinds, most: int, run: Run
) -> Answer | None:
    # One vector is the quickest way to hear that a large graph holds nothing.
    widths = [4, 16] if core.n_edges < SMALL_GRAPH_EDGES else [1, 2, 4, 16]
    if (found := scan(core, kinds, widths, run)) is None:
        return Answer.one_group(members, conclusive=core.is_whole)
    fitter = BlockFitter(graph, core, kinds, found, run).trimmed(widths)
    wider = [width - 1 for width in (32, MOST) if width <= most]
    # Many triangles push a band of the bulk outside. With few, every outlier counts.
    if wider and fitter.scan.saturated and 4 * fewest_triangles(core.graph, run) < core.n_edges:
        fitter = fitter._replace(scan=fitter.scan.widened(wider, run))
        return _counted(fitter, members, widths, most)
    while fitter.scan.saturated:
        fitter = fitter._replace(scan=fitter.scan.filtered(run))
        if count := fitter.scan.count_above_band:
            return fitter.answer(fitter.from_spectrum(count + 1), fits_well=False)
        if not wider:
            return None
        fitter = fitter._replace(scan=fitter.scan.widened([wider.pop(0)], run))
    return _counted(fitter, members, widths, most)


def _counted(fitter: BlockFitter, members: Bools, widths: list[int], most: int) -> Answer | None:
    if fitter.scan.n_outliers:
        fit, fits_well, clear = _choose_count(fitter)
        if not clear and most <= 16:
            return None
        if clearer := fitter.without_stray_hubs(fit, widths):
            fitter, (fit, fits_well, _) = clearer, _choose_count(clearer)
        if (answer := fitter.answer(fitter.without_crumbs(fit), fits_well)).detected:
            return answer
    spectrum = fitter.scan.evidence(fitter.core, 0)
    return Answer.one_group(members, conclusive=fitter.core.is_whole, **spectrum)


def _choose_count(fitter: BlockFitter) -> tuple[Fit, bool, bool]:
    """The fit, whether the model fits well, and whether the number of groups is clear."""
    found = fitter.scan
    fit = fitter.from_spectrum(found.n_outliers + 1)
    if (fits_well := fitter.fits_well(fit)) or found.n_outliers == 1:
        return fitter.pruned(fit), fits_well, True
    # A model that fits badly explains each of its errors with one more group, so outliers are too
    # many. Those above the widest gap are kept.
    gaps = -np.diff(found.margins[: found.n_outliers + 1])
    if (count := int(gaps.argmax()) + 1) < found.n_outliers:
        fit = fitter.from_spectrum(count + 1)
    return fit, False, bool(gaps.max() > np.log(DOMINANT_GAP))


def _given_number(graph: Graph, core: Core, kinds: Kinds, k: int, run: Run) -> Answer | None:
    if (found := scan(core, kinds, [k - 1], run)) is None:
        return None
    fitter = BlockFitter(graph, core, kinds, found, run).trimmed([k - 1])
    fit = fitter.from_spectrum(k)
    if clearer := fitter.without_stray_hubs(fit, [k - 1]):
        fitter, fit = clearer, clearer.from_spectrum(k)
    if not (fits_well := fitter.fits_well(fit)):
        fitter = fitter._replace(scan=fitter.scan.sharpened(run))
        fit = max(fit, fitter.from_spectrum(k), key=lambda fit: fit.evidence)
    chosen = fit if fit.evidence > 1 and fitter.is_complete(fit) else fitter.rounded(fit)
    return chosen and fitter.answer(chosen, fits_well)


@singledispatch
def spectrum_of(graph: Graph, members: Bools, k: int, run: Run) -> dict[str, Any]:
    """The spectral fields of an Answer whose k groups came from elsewhere; none for a tree."""
    core = core_of(graph, members, run)
    found = scan(core, kinds_of(core.graph, run), [16], run)
    return {} if found is None else found.evidence(core, min(max(k - 1, 1), found.n_outliers))
