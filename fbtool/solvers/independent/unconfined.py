"""The test for unconfined nodes, which some maximum independent set leaves out.

Suppose that every maximum set holds S, at first just the node. A neighbour of exactly one member
could be swapped for that member, unless the set also holds one of its neighbours outside N[S].
If there is none, the supposition fails. If there is just one, it joins S. The first round is the
domination rule.
"""

from fbtool.kernels import inlined_kernel, kernel
from fbtool.solvers.independent.lists import WORK, Lists, span
from fbtool.solvers.kernel_arrays import Nodes

_MAX_MEMBERS = 12
_MAX_MEMBER_DEGREE = 200
_NONE, _SEVERAL = -1, -2


@inlined_kernel
def _outside_neighbour(lists: Lists, touches: Nodes, node: int) -> int:
    """The node's one neighbour outside N[S]."""
    found = _NONE
    for other in lists.pool[span(lists, node)]:
        if not touches[other]:
            if found != _NONE:
                return _SEVERAL
            found = other
    return found


@kernel
def is_unconfined(lists: Lists, closed: Nodes, touches: Nodes, node: int) -> bool:
    """`closed` is room for N[S]. `touches` counts the members beside each node, and starts at 0."""
    size, member = 0, node
    for _ in range(_MAX_MEMBERS):
        closed[size] = member
        size += 1
        touches[member] = 2  # In N[S], and never a node to swap in.
        for other in lists.pool[span(lists, member)]:
            if not touches[other]:
                closed[size] = other
                size += 1
            touches[other] += 1
        lists.counts[WORK] += size
        member = _SEVERAL
        for other in closed[:size]:
            if touches[other] == 1 and lists.degree[other] <= size:
                outside = _outside_neighbour(lists, touches, other)
                if outside == _NONE:
                    member = _NONE
                    break
                if outside >= 0 and lists.degree[outside] <= _MAX_MEMBER_DEGREE:
                    member = outside
        if member < 0:
            break
    for other in closed[:size]:
        touches[other] = 0
    return member == _NONE
