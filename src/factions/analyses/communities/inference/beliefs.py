"""Belief propagation on the degree-corrected, labelled block model, learning it as it goes.

Nodes u and v of groups a and b are joined by an edge of kind l at the rate
d_u d_v / 2m * (share of kind l) * affinity[l, a, b]. Without groups every affinity is 1.
"""

from typing import NamedTuple

import numpy as np

from factions.analyses.communities.inference.core import usual_degree
from factions.analyses.communities.inference.kinds import Kinds
from factions.analyses.communities.inference.messages import LEAST_BELIEF, FewGroups, TwoGroups
from factions.analyses.communities.rounding import likeliest
from factions.arrays import Bools, Floats, Ints
from factions.graph import Graph
from factions.runtime.jit import bare_kernel
from factions.runtime.run import Run

MOST_SWEEPS = 200
TOLERANCE = 4e-3
ECHO_SWEEPS = 2  # For this long the first guess echoes in the messages, and their counts mislead.
SLOWEST_PACE = 0.2
LEAST_AFFINITY = 1e-4


class Fit(NamedTuple):
    beliefs: Floats  #: n x k
    labels: Ints  #: each node's likeliest group
    affinity: Floats  #: kinds x k x k
    shares: Floats  #: of the nodes, by group
    #: kinds x k x k: the chance that an edge from one group is of this kind and ends in another
    destinations: Floats
    evidence: float  #: the log-likelihood of the graph, over that without groups
    converged: bool

    @property
    def mixing(self) -> Floats:
        return self.destinations.sum(axis=0)


def propagate(
    graph: Graph,
    kinds: Kinds,
    beliefs: Floats,
    run: Run,
    snr: float | None = None,
    sweeps: int = MOST_SWEEPS,
    known: Ints | None = None,
) -> Fit:
    """Fit the model from a first guess. `snr` is the expected signal per edge, tau over the walks'
    growth; it sets the first affinities, which the guess would make too strong or too weak.
    The nodes at the positions `known` keep their first beliefs.
    """
    (n_nodes, k), codes = beliefs.shape, kinds.of(graph)
    n_nodes = run.total(n_nodes)
    state = (
        TwoGroups(graph, beliefs)
        if k == 2 and not len(kinds.cuts)
        else FewGroups(graph, codes, beliefs)
    )
    shares = run.total(np.einsum("ij->j", beliefs, dtype=np.float64)) + 1e-3
    shares /= shares.sum()
    pairs = state.sweep(np.ones((len(kinds.shares), k, k)), shares, 0, run).pairs
    kind_shares = (pairs.sum(axis=(1, 2)) + 1e-9) / pairs.sum()
    volumes = pairs.sum(axis=(0, 1)) / pairs.sum() + 1e-12
    affinity = _affinity(pairs, volumes, kind_shares)
    if snr is not None:
        affinity = _with_snr(affinity, volumes, kind_shares, snr)
    pace, changes, evidence, converged = 1.0, [], np.inf, False
    for sweep in range(sweeps):
        tally = state.sweep(affinity, shares, pace, run)
        undone = 0.0 if known is None else state.hold(known, beliefs[known])
        changes.append((tally.change - undone) / n_nodes / pace)
        drift, evidence = abs(tally.evidence - evidence), tally.evidence
        still = changes[-1] < TOLERANCE and drift < max(0.02, 1e-3 * abs(evidence))
        if converged := still and sweep > ECHO_SWEEPS + 1:
            break
        if sweep % 8 == 7 and changes[-1] > 0.9 * changes[-5] and changes[-1] > TOLERANCE:
            pace *= 0.7  # Short loops make the beliefs swing.
            if pace < SLOWEST_PACE:
                break
        run.report(f"belief propagation: sweep {sweep + 1}, change {changes[-1]:.1e}")
        shares, volumes = (tally.nodes + 1e-3) / n_nodes, (tally.ends + 1e-3) / tally.ends.sum()
        pairs = tally.pairs
        if snr is not None and sweep < ECHO_SWEEPS:
            pairs = affinity * np.outer(volumes, volumes) * pairs.sum(axis=(1, 2), keepdims=True)
        affinity = _affinity(pairs, volumes, kind_shares)
    beliefs, destinations = state.beliefs(), kind_shares[:, None, None] * affinity * volumes
    return Fit(
        beliefs,
        likeliest(beliefs),
        affinity,
        shares,
        destinations,
        float(evidence),
        bool(converged),
    )


