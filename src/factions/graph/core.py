"""The Graph: simple, sparse, signed and weighted, with all else that the user brought."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from factions.arrays import Array, Floats, Ints
from factions.graph.observations import Observations
from factions.graph.provenance import Provenance
from factions.runtime.run import ALONE, Run
from factions.runtime.spans import row_spans

if TYPE_CHECKING:
    from scipy.sparse import csr_array

UNRECORDED = Provenance()


class Rows(NamedTuple):
    """Compressed rows, each sorted. The weights are None when all are +1."""

    indptr: Ints  #: int64
    indices: Ints  #: int32
    weights: Floats | None

    def owners(self) -> Ints:
        """The row of each entry."""
        return np.repeat(np.arange(len(self.indptr) - 1, dtype=np.int32), np.diff(self.indptr))

    def values(self) -> Floats:
        return np.ones(len(self.indices)) if self.weights is None else self.weights

    def matrix(self) -> "csr_array":
        """A square copy, free to change."""
        from scipy.sparse import csr_array

        indptr = self.indptr.astype(np.int32) if len(self.indices) < 2**31 else self.indptr
        shape = (len(indptr) - 1, len(indptr) - 1)
        return csr_array((self.values(), self.indices, indptr), shape=shape, copy=True)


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
    provenance: Provenance = UNRECORDED
    #: An array in node order for each node attribute. A gap is NaN, NaT or None.
    attributes: dict[str, Array] = field(default_factory=dict)
    #: 0 or 1 for each node of a two-mode graph, else None.
    modes: Ints | None = None
    stored_arcs: Rows | None = None  #: None unless the ties have direction
    #: An array in the order of `links()` for each edge attribute.
    edge_attributes: dict[str, Array] = field(default_factory=dict)
    #: True if the order of the nodes is known to follow from their names alone.
    in_name_order: bool = False
    #: The table of series or votes that the weights were computed from, if they were.
    observations: Observations | None = None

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
        return self.indptr[1:] - self.indptr[:-1]

    @cached_property
    def strengths(self) -> Floats:
        """The sum of absolute weights at each node."""
        if self.stored_weights is None:
            return self.degrees.astype(np.float64)
        sums, indptr = np.zeros(self.n_nodes), self.indptr
        for first, last in row_spans(indptr):  # In pieces, which stay in the cache.
            tied = first + np.flatnonzero(np.diff(indptr[first : last + 1]))
            sizes = np.abs(self.stored_weights[indptr[first] : indptr[last]])
            sums[tied] = np.add.reduceat(sizes, indptr[tied] - indptr[first])
        return sums

    @property
    def adjacency(self) -> "csr_array":
        """The symmetric matrix of signed weights. It is a copy, free to change."""
        return Rows(self.indptr, self.indices, self.stored_weights).matrix()

    @property
    def arcs(self) -> "csr_array | None":
        """The weight from each row's node to each column's, as a copy; None without direction."""
        return None if self.stored_arcs is None else self.stored_arcs.matrix()

    def rows(self) -> Ints:
        """The node that owns each entry of `indices`."""
        return self.by_entry(np.arange(self.n_nodes, dtype=np.int32))

    def by_entry(self, values: Array) -> Array:
        """Each node's value, beside each of its entries."""
        return values.repeat(self.indptr[1:] - self.indptr[:-1])

    def edges(self) -> tuple[Ints, Ints, Floats]:
        """Each edge once, as positions u < v in sorted order, and its weight."""
        rows = self.rows()
        upper = rows < self.indices
        return rows[upper], self.indices[upper], self.weights[upper]

    def links(self) -> tuple[Ints, Ints, Floats]:
        """The arcs of a directed graph, in sorted order, and otherwise its `edges()`."""
        arcs = self.stored_arcs
        return self.edges() if arcs is None else (arcs.owners(), arcs.indices, arcs.values())

    def with_weights(self, weights: Floats | None) -> Self:
        """The same edges with other non-zero weights, one beside each entry of `indices`."""
        return type(self)(
            self.indptr,
            self.indices,
            weights,
            self.names,
            attributes=self.attributes,
            modes=self.modes,
            in_name_order=self.in_name_order,
        )

    # Under MPI only some rows are filled in, by a subclass that overrides what follows.

    @property
    def holders(self) -> Run:
        """The run whose ranks hold the rows. Sums over entries go through its `total`."""
        return ALONE

    @property
    def own(self) -> slice:
        """The rows that are held here."""
        return slice(0, self.n_nodes)

    def with_rows(self, indptr: Ints, indices: Ints, weights: Floats | None) -> Self:
        """A bare graph that is held as this one is."""
        return type(self)(indptr, indices, weights)

    def __repr__(self) -> str:
        return (
            f"Graph({self.n_nodes:,} nodes, {self.n_edges:,} edges, "
            f"{self.n_negative_edges:,} negative{', directed' * (self.stored_arcs is not None)}"
            f"{', two-mode' * (self.modes is not None)})"
        )


def read_only(array: Array) -> Array:
    """A view of `array` that cannot be written to."""
    view = array.view()
    view.flags.writeable = False
    return view
