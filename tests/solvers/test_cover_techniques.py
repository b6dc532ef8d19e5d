"""Each set-cover technique on its own, against brute force."""

import numpy as np
import pytest
from hypothesis import given

from fbtool.budget import Budget
from fbtool.solvers.cover import branching, cuts, reductions
from fbtool.solvers.cover.estimates import feasible_prices, greedy_packing, quick_cover, round_up
from fbtool.solvers.cover.exhaustive import ExhaustiveSearch
from fbtool.solvers.cover.first_order import approximations
from fbtool.solvers.cover.incidence import incidence_of
from fbtool.solvers.cover.local_search import LocalSearch
from fbtool.solvers.highs import solve_relaxation
from fbtool.solvers.solution import Incumbent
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
from solvers.by_highs import cover as cover_by_highs


def by_highs(matrix):
    found = cover_by_highs(matrix, Budget())
    assert found.lower == found.upper
    return found.upper


def incumbent(size):
    """Only its size matters, until a search replaces it with a cover."""
    return Incumbent(np.arange(size), 0, Budget(), maximise=False)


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


@pytest.mark.parametrize("work", [0, 30, 10**9])
@given(set_matrices())
def test_exhaustive_search_is_true_wherever_it_stops(work, matrix):
    best = incumbent(len(matrix))
    ExhaustiveSearch(as_sets(matrix), best).run(work)
    assert is_cover(matrix, best.members)
    assert best.bound <= least_cover(matrix)
    assert best.bound == best.size or work < 10**9


@pytest.mark.parametrize(("side", "density"), [(40, 0.1), (70, 0.4), (130, 0.6)])
def test_exhaustive_search_agrees_with_branching(side, density):
    matrix = random_matrix(side, side, density, 0)
    best = incumbent(side)
    least = finish(matrix, ExhaustiveSearch(as_sets(matrix), best), best)
    assert least == branched(matrix, least + 1)


@given(set_matrices())
def test_estimates_are_true(matrix):
    sets = as_sets(matrix)
    cover, prices = quick_cover(sets)
    assert is_cover(matrix, np.flatnonzero(cover))
    assert round_up(prices.sum()) <= least_cover(matrix)
    assert is_packing(matrix, greedy_packing(sets, Budget(0)))
    packing = greedy_packing(sets, Budget()).tolist()
    assert is_packing(matrix, packing)
    assert not any(is_packing(matrix, [*packing, more]) for more in range(matrix.shape[1]))


@given(set_matrices())
def test_local_search_reaches_the_optimum(matrix):
    best = incumbent(len(matrix))
    best.prove(1)
    search = LocalSearch(incidence_of(as_sets(matrix)), best)
    for work in 30, 100, 100_000:
        search.run(work)
        assert is_cover(matrix, best.members)
    assert best.size == least_cover(matrix)


def finish(matrix, search, best):
    """The least size, found in slices so short that the search often pauses."""
    while best.bound != best.size:
        search.run(work=20_000)
    assert is_cover(matrix, best.members)
    return best.size


def branched(matrix, upper):
    best = incumbent(upper)
    return finish(matrix, branching.Branching(incidence_of(as_sets(matrix)), best), best)


@given(set_matrices())
def test_branching(matrix):
    assert branched(matrix, len(matrix) + 1) == least_cover(matrix)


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
    best = incumbent(optimum + 1)
    search = cuts.search_with_cuts(as_sets(matrix), best)
    assert 75 < best.bound <= optimum
    assert finish(matrix, search, best) == optimum


def test_first_order_prices_approach_the_optimum_from_below():
    sets = as_sets(grid(9))
    optimum = solve_relaxation(sets, Budget(), packing=False).values.sum()
    bounds = [feasible_prices(sets, prices).sum() for _, prices in approximations(sets, Budget())]
    assert max(bounds) <= optimum + 1e-9
    assert bounds[-1] > 0.999 * optimum
