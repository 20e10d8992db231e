"""Time series from a factor model, and the graph of their correlations."""

import math
from typing import NamedTuple

import numpy as np

from factions.arrays import Floats, Ints
from factions.errors import InputError, group_count, real_number, whole_number
from factions.generate.sampling import random_stream, shuffled_labels
from factions.graph import Graph
from factions.graph.build import from_edges

MOST_SERIES = 20_000
MOST_VALUES = 1_000_000_000


class PlantedSeries(NamedTuple):
    graph: Graph  #: the sample correlation of every pair of series
    labels: Ints  #: each series' sector
    series: Floats  #: one row per observation, one column per series


def factor_series(
    n: int,
    k: int = 2,
    *,
    observations: int = 500,
    market: float = 0.2,
    sector: float = 0.2,
    seed: int = 0,
) -> PlantedSeries:
    """n Gaussian series in k equal sectors: a common factor, a factor per sector, and noise.

    `market` and `sector` are the shares of a typical series' variance that those factors explain.
    Loadings on the common factor are all positive, from half to one and a half times the typical
    one. `sector=0` plants no groups, and with `market=0` as well the series are independent.
    """
    n = whole_number("n", n, 2, MOST_SERIES)
    k = group_count(k, n)
    observations = whole_number("observations", observations, 3, MOST_VALUES // n)
    noise = 1 - real_number("market", market, 0, 1) - real_number("sector", sector, 0, 1)
    if noise <= 0:
        raise InputError("market and sector are shares of the variance; keep their sum below 1")

    rng = random_stream(seed)
    labels = shuffled_labels(n, np.full(k, 1 / k), rng)
    series = math.sqrt(noise) * rng.standard_normal((observations, n))
    series += math.sqrt(sector) * rng.standard_normal((observations, k))[:, labels]
    series += math.sqrt(market) * rng.standard_normal((observations, 1)) * rng.uniform(0.5, 1.5, n)
    u, v = np.triu_indices(n, 1)
    return PlantedSeries(
        from_edges(n, u, v, np.asarray(np.corrcoef(series.T))[u, v]), labels, series
    )
