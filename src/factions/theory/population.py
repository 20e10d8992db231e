"""Belief propagation on an infinite random tree, simulated with a population of messages."""

from typing import Any

import numpy as np

from factions.arrays import Floats, Ints
from factions.errors import InputError, whole_number
from factions.generate.model import Model, describe
from factions.generate.sampling import random_stream, shuffled_labels
from factions.theory.threshold import signal_to_noise

SETTLING_SWEEPS, MEASURED_SWEEPS = 40, 60
TERMS_PER_SWEEP, MOST_TERMS = 300_000, 50_000_000
MOST_GROUPS = 100
MOST_CHILDREN = 1000  # A node with this many neighbours gains nothing from more.


def best_overlap(*, population: int | None = None, seed: int = 0, **model: Any) -> float:
    """The overlap that belief propagation reaches on a huge graph when given the true parameters.

    For two equal groups no method does better, and for other models no fast method is known to.
    The value comes from population dynamics. It is good to about 0.005, less so for tau between 1
    and 1.1; the error falls with the square root of `population`, the number of messages kept.
    """
    described = describe(**model)
    k = whole_number("k", described.k, 2, MOST_GROUPS)
    terms = k * np.clip(described.mean_degrees.sum(axis=1).max(), 3, MOST_CHILDREN)
    if population is None:
        population = max(int(TERMS_PER_SWEEP / terms), 20 * k)
    population = whole_number("population", population, k, int(MOST_TERMS / terms))
    pool = _Population(described, population, random_stream(seed))

    # Below the threshold, start from ignorance: a start from the truth fades too slowly.
    detectable = signal_to_noise(described) > 1
    messages = np.eye(k)[pool.groups] if detectable else np.tile(described.shares, (population, 1))
    accuracies = []
    for sweep in range(SETTLING_SWEEPS + MEASURED_SWEEPS):
        messages = pool.beliefs(messages, along_an_edge=True)
        if np.ptp(messages, axis=0).max() < 1e-9:  # No node will ever differ from another.
            accuracies.append(described.shares.max())
            break
        if sweep >= SETTLING_SWEEPS:
            plain = described.pareto is None
            at_nodes = messages if plain else pool.beliefs(messages, along_an_edge=False)
            accuracies.append(at_nodes.max(axis=1).mean())
    return max(round(float(np.mean(accuracies) - 1 / k) / (1 - 1 / k), 9), 0.0)


class _Population:
    """Nodes of known groups, which draw fresh children from among themselves at each sweep."""

    def __init__(self, model: Model, size: int, rng: np.random.Generator) -> None:
        self.model, self.rng = model, rng
        self.groups = np.sort(shuffled_labels(size, model.shares, rng))
        self.sizes = np.bincount(self.groups, minlength=model.k)
        if not self.sizes.all():
            raise InputError(f"a population of {size:,} leaves a group empty; raise population")
        self.rates = model.by_weight()
        self.degrees = model.mean_degrees.sum(axis=1)

    def beliefs(self, messages: Floats, along_an_edge: bool) -> Floats:
        """Each node's posterior over groups, given what its new children say."""
        model, size = self.model, len(self.groups)
        propensities = self._propensities(along_an_edge)
        parents, children = self._draw_children(propensities)
        likelihoods = (messages / model.shares) @ self.rates.transpose(0, 2, 1)
        evidence = np.log(likelihoods.reshape(-1, model.k).T + 1e-300)
        field = np.array([np.bincount(parents, row[children], size) for row in evidence], float)
        field -= np.outer(self.degrees, propensities)
        beliefs = np.exp(field - field.max(axis=0)) * model.shares[:, None]
        for _ in range(2):  # Hold the groups at their shares, as a graph's absent edges do.
            beliefs /= beliefs.sum(axis=0)
            beliefs *= (self.sizes / beliefs.sum(axis=1))[:, None]
        return (beliefs / beliefs.sum(axis=0)).T

    def _propensities(self, along_an_edge: bool) -> Floats:
        index = self.model.pareto
        if index is None:
            drawn = np.ones(len(self.groups))
        else:  # An edge leads to a node in proportion to its propensity, which thickens the tail.
            drawn = (1 + self.rng.pareto(index - along_an_edge, len(self.groups))) * (1 - 1 / index)
        return np.minimum(drawn, MOST_CHILDREN / max(self.degrees.max(), 1))

    def _draw_children(self, propensities: Floats) -> tuple[Ints, Ints]:
        """Each edge's parent, and its child and weight as `weight * size + child`."""
        size, k, starts = len(self.groups), self.model.k, np.cumsum(self.sizes) - self.sizes
        counts = self.rng.poisson(propensities * self.degrees[self.groups])
        kinds = [
            self.rng.choice(rates.size, total, p=rates.ravel() / rates.sum())
            for rates, total in zip(
                self.rates.transpose(1, 0, 2), np.add.reduceat(counts, starts), strict=True
            )
            if total
        ]
        weight, group = np.divmod(np.concatenate(kinds or [counts[:0]]), k)
        members = (self.rng.random(len(group)) * self.sizes[group]).astype(np.int64)
        return np.repeat(np.arange(size), counts), weight * size + starts[group] + members
