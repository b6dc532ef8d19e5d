"""The funnel reduction, and the record of steps that turns a reduced solution into a real one.

Suppose that all neighbours of a node but one, its spout, form a clique. Then some maximum
independent set holds the node or the spout. Call the neighbours that do not touch the spout the
rim. Remove the node, the spout and their common neighbours, and join the rim to the spout's other
neighbours: α falls by exactly 1. At degree 2 this is folding. With no rim, the node is just taken.
"""

from typing import NamedTuple

from fbtool.kernels import inlined_kernel, kernel
from fbtool.solvers.independent.lists import Lists, adjacent, span
from fbtool.solvers.kernel_arrays import Nodes, integers
from fbtool.sparse import Mask

_MAX_DEGREE = 4
_MAX_GROWTH = 5
_MAX_SCAN = 500
"""Funnels whose test would scan or copy longer lists are left alone."""


class Steps(NamedTuple):
    """Step i adds one node to the set: `taken[i]`, or `spout[i]` if one of `rim[i]` is in it."""

    taken: Nodes
    spout: Nodes
    rim_size: Nodes
    rim: Nodes
    # The node under test: its neighbours, and for each a bit for every other that it misses.
    neighbours: Nodes
    misses: Nodes


def new_steps(size: int) -> Steps:
    taken, spout, rim_size = integers(3, size)
    neighbours, misses = integers(2, _MAX_DEGREE)
    return Steps(taken, spout, rim_size, integers(size, _MAX_DEGREE), neighbours, misses)


@inlined_kernel
def record_funnel(lists: Lists, steps: Steps, step: int, node: int) -> bool:
    """Write the step, if the node is a funnel that is cheap to remove."""
    if lists.degree[node] > _MAX_DEGREE:
        return False
    row, degree = steps.neighbours, 0
    for other in lists.pool[span(lists, node)]:
        # Sorted by degree, since the spout's list is the one that gets copied.
        place = degree
        while place and lists.degree[row[place - 1]] > lists.degree[other]:
            row[place] = row[place - 1]
            place -= 1
        row[place] = other
        steps.misses[degree] = 0
        degree += 1
    if degree > 1 and lists.degree[row[degree - 2]] > _MAX_SCAN:
        return False
    for place in range(degree):
        for earlier in range(place):
            if not adjacent(lists, row[place], row[earlier]):
                steps.misses[place] |= 1 << earlier
                steps.misses[earlier] |= 1 << place
    steps.taken[step], steps.rim_size[step] = node, 0
    for spout in range(degree):
        gaps = rim_size = 0
        for place in range(degree):
            if place != spout:
                gaps |= steps.misses[place] & ~(1 << spout)
            if steps.misses[spout] >> place & 1:
                steps.rim[step, rim_size] = row[place]
                rim_size += 1
        if not gaps:
            steps.spout[step], steps.rim_size[step] = row[spout], rim_size
            # A funnel that adds many edges tangles the cliques that bound α.
            copied = lists.degree[row[spout]] if rim_size else 0
            return bool(copied <= _MAX_SCAN and (rim_size - 1) * copied <= _MAX_GROWTH)
    return degree == 0


@kernel
def unfold(steps: Steps, chosen: Mask) -> None:
    """Extend an independent set of what the steps left, by one node a step."""
    for step in range(len(steps.taken) - 1, -1, -1):
        node = steps.taken[step]
        for place in range(steps.rim_size[step]):
            if chosen[steps.rim[step, place]]:
                node = steps.spout[step]
        chosen[node] = True
