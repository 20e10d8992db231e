"""Ranks find what one process finds, and none holds all the edges."""

import json
import pickle
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from support import mpiexec

import factions as fx
from factions.generate import block_model

# Small graphs stay shared through several contractions, and repeats are few.
EACH_FILE = """
import json, pickle, sys
import factions as fx
from factions.analyses.communities import confidence, levels
from factions.analyses.communities.propose import multilevel
from factions.distributed import messages, shared_graph

shared_graph.TINY, multilevel.SMALL_EDGES, levels.FINER = 300, 0, levels.FINER[5:6]
confidence.REPEATS = confidence.FEWEST_REPEATS = 1
joined, lengths = messages.Messages.joined, []

def watched(self, own, everywhere):
    whole, bounds = joined(self, own, everywhere)
    lengths.append(len(whole) * (whole.dtype.kind == "i"))
    return whole, bounds

messages.Messages.joined = watched
for path, options in json.loads(sys.argv[1]):
    lengths.clear()
    try:
        found = fx.distributed.communities(path, **options)
    except fx.InputError as error:
        found = str(error)
    if messages.mpi().COMM_WORLD.rank == 0:
        with open(path + ".found", "wb") as file:
            pickle.dump((found, fx.communities(path, **options), max(lengths)), file)
"""


def on_ranks(ranks, cases, folder):
    """For each case: the graph, the ranks' result, one process's, and the most numbers gathered."""
    graphs = {name: fx.read(source) for name, (source, _) in cases.items()}
    jobs = [(str(folder / f"{name}.fxg"), options) for name, (_, options) in cases.items()]
    for graph, (path, _) in zip(graphs.values(), jobs, strict=True):
        fx.write(graph, path)
    job = mpiexec(ranks, "-m", "mpi4py", "-c", EACH_FILE, json.dumps(jobs))
    assert job.returncode == 0, job.stderr
    found = (pickle.loads(Path(f"{path}.found").read_bytes()) for path, _ in jobs)
    return {name: (graph, *next(found)) for name, graph in graphs.items()}


def neighbours(n, seed):
    """Points in clumps, tied to those nearby: groups at every scale, and no block model."""
    rng = np.random.default_rng(seed)
    points = rng.random((12, 2))[rng.integers(12, size=n)] + rng.normal(0, 0.04, (n, 2))
    near = np.linalg.norm(points - points[:, None], axis=2) < 0.07
    return np.triu(near & (rng.random((n, n)) < 0.6), 1).astype(float)


def roles(seed):
    """Arcs round a cycle of three roles, which only their direction shows."""
    rng, role = np.random.default_rng(seed), np.arange(300) % 3
    chances = np.array([0.05, 0.1, 0])[(role - role[:, None]) % 3]
    return (rng.random((300, 300)) < chances) * (1 - np.eye(300))


def real_cases():
    rng, upper = np.random.default_rng(0), neighbours(500, 0)
    plain, weighted = upper + upper.T, upper * rng.geometric(0.3, upper.shape)
    signed = upper - np.triu((upper == 0) & (rng.random(upper.shape) < 0.01), 1)
    other, shuffled = neighbours(200, 1), nx.Graph()
    shuffled.add_edges_from(rng.permutation(np.argwhere(upper)).astype(str).tolist())
    parts = [plain, np.zeros((2, 2)), other + other.T, 1 - np.eye(9)]
    return {
        "weighted": (weighted + weighted.T, {"min_size": 40}),
        "signed": (signed + signed.T, {}),
        "two_mode": (fx.read(plain[:250] + np.eye(250, 500), two_mode=True), {"k": 3}),
        "components": (sparse.block_diag(parts), {"seed": 3}),
        "unordered": (shuffled, {}),
        "roles": (fx.read(roles(0), directed=True), {}),
        "planted": (block_model(1_200, 20, degree=30, tau=6).graph, {}),
    }


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    return on_ranks(3, real_cases(), tmp_path_factory.mktemp("real"))


@pytest.mark.parametrize(
    "name", ["weighted", "signed", "two_mode", "components", "unordered", "roles", "planted"]
)
def test_ranks_give_the_labels_of_one_process(real, name):
    graph, found, alone, gathered = real[name]
    fx.verify(graph, found)
    assert found.method == alone.method == ("blocks" if name == "roles" else "multilevel")
    assert found.k > 1
    assert np.array_equal(found.nodes, alone.nodes)
    assert np.array_equal(found.labels, alone.labels)
    assert np.array_equal(found.levels, alone.levels)
    assert found.confidence == pytest.approx(alone.confidence, abs=1e-4)
    assert found.evidence == pytest.approx(alone.evidence)
    assert gathered < 2 * graph.n_edges


def test_faint_groups_keep_their_overlap_and_correlations_are_refused(tmp_path):
    planted = {
        "cliques": (block_model(12_000, tau=3, cliques=[7] * 3), None),
        "signed": (block_model(3_000, 3, degree=10, tau=2, flipped=0.2, pareto=2.5), 3),
        "nothing": (block_model(3_000, 1), None),
        "tiny": ((nx.barbell_graph(12, 0), np.arange(24) // 12), None),
        "empty ranks": ((nx.path_graph(2), np.zeros(2, int)), None),
    }
    cases = {name: (source, {"k": k}) for name, ((source, _), k) in planted.items()}
    series = np.random.default_rng(0).normal(size=(40, 200))
    results = on_ranks(4, cases | {"matrix": (np.corrcoef(series) - np.eye(40), {})}, tmp_path)
    assert "whole matrix; use one process" in results["matrix"][1]
    for name, ((_, truth), _) in planted.items():
        graph, found, alone, _ = results[name]
        fx.verify(graph, found)
        assert (found.k, found.detected) == (alone.k, alone.detected), name
        if found.detected:
            expected = fx.metrics.overlap(truth, alone.labels)
            assert fx.metrics.overlap(truth, found.labels) == pytest.approx(expected, abs=0.005)
