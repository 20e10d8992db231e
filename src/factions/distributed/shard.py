"""A rank's own rows of a graph."""

import os
from typing import Any

import numpy as np

from factions.arrays import Array
from factions.distributed.run import MpiRun
from factions.errors import InputError
from factions.graph import Graph
from factions.io.mapped import GraphFile, is_graph_file


def read_shard(path: str | os.PathLike[str], run: MpiRun, **reading: Any) -> Graph:
    """Consecutive rows for each rank, with about equally many entries."""
    if not is_graph_file(path):
        raise InputError(f"{os.fspath(path)} is no graph file; make one with factions convert")
    file = GraphFile(path)
    shares = np.arange(1, run.ranks) * (2 * file.n_edges) // run.ranks
    cuts = run.comm.bcast(None if run.rank else np.searchsorted(file.offsets(), shares).tolist())
    start, stop = [0, *cuts, file.n_nodes][run.rank : run.rank + 2]
    return Graph(*file.rows(start, stop), file.names(start, stop), file.provenance)


def collect_nodes(shard: Graph, run: MpiRun) -> Array:
    """The names of all nodes on rank 0, and none elsewhere."""
    if shard.names is not None:
        return run.collect(shard.names)
    return np.arange(run.total(shard.n_nodes) * (run.rank == 0))
