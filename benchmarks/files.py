"""Reading files and matrices, and how quickly the command line starts."""

import atexit
import shutil
import tempfile
from pathlib import Path

import numpy as np

import factions as fx
from benchmarks.harness import Input, Quality, Row, Target, data_file
from benchmarks.measure import command
from factions.io import as_graph


def scratch_file(name):
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    return Path(folder, name)


def edge_list(lines, prefix):
    import polars as pl

    path = scratch_file("edges.txt")
    ends = pl.DataFrame(np.random.default_rng(0).integers(0, lines // 10, (lines, 2)), orient="row")
    ids = ends.select((prefix + pl.all().cast(pl.String)).name.keep())
    ids.write_csv(path, separator=" ", include_header=False)
    return path


def graph_file(nodes):
    path = scratch_file("graph.fxg")
    fx.write(fx.generate.block_model(nodes).graph, path)
    return path


def read_ncol(path):
    import igraph

    return igraph.Graph.Read_Ncol(str(path), directed=False).vcount()


def import_scipy(_):
    return command("python", "-c", "import scipy.sparse.linalg")


def scipy_symmetry_test(matrix):
    return (matrix != matrix.T).nnz == 0


karate = Input("karate", lambda: data_file("karate.tsv.gz"))
start_up = {"import scipy.sparse.linalg": import_scipy}

ROWS = [
    *(
        Row(
            "read",
            Input(f"10,000,000 lines, {kind} ids", lambda prefix=prefix: edge_list(10**7, prefix)),
            ours=lambda path: fx.read(path).n_nodes,
            peers={"igraph Read_Ncol": read_ncol},
            quality=Quality("nodes", lambda _, nodes: nodes),
            target=Target(speedup=3, behind=0),
        )
        for kind, prefix in (("integer", ""), ("text", "user_"))
    ),
    Row(
        "read, every checksum tested",
        Input("graph file, 15,000,000 edges", lambda: graph_file(10**7)),
        ours=fx.read,
    ),
    *(
        Row(
            "check a CSR matrix",
            Input(f"{n:,} nodes, degree 3", lambda n=n: fx.generate.block_model(n).graph.adjacency),
            ours=as_graph,
            peers={"SciPy symmetry test": scipy_symmetry_test},
            target=Target(seconds=seconds),
        )
        for n, seconds in ((100, 1e-4), (10**6, 0.015))
    ),
    Row(
        "factions --help",
        karate,
        ours=lambda _: command("factions", "--help"),
        peers=start_up,
        target=Target(speedup=1),
    ),
    Row(
        "factions communities",
        karate,
        ours=lambda path: command("factions", "communities", path),
        peers=start_up,
        target=Target(speedup=1 / 4),
    ),
]
