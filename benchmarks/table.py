"""Every public call at three sizes and on four shapes of graph, beside a peer or a baseline.

Select with `--only`, as in `python -m benchmarks table --only medium --only cheeger`. The sizes are
small (100 nodes), medium (10,000) and large (1,000,000); dense graphs have 100, 1,000 and 3,000.

To finish in about ten minutes, commands run on the sparse graphs only, large graphs get the main
calls only, and searches get less time than their default. A peer is stopped after 10 s, which makes
the speed-up a lower bound. igraph and scripts cannot be stopped, so of the large graphs igraph gets
only the sparse one, and scripts none. FACTIONS_TABLE=full runs every call and peer on every graph.
"""

from functools import partial

from benchmarks import calls, shapes
from benchmarks.calls import FULL
from benchmarks.harness import Input, Row, Target

#: Nodes, nodes of the dense graph, and the time limit of searches.
SIZES = {"small": (100, 100, 1), "medium": (10_000, 1000, 1), "large": (1_000_000, 3000, 5)}
#: Calls that try every set or cycle refuse larger graphs.
TINY_NODES = 14


def jobs(size, shape):
    limit, everything = SIZES[size][2], FULL or size != "large"
    if everything or shape is shapes.sparse:
        yield from calls.main_calls(limit)
        yield from calls.further_calls(limit, sweeps=100 if size == "large" else 1000)
    else:
        yield from map(with_quick_peers, calls.main_calls(limit))
    if everything:
        yield from calls.other_calls(limit)
    if FULL or (everything and shape is shapes.sparse):
        yield from calls.commands(limit)
        yield from calls.pictures(limit)
    elif size == "large" and shape is shapes.sparse:
        yield from map(with_quick_peers, list(calls.commands(limit))[:3])


def with_quick_peers(job):
    """Without the peers that cannot be stopped."""
    return job._replace(peers={name: call for name, call in job.peers.items() if call.patience})


def rows(source, jobs):
    for job in jobs:
        behind = job.slack if job.quality else None
        target = Target(speedup=2, behind=behind) if job.peers else Target()
        yield Row(job.name, source, job.ours, job.peers, job.quality, target)


def case(size, shape, n):
    name = f"{size}, {shape.__name__.replace('_', '-')}, {n:,} nodes"
    return Input(name, partial(shapes.Case, shape, n))


ROWS = list(rows(case("tiny", shapes.sparse, TINY_NODES), calls.exhaustive_calls()))
for size, (n, dense_n, _) in SIZES.items():
    for shape in shapes.SHAPES:
        ROWS += rows(case(size, shape, dense_n if shape is shapes.dense else n), jobs(size, shape))
