"""The crown reduction, from a maximum matching between two copies of the nodes.

The nodes that some maximum matching leaves free are independent, and can be matched onto all
their neighbours, so some maximum independent set holds them. What remains has a perfect matching
between its copies: at most half of the nodes of each of its components are independent.
"""

from typing import NamedTuple

import numpy as np

from fbtool.budget import Budget
from fbtool.kernels import kernel
from fbtool.solvers.kernel_arrays import Counts, Nodes, counters, integers
from fbtool.solvers.work import run_to_end
from fbtool.sparse import Csr, Mask

_PHASE, _ROOT, _HEIGHT, _GREW = range(4)


class _Matching(NamedTuple):
    starts: Counts
    indices: Nodes
    owner: Nodes  # The left node that each right node is matched to, or -1.
    partner: Nodes  # And the other way round.
    reached_in: Nodes  # The last phase that reached each left node.
    path: Nodes
    tried: Nodes
    unowned_from: Counts
    counts: Counts


@kernel
def _augment(matching: _Matching, work: int) -> bool:
    """Depth-first searches from all free left nodes, in phases, until a phase adds no pair."""
    starts, indices, owner, partner, reached_in, path, tried, unowned_from, counts = matching
    phase, root, height = counts[_PHASE], counts[_ROOT], counts[_HEIGHT]
    while work > 0:
        work -= 4
        if height:
            last = path[height - 1]
            if tried[last] == starts[last + 1] - starts[last]:
                height -= 1
                continue
            # Phases scan in alternate directions, so that none repeats the last one's detours.
            entry = starts[last] + tried[last] if phase & 1 else starts[last + 1] - 1 - tried[last]
            tried[last] += 1
            node = int(owner[indices[entry]])
        elif root < len(owner):
            node = root
            root += 1
            if partner[node] >= 0:
                continue
        elif counts[_GREW]:
            phase, root, counts[_GREW] = phase + 1, 0, 0
            continue
        else:
            break
        if reached_in[node] == phase:
            continue
        reached_in[node], tried[node], path[height] = phase, 0, node
        height += 1
        while unowned_from[node] < starts[node + 1] and height:
            right = indices[unowned_from[node]]
            unowned_from[node] += 1
            work -= 1
            while owner[right] < 0 and height:
                height -= 1
                owner[right] = path[height]
                partner[path[height]], right = right, partner[path[height]]
                counts[_GREW] = 1
                if height:
                    owner[right] = -1
    counts[_PHASE], counts[_ROOT], counts[_HEIGHT] = phase, root, height
    return bool(root == len(owner) and not height and not counts[_GREW])


def find_crown(graph: Csr, budget: Budget) -> Mask | None:
    """The independent side of the largest crown, or None if the budget runs out."""
    size = graph.row_count
    counts = counters(4)
    counts[_PHASE] = 1
    owner, partner = integers(2, size) - 1
    reached_in, path, tried = integers(3, size)
    arrays = owner, partner, reached_in, path, tried, graph.starts.copy(), counts
    if not run_to_end(_augment, budget, _Matching(graph.starts, graph.indices, *arrays)):
        return None
    return np.equal(reached_in, counts[_PHASE])
