import json
import pickle

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from support import mpiexec

import factions as fx
from factions.generate import balanced_parts

EACH_FILE = """
import json, pickle, sys
import factions as fx
for path, options in json.loads(sys.argv[1]):
    if found := fx.distributed.cheeger(path, **options):
        with open(path + ".found", "wb") as file:
            pickle.dump(found, file)
"""


def share_right(truth, result):
    table = np.zeros((result.k + 1, result.k, 3))
    np.add.at(table, (result.labels, truth.labels, result.sides * truth.sides), 1)
    return table[:-1].max(axis=(1, 2)).sum() / len(truth.labels)


@pytest.mark.parametrize("ranks", [2, 4])
def test_ranks_find_what_one_process_finds(tmp_path, ranks):
    truth, small = balanced_parts(10_000, 5), balanced_parts(900, 3).graph
    crumbs = [np.zeros((2, 2)), [[0, -1], [-1, 0]], small.adjacency, [[0, 1], [1, 0]]]
    cases = [
        (truth.graph, {"k": 5}),
        (fx.negate(small), {"k": None, "antibalanced": True, "measure": "unit"}),
        (fx.read(sparse.block_diag(crumbs)), {"k": 3}),
        (fx.read(sparse.block_diag(crumbs)), {"k": 3, "min_size": 100}),
        (fx.read(nx.star_graph(600)), {"k": 1}),
        (fx.read(nx.path_graph(2)), {"k": 2}),  # Some ranks get no rows.
        (fx.read(np.zeros((3, 3))), {"k": 1}),
    ]
    jobs = [(str(tmp_path / f"{number}.fxg"), case[1]) for number, case in enumerate(cases)]
    for (graph, _), (path, _) in zip(cases, jobs, strict=True):
        fx.write(graph, path)
    alone = [fx.cheeger(graph, time_limit=None, **options) for graph, options in cases]
    job = mpiexec(ranks, "-c", EACH_FILE, json.dumps(jobs))
    assert job.returncode == 0, job.stderr
    found = [pickle.loads((tmp_path / f"{i}.fxg.found").read_bytes()) for i in range(len(cases))]
    for (graph, _), shared, single in zip(cases, found, alone, strict=True):
        fx.verify(graph, shared)
        assert shared.k == single.k
        assert shared.upper == pytest.approx(single.upper, rel=0.03)
        assert shared.eigenvalues == pytest.approx(single.eigenvalues, abs=1e-4)
        assert (shared.largest_component is None) == (single.largest_component is None)
    assert share_right(truth, found[0]) == pytest.approx(share_right(truth, alone[0]), abs=0.005)
