"""Community detection: accuracy against theory and labels, speed against SciPy and Leiden."""

from functools import partial
from operator import attrgetter

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.sparse.linalg import eigs

import factions as fx
from benchmarks import baselines
from benchmarks.blocks import corpus
from benchmarks.harness import Call, Input, Quality, Row, Target, data_file, to_igraph
from factions.generate import Planted, block_model, factor_series

OVERLAP = Quality("overlap", lambda data, found: fx.metrics.overlap(data.labels, found))
AMI = Quality("AMI", lambda data, found: fx.metrics.ami(data.labels, found))
MODULARITY = Quality(
    "modularity", lambda data, found: fx.metrics.modularity(data.graph.adjacency, found)
)
MATRIX = attrgetter("graph.adjacency")
LEIDEN = {"igraph Leiden": Call(baselines.leiden, lambda data: to_igraph(data.graph))}
NULL_RUNS = {1_000: 100, 10_000: 40, 100_000: 20}


def scipy_non_backtracking(adjacency):
    """The second eigenvector of the 2n x 2n form, at a loose tolerance that keeps its overlap."""
    n = adjacency.shape[0]
    back = sparse.diags_array(1 - adjacency.sum(axis=1))
    matrix = sparse.block_array([[adjacency, back], [sparse.eye_array(n), None]], format="csr")
    start = np.random.default_rng(0).standard_normal(2 * n)
    values, vectors = eigs(matrix, 2, which="LR", tol=1e-2, v0=start)
    return (vectors[:n, values.real.argmin()].real > 0).astype(int)


SCIPY = {
    "SciPy Bethe Hessian": Call(baselines.bethe_hessian, MATRIX),
    "SciPy non-backtracking": Call(scipy_non_backtracking, MATRIX),
}


def detect(k=None):
    return Call(partial(fx.communities, k=k), MATRIX, note=lambda found: f"k = {found.k}")


def described(model):
    return ", ".join(f"{name} {value}" for name, value in model.items())


def planted(n, **model):
    return Input(f"{n:,} nodes, {described(model)}", partial(block_model, n, seed=2027, **model))


def labelled(name):
    def load():
        graph = fx.read(data_file(f"{name}.tsv.gz"))
        lines = data_file(f"{name}.labels.tsv").read_text().splitlines()
        labels = dict(line.split("\t") for line in lines)
        return Planted(
            graph, np.unique([labels.get(n, "") for n in graph.nodes], return_inverse=True)[1]
        )

    return Input(name, load)


def calibration_error(data, found):
    """The worst gap between confidence and the rate of being right, over tenths of the nodes."""
    grouped = found.labels >= 0
    labels, truth = found.labels[grouped], data.labels[grouped]
    table = np.zeros((found.k, truth.max() + 1))
    np.add.at(table, (labels, truth), 1)
    gaps = (linear_sum_assignment(-table)[1][labels] == truth) - found.confidence[grouped]
    tenths = np.array_split(np.argsort(found.confidence[grouped]), 10)
    return max(abs(gaps[tenth].mean()) for tenth in tenths)


def speed_rows():
    for tau, best in ((1.2, 0.372), (2, 0.788)):
        yield Row(
            "k=2", planted(10**6, tau=tau), detect(2), {}, OVERLAP, Target(at_least=best - 0.01)
        )
    million = planted(10**6, tau=1.5)
    yield Row("k=2", million, detect(2), SCIPY, OVERLAP, Target(speedup=5, at_least=0.584))
    yield Row("defaults", million, detect(), LEIDEN, OVERLAP, Target(speedup=3, at_least=0.584))
    yield Row("defaults", planted(10**6, tau=0), detect(), LEIDEN, target=Target(speedup=3))
    converged = Call(partial(baselines.leiden, iterations=-1), lambda data: to_igraph(data.graph))
    peers = {"igraph Leiden, to convergence": converged}
    yield Row("defaults", labelled("com_dblp"), detect(), peers, MODULARITY, Target(speedup=2))


