"""The planted-partition model, for many groups: one affinity inside groups and one between them.

Nothing here costs more than a constant per edge, whatever the number of groups.
"""

import numpy as np

from factions.analyses.communities.answer import Answer, Candidate
from factions.analyses.communities.inference.misfit import fewest_triangles
from factions.analyses.communities.ladder import alikeness
from factions.analyses.communities.merging import rejoined, renumbered, without_crumbs
from factions.analyses.communities.rounding import likeliest
from factions.analyses.communities.sampling import SURE, likeliest_groups
from factions.analyses.communities.score import in_nats, scores
from factions.analyses.communities.search import Modularity, move_nodes, search
from factions.analyses.communities.texture import CLEAN_SEAM, bordering, misfit, seam
from factions.arrays import Floats, Ints
from factions.graph.contraction import contract
from factions.runtime.lazy import lazy
from factions.runtime.run import Run

MOST_REFITS = 4
CONCENTRATION = 0.025  # Nodes put in the wrong group cause up to this much.
DISPERSION = 1.25  # It is 1 at most where members differ only by chance.
BORDERING = 0.2  # Lattices have about twice this, and planted partitions half at most.
FOUND_AGAIN = 0.55
CLEAN_CUT = 0.25  # At this resolution a search leaves a random graph whole.


class Planted:
    def __init__(self, problem: Modularity, run: Run) -> None:
        self._problem, self._run = problem, run

    def describes(self, labels: Ints, slack: float = 1) -> bool:
        """Whether edges leave these groups at random, and they account for the triangles."""
        graph = self._problem.graph
        concentration, dispersion, inner = misfit(graph, labels)
        if concentration > slack * CONCENTRATION or dispersion > slack**0.5 * DISPERSION:
            return False
        degrees = graph.degrees.astype(float)
        growths = np.bincount(labels, inner**2) / np.maximum(np.bincount(labels, inner), 1)
        due = ((growths**3).sum() + (degrees @ degrees / degrees.sum()) ** 3) / 6
        if self._triangles <= slack * 1.5 * due:
            return True
        # Rough groups that cut no triangles may each be a string of many true ones.
        return slack > 1 and seam(graph, labels).ratio < CLEAN_SEAM

    def answer(
        self, rough: Ints, k: int | None, least: float, *, repeated: bool = False
    ) -> Answer | None:
        """The likeliest groups near these, if the model describes them, their score is `least` or
        more, and there are k of them. `repeated` says that two searches have found them."""
        start = rough if repeated else self._refitted(rough)
        for resolution in (CLEAN_CUT, 1):
            while (finer := self._parted(start, resolution)) is not start:
                start = finer
        if not self.describes(start) or bordering(self._problem.graph, start) > BORDERING:
            return None
        start = self._tidied(start)
        if (score := self._score(start)) < least or k not in (None, start.max() + 1):
            return None
        if not (repeated or self._is_found_again(start)):
            return None
        while True:
            groups, chances = likeliest_groups(in_nats(self._problem, start), start, self._run)
            labels = groups[np.arange(len(groups)), likeliest(chances)]
            sure = bool(chances.max(axis=1).mean() > SURE)
            # Sampling repairs what the greedy search got wrong, which can show groups to be one.
            if k or sure or (tidied := self._tidied(renumbered(labels))).max() == start.max():
                break
            start = tidied
        if not np.bincount(labels, minlength=start.max() + 1).all():
            labels = start
        if not labels.any():
            return None
        return Answer(
            labels=labels,
            chances=chances,
            groups=groups,
            detected=True,
            evidence=score,
            score=score,
            method="multilevel",
            structure="assortative",
            conclusive=sure and len(labels) > 250,
            candidates=(Candidate("planted_partition", int(start.max()) + 1, score),),
            reason="A planted partition describes the graph, and this is the likeliest.",
        )

    @lazy
    def _rng(self) -> np.random.Generator:
        return self._run.rng(6)

    @lazy
    def _triangles(self) -> float:
        return fewest_triangles(self._problem.graph, self._run)

    def _is_found_again(self, labels: Ints) -> bool:
        """Hubs and triangles can make any of many partitions look like a planted one."""
        graph = self._problem.graph
        if 20 * graph.n_edges > graph.n_nodes**2:  # The search alone is weak on dense graphs.
            return True
        again = search(in_nats(self._problem, labels), self._rng)
        return bool(alikeness(np.vstack([labels, again]))[0, 1] > FOUND_AGAIN)

    def _score(self, labels: Ints) -> float:
        return float(scores(self._problem, labels[None]).evidence[0])

    def _refitted(self, labels: Ints) -> Ints:
        """Search again at the resolution that the groups imply, for as long as that pays."""
        labels = move_nodes(in_nats(self._problem, labels), self._rng, labels)[0]
        best = self._score(labels)
        for _ in range(MOST_REFITS):
            again = search(in_nats(self._problem, labels), self._rng)
            if (score := self._score(again)) <= best:
                break
            labels, best, gain = again, score, score - best
            if gain < 0.01 * abs(best):
                break
        return labels

    def _parted(self, labels: Ints, resolution: float) -> Ints:
        """Split the groups that, taken alone, clearly have parts. One resolution for the whole
        graph cannot suit groups of very different sizes."""
        alone = self._problem.within(labels)
        if self._problem.null[1, 1] < 0 or not alone.graph.n_edges:
            return labels
        strengths = alone.graph.strengths
        held = np.maximum(np.bincount(labels, strengths), 1e-300)
        # Scaled so that the null model expects of each group just the weight that it holds.
        scaled = strengths * np.sqrt(alone.volumes.sum() / held[labels])
        volumes = (alone.volumes > 0) * scaled[:, None]
        parts = search(alone._replace(volumes=volumes).at(resolution), self._rng)
        if parts.max() == labels.max():
            return labels
        parents = np.zeros(parts.max() + 1, np.int32)
        parents[parts] = labels
        inside, sizes = 2 * contract(alone.graph, parts).inside, np.bincount(parts)
        due = np.bincount(parts, strengths) ** 2 / held[parents]
        across, due_across = (held - np.bincount(parents, each) for each in (inside, due))
        gains = np.bincount(parents, _gain(inside, due)) + _gain(across, due_across)
        naming = sizes * np.log(np.bincount(labels)[parents] / sizes) + np.log(len(labels))
        weights = alone.graph.weights
        noise = alone.graph.holders.total(np.vdot(weights, weights)) / held.sum()
        clear = gains / (2 * noise) > np.bincount(parents, naming)
        finer = renumbered(np.where(clear[labels], len(held) + parts, labels))
        return finer if clear.any() and self._score(finer) > self._score(labels) else labels

    def _tidied(self, labels: Ints) -> Ints:
        """Rejoin groups that chance has split. The search does not see what naming them costs."""
        while True:
            likelihood = in_nats(self._problem, labels)
            fewer = rejoined(likelihood, labels)
            if fewer.max() == labels.max():
                break
            fewer = move_nodes(likelihood, self._rng, fewer)[0]
            if self._score(fewer) <= self._score(labels):
                break
            labels = fewer
        return without_crumbs(self._problem.graph, labels)


def _gain(seen: Floats, due: Floats) -> Floats:
    return np.maximum(seen, 0) * np.log(np.maximum(seen, 1e-300) / np.maximum(due, 1e-9))
