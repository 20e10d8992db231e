"""The compiled steps of the multilevel search, and a whole search of a small graph in one call."""

import numpy as np

from factions.arrays import Array, Bools, Floats, Ints
from factions.graph.contraction import list_lower, mirror
from factions.runtime.jit import bare_kernel

MOST_PASSES = 30
# A pass takes a random part of the nodes at a time, each part in order. Ranks that take turns then
# make the very moves that one process does.
ROUNDS = 4
DEEPEST = 12  # Each contraction leaves about a quarter of the nodes.


def scratch_for(n: int) -> tuple[Ints, Ints, Bools, Floats, Ints, Floats, Ints]:
    """What `move` works in: order, ends, calm, held, moves, pull and seen."""
    order, seen = np.empty(n + 1, np.int32), np.empty(n + 1, np.int32)
    ends, moves = np.empty(ROUNDS + 1, np.int64), np.empty(MOST_PASSES + 1, np.int64)
    return order, ends, np.empty(n, bool), np.empty((n, 2)), moves, np.empty(n), seen


@bare_kernel
def add_up(labels: Ints, volumes: Floats, inertia: Floats, sums: Floats, held: Floats) -> None:
    for node in range(len(labels)):
        sums[labels[node], 0] = sums[labels[node], 1] = held[labels[node]] = 0.0
    for node in range(len(labels)):
        sums[labels[node], 0] += volumes[node, 0]
        sums[labels[node], 1] += volumes[node, 1]
        held[labels[node]] += inertia[node]


@bare_kernel
def begin(
    labels: Ints,
    volumes: Floats,
    start: int,
    stop: int,
    key: int,
    unused: int,
    order: Ints,
    ends: Ints,
    calm: Bools,
    held: Floats,
    moves: Ints,
    pull: Floats,
) -> None:
    """Add up each group's volumes, and deal the nodes from `start` to `stop` into rounds.

    Labels from `unused` on are for nodes that do best alone. `moves` counts the moves of each pass,
    and ends with the next such label.
    """
    for node in range(len(labels)):
        calm[node], held[node, 0], held[node, 1], pull[node] = False, 0.0, 0.0, 0.0
    for node in range(len(labels)):
        held[labels[node], 0] += volumes[node, 0]
        held[labels[node], 1] += volumes[node, 1]
    for number in range(MOST_PASSES):
        moves[number] = 0
    moves[MOST_PASSES] = unused
    # Runs of consecutive nodes are random enough, and kinder to the cache.
    shift = count = ends[0] = 0
    while len(labels) >> shift > 20_000:
        shift += 1
    for number in range(ROUNDS):
        for node in range(start, stop):
            lot = (key + (node >> shift)) * 1103515245 & 0x7FFFFFFF
            lot = (lot ^ lot >> 15) * 1103515245 & 0x7FFFFFFF
            order[count] = node
            count += lot * ROUNDS >> 31 == number
        ends[number + 1] = count


@bare_kernel
def move(
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    volumes: Floats,
    null: Floats,
    inertia: Floats,
    order: Ints,
    ends: Ints,
    first: int,
    last: int,
    labels: Ints,
    calm: Bools,
    held: Floats,
    moves: Ints,
    pull: Floats,
    seen: Ints,
) -> None:
    """Visit the nodes that are not `calm`, in the rounds from `first` to `last`, until a pass moves
    one in a hundred at most. A move stirs the neighbours that it may have swayed."""
    enough = len(labels) // 100
    for number in range(first, last):
        passed, part = number // ROUNDS, number % ROUNDS
        if passed and moves[passed - 1] <= enough:
            return
        for place in range(np.uint64(ends[part]), np.uint64(ends[part + 1])):
            row = np.uint64(order[place])
            if calm[row]:
                continue
            calm[row], own, count = True, np.uint32(labels[row]), np.uint64(0)
            begin, end = np.uint64(indptr[row]), np.uint64(indptr[row + np.uint64(1)])
            for entry in range(begin, end):
                group = np.uint32(labels[np.uint32(indices[entry])])
                seen[count] = group
                count += np.uint64(pull[group] == 0)
                pull[group] += weights[entry]
            x, y = volumes[row, 0], volumes[row, 1]
            a, b = x * null[0, 0] + y * null[1, 0], x * null[0, 1] + y * null[1, 1]
            held[own, 0] -= x
            held[own, 1] -= y
            best, most = own, pull[own] - a * held[own, 0] - b * held[own, 1]
            most += inertia[row] + 1e-9 * (x + y)
            for slot in range(count):
                group = np.uint32(seen[slot])
                gain = pull[group] - a * held[group, 0] - b * held[group, 1]
                pull[group] = 0
                if gain > most:
                    best, most = group, gain
            if most < 0 and moves[MOST_PASSES] < len(labels):
                best = np.uint32(moves[MOST_PASSES])
                moves[MOST_PASSES] += 1
            held[best, 0] += x
            held[best, 1] += y
            if best != own:
                labels[row] = best
                moves[passed] += 1
                for entry in range(begin, end):
                    near = np.uint32(indices[entry])
                    calm[near] &= (labels[near] == best) & (weights[entry] > 0)


