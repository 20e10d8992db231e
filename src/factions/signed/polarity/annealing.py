"""Improve groups by annealing, with the conditions as fines that rise until they are met.

A move is judged by its change to score - polarity * members, which has the sign of its change to
the ratio. Hard conditions would wall the search in: to grow, the largest group needs every small
group to take a poor member first. Fines that hover at the break-even price level those walls.
"""

import math
from typing import NamedTuple

import numpy as np

from factions.arrays import Bools, Floats, Ints
from factions.runtime.jit import kernel
from factions.runtime.run import Run
from factions.signed.polarity.objective import ROUND_OFF, Problem, rivalry
from factions.signed.polarity.tally import (
    Rules,
    Tally,
    allowed,
    friendliness,
    least_size,
    move,
    polarity,
    rules_of,
    tally_of,
)

STAGES = 5  # Each picks its candidates afresh. In the last, fines no longer fall.
FINAL_COOLING = 0.12
SPARE_CANDIDATES = 40
FEW_NODES = 300  # Up to here, picking candidates costs more than visiting every node.
VISITS_PER_CALL = 500_000
FINE_RISE = 1.13


class Manner(NamedTuple):
    heat: float
    #: What a sweep leaves of a fine whose condition holds. Fines that fall fast give the best
    #: polarity; fines that fall slowly are the surest to meet many conditions at once.
    fine_fall: float


class Record(NamedTuple):
    """The best allowed groups so far, and the nodes that have moved since."""

    labels: Ints
    value: Floats  #: one number
    is_stale: Bools
    stale: Ints  #: a stack, with its height in the last place


