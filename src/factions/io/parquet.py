"""Parquet files, through Polars."""

import io
import multiprocessing
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import Any

from factions.arrays import Array
from factions.graph import Graph
from factions.io.frames import Frame, frame_columns, from_frame, to_frame
from factions.io.reading import Reading, refusing
from factions.io.source import check_expansion

_PANDAS_INDEX = "__index_level_0__"
_IMPORTING_PROCESS = os.getpid()
_HELPER = """
import pickle, sys
function, argument = pickle.load(sys.stdin.buffer)
try:
    answer = function(argument)
except BaseException as error:
    sys.exit(str(error))
pickle.dump(answer, sys.stdout.buffer)
"""


def read_parquet(data: bytes, reading: Reading) -> Graph:
    with refusing("Parquet"):
        header, columns, _ = frame = _with_polars(_decode, data)
    if header[-1:] == [_PANDAS_INDEX]:
        frame = Frame(header[:-1], columns[:-1], columns[-1])
    return from_frame(frame, reading)


def to_parquet(columns: dict[str, Array]) -> bytes:
    return _with_polars(_encode, columns)


def _decode(data: bytes) -> Frame | None:
    import polars as pl

    rows = pl.scan_parquet(io.BytesIO(data)).select(pl.len()).collect().item()
    check_expansion(8 * rows, len(data))
    return frame_columns(pl.read_parquet(io.BytesIO(data)))


def _encode(columns: dict[str, Array]) -> bytes:
    content = io.BytesIO()
    to_frame(columns).write_parquet(content)
    return content.getvalue()


def _with_polars(function: Callable[[Any], Any], argument: Any) -> Any:
    """A forked process inherits Polars without its threads, and would wait for them for ever.
    There, a fresh interpreter does the work.
    """
    forked = os.getpid() != _IMPORTING_PROCESS or (
        multiprocessing.parent_process() and multiprocessing.get_start_method() == "fork"
    )
    if not (forked and "polars" in sys.modules):
        return function(argument)
    helper = subprocess.run(
        [sys.executable, "-P", "-c", _HELPER],
        input=pickle.dumps((function, argument)),
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )
    if helper.returncode:
        raise ValueError(helper.stderr.decode(errors="replace"))
    return pickle.loads(helper.stdout)
