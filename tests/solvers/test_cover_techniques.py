"""Each set-cover technique on its own, against brute force."""

import numpy as np
import pytest
from hypothesis import given

from fbtool.budget import Budget
from fbtool.kernels import interpreted
from fbtool.solvers.cover import branching, cuts, endgame, reductions, word_search
from fbtool.solvers.cover.elimination import cover_by_elimination
from fbtool.solvers.cover.estimates import feasible_prices, greedy_packing, quick_cover, round_up
from fbtool.solvers.cover.first_order import approximations
from fbtool.solvers.cover.incidence import incidence_of
from fbtool.solvers.cover.local_search import LocalSearch
from fbtool.solvers.cover.ordering import narrow_ordering
from fbtool.solvers.cover.parts import split
from fbtool.solvers.highs import solve_integer, solve_relaxation
from set_systems import (
    as_sets,
    grid,
    is_cover,
    is_packing,
    largest_packing,
    least_cover,
    random_matrix,
    set_matrices,
)


def by_highs(matrix):
    found = solve_integer(as_sets(matrix.T), np.arange(len(matrix)), Budget(), packing=False)
    assert found.exact
    return found.upper


@given(set_matrices())
def test_reductions_keep_both_optima_and_reach_a_fixed_point(either_way, matrix):
    reduced = reductions.reduce(as_sets(matrix), Budget())
    rest = reduced.sets.to_dense()
    assert np.array_equal(rest, matrix[reduced.rows][:, reduced.columns])
    assert len(reduced.taken_rows) + least_cover(rest) == least_cover(matrix)
    assert len(reduced.packed_columns) + largest_packing(rest) == largest_packing(matrix)
    assert (rest.sum(axis=0) > 1).all()
    for side in rest, rest.T:
        contains = (side[:, None] >= side).all(axis=2)
        assert contains.sum() == len(side)


def test_reductions_stopped_midway_lose_nothing(monkeypatch, either_way):
    matrix = random_matrix(14, 14, 0.05, 0, holders=2)
    monkeypatch.setattr("fbtool.solvers.work.SLICE", 1)
    monkeypatch.setattr("fbtool.solvers.work._INTERPRETED_SLICE", 1)
    sizes = set()
    for polls in range(1, 60, 4):
        answers = iter([False] * polls)
        monkeypatch.setattr(Budget, "expired", property(lambda _, a=answers: next(a, True)))
        reduced = reductions.reduce(as_sets(matrix), Budget())
        sizes.add(len(reduced.sets.indices))
        assert len(reduced.taken_rows) + least_cover(reduced.sets.to_dense()) == least_cover(matrix)
    assert len(sizes) > 2


@given(set_matrices(7), set_matrices(7))
def test_small_parts_are_found_and_solved(either_way, one, two):
    matrix = np.zeros(np.add(one.shape, two.shape), dtype=bool)
    matrix[: len(one), : one.shape[1]], matrix[len(one) :, one.shape[1] :] = one, two
    rng = np.random.default_rng(0)
    matrix = rng.permutation(rng.permutation(matrix), axis=1)
    parts = split(as_sets(matrix), Budget())
    optimum = least_cover(one) + least_cover(two)
    assert len(parts) >= 2
    assert sum(least_cover(parts[part].to_dense()) for part in range(len(parts))) == optimum
    solved, rows = word_search.solve_small_parts(parts, Budget())
    assert len(solved) == len(parts)
    assert is_cover(matrix, parts.rows[rows])
    assert len(rows) == optimum


def test_word_search_uses_every_bit(either_way):
    matrix = random_matrix(63, 63, 0.5, 0)
    _, rows = word_search.solve_small_parts(split(as_sets(matrix), Budget()), Budget())
    assert is_cover(matrix, rows)
    assert len(rows) == least_cover(matrix)


@given(set_matrices())
def test_estimates_are_true(matrix):
    sets = as_sets(matrix)
    cover, prices = quick_cover(sets)
    assert is_cover(matrix, cover)
    assert round_up(prices.sum()) <= least_cover(matrix)
    assert is_packing(matrix, greedy_packing(sets, Budget(0)))
    packing = greedy_packing(sets, Budget()).tolist()
    assert is_packing(matrix, packing)
    assert not any(is_packing(matrix, [*packing, more]) for more in range(matrix.shape[1]))


