"""Ten times the edges may cost at most eleven times the memory, for every call.

Each call runs on about 100,000 and 1,000,000 edges. The peak is that of NumPy's and Numba's arrays
and of Python's objects, which `tracemalloc` counts exactly. It misses the buffers of Polars and
HiGHS; the rows for commands take the whole process instead. `--only sparse` picks one shape.
"""

import tracemalloc
from functools import partial

from benchmarks import calls, shapes
from benchmarks.harness import Call, Input, Quality, Row, Target
from benchmarks.measure import Finished

TIME_LIMIT = 2
#: The nodes that give about 100,000 and 1,000,000 edges.
NODES = {
    shapes.sparse: (40_000, 400_000),
    shapes.hub_heavy: (40_000, 400_000),
    shapes.triangle_rich: (33_000, 330_000),
    shapes.dense: (775, 2450),
}


def peak_megabytes(call, case):
    prepared = call.prepare(case)
    tracemalloc.start()
    try:
        output = call.run(prepared)
        traced = tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()
    return output.megabytes if isinstance(output, Finished) else traced


def peaks(call, cases):
    """The first run is thrown away: it pays for imports and for loading kernels."""
    return [peak_megabytes(call, case) for case in (cases[0], *cases)][1:]


def growth(cases, peaks):
    """The ratio of the peaks, as it would be at exactly ten times the edges."""
    small, large = (case.signed.n_edges for case in cases)
    return peaks[1] / peaks[0] * 10 * small / large


def rows(shape):
    name = f"{shape.__name__.replace('_', '-')}, 100,000 and 1,000,000 edges"
    source = Input(name, lambda: [shapes.Case(shape, n) for n in NODES[shape]])
    jobs = [
        *calls.main_calls(TIME_LIMIT),
        *calls.further_calls(TIME_LIMIT, sweeps=0),
        *calls.other_calls(TIME_LIMIT),
        *(calls.commands(TIME_LIMIT) if shape is shapes.sparse else ()),
    ]
    quality = Quality("growth", growth, higher_is_better=False)
    for job in jobs:
        call = job.ours if isinstance(job.ours, Call) else Call(job.ours)
        ours = Call(
            partial(peaks, call), note=lambda both: "{:,.1f} to {:,.1f} MB".format(*both), once=True
        )
        yield Row(job.name, source, ours, quality=quality, target=Target(at_most=11))


ROWS = [row for shape in NODES for row in rows(shape)]
