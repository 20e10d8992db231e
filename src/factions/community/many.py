"""Any number of assortative groups: a multilevel search, polished by sampling."""

from typing import Any

import numpy as np

from factions.community.answer import Answer, placed
from factions.community.core import Core
from factions.community.kinds import Kinds
from factions.community.misfit import is_triangle_rich
from factions.community.partition import Partitioner
from factions.community.rounding import likeliest
from factions.community.sampling import likeliest_groups
from factions.graph import Graph
from factions.graph.induced import induced
from factions.runtime.run import Run


class ManyGroups:
    """The best partition into `k` groups, or into any number, of the components with a core.

    `expected` is how many groups the spectrum suggests at least.
    """

    def __init__(self, graph: Graph, core: Core, kinds: Kinds, k: int | None, run: Run, expected: int = 0) -> None:
        has_core = np.bincount(core.component[core.members], minlength=graph.n_nodes) > 0
        self._members = has_core[core.component]
        if np.count_nonzero(self._members) < (k or 1):
            self._members = graph.degrees > 0
        self._graph, self._core = induced(graph, self._members, run), core
        self._kinds, self._asked, self._run = kinds, k, run
        search = Partitioner(self._graph, kinds, run)
        self._partition, self._resolved = search.best(expected)
        self.significant = self._partition.k > 1 and self._partition.evidence > 0
        if k is not None and k != self._partition.k:
            self._partition = search.exactly(min(k, self._graph.n_nodes), self._partition)
            self.significant |= self._partition.evidence > 0
        self.labels = placed(self._partition.labels, self._members, -1)

    def answer(self, **spectrum: Any) -> Answer:
        graph, partition, run = self._graph, self._partition, self._run
        volumes = np.bincount(partition.labels, graph.degrees) / len(graph.indices)
        spectrum_of_model = self._core.growth * np.r_[1, np.minimum(partition.resolution * volumes, 1)]
        fits_well = self._resolved and not is_triangle_rich(graph, spectrum_of_model, run)
        groups, chances = likeliest_groups(
            graph, self._kinds, partition, run, explore=fits_well and self.significant
        )
        labels = groups[np.arange(len(groups)), likeliest(chances)]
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
