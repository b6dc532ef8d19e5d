"""The funnel reduction, and the record of steps that turns a reduced solution into a real one.

Suppose that all neighbours of a node but one, its spout, form a clique. Then some maximum
independent set holds the node or the spout. Call the neighbours that do not touch the spout the
rim. Remove the node, the spout and their common neighbours, and join the rim to the spout's other
neighbours: α falls by exactly 1. At degree 2 this is folding. With no rim, the node is just taken.
"""

from typing import NamedTuple

from fbtool.kernels import inlined_kernel, kernel
from fbtool.solvers.kernel_arrays import Nodes, integers
from fbtool.sparse import Mask

MAX_DEGREE = 4
_MAX_GROWTH = 5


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
    neighbours, misses = integers(2, MAX_DEGREE)
    return Steps(taken, spout, rim_size, integers(size, MAX_DEGREE), neighbours, misses)


@inlined_kernel
def record_funnel(steps: Steps, step: int, node: int, degree: int) -> bool:
    """Write the step if the node under test is a funnel. An earlier neighbour is a better spout."""
    for spout in range(max(degree, 1)):
        gaps = 0
        for place in range(degree):
            if place != spout:
                gaps |= steps.misses[place] & ~(1 << spout)
        if not gaps:
            steps.taken[step] = node
            steps.spout[step] = steps.neighbours[spout]
            steps.rim_size[step] = 0
            for place in range(degree):
                if steps.misses[spout] >> place & 1:
                    steps.rim[step, steps.rim_size[step]] = steps.neighbours[place]
                    steps.rim_size[step] += 1
            return True
    return False


@inlined_kernel
def is_thrifty(rim_size: int, spout_degree: int) -> bool:
    """Whether a funnel adds few edges. One that adds many tangles the cliques that bound α."""
    return (rim_size - 1) * spout_degree <= _MAX_GROWTH


@kernel
def unfold(steps: Steps, count: int, chosen: Mask) -> None:
    """Extend an independent set of what the first `count` steps left, by one node a step."""
    for step in range(count - 1, -1, -1):
        node = steps.taken[step]
        for place in range(steps.rim_size[step]):
            if chosen[steps.rim[step, place]]:
                node = steps.spout[step]
        chosen[node] = True
