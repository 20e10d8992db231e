"""The same solvers on MPI, for graphs beyond one machine. Needs the `mpi` extra.

Each rank holds a Graph with its own rows only, whose `indices` are positions in the whole graph.
The solvers already ask their Run for every sum and every exchange, so they run unchanged.
"""

from factions.distributed.cheeger import cheeger
from factions.distributed.communities import communities

__all__ = ["cheeger", "communities"]
