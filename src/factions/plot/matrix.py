"""The adjacency matrix, sorted by group."""

import math
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from factions.arrays import Ints
from factions.graph import Graph
from factions.plot.names import lettering
from factions.plot.palette import INK, MUTED, RULE
from factions.plot.style import SIGNED, group_colours, heading, nothing, sample
from factions.result import Result

MOST_CELLS = 200  # A side. With more nodes than this, each cell holds several.
FEWEST_CELLS = 40
EDGES_PER_CELL = 10
MOST_NAMED = 40
MOST_OUTLINED = 30
TITLE = "Ties, sorted by group"
UNSIGNED = ListedColormap(SIGNED(np.linspace(0.5, 1, 128)))


def draw_matrix(axes: Axes, result: Result, graph: Graph) -> None:
    if not graph.n_edges:
        return nothing(axes, TITLE, "There are no edges.")
    order = _order(result, graph)
    n = len(order)
    place = np.full(graph.n_nodes, -1, np.int32)
    place[order] = np.arange(n)
    rows, columns = np.repeat(place, graph.degrees), place[graph.indices]
    shown = (rows >= 0) & (columns >= 0)
    cuts = _cuts(result, order, int(shown.sum()))
    cells, widths = len(cuts) - 1, np.diff(cuts)
    cell = np.repeat(np.arange(cells), widths)
    pairs = cell[rows[shown]] * cells + cell[columns[shown]]
    sums = np.bincount(pairs, graph.weights[shown], cells**2).reshape(cells, cells)
    means = sums / np.outer(widths, widths)

    limit = np.quantile(np.abs(means[means != 0]), 0.97) if means.any() else 1
    colours, low = (SIGNED, -limit) if graph.n_negative_edges else (UNSIGNED, 0)
    image = axes.pcolormesh(cuts, cuts, means, cmap=colours, vmin=low, vmax=limit, rasterized=True)
    axes.set(aspect="equal", anchor="NW")
    key = axes.figure.colorbar(image, cax=axes.inset_axes((1.03, 0.3, 0.025, 0.4)))
    key.set_ticks(np.unique([low, 0, limit]).tolist())
    key.ax.yaxis.set_major_formatter("{x:.2g}")
    key.ax.tick_params(labelsize=8, labelcolor=MUTED, length=0)
    key.ax.spines[:].set_visible(False)
    _mark_groups(axes, result.labels[order])
    if n <= MOST_NAMED:
        names, options = lettering(graph.nodes[order].tolist(), order.tolist())
        axes.set_yticks(np.arange(n) + 0.5, names, fontsize=min(8.5, 240 / n), **options)
    note = "Each cell is a pair of nodes."
    if cells < n:
        note = f"Mean weight in bins of about {round(n / cells):,} nodes."
    if n < graph.n_nodes:
        axes.set_xlabel(f"{graph.n_nodes - n:,} less connected nodes in no group are left out.")
    return heading(axes, TITLE, note)


def _order(result: Result, graph: Graph) -> Ints:
    """By group and side. Nodes in no group come last: only the best connected, if many."""
    labels = result.labels
    order = np.lexsort((-graph.strengths, -_sides(result), labels, labels < 0))
    members = int(np.count_nonzero(labels >= 0))
    if members and len(order) > MOST_CELLS:
        order = order[: members + max(members // 2, 20)]
    if len(order) > 3 * MOST_CELLS:  # By degree, each large block would fade into one corner.
        order = order[sample(len(order), len(order))]
        order = order[np.lexsort((-_sides(result)[order], labels[order], labels[order] < 0))]
    return order


def _cuts(result: Result, order: Ints, entries: int) -> Ints:
    """Where the bins meet. None straddles two large groups, whose ties would cancel in it."""
    n = len(order)
    if n <= MOST_CELLS:
        return np.arange(n + 1)
    width = n / np.clip(math.sqrt(entries / EDGES_PER_CELL), FEWEST_CELLS, MOST_CELLS)
    camps = (2 * result.labels + (_sides(result) < 0))[order]
    borders = np.r_[0, np.flatnonzero(np.diff(camps)) + 1, n]
    large = np.diff(borders) >= width / 2
    borders = np.unique(np.r_[0, borders[:-1][large], borders[1:][large], n])
    runs = [np.linspace(a, b, math.ceil((b - a) / width) + 1) for a, b in pairwise(borders)]
    return np.unique(np.concatenate(runs).round().astype(int))


def _sides(result: Result) -> Ints:
    return getattr(result, "sides", np.zeros_like(result.labels))


def _mark_groups(axes: Axes, labels: Ints) -> None:
    """Bars of each group's colour along two sides, and lines where groups meet."""
    n = len(labels)
    starts = np.flatnonzero(np.diff(labels, prepend=-2))
    ends = np.append(starts[1:], n)
    largest = np.argsort(starts - ends, kind="stable")[:MOST_OUTLINED]
    starts, ends = starts[largest], ends[largest]
    colours, width, gap = group_colours(labels[starts]), 0.02 * n, 0.008 * n
    axes.barh(starts, width, ends - starts, -width - gap, align="edge", color=colours)
    axes.bar(starts, width, ends - starts, n + gap, align="edge", color=colours)
    for lines in (axes.hlines, axes.vlines):
        lines(starts[(starts > 0) & (ends - starts > n / 100)], 0, n, INK, linewidth=0.5, alpha=0.4)
        lines([0, n], 0, n, RULE, linewidth=0.8, clip_on=False)
    wide = ends - starts > n / 25
    noun = "group " if (ends - starts)[wide].min(initial=n) > n / 7 else ""
    names = [f"{noun}{label}" if label >= 0 else "no group" for label in labels[starts[wide]]]
    axes.set_xticks((starts + ends)[wide] / 2, names)
    axes.set(xlim=(-width - gap, n), ylim=(n + width + gap, 0), yticks=[])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
