"""The look that all pictures share, set on each axes so that Matplotlib's settings stay alone."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from factions.arrays import Floats, Ints
from factions.plot.palette import GROUPS, INK, MUTED, NEGATIVE, NEUTRAL, POSITIVE, RULE

SIGNED = LinearSegmentedColormap.from_list("signed", [NEGATIVE, "white", POSITIVE], 255)
THOUSANDS = "{x:,.10g}"
LEGEND_GROUPS = 6


def group_colours(labels: Ints) -> Floats:
    """One RGBA row per label. The colours repeat when the groups outnumber them."""
    return to_rgba_array([*GROUPS, NEUTRAL])[np.where(labels < 0, -1, labels % len(GROUPS))]


def dress(axes: Axes) -> None:
    axes.set_facecolor("white")
    axes.grid(False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(RULE)
    axes.tick_params(which="both", color=RULE, labelcolor=MUTED, labelsize=8.5)
    for axis in (axes.xaxis, axes.yaxis):
        axis.label.set(color=MUTED, fontsize=9)


def heading(axes: Axes, title: str, note: str = "") -> None:
    """What the picture is and, under that, how to read it."""
    axes.set_title(title, loc="left", color=INK, fontsize=11.5, fontweight="bold", pad=21)
    axes.annotate(
        note, (0, 1), (0, 8), "axes fraction", "offset points", color=MUTED, fontsize=8.5
    ).set_in_layout(False)


def nothing(axes: Axes, title: str, reason: str) -> None:
    heading(axes, title)
    axes.set_axis_off()
    axes.text(0.5, 0.5, reason, transform=axes.transAxes, ha="center", color=MUTED)


def count_ticks(axis: Any) -> None:
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    axis.set_major_formatter(THOUSANDS)


def log_ticks(axis: Any) -> None:
    """Plain numbers on a logarithmic axis, between the powers of ten too if it is short."""
    low, high = axis.get_view_interval()

    def minor(value: float, _: int) -> str:
        return f"{value:,.6g}" if high < 100 * low and f"{value:e}"[0] in "25" else ""

    axis.set_major_formatter(THOUSANDS)
    axis.set_minor_formatter(FuncFormatter(minor))


def legend(axes: Axes, handles: list[Any] | None = None, below: float = 0.13) -> None:
    """A key under the picture, where it hides nothing."""
    handles = axes.get_legend_handles_labels()[0] if handles is None else handles
    if handles:
        axes.legend(
            handles=handles,
            loc="upper center",
            bbox_to_anchor=(0.5, -below),
            ncols=3 if len(handles) in (5, 6) else 4,
            frameon=False,
            fontsize=8.5,
            labelcolor=INK,
            handlelength=1.5,
            handletextpad=0.5,
            columnspacing=1.2,
        )


def marker_key(label: str, colour: Any, marker: str = "o") -> Line2D:
    return Line2D([], [], linestyle="", marker=marker, color=colour, label=label)


def group_keys(labels: Ints, noun: str = "group") -> list[Line2D]:
    """A key to the groups, unless there are too many to list."""
    present = np.unique(labels)
    if len(present) > LEGEND_GROUPS + 1:
        return []
    ordered = np.r_[present[present >= 0], present[present < 0]]
    return [
        marker_key(f"{noun} {label}" if label >= 0 else f"no {noun}", colour)
        for label, colour in zip(ordered, group_colours(ordered), strict=True)
    ]


def sample(count: int, most: int) -> Ints:
    """At most `most` of the positions below `count`, in a fixed random order."""
    return np.random.default_rng(0).choice(count, min(count, most), replace=False)
