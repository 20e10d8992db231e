"""The statements of Massoulié's paper, at sizes that a test can afford."""

import math

import networkx as nx
import numpy as np
import pytest
from scipy.sparse.linalg import LinearOperator, eigsh

import factions as fx
from factions import theory

N, ALPHA, TAU, LENGTH = 30_000, 3, 2, 7
DEPTH = 5  # The local lemmas need neighbourhoods far smaller than the graph.
BETA = math.sqrt(TAU * ALPHA)


def path_matrix(graph, length):
    return fx.operators.self_avoiding(graph, length)


def cosine(x, y):
    return abs(x @ y) / np.linalg.norm(x) / np.linalg.norm(y)


@pytest.fixture(scope="module")
def planted():
    graph, labels = fx.generate.block_model(N, degree=ALPHA, tau=TAU)
    return graph, 2.0 * labels - 1


@pytest.fixture(scope="module")
def spheres(planted):
    """S_t, D_t and the count of cycles around each of the first nodes."""
    graph, spins = planted
    return np.array([theory.growth(graph, node, DEPTH, spins) for node in range(600)]).swapaxes(
        0, 1
    )


def test_growth_equals_networkx():
    other = nx.relabel_nodes(nx.gnm_random_graph(40, 55, seed=1), str)
    graph, spins = fx.io.as_graph(other), np.random.default_rng(0).choice([-1, 1], 40)
    spin = dict(zip(graph.nodes, spins, strict=True))
    found, distance = theory.growth(graph, "3", 9, spins), nx.shortest_path_length(other, "3")
    for t in range(10):
        sphere = [node for node in distance if distance[node] == t]
        assert (found.sizes[t], found.imbalances[t]) == (len(sphere), sum(map(spin.get, sphere)))
        assert found.cycles[t] == len(nx.cycle_basis(nx.ego_graph(other, "3", t)))
    with pytest.raises(fx.InputError, match="no node"):
        theory.growth(graph, "missing")
    with pytest.raises(fx.InputError, match="two groups"):
        theory.growth(graph, "3", labels=np.arange(40))


def test_spheres_grow_almost_deterministically(spheres):
    t, (sizes, imbalances, _) = np.arange(DEPTH + 1), spheres
    slack = math.log(N) + np.sqrt(math.log(N) * ALPHA**t)
    for values, rate in ((sizes, ALPHA), (imbalances, BETA)):
        assert (abs(values) <= math.log(N) * rate**t).all()
        assert (abs(values - values[:, -1:] * float(rate) ** (t - DEPTH)) <= 3 * slack).all()


def test_neighbourhoods_are_independent_poisson_trees(planted, spheres):
    from scipy.stats import ks_2samp

    trees, t = theory.martingales(TAU, ALPHA, depth=4), 4
    sizes, imbalances = spheres[0][:, t], spheres[1][:, t] * planted[1][:600]
    assert ks_2samp(sizes, np.round(trees.size[:, t] * ALPHA**t)).statistic < 0.07
    assert ks_2samp(imbalances, np.round(trees.imbalance[:, t] * BETA**t)).statistic < 0.07
    assert abs(np.corrcoef(sizes[::2], sizes[1::2])[0, 1]) < 0.15
    assert np.mean(imbalances**2) / BETA ** (2 * t) == pytest.approx(TAU / (TAU - 1), rel=0.15)


def test_short_neighbourhoods_hold_at_most_one_cycle(spheres):
    assert [theory.proved_length(n) for n in (1, 81, 82, 100_000)] == [0, 0, 1, 2]
    cycles = spheres[2][:, theory.proved_length(N)]
    assert cycles.max() <= 1
    assert cycles.mean() < 0.02


def test_path_sums_are_sphere_sums_away_from_cycles(planted, spheres):
    (graph, spins), (sizes, imbalances, cycles) = planted, spheres
    paths, signed = (path_matrix(graph, 4) @ np.column_stack([np.ones(N), spins]))[:600].T
    tree, one_cycle = cycles[:, 4] == 0, cycles[:, 4] == 1
    assert (paths == sizes[:, 4])[tree].all()
    assert (signed == imbalances[:, 4])[tree].all()
    assert (paths <= 2 * sizes[:, :5].sum(axis=1))[one_cycle].all()
    assert min(cosine(paths, sizes[:, 4]), cosine(signed, imbalances[:, 4])) > 0.99


