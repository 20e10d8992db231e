"""Signed graphs with planted parts: nearly balanced ones, and hostile cores among neutrals."""

from typing import NamedTuple

import numpy as np

from factions.arrays import Floats, Ints
from factions.errors import InputError, group_count, real_number, whole_number
from factions.generate.blocks import Planted
from factions.generate.model import MOST_GROUPS
from factions.generate.sampling import (
    MOST_NODES,
    check_size,
    draw_edges,
    random_stream,
    shuffled_labels,
)
from factions.graph import Graph
from factions.graph.build import from_edges


class PlantedSides(NamedTuple):
    graph: Graph
    labels: Ints  #: each node's part
    sides: Ints  #: +1 or -1; within a part, defined up to swapping the two


def balanced_parts(
    n: int,
    k: int = 2,
    *,
    inner_degree: float = 10,
    outer_degree: float = 1,
    flipped: float = 0.05,
    seed: int = 0,
) -> PlantedSides:
    """k equal parts that are nearly cut off and nearly balanced, randomly switched.

    A node has on average `inner_degree` neighbours in its part and `outer_degree` outside. Each
    takes a side at random. Inside a part, an edge's sign is the product of its ends' sides, flipped
    with probability `flipped`. Between parts, signs are random.
    """
    n = whole_number("n", n, 1, MOST_NODES)
    k = group_count(whole_number("k", k, 1, MOST_GROUPS), n)
    others_inside, outside = max(n / k - 1, 1), max(n - n / k, 1)
    inner = real_number("inner_degree", inner_degree, 0, others_inside)
    outer = real_number("outer_degree", outer_degree, 0, outside)
    flipped = real_number("flipped", flipped, 0, 1)
    check_size(n, inner + outer)

    rng = random_stream(seed)
    labels = shuffled_labels(n, np.full(k, 1 / k), rng)
    sides = rng.choice(np.array([-1, 1], np.int8), n)
    u, v = draw_edges(labels, np.where(np.eye(k), inner / others_inside, outer / outside), rng)
    signs = sides[u] * sides[v] * _flips(np.where(labels[u] == labels[v], flipped, 0.5), rng)
    return PlantedSides(from_edges(n, u, v, signs), labels, sides)


def opposed_groups(
    n: int,
    k: int = 2,
    *,
    size: int = 100,
    density: float = 0.5,
    flipped: float = 0.1,
    degree: float = 10,
    seed: int = 0,
) -> Planted:
    """k mutually hostile groups of `size` nodes; the rest of the n nodes are neutral, labelled -1.

    Two grouped nodes are tied with probability `density`: +1 in one group and -1 across two,
    flipped with probability `flipped`. A neutral node has on average `degree` neighbours, chosen
    among all nodes, with random signs. `k=0` plants nothing.
    """
    n = whole_number("n", n, 1, MOST_NODES)
    k = whole_number("k", k, 0, MOST_GROUPS)
    size = whole_number("size", size, 1)
    if k * size > n:
        raise InputError(f"{k:,} groups of {size:,} do not fit in {n:,} nodes; raise n")
    degree = real_number("degree", degree, 0, n - 1)
    density = real_number("density", density, 0, 1)
    flipped = real_number("flipped", flipped, 0, 1)
    check_size(n, degree + density * (k * size) ** 2 / n)

    rng = random_stream(seed)
    labels = shuffled_labels(n, np.array([n - k * size] + [size] * k) / n, rng) - 1
    grouped = labels >= 0
    background = degree / max(n - 1, 1)
    chances = np.array([[background, background], [background, density]])
    u, v = draw_edges(grouped.astype(np.int32), chances, rng)
    signs = np.where(labels[u] == labels[v], 1, -1)
    noise = np.where(grouped[u] & grouped[v], flipped, 0.5)
    return Planted(from_edges(n, u, v, signs * _flips(noise, rng)), labels)


def _flips(chances: Floats, rng: np.random.Generator) -> Floats:
    return np.where(rng.random(len(chances)) < chances, -1.0, 1.0)
