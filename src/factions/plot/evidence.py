"""Pictures of the evidence: spectra, sweeps, bounds and triangles."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from factions.plot.palette import INK, MUTED, NEGATIVE, NEUTRAL, POSITIVE
from factions.plot.style import (
    LEGEND_GROUPS,
    THOUSANDS,
    count_ticks,
    group_colours,
    heading,
    legend,
    log_ticks,
    nothing,
)

PROFILE_POINTS = 1500
MOST_PROFILES = 20


def draw_spectrum(axes: Axes, result: Any) -> None:
    values = np.asarray(result.eigenvalues)
    if not len(values):
        return nothing(axes, "Spectrum", "There are no eigenvalues to show.")
    if result.kind == "communities":
        values = np.where(values.imag == 0, values.real, np.abs(values))
        edge = result.bulk_edge
        marked, names = np.abs(values) > edge, ("outside the bulk", "inside the bulk")
        low = -edge if values.min() < 0 else 0
        axes.axhspan(low, edge, color=NEUTRAL, alpha=0.35, linewidth=0, label="bulk (noise)")
        operator = result.method.replace("_", " ").replace("bethe hessian", "Bethe Hessian")
        heading(axes, "Spectrum against its bulk", f"Method: {operator}. Noise stays in the band.")
    else:
        beyond = result.next_eigenvalues if result.kind == "cheeger" else result.next_eigenvalue
        count = len(values)
        values = np.append(values, [] if beyond is None else beyond)
        marked, names = np.arange(len(values)) < count, ("asked for", "next")
        axes.update_datalim([(1, 0)])
        heading(axes, "Signed Laplacian spectrum", "Near 0: a part is nearly balanced and cut off.")
    ranks = np.arange(1, len(values) + 1)
    size = 45 if len(values) < 40 else 14
    for chosen, name, face in zip((marked, ~marked), names, (POSITIVE, "white"), strict=True):
        if chosen.any():
            edge_colour = MUTED if face == "white" else face
            axes.scatter(ranks[chosen], values[chosen], size, face, ec=edge_colour, label=name)
    axes.set(xlabel="rank", ylabel="eigenvalue", xlim=(0.4, len(values) + 0.6))
    count_ticks(axes.xaxis)
    return legend(axes)


def draw_sweep(axes: Axes, result: Any) -> None:
    if not result.k:
        return nothing(axes, "Sweep profile", "There are no parts.")
    parts = np.arange(min(result.k, MOST_PROFILES))
    for part, (profile, colour) in enumerate(
        zip(result.profiles, group_colours(parts), strict=False)
    ):
        if len(profile):
            spread = np.geomspace(1, len(profile), PROFILE_POINTS).round().astype(int)
            sizes = np.union1d(spread, np.argmin(profile) + 1)
            label = f"part {part}" if result.k <= LEGEND_GROUPS else None
            axes.plot(sizes, profile[sizes - 1], color=colour, linewidth=1.6, label=label)
    axes.scatter(result.sizes, result.ratios, 40, INK, zorder=3, ec="white", label="as refined")
    axes.axhline(result.lower, color=MUTED, linestyle="--", linewidth=1, label="lower bound")
    axes.set(xscale="log", xlabel="nodes in the set", ylabel="ratio")
    axes.set_ylim(bottom=-0.02 * axes.get_ylim()[1])
    log_ticks(axes.xaxis)
    heading(axes, "Sweep profile", "A dip is a set that is nearly balanced and cut off.")
    return legend(axes)


def draw_bounds(axes: Axes, result: Any) -> None:
    steps = np.asarray(result.history, float).reshape(-1, 3)
    if not len(steps):
        steps = np.array([[0, result.lower, result.upper]])
    end = steps[-1, 0] * 1.15 or 1e-3
    seconds, lower, upper = np.vstack([steps, [end, result.lower, result.upper]]).T
    axes.fill_between(seconds, lower, upper, step="post", color=NEUTRAL, alpha=0.35, linewidth=0)
    for values, colour, style, name in (
        (upper, NEGATIVE, "-", "best split"),
        (lower, POSITIVE, "--", "lower bound"),
    ):
        label = f"{name}: {values[-1]:,.7g}"
        axes.step(seconds, values, style, where="post", color=colour, linewidth=2, label=label)
    # The first bounds are often trivial, and would flatten the part that matters.
    room = max(3 * (result.upper - result.lower), 0.1 * result.upper) or 1
    bottom, top = max(lower.min(), result.lower - room), min(upper.max(), result.upper + room)
    margin = 0.06 * (top - bottom) or room
    axes.set(xlim=(0, end), ylim=(bottom - margin, top + margin), xlabel="seconds")
    axes.set_ylabel("weight of the ties that do not fit")
    axes.yaxis.set_major_formatter(THOUSANDS)
    axes.locator_params(nbins=6)
    note = (
        "They meet: the split is optimal." if result.optimal else "The optimum lies between them."
    )
    heading(axes, "Bounds over time", note)
    legend(axes)


def draw_triangles(axes: Axes, result: Any) -> None:
    counts = [result.positive_triangles, result.negative_triangles]
    if not any(counts):
        return nothing(axes, "Triangles", "There are no triangles.")
    names = ["balanced\n0 or 2 negative ties", "unbalanced\n1 or 3 negative ties"]
    bars = axes.bar(names, counts, 0.55, color=[POSITIVE, NEGATIVE])
    axes.bar_label(bars, [f"{count:,}" for count in counts], padding=3, color=INK, fontsize=9)
    axes.margins(x=0.15, y=0.1)
    count_ticks(axes.yaxis)
    return heading(axes, "Triangles", f"{result.balanced_share:.1%} are balanced.")
