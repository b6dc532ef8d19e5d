"""The search's graph as bitsets, with the choices and funnels so far, which can be undone."""

from typing import NamedTuple

import numpy as np

from fbtool.kernels import inlined_kernel, kernel
from fbtool.solvers.bits import ONE, Words, bit, lowest_bit, popcount
from fbtool.solvers.independent.funnel import (
    MAX_DEGREE,
    Steps,
    is_thrifty,
    new_steps,
    record_funnel,
)


class Trail(NamedTuple):
    """`added[i, j]` holds the neighbours that step i gave to node j of its rim."""

    adjacency: Words
    added: Words
    steps: Steps


def new_trail(adjacency: Words) -> Trail:
    size, words = adjacency.shape
    return Trail(adjacency, np.zeros((size, MAX_DEGREE, words), dtype=np.uint64), new_steps(size))


@inlined_kernel
def strike(adjacency: Words, node: int, nodes: Words) -> None:
    """Take `node` and its neighbours out of `nodes`."""
    nodes[node >> 6] &= ~bit(node)
    for word in range(len(nodes)):
        nodes[word] &= ~adjacency[node, word]


@kernel
def toggle_edges(trail: Trail, step: int) -> None:
    """Add the edges of a step, or take them out again."""
    for place in range(trail.steps.rim_size[step]):
        node = trail.steps.rim[step, place]
        for word in range(trail.adjacency.shape[1]):
            others = trail.added[step, place, word]
            trail.adjacency[node, word] ^= others
            while others:
                trail.adjacency[64 * word + lowest_bit(others), node >> 6] ^= bit(node)
                others &= others - ONE


@inlined_kernel
def _degree(adjacency: Words, node: int, nodes: Words) -> int:
    degree = 0
    for word in range(len(nodes)):
        degree += popcount(adjacency[node, word] & nodes[word])
    return degree


@inlined_kernel
def _try_funnel(trail: Trail, step: int, node: int, nodes: Words) -> bool:
    adjacency, steps = trail.adjacency, trail.steps
    degree = 0
    for word in range(len(nodes)):
        others = adjacency[node, word] & nodes[word]
        while others:
            other = steps.neighbours[degree] = 64 * word + lowest_bit(others)
            others &= others - ONE
            steps.misses[degree] = 0
            for place in range(degree):
                missed = int(not adjacency[steps.neighbours[place], word] & bit(other))
                steps.misses[place] |= missed << degree
                steps.misses[degree] |= missed << place
            degree += 1
    if not record_funnel(steps, step, node, degree):
        return False
    if not is_thrifty(steps.rim_size[step], _degree(adjacency, steps.spout[step], nodes)):
        return False
    strike(adjacency, node, nodes)
    for place in range(steps.rim_size[step]):
        other = steps.rim[step, place]
        for word in range(len(nodes)):
            new = adjacency[steps.spout[step], word] & nodes[word] & ~adjacency[other, word]
            trail.added[step, place, word] = new
        nodes[other >> 6] |= bit(other)
    toggle_edges(trail, step)
    return True


@kernel
def reduce(trail: Trail, count: int, nodes: Words) -> tuple[int, int]:
    """Remove funnels from `nodes`, as steps from `count` on, until none is left.

    Returns the new number of steps, and a remaining node of the highest degree or -1.
    """
    while True:
        before, top, top_degree = count, -1, 0
        for word in range(len(nodes)):
            waiting = nodes[word]
            while waiting:
                node = 64 * word + lowest_bit(waiting)
                degree = _degree(trail.adjacency, node, nodes)
                if degree >= top_degree:
                    top, top_degree = node, degree
                if degree <= MAX_DEGREE and _try_funnel(trail, count, node, nodes):
                    count += 1
                waiting &= (waiting - ONE) & nodes[word]
        if count == before:
            return count, top
