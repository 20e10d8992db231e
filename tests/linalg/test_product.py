import numpy as np
import pytest
from support import random_matrix

from factions.io import as_graph
from factions.linalg.blocks import gram, rotate
from factions.linalg.operator import GraphOperator, laplacian
from factions.linalg.product import Product
from factions.runtime.run import Run

SHAPES = [(np.float32, 1), (np.float32, 4), (np.float32, 16), (np.float64, 3), (np.float64, 8)]


@pytest.mark.parametrize(("dtype", "width"), SHAPES)
@pytest.mark.parametrize("plain", [True, False])
def test_product_equals_its_dense_formula(dtype, width, plain):
    rng, n = np.random.default_rng(width), 700
    matrix = random_matrix(rng, n, 0.005, signed=not plain, weighted=not plain)
    x, out = rng.normal(size=(2, n, width)).astype(dtype)
    left, diagonal, carry, against, probe = rng.normal(size=(5, n))
    if plain:
        expected = 2 * matrix @ x + 3 * x - out
        Product(as_graph(matrix), dtype)(x, out, Run(), 2, 3, -1)
    else:
        whole = left[:, None] * (matrix - np.outer(against, probe)) + np.diag(diagonal)
        expected = 2 * whole @ x + 3 * x - carry[:, None] * out
        terms = {"diagonal": diagonal, "carry": carry, "against": against, "probe": probe}
        product = Product(as_graph(matrix), dtype, left=left, **terms)
        probed = product(x, out, Run(), 2, 3, -1, probe @ x)
        np.testing.assert_allclose(probed, probe @ expected, rtol=1e-3, atol=0.1)
    np.testing.assert_allclose(out, expected, atol=1e-3 if dtype == np.float32 else 1e-10)


@pytest.mark.parametrize(("dtype", "width"), SHAPES)
def test_block_algebra_equals_numpy(dtype, width):
    rng = np.random.default_rng(0)
    left, right = rng.normal(size=(2, 40_000, width)).astype(dtype)
    mass, rotation = rng.random(40_000).astype(dtype), rng.normal(size=(width, width))
    with Run(threads=2) as run:
        expected = left.T.astype(float) @ (mass[:, None] * right)
        np.testing.assert_allclose(gram(left, right, mass, run), expected, atol=1e-3)
        expected = left @ rotation
        rotate(left, rotation, run)
    np.testing.assert_allclose(left, expected, atol=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_operators_match_their_matrices_and_stay_within_their_bounds(seed):
    rng = np.random.default_rng(seed)
    matrix = random_matrix(rng, 30, 0.2)
    graph, (scale, without) = as_graph(matrix), rng.uniform(0.5, 2, (2, 30))
    projector = np.eye(30) - np.outer(without, without) / (without @ without)
    scaled = np.outer(scale, scale)
    for operator, expected in [
        (laplacian(graph, scale**-2), (np.diag(np.abs(matrix).sum(1)) - matrix) * scaled),
        (GraphOperator(graph, scale, without=without), projector @ (matrix * scaled) @ projector),
        (GraphOperator(graph), matrix),
    ]:
        np.testing.assert_allclose(operator.dense(Run()), expected, atol=1e-12)
        np.testing.assert_allclose(operator.for_scipy() @ np.eye(30), expected, atol=1e-12)
        low, high = operator.bounds(Run())
        values = np.linalg.eigvalsh(expected)
        assert low - 1e-12 <= values[0] <= values[-1] <= high + 1e-12
