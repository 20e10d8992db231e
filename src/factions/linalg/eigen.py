"""The one eigensolver: subspace iteration with Chebyshev filters.

A block of vectors finds every copy of a repeated eigenvalue, reads the graph once for all its
columns, and needs no inner product between most of its steps, which suits threads and MPI.
"""

import math
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from factions.arrays import Floats
from factions.linalg.blocks import gram, padded_width, rotate, subtract
from factions.linalg.dense import all_pairs
from factions.linalg.operator import Operator, Step
from factions.runtime.run import Run

Which = Literal["smallest", "largest", "magnitude"]

DENSE_SIZE = 160  # Up to here LAPACK on the whole matrix is quicker than iterating.
LONGEST_DENSE_SIZE = 2_000  # LAPACK cannot be interrupted, and takes about a second at this size.
MOST_STEPS = 20_000


class Eigenpairs(NamedTuple):
    values: Floats  #: from the wanted end inwards
    vectors: Floats  #: orthonormal columns
    residuals: Floats  #: |M v - value v|; some eigenvalue lies this close to each value
    converged: bool

    def first(self, count: int) -> "Eigenpairs":
        vectors = np.ascontiguousarray(self.vectors[:, :count])
        return Eigenpairs(self.values[:count], vectors, self.residuals[:count], self.converged)