def anneal(
    problem: Problem, start: Ints, sweeps: int, manner: Manner, rng: np.random.Generator, run: Run
) -> Ints:
    """The best allowed groups met on the way from `start`, or `start` if none was."""
    graph, rules = problem.graph, rules_of(problem)
    tally = tally_of(problem, start)
    value = polarity(tally.table, tally.sizes, rules)
    record = Record(
        start.copy(),
        np.array([value if allowed(tally.table, tally.sizes, rules) else -math.inf]),
        np.zeros(graph.n_nodes, np.bool_),
        np.zeros(graph.n_nodes + 1, np.int64),
    )
    edge = _typical_weight(problem, start)
    scale = max(value, edge)
    # A member's weight to its group varies by about the square root of its number of ties.
    hottest = manner.heat * math.sqrt(scale * edge)
    temperatures = hottest * FINAL_COOLING ** np.linspace(0, 1, sweeps)
    fines = np.ones((problem.k, problem.k))  # Per unit of friendly weight between groups.
    np.fill_diagonal(fines, scale / 2)  # Per member that a group lacks.
    floor = fines / 8
    stages = np.array_split(temperatures, STAGES if graph.n_nodes > FEW_NODES else 2)
    for schedule in stages:
        candidates = rng.permutation(_candidates(problem, tally))
        step = max(VISITS_PER_CALL // (len(candidates) * problem.k), 1)
        fall = 1.0 if schedule is stages[-1] else manner.fine_fall
        for first in range(0, len(schedule), step):
            if run.expired:
                return record.labels
            chunk = schedule[first : first + step, None]
            slack = chunk * rng.standard_exponential((len(chunk), len(candidates)))
            arrays = graph.indptr, graph.indices, graph.weights
            _sweep(*arrays, tally, rules, record, fines, floor, fall, candidates, slack)
    return record.labels


def _typical_weight(problem: Problem, labels: Ints) -> float:
    """The mean absolute weight of the edges at the members."""
    members = np.flatnonzero(labels >= 0)
    graph = problem.graph
    degrees = graph.indptr[members + 1] - graph.indptr[members]
    return float(graph.strengths[members].sum() / degrees.sum())


def _candidates(problem: Problem, tally: Tally) -> Ints:
    """The members and, for each group, the outsiders most drawn to it or most hostile to it."""
    if problem.graph.n_nodes <= FEW_NODES:
        return np.arange(problem.graph.n_nodes)
    chosen = tally.labels >= 0
    # The spare column holds minus each node's weight to all the members.
    ties, to_members = tally.ties[:, :-1], -tally.ties[:, -1]
    outsiders = np.flatnonzero(~chosen & (np.einsum("ij,ij->i", ties, ties) > 0))
    if len(outsiders) < SPARE_CANDIDATES:
        outsiders = np.flatnonzero(~chosen)
    ties, to_members = ties[outsiders], to_members[outsiders]
    for group, size in enumerate(tally.sizes[:-1]):
        own = ties[:, group]
        drawn = own - rivalry(problem.k) * (to_members - own)
        chosen[outsiders[_least(-drawn, size // 2 + SPARE_CANDIDATES)]] = True
        if problem.constrained:
            chosen[outsiders[_least(own, SPARE_CANDIDATES // 2)]] = True
    return np.flatnonzero(chosen)


def _least(values: Floats, count: int) -> Ints:
    if len(values) <= count:
        return np.arange(len(values))
    # Single precision hides round-off, so that scaling the weights breaks no tie differently.
    return np.argpartition(values.astype(np.float32), count)[:count]


@kernel
def _sweep(
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    tally: Tally,
    rules: Rules,
    record: Record,
    fines: Floats,
    floor: Floats,
    fall: float,
    candidates: Ints,
    slack: Floats,
) -> None:
    """Visit the candidates once per row of `slack`, making any move that loses less than it."""
    labels, sizes, ties, table = tally
    for sweep in range(len(slack)):
        value = polarity(table, sizes, rules)
        owed = _fines_owed(table, sizes, fines, rules)
        for place in range(len(candidates)):
            node = candidates[place]
            old = labels[node]
            if old >= 0 and sizes[-1] == -1:
                continue  # The last member stays.
            entry_cost = value - 2 * rules.rivalry * ties[node, -1]
            present = 2 * (1 + rules.rivalry) * ties[node, old] - entry_cost if old >= 0 else 0.0
            new = (sweep + place) % (rules.k + 1) - 1
            for _ in range(rules.k + 1):
                new = new + 1 if new + 1 < rules.k else -1
                worth = 2 * (1 + rules.rivalry) * ties[node, new] - entry_cost if new >= 0 else 0.0
                room = worth - present + slack[sweep, place]
                if new == old or room + owed < 0:
                    continue
                if rules.min_share > 0 and room < _extra_fines(
                    table, sizes, ties, fines, rules, node, old, new
                ):
                    continue
                move(indptr, indices, weights, tally, node, new)
                value = polarity(table, sizes, rules)
                owed = _fines_owed(table, sizes, fines, rules)
                _note_move(record, labels, node, value if owed == 0 else -math.inf)
                break
        _adjust_fines(table, sizes, fines, floor, fall, rules)


@kernel
def _size_fines(sizes: Ints, fines: Floats, rules: Rules) -> float:
    least = least_size(sizes, rules)
    total = 0.0
    for group in range(rules.k):
        total += fines[group, group] * max(least - sizes[group], 0.0)
    return total


@kernel
def _fines_owed(table: Floats, sizes: Ints, fines: Floats, rules: Rules) -> float:
    if rules.min_share == 0:
        return 0.0
    total = _size_fines(sizes, fines, rules)
    for group in range(rules.k):
        for other in range(group):
            total += fines[group, other] * friendliness(table[group, other], rules)
    return total


@kernel
def _extra_fines(
    table: Floats,
    sizes: Ints,
    ties: Floats,
    fines: Floats,
    rules: Rules,
    node: int,
    old: int,
    new: int,
) -> float:
    """What moving `node` from `old` to `new` would add to the fines."""
    extra = -_size_fines(sizes, fines, rules)
    sizes[old] -= 1
    sizes[new] += 1
    extra += _size_fines(sizes, fines, rules)
    sizes[old] += 1
    sizes[new] -= 1
    for other in range(rules.k):
        if old >= 0 and other != old:
            change = (ties[node, old] if other == new else 0.0) - ties[node, other]
            extra += fines[old, other] * _friendlier_by(table[old, other], change, rules)
        if new >= 0 and other != new and other != old:
            extra += fines[new, other] * _friendlier_by(table[new, other], ties[node, other], rules)
    return extra


@kernel
def _friendlier_by(weight: float, change: float, rules: Rules) -> float:
    return friendliness(weight + change, rules) - friendliness(weight, rules)


@kernel
def _adjust_fines(
    table: Floats, sizes: Ints, fines: Floats, floor: Floats, fall: float, rules: Rules
) -> None:
    least = least_size(sizes, rules)
    for group in range(rules.k):
        for other in range(rules.k):
            if group == other:
                broken = sizes[group] < least
            else:
                broken = friendliness(table[group, other], rules) > 0
            factor = FINE_RISE if broken else fall
            fines[group, other] = max(fines[group, other] * factor, floor[group, other])


@kernel
def _note_move(record: Record, labels: Ints, node: int, value: float) -> None:
    best, best_value, is_stale, stale = record
    if not is_stale[node]:
        is_stale[node] = True
        stale[stale[-1]] = node
        stale[-1] += 1
    if value > best_value[0] + ROUND_OFF * abs(value):
        best_value[0] = value
        for place in range(stale[-1]):
            best[stale[place]] = labels[stale[place]]
            is_stale[stale[place]] = False
        stale[-1] = 0
