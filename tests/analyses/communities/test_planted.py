"""Accuracy where the truth is known, and silence where there is none."""

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from support import data_file

import factions as fx
from factions.generate import block_model, factor_series
from factions.metrics import ami, overlap

# What belief propagation reaches when it is given the true parameters.
ATTAINABLE = [
    (0.594, {}),
    (0.595, {"disassortative": True}),
    (0.611, {"pareto": 2.5}),
    (0.672, {"k": 3, "degree": 6, "tau": 1.6}),
    (0.836, {"k": 5, "degree": 10, "tau": 2}),
    (0.596, {"tau": 0, "flipped": 0.1464}),
    (0.706, {"tau": 0, "degree": 5, "flipped": 0.2}),
    (0.698, {"k": 5, "tau": 0, "degree": 10, "flipped": 0.1}),
    (0.414, {"tau": 0.7, "degree": 5, "flipped": 0.31}),
]


@pytest.mark.parametrize(("attainable", "model"), ATTAINABLE, ids=str)
def test_defaults_find_k_reach_the_attainable_overlap_and_are_calibrated(attainable, model):
    graph, truth = block_model(50_000, seed=11, **model)
    found = fx.communities(graph)
    assert (found.k, found.detected, found.fits_well) == (truth.max() + 1, True, True)
    assert overlap(truth, found.labels) >= attainable - 0.03

    grouped = found.labels >= 0
    table = np.zeros((found.k, found.k))
    np.add.at(table, (found.labels[grouped], truth[grouped]), 1)
    right = linear_sum_assignment(-table)[1][found.labels[grouped]] == truth[grouped]
    confidence = found.confidence[grouped]
    for tenth in np.array_split(np.argsort(confidence), 10):
        assert right[tenth].mean() == pytest.approx(confidence[tenth].mean(), abs=0.03)


@pytest.mark.parametrize("degree", [3, 10])
@pytest.mark.parametrize(
    "model", [{}, {"pareto": 2.5}, {"pareto": 1.5}, {"flipped": 0.5}, {"cliques": [6] * 5}], ids=str
)
def test_random_graphs_have_no_groups(degree, model):
    graphs = (block_model(1_000, 1, degree=degree, seed=seed, **model).graph for seed in range(20))
    assert sum(fx.communities(graph).k > 1 for graph in graphs) <= 1


def test_groups_below_the_threshold_are_not_claimed():
    found = [fx.communities(block_model(5_000, tau=0.8, seed=seed).graph) for seed in range(20)]
    assert sum(result.detected for result in found) <= 1


@pytest.mark.parametrize(
    ("method", "least"),
    [
        ("paths", 0.72),
        ("distance", 0.70),
        ("non_backtracking", 0.72),
        ("bethe_hessian", 0.74),
        ("belief_propagation", 0.77),
    ],
)
@pytest.mark.parametrize(
    "model", [{}, {"disassortative": True}, {"tau": 0, "flipped": 0.092}], ids=str
)
def test_every_method_finds_two_sparse_groups(method, least, model):
    graph, truth = block_model(20_000, **{"tau": 2, **model}, seed=3)
    found = fx.communities(graph, 2, method=method)
    assert (found.method, found.detected, found.converged) == (method, True, True)
    assert overlap(truth, found.labels) >= least
    assert found.confidence[found.labels >= 0].mean() == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize("method", ["paths", "distance", "non_backtracking", "bethe_hessian"])
@pytest.mark.parametrize("k", [None, 4])
def test_every_method_takes_more_groups(method, k):
    graph, truth = block_model(3_000, 4, degree=8, tau=4, seed=1)
    found = fx.communities(graph, k, method=method)
    assert found.k == 4
    assert overlap(truth, found.labels) > 0.85


@pytest.mark.parametrize("threshold", [0, 0.5, -1])
def test_paths_split_the_second_eigenvector_at_the_threshold(threshold):
    graph = block_model(120, degree=7, tau=4, seed=2).graph
    values, vectors = np.linalg.eigh(fx.operators.self_avoiding(graph, 3) @ np.eye(120))
    vector = vectors[:, -2] * np.sign((vectors[:, -2] ** 3).sum())
    found = fx.communities(graph, 2, method="paths", length=3, threshold=threshold)
    np.testing.assert_allclose(found.eigenvalues, values[:-3:-1])
    assert overlap(vector * np.sqrt(120) >= threshold, found.labels) == 1


