"""Groups in a dense weighted graph, such as a matrix of correlations.

Every pair has a weight, so which edges exist says nothing, and the weights of a correlation matrix
are not independent, as a block model would have them. Instead the one factor common to all nodes is
taken out, and the rest of the spectrum is held against a Marchenko-Pastur law fitted to it.
"""

import math
from typing import Any

import numpy as np

from factions.arrays import Floats
from factions.community.answer import Answer, placed, structure_of
from factions.community.rounding import likeliest, softmax, unit_rows
from factions.graph import Graph
from factions.linalg.eigen import eigenpairs
from factions.linalg.kmeans import kmeans_centres
from factions.linalg.operator import Operator
from factions.runtime.run import Run

LEAST_NODES = 6
DENSITY = 0.6
PROBES = 128
SAME_DIRECTION = 0.7  # Groups whose centres have a larger cosine are one group.


def is_dense(graph: Graph) -> bool:
    """Whether the graph has weights or signs, on most pairs of its nodes that have any edge."""
    n = int(np.count_nonzero(graph.degrees)) if graph.stored_weights is not None else 0
    return n >= LEAST_NODES and graph.n_edges > DENSITY * n * (n - 1) / 2


def factor_groups(graph: Graph, k: int | None, run: Run) -> Answer:
    members = graph.degrees > 0
    matrix = graph.adjacency[members][:, members].toarray()
    loadings = _take_out_common_factor(matrix)
    values, vectors, count, centre, edge, converged = _spectrum(matrix, loadings, k or 2, run)
    dimensions = count if k is None else min(max(count, k - 1), k + 1)
    embedding = vectors[:, :dimensions] * np.sqrt(np.abs(values[:dimensions] - centre))
    evidence: dict[str, Any] = {
        "embedding": placed(embedding.astype(np.float32), members),
        "eigenvalues": values[: count + 8] - centre,
        "bulk_edge": edge,
        "method": "factor_model",
        "converged": converged,
    }
    if not dimensions:
        return Answer.one_group(members, **evidence)
    points = np.column_stack([loadings, embedding])
    centres = kmeans_centres(unit_rows(points), min(k or count + 1, len(points)), run)
    if k is None:
        centres = _distinct(
            centres, np.bincount(likeliest(points @ unit_rows(centres).T), minlength=len(centres))
        )
    chances = _posterior(points, centres)
    if chances.shape[1] == 1:
        return Answer.one_group(members, **evidence)
    if not count:  # The groups were asked for, but are only noise.
        chances = (0.999 / chances.shape[1] + 0.001 * chances).astype(np.float32)
    return Answer(
        labels=placed(likeliest(chances), members, -1),
        chances=placed(chances, members),
        detected=count > 0,
        structure=structure_of(values[:count] - centre),
        **evidence,
    )


def _take_out_common_factor(matrix: Floats) -> Floats:
    """Leave in `matrix` what loadings of one sign do not explain, with rows of like variance.

    Returns those loadings, on the same scale.
    """
    matrix /= np.abs(matrix).max()
    sign = 1.0 if matrix.sum() >= 0 else -1.0
    strengths, loadings = sign * matrix.sum(axis=1), np.zeros(len(matrix))
    # A factor that moves many nodes the other way is not common: it splits them into two camps.
    is_common = np.sum(np.minimum(strengths, 0) ** 2) <= 0.02 * np.sum(strengths**2)
    for _ in range(50 * is_common):  # The diagonal is missing, so it is filled in from the fit.
        whole = np.maximum(strengths + loadings**2, 0)
        loadings = whole / math.sqrt(whole.sum() or 1)
    matrix -= sign * np.outer(loadings, loadings)
    np.fill_diagonal(matrix, 0)
    matrix[np.abs(matrix) < 1e-7] = 0  # An exact fit leaves round-off, which has patterns.
    for _ in range(3):
        variances = np.einsum("ij,ij->i", matrix, matrix) / len(matrix)
        if not variances.any():
            break
        scale = np.maximum(variances, 1e-3 * variances.mean()) ** -0.25
        matrix *= scale
        matrix *= scale[:, None]
        loadings *= scale
        np.clip(matrix, -8, 8, out=matrix)  # One huge weight is not a group.
    return loadings