@given(set_matrices())
def test_local_search_reaches_the_optimum(matrix):
    search = LocalSearch(incidence_of(as_sets(matrix)), np.arange(len(matrix)))
    for work in 30, 100, 100_000:
        cover = search.run(work, 1, Budget())
        assert is_cover(matrix, cover)
    assert len(cover) == least_cover(matrix)


def eliminated(matrix):
    graph = incidence_of(as_sets(matrix))
    cover = cover_by_elimination(graph, narrow_ordering(graph, Budget()), Budget())
    assert is_cover(matrix, cover)
    return len(cover)


@given(set_matrices())
def test_elimination(matrix):
    assert eliminated(matrix) == least_cover(matrix)


def test_elimination_over_several_blocks_and_slices():
    assert eliminated(grid(8)) == 16


def test_a_wide_instance_has_no_ordering():
    assert narrow_ordering(incidence_of(as_sets(grid(20))), Budget()) is None


def branched(matrix, upper, *, with_cuts=None, ending=False):
    """The best size found from `upper` down, in slices so short that the search often pauses."""
    graph, demands = with_cuts or (incidence_of(as_sets(matrix)), 1)
    search = branching.Branching(graph, upper, demands, ending)
    while not search.finished:
        if (cover := search.run(upper, Budget(), work=20_000)) is not None:
            assert is_cover(matrix, cover)
            upper = len(cover)
    return upper


@pytest.mark.parametrize("ending", [False, True])
@given(set_matrices())
def test_branching(ending, matrix):
    assert branched(matrix, len(matrix) + 1, ending=ending) == least_cover(matrix)


@pytest.mark.parametrize("seed", range(6))
def test_branching_finds_the_optimum_from_just_above_it_and_from_far_above(seed):
    matrix = random_matrix(60, 70, 0.03, seed, holders=3)
    optimum = by_highs(matrix)
    assert branched(matrix, optimum + 1) == branched(matrix, 61) == optimum


@given(set_matrices())
def test_cuts_hold_for_every_cover_but_not_for_the_relaxation(matrix):
    system = np.column_stack((matrix.T, np.ones(matrix.shape[1]))).astype(np.float32)
    weights = solve_relaxation(as_sets(matrix.T), Budget(), packing=False).values
    found = cuts.violated_cuts(system, weights, system @ np.append(weights, -1))
    assert (found[:, :-1] @ weights < found[:, -1]).all()
    choices = np.arange(2 ** len(matrix))[:, None] >> np.arange(len(matrix)) & 1
    covers = choices[(choices @ matrix).all(axis=1)]
    assert (covers @ found[:, :-1].T >= found[:, -1]).all()


@pytest.mark.parametrize("seed", range(4))
def test_cuts_raise_the_bound_and_keep_the_optimum(seed):
    """Forty triangles of rows, each pair sharing a column, and a few columns that link them."""
    triangles = np.kron(np.eye(40), 1 - np.eye(3)).astype(bool)
    links = np.random.default_rng(seed).permuted(np.tile(np.arange(120) < 2, (30, 1)), axis=1)
    matrix = np.hstack((triangles, links.T))
    optimum = by_highs(matrix)
    graph, demands = cut = cuts.with_cuts(as_sets(matrix), optimum + 1, Budget())
    assert 75 < branching.Branching(graph, 121, demands).solve_root(Budget()).sum() < optimum + 0.01
    assert branched(matrix, 121, with_cuts=cut) == optimum


@given(set_matrices())
def test_endgame_decides_whether_a_smaller_cover_exists(matrix):
    graph, optimum = incidence_of(as_sets(matrix)), least_cover(matrix)
    game, status = endgame.endgame_of(graph), np.ones(graph.vertex_count, np.int32)
    best = np.zeros(len(matrix), dtype=bool)
    for upper in optimum, optimum + 1:
        near = interpreted(endgame.is_near_end)(game, status, upper, 10**9)
        assert near == (1 < upper <= 7)
        if near:
            assert interpreted(endgame.finish)(game, status, upper, best)[0] == optimum
            assert upper == optimum or is_cover(matrix, np.flatnonzero(best))


def test_first_order_prices_approach_the_optimum_from_below():
    sets = as_sets(grid(9))
    optimum = solve_relaxation(sets, Budget(), packing=False).values.sum()
    bounds = [feasible_prices(sets, prices).sum() for _, prices in approximations(sets, Budget())]
    assert max(bounds) <= optimum + 1e-9
    assert bounds[-1] > 0.999 * optimum
