"""The network itself, with its groups drawn together and its edges coloured by sign."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from factions.arrays import Floats, Ints
from factions.graph import Graph
from factions.graph.induced import subgraph
from factions.plot.names import lettering
from factions.plot.palette import INK, MUTED, NEGATIVE, POSITIVE
from factions.plot.style import (
    group_colours,
    group_keys,
    heading,
    legend,
    marker_key,
    nothing,
    sample,
)

MOST_NODES = 300
MOST_EDGES = 2500
MOST_NAMED = 40
GROWTH_ROUNDS = 6


def draw_network(axes: Axes, result: Any, graph: Graph) -> None:
    if not graph.n_nodes:
        return nothing(axes, "Network", "There are no nodes.")
    chosen = _best_connected(graph, result.labels)
    part, labels = subgraph(graph, chosen), result.labels[chosen]
    # Elsewhere the sides are the groups, and colour tells them apart.
    sides = result.sides[chosen] if result.kind == "cheeger" else np.zeros_like(labels)
    u, v, weights = part.edges()
    shuffled = sample(len(u), len(u))
    heaviest = shuffled[np.argsort(-np.abs(weights[shuffled]), kind="stable")[:MOST_EDGES]]
    u, v, weights = u[heaviest], v[heaviest], weights[heaviest]
    weights = weights / np.abs(weights).max(initial=0) if len(u) else weights
    points = _layout(u, v, weights, labels, sides)

    keys = group_keys(labels, "part" if result.kind == "cheeger" else "group")
    keys += _draw_edges(axes, np.stack([points[u], points[v]], axis=1), weights)
    size = np.clip(3500 / len(chosen), 18, 110)
    for marker, which in (("o", sides >= 0), ("D", sides < 0)):
        (x, y), colours = points[which].T, group_colours(labels[which])
        area = size if marker == "o" else 0.7 * size
        axes.scatter(x, y, area, colours, marker=marker, ec="white", linewidths=0.6, zorder=3)
    if (sides < 0).any():
        keys.append(marker_key("opposite side", MUTED, "D"))
    if len(chosen) <= MOST_NAMED:
        _name_nodes(axes, points, part, chosen)
    axes.set_axis_off()
    axes.margins(0.09)
    note = "Nodes are placed near their group and their friends."
    if len(u) < graph.n_edges or len(chosen) < graph.n_nodes:
        note = (
            f"Showing {len(chosen):,} of {graph.n_nodes:,} nodes "
            f"and {len(u):,} of {graph.n_edges:,} ties."
        )
    heading(axes, "Network", note)
    return legend(axes, keys, 0.0)


def _best_connected(graph: Graph, labels: Ints) -> Ints:
    """A share of each group, grown from its hubs along the edges so that it hangs together."""
    if graph.n_nodes <= MOST_NODES:
        return np.arange(graph.n_nodes)
    kinds = labels + 1
    sizes = np.bincount(kinds)
    shares = np.sqrt(sizes, dtype=float)
    if len(sizes) > 1:
        shares[0] = min(shares[0], shares[1] / 2)
    shares[MOST_NODES // 10 :] = 0
    quotas = np.minimum(MOST_NODES * shares / shares.sum(), sizes)
    chosen, pull = np.zeros(graph.n_nodes, bool), graph.degrees / (graph.degrees.max() + 1)
    members = [np.flatnonzero(kinds == kind) for kind in np.flatnonzero(quotas >= 1)]
    for left in reversed(range(GROWTH_ROUNDS)):
        for nodes, quota in zip(members, quotas[quotas >= 1], strict=True):
            wanted = int(quota / 2**left) - np.count_nonzero(chosen[nodes])
            for node in nodes[np.argpartition(-pull[nodes], wanted - 1)[:wanted]]:
                chosen[node], pull[node] = True, -np.inf
                pull[graph.indices[graph.indptr[node] : graph.indptr[node + 1]]] += 1
    return np.flatnonzero(chosen)


def _layout(u: Ints, v: Ints, weights: Floats, labels: Ints, sides: Ints) -> Floats:
    """Springs on the positive edges, and from each node to a fixed anchor for its camp."""
    import networkx as nx

    n = len(labels)
    camps, camp = np.unique(2 * labels + (sides < 0), return_inverse=True)
    anchors = _anchors(np.bincount(camp) * (camps >= 0))
    u, v, weights = u[weights > 0], v[weights > 0], weights[weights > 0]
    roots = np.sqrt(np.bincount(np.r_[u, v], np.tile(weights, 2), n))
    network = nx.empty_graph(n + len(camps))
    network.add_weighted_edges_from(zip(u, v, weights / (roots[u] * roots[v]), strict=True))
    tethers = np.where(labels >= 0, 0.6, 0.15)
    network.add_weighted_edges_from(zip(range(n), n + camp, tethers, strict=True))
    start = np.vstack([anchors[camp] + np.random.default_rng(0).normal(0, 0.3, (n, 2)), anchors])
    spacing = 0.55 / n ** (1 / 3) + 4 / (n + 4)
    places = nx.spring_layout(
        network, spacing, dict(enumerate(start)), range(n, len(start)), 80, seed=0
    )
    return np.array([places[node] for node in range(n)])


def _anchors(sizes: Ints) -> Floats:
    """Places round a circle, with more room for larger camps. Size 0 stays in the middle."""
    if np.count_nonzero(sizes) < 2:
        return np.zeros((len(sizes), 2))
    arcs = np.sqrt(sizes)
    turns = (np.cumsum(arcs) - arcs / 2 - arcs[arcs > 0][0] / 2) / arcs.sum()
    return -np.c_[np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)] * (sizes > 0)[:, None]


def _draw_edges(axes: Axes, segments: Floats, weights: Floats) -> list[Line2D]:
    """Returns their key. Negative edges are dashed too, for print and for the colour-blind."""
    signed = bool((weights < 0).any())
    alpha = float(np.clip(7 / np.sqrt(len(weights) + 1), 0.15, 0.7))
    kinds: list[Any] = [("positive", weights > 0, POSITIVE if signed else MUTED, "-")]
    kinds += [("negative", weights < 0, NEGATIVE, "--")]
    for _, which, colour, dashes in reversed(kinds):
        widths = (0.3 + 0.8 * np.abs(weights[which])) * (0.5 + alpha)
        if which.any():
            lines = LineCollection(
                list(segments[which]),
                colors=colour,
                linewidths=widths,
                linestyles=dashes,
                alpha=alpha,
            )
            axes.add_collection(lines)
    return [
        Line2D([], [], color=colour, linestyle=dashes, linewidth=1.2, label=name)
        for name, _, colour, dashes in kinds
        if signed
    ]


def _name_nodes(axes: Axes, points: Floats, graph: Graph, positions: Ints) -> None:
    names, options = lettering(graph.nodes.tolist(), positions.tolist())
    options |= {"ha": "center", "fontsize": 7.5, "color": INK, "textcoords": "offset points"}
    halo = [withStroke(linewidth=2.2, foreground="white")]
    for name, point in zip(names, points, strict=True):
        axes.annotate(name, tuple(point), (0, 6.5), path_effects=halo, zorder=4, **options)
