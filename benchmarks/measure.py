"""Time one contender, and find its peak memory."""

import contextlib
import ctypes
import gc
import math
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import Call, Measurement

SECONDS_OF_REPEATS = 0.3
MOST_REPEATS = 50
#: A first run this long that compiled nothing is as good as warm, and is not repeated.
LONG_RUN = 5.0

# A process inherits its parent's peak memory, so a small one in between starts the command.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - start, usage.ru_maxrss, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Finished(NamedTuple):
    stdout: str
    seconds: float
    megabytes: float


def command(*arguments):
    """Run a program of this environment, such as `command("factions", "info", path)`.

    When a contender returns this, the program's own time and peak memory are reported.
    """
    program = Path(sys.executable).with_name(arguments[0])
    line = [sys.executable, "-S", "-c", LAUNCHER, program, *map(str, arguments[1:])]
    done = subprocess.run(line, capture_output=True, text=True)
    *messages, figures = done.stderr.splitlines()
    if done.returncode:
        raise RuntimeError(messages[-1] if messages else figures)
    seconds, peak = map(float, figures.split()[-2:])
    return Finished(done.stdout, seconds, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024))


def measure(contender, data, quality):
    from numba.core.event import install_recorder

    call = contender if isinstance(contender, Call) else Call(contender)
    prepared = call.prepare(data)
    try:
        with install_recorder("numba:compile") as compiled, _stopped_after(call.patience):
            output, seconds, megabytes = _run_watching_memory(call.run, prepared)
    except TimeoutError:
        return Measurement(call.patience, note="stopped unfinished")
    if (seconds < LONG_RUN and not call.once) or compiled.buffer:
        del output
        output, seconds, megabytes = _run_watching_memory(call.run, prepared)
        for _ in range(int(min(SECONDS_OF_REPEATS / seconds, MOST_REPEATS))):
            seconds = min(seconds, _run(call.run, prepared)[1])
    score = float(quality.score(data, call.finish(output))) if quality else math.nan
    return Measurement(seconds, megabytes, score, call.note(output))


@contextlib.contextmanager
def _stopped_after(seconds):
    """Native code sees the alarm only when it next returns to Python. igraph aborts on it."""

    def stop(*_):
        raise TimeoutError

    if seconds is None or not hasattr(signal, "setitimer"):
        yield
        return
    signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _run(function, argument):
    start = time.perf_counter()
    output = function(argument)
    return output, output.seconds if isinstance(output, Finished) else time.perf_counter() - start


def _run_watching_memory(function, argument):
    before = _reset_peak()
    output, seconds = _run(function, argument)
    return output, seconds, output.megabytes if isinstance(output, Finished) else _peak() - before


def _reset_peak():
    """Hand freed memory back, so that reusing it counts, and restart the high-water mark."""
    gc.collect()
    with contextlib.suppress(OSError, AttributeError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
        return _peak()
    return math.nan


def _peak():
    with contextlib.suppress(OSError, IndexError):
        status = Path("/proc/self/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return math.nan
