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
from factions.analyses.communities.ladder import LOW, RESOLUTIONS, Ladder, alikeness
from factions.analyses.communities.merging import merged_down, without_crumbs
from factions.analyses.communities.propose.planted import Planted
from factions.analyses.communities.score import CLEARLY, in_nats
from factions.analyses.communities.search import Modularity, move_nodes, search
from factions.analyses.communities.texture import is_crowded, seam
from factions.arrays import Ints
from factions.graph import Graph
from factions.runtime.lazy import lazy
from factions.runtime.run import Run

SMALL_EDGES = 6_000
SAME = 0.9  # Two searches that agree this well have found all that there is at their resolution.
UNREPEATABLE = 0.2  # They agree less than this where only teams make the triangles.
TEAMS = 0.4  # Their `seam` is then above this.
FLEETING = 6  # In a smooth cloud no partition lasts for so many rungs,
SEAMLESS = 0.77  # and for fewer still as the ratio of its `seam` falls below this.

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
        # In a sparse graph, triangles that no cut can avoid come from teams.
        sparse = self.closure > max(10 * self._density, 0.1)
        if (
            alike < UNREPEATABLE
            and sparse
            and not self._may_be_cloud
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
            likeliest = self._few_groups()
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
        labels, own = self._winner if k is None else self._scored(self._exactly(k))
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

    @lazy
    def is_cloud(self) -> bool:
        """Whether the groups are slices of one smooth cloud, as among nearest neighbours."""
        graph, life, degrees = self._graph, self.ladder.vote.longest_life, self._graph.degrees
        if life >= FLEETING or not self._may_be_cloud:
            return False
        # Between planted groups, edges close no more triangles than the degrees call for.
        cuts, unevenness = seam(graph, self._winner[0]), 1 + degrees.var() / degrees.mean() ** 2
        due = self._density * unevenness**2
        return bool(cuts.between > 1.1 * due) and life < FLEETING * (cuts.ratio / SEAMLESS) ** 2

    @property
    def _may_be_cloud(self) -> bool:
        """Each point chooses as many neighbours, so none has under half the mean degree."""
        graph = self._graph
        return bool(self.closure > 0.1 and graph.degrees.min() * graph.n_nodes >= graph.n_edges)

    def _few_groups(self) -> Ints:
        """The likeliest of a few numbers of groups. In a dense graph the search cuts faint groups
        too fine or joins them all, while moves among a fixed number find them."""
        ladder, rng = self.ladder, self.ladder.rng
        moved = [move_nodes(ladder.damped, rng, ladder.twins[0] % k)[0] for k in (2, 3, 4)]
        options = np.array([ladder.twins[0], *moved])
        return options[ladder.scored(options).evidence.argmax()]

    def _misses_groups(self, labels: Ints) -> bool:
        """Whether two searches find the same groups, and these are neither they nor finer."""
        if labels.max() >= self.ladder.twins[0].max() + 1:
            return False
        alike = alikeness(np.vstack([self.ladder.twins, labels]))
        return bool(alike[0, 1] > UNREPEATABLE + 2 * max(alike[2, :2].max(), 0))

    def _are_cliques(self, labels: Ints) -> bool:
        """Cliques with few ties between them are groups, though a tiny graph scores little."""
        graph, sizes = self._graph, np.bincount(labels)
        pairs = sizes @ (sizes - 1)
        if len(sizes) < 2 or sizes.min() < 3 or not 1.5 * graph.n_edges < pairs < 2 * graph.n_edges:
            return False
        inside = (graph.by_entry(labels) == labels[graph.indices]) & (graph.weights > 0)
        return bool(graph.holders.total(np.count_nonzero(inside)) == pairs)

    def _doubt(self, score: float) -> str | None:
        graph = self._graph
        if score < CLEARLY and self._are_cliques(self._winner[0]):
            return None
        if score < CLEARLY or graph.n_edges <= graph.n_nodes or not self._winner[0].any():
            return "No partition is likelier than chance."
        if self.ladder.repeatability < UNREPEATABLE and self.ladder.twins[0].any():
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

    def _exactly(self, k: int) -> Ints:
        """Of the ways to merge finer partitions into k groups, the one that the vote favours."""
        ladder, rng, n = self.ladder, self.ladder.rng, self._graph.n_nodes
        finer = np.flatnonzero(ladder.counts >= k)[::-1]
        starts = list(ladder.partitions[finer[:: 1 + len(finer) // 6]])
        resolution, count = RESOLUTIONS[0], ladder.counts[0]
        while not starts:
            resolution *= max(2, k / count)
            row = search(ladder.damped.at(resolution), rng) if resolution < n * n else np.arange(n)
            starts = [row] * int((count := row.max() + 1) >= k)
        options = [
            _settled(ladder.damped, merged_down(ladder.damped, row, k), rng) for row in starts
        ]
        best = options[ladder.favourite(np.array(options))]
        return _settled(in_nats(ladder.problem, best), best, rng)


def _settled(problem: Modularity, labels: Ints, rng: np.random.Generator) -> Ints:
    """After moves of single nodes, unless those empty a group."""
    moved, count = move_nodes(problem, rng, labels)
    return moved if count == labels.max() + 1 else labels
