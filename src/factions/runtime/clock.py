"""The clock for time limits. It stands still while kernels compile, which they do once after an
install, so that the first call gets as good an answer as later ones."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

# Seconds spent paused, and when the present pause began. One value, so that readers need no lock.
_pauses: tuple[float, float | None] = (0.0, None)


def now() -> float:
    spent, since = _pauses
    return (time.perf_counter() if since is None else since) - spent


@contextmanager
def paused() -> Iterator[None]:
    """May be nested. The caller holds Numba's compiler lock, so one thread at a time is here."""
    global _pauses
    spent, outer = _pauses
    since = time.perf_counter() if outer is None else outer
    _pauses = spent, since
    try:
        yield
    finally:
        if outer is None:
            _pauses = spent + time.perf_counter() - since, None
