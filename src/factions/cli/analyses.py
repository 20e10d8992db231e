"""One command for each question that the library answers."""

import os
from contextlib import nullcontext
from typing import Annotated, Any

from typer import Option

import factions as fx
from factions.cli.app import command
from factions.cli.console import console
from factions.cli.options import MinSize, Output, Source, TimeLimit, Work, text_option
from factions.cli.parallel import answer_together
from factions.errors import InputError

Measure = Annotated[
    str, Option(metavar="NAME", help="degree, unit, or a file that gives each node a number.")
]


Mpi = Annotated[bool, Option("--mpi", help="Share the graph among the ranks of mpiexec.")]


def _answer(call: str, data: Source, work: Work, output: Output, **keywords: Any) -> None:
    output.check([*data.inputs, keywords.get("measure", data.file)])
    graph = data.load()
    if keywords.get("measure", "unit") not in ("degree", "unit"):
        from factions.io.node_values import read_node_values

        if not os.path.exists(name := keywords["measure"]):
            raise InputError(f"--measure must be degree, unit or a file that exists, not {name!r}")
        keywords["measure"] = read_node_values(name, graph)
    searches = "time_limit" in keywords and call != "spectrum"
    with console.keeping_best_on_interrupt() if searches else nullcontext():
        result = getattr(fx, call)(graph, **keywords, **work.keywords())
    output.deliver(result, graph)


@command("edges.csv -k 2 -o groups.csv")
def communities(
    *,
    k: Annotated[int | None, text_option("K", "By default it is estimated.", "-k", "--k")] = None,
    method: Annotated[
        str,
        Option(
            metavar="NAME",
            help="auto, paths, distance, non_backtracking, bethe_hessian or belief_propagation.",
        ),
    ] = "auto",
    length: Annotated[int | None, text_option("N", "Of paths, or the distance.")] = None,
    threshold: Annotated[float, Option(help="Where two groups' eigenvector is cut.")] = 0,
    min_size: MinSize = 1,
    mpi: Mpi = False,
    output: Output,
    work: Work,
    data: Source,
) -> None:
    """Are there groups, how many, and who is in which?"""
    keywords = {"length": length, "threshold": threshold, "min_size": min_size}
    answer = answer_together if mpi else _answer
    answer("communities", data, work, output, k=k, method=method.replace("-", "_"), **keywords)


@command("votes.csv -k 3 --min-size 20")
def cheeger(
    *,
    k: Annotated[
        str, Option("-k", "--k", metavar="K", help="The number of parts, or auto for the eigengap.")
    ] = "1",
    measure: Measure = "degree",
    antibalanced: Annotated[bool, Option("--antibalanced", help="Reverse every sign.")] = False,
    min_size: MinSize = 1,
    exact: Annotated[bool, Option("--exact", help="Search until the optimum is proved.")] = False,
    time_limit: TimeLimit = 10,
    mpi: Mpi = False,
    output: Output,
    work: Work,
    data: Source,
) -> None:
    """Which parts are nearly cut off, and split into two hostile sides?"""
    keywords = {"antibalanced": antibalanced, "min_size": min_size, "time_limit": time_limit}
    answer = answer_together if mpi else _answer
    parts = None if k == "auto" else int(k) if k.isdecimal() else k
    answer("cheeger", data, work, output, k=parts, measure=measure, exact=exact, **keywords)


@command("votes.csv --json")
def balance(
    *,
    conflict: Annotated[
        bool | None,
        Option("--conflict/--no-conflict", help="The algebraic conflict; skipped if it is slow."),
    ] = None,
    output: Output,
    work: Work,
    data: Source,
) -> None:
    """How balanced is the graph? Exact tests, triangles and spectral bounds."""
    _answer("balance", data, work, output, conflict=conflict)


@command("votes.csv --time-limit 60 -o proof.json")
def frustration(
    *,
    time_limit: TimeLimit = 10,
    shuffles: Annotated[int, Option(help="Compare with this many sign-shuffled graphs.")] = 0,
    output: Output,
    work: Work,
    data: Source,
) -> None:
    """What is the least weight that breaks a split into two camps?"""
    _answer("frustration", data, work, output, time_limit=time_limit, shuffles=shuffles)


@command("votes.csv -o camps.gexf")
def correlation_clustering(
    *,
    k: Annotated[int | None, text_option("K", "At most this many camps.", "-k", "--k")] = None,
    min_size: MinSize = 1,
    time_limit: TimeLimit = 10,
    output: Output,
    work: Work,
    data: Source,
) -> None:
    """Which split into any number of camps breaks the least weight?"""
    keywords = {"k": k, "min_size": min_size, "time_limit": time_limit}
    _answer("correlation_clustering", data, work, output, **keywords)


@command("votes.csv -k 2 --plot cores.png")
def polarized(
    *,
    k: Annotated[int, Option("-k", "--k", help="The number of groups.")] = 2,
    min_share: Annotated[float, Option(help="The least size, as a share of the largest.")] = 0.1,
    time_limit: TimeLimit = 10,
    output: Output,
    work: Work,
    data: Source,
) -> None:
    """Which hard cores oppose each other, leaving neutral nodes out?"""
    _answer("polarized", data, work, output, k=k, min_share=min_share, time_limit=time_limit)


@command("votes.csv -k 10 -o vectors.csv")
def spectrum(
    *,
    k: Annotated[int | None, text_option("K", "How many; by default 6.", "-k", "--k")] = None,
    which: Annotated[str, Option(metavar="END", help="smallest or largest.")] = "smallest",
    measure: Measure = "degree",
    component: Annotated[int | None, text_option("N", "Only this one; 0 is the largest.")] = None,
    tolerance: Annotated[float, Option(help="For the residuals.")] = 1e-6,
    time_limit: Annotated[float | None, text_option("SECONDS", "By default, none.")] = None,
    output: Output,
    work: Work,
    data: Source,
) -> None:
    """Extreme eigenvalues and eigenvectors of the signed Laplacian."""
    keywords = {"component": component, "tolerance": tolerance, "time_limit": time_limit}
    _answer("spectrum", data, work, output, k=k, which=which, measure=measure, **keywords)
