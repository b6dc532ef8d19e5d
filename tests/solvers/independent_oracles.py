"""Brute force and small graphs for the tests of the independent set solver."""

import functools

import networkx as nx
import numpy as np
from hypothesis import strategies as st

from fbtool.sparse import Csr


def from_matrix(matrix):
    return Csr.from_pairs(*np.nonzero(matrix), matrix.shape)


def from_networkx(graph, shuffle=None):
    pairs = np.array(nx.convert_node_labels_to_integers(graph).to_directed().edges)
    if shuffle is not None:
        pairs = np.random.default_rng(shuffle).permutation(len(graph))[pairs]
    return Csr.from_pairs(pairs[:, 0], pairs[:, 1], (len(graph), len(graph)))


@st.composite
def simple_graphs(draw, max_nodes=22):
    size = draw(st.integers(1, max_nodes))
    degree = draw(st.sampled_from([3, 4, 2, 6, 10, 1]))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    upper = np.triu(rng.random((size, size)) < degree / size, 1)
    return from_matrix(upper | upper.T)


def alpha(edges, among=None):
    """By trying the last node in and out. Directions and loops are ignored."""
    matrix = edges.to_dense()
    rows = [sum(1 << int(node) for node in np.flatnonzero(row)) for row in matrix | matrix.T]

    @functools.cache
    def best(nodes):
        if not nodes:
            return 0
        last = nodes.bit_length() - 1
        rest = nodes ^ 1 << last
        return max(best(rest), 1 + best(rest & ~rows[last]))

    nodes = range(len(rows)) if among is None else np.flatnonzero(among)
    return best(sum(1 << int(node) for node in nodes))


def is_independent(edges, members):
    chosen = np.zeros(edges.row_count, dtype=bool)
    chosen[members] = True
    heads, tails = edges.entry_rows(), edges.indices
    return not (chosen[heads] & chosen[tails] & (heads != tails)).any()
