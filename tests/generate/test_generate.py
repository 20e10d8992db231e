import numpy as np
import pytest

import factions as fx
from factions import generate
from factions.generate import sampling


def mean_degrees(graph, labels):
    members = np.eye(labels.max() + 1)[labels]
    return members.T @ (abs(graph.adjacency.sign()) @ members) / members.sum(axis=0)[:, None]


@pytest.mark.parametrize(
    "draw",
    [
        lambda seed: generate.block_model(500, seed=seed),
        lambda seed: generate.block_model(500, 3, pareto=1.5, flipped=0.1, cliques=[6], seed=seed),
        lambda seed: generate.balanced_parts(500, 3, seed=seed),
        lambda seed: generate.opposed_groups(500, size=50, seed=seed),
        lambda seed: generate.factor_series(100, 3, seed=seed),
    ],
)
def test_graphs_are_simple_seeded_and_shuffled(draw):
    first, again, other = draw(1), draw(1), draw(2)
    matrix = first.graph.adjacency.toarray()
    assert (matrix == matrix.T).all()
    assert not matrix.diagonal().any()
    assert np.count_nonzero(matrix) == 2 * first.graph.n_edges
    assert abs(matrix).max() <= 1
    assert (matrix == again.graph.adjacency.toarray()).all()
    assert (matrix != other.graph.adjacency.toarray()).any()
    assert abs(np.corrcoef(first.labels, np.arange(len(matrix)))[0, 1]) < 0.3


@pytest.mark.parametrize("propensities", [None, np.array([0.2, 3, 0.7, 1, 1.4, 0.3, 2.5])])
def test_every_pair_is_joined_with_its_own_probability(propensities, monkeypatch):
    monkeypatch.setattr(sampling, "EDGES_PER_CALL", 3)
    labels = np.array([0, 1, 2, 0, 1, 0, 2], np.int32)
    chances = np.array([[0.5, 0.1, 0], [0.1, 1, 0.3], [0, 0.3, 0.9]])
    rng, seen = np.random.default_rng(0), np.zeros((7, 7))
    for _ in range(3000):
        np.add.at(seen, sampling.draw_edges(labels, chances, rng, propensities), 1 / 3000)
    t = np.ones(7) if propensities is None else propensities
    expected = np.minimum(chances[np.ix_(labels, labels)] * np.outer(t, t), 1) * (1 - np.eye(7))
    assert seen + seen.T == pytest.approx(expected, abs=0.035)


@pytest.mark.parametrize(
    ("options", "second"),
    [
        ({"tau": 1.5}, 4.5**0.5),
        ({"tau": 1.5, "disassortative": True}, -(4.5**0.5)),
        ({"k": 5, "degree": 10, "tau": 2}, 20**0.5),
        ({"sizes": [1, 3], "degree": 6, "tau": 2}, 12**0.5),
        ({"tau": 0}, 0),
    ],
)
def test_tau_sets_the_second_eigenvalue(options, second):
    matrix = mean_degrees(*generate.block_model(40_000, **options))
    assert matrix.sum(axis=1) == pytest.approx(options.get("degree", 3), rel=0.02)
    assert np.sort(np.linalg.eigvals(matrix).real)[-2] == pytest.approx(second, abs=0.12)


def test_a_full_matrix_with_unequal_sizes():
    graph, labels = generate.block_model(30_000, sizes=[2, 1], mean_degrees=[[1, 2], [4, 7]])
    assert np.bincount(labels).tolist() == [20_000, 10_000]
    assert mean_degrees(graph, labels) == pytest.approx(np.array([[1, 2], [4, 7]]), rel=0.03)


def test_pareto_propensities_keep_the_mean_and_set_the_spread():
    degrees = generate.block_model(50_000, 1, degree=6, pareto=4).graph.degrees
    assert degrees.mean() == pytest.approx(6, rel=0.02)
    assert np.mean(degrees * (degrees - 1)) / 36 == pytest.approx(9 / 8, rel=0.03)


