"""What runs in a benchmark's own process."""

import traceback
from functools import cache
from importlib import import_module

from benchmarks.harness import Measurement
from benchmarks.measure import measure


def run_row(module, index, peers):
    row = import_module(module).ROWS[index]
    ours = _attempt(row, row.ours)
    return ours, {name: _attempt(row, call) for name, call in row.peers.items() if peers}


@cache
def _made(source):
    return source.make()


def _attempt(row, contender):
    try:
        return measure(contender, _made(row.input), row.quality)
    except (ModuleNotFoundError, FileNotFoundError) as error:
        return Measurement(note=f"not run: {error}")
    except Exception as error:
        traceback.print_exc()
        return Measurement(note=f"failed: {' '.join(str(error).split())[:200]}")
