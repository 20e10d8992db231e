"""Improve a part by minimum cuts.

Once every node has a side, a frustrated edge costs its weight for each end in the part, and a
satisfied edge costs its weight if it is cut. So minimum cuts find the best set for those sides.
"""

import numpy as np

from factions.arrays import Floats, Ints
from factions.runtime.jit import kernel
from factions.runtime.run import Run
from factions.signed.parts.moves import grow
from factions.signed.parts.problem import TIE, Parts, Problem, best_of
from factions.signed.parts.routing import Routing

MOST_LEVELS = 30
#: Under a `min_size`, the search for the level stops at this relative precision.
PRECISION = 0.02


def recut(problem: Problem, parts: Parts, part: int, run: Run, guide: Ints | None = None) -> Parts:
    """Replace `part` by the best set among its own nodes and the free ones, if that is better.

    Sides come from `guide`, or else spread outwards from the part.
    """
    graph, others = problem.graph, np.where(parts.labels == part, -1, parts.labels)
    region = np.flatnonzero(others < 0)
    sides = _spread(problem, parts, part, region) if guide is None else guide * (others < 0)
    capacity, absorbed = np.empty(len(graph.indices)), np.zeros(graph.n_nodes)
    _split_edges(graph.indptr, graph.indices, graph.weights, region, sides, capacity, absorbed)

    def with_part(members: Ints) -> Parts:
        labels = others.copy()
        labels[members] = part
        return problem.parts(labels, np.where(others < 0, sides, parts.sides))

    routing, candidates = Routing(problem, region, capacity, -absorbed), [parts]
    ratio, sized = parts.ratios[part], problem.min_size > 1
    # Sets shrink as the level falls. Below `floor` they are too small.
    level, floor, too_small = ratio * (2 if sized else 1 - TIE), 0.0, region[:0]
    for _ in range(MOST_LEVELS):
        trial = routing.at(level, run)
        if len(trial.trapped) >= problem.min_size:
            routing = trial
            candidates.append(with_part(trial.trapped))
            level = min(candidates[-1].ratios[part], level) * (1 - TIE)
        else:
            floor, too_small = level, trial.trapped
        if floor:
            if not len(too_small) or routing.level < floor * (1 + PRECISION):
                break
            level = (floor + routing.level) / 2
        if level <= 0 or run.expired:
            break
    if len(too_small) and (grown := grow(problem, with_part(too_small), part, ratio, run)):
        candidates.append(grown)
    return best_of(candidates)


def _spread(problem: Problem, parts: Parts, part: int, region: Ints) -> Ints:
    graph, inside = problem.graph, parts.labels == part
    sides, queued = parts.sides * inside, parts.labels >= 0
    queue, members = np.empty(len(region), np.int64), np.flatnonzero(inside)
    queue[: len(members)] = members
    _vote(graph.indptr, graph.indices, graph.weights, region, sides, queued, queue, len(members))
    return sides


@kernel
def _vote(
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    region: Ints,
    sides: Ints,
    queued: Ints,
    queue: Ints,
    tail: int,
) -> None:
    """Breadth first, each node without a side takes the one that its neighbours favour."""
    unseen = 0
    for head in range(len(region)):
        while head == tail:
            if not queued[region[unseen]]:
                queued[region[unseen]], queue[tail] = True, region[unseen]
                tail += 1
            unseen += 1
        node, pull = queue[head], 0.0
        for entry in range(indptr[node], indptr[node + 1]):
            other = indices[entry]
            pull += weights[entry] * sides[other]
            if not queued[other]:
                queued[other], queue[tail] = True, other
                tail += 1
        if sides[node] == 0:
            sides[node] = -1 if pull < 0 else 1


@kernel
def _split_edges(
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    region: Ints,
    sides: Ints,
    capacity: Floats,
    absorbed: Floats,
) -> None:
    """Satisfied edges carry flow. The others, and those that leave the region, absorb it."""
    for node in region:
        for entry in range(indptr[node], indptr[node + 1]):
            capacity[entry] = max(weights[entry] * sides[node] * sides[indices[entry]], 0.0)
            absorbed[node] += abs(weights[entry]) - capacity[entry]
