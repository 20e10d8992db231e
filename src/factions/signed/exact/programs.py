"""The conflict-covering program on HiGHS: cutting planes for its relaxation, then branching."""

import numpy as np

from factions.arrays import Floats, Ints
from factions.runtime.run import Run
from factions.signed.exact.highs import Program
from factions.signed.packing.ascent import MOST_CARE, Ascent
from factions.signed.packing.conflicts import Conflicts, joined
from factions.signed.search.network import Network

#: Costs are scaled to make the best known split cost this, far above HiGHS's tolerances.
SCALE = 1e5
MOST_ROUNDS, MOST_IDLE_ROUNDS = 50, 5
#: Up to this many camps, a program gets a column for each node and camp.
MOST_NAMED_CAMPS = 8
HEURISTICS = ("feasibility_jump", "rens", "rins", "root_reduced_cost")


def cut_planes(ascent: Ascent, labels: Ints, upper: float, run: Run) -> None:
    """Solve the relaxation exactly, from the ascent's conflicts, and offer it the dual solution."""
    program = Program(_costs(ascent, upper), run)
    rows = new = ascent.pool
    idle = 0
    for _ in range(MOST_ROUNDS):
        _cover(program, new)
        if not len(rows.amounts) or not program.solve():
            return
        solution, before = program.highs.getSolution(), ascent.best.total
        ascent.pool = rows._replace(amounts=np.array(solution.row_dual) * (upper / SCALE))
        ascent.offer(ascent.pool)
        idle = idle + 1 if ascent.best.total <= before + 1e-12 * upper else 0
        if idle == MOST_IDLE_ROUNDS or ascent.best.total >= upper * (1 - 1e-10):
            return
        new = _violated(ascent, np.array(solution.col_value), labels)
        if not len(new.amounts):
            return
        rows = joined([rows, new])


def branch(
    network: Network, k: int, ascent: Ascent, labels: Ints, step: float, run: Run
) -> tuple[Ints, float]:
    """The best split found and a lower bound. Every cost is a multiple of `step`, unless it is 0.

    A column says whether an edge disagrees. With few camps, more columns name each node's camp.
    With many, conflicts are added as they turn up, until the edges left agree with a split.
    """
    upper, lower = network.cost(labels), 0.0
    scale, m = SCALE / upper, network.n_edges
    program = Program(_costs(ascent, upper), run)
    _cover(program, ascent.pool)
    named = k <= MOST_NAMED_CAMPS and k < network.n_nodes
    if named:
        labels = _name_camps(program, network, k, labels)
    program.make_binary()
    program.set_options(mip_rel_gap=0.0, mip_abs_gap=max(0.99 * step * scale, 1e-6))
    # The search has done the work of HiGHS's own heuristics already.
    program.set_options(**{f"mip_heuristic_run_{name}": False for name in HEURISTICS})
    while not run.expired:
        start = ascent.cycles.disagreeing(labels).astype(float)
        if named:
            start = np.append(start, np.eye(k)[labels])
        program.highs.setSolution(len(start), np.arange(len(start)), start)
        solved = program.solve()
        lower = max(lower, program.highs.getInfo().mip_dual_bound / scale)
        solution = program.highs.getSolution()
        if not solution.value_valid:
            break
        chosen = np.round(solution.col_value)
        if named:
            found = chosen[m:].reshape(-1, k).argmax(axis=1).astype(np.int32)
        else:
            found = ascent.cycles.camps_joined_by(~ascent.cycles.negative & (chosen == 0))
        if found.max() < k and network.cost(found) < network.cost(labels):
            labels = found
        if named or not solved or lower > network.cost(labels) - 0.995 * step:
            break
        new = _violated(ascent, chosen, labels)
        if not len(new.amounts):
            break
        _cover(program, new)
    return labels, lower


def _costs(ascent: Ascent, upper: float) -> Floats:
    """An edge heavier than the best known split never disagrees in a better one, so cap it."""
    return np.minimum(ascent.cycles.capacities, 2 * upper) * (SCALE / upper)


def _cover(program: Program, conflicts: Conflicts) -> None:
    program.add_rows(conflicts.indptr, conflicts.edges, np.ones(len(conflicts.edges)), 1.0)


def _violated(ascent: Ascent, values: Floats, labels: Ints) -> Conflicts:
    return ascent.find(1 - 1e-6, np.maximum(values, 0) + 1e-9, labels, MOST_CARE).distinct()


def _name_camps(program: Program, network: Network, k: int, labels: Ints) -> Ints:
    """Add a column for each node and camp. Returns `labels`, renamed to suit the added rows."""
    u, v, weights = network.edges()
    member = len(u) + np.arange(network.n_nodes * k).reshape(-1, k)
    program.add_columns(np.zeros(member.size))
    program.add_table(member, [1.0] * k, 1.0, 1.0)
    table = np.stack(np.broadcast_arrays(np.arange(len(u))[:, None], member[u], member[v]), -1)
    program.add_table(table[weights > 0], [1.0, -1.0, 1.0], 0.0)
    program.add_table(table[weights < 0], [1.0, -1.0, -1.0], -1.0)
    # Camps have no names of their own, so the busiest node may as well be in camp 0.
    anchor = np.diff(network.indptr).argmax()
    program.add_table(member[anchor, :1], [1.0], 1.0)
    renamed: Ints = (labels - labels[anchor]) % k
    return renamed