def test_two_eigenvectors_carry_the_degrees_and_the_spins(planted):
    graph, spins = planted
    matrix = path_matrix(graph, LENGTH)
    values, vectors = eigsh(matrix, 2, tol=1e-3, v0=np.ones(N))
    assert cosine(matrix @ np.ones(N), matrix @ spins) < 0.05
    for start, rate, place in ((np.ones(N), ALPHA, 1), (spins, BETA, 0)):
        image = matrix @ start
        assert cosine(image, vectors[:, place]) > 0.95
        assert 1 < values[place] / rate**LENGTH < 3
        assert 1 < np.linalg.norm(matrix @ image) / np.linalg.norm(image) / rate**LENGTH < 3
    for threshold in (0.01, 0.5):
        estimate = np.where(vectors[:, 0] * math.sqrt(N) >= threshold, 1, -1)
        predicted = theory.predicted_overlap(TAU, ALPHA, threshold=threshold)
        assert abs(np.mean(spins * estimate)) == pytest.approx(predicted, abs=0.03)


def test_the_matrix_is_small_away_from_those_two_vectors(planted):
    graph, spins = planted
    matrix, both = path_matrix(graph, LENGTH), np.column_stack([np.ones(N), spins])
    basis = np.linalg.qr(matrix @ both)[0]

    def away(x):
        return x - basis @ (basis.T @ x)

    squared = LinearOperator((N, N), lambda x: away(matrix @ (matrix @ away(x))), dtype=float)
    start = np.random.default_rng(0).random(N)
    norm = math.sqrt(eigsh(squared, 1, tol=0.05, v0=start)[0][0])
    assert norm < 2 * (LENGTH + 1) * ALPHA ** (LENGTH / 2)
    for m in range(2, LENGTH + 1):
        left = np.linalg.norm(away(path_matrix(graph, m - 1) @ both), axis=0)
        assert (left < 2 * math.sqrt(N * math.log(N) * ALPHA ** (m - 1))).all()


@pytest.mark.parametrize(
    ("options", "k", "holds"),
    [
        ({"tau": 2}, 2, True),
        ({"tau": 2}, 1, False),
        ({"tau": 0}, 1, True),
        ({"tau": 0, "flipped": 0.05}, 1, True),
        ({"tau": 0, "cliques": [8] * 3}, 2, False),
    ],
)
def test_weak_ramanujan_check(options, k, holds):
    found = theory.weak_ramanujan(fx.generate.block_model(3000, **options).graph, k)
    assert found.holds == holds
    assert found.converged
    assert ("holds" in str(found)) == holds


def test_weak_ramanujan_check_on_known_spectra():
    petersen = nx.to_numpy_array(nx.petersen_graph())
    for scale in (1, 1e-12):
        found = theory.weak_ramanujan(scale * petersen, 1, length=1)
        assert [*found.eigenvalues, found.bound] == pytest.approx([3, -2, 2 * math.sqrt(3)])
    with pytest.raises(fx.InputError, match="no path"):
        theory.weak_ramanujan(petersen, length=10)
    with pytest.raises(fx.InputError, match="edges"):
        theory.weak_ramanujan(np.zeros((5, 5)))


@pytest.mark.parametrize("length", [1, 2, 3, 4])
def test_the_expansion_adds_up_to_the_path_matrix(length):
    graph, labels = fx.generate.block_model(9, a=7, b=2, seed=length)
    mean, delta, gamma = theory.path_expansion(graph, labels, a=7, b=2, length=length)
    paths = [np.eye(9)] + [path_matrix(graph, m) @ np.eye(9) for m in range(1, length + 1)]
    middle = sum(delta[length - m] @ mean @ paths[m - 1] for m in range(1, length + 1))
    np.testing.assert_allclose(delta[length] + middle - sum(gamma), paths[length], atol=1e-10)
    e, spins = np.ones((9, 9)), np.outer(2 * labels - 1, 2 * labels - 1)
    np.testing.assert_allclose(mean, 7 / 9 * ((e + spins) / 2 - np.eye(9)) + (e - spins) / 9)


def test_the_expansion_obeys_its_bounds():
    model = {"a": 5, "b": 1, "length": 2}
    graph, labels = fx.generate.block_model(60, a=5, b=1)
    _, delta, gamma = theory.path_expansion(graph, labels, **model)
    norms = {
        m: np.linalg.norm(term, 2) for m, term in {None: delta[2], 1: gamma[0], 2: gamma[1]}.items()
    }
    assert norms[None] < 60**0.5 * 3
    for m, norm in norms.items():
        assert 4 * math.log(norm) < theory.moment_bound(60, k=2, m=m, **model)
        assert m is None or norm < 60**-0.3 * 3 ** (1 + m / 2)
    # For immense n one term is left: v = k l + 1 nodes on a tree.
    leading = math.log(1e40 * 3**4 * (6**2 * 3) ** 4)
    assert theory.moment_bound(10**40, k=2, **model) == pytest.approx(leading, abs=0.1)
    with pytest.raises(fx.InputError, match="at most"):
        theory.path_expansion(graph, labels, a=5, b=1, length=5)
