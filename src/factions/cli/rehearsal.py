"""On a first run, a second process compiles the kernels of an analysis's last stages.

Numba compiles on one thread. By the time that the command needs those kernels, they are cached.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from factions.analyses.table import Analysis
from factions.cli.console import on_first_compilation


@contextmanager
def rehearsing(analysis: Analysis, threads: int | None) -> Iterator[None]:
    """The process starts when a kernel is first found missing, and ends with the block."""
    from factions.runtime.run import usable_cores

    command = [sys.executable, "-P", "-m", f"factions.analyses.{analysis.folder}.rehearsal"]
    wanted = analysis.rehearsed and (threads or usable_cores()) > 1
    started: list[subprocess.Popen[bytes]] = []

    def start() -> None:
        if wanted:
            quiet = subprocess.DEVNULL
            with suppress(OSError):  # Then the command compiles everything itself.
                started.append(subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet))

    try:
        with on_first_compilation(start):
            yield
    finally:
        for process in started:
            process.kill()
            process.wait()
