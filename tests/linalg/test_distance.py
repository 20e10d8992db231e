import re

import networkx as nx
import numpy as np
import pytest
from support import random_matrix

import factions as fx
from factions.io import as_graph
from factions.linalg import distance
from factions.linalg.distance import Distance
from factions.linalg.paths import SelfAvoiding
from factions.runtime.run import Run

RUN = Run(threads=1)


def by_powers(matrix, length):
    """Between nodes at distance l, every walk of l edges is a shortest path."""
    edges = (matrix != 0).astype(float)
    nearer = np.linalg.matrix_power(edges + np.eye(len(edges)), length - 1) > 0
    total, count = (np.linalg.matrix_power(m, length) for m in (matrix, edges))
    return np.where(nearer, 0, total / np.maximum(count, 1))


@pytest.mark.parametrize(("signed", "weighted"), [(0, 0), (1, 0), (1, 1)])
def test_equals_the_definition_by_both_routes(signed, weighted):
    rng, routes = np.random.default_rng(0), set()
    for _ in range(60):
        n = rng.integers(1, 120)
        matrix = random_matrix(rng, n, rng.choice([2, 3, 20]) / n, signed=signed, weighted=weighted)
        for length in range(1, 7):
            operator = Distance(as_graph(matrix), length, RUN)
            np.testing.assert_allclose(operator.dense(RUN), by_powers(matrix, length), atol=1e-10)
            routes.add((length, operator._from_walks))
    assert {(3, True), (3, False)} <= routes


def test_rows_made_in_many_batches_on_threads(monkeypatch):
    monkeypatch.setattr(distance, "STEPS_PER_CALL", 5000.0)
    graph = fx.generate.block_model(600, flipped=0.2, cliques=[4]).graph
    with Run(threads=3) as run:
        for length in (5, 9):
            found = Distance(graph, length, run).apply(np.eye(600, dtype=np.float32), run)
            np.testing.assert_allclose(
                found, by_powers(graph.adjacency.toarray(), length), atol=1e-5
            )


def test_equals_the_path_matrix_on_a_tree():
    tree = as_graph(nx.to_numpy_array(nx.random_labeled_tree(60, seed=0)))
    assert (Distance(tree, 4, RUN).dense(RUN) == SelfAvoiding(tree, 4, RUN).dense(RUN)).all()


def test_a_refusal_names_a_length_that_works(monkeypatch):
    monkeypatch.setattr(distance, "CHEAP", distance.Budget(1e7, 1e6))
    graph = fx.generate.block_model(50_000).graph
    with pytest.raises(fx.InputError, match="use length") as refusal:
        Distance(graph, 11, RUN)
    works = int(re.search(r"use length (\d+)", str(refusal.value))[1])
    assert Distance(graph, works, RUN).length == Distance(graph, None, RUN).length == 4


def test_a_hub_does_not_cost_its_square():
    star = as_graph(nx.to_scipy_sparse_array(nx.star_graph(100_000)))
    assert Distance(star, None, RUN).length == 1
    with pytest.raises(fx.InputError, match="use length 1"):
        Distance(star, 2, RUN)


def test_rows_that_the_sample_missed_cannot_pass_the_limit(monkeypatch):
    monkeypatch.setattr(distance, "SAMPLED_ROWS", 1)
    monkeypatch.setattr(distance, "LIMIT", distance.Budget(1e9, 1000))
    monkeypatch.setattr(distance, "CHEAP", distance.Budget(1e9, 1000))
    graph = nx.disjoint_union(nx.star_graph(100), nx.empty_graph(5000))
    with pytest.raises(fx.InputError, match="use length 1"):
        Distance(as_graph(nx.to_scipy_sparse_array(graph)), 2, RUN)
