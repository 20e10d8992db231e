"""What every way of finding communities hands back, before the groups are numbered."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from factions.arrays import Bools, Floats, Ints
from factions.graph.induced import placed


@dataclass(frozen=True)
class Candidate:
    """A partition that was weighed."""

    method: str
    k: int
    #: The log-likelihood that it adds to the null model, less the cost of naming its groups.
    score: float
    resolution: float | None = None
    #: The share of the vote that it draws from the partitions at all resolutions.
    agreement: float | None = None


@dataclass(frozen=True, kw_only=True)
class Answer:
    """Fields that share a name with those of CommunitiesResult mean the same."""

    labels: Ints
    #: float32, a few for each node; all zero for a node in no group. None if no model gives them.
    chances: Floats | None = None
    groups: Ints | None = None  #: whose chances those are; None if column j is always group j
    embedding: Floats | None = None  #: None if the spectrum was not looked at
    detected: bool
    evidence: float = 0.0
    score: float = 0.0  #: the best that its proposer reached, as in Candidate
    eigenvalues: Floats = field(default_factory=lambda: np.empty(0))
    bulk_edge: float = 0.0
    method: str = "belief_propagation"
    length: int | None = None
    structure: str = "none"
    fits_well: bool = True
    converged: bool = True
    #: Up to eight rows, coarsest first, each nested in the one before; one row is `labels`.
    levels: Ints | None = None
    position: Floats | None = None
    #: What the groups were held against, in words.
    null: str = "a random graph with the same degrees and weights"
    remark: str | None = None  #: a sentence for the summary
    candidates: tuple[Candidate, ...] = ()
    reason: str = ""
    dissolved: int = 0  #: the `min_size` that took groups away, if it did
    #: Whether no other proposer could do better.
    conclusive: bool = False

    @classmethod
    def one_group(cls, members: Bools, **evidence: Any) -> Self:
        return cls(
            labels=members.astype(np.int32) - 1,
            chances=members.astype(np.float32)[:, None],
            **{"detected": False, **evidence},
        )

    @property
    def n_groups(self) -> int:
        return int(np.count_nonzero(np.bincount(self.labels + 1)[1:]))

    def table(self) -> tuple[Ints, Floats]:
        """The groups and their chances. Without a model, each node is sure of its own."""
        if self.chances is None:
            return np.maximum(self.labels, 0)[:, None], (self.labels >= 0).astype(np.float32)[
                :, None
            ]
        if self.groups is not None:
            return self.groups, self.chances
        columns = np.arange(self.chances.shape[1], dtype=np.int32)
        return np.broadcast_to(columns, self.chances.shape), self.chances

    def among(self, members: Bools) -> Self:
        """This answer for the subgraph on `members`, as one for the whole graph."""
        if len(self.labels) == len(members):
            return self
        rows: dict[str, Any] = {
            name: placed(values, members, len(members))
            for name in ("chances", "groups", "embedding")
            if (values := getattr(self, name)) is not None
        }
        return replace(self, labels=placed(self.labels, members, len(members), -1), **rows)


def structure_of(contrasts: Floats) -> str:
    """Name the pattern that eigenvalues with these signs describe."""
    strong = contrasts[np.abs(contrasts) > np.abs(contrasts).max(initial=0) / 4]
    if not len(strong):
        return "none"
    return "assortative" if all(strong > 0) else "disassortative" if all(strong < 0) else "mixed"
