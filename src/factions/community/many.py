"""Any number of assortative groups: a multilevel search, polished by sampling."""

from typing import Any

import numpy as np

from factions.arrays import Ints
from factions.community.answer import Answer, placed
from factions.community.core import Core
from factions.community.kinds import Kinds
from factions.community.louvain import contract
from factions.community.partition import Partitioner
from factions.community.rounding import likeliest
from factions.community.sampling import likeliest_groups
from factions.graph import Graph
from factions.graph.components import by_falling_size
from factions.graph.induced import induced
from factions.runtime.run import Run


class ManyGroups:
    """The best partition into `k` groups, or into any number, of the components with a core.

    `expected` is how many groups the spectrum suggests at least.
    """

    def __init__(
        self, graph: Graph, core: Core, kinds: Kinds, k: int | None, run: Run, expected: int = 0
    ) -> None:
        has_core = np.bincount(core.component[core.members], minlength=graph.n_nodes) > 0
        self._members = has_core[core.component]
        if np.count_nonzero(self._members) < (k or 1):
            self._members = graph.degrees > 0
        self._graph = induced(graph, self._members, run)
        self._kinds, self._asked, self._run = kinds, k, run
        self._search = search = Partitioner(self._graph, kinds, run)
        self._partition, self._resolved = search.best(expected)
        self.significant = self._partition.k > 1 and self._partition.evidence > 0
        if k is not None and k != self._partition.k:
            self._partition = search.exactly(min(k, self._graph.n_nodes), self._partition)
            self.significant |= self._partition.evidence > 0
        self.significant &= core.n_edges > 0
        self.labels = placed(self._partition.labels, self._members, -1)

    def answer(self, **spectrum: Any) -> Answer:
        graph, partition, run = self._graph, self._partition, self._run
        fits_well = self._resolved and _mixes_at_random(graph, partition.labels)
        explore = fits_well and self.significant
        while True:
            groups, chances = likeliest_groups(graph, self._kinds, partition, run, explore=explore)
            labels = groups[np.arange(len(groups)), likeliest(chances)]
            if self._asked or not explore:
                break
            # Sampling repairs what the greedy search got wrong, which can show groups to be one.
            tidied = self._search.tidied(self._search.fit(by_falling_size(labels)[0]))
            if tidied.k == partition.k:
                break
            partition = tidied
        if self._asked and not np.bincount(labels, minlength=partition.k).all():
            labels = partition.labels
        return Answer(
            labels=placed(labels, self._members, -1),
            chances=placed(chances, self._members),
            groups=placed(groups, self._members),
            detected=self.significant,
            evidence=partition.evidence,
            method="multilevel",
            structure="assortative" if self.significant else "none",
            fits_well=fits_well,
            **{"embedding": np.empty((len(self.labels), 0), np.float32), **spectrum},
        )


def _mixes_at_random(graph: Graph, labels: Ints) -> bool:
    """Whether the edges between groups reach about as many pairs of them as random ones would."""
    groups = contract(graph.with_weights(None), labels)
    ends = groups.strengths
    sample = ends[:: 1 + len(ends) // 500]
    rates = np.outer(sample, sample) / max(ends.sum(), 1)
    np.fill_diagonal(rates, 0)
    return bool(2 * groups.n_edges >= 0.75 * -np.expm1(-rates).mean() * len(ends) ** 2)
