"""Cheeger constants as linear and integer programs, on HiGHS.

A set beats the ratio t exactly when its cost less t times its volume is negative. With x(v) for
membership and z(e) for the cost of an edge per unit of weight, z is at least the change in x along
the edge, and adds up to at least 2 x(v) around a negative cycle through v.
"""

from typing import Any

import numpy as np
from scipy import sparse

from factions.arrays import Floats
from factions.runtime.run import Run
from factions.signed.packing.cycles import CycleFinder
from factions.signed.parts.cycle_bound import cycle_nodes
from factions.signed.parts.problem import Parts, Problem

#: The most edges, over all k copies of the graph, and the widest span of coefficients.
MOST_EDGES = 40_000
MOST_SPAN = 1e9
#: An objective this close to 0 counts as 0. One unit is t times the least measure of a node.
SLACK = 1e-6
MOST_ROUNDS = 60


def can_program(problem: Problem, level: float) -> bool:
    terms = np.append(abs(problem.graph.weights), level * problem.mu)
    few = problem.k * problem.graph.n_edges <= MOST_EDGES
    return few and bool(terms.max() <= MOST_SPAN * terms.min())


class Relaxation:
    """The linear program for one part. Its columns are x, then z."""

    def __init__(self, problem: Problem, run: Run) -> None:
        self.problem, self._run, self._rng = problem, run, run.rng(12)
        self._finder = CycleFinder(problem.network, two_camps=True)
        n, m = problem.graph.n_nodes, problem.graph.n_edges
        change, z = _incidence(problem, np.ones(m)), sparse.eye_array(m)
        self.rows = sparse.block_array([[np.ones((1, n)), None], [change, z], [-change, z]]).tocsr()
        self._highs = _model(self.rows, self.floors, np.r_[np.ones(n), np.full(m, 2.0)])
        self.x = np.zeros(n)

    @property
    def floors(self) -> Floats:
        return np.r_[self.problem.min_size, np.zeros(self.rows.shape[0] - 1)]

    def ratio_below(self, level: float, deadline: float, rounds: int) -> float | None:
        """The ratio of a fractional part that beats `level`; `level` if there is none.

        Violated cycles are added for `rounds` rounds. None means that `deadline` came first.
        """
        n, mu, highs = self.problem.graph.n_nodes, self.problem.mu, self._highs
        costs = _costs(self.problem, level)
        highs.changeColsCost(len(costs), np.arange(len(costs), dtype=np.int32), costs)
        while _solve(highs, self._run, deadline):
            self.x, z = np.split(np.array(highs.getSolution().col_value), [n])
            if highs.getObjectiveValue() >= -SLACK:
                return level
            rounds -= 1
            if rounds < 0 or not self._add_cycles(z):
                return float(self._finder.capacities @ z / (mu @ self.x))
        return None

    def _add_cycles(self, z: Floats) -> bool:
        finder, x, n = self._finder, self.x, len(self.x)
        height = np.maximum(x[finder.u], x[finder.v])
        lengths = (np.maximum(z, 0) + 1e-4 * height + 1e-9) / (2 * height + 1e-10)
        camps = self.problem.camps(self._run)
        demands = np.flatnonzero(finder.disagreeing(camps) | (len(z) < 2_000))
        cycles = finder.shorter_than(0.99, lengths, demands, 2, self._rng, self._run)
        if not len(cycles.amounts):
            return False
        cycles = cycles.distinct()
        count, nodes = len(cycles.amounts), cycle_nodes(cycles, finder.u, finder.v)
        cycle = np.repeat(np.arange(count), np.diff(cycles.indptr))
        highest = nodes[np.lexsort((-x[nodes], cycle))[cycles.indptr[:-1]]]
        values = np.r_[np.ones(len(cycle)), np.full(count, -2.0)]
        places = np.r_[cycle, np.arange(count)], np.r_[n + cycles.edges, highest]
        cuts = sparse.csr_array((values, places), (count, n + len(z)))
        _add_rows(self._highs, cuts, np.zeros(count))
        self.rows = sparse.vstack([self.rows, cuts], "csr")
        return True


