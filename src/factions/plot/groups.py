"""Pictures of the groups that need no graph: their sizes, ties, confidence and embedding."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from factions.arrays import Floats
from factions.plot.palette import GROUPS, INK, RULE
from factions.plot.style import (
    LEGEND_GROUPS,
    SIGNED,
    count_ticks,
    group_colours,
    group_keys,
    heading,
    legend,
    nothing,
    sample,
)
from factions.result import Result, counted

MOST_BARS = 30
MOST_POINTS = 8000
MOST_NUMBERED_GROUPS = 8


def draw_sizes(axes: Axes, result: Result) -> None:
    sizes = result.sizes[:MOST_BARS]
    if not len(sizes):
        return nothing(axes, "Group sizes", "There are no groups.")
    groups = np.arange(len(sizes))
    bars = axes.bar(groups, sizes, 0.7, color=group_colours(groups))
    if len(sizes) <= MOST_NUMBERED_GROUPS:
        axes.bar_label(bars, [f"{size:,}" for size in sizes], padding=3, color=INK, fontsize=9)
    if sizes[0] > 200 * sizes[-1]:
        axes.set_yscale("symlog", linthresh=1, linscale=0.3)
        axes.yaxis.set_major_formatter("{x:,.0f}")
    else:
        count_ticks(axes.yaxis)
    count_ticks(axes.xaxis)
    axes.set(xlabel="group", ylabel="nodes", xlim=(-0.8, len(sizes) - 0.2), ymargin=0.1)
    shown = f"The largest {MOST_BARS} of " if len(result.sizes) > MOST_BARS else ""
    left_out = counted(int(np.count_nonzero(result.labels < 0)), "node")
    note = f"{shown}{counted(len(result.sizes), 'group')}; {left_out} in none."
    return heading(axes, "Group sizes", note)


def draw_ties(axes: Axes, result: Any) -> None:
    if not result.k:
        return nothing(axes, "Ties between the groups", "There are no opposed groups.")
    sizes, weights = result.sizes, result.group_weights
    pairs = np.outer(sizes, sizes) - np.diag(sizes * (sizes + 1) // 2)
    density = weights / np.maximum(pairs, 1)
    density = density / (np.abs(density).max() or 1)
    edges = np.arange(result.k + 1) - 0.5
    axes.pcolormesh(edges, edges, density, cmap=SIGNED, vmin=-1, vmax=1, edgecolors="white")
    axes.set(aspect="equal", ylim=(result.k - 0.5, -0.5), anchor="NW")
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    if result.k <= MOST_NUMBERED_GROUPS:
        size = 12 if result.k <= 4 else 7.5
        for (row, column), weight in np.ndenumerate(weights):
            colour = "white" if abs(density[row, column]) > 0.65 else INK
            text = f"{weight:+,.0f}" if 100 <= abs(weight) < 1e7 else f"{weight:+.3g}"
            axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=size)
        groups = range(result.k)
        axes.set_xticks(groups, [f"group {g}" if result.k <= 6 else str(g) for g in groups])
        axes.set_yticks(groups, [f"group {g}\n{counted(sizes[g], 'node')}" for g in groups])
    note = "Net weight, shaded per pair of nodes."
    return heading(
        axes, "Ties between the groups", note + " Could be chance." * (not result.detected)
    )


def draw_confidence(axes: Axes, result: Any) -> None:
    if len(result.sizes) < 2:
        return nothing(axes, "Confidence", "There are no groups to choose between.")
    groups = np.arange(len(result.sizes))
    bins = np.linspace(0, 1, 26).tolist()
    labels, confidence = result.labels[result.labels >= 0], result.confidence[result.labels >= 0]
    if len(groups) <= LEGEND_GROUPS:
        series = [confidence[labels == group].clip(0, 1) for group in groups]
        axes.hist(series, bins, stacked=True, color=GROUPS[: len(groups)], rwidth=0.9)
        legend(axes, group_keys(groups))
    else:
        axes.hist(confidence.clip(0, 1), bins, color=GROUPS[0], rwidth=0.9)
    axes.set(xlabel="confidence in a node's group", ylabel="nodes", xlim=(0, 1))
    count_ticks(axes.yaxis)
    sure = np.mean(confidence >= 0.9)
    return heading(axes, "Confidence", f"{sure:.0%} of the grouped nodes are at 0.9 or above.")


def draw_embedding(axes: Axes, result: Any) -> None:
    embedding = np.asarray(result.embedding).real
    projective = result.kind == "cheeger"
    title = "Projective embedding" if projective else "Embedding"
    if not embedding.any():
        return nothing(axes, title, "There is no embedding to show.")
    chosen = sample(len(embedding), MOST_POINTS)
    if projective:  # Parts can be tiny, so they are sampled apart and drawn on top.
        members = np.flatnonzero(result.labels >= 0)
        chosen = np.r_[
            chosen[result.labels[chosen] < 0], members[sample(len(members), MOST_POINTS)]
        ]
    points, labels = embedding[chosen], result.labels[chosen]
    if points.shape[1] == 1:
        points = np.column_stack([np.argsort(np.argsort(points[:, 0])) / len(points), points])
        axes.set(xlabel="nodes in order of value", ylabel="eigenvector", xticks=[])
        note = "Nodes of the two signs lie on opposite sides."
    else:
        points = _fan(points, labels) if projective else points[:, :2]
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set_visible(False)
        axes.axvline(0, color=RULE, linewidth=0.8, zorder=0)
        note = "Each node in the two leading eigenvectors."
        if projective:
            axes.set_aspect("equal", "datalim")
            note = "Each part lies along a line, with its sides at opposite ends."
    axes.axhline(0, color=RULE, linewidth=0.8, zorder=0)
    size = np.clip(6000 / len(points), 5, 40)
    x, y = points.T
    axes.scatter(x, y, size, group_colours(labels), alpha=0.75, linewidths=0, rasterized=True)
    heading(axes, title, note)
    keys = group_keys(labels, "part" if projective else "group")
    return legend(axes, keys, 0.07 if embedding.shape[1] == 1 else 0.01)


def _fan(points: Floats, labels: Any) -> Floats:
    """A linear map to the plane that spreads the parts' lines evenly, at equal lengths."""
    parts = np.unique(labels[labels >= 0])
    lines = []
    for part in parts:
        rows = points[labels == part]
        _, singular, directions = np.linalg.svd(rows, full_matrices=False)
        lines.append(directions[0] * singular[0] / np.sqrt(len(rows)))
    angles = np.pi * (np.arange(len(parts)) + 0.5) / len(parts)
    return points @ np.linalg.pinv(np.array(lines)) @ np.c_[np.cos(angles), np.sin(angles)]