def most_vectors(size: int) -> int:
    """How many eigenvectors of this length a caller may ask for."""
    return min(1_000, 1_000_000_000 // max(size, 1))


def round_seconds(size: int, entries: int, count: int) -> float:
    """About the longest that `eigenpairs` works on one core without a look at the clock.

    That is a Rayleigh-Ritz step, for a matrix with this many `entries`, or else a dense solve.
    """
    width = _width(count)
    if size <= _dense_size(width):
        return size**3 * 1.2e-10
    return width * (entries * 4e-10 + size * (2e-8 + width * 2e-10) + width**2 * 3e-10)


def eigenpairs(
    operator: Operator,
    count: int,
    run: Run,
    *,
    which: Which = "smallest",
    tolerance: float = 1e-6,
    start: Floats | None = None,
    dtype: Any = np.float64,
    most_steps: int = MOST_STEPS,
    spare: int = 0,
) -> Eigenpairs:
    """The `count` extreme eigenpairs, to residuals of `tolerance` times the spectrum's radius.

    For "magnitude" the tolerance is relative to the last eigenvalue instead, as far as round-off
    allows. Float32 reaches about 1e-5. `start` holds guesses as columns. At `most_steps` products
    or at the run's deadline, the best pairs so far come back with `converged` false. Up to two
    `spare` pairs, or a quarter of `count`, follow the wanted ones, however rough they are.
    """
    width = _width(count)
    if _is_small(operator, width, run):
        return _dense_pairs(operator, which, run).first(count + spare)
    space = _Subspace(operator, width, which, dtype, start, run)
    low, high = (0.0, 0.0) if which == "magnitude" else operator.bounds(run)
    degree = 8
    while True:
        values, wanted = space.values, space.values[count - 1]
        radius = max(-low, high, np.abs(values).max())
        if which == "magnitude":
            radius = max(abs(wanted), 50 * np.finfo(dtype).eps / tolerance * radius)
        error = space.residuals[:count].max()
        converged = bool(error <= tolerance * radius)
        if converged or space.steps >= most_steps or run.total(run.expired):
            return space.pairs(converged).first(count + spare)
        run.report(f"eigenvectors: residual {error / radius:.1e} after {space.steps:,} products")
        damped = _damped_interval(values, wanted, which, low, high, room=1 / degree**2)
        needed = math.log(4 * error / (tolerance * radius)) / max(_growth(wanted, *damped), 1e-9)
        space.filter(*damped, min(degree, math.ceil(needed)))
        degree = min(degree * 3 // 2, 400)


def outliers(
    operator: Operator,
    width: int,
    edge: float,
    run: Run,
    *,
    patience: int,
    enough: int | None = None,
    start: Floats | None = None,
) -> Eigenpairs:
    """Rough eigenpairs of largest magnitude, for a spectrum whose bulk lies within +-`edge`.

    Pairs inside the bulk are never resolved, which makes "nothing stands out" a quick answer. It
    is given after `patience` steps, by when an eigenvalue `edge * cosh(g)` has gained a factor
    `exp(g * patience)` on the bulk. The search ends sooner once `enough` pairs stand out.
    """
    width, enough = padded_width(width), enough or width
    if _is_small(operator, width, run):
        return _dense_pairs(operator, "magnitude", run).first(width)
    space = _Subspace(operator, width, "magnitude", np.float32, start, run)
    before = np.full(width, np.inf)
    while True:
        # |Mv| also sees a vector that mixes outliers from both ends, whose Ritz value is small.
        sizes = np.hypot(space.values, space.residuals)
        order = np.argsort(-sizes, kind="stable")
        beyond, errors = sizes[order] - edge, space.residuals[order] ** 2 / edge
        settled = ((errors <= 0.35 * beyond) | (np.abs(beyond - before) <= 0.02 * beyond))[:enough]
        rising = (beyond > 0) | (beyond - before > 0.015 * edge)
        resolved, before = bool(settled[rising[:enough]].all()), beyond
        if settled.all() or space.steps >= (patience if resolved else 3 * patience):
            values, vectors, residuals, _ = space.pairs(resolved)
            values = np.copysign(sizes, values)[order]
            return Eigenpairs(values, vectors.take(order, axis=1), residuals[order], resolved)
        run.report(f"spectrum: {np.count_nonzero(beyond > 0)} outside the bulk")
        degree = min(max(6, space.steps // 4 * 2), 20)
        if width == 1:  # Its error falls at a known rate once it stands out.
            rate = 2 * _growth(sizes[0], -edge, edge)
            due = math.log(4 * errors[0] / beyond[0]) / rate if rate else math.inf
            degree = math.ceil(min(max(due, 4), 12))
        space.filter(-edge, edge, degree)


def _width(count: int) -> int:
    return padded_width(count + max(2, count // 4))


def _dense_size(width: int) -> int:
    return max(DENSE_SIZE, min(5 * width, LONGEST_DENSE_SIZE), 3 * width // 2)


def _is_small(operator: Operator, width: int, run: Run) -> bool:
    return bool(run.total(operator.size) <= _dense_size(width))


def _order(values: Floats, which: Which) -> Floats:
    key = {"smallest": values, "largest": -values, "magnitude": -np.abs(values)}[which]
    return np.argsort(key, kind="stable")


def _dense_pairs(operator: Operator, which: Which, run: Run) -> Eigenpairs:
    values, vectors = all_pairs(run.gather(operator.dense(run)))
    vectors = vectors[run.first_row(operator.size) :][: operator.size]
    order = _order(values, which)
    round_off = len(values) * np.finfo(float).eps * np.abs(values).max(initial=0)
    return Eigenpairs(values[order], vectors[:, order], np.full(len(values), round_off), True)


def _damped_interval(
    values: Floats, wanted: float, which: Which, low: float, high: float, room: float
) -> tuple[float, float]:
    """All that lies beyond the block. If the block ends inside a cluster of eigenvalues, `room`
    lets the wanted ones still gain on the rest."""
    if which == "magnitude":
        edge = max(min(abs(values[-1]), abs(wanted) * (1 - 2 * room)), 1e-6 * abs(values[0]))
        return -edge, edge
    if which == "largest":
        near, far = _damped_interval(-values, -wanted, "smallest", -high, -low, room)
        return -far, -near
    near = max(values[-1], wanted + room * (high - low))
    return min(near, high - 0.1 * (high - values[0])), high


def _growth(value: float, low: float, high: float) -> float:
    """The logarithm of what `value` gains in one step of the filter that damps [low, high]."""
    return math.acosh(max(abs(2 * value - low - high) / (high - low), 1.0))


class _Subspace:
    """A block of Ritz vectors, held in the operator's scaled coordinates."""

    def __init__(
        self,
        operator: Operator,
        width: int,
        which: Which,
        dtype: Any,
        start: Floats | None,
        run: Run,
    ) -> None:
        self.operator, self.which, self.run = operator, which, run
        self.steps = 0
        self._rng = run.rng(0, width)
        self._damped: tuple[float, float] | None = None
        self._scale = (
            None if operator.scale is None else operator.scale.astype(dtype, copy=False)[:, None]
        )
        self._mass = np.empty(0, dtype) if self._scale is None else 1 / self._scale.ravel() ** 2
        self.block = self._random(width, dtype, start)
        self._previous, self._image = np.zeros(self.block.shape, dtype), np.empty_like(self.block)
        self._extract()

    def filter(self, low: float, high: float, degree: int) -> None:
        """Take up to `degree` more steps of the Chebyshev polynomial small on [low, high]."""
        # Stop before the leading vector drowns the others' digits.
        headroom = -0.35 * math.log(np.finfo(self.block.dtype).eps) if len(self.values) > 1 else 25
        fastest = _growth(self.values[0], low, high)
        if not self.steps:  # Ritz values of a random block say nothing yet about the extremes.
            degree = min(degree, 2 if len(self.values) > 1 else 6)
        degree = max(1, min(degree, int(headroom / max(fastest, 1e-9))))
        a, b = 2 / (high - low), -(high + low) / (high - low)
        steps = [(2 * a, 2 * b, -1.0)] * degree
        if self._damped != (low, high):  # Otherwise carry on: a restart loses a factor of two.
            steps[0], self._damped = (a, b, 0.0), (low, high)
        self.block, self._previous = self.operator.recur(
            self.block, self._previous, self._in_time(steps), self.run
        )
        self._extract()

    def pairs(self, converged: bool) -> Eigenpairs:
        """The outcome. The subspace cannot be used afterwards."""
        del self._previous, self._image
        self.operator.release()
        if self._scale is not None:
            self.block /= self._scale
        return Eigenpairs(self.values, self.block, self.residuals, converged)

    def _in_time(self, steps: list[Step]) -> Iterator[Step]:
        """The first step, and as many more as the run has time for."""
        for step in steps:
            self.steps += 1
            yield step
            if self.run.total(self.run.expired):
                return

    def _random(self, width: int, dtype: Any, start: Floats | None = None) -> Floats:
        block = self.run.random_rows(self._rng, (self.operator.size, width), dtype)
        block -= 0.5
        if start is not None:
            guesses = start.reshape(len(block), -1)[:, :width]
            block[:, : guesses.shape[1]] = guesses
        self.operator.confine(block, self.run)
        if self._scale is not None:
            block *= self._scale
        return block

    def _gram(self, left: Floats, right: Floats) -> Floats:
        return gram(left, right, self._mass, self.run)

    def _whitening(self) -> Floats:
        """A matrix that makes the block orthonormal, after mending it if it is nearly singular."""
        eps = np.finfo(self.block.dtype).eps
        while True:
            overlaps = self._gram(self.block, self.block)
            lengths = np.sqrt(np.maximum(overlaps.diagonal(), np.finfo(self.block.dtype).tiny))
            if (faded := lengths < 100 * eps * lengths.max()).any():
                # An operator of low rank left only round-off here, which may not be confined.
                self.block[:, ~faded] /= lengths[~faded]
                self.block[:, faded] = self._random(int(faded.sum()), self.block.dtype.type)
                self._damped = None
                continue
            spread, axes = np.linalg.eigh(overlaps / np.outer(lengths, lengths))
            whitening = axes / lengths[:, None] / np.sqrt(np.maximum(spread, eps))
            if spread[0] > 1e-2:
                return whitening
            rotate(self.block, whitening, self.run)
            rotate(self._previous, whitening, self.run)
            if (lost := spread < 10 * eps).any():
                self.block[:, lost] = self._random(int(lost.sum()), self.block.dtype.type)
                self._damped = None

    def _extract(self) -> None:
        """Rayleigh-Ritz: turn the block into the best approximate eigenvectors in its span."""
        whitening = self._whitening()
        image = self.operator.recur(self.block, self._image, [(1, 0, 0)], self.run)[0]
        values, axes = np.linalg.eigh(whitening.T @ self._gram(self.block, image) @ whitening)
        order = _order(values, self.which)
        self.values, rotation = values[order], whitening @ axes[:, order]
        for block in (self.block, self._previous, image):
            rotate(block, rotation, self.run)
        subtract(image, self.block, self.values, self.run)
        self.residuals = np.sqrt(self._gram(image, image).diagonal())
