"""--mpi: the ranks of an MPI job answer together, and rank 0 speaks for them."""

import inspect
import logging
from typing import Any

import factions as fx
from factions.cli.console import console
from factions.cli.options import Output, Source, Work
from factions.errors import InputError

_NEED_EDGES = (".graphml", ".gexf")


class _Relay(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        console.say(record.getMessage())


def answer_together(call: str, data: Source, work: Work, output: Output, **keywords: Any) -> None:
    from factions import distributed
    from factions.distributed.collective import agreeing
    from factions.distributed.run import mpi

    comm = mpi().COMM_WORLD
    if comm.rank:
        console.mute()
    with agreeing(comm):
        if comm.rank == 0:
            _check(data, output)
    solve = getattr(distributed, call)
    offered = inspect.signature(solve).parameters
    defaults = inspect.signature(getattr(fx, call)).parameters
    for name, value in keywords.items():
        from_file = name == "measure" and value not in ("degree", "unit")
        if from_file or (name not in offered and value != defaults[name].default):
            raise InputError(f"this --{name.replace('_', '-')} does not work with --mpi; drop one")
    keywords = {name: value for name, value in keywords.items() if name in offered}

    logger, relay = logging.getLogger("factions"), _Relay()
    logger.setLevel(logging.INFO)
    logger.addHandler(relay)
    try:
        result = solve(data.file, **keywords, **work.keywords(), **data.keywords())
    finally:
        logger.removeHandler(relay)
    if result is not None:
        output.deliver(result, None)


def _check(data: Source, output: Output) -> None:
    if data.file == "-":
        raise InputError("standard input reaches only one rank; give --mpi a file")
    if output.plot_kind in ("matrix", "network") or any(
        path.lower().endswith(_NEED_EDGES) for path in output.output or []
    ):
        raise InputError("that output needs all the edges, which no rank holds; save a table")
    output.check(data.inputs)