class _Matrix(Operator):
    def __init__(self, matrix: Floats) -> None:
        self.size, self._matrix = len(matrix), matrix

    def apply(self, block: Floats, run: Run) -> Floats:
        return self._matrix @ block


def _spectrum(
    matrix: Floats, loadings: Floats, least: int, run: Run
) -> tuple[Floats, Floats, int, float, float, bool]:
    """Eigenpairs across the common factor, how many stand out, the bulk's centre and half-width."""
    n = len(matrix)
    common = unit_rows(loadings[None])[0]
    matrix -= np.outer(common, common @ matrix)
    matrix -= np.outer(matrix @ common, common)
    wanted = min(max(least + 1, 12), n - 1)
    while True:
        values, vectors, _, converged = eigenpairs(
            _Matrix(matrix), wanted, run, which="magnitude", tolerance=0.02, most_steps=300
        )
        probes = np.eye(n) if n <= PROBES else run.rng(6).choice([-1, 1], (n, PROBES)) / PROBES**0.5
        once = matrix @ (probes - vectors @ (vectors.T @ probes))
        once -= vectors @ (vectors.T @ once)
        rest = np.array(
            [
                matrix.trace() - values.sum(),
                np.vdot(matrix, matrix) - values @ values,
                np.vdot(once, matrix @ once),
            ]
        )
        count, centre, edge = _count_outliers(values, rest, n - 1)
        if count < wanted - 2 or wanted > n // 2:
            break
        wanted = min(3 * wanted, n - 1)
    order = np.argsort(-np.abs(values - centre), kind="stable")
    return values[order], vectors[:, order], count, centre, edge, converged


def _count_outliers(values: Floats, rest: Floats, size: int) -> tuple[int, float, float]:
    """The most of `values` that all lie beyond the law fitted to what follows them.

    `rest` holds the first three power sums of the other eigenvalues. A Marchenko-Pastur law ends
    at 2 + skewness standard deviations from its mean, and a semicircle is the case without skew.
    """
    for count in range(min(len(values), size // 2), 0, -1):
        left = size - count
        mean, square, cube = (
            rest + [(values[count:] ** power).sum() for power in (1, 2, 3)]
        ) / left
        deviation = math.sqrt(max(square - mean**2, 1e-12 * values[0] ** 2, 1e-200))
        skew = (
            abs(cube - 3 * mean * square + 2 * mean**3) / deviation**3
            if deviation > 1e-5 * abs(values[0])
            else 0
        )
        # The edge of a finite spectrum wavers by about n^(-2/3), and the fit itself by 1 / n.
        edge = deviation * (2 + skew + (1 + skew) * (2.5 * left ** (-2 / 3) + 8 / left))
        if np.abs(values[:count] - mean).min() > edge:
            return count, mean, edge
    return 0, mean, edge


def _distinct(centres: Floats, sizes: Floats) -> Floats:
    """Merge centres that differ in how much of their factors they take, but not in which."""
    centres, sizes = centres[sizes > 0], sizes[sizes > 0]
    while len(centres) > 1:
        directions = unit_rows(centres[:, 1:])
        cosines = np.triu(directions @ directions.T, 1)
        pair = list(np.unravel_index(cosines.argmax(), cosines.shape))
        if cosines.max() < SAME_DIRECTION:
            break
        centres = np.vstack(
            [np.delete(centres, pair, 0), np.average(centres[pair], 0, sizes[pair])]
        )
        sizes = np.append(np.delete(sizes, pair), sizes[pair].sum())
    return centres


def _posterior(points: Floats, centres: Floats) -> Floats:
    """Each node is a positive multiple of its group's direction, plus round Gaussian noise."""
    lengths = np.einsum("ij,ij->i", points, points)
    along = points @ unit_rows(centres).T
    explained = along * np.abs(along)
    variance = (lengths - explained.max(axis=1)).mean() / (points.shape[1] - 1)
    return softmax(explained / (2 * max(variance, 1e-6 * lengths.mean(), 1e-200))).astype(
        np.float32
    )
