"""The three solvers as their callers meet them: optima, intervals when stopped, and threads."""

import threading
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given

from fbtool.budget import Budget
from fbtool.solvers.cover import (
    branching,
    fractional,
    fractional_cover,
    maximum_packing,
    minimum_cover,
    packing,
    portfolio,
)
from fbtool.sparse import Csr
from fresh_process import modules_loaded_by
from set_systems import (
    as_sets,
    check_fractional,
    cube,
    grid,
    is_cover,
    is_packing,
    largest_packing,
    least_cover,
    queens,
    random_matrix,
    set_matrices,
)
from solvers import by_highs
from solvers.threads import solver_threads


def with_empty_rows(matrix):
    return np.pad(matrix, ((1, 1), (0, 0)))


def check_reports(reports, found):
    assert reports[-1] == (found.lower, found.upper)
    for (lower, upper), (next_lower, next_upper) in pairwise(reports):
        assert lower <= next_lower <= next_upper <= upper


@pytest.mark.parametrize("seconds", [None, 0])
@pytest.mark.parametrize(
    ("solve", "optimum", "is_valid", "end"),
    [
        (minimum_cover, least_cover, is_cover, "upper"),
        (maximum_packing, largest_packing, is_packing, "lower"),
    ],
)
@given(set_matrices(min_columns=0).map(with_empty_rows))
def test_against_brute_force(solve, optimum, is_valid, end, seconds, matrix):
    reports = []
    found = solve(as_sets(matrix), Budget(seconds), lambda *interval: reports.append(interval))
    assert found.lower <= optimum(matrix) <= found.upper
    assert found.lower == found.upper or seconds == 0
    assert is_valid(matrix, found.members)
    assert len(found.members) == getattr(found, end)
    check_reports(reports, found)


@pytest.mark.parametrize("seconds", [None, 0])
@given(set_matrices(30, min_columns=0).map(with_empty_rows))
def test_fractional_cover_is_certified(seconds, matrix):
    found = fractional_cover(as_sets(matrix), Budget(seconds))
    check_fractional(matrix, found)
    assert found.lower == found.upper or seconds == 0


def test_fractional_cover_is_exact_past_floating_point():
    matrix = random_matrix(150, 150, 0.4, 0)
    found = fractional_cover(as_sets(matrix), Budget())
    check_fractional(matrix, found)
    assert found.lower == found.upper
    assert found.upper.denominator > 2**64


def test_fractional_cover_of_a_long_cycle():
    matrix = sum(np.roll(np.eye(1001), shift, axis=0) for shift in range(3)) > 0
    found = fractional_cover(as_sets(matrix), Budget())
    assert found.lower == found.upper == Fraction(1001, 3)


def test_fractional_cover_without_highs_is_narrow_with_a_small_denominator(monkeypatch):
    monkeypatch.setattr(fractional, "MAX_ENTRIES", 0)
    matrix = random_matrix(100, 100, 0.05, 0, holders=3)
    found = fractional_cover(as_sets(matrix), Budget())
    check_fractional(matrix, found)
    assert found.lower < found.upper < 1.01 * found.lower
    assert max(weight.denominator for weight in found.weights.values()) < 10**6


@pytest.mark.parametrize(
    ("matrix", "domination_number"),
    [(grid(9), 20), (grid(11), 29), (queens(8), 5), (queens(11), 5), (cube(6), 12), (cube(7), 16)],
)
def test_known_domination_numbers(matrix, domination_number):
    found = minimum_cover(as_sets(matrix), Budget())
    assert found.lower == found.upper == domination_number
    assert is_cover(matrix, found.members)
    assert np.array_equal(minimum_cover(as_sets(matrix), Budget()).members, found.members)


@pytest.mark.parametrize("second_thread", ["idle", "highs", "highs alone"])
def test_two_threads_agree_with_highs(monkeypatch, second_thread):
    monkeypatch.setattr(portfolio, "_TURNS_ALONE", 0)
    monkeypatch.setattr(portfolio, "_LOCAL_WORK", 1)
    monkeypatch.setattr(portfolio, "_SPARSE", 0 if second_thread == "idle" else 1)
    monkeypatch.setattr(branching, "fits", lambda *_: second_thread != "highs alone")
    matrix = random_matrix(80, 70, 0.02, 1, holders=3)
    threads, reports = solver_threads(), []
    found = minimum_cover(as_sets(matrix), Budget(), lambda *interval: reports.append(interval))
    assert solver_threads() <= threads
    expected = by_highs.cover(matrix, Budget())
    assert found.lower == found.upper == expected.lower == expected.upper
    assert is_cover(matrix, found.members)
    check_reports(reports, found)