def test_signs_and_weights_follow_the_groups():
    graph, labels = generate.block_model(20_000, 3, tau=0, flipped=0.2)
    u, v, w = graph.edges()
    assert np.mean((w > 0) != (labels[u] == labels[v])) == pytest.approx(0.2, abs=0.01)
    graph, labels = generate.block_model(20_000, tau=0, weights={1: (0.2, 0.7), 5: (0.8, 0.3)})
    u, v, w = graph.edges()
    inside = labels[u] == labels[v]
    assert [w[inside].mean(), w[~inside].mean()] == pytest.approx([4.2, 2.2], abs=0.05)


def test_cliques_hang_by_one_edge():
    graph, labels = generate.block_model(1000, 1, cliques=[6] * 5)
    assert sorted(graph.degrees[labels < 0]) == [5] * 25 + [6] * 5


def test_balanced_parts():
    graph, labels, sides = generate.balanced_parts(20_000, 4)
    matrix = mean_degrees(graph, labels)
    assert matrix.diagonal() == pytest.approx(10, rel=0.02)
    assert matrix.sum(axis=1) - matrix.diagonal() == pytest.approx(1, rel=0.05)
    u, v, w = graph.edges()
    frustrated, inside = w * sides[u] * sides[v] < 0, labels[u] == labels[v]
    assert frustrated[inside].mean() == pytest.approx(0.05, abs=0.005)
    assert [frustrated[~inside].mean(), np.mean(w < 0)] == pytest.approx([0.5, 0.5], abs=0.02)


def test_opposed_groups():
    graph, labels = generate.opposed_groups(5000, 4)
    assert np.bincount(labels + 1).tolist() == [4600, 100, 100, 100, 100]
    assert graph.degrees[labels < 0].mean() == pytest.approx(10, rel=0.03)
    u, v, w = graph.edges()
    core = (labels[u] >= 0) & (labels[v] >= 0)
    assert core.sum() == pytest.approx(400 * 399 / 4, rel=0.02)
    assert ((w > 0) != (labels[u] == labels[v]))[core].mean() == pytest.approx(0.1, abs=0.01)
    assert abs(w[~core].mean()) < 0.03
    assert (generate.opposed_groups(100, 0).labels == -1).all()


def test_factor_series():
    graph, labels, series = generate.factor_series(60, 3, observations=4000, market=0, sector=0.3)
    u, v, w = graph.edges()
    assert w == pytest.approx(np.corrcoef(series.T)[u, v])
    inside = labels[u] == labels[v]
    assert [w[inside].mean(), w[~inside].mean()] == pytest.approx([0.3, 0], abs=0.02)
    assert generate.factor_series(60, market=0.4, sector=0).graph.n_negative_edges == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n": 0}, "n must"),
        ({"n": 10**12}, "n must"),
        ({"n": 10**9, "degree": 100}, "limit"),
        ({"n": 2}, "too few"),
        ({"k": 101}, "fewer groups"),
        ({"tau": 4}, "at most 3"),
        ({"k": 3, "disassortative": True}, "at most 0.75"),
        ({"k": 3, "sizes": [1, 2]}, "leave k out"),
        ({"sizes": [1, 0]}, "sizes"),
        ({"mean_degrees": [[1, 2], [3, 1]]}, "each end"),
        ({"mean_degrees": [1, 2]}, "table"),
        ({"pareto": 1}, "pareto"),
        ({"flipped": 2}, "flipped"),
        ({"weights": {1: (0.5, 1)}}, "add up to 1"),
        ({"cliques": [100]}, "raise n"),
        ({"seed": -1}, "seed"),
    ],
)
def test_impossible_models_are_refused(options, cause):
    with pytest.raises(fx.InputError, match=cause):
        generate.block_model(**{"n": 100} | options)
