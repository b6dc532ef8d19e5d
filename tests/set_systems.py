"""Small set systems, and brute force to check the cover, packing and LP solvers against."""

from fractions import Fraction
from itertools import combinations

import numpy as np
from hypothesis import strategies as st

from fbtool.sparse import Csr


def as_sets(matrix):
    return Csr.from_pairs(*np.nonzero(matrix), matrix.shape)


def random_matrix(rows, columns, density, seed, *, holders=1):
    """No row is empty unless there is no column, and each column has at least `holders` holders."""
    rng = np.random.default_rng(seed)
    matrix = rng.random((rows, columns)) < density
    for column in range(columns):
        matrix[rng.choice(rows, min(holders, rows), replace=False), column] = True
    return matrix[matrix.any(axis=1)] if columns else matrix


def set_matrices(max_side=11, min_columns=1):
    """Two or three holders a column leave something for a search after the reductions."""
    return st.builds(
        random_matrix,
        st.sampled_from(range(max_side, 0, -1)),
        st.sampled_from(range(max_side, min_columns - 1, -1)),
        st.sampled_from([0, 0.1, 0.25, 0.5]),
        st.integers(0, 2**32),
        holders=st.sampled_from([2, 3, 1]),
    )


def is_cover(matrix, rows):
    return len(set(rows)) == len(rows) and bool(matrix[list(rows)].any(axis=0).all())


def is_packing(matrix, columns):
    return bool((matrix[:, list(columns)].sum(axis=1) <= 1).all())


def least_cover(matrix):
    rows = range(len(matrix))
    sizes = range(len(matrix) + 1)
    return next(k for k in sizes if any(is_cover(matrix, some) for some in combinations(rows, k)))


def largest_packing(matrix):
    columns = range(matrix.shape[1])
    size = 0
    while any(is_packing(matrix, some) for some in combinations(columns, size + 1)):
        size += 1
    return size


def check_fractional(matrix, found):
    """Both sides are feasible in exact arithmetic, so by duality the interval is true."""
    assert all(isinstance(value, Fraction) and value > 0 for value in found.weights.values())
    assert all(isinstance(value, Fraction) and value > 0 for value in found.prices.values())
    assert sum(found.weights.values()) == found.upper
    assert sum(found.prices.values()) == found.lower
    for holders in matrix.T:
        assert sum(found.weights.get(row, 0) for row in np.flatnonzero(holders)) >= 1
    for held in matrix:
        assert sum(found.prices.get(column, 0) for column in np.flatnonzero(held)) <= 1


def board(side, attacks):
    """Which squares a piece on each square holds, given a test on the two distances."""
    down, across = (abs(axis[:, None] - axis) for axis in np.divmod(np.arange(side**2), side))
    return attacks(down, across)


def grid(side):
    return board(side, lambda down, across: down + across <= 1)


def queens(side):
    return board(side, lambda down, across: (down == 0) | (across == 0) | (down == across))


def cube(dimension):
    corners = np.arange(2**dimension)
    return np.bitwise_count(corners[:, None] ^ corners) <= 1
