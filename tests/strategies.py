"""Hypothesis strategies shared by the tests."""

import numpy as np
from hypothesis import strategies as st

from fbtool.graph import FeedbackGraph


@st.composite
def matrices(draw, min_nodes=1, max_nodes=7):
    """Adjacency matrices of every class: the density and the share of self-loops vary apart."""
    size = draw(st.integers(min_nodes, max_nodes))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    matrix = rng.random((size, size)) < draw(st.sampled_from([0.3, 0.5, 0.15, 0.8, 0.95, 0, 1]))
    np.fill_diagonal(matrix, rng.random(size) < draw(st.sampled_from([0.5, 1, 0.85, 0])))
    return matrix


def graphs(min_nodes=1, max_nodes=7):
    return matrices(min_nodes, max_nodes).map(FeedbackGraph.from_matrix)