def planted_rows():
    for attainable, model in [
        (0.595, {"tau": 1.5, "disassortative": True}),
        (0.611, {"tau": 1.5, "pareto": 2.5}),
        (0.672, {"k": 3, "degree": 6, "tau": 1.6}),
        (0.836, {"k": 5, "degree": 10, "tau": 2}),
        (0.596, {"tau": 0, "flipped": 0.1464}),
        (0.706, {"degree": 5, "tau": 0, "flipped": 0.2}),
        (0.698, {"k": 5, "degree": 10, "tau": 0, "flipped": 0.1}),
        (0.414, {"degree": 5, "tau": 0.7, "flipped": 0.31}),
    ]:
        graph, error = planted(50_000, **model), Quality("error", calibration_error, False)
        yield Row("defaults", graph, detect(), {}, OVERLAP, Target(at_least=attainable - 0.03))
        yield Row("calibration", graph, detect(), {}, error, Target(at_most=0.03))
    count = Quality("k", lambda _, found: found.k)
    yield Row(
        "defaults", planted(200_000, tau=1.2), detect(), {}, count, Target(at_least=2, at_most=2)
    )
    yield Row("defaults", planted(50_000, k=300, degree=10, tau=3), detect(), LEIDEN, AMI)


def null_rows():
    def row(name, make, runs):
        source = Input(name, lambda: [make(seed=seed).graph for seed in range(100, 100 + runs)])
        share = Quality("share with k = 1", lambda _, found: np.mean([one.k == 1 for one in found]))
        job = f"noise, {runs} runs"
        return Row(
            job,
            source,
            lambda graphs: list(map(fx.communities, graphs)),
            {},
            share,
            Target(at_least=0.95),
        )

    extras = [{}, {"pareto": 2.5}, {"flipped": 0.5}, {"cliques": [6] * 5}]
    models = [{"degree": degree, "tau": 0, **extra} for degree in (3, 10) for extra in extras]
    for n, runs in NULL_RUNS.items():
        for model in [*models, {"degree": 3, "tau": 0.8}]:
            yield row(f"{n:,} nodes, {described(model)}", partial(block_model, n, **model), runs)
    for n, observations in ((50, 500), (500, 1_000), (500, 100)):
        make = partial(factor_series, n, observations=observations, market=0, sector=0)
        yield row(f"{n} independent series, {observations:,} observations", make, 40)


def ego_graphs():
    """400 nodes' neighbourhoods, of 20 to 200 nodes, from four graphs of the corpus."""
    graphs, rng = [], np.random.default_rng(2027)
    for name in ("fb100_hopkins", "blogcatalog", "amazon_computers", "coauthor_physics"):
        matrix = corpus(name).make().adjacency
        degrees = np.diff(matrix.indptr)
        for ego in rng.choice(np.flatnonzero((degrees >= 19) & (degrees < 200)), 100, False):
            nodes = np.union1d(matrix[[ego]].indices, ego)
            graphs.append(fx.read(matrix[nodes][:, nodes]))
    return graphs


def small_rows():
    leiden = Call(
        lambda graphs: [graph.community_leiden("modularity", n_iterations=-1) for graph in graphs],
        lambda graphs: list(map(to_igraph, graphs)),
    )
    yield Row(
        "defaults",
        Input("400 ego graphs", ego_graphs),
        lambda graphs: list(map(fx.communities, graphs)),
        {"igraph Leiden, to convergence": leiden},
        target=Target(speedup=0.33),
    )


def known_rows():
    def call(data):
        return fx.communities(data.graph, known=dict(list(enumerate(data.labels))[::10]))

    yield Row("10% known", planted(100_000, tau=0.9), call, {}, OVERLAP, Target(at_least=0.3))


def real_rows():
    """The default call on real graphs is in `python -m benchmarks.corpus`."""
    counts = {"polbooks": 3, "polblogs": 2, "email_eu_core": 42, "cora": 7, "pubmed": 3}
    for name, k in counts.items():
        yield Row(f"k={k}", labelled(name), detect(k), {}, AMI)
    for name, least in (("karate", 0.94), ("polblogs", 0.9), ("adjnoun", 0.6)):
        yield Row("k=2", labelled(name), detect(2), {}, OVERLAP, Target(at_least=least))


ROWS = [*speed_rows(), *planted_rows(), *real_rows(), *small_rows(), *known_rows(), *null_rows()]
