"""Eigenpairs of a small matrix."""

from contextlib import suppress

import numpy as np

from factions.arrays import Floats
from factions.runtime.blas import serial_if_small


def lowest_pairs(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """The `count` smallest eigenvalues of a symmetric matrix, rising, and their vectors.

    Bisection finds a few in a third of the time that all would take, but may fail among ties.
    """
    if 8 * count < len(matrix):
        from scipy.linalg import eigh

        with suppress(np.linalg.LinAlgError), serial_if_small(len(matrix)):
            values, vectors = eigh(matrix, subset_by_index=(0, count - 1), driver="evx")
            if len(values) == count:
                return values, np.ascontiguousarray(vectors)
    values, vectors = all_pairs(matrix)
    return values[:count], np.ascontiguousarray(vectors[:, :count])


def all_pairs(matrix: Floats) -> tuple[Floats, Floats]:
    with serial_if_small(len(matrix)):
        return np.linalg.eigh(matrix)
