import math

import numpy as np
import pytest

import factions as fx
from factions import theory


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ({"a": 5, "b": 1}, 16 / 12),
        ({"a": 1, "b": 5}, 16 / 12),
        ({"a": 4, "b": 0}, 2),
        ({"a": 0, "b": 0}, 0),
        ({"k": 4, "a": 20, "b": 4}, 16**2 / (4 * (20 + 3 * 4))),
        ({"k": 1}, 0),
        ({"sizes": [1, 2, 5], "tau": 0.7}, 0.7),
        ({"mean_degrees": [[4, 2], [2, 1]]}, 0),
        ({"mean_degrees": [[5, 2], [2, 2]]}, 1 / 6),
        ({"tau": 1.5, "pareto": 2.5}, 1.5 * 1.8),
        ({"tau": 0.1, "pareto": 2}, math.inf),
        ({"tau": 0, "pareto": 2}, 0),
        ({"tau": 0, "degree": 5, "flipped": 0.2}, 5 * 0.6**2),
        ({"tau": 0, "degree": 5, "flipped": 0}, 5),
        ({"tau": 0.7, "flipped": 0.5}, 0.7),
        (
            {"a": 6, "b": 2, "weights": {1: (0.25, 0.5), 3: (0.75, 0.5)}},
            (1.5 - 1) ** 2 / (2 * 2.5) + (4.5 - 1) ** 2 / (2 * 5.5),
        ),
    ],
)
def test_tau_equals_its_closed_forms(model, expected):
    assert theory.tau(**model) == pytest.approx(expected)


def test_dropping_the_droppable_share_reaches_the_threshold():
    kept = 1 - theory.droppable_share(a=9, b=1, flipped=0.3)
    assert theory.tau(a=9 * kept, b=kept, flipped=0.3) == pytest.approx(1)
    assert theory.droppable_share(tau=0.8) == 0


def test_martingales_have_unit_mean_and_the_limiting_variance():
    size, imbalance = theory.martingales(2, depth=16, trees=40_000)
    assert size.mean(axis=0) == pytest.approx(1, abs=0.015)
    assert imbalance.mean(axis=0) == pytest.approx(1, abs=0.02)
    assert size[:, -1].var() == pytest.approx(1 / (3 - 1), rel=0.05)
    assert imbalance[:, -1].var() == pytest.approx(1 / (2 - 1), rel=0.05)
    step = imbalance[:, 4] - imbalance[:, 3]
    assert abs(np.corrcoef(step, imbalance[:, 3])[0, 1]) < 0.02


@pytest.mark.parametrize("threshold", [0, 0.5, -1])
def test_predicted_overlap_equals_sampled_trees(threshold):
    limit = theory.martingales(1.8, 4, depth=14, trees=60_000).imbalance[:, -1]
    x = threshold * math.sqrt(np.mean(limit**2))
    sampled = np.mean(limit >= x) - np.mean(-limit >= x)
    assert theory.predicted_overlap(1.8, 4, threshold=threshold) == pytest.approx(sampled, abs=0.01)


@pytest.mark.parametrize(
    ("tau", "paths", "best"),
    [(0.9, 0, 0), (1.2, 0.344, 0.372), (1.5, 0.546, 0.594), (2, 0.747, 0.788)],
)
def test_known_overlaps_at_degree_three(tau, paths, best):
    assert theory.predicted_overlap(tau) == pytest.approx(paths, abs=0.003)
    assert theory.best_overlap(tau=tau, population=20_000) == pytest.approx(best, abs=0.008)


def test_noiseless_groups_are_known_on_the_giant_component():
    giant = 0.9405  # The root of g = 1 - exp(-3 g).
    assert theory.predicted_overlap(3) == pytest.approx(giant, abs=1e-3)
    found = theory.best_overlap(tau=0, flipped=0, population=3000)
    assert found == pytest.approx(giant, abs=0.005)


@pytest.mark.parametrize(
    ("model", "on_a_graph"),
    [
        ({"pareto": 2.5}, 0.611),
        ({"k": 3, "degree": 6, "tau": 1.6}, 0.672),
        ({"degree": 5, "tau": 0.7, "flipped": 0.31}, 0.414),
        ({"sizes": [3, 1], "tau": 0}, 0.5),
    ],
)
def test_best_overlap_of_other_models(model, on_a_graph):
    assert theory.best_overlap(population=10_000, **model) == pytest.approx(on_a_graph, abs=0.02)


@pytest.mark.parametrize(
    "call",
    [
        lambda: theory.tau(a=5),
        lambda: theory.tau(a=-1, b=1),
        lambda: theory.predicted_overlap(4, 3),
        lambda: theory.martingales(depth=100),
        lambda: theory.martingales(0),
        lambda: theory.best_overlap(k=1),
        lambda: theory.best_overlap(population=10**10),
    ],
)
def test_bad_models_are_refused(call):
    with pytest.raises(fx.InputError):
        call()
