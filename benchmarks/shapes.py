"""Connected graphs of four shapes, each with two planted groups, with and without signs."""

import tempfile
from functools import cached_property
from pathlib import Path

import numpy as np

import factions as fx
from factions.graph.build import from_edges
from factions.graph.components import components
from factions.graph.induced import subgraph

SEED = 8128
FLIPPED = 0.1


def sparse(n):
    return fx.generate.block_model(n, degree=5, tau=2.2, flipped=FLIPPED, seed=SEED)


def hub_heavy(n):
    return fx.generate.block_model(n, degree=5, tau=2.2, pareto=1.7, flipped=FLIPPED, seed=SEED)


def triangle_rich(n):
    """Teams of four, as in a graph of co-authors. A tenth of the members are outsiders."""
    rng = np.random.default_rng(SEED)
    labels = rng.permutation(n) % 2
    members = np.argsort(labels)[: n - n % 2].reshape(2, -1)
    homes = rng.integers(2, size=(n // 2, 1)) ^ (rng.random((n // 2, 4)) < 0.1)
    teams = np.sort(members[homes, rng.integers(n // 2, size=homes.shape)])
    first, second = np.triu_indices(4, 1)
    u, v = np.divmod(np.unique(teams[:, first] * n + teams[:, second]), n)
    u, v = u[u != v], v[u != v]
    friendly = (labels[u] == labels[v]) ^ (rng.random(len(u)) < FLIPPED)
    return from_edges(n, u, v, np.where(friendly, 1.0, -1.0)), labels


def dense(n):
    """A third of all pairs are tied."""
    return fx.generate.block_model(n, degree=n / 3, tau=4, flipped=0.4, seed=SEED)


SHAPES = (sparse, hub_heavy, triangle_rich, dense)


class Case:
    """The largest component of one such graph, in the forms that calls and peers take."""

    def __init__(self, shape, n):
        graph, labels = shape(n)
        members = np.flatnonzero(components(graph) == 0)
        self.signed = from_edges(len(members), *subgraph(graph, members).edges())
        self.unsigned = self.signed.with_weights(None)
        self.labels = labels[members]
        self.sides = 2 * self.labels - 1
        self.vector = self.sides + np.random.default_rng(SEED).standard_normal(len(members))
        self._folder = tempfile.TemporaryDirectory()

    def path(self, name):
        return Path(self._folder.name) / name

    def saved(self, what, name):
        if not self.path(name).exists():
            fx.write(what, self.path(name))
        return self.path(name)

    @property
    def signed_file(self):
        return self.saved(self.signed, "signed.csv")

    @property
    def unsigned_file(self):
        return self.saved(self.unsigned, "unsigned.csv")

    @cached_property
    def proof(self):
        return fx.frustration(self.signed, time_limit=1)

    @cached_property
    def groups(self):
        return fx.communities(self.unsigned, k=2)

    @cached_property
    def series(self):
        """As many as make a complete graph of about this one's size."""
        return fx.generate.factor_series(int((2 * self.signed.n_edges) ** 0.5)).series

    def broken_weight(self, labels):
        u, v, weights = self.signed.edges()
        return np.abs(weights[(labels[u] == labels[v]) != (weights > 0)]).sum()
