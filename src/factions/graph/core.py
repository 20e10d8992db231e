"""The Graph: undirected, simple, sparse, signed and weighted, with the user's node names."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from factions.arrays import Array, Floats, Ints
from factions.graph.provenance import Provenance

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """A graph in compressed rows. Get one from `factions.read`; never write to its arrays.

    Every edge is stored in both directions, each row is sorted, and there are no loops, repeats,
    zero weights or weights that are not finite.
    """

    indptr: Ints  #: int64, n + 1
    indices: Ints  #: int32, 2m
    stored_weights: Floats | None = None  #: float64, 2m; None when every weight is +1
    names: Array | None = None  #: None when the nodes are 0 to n - 1
    provenance: Provenance = field(default_factory=Provenance)

    @property
    def n_nodes(self) -> int:
        return len(self.indptr) - 1

    @property
    def n_edges(self) -> int:
        return len(self.indices) // 2

    @cached_property
    def n_negative_edges(self) -> int:
        if self.stored_weights is None:
            return 0
        return int(np.count_nonzero(self.stored_weights < 0)) // 2

    @cached_property
    def nodes(self) -> Array:
        """The node names, in the order of every per-node array."""
        return read_only(np.arange(self.n_nodes) if self.names is None else self.names)

    @cached_property
    def weights(self) -> Floats:
        """The signed weight beside each entry of `indices`."""
        return np.ones(len(self.indices)) if self.stored_weights is None else self.stored_weights

    @property
    def degrees(self) -> Ints:
        """The number of neighbours of each node."""
        return np.diff(self.indptr)

    @cached_property
    def strengths(self) -> Floats:
        """The sum of absolute weights at each node."""
        if self.stored_weights is None:
            return self.degrees.astype(np.float64)
        return np.bincount(self.rows(), np.abs(self.stored_weights), self.n_nodes).astype(float)

    @property
    def adjacency(self) -> "csr_array":
        """The symmetric matrix of signed weights. It is a copy, free to change."""
        from scipy.sparse import csr_array

        narrow = len(self.indices) < 2**31
        indptr = self.indptr.astype(np.int32) if narrow else self.indptr
        shape = (self.n_nodes, self.n_nodes)
        return csr_array((self.weights, self.indices, indptr), shape=shape, copy=True)

    def rows(self) -> Ints:
        """The node that owns each entry of `indices`."""
        return np.repeat(np.arange(self.n_nodes, dtype=np.int32), self.degrees)

    def edges(self) -> tuple[Ints, Ints, Floats]:
        """Each edge once, as positions u < v in sorted order, and its weight."""
        rows = self.rows()
        upper = rows < self.indices
        return rows[upper], self.indices[upper], self.weights[upper]

    def with_weights(self, weights: Floats | None) -> Self:
        """The same edges with other non-zero weights, one beside each entry of `indices`."""
        return replace(self, stored_weights=weights, provenance=Provenance())

    def __repr__(self) -> str:
        return (
            f"Graph({self.n_nodes:,} nodes, {self.n_edges:,} edges, "
            f"{self.n_negative_edges:,} negative)"
        )


def read_only(array: Array) -> Array:
    """A view of `array` that cannot be written to."""
    view = array.view()
    view.flags.writeable = False
    return view
