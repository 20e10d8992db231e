"""The Kesten-Stigum threshold of a block model."""

import math
from typing import Any

import numpy as np

from factions.arrays import Floats
from factions.generate.model import Model, describe


def tau(**model: Any) -> float:
    """The signal-to-noise ratio of a block model. Its groups can be detected when this is above 1.

    It is (second eigenvalue)^2 / (first eigenvalue) of the matrix of mean degrees, so
    `tau(a=5, b=1)` is (a - b)^2 / (2 (a + b)). Edges of each sign or weight form a block model of
    their own, and their ratios add up. Degree propensities t multiply the sum by E[t^2] / E[t]^2.

    A value below 1 proves detection impossible only for two equal groups. With five or more groups
    a slow search can succeed somewhat below it, and groups that differ in mean degree, overall or
    in one sign, can always be told apart a little by degree alone.
    """
    return signal_to_noise(describe(**model))


def droppable_share(**model: Any) -> float:
    """The share of edges that can be deleted at random before tau falls to 1: 1 - 1/tau, or 0."""
    return 1 - 1 / max(tau(**model), 1)


def signal_to_noise(model: Model) -> float:
    root = np.sqrt(model.shares)
    squares = sum(_signal(root[:, None] * matrix / root, root) for matrix in model.by_weight())
    ratio = float(np.linalg.eigvalsh(squares)[-1])
    if ratio < 1e-20:
        return 0.0
    if model.pareto is None:
        return ratio
    if model.pareto <= 2:
        return math.inf
    return ratio * (model.pareto - 1) ** 2 / (model.pareto * (model.pareto - 2))


def _signal(symmetric: Floats, root: Floats) -> Floats:
    """The square of the matrix without its leading term, over its leading eigenvalue."""
    values, vectors = np.linalg.eigh(symmetric)
    if values[-1] <= 0:
        return np.zeros_like(symmetric)
    # Groups with no edges between them repeat the top eigenvalue. Take the positive vector.
    top = vectors[:, values > values[-1] * (1 - 1e-9)]
    leading = top @ (top.T @ root)
    rest = symmetric - values[-1] * np.outer(leading, leading) / (leading @ leading)
    return rest @ rest / values[-1]
