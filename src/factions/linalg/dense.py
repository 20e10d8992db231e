"""A few eigenpairs of a small matrix."""

from contextlib import suppress

import numpy as np

from factions.arrays import Floats


def lowest_pairs(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """The `count` smallest eigenvalues of a symmetric matrix, rising, and their vectors.

    Bisection finds a few in a third of the time that all would take, but may fail among ties.
    """
    if 8 * count < len(matrix):
        from scipy.linalg import eigh

        with suppress(np.linalg.LinAlgError):
            values, vectors = eigh(matrix, subset_by_index=(0, count - 1), driver="evx")
            if len(values) == count:
                return values, np.ascontiguousarray(vectors)
    values, vectors = np.linalg.eigh(matrix)
    return values[:count], np.ascontiguousarray(vectors[:, :count])
