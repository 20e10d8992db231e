"""Independent edges between groups of nodes, drawn by skipping over the absent ones."""

import math

import numpy as np

from factions.arrays import Floats, Ints
from factions.errors import InputError, whole_number
from factions.runtime.jit import kernel

MOST_NODES = 2**31 - 1
MOST_EDGES = 2_000_000_000
EDGES_PER_CALL = 1 << 21


def random_stream(seed: int) -> np.random.Generator:
    """A stream unrelated to the ones that the solvers, or NumPy itself, derive from `seed`."""
    return np.random.default_rng([whole_number("seed", seed), *b"generate"])


def check_size(n: int, mean_degree: float) -> None:
    if n * mean_degree / 2 > MOST_EDGES:
        raise InputError(
            f"this graph would have {n * mean_degree / 2:.3g} edges and the limit is "
            f"{MOST_EDGES:,}; ask for fewer nodes or a lower degree"
        )


def shuffled_labels(n: int, shares: Floats, rng: np.random.Generator) -> Ints:
    """Labels in random order, with group sizes as near to `shares` of n as whole numbers allow."""
    ends = np.round(np.cumsum(shares) * n).astype(np.int64)
    labels = np.repeat(np.arange(len(shares), dtype=np.int32), np.diff(ends, prepend=0))
    rng.shuffle(labels)
    return labels


def draw_edges(
    labels: Ints, chances: Floats, rng: np.random.Generator, propensities: Floats | None = None
) -> tuple[Ints, Ints]:
    """Join each pair u, v with probability chances[labels[u], labels[v]] * t[u] * t[v], or 1.

    Nodes fall into classes by group and by the power of two above their propensity t. Each pair of
    classes is sampled at its highest probability and then thinned, so the cost is linear.
    """
    if propensities is None:
        classes, groups, ceilings = labels, np.arange(len(chances)), np.ones(len(chances))
    else:
        levels = np.ceil(np.log2(propensities)).astype(np.int64)
        lowest, span = levels.min(initial=0), np.ptp(np.append(levels, 0)) + 1
        keys, classes = np.unique(labels * span + levels - lowest, return_inverse=True)
        groups, ceilings = keys // span, 2.0 ** (keys % span + lowest)
    narrow = np.min_scalar_type(len(groups))  # NumPy sorts short integers by radix.
    members = np.argsort(classes.astype(narrow), kind="stable").astype(np.int32)
    starts = np.append(0, np.cumsum(np.bincount(classes, minlength=len(groups))))
    ordered = np.empty(0) if propensities is None else propensities[members]
    chances = np.ascontiguousarray(chances, np.float64)

    cursor = np.array([0, 0, -1])
    pieces = []
    while cursor[0] < len(groups):
        ends = np.empty((2, min(EDGES_PER_CALL, 16 * len(labels) + 1)), np.int32)
        count = _skip(members, starts, groups, ceilings, ordered, chances, rng, cursor, ends)
        pieces.append(ends[:, :count])
    u, v = np.concatenate(pieces, axis=1)
    return u, v


@kernel
def _skip(
    members: Ints,
    starts: Ints,
    groups: Ints,
    ceilings: Floats,
    propensities: Floats,
    chances: Floats,
    rng: np.random.Generator,
    cursor: Ints,
    ends: Ints,
) -> int:
    """Fill `ends` with edges, resuming from `cursor`: two classes and a cell of their rectangle."""
    first, second, cell = cursor[0], cursor[1], cursor[2]
    count = 0
    while first < len(groups) and count < ends.shape[1]:
        chance = chances[groups[first], groups[second]]
        ceiling = min(chance * ceilings[first] * ceilings[second], 1.0)
        width = starts[second + 1] - starts[second]
        cells = (starts[first + 1] - starts[first]) * width
        mean_gap = -1 / math.log1p(-ceiling)
        while count < ends.shape[1]:
            gap = rng.standard_exponential() * mean_gap if ceiling > 0 else math.inf
            if gap >= cells - cell - 1:
                cell = -1
                second += 1
                if second == len(groups):
                    first += 1
                    second = first
                break
            cell += 1 + int(gap)
            u, v = starts[first] + cell // width, starts[second] + cell % width
            if u < v and (
                len(propensities) == 0
                or rng.random() * ceiling < chance * propensities[u] * propensities[v]
            ):
                ends[0, count], ends[1, count] = members[u], members[v]
                count += 1
    cursor[0], cursor[1], cursor[2] = first, second, cell
    return count