def branch(relaxation: Relaxation, known: Parts, run: Run) -> Parts | None:
    """Parts that beat `known`; `known` itself if there are none; None if that stays open.

    Each of k copies of the relaxation gains a column p(v) <= x(v) for the + side. The last column
    is the largest cost less t times volume, which is minimised.
    """
    problem = relaxation.problem
    graph, k, n, m = problem.graph, problem.k, problem.graph.n_nodes, problem.graph.n_edges
    signed = _incidence(problem, np.sign(graph.edges()[2]))
    x, z = sparse.eye_array(n), sparse.eye_array(m)
    hub = sparse.eye_array(1, n, k=int(np.argmax(graph.strengths)))  # Its side is +, by symmetry.
    one = sparse.block_array(
        [
            [relaxation.rows[:, :n], relaxation.rows[:, n:], None],
            [signed, z, -2 * signed],
            [-signed, z, 2 * signed],
            [x, None, -x],
            [-hub, None, hub],
        ]
    )
    costs = np.r_[_costs(problem, known.worst), np.zeros(n)]
    rows = sparse.block_array(
        [
            [sparse.block_diag([one] * k), None],
            [sparse.block_diag([-costs[None, :]] * k), np.ones((k, 1))],
            [sparse.hstack([-sparse.eye_array(n, 2 * n + m)] * k), None],
        ]
    ).tocsr()
    floors = np.r_[
        np.tile(np.r_[relaxation.floors, np.zeros(2 * m + n + 1)], k), np.zeros(k), -np.ones(n)
    ]
    ceilings = np.tile(np.r_[np.ones(n), np.full(m, 2.0), np.ones(n)], k)
    highs = _model(rows, floors, np.r_[ceilings, np.inf])
    highs.changeColBounds(len(ceilings), -np.inf, np.inf)
    highs.changeColCost(len(ceilings), 1.0)
    whole = np.flatnonzero(ceilings == 1).astype(np.int32)
    highs.changeColsIntegrality(len(whole), whole, np.ones(len(whole), np.uint8))
    highs.setOptionValue("objective_bound", -SLACK)
    highs.setOptionValue("objective_target", -1e3 * SLACK)
    highs.setOptionValue("mip_rel_gap", 0.0)
    highs.setOptionValue("mip_feasibility_tolerance", 1e-8)

    finished = _solve(highs, run, np.inf)
    if (solution := highs.getSolution()).value_valid:
        columns = np.array(solution.col_value)[:-1].reshape(k, -1) > 0.5
        inside, plus = columns[:, :n], columns[:, -n:].any(axis=0)
        labels = np.where(inside.any(axis=0), inside.argmax(axis=0), -1)
        if problem.allows(labels):
            found = problem.parts(labels, np.where(plus, 1, -1))
            if found.worst < known.worst * (1 - 1e-9):
                return found
    return known if finished else None


def _incidence(problem: Problem, signs: Floats) -> Any:
    """The matrix that gives f(u) - sign * f(v) for each edge."""
    u, v, _ = problem.graph.edges()
    entries = np.r_[np.ones(len(u)), -signs], (np.tile(np.arange(len(u)), 2), np.r_[u, v])
    return sparse.csr_array(entries, (len(u), problem.graph.n_nodes))


def _costs(problem: Problem, level: float) -> Floats:
    return np.r_[-problem.mu, abs(problem.graph.edges()[2]) / level] / problem.mu.min()


def _model(rows: Any, floors: Floats, ceilings: Floats) -> Any:
    import highspy

    highs = highspy.Highs()
    highs.silent()
    highs.addVars(len(ceilings), np.zeros(len(ceilings)), ceilings)
    _add_rows(highs, rows, floors)
    return highs


def _add_rows(highs: Any, rows: Any, floors: Floats) -> None:
    starts, columns = rows.indptr.astype(np.int32), rows.indices.astype(np.int32)
    ceilings = np.full(len(floors), np.inf)
    highs.addRows(len(floors), floors, ceilings, rows.nnz, starts, columns, rows.data)


def _solve(highs: Any, run: Run, deadline: float) -> bool:
    left = min(run.remaining, deadline - run.elapsed)
    if left <= 0:
        return False
    highs.setOptionValue("time_limit", highs.getRunTime() + left)
    highs.run()
    return highs.getModelStatus().name in ("kOptimal", "kInfeasible")
