"""Dense algebra on tall blocks of vectors.

BLAS is kept out because its threads spin against ours between products.
"""

import numpy as np

from factions.arrays import Floats
from factions.runtime.jit import kernel
from factions.runtime.lanes import Width, filled, lanes, load, store
from factions.runtime.run import Run
from factions.runtime.spans import SPAN_WORK, Span, even_spans


def padded_width(width: int) -> int:
    """The narrowest block of at least `width` columns that the kernels take."""
    return 1 if width == 1 else -(-width // 4) * 4


def panel(block: Floats) -> Width:
    """How many columns of `block` a kernel takes at once."""
    width = block.shape[1]
    return lanes(8 if width % 8 == 0 else 4 if width % 4 == 0 else 1)


def gram(left: Floats, right: Floats, mass: Floats, run: Run) -> Floats:
    """`left.T @ diag(mass) @ right`, in float64. An empty `mass` stands for ones."""

    def part(span: Span) -> Floats:
        sums = np.zeros((left.shape[1], right.shape[1]))
        _add_gram(*span, left, right, mass, np.empty(sums.shape, left.dtype), sums, panel(right))
        return sums

    return run.total(sum(run.map(part, _dense_spans(left))))


def rotate(block: Floats, rotation: Floats, run: Run) -> None:
    """Replace `block` by `block @ rotation`, for a square `rotation`."""
    rotation = np.ascontiguousarray(rotation, block.dtype)
    run.map(
        lambda span: _rotate(*span, block, rotation, np.empty_like(rotation[0]), panel(block)),
        _dense_spans(block),
    )


def _dense_spans(block: Floats) -> list[Span]:
    return even_spans(len(block), max(SPAN_WORK // block.shape[1], 256))


@kernel
def _add_gram(
    first: int,
    last: int,
    left: Floats,
    right: Floats,
    mass: Floats,
    partial: Floats,
    sums: Floats,
    width: Width,
) -> None:
    columns = right.shape[1]
    for start in range(first, last, 128):  # Short sums stay in cache and keep float32 accurate.
        for a in range(left.shape[1]):
            for b in range(0, columns, len(width)):
                value = filled(left, 0, width)
                for row in range(start, min(start + 128, last)):
                    factor = left[row, a] * mass[row] if len(mass) else left[row, a]
                    value += factor * load(right, row * columns + b, width)
                store(partial, a * columns + b, value)
            for b in range(columns):
                sums[a, b] += partial[a, b]


@kernel
def _rotate(
    first: int, last: int, block: Floats, rotation: Floats, old: Floats, width: Width
) -> None:
    columns = block.shape[1]
    for row in range(first, last):
        for b in range(0, columns, len(width)):
            store(old, b, load(block, row * columns + b, width))
        for b in range(0, columns, len(width)):
            value = filled(block, 0, width)
            for a in range(columns):
                value += old[a] * load(rotation, a * columns + b, width)
            store(block, row * columns + b, value)
