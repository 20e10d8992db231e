"""The whole search: reheat the best split, move its clusters, and keep what got better."""

from functools import cached_property

import numpy as np

from factions.arrays import Floats, Ints
from factions.runtime.run import Run
from factions.signed.search.graft import graft
from factions.signed.search.moves import anneal
from factions.signed.search.multilevel import first_split, move_clusters
from factions.signed.search.network import Camps, Network
from factions.signed.search.reductions import reduce

TRIALS_PER_STEP = 2
#: Trials start short and lengthen with each step, up to a number of sweeps and of entries read.
FIRST_SWEEPS, GROWTH, MOST_SWEEPS, MOST_ENTRIES = 12, 1.3, 1000, 200_000_000
#: The search ends when its sweeps since the last gain pass those before it, and this many for
#: each node, or on a large network this many visits to nodes.
IDLE_SWEEPS_PER_NODE, IDLE_VISITS = 30, 60_000_000
#: Below this many edges, handing work to a thread takes longer than doing it.
THREADED_EDGES = 5000
#: With `min_size`, undersized camps start out pooled into this many camps at most.
POOLS = 4


class Search:
    """Holds the best split so far in `labels`; `step` tries to improve it.

    Steps are measured in work and not in time, and give the same split on any number of threads.
    """

    def __init__(self, network: Network, camps: Camps, run: Run) -> None:
        self._run = run
        self._reduced = reduce(network, camps, run)
        self._network, self._camps = self._reduced.network, camps
        self._labels = first_split(self._network, camps, run.rng(0), run)
        if camps.min_size > 1:
            self._pool_small_camps()
        self._cost = self._network.cost(self._labels)
        self._steps = self._sweeps = self._sweeps_at_gain = 0

    @property
    def labels(self) -> Ints:
        return self._reduced.lift(self._labels)

    @property
    def gaining(self) -> bool:
        n = self._network.n_nodes
        patience = max(self._sweeps_at_gain, min(IDLE_SWEEPS_PER_NODE * n, IDLE_VISITS // n))
        return self._cost > 0 and self._sweeps - self._sweeps_at_gain < patience

    def step(self) -> None:
        longest = min(max(MOST_ENTRIES // (2 * self._network.n_edges + 1), 30), MOST_SWEEPS)
        sweeps = int(min(FIRST_SWEEPS * GROWTH ** min(self._steps, 100), longest))
        streams = [self._run.rng(0, self._steps, trial) for trial in range(TRIALS_PER_STEP)]
        spread = self._run.map if self._network.n_edges > THREADED_EDGES else map
        trials = list(spread(lambda rng: self._trial(sweeps, rng), streams))
        self._steps += 1
        self._sweeps += sweeps * TRIALS_PER_STEP
        for trial in trials:
            self._adopt(trial)

    def offer(self, labels: Ints) -> None:
        """Take whatever is better in a split of the whole network that was found elsewhere."""
        self._adopt(self._reduced.project(labels))

    def _trial(self, sweeps: int, rng: np.random.Generator) -> Ints:
        if self._run.expired:
            return self._labels
        cold, mild, hot = self._temperatures
        start = mild * (hot / mild) ** (rng.random() * min(self._steps / 4, 1))
        progress = np.linspace(0, 1, sweeps)
        temperatures = start * (cold / start) ** progress
        # Low fines let camps form and dissolve; high ones then bring them to size.
        fines = start * rng.uniform(0.02, 1) * 30**progress
        network, camps, run = self._network, self._camps, self._run
        labels = anneal(network, self._labels, camps, temperatures, rng, run, fines)
        return move_clusters(network, labels, camps, rng, run)

    def _adopt(self, labels: Ints) -> None:
        if self._camps.min_size == 1:
            labels = graft(self._network, self._labels, labels, self._camps)
        else:
            sizes = np.bincount(labels)
            labels = np.where(sizes[labels] < self._camps.min_size, sizes.argmax(), labels)
            labels = labels.astype(np.int32)
        cost = self._network.cost(labels)
        if cost < self._cost * (1 - 1e-12):
            self._sweeps_at_gain = self._sweeps
        if cost <= self._cost:
            self._labels, self._cost = labels, cost

    @cached_property
    def _temperatures(self) -> Floats:
        """One that freezes every edge, one that shakes single nodes, one that melts the split."""
        weights = self._network.weights
        sample = np.sort(np.abs(weights[:: len(weights) // 1000 + 1]))
        light, heavy = sample[len(sample) // 4], sample[3 * len(sample) // 4]
        degree = len(weights) / np.count_nonzero(np.diff(self._network.indptr))
        return np.array([0.2 * light, 0.7 * heavy, np.sqrt(degree) * heavy])

    def _pool_small_camps(self) -> None:
        """Make the split meet `min_size`, and number its camps tightly with a few to spare."""
        k, min_size = self._camps
        sizes = np.bincount(self._labels)
        order = np.argsort(-sizes, kind="stable")
        large = int(np.count_nonzero(sizes >= min_size))
        filled = np.cumsum(sizes[order[large:]])
        pools = min(int(filled[-1]) // (2 * min_size), POOLS) if len(filled) else 0
        camp = np.arange(len(sizes), dtype=np.int32)
        camp[large:] = large + (filled - 1) * max(pools, 1) // filled[-1:].clip(1)
        labels = camp[np.argsort(order)][self._labels]
        self._camps = Camps(min(k, large + POOLS + 2), min_size)
        self._labels, self._cost = np.zeros_like(labels), np.inf
        self._sweeps = 0
        self._adopt(labels)
