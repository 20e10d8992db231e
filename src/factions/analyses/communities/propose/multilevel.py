"""Any number of communities, from the multilevel search at many resolutions.

Where a planted partition describes the graph, its likelihood picks the resolution. A real graph has
structure at every scale, and its likelihood keeps rising far beyond any useful number of groups.
The resolutions then vote.
"""

from dataclasses import replace
from itertools import repeat
from typing import Any

import numpy as np

from factions.analyses.communities.answer import Answer, Candidate
from factions.analyses.communities.ladder import LOW, RESOLUTIONS, SAME, Ladder, alikeness
from factions.analyses.communities.merging import without_crumbs
from factions.analyses.communities.propose.counted import a_few, exactly
from factions.analyses.communities.propose.planted import Planted
from factions.analyses.communities.score import CLEARLY
from factions.analyses.communities.texture import (
    are_cliques,
    is_crowded,
    is_smooth,
    may_be_cloud,
    seam,
)
from factions.arrays import Ints
from factions.graph import Graph
from factions.runtime.lazy import lazy
from factions.runtime.run import Run

SMALL_EDGES = 6_000  # Up to here the ladder is always climbed.
UNREPEATABLE = 0.2  # Two searches agree less than this where only teams make the triangles.
TEAMS = 0.4  # Their `seam` is then above this.
LASTING = 9  # Rungs, over which the resolution changes eightfold.

_ARBITRARY = "The graph has short cycles, but no two searches find the same groups."


class Multilevel:
    """For a graph without isolated nodes, whose `closure` is given."""

    def __init__(self, graph: Graph, closure: float, run: Run) -> None:
        self.ladder, self.closure = Ladder(graph, run), closure
        self._graph = self.ladder.problem.graph
        self._density = 2 * graph.n_edges / graph.n_nodes**2
        self._is_small = graph.n_edges <= SMALL_EDGES
        self._planted = Planted(self.ladder.problem, run)

    def plain_answer(self, k: int | None) -> Answer | None:
        """The answer if two searches settle it, so that the ladder need not be climbed.

        "No groups" comes as one group, whatever k is.
        """
        if self._is_small:
            return None
        twins, alike = self.ladder.twins, self.ladder.repeatability
        if alike > SAME and self._planted.describes(twins[0]):
            answer = self._planted.answer(twins[0], k, least=self._graph.n_nodes, repeated=True)
            return answer and replace(answer, conclusive=True)
        # In a sparse graph, triangles that no cut can avoid come from teams, or from a cloud.
        sparse = self.closure > max(10 * self._density, 0.1)
        if (
            alike < UNREPEATABLE
            and sparse
            and not may_be_cloud(self._graph, self.closure)
            and seam(self._graph.with_weights(None), twins[0]).ratio > TEAMS
        ):
            words = {"method": "multilevel", "remark": _ARBITRARY, "reason": _ARBITRARY}
            return Answer.one_group(self._graph.degrees > 0, **words)
        return None

    def answer(self, k: int | None) -> Answer:
        ladder, evidence = self.ladder, self.ladder.scores.evidence
        columns = ladder.counts, evidence, RESOLUTIONS, ladder.vote.support
        rows = (column.tolist() for column in columns)
        candidates = tuple(map(Candidate, repeat("multilevel"), *rows))
        likeliest, score = self._tidied(int(evidence.argmax()))
        if not likeliest.any() and self._density > 0.1:
            likeliest = a_few(ladder)
        # Small cliques lend evidence to any partition that keeps them whole. At a low resolution
        # they stand alone, which shows how much.
        low = min(LOW, len(evidence) - 1)
        owed = max(evidence[low] - self._tidied(low)[1], 0.0)

        # The ladder's groups are rough, so at first they are held to the model only loosely.
        if (
            likeliest.any()
            and (not is_crowded(len(likeliest), self.closure) or evidence.argmax() == 0)
            and self._graph.n_edges > len(likeliest)
            and self._planted.describes(likeliest, slack=3)
            and not self.is_cloud
            and (planted := self._planted.answer(likeliest, k, least=CLEARLY + owed))
            and not self._misses_groups(planted.labels)
        ):
            weighed = candidates + planted.candidates
            return replace(planted, score=planted.score - owed, candidates=weighed)

        score -= owed
        doubt = self._doubt(score)
        why = "The graph has structure at every scale, and these groups won the scales' vote."
        record: dict[str, Any] = {
            "method": "multilevel",
            "candidates": candidates,
            "reason": doubt or why,
        }
        if doubt and k is None:
            remark = doubt if score >= CLEARLY else None
            return Answer.one_group(self._graph.degrees > 0, remark=remark, **record)
        labels, own = self._winner if k is None else self._scored(exactly(ladder, k))
        return Answer(
            labels=labels,
            detected=not doubt,
            evidence=own,
            score=score,
            structure="none" if doubt else "assortative",
            fits_well=False,
            **record,
        )

    @property
    def coarse(self) -> Ints:
        """The partitions with few enough groups for a table of all their pairs."""
        counts, rungs = np.unique(self.ladder.counts, return_index=True)
        return self.ladder.partitions[rungs[counts <= max(counts[0], self._graph.n_edges**0.5)]]

    @property
    def repeatability(self) -> float:
        """How well two searches agree. A winner that lasts is sure, whatever they do inside it."""
        vote = self.ladder.vote
        return 1.0 if vote.lives[vote.winner] >= LASTING else self.ladder.repeatability

    @lazy
    def is_cloud(self) -> bool:
        graph, life = self._graph, self.ladder.vote.lives.max()
        return may_be_cloud(graph, self.closure) and is_smooth(graph, self._winner[0], life)

    def _misses_groups(self, labels: Ints) -> bool:
        """Whether two searches find the same groups, and these are neither they nor finer."""
        if labels.max() > self.ladder.twins[0].max():
            return False
        alike = alikeness(np.vstack([self.ladder.twins, labels]))
        return bool(alike[0, 1] > UNREPEATABLE + 2 * max(alike[2, :2].max(), 0))

    def _doubt(self, score: float) -> str | None:
        graph = self._graph
        if score < CLEARLY and are_cliques(graph, self._winner[0]):
            return None
        if score < CLEARLY or graph.n_edges <= graph.n_nodes or not self._winner[0].any():
            return "No partition is likelier than chance."
        if self.repeatability < UNREPEATABLE and self.ladder.twins[0].any():
            return _ARBITRARY
        if self.is_cloud:
            return "The graph is one smooth cloud: it can be cut, but has no seams."
        return None

    @lazy
    def _winner(self) -> tuple[Ints, float]:
        (evidence, modularity, _), rung = self.ladder.scores, self.ladder.vote.winner
        likeliest = int(evidence.argmax())
        # In a small graph the vote can be for detail that chance explains as well. The likeliest
        # groups then stand in, unless they only set a small piece apart.
        unlikely = self._is_small and evidence[rung] < CLEARLY <= evidence[likeliest]
        if unlikely and 2 * modularity[likeliest] > modularity[rung]:
            rung = likeliest
        return self._tidied(rung)

    def _tidied(self, rung: int) -> tuple[Ints, float]:
        """A rung's groups without crumbs, and their evidence."""
        row = self.ladder.partitions[rung]
        labels = row if self.ladder.counts[rung] == 1 else without_crumbs(self._graph, row)
        if labels is row:
            return labels, float(self.ladder.scores.evidence[rung])
        return self._scored(labels)

    def _scored(self, labels: Ints) -> tuple[Ints, float]:
        return labels, float(self.ladder.scored(labels[None]).evidence[0])
