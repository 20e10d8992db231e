"""Keeping BLAS on one thread for small matrices.

Its threads gain nothing there, and on busy cores, as in a pool of workers running null models, they
wait for each other so long that a millisecond's solve takes a good part of a second.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

SMALL_ROWS = 600

_lock = threading.Lock()
_users = 0
_limit: Any = None


@cache
def _libraries(with_scipy: bool) -> Any:
    """Looking for them is slow. SciPy brings a second one, once `scipy.linalg` is imported."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def serial_if_small(rows: int) -> Iterator[None]:
    """The setting is the whole process's, so the last of any concurrent callers puts it back."""
    global _users, _limit
    if rows > SMALL_ROWS:
        yield
        return
    with _lock:
        if not _users:
            _limit = _libraries("scipy.linalg" in sys.modules).limit(limits=1)
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.restore_original_limits()