@bare_kernel
def renumber(labels: Ints, numbers: Floats) -> int:
    """In order of the groups' first nodes. `numbers` is zero at first. Returns the count."""
    count = 0
    for node in range(len(labels)):
        if not numbers[labels[node]]:
            count += 1
            numbers[labels[node]] = count
        labels[node] = numbers[labels[node]] - 1
    return count


def search_small(*arrays: Array) -> int:
    """Given indptr, indices, weights, volumes and inertia, then nulls, keys and `found`: fill a row
    of that for each null model and key, until one has a single group. Returns how many."""
    n, stacks = len(arrays[4]), []
    for first in arrays[:5]:
        stacks.append(np.empty((DEEPEST, len(first) + 1, *first.shape[1:]), first.dtype))
        stacks[-1][0, :-1] = first
    levels = np.empty((DEEPEST, n), np.int32), np.empty(DEEPEST, np.int64)
    spare = np.zeros((4, n), np.int32), np.empty((2, n + 1), np.int64), np.empty((2, n))
    return _search(*stacks, *arrays[5:], *levels, *spare, *scratch_for(n))


@bare_kernel
def _search(
    indptrs: Ints,
    indices: Ints,
    weights: Floats,
    volumes: Floats,
    inertia: Floats,
    nulls: Floats,
    keys: Ints,
    found: Ints,
    groups: Ints,
    sizes: Ints,
    shorts: Ints,
    longs: Ints,
    floats: Floats,
    order: Ints,
    ends: Ints,
    calm: Bools,
    held: Floats,
    moves: Ints,
    pull: Floats,
    seen: Ints,
) -> int:
    """The first five arrays have a row for each depth, of which the first holds the graph and the
    last is spare. Those after `found` are room to work in, and `shorts` starts as zeros."""
    first, last = np.int64(0), ROUNDS * MOST_PASSES  # A literal 0 would compile the steps again.
    for row in range(len(found)):
        depth, rising = 0, False
        count = sizes[0] = found.shape[1]
        while depth >= 0:
            n, own = sizes[depth], volumes[depth]
            labels, rows, to, by = groups[depth, :n], indptrs[depth], indices[depth], weights[depth]
            for node in range(n):
                labels[node] = groups[depth + 1, labels[node]] if rising else node
            key, null, pinned = keys[row] + n * (1 + rising), nulls[row], inertia[depth]
            begin(labels, own, first, n, key, count, order, ends, calm, held, moves, pull)
            move(rows, to, by, own, null, pinned, order, ends, first, last, labels, calm, held,
                 moves, pull, seen)  # fmt: skip
            count = renumber(labels, pull)
            if rising or count == 1 or count == n or depth + 2 == DEEPEST:
                # If no two groups joined, the level above has nothing to reconsider.
                depth -= 1 + (count == n and not rising)
                rising = True
                continue
            depth += 1
            sizes[depth], lower, upper = count, longs[0], indptrs[depth]
            targets, sums = indices[-1], weights[-1]
            list_lower(rows, to, by, labels, shorts[0], shorts[1, :count], shorts[2], shorts[3],
                       seen, floats[0], floats[1], lower, targets, sums, upper)  # fmt: skip
            mirror(count, lower, targets, sums, longs[1], upper, indices[depth], weights[depth])
            add_up(labels, own, pinned, volumes[depth], inertia[depth])
        for node in range(found.shape[1]):
            found[row, node] = groups[0, node]
        if count == 1:
            return row + 1
    return len(found)
