"""One extreme eigenpair by Lanczos' recurrence, in far fewer products than a block needs.

A single vector sees each eigenvalue once, so repeated ones are a job for `eigenpairs`. The basis
stays orthogonal until the first pair has converged (Paige), and the recurrence stops there.
"""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from factions.arrays import Floats
from factions.linalg.eigen import DENSE_SIZE, MOST_STEPS, eigenpairs
from factions.linalg.operator import Operator
from factions.runtime.jit import fast_kernel
from factions.runtime.run import Run
from factions.runtime.spans import even_spans

#: The basis holds this many numbers, within these many vectors. When full, it starts afresh.
BASIS_NUMBERS, SHORTEST_BASIS, LONGEST_BASIS = 1 << 25, 16, 100


class LeadingPair(NamedTuple):
    value: float
    vector: Floats  #: of length 1
    residual: float  #: |M v - value v|; some eigenvalue lies this close to the value
    converged: bool
    runner_up: float  #: a rough value of the next eigenvalue, which errs inwards


def leading_pair(
    operator: Operator,
    run: Run,
    *,
    which: Literal["smallest", "largest"] = "largest",
    tolerance: float = 1e-6,
    dtype: Any = np.float64,
    most_steps: int = MOST_STEPS,
) -> LeadingPair:
    """The pair at one end, to a residual of `tolerance` times the spectrum's radius.

    Float32 reaches about 1e-5. At `most_steps` products or at the run's deadline, the best pair so
    far comes back with `converged` false.
    """
    size = run.total(operator.size)
    if size <= DENSE_SIZE:
        values, vectors, residuals, _ = eigenpairs(operator, 2, run, which=which)
        return LeadingPair(float(values[0]), vectors[:, 0], float(residuals[0]), True, values[-1])
    scale = None if operator.scale is None else operator.scale.astype(dtype, copy=False)[:, None]
    vector = run.random_rows(run.rng(0, 1), (operator.size,), dtype).reshape(-1, 1) - 0.5
    operator.confine(vector, run)
    if scale is not None:
        vector *= scale
    room = int(np.clip(BASIS_NUMBERS // size, SHORTEST_BASIS, LONGEST_BASIS))
    sign, runner_up, radius = (1 if which == "largest" else -1), -np.inf, 0.0
    while True:
        basis = np.empty((min(room, most_steps) + 1, operator.size, 1), dtype)
        basis[0] = vector
        tridiagonal = np.zeros((len(basis), len(basis)))
        for steps, (diagonal, below) in enumerate(_recurrence(operator, basis, scale, run), 1):
            tridiagonal[steps - 1 : steps + 1, steps - 1] = sign * diagonal, sign * below
            most_steps -= 1
            stopped = most_steps <= 0 or run.total(run.expired)
            last = stopped or steps == len(basis) - 1 or below <= tolerance * radius
            if steps % (1 + steps // 24) and not last:
                continue  # A solve of the tridiagonal matrix soon costs more than a product.
            values, axes = np.linalg.eigh(tridiagonal[:steps, :steps])
            radius = max(radius, -values[0], values[-1])
            residual = float(below * abs(axes[-1, -1]))
            converged = bool(residual <= tolerance * radius)
            if converged or stopped:
                break
        runner_up = max(runner_up, values[max(steps - 2, 0)])
        vector = np.einsum("s,sij->ij", axes[:, -1].astype(dtype), basis[:steps])
        if converged or stopped:
            break
        run.report(f"eigenvector: residual {residual / radius:.1e}")
    operator.release()
    vector = (vector if scale is None else vector / scale).ravel()
    vector /= np.sqrt(run.total(np.square(vector).sum()))
    return LeadingPair(float(sign * values[-1]), vector, residual, converged, sign * runner_up)


def _recurrence(
    operator: Operator, basis: Floats, scale: Floats | None, run: Run
) -> Iterator[tuple[float, float]]:
    """Fill the basis from its first vector. Yields the tridiagonal matrix, column by column."""
    vectors, spans = basis[:, :, 0], even_spans(basis.shape[1])
    mass = np.ones_like(vectors[0]) if scale is None else 1 / scale.ravel() ** 2

    def reduce(target: int, factor: float, source: int, partner: int) -> float:
        arrays = vectors[target], vectors[source], vectors[partner], mass
        return run.total(sum(run.map(lambda span: _reduce(*span, factor, *arrays), spans)))

    length = reduce(0, 0.0, 0, 0) ** 0.5
    for step in range(len(basis) - 1):
        basis[step] *= 1 / length
        operator.recur(basis[step], basis[step + 1], [(1, 0, 0)], run)
        diagonal = reduce(step + 1, length if step else 0.0, max(step - 1, 0), step)
        length = reduce(step + 1, diagonal, step, step + 1) ** 0.5
        yield diagonal, length


@fast_kernel
def _reduce(
    first: int,
    last: int,
    factor: float,
    target: Floats,
    source: Floats,
    partner: Floats,
    mass: Floats,
) -> float:
    """Take `factor` times `source` from `target`, and return its inner product with `partner`."""
    total = 0.0
    for row in range(np.uint64(first), np.uint64(last)):
        target[row] -= factor * source[row]
    for row in range(np.uint64(first), np.uint64(last)):
        total += np.float64(target[row]) * partner[row] * mass[row]
    return total
