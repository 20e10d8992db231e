import networkx as nx
import numpy as np
import pytest

from factions.linalg.dense import lowest_pairs

GRAPHS = {
    "random": nx.gnp_random_graph(60, 0.1, seed=0),
    "complete": nx.complete_graph(60),
    "star": nx.star_graph(59),
    "squares": nx.disjoint_union_all([nx.cycle_graph(4)] * 15),
}


@pytest.mark.parametrize("count", [1, 5, 30, 60])
@pytest.mark.parametrize("name", GRAPHS)
def test_the_lowest_pairs_match_a_full_solve_even_among_ties(name, count):
    matrix = nx.to_numpy_array(GRAPHS[name])
    values, vectors = lowest_pairs(matrix, count)
    np.testing.assert_allclose(values, np.linalg.eigvalsh(matrix)[:count], atol=1e-10)
    np.testing.assert_allclose(matrix @ vectors, vectors * values, atol=1e-10)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(count), atol=1e-10)
