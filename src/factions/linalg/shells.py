"""Rows of the distance matrix, and of its difference from the matrix of walks.

Both kernels take the same arguments. They write one row per source into `sizes`, `columns` and
`values` until `most_steps` have passed or another row might not fit, and return the rows, entries
and steps that they got through. `depth` is zero outside a search, and one more than the distance
within it. `tally` holds, per node, the summed weight and the number of the walks that reach it.
"""

from factions.arrays import Floats, Ints
from factions.runtime.jit import kernel
from factions.runtime.lanes import prefetch


@kernel
def sphere_rows(
    sources: Ints,
    length: int,
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    depth: Ints,
    tally: Floats,
    queue: Ints,
    _products: Floats,
    most_steps: float,
    sizes: Ints,
    columns: Ints,
    values: Floats,
) -> tuple[int, int, int]:
    """The distance matrix itself, by breadth-first search."""
    done = count = steps = 0
    while done < len(sources) and steps <= most_steps and count + len(depth) <= len(columns):
        source = sources[done]
        queue[0, 0], depth[source], tally[source, 0], tally[source, 1] = source, 1, 1.0, 1.0
        head, size = 0, 1
        while head < size and depth[queue[head, 0]] <= length:
            node = queue[head, 0]
            if size == len(depth) and depth[queue[size - 1, 0]] <= length:
                break  # Every node is nearer.
            steps += indptr[node + 1] - indptr[node]
            for entry in range(indptr[node], indptr[node + 1]):
                other = indices[entry]
                if depth[other] == 0:
                    queue[size, 0], depth[other] = other, depth[node] + 1
                    size += 1
                    if len(weights):
                        tally[other, 0] = tally[other, 1] = 0.0
                if len(weights) and depth[other] > depth[node]:
                    tally[other, 0] += tally[node, 0] * weights[entry]
                    tally[other, 1] += tally[node, 1]
            head += 1
        first = count
        for place in range(size):
            node = queue[place, 0]
            if depth[node] > length:
                columns[count] = node
                values[count] = tally[node, 0] / tally[node, 1] if len(weights) else 1.0
                count += 1
            depth[node] = 0
        sizes[done] = count - first
        done += 1
    return done, count, steps


@kernel
def excess_rows(
    sources: Ints,
    length: int,
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    depth: Ints,
    tally: Floats,
    queue: Ints,
    products: Floats,
    most_steps: float,
    sizes: Ints,
    columns: Ints,
    values: Floats,
) -> tuple[int, int, int]:
    """Walks minus distances, which differ only at nodes that more than one walk reaches.

    The queue holds every walk's last two nodes. A negative depth marks a node reached again.
    """
    done = count = steps = 0
    while done < len(sources) and steps <= most_steps and count + len(depth) <= len(columns):
        source = sources[done]
        queue[0, 0], queue[0, 1], products[0], depth[source] = source, -1, 1.0, 1
        head, size, first = 0, 1, count
        for level in range(2, length + 2):
            start, head = head, size
            for walk in range(start, head):
                prefetch(indptr, queue[min(walk + 12, size - 1), 0])
                prefetch(indices, indptr[queue[min(walk + 6, size - 1), 0]])
                node = queue[walk, 0]
                for entry in range(indptr[node], indptr[node + 1]):
                    other = indices[entry]
                    if other == queue[walk, 1]:
                        continue
                    queue[size, 0], queue[size, 1] = other, node
                    if len(weights):
                        products[size] = products[walk] * weights[entry]
                    size += 1
                    if depth[other] == 0:
                        depth[other] = level
                    elif depth[other] > 0:
                        depth[other] = -depth[other]
                        tally[other, 0] = tally[other, 1] = 0.0
        for walk in range(head, size):
            node = queue[walk, 0]
            if depth[node] < 0:
                if tally[node, 1] == 0:
                    columns[count] = node
                    count += 1
                tally[node, 0] += products[walk] if len(weights) else 1.0
                tally[node, 1] += 1
        for place in range(first, count):
            total, walks = tally[columns[place], 0], tally[columns[place], 1]
            values[place] = total - total / walks if -depth[columns[place]] > length else total
        for walk in range(size):
            depth[queue[walk, 0]] = 0
        steps += size
        sizes[done] = count - first
        done += 1
    return done, count, steps
