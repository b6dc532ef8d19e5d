"""Folding, and the record of steps that turns a reduced solution into a real one.

Suppose that a node has just two neighbours, and they are not joined. Then some maximum independent
set holds the node or both of them. Remove the node, and merge one neighbour into the other: α falls
by exactly 1. A node with fewer neighbours, or with two that are joined, is just taken.
"""

from fbtool.kernels import kernel
from fbtool.solvers.kernel_arrays import Nodes
from fbtool.sparse import Mask

Steps = Nodes
"""Each row adds one node to the set: `MERGED` if `KEPT` is in the set, and otherwise `NODE`."""

NODE, MERGED, KEPT = range(3)
NO_NODE = -1


@kernel
def unfold(steps: Steps, chosen: Mask) -> None:
    """Extend an independent set of what the steps left, by one node a step."""
    for step in range(len(steps) - 1, -1, -1):
        kept = steps[step, KEPT]
        takes_both = kept != NO_NODE and chosen[kept]
        chosen[steps[step, MERGED if takes_both else NODE]] = True
