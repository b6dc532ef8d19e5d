"""The undirected graph behind a directed one, against a dense matrix."""

import itertools

import numpy as np

from fbtool.budget import Budget
from fbtool.solvers.independent.core import undirected
from solvers.independent_oracles import from_matrix


def matrices():
    """Every digraph of up to three nodes, self-loops included, and then larger random ones."""
    for size in (1, 2, 3):
        for cells in itertools.product((False, True), repeat=size**2):
            yield np.reshape(cells, (size, size))
    rng = np.random.default_rng(0)
    for size, density in itertools.product((4, 9, 30, 70), (0, 0.03, 0.2, 0.5, 0.9, 1)):
        yield rng.random((size, size)) < density


def test_each_row_lists_the_neighbours_either_way_once_and_in_order(either_way):
    for matrix in matrices():
        nodes = range(len(matrix))
        expected = [[v for v in nodes if v != u and (matrix[u, v] or matrix[v, u])] for u in nodes]
        found = undirected(from_matrix(matrix), Budget())
        assert [found.row(u).tolist() for u in range(found.row_count)] == expected
        assert (found.column_count, len(found.indices)) == (len(nodes), sum(map(len, expected)))
        assert (found.starts.dtype, found.indices.dtype) == (np.int64, np.int32)
