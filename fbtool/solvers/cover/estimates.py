"""Bounds from a few passes over whole arrays: what is known before any search, at any size."""

import numpy as np

from fbtool.budget import Budget
from fbtool.sparse import Csr, Floats, Ints, Mask


def row_sums(sets: Csr, by_column: np.ndarray) -> np.ndarray:
    """For each row the sum of its columns' values. No row may be empty."""
    return np.add.reduceat(by_column[sets.indices], sets.starts[:-1])


def column_sums(sets: Csr, by_row: np.ndarray) -> np.ndarray:
    sums = np.zeros(sets.column_count, dtype=by_row.dtype)
    np.add.at(sums, sets.indices, np.repeat(by_row, sets.lengths()))
    return sums


def column_maxima(sets: Csr, by_row: np.ndarray) -> np.ndarray:
    """For each column the greatest of its holders' values, which are not negative."""
    maxima = np.zeros(sets.column_count, dtype=by_row.dtype)
    np.maximum.at(maxima, sets.indices, np.repeat(by_row, sets.lengths()))
    return maxima


def heaviest_holders(sets: Csr, weights: np.ndarray) -> Ints:
    """Each column's holder of greatest weight, the first if they tie. Together they are a cover."""
    order = np.argsort(-weights, kind="stable")[::-1]
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    return order[column_maxima(sets, ranks)]


def quick_cover(sets: Csr) -> tuple[Mask, Floats]:
    """The rows of a cover, and prices on columns that sum to at most 1 in each row."""
    holders = heaviest_holders(sets, sets.lengths())
    return np.bincount(holders, minlength=sets.row_count) > 0, 1 / sets.lengths()[holders]


def feasible_prices(sets: Csr, prices: Floats) -> Floats:
    """Each price divided by the greatest sum of prices in any of its rows."""
    return prices / np.maximum(column_maxima(sets, row_sums(sets, prices)), 1e-9)


def round_up(bound: float | Floats) -> np.ndarray:
    """The whole number that a floating-point lower bound proves, allowing for rounding errors."""
    return np.ceil(bound * (1 - 1e-9) - 1e-6).astype(np.int64)


def greedy_packing(sets: Csr, budget: Budget) -> Ints:
    """A packing that favours columns with few rivals, and is maximal if time allows.

    Each round packs the columns that rank first in all their rows, and drops their rivals.
    """
    columns = np.arange(sets.column_count)
    packed = [columns[:0]]
    rng = np.random.default_rng(0)
    while len(columns):
        sets = sets.take_rows(np.flatnonzero(sets.lengths() > 1))
        rivals = column_sums(sets, sets.lengths() - 1)
        # Noise in proportion keeps a slow slope of ranks from taking a round a column.
        rank = np.argsort(np.argsort(-rivals * rng.uniform(1, 1.1, len(columns))))
        firsts = np.maximum.reduceat(rank[sets.indices], sets.starts[:-1])
        won = column_maxima(sets, firsts) <= rank
        packed.append(columns[won])
        if budget.expired:
            break
        full = row_sums(sets, won)
        free = ~won & (column_maxima(sets, full) == 0)
        sets, columns = sets.keep_columns(free), columns[free]
    return np.sort(np.concatenate(packed))