def spread(graph: Graph, kinds: Kinds, members: Bools, fit: Fit, run: Run) -> Floats:
    """Beliefs for the whole graph, carried outwards from those of its core's `members`.

    A node that no path reaches keeps a row of zeros.
    """
    beliefs = np.zeros((graph.n_nodes, len(fit.shares)), np.float32)
    model = kinds.of(graph), fit.affinity.astype(np.float32), fit.shares.astype(np.float32)
    known, offset = members.copy(), run.first_row(graph.n_nodes)
    places = np.flatnonzero(members)
    for column, own in zip(beliefs.T, fit.beliefs.T, strict=True):  # Short rows are slow to index.
        column[places] = own
    # Hubs that were set aside go last, so that they tell only nodes that nothing else reaches.
    hubs = ~members & (graph.degrees > usual_degree(graph, run))
    for held_back in (hubs, np.zeros_like(hubs))[: 2 if run.total(hubs.any()) else 1]:
        while True:
            everyone, settled = run.gather(beliefs), run.gather(known)
            waiting = np.flatnonzero(~known & ~held_back)
            rows = graph.indptr, graph.indices, offset, waiting, np.empty(len(waiting) + 1, int)
            news = _spread(*rows, held_back.copy(), *model, everyone, settled)
            here = slice(offset, offset + graph.n_nodes)
            beliefs[:], known[:] = everyone[here], settled[here]
            del everyone, settled
            if run.ranks == 1 or not run.total(news):
                break
    return beliefs


@bare_kernel
def _spread(
    indptr: Ints,
    indices: Ints,
    offset: int,
    waiting: Ints,
    queue: Ints,
    queued: Bools,
    codes: Ints,
    affinity: Floats,
    shares: Floats,
    beliefs: Floats,
    known: Bools,
) -> int:
    """Settle each waiting node that has a known neighbour, then its own waiting neighbours."""
    k, settled = len(shares), 0
    for start in waiting:
        queue[0], head, tail = start, 0, int(not known[offset + start])
        while head < tail:
            row, head, heard = queue[head], head + 1, False
            node = offset + row
            for entry in range(indptr[row], indptr[row + 1]):
                other = indices[entry]
                if known[other]:
                    kind, mass = codes[entry] if len(codes) else 0, np.float32(0)
                    for a in range(k):
                        message = np.float32(0)
                        for b in range(k):
                            message += affinity[kind, a, b] * beliefs[other, b]
                        beliefs[node, a] = message * (beliefs[node, a] if heard else shares[a])
                        mass += beliefs[node, a]
                    for a in range(k):
                        beliefs[node, a] = max(beliefs[node, a] / mass, LEAST_BELIEF)
                    heard = True
            if not heard:
                break
            known[node], settled = True, settled + 1
            for entry in range(indptr[row], indptr[row + 1]):
                other = indices[entry] - offset
                if 0 <= other < len(indptr) - 1 and not (known[offset + other] or queued[other]):
                    queue[tail], queued[other], tail = other, True, tail + 1
    return settled


def _affinity(pairs: Floats, volumes: Floats, kind_shares: Floats) -> Floats:
    """The likeliest affinities, scaled so that every group expects its own degrees.

    That scaling stands in for the field of the absent edges, and uses the newest volumes: with
    older ones, all beliefs would swing between the groups together.
    """
    chance, shares = volumes[:, None] * volumes, kind_shares[:, None, None]
    # One edge's worth of doubt in each table keeps an unseen pair from being impossible.
    counts = (pairs + pairs.transpose(0, 2, 1)) / 2 + 2 * chance
    affinity = np.maximum(
        counts / ((pairs.sum() + 2 * len(pairs)) * chance * shares), LEAST_AFFINITY
    )
    scale = np.ones(len(volumes))
    _balance((shares * affinity).sum(axis=0) * volumes, scale)
    return affinity * (scale[:, None] * scale)


@bare_kernel
def _balance(rates: Floats, scale: Floats) -> None:
    for _ in range(30):
        for a in range(len(scale)):
            expected = 0.0
            for b in range(len(scale)):
                expected += scale[a] * rates[a, b] * scale[b]
            scale[a] /= expected**0.5


def _with_snr(affinity: Floats, volumes: Floats, kind_shares: Floats, snr: float) -> Floats:
    root = np.sqrt(np.outer(volumes, volumes))
    contrast = (affinity - 1) * root
    present = np.linalg.eigvalsh(np.einsum("l,lab,lbc->ac", kind_shares, contrast, contrast))[-1]
    stretch = min(np.sqrt(snr / max(present, 1e-12)), 0.98 / max(1 - affinity.min(), 1e-12))
    return 1 + stretch * (affinity - 1)
