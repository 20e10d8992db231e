"""Steps that the ranks take together while they read a graph."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from factions.arrays import Array, Ints
from factions.errors import InputError


@contextmanager
def agreeing(comm: Any) -> Iterator[None]:
    """If any rank refuses its input in the block, all raise the lowest such rank's message."""
    message = None
    try:
        yield
    except InputError as error:
        message = str(error)
    for refusal in filter(None, comm.allgather(message)):
        raise InputError(refusal)


def row_cuts(offsets: Ints, ranks: int) -> list[int]:
    """Where each rank's rows start, and the last one's end, for about equally many entries."""
    shares = np.arange(1, ranks) * int(offsets[-1]) // ranks
    return [0, *np.searchsorted(offsets, shares).tolist(), len(offsets) - 1]


def exchange(comm: Any, owners: Ints, *columns: Array | None) -> list[Any]:
    """Send each row of the columns to the rank in `owners`. A column of None stays None."""
    order = np.argsort(owners.astype(np.min_scalar_type(comm.size)), kind="stable")
    sent = np.bincount(owners, minlength=comm.size).tolist()
    received = comm.alltoall(sent)

    def send(column: Array) -> Array:
        arrived = np.empty(sum(received), column.dtype)
        comm.Alltoallv((column[order], sent), (arrived, received))
        return arrived

    return [None if column is None else send(column) for column in columns]
