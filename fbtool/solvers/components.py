"""Connected components, by whole-array steps that need no compiler at any size."""

import numpy as np
from numpy.typing import NDArray

from fbtool.budget import Budget
from fbtool.sparse import Csr, Ints


def component_labels(adjacency: Csr, budget: Budget) -> NDArray[np.int32]:
    """Each node's component in a symmetric matrix, numbered from 0 in order of first node.

    If the budget runs out first, all nodes get the label 0: no edge ever joins two labels.
    """
    rows = adjacency.entry_rows()
    once = rows < adjacency.indices
    return label_by_edges(adjacency.row_count, rows[once], adjacency.indices[once], budget)


def label_by_edges(count: int, heads: Ints, tails: Ints, budget: Budget) -> NDArray[np.int32]:
    """`component_labels` for `count` nodes and a list of undirected edges.

    Each round hangs every tree under its least neighbouring tree. A tree that takes part in no
    merger in one round does in the next, so the number of rounds is logarithmic.
    """
    nodes = np.arange(count, dtype=np.int32)
    root = nodes.copy()
    while len(heads):
        if budget.expired:
            return np.zeros(count, dtype=np.int32)
        np.minimum.at(root, np.maximum(heads, tails), np.minimum(heads, tails))
        while not np.array_equal(above := root[root], root):
            root = above
        heads, tails = root[heads], root[tails]
        apart = heads != tails
        heads, tails = heads[apart], tails[apart]
    return (np.cumsum(root == nodes, dtype=np.int32) - np.int32(1))[root]
