"""Lower bounds on h_k, and the exact methods that close the bracket."""

from typing import NamedTuple

from factions.runtime.run import Run
from factions.signed.parts.embedding import Embedding
from factions.signed.parts.enumeration import MOST_NODES, enumerate_parts
from factions.signed.parts.improve import restart
from factions.signed.parts.problem import TIE, Parts, Problem

#: Up to this many nodes, trying every set takes under a millisecond, so it is always done.
TINY_NODES = 10


class Bound(NamedTuple):
    value: float
    basis: str
    proved: bool = True

    def meets(self, parts: Parts) -> bool:
        return self.proved and self.value >= parts.worst * (1 - TIE)


def spectral_bound(embedding: Embedding, k: int) -> Bound:
    """lambda_k / 2 (Theorems 4.1, 4.2, 5.1 and 5.2), less what lambda_k may be wrong by."""
    value = float(embedding.values[k - 1] - embedding.error) / 2
    return Bound(value, "spectrum", embedding.proved) if value > 0 else Bound(0.0, "zero")


def bracket(
    problem: Problem, embedding: Embedding, parts: Parts, exact: bool, run: Run
) -> tuple[Parts, Bound]:
    """The best lower bound, and any better parts that turn up on the way to it."""
    bound = spectral_bound(embedding, problem.k)
    if bound.meets(parts):
        return parts, bound
    if problem.graph.n_nodes <= (MOST_NODES if exact else TINY_NODES):
        if best := enumerate_parts(problem, parts, run):
            return best, Bound(best.worst, "enumeration")
    elif exact:
        parts = restart(problem, parts, run, effort=10)
    return parts, bound
