import re
import tracemalloc

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from support import random_matrix

import factions as fx
from factions.io import as_graph
from factions.linalg import paths
from factions.linalg.paths import SelfAvoiding
from factions.runtime.run import Run

RUN = Run(threads=1)


def brute_force(matrix, longest, sources=None):
    """The matrix of each length up to `longest`, by extending every path by every edge."""
    walks = np.array(range(len(matrix)) if sources is None else sources)[:, None]
    products = np.ones(len(walks))
    for _ in range(longest):
        free = matrix[walks[:, -1]] != 0
        np.put_along_axis(free, walks, False, axis=1)
        rows, ends = np.nonzero(free)
        products = products[rows] * matrix[walks[rows, -1], ends]
        walks = np.column_stack([walks[rows], ends])
        counts = np.zeros(matrix.shape)
        np.add.at(counts, (walks[:, 0], ends), products)
        yield counts


@pytest.fixture(params=["listed", "lassos"])
def route(request, monkeypatch):
    if request.param == "lassos":
        monkeypatch.setattr(paths, "LISTED_NODES", -1)


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize(("signed", "weighted"), [(0, 0), (1, 0), (1, 1)])
def test_equals_brute_force_on_small_graphs(signed, weighted):
    rng = np.random.default_rng(0)
    for _ in range(80):
        n = rng.integers(1, 15)
        density = rng.choice([0.3, 0.6, 1]) if n <= 8 else rng.uniform(0.1, 0.4)
        matrix = random_matrix(rng, n, density, signed=signed, weighted=weighted)
        for length, expected in enumerate(brute_force(matrix, 7), 1):
            found = SelfAvoiding(as_graph(matrix), length, RUN).dense(RUN)
            np.testing.assert_allclose(found, expected, rtol=0, atol=1e-8 if weighted else 0)


@pytest.mark.parametrize("options", [{}, {"flipped": 0.3}, {"weights": {0.5: (1, 0), -2: (0, 1)}}])
def test_long_paths_in_a_sparse_graph_with_cliques(options):
    graph = fx.generate.block_model(400, degree=2.5, cliques=[6, 5], **options).graph
    *_, expected = brute_force(graph.adjacency.toarray(), 10, range(4))
    operator = SelfAvoiding(graph, 10, RUN)
    for dtype, slack in ((np.float64, 1e-9), (np.float32, 1e-2)):
        found = operator.apply(np.eye(400, 4, dtype=dtype), RUN)
        assert found.dtype == dtype
        np.testing.assert_allclose(found.T, expected[:4], atol=slack)


def test_threads_do_not_change_a_digit():
    graph = fx.generate.block_model(20_000, weights={0.7: (1, 0), -1.1: (0, 1)}).graph
    block = np.random.default_rng(0).random((20_000, 1))
    with Run(threads=3) as run:
        threaded = SelfAvoiding(graph, 9, run).apply(block, run)
    assert (threaded == SelfAvoiding(graph, 9, RUN).apply(block, RUN)).all()


def test_one_heavy_edge_costs_no_digits():
    matrix = nx.to_numpy_array(nx.cycle_graph(300))
    matrix[0, 1] = matrix[1, 0] = 1e12
    *_, expected = brute_force(matrix, 7)
    np.testing.assert_allclose(SelfAvoiding(as_graph(matrix), 7, RUN).dense(RUN), expected)


def test_lengths_that_would_lose_digits_or_overflow_are_refused():
    matrix = nx.to_numpy_array(nx.lollipop_graph(3, 300))
    matrix[:3, :3] *= 1e4
    with pytest.raises(fx.InputError, match="use length"):
        SelfAvoiding(as_graph(matrix), 9, RUN)
    with pytest.raises(fx.InputError, match="rescale"):
        SelfAvoiding(as_graph(matrix * 1e100), 3, RUN)


def test_a_hub_does_not_cost_its_square():
    leaves = 100_000
    spokes = sparse.coo_array(np.ones((1, leaves)))
    ring = sparse.diags_array(
        [1.0] * 4, offsets=[1, -1, leaves - 1, 1 - leaves], shape=(leaves,) * 2
    )
    star, wheel = (as_graph(sparse.bmat([[None, spokes], [spokes.T, r]])) for r in (None, ring))
    ones = np.ones((leaves + 1, 1))
    SelfAvoiding(wheel, 3, RUN).apply(ones, RUN)
    tracemalloc.start()
    assert SelfAvoiding(star, 2, RUN).apply(ones, RUN)[1] == leaves - 1
    assert not SelfAvoiding(star, 10, RUN).apply(ones, RUN).any()
    assert SelfAvoiding(wheel, 3, RUN).apply(ones, RUN)[0] == 2 * leaves
    with pytest.raises(fx.InputError, match="use length 3"):
        SelfAvoiding(wheel, 4, RUN)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6


@pytest.mark.parametrize(
    ("n", "options", "length"),
    [(200, {"degree": 60}, 8), (3000, {}, 40), (3000, {"cliques": [14]}, 9)],
)
def test_a_refusal_names_a_length_that_works(n, options, length):
    graph = fx.generate.block_model(n, **options).graph
    with pytest.raises(fx.InputError, match="use length") as refusal:
        SelfAvoiding(graph, length, RUN)
    works = int(re.search(r"use length (\d+)", str(refusal.value))[1])
    assert 3 <= SelfAvoiding(graph, works, RUN).length < length


def test_the_default_length_follows_size_and_cycles():
    def default(n, **options):
        return SelfAvoiding(fx.generate.block_model(n, **options).graph, None, RUN).length

    assert default(200_000, tau=1.2) >= 10
    assert default(5000, cliques=[16]) < default(5000, cliques=[6] * 5) == default(5000) == 8
    assert default(10, k=1, degree=0) == 1


@pytest.mark.parametrize("n", [0, 1, 300])
@pytest.mark.parametrize("length", [None, 1, 4])
@pytest.mark.parametrize("build", [fx.operators.self_avoiding, fx.operators.distance])
def test_a_graph_without_edges_gives_zeros(build, n, length):
    operator = build(sparse.csr_array((n, n)), length)
    assert operator.shape == (n, n)
    assert n == 0 or not (operator @ np.ones(n)).any()


@pytest.mark.parametrize("length", [0, -1, 2.5, "3", 1000])
def test_bad_lengths_are_refused(length):
    with pytest.raises(fx.InputError, match="length must"):
        SelfAvoiding(as_graph(np.ones((2, 2)) - np.eye(2)), length, RUN)
