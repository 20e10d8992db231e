import pickle

import networkx as nx
import numpy as np
import pytest
from support import mpiexec

import factions as fx
from factions.generate import block_model

EACH_FILE = """
import pickle, sys
import factions as fx
for path, k in zip(sys.argv[1::2], sys.argv[2::2]):
    if found := fx.distributed.communities(path, int(k) or None):
        with open(path + ".found", "wb") as file:
            pickle.dump(found, file)
"""


@pytest.mark.parametrize("ranks", [2, 4])
def test_ranks_find_what_one_process_finds(tmp_path, ranks):
    cases = [
        (*block_model(12_000, tau=3, cliques=[7] * 3), 0),
        (*block_model(3_000, 3, degree=10, tau=2, flipped=0.2, pareto=2.5), 3),
        (*block_model(3_000, 1), 0),
        (fx.read(nx.barbell_graph(12, 0)), np.arange(24) // 12, 0),
        (fx.read(nx.path_graph(2)), np.zeros(2, int), 0),  # Some ranks get no rows.
    ]
    arguments = []
    for number, (graph, _, k) in enumerate(cases):
        fx.write(graph, tmp_path / f"{number}.fxg")
        arguments += [tmp_path / f"{number}.fxg", k]
    alone = [fx.communities(graph, k or None) for graph, _, k in cases]
    job = mpiexec(ranks, "-c", EACH_FILE, *arguments)
    assert job.returncode == 0, job.stderr
    for number, (graph, truth, _) in enumerate(cases):
        found = pickle.loads((tmp_path / f"{number}.fxg.found").read_bytes())
        fx.verify(graph, found)
        assert (found.k, found.detected) == (alone[number].k, alone[number].detected)
        if found.detected:
            expected = fx.metrics.overlap(truth, alone[number].labels)
            assert fx.metrics.overlap(truth, found.labels) == pytest.approx(expected, abs=0.005)


def test_a_rank_that_fails_ends_the_job_with_its_error():
    script = """
from factions.distributed.run import MpiRun
with MpiRun() as run:
    if run.rank == 1:
        raise MemoryError("no room")
    run.total(1)
"""
    job = mpiexec(2, "-c", script)
    assert job.returncode != 0
    assert "Error on rank 1: MemoryError: no room" in job.stderr
