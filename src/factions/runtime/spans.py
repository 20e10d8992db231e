"""How rows are shared among threads.

Spans are fixed by the data and partial sums are added in their order, so results do not depend on
the number of threads.
"""

from itertools import pairwise

import numpy as np

from factions.arrays import Ints

Span = tuple[int, int]

SPAN_WORK = 1 << 18  # Entries and rows per kernel call: enough to hide the call's own cost.


def row_spans(indptr: Ints, work: int = SPAN_WORK) -> list[Span]:
    """Cut the rows into an even number of runs of about `work` entries each, or leave one run."""
    n_rows, n_entries = len(indptr) - 1, int(indptr[-1])
    count = 2 * round(n_entries / (2 * work))
    if count < 2:
        return [(0, n_rows)]
    cuts = np.searchsorted(indptr, np.arange(1, count) * n_entries // count)
    return list(pairwise(sorted({0, *cuts.tolist(), n_rows})))


def even_spans(n_rows: int, rows: int = SPAN_WORK // 2) -> list[Span]:
    return [(start, min(start + rows, n_rows)) for start in range(0, max(n_rows, 1), rows)]
