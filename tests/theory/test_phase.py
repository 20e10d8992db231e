from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import factions as fx
from factions import theory


def diagram(executor=None):
    methods = {"ours": "auto", "by order": lambda graph: np.arange(graph.n_nodes) % 2}
    return theory.phase_diagram([0.3, 2.5], methods, n=3000, repeats=2, executor=executor)


def test_overlap_rises_past_the_threshold():
    taus, overlaps = diagram()
    assert taus.tolist() == [0.3, 2.5]
    assert overlaps["ours"].shape == (2, 2)
    assert max(overlaps["ours"][0].max(), overlaps["by order"].max()) < 0.1
    assert overlaps["ours"][1].min() > 0.8
    assert len(set(overlaps["ours"][1])) == 2


def test_threads_give_the_same_diagram():
    with ThreadPoolExecutor(2) as executor:
        np.testing.assert_equal(diagram(executor).overlaps, diagram().overlaps)


def test_dask_gives_the_same_diagram(monkeypatch):
    distributed = pytest.importorskip("distributed")
    # Dask learns its own address by opening a socket towards a public host. Stay on loopback.
    monkeypatch.setattr("distributed.utils._get_ip", lambda *_, **__: "127.0.0.1")
    local = {"protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.Client(n_workers=1, processes=False, **local) as client:
        np.testing.assert_equal(diagram(client.get_executor()).overlaps, diagram().overlaps)


def test_an_impossible_tau_is_refused_before_any_run():
    with pytest.raises(fx.InputError, match="at most 3"):
        theory.phase_diagram([1, 4], n=10**9)
