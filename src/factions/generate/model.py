"""The parameters of a block model, checked once for the generator and for the theory."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from factions.arrays import Floats
from factions.errors import InputError, real_number, whole_number

MOST_GROUPS = 5_000

#: Each edge weight, with its probability inside a group and between two groups.
WeightLaw = Mapping[float, tuple[float, float]]


@dataclass(frozen=True)
class Model:
    shares: Floats  #: the share of the nodes in each group
    mean_degrees: Floats  #: [r, s] is the mean number of neighbours in s of a node in r
    pareto: float | None  #: the tail index of the degree propensities
    weights: Floats  #: the values that an edge's weight can take
    inside: Floats  #: their probabilities inside a group
    between: Floats  #: and between groups

    @property
    def k(self) -> int:
        return len(self.shares)

    def by_weight(self) -> Floats:
        """[w, r, s] is the part of `mean_degrees[r, s]` that has the w-th weight."""
        laws = np.where(np.eye(self.k), self.inside[:, None, None], self.between[:, None, None])
        return laws * self.mean_degrees


def describe(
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
) -> Model:
    """The model that `block_model` draws from, given the same keywords."""
    matrix = None if mean_degrees is None else _numbers("mean_degrees", mean_degrees, 2)
    if sizes is None:
        count = whole_number("k", k if matrix is None else len(matrix), 1, MOST_GROUPS)
        shares = np.full(count, 1 / count)
    else:
        shares = _numbers("sizes", sizes, 1)
        if not shares.all() or len(shares) > MOST_GROUPS:
            raise InputError(f"sizes must be at most {MOST_GROUPS:,} numbers, all above 0")
        shares /= shares.sum()
    if k not in (2, len(shares)):
        raise InputError(f"k is {k!r} but {len(shares)} groups are described; leave k out")
    if a is not None or b is not None:
        if matrix is not None:
            raise InputError("a and b, and mean_degrees, both place the edges; give one of them")
        inside, between = real_number("a", a, 0, 2**31), real_number("b", b, 0, 2**31)
        matrix = np.where(np.eye(len(shares)), inside, between) * shares
    elif matrix is None:
        matrix = _planted_partition(shares, degree, tau, disassortative)
    else:
        _check_consistent(shares, matrix)
    if pareto is not None and not 1 < real_number("pareto", pareto) < math.inf:
        raise InputError(f"pareto must be above 1 for the mean degree to exist, not {pareto!r}")
    return Model(shares, matrix, pareto, *_weight_law(flipped, weights))


def _numbers(name: str, value: Any, dimensions: int) -> Floats:
    try:
        array = np.array(value, np.float64)
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.ndim != dimensions or not array.size or not (np.isfinite(array) & (array >= 0)).all():
        shape = "list" if dimensions == 1 else "table"
        raise InputError(f"{name} must be a {shape} of finite numbers, none negative")
    return array


def _planted_partition(shares: Floats, degree: float, tau: float, disassortative: bool) -> Floats:
    """The matrix with row sums `degree` whose other eigenvalues all are +-sqrt(tau * degree)."""
    degree = real_number("degree", degree, 0, 2**31)
    tau = real_number("tau", tau, 0)
    if len(shares) == 1 or degree == 0:
        return degree * np.tile(shares, (len(shares), 1))
    most = degree * (shares.min() / (1 - shares.min())) ** 2 if disassortative else degree
    if tau > most * (1 + 1e-12):
        raise InputError(
            f"tau is {tau:g} but these groups allow at most {most:g} at degree {degree:g}; "
            "lower tau or raise degree"
        )
    memory = math.sqrt(tau / degree) * (-1 if disassortative else 1)
    return np.maximum(degree * (memory * np.eye(len(shares)) + (1 - memory) * shares), 0)


def _check_consistent(shares: Floats, matrix: Floats) -> None:
    if matrix.shape != (len(shares), len(shares)):
        raise InputError(f"mean_degrees must have {len(shares)} rows and columns, one per group")
    edges = shares[:, None] * matrix
    if not np.allclose(edges, edges.T, rtol=1e-6, atol=0):
        raise InputError(
            "mean_degrees counts the edges between two groups differently from each end; "
            "make sizes[r] * mean_degrees[r][s] equal sizes[s] * mean_degrees[s][r]"
        )


def _weight_law(flipped: float | None, weights: WeightLaw | None) -> tuple[Floats, Floats, Floats]:
    if flipped is not None:
        if weights is not None:
            raise InputError("flipped and weights both set the edges' signs; give one of them")
        share = real_number("flipped", flipped, 0, 1)
        weights = {1: (1 - share, share), -1: (share, 1 - share)}
    if weights is None:
        weights = {1: (1, 1)}
    if isinstance(weights, Mapping):
        values = np.array([real_number("each key of weights", value) for value in weights])
        table = _numbers("the probabilities in weights", list(weights.values()), 2)
        usable = values.all() and np.isfinite(values).all() and table.shape[1] == 2
        if usable and np.allclose(table.sum(axis=0), 1):
            inside, between = (table / table.sum(axis=0)).T
            return values, inside, between
    raise InputError(
        "weights must map each non-zero weight to its probabilities inside and between groups, "
        "which each add up to 1, such as {1: (0.2, 0.7), 5: (0.8, 0.3)}"
    )
