"""A feedback vertex set as a cover of cycles, which are added as they turn up."""

from collections.abc import Iterator

import numpy as np

from fbtool.budget import Budget
from fbtool.solvers import highs
from fbtool.solvers.acyclic.reductions import Shrinking, as_rows, neighbour_sets
from fbtool.solvers.acyclic.sweeps import keep_entries, two_way_entries
from fbtool.solvers.solution import Incumbent
from fbtool.sparse import Csr, Ints


def cover_cycles(edges: Csr, best: Incumbent, budget: Budget) -> None:
    """Improve `best`, a feedback set, for as long as `budget` lasts.

    HiGHS solves the covers: it is as quick here as fbtool's own solver, and compiles nothing.
    """
    is_two_way = two_way_entries(edges)
    ends = edges.entry_rows()[is_two_way].tolist(), edges.indices[is_two_way].tolist()
    cycles = set(map(frozenset, zip(*ends, strict=True)))
    one_way, cover = keep_entries(edges, ~is_two_way), best.members[:0]
    while not budget.expired:
        cycles.update(_short_cycles(one_way, cover, budget.share(0.3)))
        # A cover of the listed cycles may leave others, so it has an incumbent of its own.
        relaxed = Incumbent(best.members, 0, budget, maximise=False)
        highs.solve_integer(as_rows(cycles, edges.row_count), relaxed)
        cover = relaxed.members
        best.prove(relaxed.bound)
        best.offer(Shrinking(edges).drop_greedily(cover.tolist(), budget))
        if relaxed.bound < relaxed.size:
            return


def _short_cycles(edges: Csr, dropped: Ints, budget: Budget) -> Iterator[frozenset[int]]:
    """Shortest cycles through each node that avoid `dropped`, one for each last edge."""
    gone = np.isin(edges.entry_rows(), dropped) | np.isin(edges.indices, dropped)
    outs = neighbour_sets(keep_entries(edges, ~gone))
    for root in range(len(outs)):
        if budget.expired:
            return
        parents, level, closing = {root: root}, [root], list[int]()
        while level and not closing:
            reached = {
                other: node for node in level for other in outs[node] if other not in parents
            }
            parents |= reached
            level = list(reached)
            closing = [node for node in level if root in outs[node]]
        for node in closing:
            cycle = [node]
            while cycle[-1] != root:
                cycle.append(parents[cycle[-1]])
            yield frozenset(cycle)
