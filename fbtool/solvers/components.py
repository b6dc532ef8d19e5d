"""Strong components. In a graph whose edges all go both ways, they are the connected components."""

from fbtool.budget import Budget
from fbtool.kernels import kernel, quickest
from fbtool.solvers.kernel_arrays import Counts, Nodes, integers


def component_labels(starts: Counts, indices: Nodes, budget: Budget) -> Nodes:
    """Each node's component, numbered from 0. The graph is given by the arrays of a `Csr`.

    If the budget has run out, all nodes get the label 0, so still no cycle joins two labels.
    """
    labels, *scratch = integers(6, len(starts) - 1)
    if budget.expired or not len(labels):
        return labels
    quickest(_tarjan, 2 * (len(starts) + len(indices)), budget)(starts, indices, labels, *scratch)
    return labels - 1


@kernel
def _tarjan(
    starts: Counts,
    indices: Nodes,
    labels: Nodes,
    lows: Nodes,
    places: Nodes,
    stack: Nodes,
    path: Nodes,
    cursors: Nodes,
) -> None:
    """Tarjan's search. Labels and places on the stack count from 1, and a low of 0 is unvisited."""
    count = height = 0
    for root in range(len(labels)):
        depth, path[0] = (-1 if labels[root] else 0), root
        while depth >= 0:
            node = path[depth]
            if not lows[node]:
                stack[height] = node
                height += 1
                places[node] = lows[node] = height
            place, low = starts[node] + cursors[node], lows[node]
            while place < starts[node + 1] and lows[indices[place]]:
                low = min(low, lows[indices[place]])
                place += 1
            cursors[node], lows[node] = place - starts[node], low
            if place < starts[node + 1]:  # This edge is looked at again on the way back.
                depth += 1
                path[depth] = indices[place]
                continue
            depth -= 1
            if low == places[node]:
                count += 1
                while height >= low:
                    height -= 1
                    labels[stack[height]] = count
                    lows[stack[height]] = len(labels) + 1  # Too high to lower any other.
