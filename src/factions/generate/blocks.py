"""The stochastic block model: plain, degree-corrected, signed and labelled."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from factions.arrays import Bools, Floats, Ints
from factions.errors import InputError, group_count, whole_number
from factions.generate.model import Model, WeightLaw, describe
from factions.generate.sampling import (
    MOST_NODES,
    check_size,
    draw_edges,
    random_stream,
    shuffled_labels,
)
from factions.graph import Graph
from factions.graph.build import from_edges

LARGEST_CLIQUE = 10_000


class Planted(NamedTuple):
    graph: Graph
    labels: Ints  #: each node's planted group; -1 for a node in none


def block_model(
    n: int,
    k: int = 2,
    *,
    degree: float = 3,
    tau: float = 1.5,
    disassortative: bool = False,
    a: float | None = None,
    b: float | None = None,
    sizes: Sequence[float] | None = None,
    mean_degrees: Any = None,
    pareto: float | None = None,
    flipped: float | None = None,
    weights: WeightLaw | None = None,
    cliques: Sequence[int] = (),
    seed: int = 0,
) -> Planted:
    """A random graph on n nodes with k planted groups.

    A node of group r has on average M[r, s] neighbours in group s, and edges are independent. The
    rows of M add up to `degree`, and `tau` is (the second eigenvalue of M)^2 / degree, which for
    two equal groups is (a - b)^2 / (2 (a + b)). Groups can be detected when tau is above 1.
    `tau=0` or `k=1` places the edges at random.

    Args:
        disassortative: edges run mostly between the groups.
        a: join pairs inside a group with probability a/n. With `b`, it takes the place of
            `degree`, `tau` and `disassortative`.
        b: join pairs between two groups with probability b/n.
        sizes: the groups' relative sizes, in place of `k`. All keep the same mean degree.
        mean_degrees: M itself, in place of `k`, `degree`, `tau` and `disassortative`.
        pareto: give each node a propensity t of mean 1, with a Pareto tail of this index, and
            multiply the probability of the edge uv by t[u] t[v]. `tau` does not count this.
        flipped: make edges +1 inside groups and -1 between them, then flip each sign with this
            probability. 0.5 gives random signs.
        weights: each weight or edge label, with its probabilities inside and between groups, such
            as `{1: (0.2, 0.7), 5: (0.8, 0.3)}`.
        cliques: the sizes of cliques to hang on the graph by one edge each. Their nodes are among
            the n, and have the label -1.
    """
    n = whole_number("n", n, 1, MOST_NODES)
    model = describe(
        k,
        degree=degree,
        tau=tau,
        disassortative=disassortative,
        a=a,
        b=b,
        sizes=sizes,
        mean_degrees=mean_degrees,
        pareto=pareto,
        flipped=flipped,
        weights=weights,
    )
    clique_sizes = [whole_number("each of cliques", size, 1, LARGEST_CLIQUE) for size in cliques]
    grouped = n - sum(clique_sizes)
    if grouped < 1:
        raise InputError(f"the cliques take {n - grouped:,} of the {n:,} nodes; raise n")
    group_count(model.k, grouped)
    chances = model.mean_degrees / (model.shares * grouped)
    if chances.max() > 1 + 1e-9:
        raise InputError(f"{grouped:,} nodes are too few for these degrees; raise n or lower them")
    check_size(n, model.shares @ model.mean_degrees.sum(axis=1))

    rng = random_stream(seed)
    labels = shuffled_labels(grouped, model.shares, rng)
    u, v = draw_edges(labels, chances, rng, _propensities(model, labels, rng))
    if clique_sizes:
        labels, u, v = _hang_cliques(clique_sizes, labels, u, v, rng)
    plain = model.weights.tolist() == [1]
    values = None if plain else _draw_weights(model, labels[u] == labels[v], rng)
    return Planted(from_edges(n, u, v, values), labels)


def _propensities(model: Model, labels: Ints, rng: np.random.Generator) -> Floats | None:
    if model.pareto is None:
        return None
    drawn = 1 + rng.pareto(model.pareto, len(labels))
    return drawn * np.bincount(labels)[labels] / np.bincount(labels, drawn)[labels]


def _draw_weights(model: Model, inside: Bools, rng: np.random.Generator) -> Floats:
    values = np.empty(len(inside))
    for edges, law in ((inside, model.inside), (~inside, model.between)):
        values[edges] = rng.choice(model.weights, np.count_nonzero(edges), p=law)
    return values


def _hang_cliques(
    sizes: list[int], labels: Ints, u: Ints, v: Ints, rng: np.random.Generator
) -> tuple[Ints, Ints, Ints]:
    edges = [np.stack([u, v])]
    n = len(labels)
    for size in sizes:
        edges += [
            n + np.stack(np.triu_indices(size, 1)),
            np.array([[n], [rng.choice(len(labels))]]),
        ]
        n += size
    position = rng.permutation(n).astype(np.int32)
    shuffled = np.full(n, -1, np.int32)
    shuffled[position[: len(labels)]] = labels
    u, v = position[np.concatenate(edges, axis=1)]
    return shuffled, u, v
