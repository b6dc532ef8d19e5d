from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given

from fbtool.budget import Budget
from fbtool.solvers import highs
from fbtool.solvers.highs import dual_bound, solve_relaxation
from set_systems import (
    as_sets,
    cube,
    grid,
    is_cover,
    is_packing,
    largest_packing,
    least_cover,
    set_matrices,
)
from solvers.by_highs import cover, pack
from solvers.threads import solver_threads


@pytest.mark.parametrize("quick_entries", [0, 10**6])
@given(set_matrices(9))
def test_integer_optima(monkeypatch, quick_entries, matrix):
    monkeypatch.setattr(highs, "_SURELY_QUICK_ENTRIES", quick_entries)
    found = cover(matrix, Budget())
    assert found.lower == found.upper == len(found.members) == least_cover(matrix)
    assert is_cover(matrix, found.members)
    found = pack(matrix, Budget())
    assert found.lower == found.upper == len(found.members) == largest_packing(matrix)
    assert is_packing(matrix, found.members)


@pytest.mark.parametrize("simplex_size", [0, 10**6])
@given(set_matrices())
def test_relaxations_are_dual_and_have_a_basis(monkeypatch, simplex_size, matrix):
    monkeypatch.setattr(highs, "_SIMPLEX_SIZE", simplex_size)
    covering = solve_relaxation(as_sets(matrix.T), Budget(), packing=False)
    packing = solve_relaxation(as_sets(matrix), Budget(), packing=True)
    for weights, prices in (covering.values, covering.duals), (packing.duals, packing.values):
        assert (weights @ matrix > 1 - 1e-7).all()
        assert (matrix @ prices < 1 + 1e-7).all()
        assert weights.sum() == pytest.approx(prices.sum())
    assert covering.solve_primal(np.ones(matrix.shape[1])) == pytest.approx(covering.values)
    assert covering.solve_dual(np.ones(len(matrix))) == pytest.approx(covering.duals)


@pytest.mark.parametrize("scale", [0, 0.3, 1, 3])
@given(set_matrices(9))
def test_any_duals_give_a_true_bound(scale, matrix):
    rng = np.random.default_rng(0)
    weights, prices = (scale * rng.random(count) for count in matrix.shape)
    assert dual_bound(as_sets(matrix.T), prices, packing=False) <= least_cover(matrix)
    assert dual_bound(as_sets(matrix), weights, packing=True) >= largest_packing(matrix)


def test_a_relaxation_solved_only_within_tolerance_proves_nothing_false(monkeypatch):
    """At a loose tolerance, HiGHS calls a vertex optimal that is not."""
    build = highs._model

    def careless(constraints, sign, *, integer):
        model = build(constraints, sign, integer=integer)
        if not integer:
            model.setOptionValue("presolve", "off")
            model.setOptionValue("dual_feasibility_tolerance", 2.0)
        return model

    monkeypatch.setattr(highs, "_model", careless)
    monkeypatch.setattr(highs, "_SURELY_QUICK_ENTRIES", 0)
    found = pack(grid(4), Budget())
    assert found.lower == found.upper == largest_packing(grid(4))


@pytest.mark.parametrize("seconds", [1e-4, 1e-3, 1e-2])
def test_its_own_time_limit_leaves_a_true_interval(seconds):
    budget = Budget(seconds)
    with budget.paused():  # As when another thread compiles: only HiGHS sees the time pass.
        found = pack(cube(7), budget)
        assert found.lower <= 16 <= found.upper
        found = cover(grid(11), budget)
        assert found.lower <= 29 <= found.upper


def test_no_time_gives_the_start_back():
    found = cover(grid(4), Budget(0))
    assert (found.lower, found.upper) == (0, 16)
    assert solve_relaxation(as_sets(grid(4)), Budget(0), packing=False) is None


def test_cancelling_stops_it_silently_and_leaves_no_thread(capfd):
    budget, threads = Budget(), solver_threads()
    found = cover(cube(8), budget, report=lambda lower, upper: lower and budget.cancel())
    assert 0 < found.lower < 32 <= found.upper
    assert is_cover(cube(8), found.members)
    assert solver_threads() <= threads
    assert capfd.readouterr() == ("", "")


def test_an_interrupt_while_waiting_stops_it(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(highs, "wait", interrupt)
    threads = solver_threads()
    with pytest.raises(KeyboardInterrupt):
        cover(cube(9), Budget())
    assert solver_threads() <= threads


def test_two_threads_at_once():
    with ThreadPoolExecutor(2) as pool:
        found = pool.map(lambda side: cover(grid(side), Budget()).lower, [5, 6, 4, 5])
    assert list(found) == [7, 10, 4, 7]
