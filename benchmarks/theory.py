"""The path and distance matrices, and the generators."""

from functools import partial
from operator import attrgetter

import numpy as np

import factions as fx
from benchmarks import baselines
from benchmarks.harness import Call, Input, Quality, Row, Target

OVERLAP = Quality("overlap", lambda data, found: fx.metrics.overlap(data.labels, found))
HESSIAN = {"SciPy Bethe Hessian": Call(baselines.bethe_hessian, attrgetter("graph.adjacency"))}


def planted(n, tau):
    return Input(f"{n:,} nodes, tau {tau}", partial(fx.generate.block_model, n, tau=tau))


def detect(method, length=None):
    run = partial(fx.communities, k=2, method=method, length=length)
    return Call(run, attrgetter("graph"), note=lambda result: f"length {result.length}")


def long_path_row(tau):
    predicted = round(fx.theory.predicted_overlap(tau), 3)
    return Row(
        "paths, length 12",
        Input(
            f"five graphs of 200,000 nodes, tau {tau}",
            lambda: [fx.generate.block_model(200_000, tau=tau, seed=seed) for seed in range(5)],
        ),
        lambda five: [detect("paths", 12).run(data.graph) for data in five],
        quality=Quality("mean overlap", lambda *both: np.mean(list(map(OVERLAP.score, *both)))),
        target=Target(at_least=predicted - 0.02, at_most=predicted + 0.02),
    )


def igraph_block_model(n):
    import igraph

    return igraph.Graph.SBM([[5 / n, 1 / n], [1 / n, 5 / n]], [n // 2, n // 2]).ecount()


def generator_row(n, peers):
    return Row(
        "generate.block_model",
        Input(f"{n:,} nodes, degree 3", lambda: n),
        lambda n: fx.generate.block_model(n, a=5, b=1).graph.n_edges,
        peers,
        Quality("edges", lambda _, edges: edges),
    )


million, faint = planted(1_000_000, 1.5), planted(200_000, 1.2)
ROWS = [
    Row(
        "paths, length 10",
        million,
        detect("paths", 10),
        HESSIAN,
        OVERLAP,
        Target(speedup=0.5, at_least=0.52, megabytes=2000),
    ),
    Row(
        "building the path operator, length 10",
        million,
        lambda data: fx.operators.self_avoiding(data.graph, 10),
        target=Target(seconds=1),
    ),
    Row("paths, length 12", million, detect("paths", 12), quality=OVERLAP),
    Row("distance", million, detect("distance"), quality=OVERLAP),
    Row("paths", faint, detect("paths"), HESSIAN, OVERLAP, Target(at_least=0.27)),
    Row("distance", faint, detect("distance"), quality=OVERLAP),
    *map(long_path_row, (1.5, 2)),
    generator_row(1_000_000, {"igraph SBM": igraph_block_model}),
    generator_row(10_000_000, {}),
]
