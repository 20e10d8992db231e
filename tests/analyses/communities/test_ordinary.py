"""Graphs as people have them: with weights, hubs, modes, triangles and many components."""

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial import KDTree

import factions as fx
from factions.generate import block_model
from factions.metrics import ari

seeds = pytest.mark.parametrize("seed", range(2))


def symmetric(matrix):
    upper = np.triu(matrix, 1).astype(float)
    return upper + upper.T


def from_pairs(n, u, v):
    half = sparse.csr_array(((u != v) * 1.0, (u, v)), (n, n))
    return ((half + half.T) > 0).astype(float)


def nearest(points, count=12):
    others = KDTree(points).query(points, count + 1)[1]
    return from_pairs(len(points), np.arange(others.size) // (count + 1), others.ravel())


@seeds
def test_a_few_heavy_edges_outweigh_many_light_ones(seed):
    rng, truth = np.random.default_rng(seed), np.arange(800) // 80
    heavy = (rng.random((800, 800)) < 0.08) & (truth == truth[:, None])
    matrix = symmetric(500 * heavy + (rng.random((800, 800)) < 0.04))
    assert ari(truth, fx.communities(matrix).labels) > 0.95


@pytest.mark.parametrize("density", [0.2, 1])
def test_busy_nodes_are_not_a_group(density):
    rng, truth = np.random.default_rng(0), np.arange(400) % 4
    activity = rng.lognormal(0, 2, 400)
    flows = np.outer(activity, activity) * rng.lognormal(0, 0.4, (400, 400))
    flows *= rng.random(flows.shape) < density
    grouped = symmetric(flows * np.where(truth == truth[:, None], 9, 1))
    assert ari(truth, fx.communities(grouped).labels) > 0.95
    assert not fx.communities(symmetric(flows)).detected


@pytest.mark.parametrize("rate", [0.2, 20])
def test_counts_that_follow_size_have_no_groups(rate):
    rng = np.random.default_rng(0)
    sizes = rng.lognormal(0, 0.7, 200)
    assert not fx.communities(symmetric(rng.poisson(rate * np.outer(sizes, sizes)))).detected


def test_groups_whose_weights_differ_by_24_orders_of_magnitude():
    scales = np.repeat([1e6, 1e6, 1, 1e-6, 1e-6], 8)
    matrix = nx.to_numpy_array(nx.ring_of_cliques(5, 8)) * np.outer(scales, scales)
    assert ari(np.arange(40) // 8, fx.communities(matrix).labels) == 1


@pytest.mark.parametrize("count", [1, 40])
def test_other_components_change_nothing(count):
    matrix = nx.to_numpy_array(nx.les_miserables_graph())
    both = sparse.block_diag([sparse.csr_array(matrix)] + [sparse.csr_array(1 - np.eye(9))] * count)
    found = fx.communities(both)
    assert ari(fx.communities(matrix).labels, found.labels[:77]) == 1
    assert len(set(found.labels[77:])) == count


def test_small_groups_stand_beside_a_large_one():
    rng, truth = np.random.default_rng(0), np.maximum(np.arange(3_150) // 25 - 119, 0)
    chances = np.where(truth == truth[:, None], 10 / np.bincount(truth)[truth], 2e-4)
    found = fx.communities(symmetric(rng.random(chances.shape) < chances))
    assert (found.k, found.fits_well) == (7, True)
    assert ari(truth, found.labels) > 0.98


def test_two_triangles_joined_by_an_edge():
    assert fx.communities(nx.barbell_graph(3, 0)).labels.tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("size", [100, 5_000])
def test_followers_stay_with_their_hub(size):
    rng, truth = np.random.default_rng(0), np.arange(2 * size) % 2
    friends = 2 * rng.integers(size, size=(2, size)) + rng.integers(2, size=size)
    u, v = np.c_[[np.arange(2 * size), truth], friends, [0, 1]]
    assert ari(truth, fx.communities(from_pairs(2 * size, u, v)).labels) > 0.98


def test_a_long_ring_of_cliques():
    assert fx.communities(nx.ring_of_cliques(800, 5)).k == 800


@seeds
def test_separate_blobs_are_whole_and_one_is_no_group(seed):
    rng, truth = np.random.default_rng(seed), np.arange(750) % 3
    points = rng.normal(size=(750, 12))
    assert ari(truth, fx.communities(nearest(points + 20 * np.eye(12)[truth])).labels) == 1
    cloud = fx.communities(nearest(points))
    assert not cloud.detected
    assert "cloud" in str(cloud)


@pytest.mark.parametrize("size", [3, 5])
def test_random_teams_are_no_groups(size):
    teams = np.random.default_rng(0).integers(6_000, size=(5_000, size))
    first, second = np.triu_indices(size, 1)
    graph = from_pairs(6_000, teams[:, first].ravel(), teams[:, second].ravel())
    assert not fx.communities(graph).detected


def test_hubs_that_cannot_all_be_tied_are_not_a_group():
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(6):
        odds = 0.03 * rng.random(500) ** -1.1
        chances = 1 - 1 / (1 + np.outer(odds, odds))
        alarms += fx.communities(symmetric(rng.random((500, 500)) < chances)).detected
    assert not alarms


@pytest.mark.parametrize("k", [None, 4])
def test_groups_span_both_modes(k):
    rng, rows, columns = np.random.default_rng(0), np.arange(240) % 4, np.arange(120) % 4
    draws = rng.random((240, 120))
    graph = fx.read(1.0 * (draws < np.where(rows[:, None] == columns, 0.4, 0.02)), two_mode=True)
    assert ari(np.r_[rows, columns], fx.communities(graph, k).labels) > 0.98
    assert not fx.communities(fx.read(1.0 * (draws < 0.06), two_mode=True)).detected


@pytest.mark.parametrize("side", [9, 15, 30])
def test_a_lattice_is_cut_into_patches_and_no_model_is_claimed(side):
    graph = nx.grid_2d_graph(side, side)
    found = fx.communities(graph)
    assert found.structure == "assortative"
    assert not found.fits_well
    assert fx.metrics.modularity(graph, found) > 0.35


def test_roles_are_found_where_there_are_no_communities():
    rng, truth = np.random.default_rng(0), np.arange(120) % 3
    chances = np.array([[0.1, 0.8, 0.3], [0.8, 0.1, 0.7], [0.3, 0.7, 0.5]])[np.ix_(truth, truth)]
    found = fx.communities(symmetric(rng.random((120, 120)) < chances))
    assert (found.method, ari(truth, found.labels)) == ("blocks", 1)
    assert {candidate.method for candidate in found.candidates} == {"multilevel", "blocks"}


def test_the_order_of_named_nodes_changes_nothing():
    graph = nx.relabel_nodes(nx.random_geometric_graph(300, 0.1, seed=0), "n{}".format)
    reverse = nx.Graph()
    reverse.add_nodes_from(list(graph)[::-1])
    reverse.add_edges_from(graph.edges)
    first, second = fx.communities(graph), fx.communities(reverse)
    np.testing.assert_array_equal(first.levels, second.levels[:, ::-1])
    np.testing.assert_array_equal(first.confidence, second.confidence[::-1])


def test_threads_change_nothing_in_the_search():
    graph = nearest(np.random.default_rng(0).random((2_000, 2)))
    one, two = (fx.communities(graph, threads=count) for count in (1, 2))
    np.testing.assert_array_equal(one.labels, two.labels)


def test_a_conclusive_fit_ends_the_race():
    found = fx.communities(block_model(5_000, tau=2).graph)
    assert [candidate.method for candidate in found.candidates] == ["belief_propagation"]


def teams(n, k, seed):
    """As many teams of three as nodes. A fifth of the members come from any field."""
    rng = np.random.default_rng(seed)
    fields = np.where(
        rng.random((n, 3)) < 0.8, rng.integers(k, size=(n, 1)), rng.integers(k, size=(n, 3))
    )
    members = rng.integers(n // k, size=(n, 3)) * k + fields
    return from_pairs(n, members.ravel(), np.roll(members, 1, axis=1).ravel())


@pytest.mark.parametrize(("n", "k"), [(60_000, 1), (300_000, 2), (20_000, 10), (30_000, 14)])
def test_fields_are_counted_among_teams(n, k):
    assert fx.communities(teams(n, k, seed=3)).k == k


@seeds
@pytest.mark.parametrize(("size", "dimensions"), [(700, 2), (500, 3), (50, 10)])
def test_separate_blobs_stay_whole(size, dimensions, seed):
    truth = np.arange(3 * size) % 3
    points = np.random.default_rng(seed).normal(size=(3 * size, dimensions)) + 20 * truth[:, None]
    assert ari(truth, fx.communities(nearest(points, 20)).labels) == 1


@seeds
@pytest.mark.parametrize(("dimensions", "apart", "least"), [(2, 4.5, 0.85), (10, 3.2, 0.6)])
def test_blobs_that_touch_are_no_cloud(dimensions, apart, least, seed):
    truth = np.arange(1_000) % 2
    points = np.random.default_rng(seed).normal(size=(1_000, dimensions))
    points[:, 0] += apart * truth
    assert ari(truth, fx.communities(nearest(points)).labels) > least


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    ("k", "size", "inside", "between"), [(4, 32, 0.3, 0.07), (3, 150, 0.3, 0.19)]
)
def test_faint_groups_in_dense_graphs(k, size, inside, between, seed):
    truth, rng = np.arange(k * size) % k, np.random.default_rng(seed)
    chances = np.where(truth == truth[:, None], inside, between)
    assert ari(truth, fx.communities(symmetric(rng.random(chances.shape) < chances)).labels) > 0.7


@pytest.mark.parametrize("seed", range(4))
def test_small_groups_beside_a_large_random_one(seed):
    rng, sizes = np.random.default_rng(seed), np.array([8_000] + [40] * 10)
    truth = np.arange(11).repeat(sizes)
    u = rng.integers(len(truth), size=43_000)
    v = (sizes.cumsum() - sizes)[truth[u]] + rng.integers(sizes[truth[u]])
    v[:1_200] = rng.integers(len(truth), size=1_200)
    assert ari(truth, fx.communities(from_pairs(len(truth), u, v)).labels) > 0.95


@pytest.mark.parametrize("given", [False, True])
@pytest.mark.parametrize("k", [1, 2, 5])
def test_faint_groups_in_a_sparse_two_mode_graph(k, given):
    rng, rows = np.random.default_rng(k), np.arange(30_000) % 6_000
    home = rng.integers(3_000 // k, size=30_000) * k + rows % k
    columns = np.where(rng.random(30_000) < 0.48, rng.integers(3_000, size=30_000), home)
    matrix = sparse.csr_array((np.ones(30_000), (rows, columns))) > 0
    found = fx.communities(fx.read(matrix.astype(float), two_mode=True), k if given else None)
    assert (found.k, found.detected) == (k, k > 1)
    assert k == 1 or ari(np.arange(9_000) % k, found.labels) > 0.2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [(187, 373), (500, 700)])
def test_a_complete_two_mode_graph_has_only_its_sides(shape):
    graph = fx.read(sparse.csr_array(np.ones(shape)), two_mode=True)
    assert (fx.communities(graph).k, fx.communities(graph.adjacency).k) == (1, 2)