def test_non_backtracking_eigenvalues_are_those_of_the_matrix():
    graph = block_model(80, degree=8, tau=5, seed=0).graph
    exact = np.linalg.eigvals(fx.operators.non_backtracking(graph) @ np.eye(2 * graph.n_edges))
    found = fx.communities(graph, 2, method="non_backtracking")
    np.testing.assert_allclose(found.eigenvalues, np.sort(exact.real)[:-3:-1], rtol=2e-3)


@pytest.mark.parametrize(("k", "tau"), [(20, 2), (20, 3), (200, 4)])
@pytest.mark.parametrize("given", [False, True])
def test_many_groups(k, tau, given):
    graph, truth = block_model(8_000, k, degree=15, tau=tau, seed=4)
    found = fx.communities(graph, k if given else None)
    assert found.k == k
    assert overlap(truth, found.labels) > 0.9


def test_unequal_groups_and_a_mixture_of_both_kinds():
    graph, truth = block_model(6_000, sizes=(6, 3, 1), degree=10, tau=3, seed=0)
    assert overlap(truth, fx.communities(graph).labels) > 0.9
    graph, truth = block_model(6_000, mean_degrees=[[8, 1, 1], [1, 1, 8], [1, 8, 1]])
    found = fx.communities(graph)
    assert (found.k, found.structure) == (3, "mixed")
    assert overlap(truth, found.labels) > 0.95


@pytest.mark.parametrize("heavy_inside", [True, False])
def test_the_meaning_of_weights_is_learned(heavy_inside):
    law = {1: (0.15, 0.85), 9: (0.85, 0.15)} if heavy_inside else {9: (0.15, 0.85), 1: (0.85, 0.15)}
    graph, truth = block_model(5_000, degree=6, tau=0, weights=law)
    assert overlap(truth, fx.communities(graph).labels) > 0.85


@pytest.mark.parametrize(
    ("n", "k", "model"),
    [(200, 4, {}), (200, 2, {"market": 0}), (400, 20, {}), (12, 3, {"sector": 0.4})],
)
def test_sectors_in_a_correlation_matrix(n, k, model):
    planted = factor_series(n, k, **model)
    found = fx.communities(np.corrcoef(planted.series.T))
    assert (found.k, found.method) == (k, "factor_model")
    assert overlap(planted.labels, found.labels) > 0.98


@pytest.mark.parametrize("market", [0, 0.3])
@pytest.mark.parametrize(("n", "observations"), [(20, 500), (150, 500), (150, 40)])
def test_noise_and_one_common_factor_are_no_groups(market, n, observations):
    model = {"observations": observations, "market": market, "sector": 0}
    found = [fx.communities(factor_series(n, 1, seed=seed, **model).graph) for seed in range(20)]
    assert sum(result.k > 1 for result in found) <= 1


def test_a_factor_with_loadings_of_both_signs_is_two_camps():
    camps = np.repeat([1, -1], [70, 30])
    series = factor_series(100, 1, market=0.3, sector=0).series * camps
    assert overlap(camps > 0, fx.communities(np.corrcoef(series.T)).labels) == 1


def labelled(name):
    graph = fx.read(data_file(f"{name}.tsv.gz"))
    lines = data_file(f"{name}.labels.tsv").read_text().splitlines()
    labels = dict(line.split("\t") for line in lines)
    return graph, np.unique([labels[node] for node in graph.nodes], return_inverse=True)[1]


@pytest.mark.parametrize(
    ("name", "leiden"),
    [
        ("karate", 0.671),
        ("polbooks", 0.528),
        ("polblogs", 0.634),
        ("email_eu_core", 0.562),
        ("cora", 0.438),
        ("pubmed", 0.208),
    ],
)
def test_real_graphs_keep_up_with_leiden(name, leiden):
    graph, truth = labelled(name)
    assert ami(truth, fx.communities(graph).labels) >= leiden - 0.03


@pytest.mark.parametrize(("name", "least"), [("karate", 0.94), ("polblogs", 0.9), ("adjnoun", 0.6)])
def test_real_graphs_with_two_groups(name, least):
    graph, truth = labelled(name)
    assert overlap(truth, fx.communities(graph, 2).labels) >= least


@pytest.mark.parametrize("seed", [0, 1])
def test_paths_pass_over_the_negative_eigenvalues_of_hubs(seed):
    graph, truth = block_model(30_000, pareto=2.5, seed=seed)
    assert overlap(truth, fx.communities(graph, 2, method="paths").labels) > 0.4


@pytest.mark.parametrize("seed", range(6))
def test_faint_groups_are_found_from_any_start(seed):
    assert fx.communities(block_model(100_000, tau=1.25).graph, seed=seed).k == 2


def test_sampsons_monks_form_three_factions():
    assert fx.communities(data_file("cloister.tsv.gz")).k == 3