@pytest.mark.parametrize(("matrix", "optimum"), [(grid(20), 92), (cube(9), 62)])
def test_cancelling_a_hard_search_leaves_a_true_interval(matrix, optimum):
    minimum_cover(
        as_sets(grid(9)), Budget()
    )  # So that the search, not a compilation, is cancelled.
    budget = Budget()
    timer = threading.Timer(0.3, budget.cancel)
    timer.start()
    found = minimum_cover(as_sets(matrix), budget)
    timer.join()
    assert found.lower < optimum <= found.upper == len(found.members)
    assert is_cover(matrix, found.members)


def test_many_parts_of_mixed_sizes():
    blocks = [grid(9), cube(5), queens(8), np.ones((1, 1), bool)] * 4
    ends = np.cumsum([len(block) for block in blocks])
    matrix = np.zeros((ends[-1], ends[-1]), dtype=bool)
    for block, end in zip(blocks, ends, strict=True):
        matrix[end - len(block) : end, end - len(block) : end] = block
    matrix = np.random.default_rng(0).permutation(matrix)
    found = minimum_cover(as_sets(matrix), Budget())
    assert found.lower == found.upper == 4 * (20 + 7 + 5 + 1)
    assert is_cover(matrix, found.members)


def test_calls_from_several_threads_at_once():
    sets = as_sets(grid(9))
    with ThreadPoolExecutor(4) as pool:
        covers = [pool.submit(minimum_cover, sets, Budget()) for _ in range(2)]
        weights = [pool.submit(fractional_cover, sets, Budget()) for _ in range(2)]
    assert [cover.result().lower for cover in covers] == [20, 20]
    assert weights[0].result().lower == weights[1].result().upper


@pytest.mark.parametrize("dense_side", [0, 100])
@given(set_matrices())
def test_packing_without_listing_rivals(monkeypatch, dense_side, matrix):
    monkeypatch.setattr(packing, "MAX_RIVAL_PAIRS", 0)
    monkeypatch.setattr(packing, "_MAX_DENSE_SIDE", dense_side)
    found = maximum_packing(as_sets(matrix), Budget())
    assert found.lower == found.upper == largest_packing(matrix)
    assert is_packing(matrix, found.members)


def test_hubs_do_not_make_anything_quadratic():
    """Three hubs each hold two thirds of a ring, so the columns have 10¹⁰ rival pairs."""
    size = 99_999
    nodes = np.arange(size)
    rows = np.concatenate((nodes, nodes, size + nodes % 3, size + (nodes + 1) % 3))
    columns = np.concatenate((nodes, (nodes + 1) % size, nodes, nodes))
    sets = Csr.from_pairs(rows, columns, (size + 3, size))
    assert minimum_cover(sets, Budget()).lower == 2
    found = maximum_packing(sets, Budget(1))
    assert found.lower == 1 <= found.upper <= 2


@pytest.mark.parametrize("seed", range(4))
def test_the_witness_is_the_same_interpreted_and_compiled(kernels_as, seed):
    sets = as_sets(random_matrix(90, 80, 0.01 * seed, seed, holders=3))
    witnesses = []
    for form in "interpreted", "compiled":
        with kernels_as(form):
            witnesses.append(minimum_cover(sets, Budget()).members.tolist())
    assert witnesses[0] == witnesses[1]


def test_small_instances_need_no_numba():
    script = """
import numpy as np
from fbtool.budget import Budget
from fbtool.solvers.cover import fractional_cover, maximum_packing, minimum_cover
from fbtool.sparse import Csr
for seed in range(24):
    matrix = np.random.default_rng(seed).random((36, 36)) < 0.04 + seed / 50
    sets = Csr.from_pairs(*np.nonzero(matrix | np.eye(36, dtype=bool)), matrix.shape)
    for solve in minimum_cover, maximum_packing, fractional_cover:
        found = solve(sets, Budget())
        assert found.lower == found.upper
"""
    assert "numba" not in modules_loaded_by(script)
