"""Graphs and data for the tests."""

from pathlib import Path

import numpy as np
import pytest

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def data_file(name):
    """A public data file, which lives outside the project. Skips the test where it is absent."""
    if not (DATA / name).exists():
        pytest.skip(f"{name} is not available")
    return DATA / name


def random_matrix(rng, n, density=0.5, *, signed=True, weighted=True):
    """A dense symmetric adjacency matrix with an empty diagonal."""
    weights = rng.uniform(0.2, 2, (n, n)) if weighted else np.ones((n, n))
    if signed:
        weights *= rng.choice([-1, 1], (n, n))
    upper = np.triu(weights * (rng.random((n, n)) < density), 1)
    return upper + upper.T
