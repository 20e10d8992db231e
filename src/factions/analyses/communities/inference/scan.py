"""The search of the spectrum for patterns that stand out of the noise."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from factions.analyses.communities.inference.core import Core, least_group_edges, usual_degree
from factions.analyses.communities.inference.hessian import LEAST_GROWTH, couple
from factions.analyses.communities.inference.kinds import Kinds
from factions.arrays import Bools, Floats
from factions.graph.components import unsorted_components
from factions.graph.induced import core_degrees, induced, placed
from factions.linalg.eigen import eigenpairs, outliers
from factions.linalg.operator import GraphOperator
from factions.runtime.run import Run

# What a weight means is unknown, so mixtures of "an edge is there" and "it is heavy" are tried in
# turn. With signs alone these are: positive edges, signed ones, all, negative ones.
VIEW_ANGLES = np.radians([45, 90, 0, 135])
AMPLE_MARGIN = 0.25  # From a start this clear, belief propagation learns the right mixture.
MOST_CUTS = 8


class Scan(NamedTuple):
    """Eigenpairs of the normalised Bethe Hessian, strongest first, other than the degrees' own."""

    operator: GraphOperator
    values: Floats  #: the bulk is [-1, 1]
    vectors: Floats
    converged: bool

    @property
    def n_outliers(self) -> int:
        return int(np.count_nonzero(np.abs(self.values) > 1))

    @property
    def saturated(self) -> bool:
        """Whether every pair that was computed stands out, so that more may."""
        return self.n_outliers == len(self.values)

    @property
    def margins(self) -> Floats:
        """The logarithm of each pair's non-backtracking eigenvalue over the bulk's radius."""
        return np.arccosh(np.maximum(np.abs(self.values), 1))

    def fields(self, count: int) -> Floats:
        """The first vectors as what each node hears from its neighbours."""
        assert self.operator.scale is not None
        return (self.vectors[:, :count] / self.operator.scale[:, None]).astype(np.float32)

    @property
    def count_above_band(self) -> int:
        """How many outliers stand further from the rest than those are from each other.

        Short cycles push part of the bulk outside, as a tight band that real groups stand above.
        """
        margins = self.margins
        leaders = margins[: 5 * len(margins) // 8]  # The last pairs are the roughest.
        following = margins[1 : len(leaders) + 1]
        apart = np.flatnonzero(leaders - following > following - margins[-1])
        return int(apart[-1]) + 1 if len(apart) else 0

    def sharpened(self, run: Run) -> "Scan":
        """The same pairs, solved for properly, since a rough one may be a blend of outliers."""
        return self._solved(len(self.values), run, tolerance=0.01, most_steps=80)

    def filtered(self, run: Run) -> "Scan":
        """The same, filtered against the band that they lie in. A band of outliers ends the rough
        search before those above it have grown from their share of 1 / sqrt(n), and leaves gaps
        between pairs that only had more steps than others."""
        steps = 2 * int(math.log(run.total(self.operator.size))) + 6
        count = len(self.values) * 4 // 5  # The solver adds a quarter, which makes the same block.
        return self._solved(
            count, run, tolerance=1e-3, most_steps=steps, spare=len(self.values) - count
        )

    def _solved(self, count: int, run: Run, **options: Any) -> "Scan":
        options |= {"which": "magnitude", "start": self.vectors, "dtype": np.float32}
        pairs = eigenpairs(self.operator, count, run, **options)
        return self._replace(values=pairs.values, vectors=pairs.vectors)

    def widened(self, widths: Sequence[int], run: Run) -> "Scan":
        """Solve for each of these numbers of pairs in turn, for as long as all stand out."""
        found = self
        for width in widths:
            if found.saturated:
                found = rough_pairs(self.operator, width, run, found.vectors)
        return found

    def evidence(self, core: Core, count: int) -> dict[str, Any]:
        """An Answer's spectral fields, with the eigenvalues on the non-backtracking scale."""
        edge = math.sqrt(core.growth)
        beyond = np.minimum(edge * np.exp(self.margins), core.growth) * np.sign(self.values)
        return {
            "embedding": placed(self.fields(count), core.members, len(core.members)),
            "eigenvalues": np.array([core.growth, *beyond[: self.n_outliers]]),
            "bulk_edge": edge,
        }


def scan(core: Core, kinds: Kinds, widths: Sequence[int], run: Run) -> Scan | None:
    """The strongest patterns: as many as the first of `widths`, then the next while all stand out.

    None means that walks on this graph do not multiply, as on a tree.
    """
    if core.growth <= LEAST_GROWTH:
        return None
    graph, codes = core.graph, kinds.of(core.graph)
    degrees, usual = graph.degrees.astype(np.float32), usual_degree(graph, run)
    # Hubs speak less through each edge, or their noise would raise the bulk above the signal.
    has_hubs = run.largest(degrees.max(initial=0)) > usual
    damping = np.sqrt(np.minimum(np.float32(usual) / degrees, 1)) if has_hubs else None
    # A pair holds one edge at most, so where most pairs are tied there is less noise.
    density = 2 * core.n_edges / run.total(graph.n_nodes) ** 2
    best, stretch = None, 1.0 if len(kinds.cuts) else (1 - density) ** -0.5
    for angle in VIEW_ANGLES if len(kinds.cuts) else [0]:
        values = math.cos(angle) + math.sin(angle) * kinds.scores
        if couplings := couple(graph, kinds, codes, values, core.growth, run, damping):
            mean = degrees if damping is None else degrees * damping
            operator = couplings.normalised(run, mean, stretch=stretch)
            found = rough_pairs(operator, widths[0], run)
            if best is None or _promise(found) > _promise(best):
                best = found
            if found.margins.min() > AMPLE_MARGIN:
                break
    return best and best.widened(widths[1:], run)


def rough_pairs(operator: GraphOperator, count: int, run: Run, start: Floats | None = None) -> Scan:
    # A signal starts with 1 / sqrt(n) of a random vector, and one within about n^(-1/3) of the
    # threshold cannot be told from noise anyway. A lone vector may by chance start with far less.
    size = run.total(operator.size)
    patience = int(min(size ** (1 / 3), 13 if count == 1 else 8) * math.log(size))
    pairs = outliers(operator, count, 1.0, run, patience=patience, enough=count, start=start)
    return Scan(operator, pairs.values[:count], pairs.vectors[:, :count], pairs.converged)


def _promise(found: Scan) -> tuple[float, float]:
    return found.margins.sum(), abs(found.values[0])


def without_dense_pieces(
    core: Core, kinds: Kinds, found: Scan, widths: Sequence[int], run: Run
) -> tuple[Core, Scan]:
    """Set small dense pieces aside and scan again, for as long as outliers sit on them."""
    for _ in range(MOST_CUTS):
        if (dense := _dense_pieces(core, found, run)) is None:
            break
        rest = core.without(dense[0], run, groups=not dense[1])
        # Pieces that make up much of the graph are its groups, not blemishes on it.
        if rest.n_edges < core.n_edges / 2 or not (again := scan(rest, kinds, widths, run)):
            break
        core, found = rest, again
    return core, found


def _dense_pieces(core: Core, found: Scan, run: Run) -> tuple[Bools, bool] | None:
    """The nodes of dense pieces, too small to be groups, on which outlying vectors sit, and
    whether all of them are cliques."""
    if not found.n_outliers:
        return None
    squares = found.vectors[:, : found.n_outliers] ** 2
    leverage = squares.max(axis=1)
    # Halfway, on a logarithmic scale, between an even spread and the highest peak.
    level = math.sqrt(run.largest(leverage.max(initial=0)) / run.total(len(leverage)))
    peaks = leverage > level
    if run.total(squares[peaks].sum(axis=0)).max() < 0.5:
        return None
    degrees = core_degrees(core.graph, peaks, run)
    nodes = np.flatnonzero(degrees)
    piece = unsorted_components(induced(core.graph, degrees > 0, run, degrees), run)
    count = int(run.largest(piece.max(initial=0))) + 1
    edges = run.total(np.bincount(piece, degrees[nodes], count)) / 2
    sizes = run.total(np.bincount(piece, minlength=count))
    small = (edges > sizes) & (edges < least_group_edges(core.n_edges, core.n_edges))
    pieces = np.zeros(len(leverage), bool)
    pieces[nodes[small[piece]]] = True
    cliques = bool((2 * edges == sizes * (sizes - 1))[small].all())
    return (pieces, cliques) if run.total(squares[pieces].sum(axis=0)).max() > 0.25 else None
