"""The two-type Poisson tree that a sparse two-group graph resembles around each node."""

import math
from typing import NamedTuple

import numpy as np

from factions.arrays import Floats
from factions.errors import InputError, real_number, whole_number
from factions.generate.model import describe
from factions.generate.sampling import random_stream

MOST_NODES_IN_A_GENERATION = 1e15
MOST_VALUES = 100_000_000


class Martingales(NamedTuple):
    """One row per tree, one column per generation from 0."""

    size: Floats  #: M_t = (V+ + V-) / alpha^t
    imbalance: Floats  #: Delta_t = (V+ - V-) / beta^t


def martingales(
    tau: float = 1.5, degree: float = 3, *, depth: int = 12, trees: int = 10_000, seed: int = 0
) -> Martingales:
    """Draw the martingales of equation (32) on independent trees whose root has spin +1.

    V+ and V- count the spins in generation t, alpha is `degree` and beta is sqrt(tau * alpha).
    Both martingales have mean 1. For tau above 1, Delta_t converges to a variable X whose variance
    is 1 / (tau - 1).
    """
    mean_degrees = describe(degree=degree, tau=tau).mean_degrees
    depth = whole_number("depth", depth, 0, 1000)
    trees = whole_number("trees", trees, 1, MOST_VALUES // (depth + 1))
    if tau * degree == 0:
        raise InputError("the martingales are divided by tau and degree; make both above 0")
    if depth * abs(math.log(degree)) > math.log(MOST_NODES_IN_A_GENERATION):
        most = int(math.log(MOST_NODES_IN_A_GENERATION) / abs(math.log(degree)))
        raise InputError(f"trees of degree {degree:g} outgrow exact counts; keep depth to {most}")
    rng = random_stream(seed)
    generations = [np.tile([1, 0], (trees, 1))]
    for _ in range(depth):
        generations.append(rng.poisson(generations[-1] @ mean_degrees))
    plus, minus = np.transpose(generations)
    t = np.arange(depth + 1.0)
    return Martingales((plus + minus) / degree**t, (plus - minus) / (tau * degree) ** (t / 2))


def predicted_overlap(tau: float = 1.5, degree: float = 3, *, threshold: float = 0) -> float:
    """The overlap that `method="paths"` tends to on two equal groups, for long paths (Theorem 4.2).

    It is P(X >= x) - P(-X >= x), where X is the limit of the martingale Delta_t and x is
    `threshold` * sqrt(E[X^2]), and 0 for tau up to 1. The paper's (38) has a factor 1/2 too many.

    Nothing is sampled. X is a sum over the root's children of +-X' / beta, which fixes its
    characteristic function phi, and the overlap is (2 / pi) * integral of Im phi(u) cos(ux) / u.
    """
    same, other = describe(degree=degree, tau=tau).mean_degrees[0]
    threshold = real_number("threshold", threshold)
    if tau <= 1 or math.isinf(threshold):
        return 0.0
    beta, spread = same - other, math.sqrt(tau / (tau - 1))
    log_u, step = np.linspace(math.log(1e-7), math.log(1e4), 20_000, retstep=True)
    u = np.exp(log_u) / spread
    depth = min(math.ceil(math.log(1e9) / math.log(beta)), 2000)
    small = u / beta**depth
    phi_less_one = np.expm1(1j * small - small**2 / (2 * (tau - 1)))
    for _ in range(depth):
        phi_less_one = np.expm1(same * phi_less_one + other * phi_less_one.conj())
    integral = step * (phi_less_one.imag * np.cos(u * threshold * spread)).sum()
    return float(np.clip(2 / math.pi * integral, 0, 1))
