"""Exhaustive search for a least cover of few rows, on Python's integers as bitsets.

It needs no compiler, so small instances never wait for one. On dense instances it beats the linear
relaxation, which is weak there.
"""

from collections.abc import Iterator

import numpy as np

from fbtool.solvers.solution import Incumbent
from fbtool.sparse import Csr


def search_exhaustively(sets: Csr, best: Incumbent, work: int) -> None:
    """Rule out each size, from the bound up, until a cover turns up or the work is spent.

    `work` counts visits to a row or a column.
    """
    columns_of, holders_of = _bitsets(sets), _bitsets(sets.transposed())

    def cover(uncovered: int, allowed: int, room: int) -> list[int] | None:
        """At most `room` of the `allowed` rows that hold all `uncovered` columns, or None."""
        nonlocal work
        if not uncovered:
            return []
        if room == 1:
            for column in _members(uncovered):
                work -= 1
                if not (allowed := allowed & holders_of[column]):
                    return None
            return [allowed.bit_length() - 1]
        work -= uncovered.bit_count() + allowed.bit_count()
        if work < 0 or best.budget.expired:
            raise TimeoutError
        holders = [holders_of[column] & allowed for column in _members(uncovered)]
        holders.sort(key=int.bit_count)
        if _packing_bound(holders) > room:
            return None
        gains = {row: columns_of[row] & uncovered for row in _members(allowed)}
        if _price_bound(list(gains.values())) > room + 1e-9:
            return None
        # Some holder of the rarest column must be taken. One that has failed is not tried again.
        for row in sorted(_members(holders[0]), key=lambda row: -gains[row].bit_count()):
            allowed ^= 1 << row
            if (rest := cover(uncovered ^ gains[row], allowed, room - 1)) is not None:
                return [row, *rest]
        return None

    all_columns, all_rows = (1 << sets.column_count) - 1, (1 << sets.row_count) - 1
    try:
        while not best.budget.expired:
            if rows := cover(all_columns, all_rows, best.bound):
                best.offer(np.sort(rows))
            else:
                best.prove(best.bound + 1)
    except TimeoutError:
        return


def _packing_bound(holders: list[int]) -> int:
    """Columns that share no holder need a row each."""
    count = used = 0
    for rows in holders:
        if not rows & used:
            count, used = count + 1, used | rows
    return count


def _price_bound(gains: list[int]) -> float:
    """A column costs at least 1/g of a row, if its best holder would cover g columns."""
    cost, priced = 0.0, 0
    for columns in sorted(gains, key=int.bit_count, reverse=True):
        if new := columns & ~priced:
            cost, priced = cost + new.bit_count() / columns.bit_count(), priced | new
    return cost


def _bitsets(matrix: Csr) -> list[int]:
    packed = np.packbits(matrix.to_dense(), axis=1, bitorder="little")
    return [int.from_bytes(row.tobytes(), "little") for row in packed]


def _members(bitset: int) -> Iterator[int]:
    while bitset:
        member = bitset.bit_length() - 1
        yield member
        bitset ^= 1 << member
