"""The multilevel search and the score, against slow and obvious twins."""

import math
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import random_matrix

import factions as fx
from factions.analyses.communities.merging import merged_down, renumbered, shared_parts
from factions.analyses.communities.score import agreements, naming_cost, scores
from factions.analyses.communities.search import Modularity, move_nodes, search, search_each
from factions.analyses.communities.texture import closure, seam

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)


def problem_of(seed, kind, n=24):
    rng = np.random.default_rng(seed)
    matrix = random_matrix(rng, n, 0.4, signed=kind == "signed")
    graph = fx.read(matrix[:10], two_mode=True) if kind == "two-mode" else fx.read(matrix)
    return Modularity.of(graph, graph.weights), rng


def surplus(problem):
    table = problem.graph.adjacency.toarray() - problem.volumes @ problem.null @ problem.volumes.T
    np.fill_diagonal(table, 0)
    return table


KINDS = st.sampled_from(["plain", "signed", "two-mode"])


@quick
@given(st.integers(0, 10**6), KINDS, st.sampled_from([0.3, 1, 2.5]))
def test_moves_and_contraction_only_ever_gain(seed, kind, resolution):
    problem, rng = problem_of(seed, kind)
    problem = problem.at(resolution)
    table, start = surplus(problem), renumbered(rng.integers(5, size=problem.graph.n_nodes))

    def value(labels):
        return table[labels == labels[:, None]].sum()

    assert value(move_nodes(problem, rng, start)[0]) >= value(start) - 1e-9
    assert value(search(problem, rng)) >= 0
    members = np.eye(start.max() + 1)[start]
    between = members.T @ table @ members
    np.fill_diagonal(between, 0)
    np.testing.assert_allclose(surplus(problem.contracted(start)), between, atol=1e-9)


@quick
@given(st.integers(0, 10**6), KINDS)
def test_the_null_model_expects_each_node_its_strength(seed, kind):
    problem, _ = problem_of(seed, kind)
    expected = problem.volumes @ problem.null @ problem.volumes.T
    np.testing.assert_allclose(expected.sum(axis=1), problem.graph.adjacency.sum(axis=1), atol=1e-9)


def test_nodes_of_infinite_inertia_stay_apart():
    problem, rng = problem_of(0, "plain")
    problem.inertia[:4] = np.inf
    assert len(set(search(problem.at(0.01), rng)[:4])) == 4


@quick
@given(st.integers(0, 10**6), KINDS, st.integers(12, 60))
def test_a_search_in_one_call_makes_the_moves_of_one_in_steps(seed, kind, n):
    problem, resolutions = problem_of(seed, kind, n)[0], np.array([2.5, 1, 0.3, 0.1])
    at_once = search_each(problem, resolutions, np.random.default_rng(seed))
    with mock.patch("factions.analyses.communities.search.ENTRIES_AT_ONCE", 0):
        in_steps = search_each(problem, resolutions, np.random.default_rng(seed))
    np.testing.assert_array_equal(at_once, in_steps)


@quick
@given(st.integers(0, 10**6))
def test_shared_parts_hold_the_nodes_that_no_row_parts(seed):
    rows = np.random.default_rng(seed).integers(3, size=(3, 40))
    parts = shared_parts(*rows)
    assert ((parts == parts[:, None]) == (rows[:, None] == rows[..., None]).all(axis=0)).all()
    assert set(parts) == set(range(parts.max() + 1))


def test_each_row_has_its_own_resolution_down_to_one_group():
    graph, truth = fx.generate.block_model(200, 4, degree=20, tau=14)
    problem = Modularity.of(graph, graph.weights)
    resolutions = np.array([30, 1, 0.01, 0.001])
    high, usual, low = search_each(problem, resolutions, np.random.default_rng(0))
    assert (low.max(), fx.metrics.ari(truth, usual)) == (0, 1)
    assert high.max() > 100


@quick
@given(st.integers(0, 10**6), st.integers(1, 12))
def test_merging_gives_exactly_k_unions_of_the_groups(seed, k):
    problem, rng = problem_of(seed, "signed")
    start = rng.permutation(24) // 2
    merged = merged_down(problem, start, k)
    assert len(set(merged)) == k
    assert len(set(zip(start, merged, strict=True))) == 12


def test_the_evidence_is_the_poisson_log_likelihood_over_the_noise():
    graph, truth = fx.generate.block_model(300, 3, degree=12, tau=7)
    matrix, degrees = graph.adjacency.toarray(), graph.degrees
    due = np.outer(degrees, degrees) * (1 - np.eye(300))
    due *= matrix.sum() / due.sum()
    same = truth == truth[:, None]
    cells = [(matrix[pairs].sum(), due[pairs].sum()) for pairs in (same, ~same)]
    gain = sum(seen * math.log(seen / wanted) for seen, wanted in cells) / 2
    noise = 1 - np.vdot(matrix, due) ** 2 / (np.vdot(due, due) * matrix.sum())
    shares = np.bincount(truth) / 300
    wanted = gain / noise - naming_cost(300, 3, -shares @ np.log(shares))
    found = scores(Modularity.of(graph, graph.weights), truth[None])
    assert found.evidence[0] == pytest.approx(wanted, rel=0.01)


@quick
@given(st.integers(0, 10**6))
def test_agreements_are_adjusted_rand_indices(seed):
    rows = np.random.default_rng(seed).integers([[2], [3], [9]], size=(3, 40), dtype=np.int32)
    slow = [[fx.metrics.ari(first, second) for first in rows] for second in rows]
    np.testing.assert_allclose(agreements(rows), slow, atol=1e-9)


def test_closure_and_seam_at_their_extremes():
    cliques = np.kron(np.eye(2), 1 - np.eye(12))
    assert closure(fx.read(cliques)) == 1
    assert closure(fx.read(np.kron(1 - np.eye(2), np.ones((9, 9))))) == 0
    cliques[0, 12] = cliques[12, 0] = 1
    assert seam(fx.read(cliques), np.arange(24) // 12).ratio == 0
    assert seam(fx.read(1 - np.eye(24)), np.arange(24) // 12).ratio == pytest.approx(1)
