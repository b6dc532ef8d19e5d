"""The whole solver, against brute force, networkx and graphs whose α is known."""

import itertools
import threading

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

from fbtool.budget import Budget
from fbtool.solvers.independent import maximum_independent_set
from fresh_process import modules_loaded_by
from solvers.independent_oracles import alpha, from_matrix, from_networkx, is_independent
from solvers.threads import solver_threads
from strategies import matrices


class Countdown(Budget):
    """Runs out at a chosen look, so that a test can stop the solver at every stage."""

    def __init__(self, looks):
        super().__init__()
        self.looks = itertools.count(looks, -1)

    @property
    def remaining(self):
        return 1e6 if next(self.looks) > 0 and not self.cancelled else 0.0


def solve(edges, budget=None):
    """The solution, with its witness and its reports checked."""
    reports = []
    threads = solver_threads()
    solution = maximum_independent_set(
        edges, budget or Budget(), lambda *ends: reports.append(ends)
    )
    assert solver_threads() <= threads
    assert len(solution.members) == solution.lower <= solution.upper
    assert is_independent(edges, solution.members)
    assert reports[-1] == (solution.lower, solution.upper)
    for wide, narrow in itertools.pairwise(reports):
        assert wide != narrow and wide[0] <= narrow[0] and narrow[1] <= wide[1]
    return solution


def queens(side):
    squares = itertools.product(range(side), repeat=2)
    return nx.Graph(
        (p, q)
        for p, q in itertools.combinations(squares, 2)
        if p[0] == q[0] or p[1] == q[1] or abs(p[0] - q[0]) == abs(p[1] - q[1])
    )


def hard_graph():
    return from_networkx(nx.gnp_random_graph(400, 0.05, seed=0))


@given(matrices(max_nodes=12))
def test_directed_graphs_with_loops_agree_with_brute_force(matrix):
    solution = solve(from_matrix(matrix))
    assert solution.lower == solution.upper == alpha(from_matrix(matrix))


def test_no_nodes():
    assert solve(from_matrix(np.zeros((0, 0), dtype=bool))).upper == 0


@pytest.mark.parametrize(
    ("size", "density"), [(63, 0.3), (64, 0.3), (65, 0.3), (70, 0.2), (128, 0.6), (129, 0.9)]
)
def test_random_graphs_agree_with_networkx(size, density):
    graph = nx.gnp_random_graph(size, density, seed=size)
    solution = solve(from_networkx(graph))
    assert solution.lower == solution.upper == nx.max_weight_clique(nx.complement(graph), None)[1]


KNOWN = {
    "odd cycle": (lambda: nx.cycle_graph(20_001), 10_000),
    "grid": (lambda: nx.grid_2d_graph(61, 61), 1861),
    "odd torus": (lambda: nx.grid_2d_graph(11, 11, periodic=True), 55),
    "hypercube": (lambda: nx.hypercube_graph(9), 256),
    "queens": (lambda: queens(14), 14),
    "Kneser": (lambda: nx.kneser_graph(12, 2), 11),
    "line graph of a clique": (lambda: nx.line_graph(nx.complete_graph(20)), 10),
    "Paley": (lambda: nx.Graph(nx.paley_graph(101)), 5),
    "Hoffman-Singleton": (nx.hoffman_singleton_graph, 15),
    "three hubs": (lambda: nx.complete_bipartite_graph(3, 5000), 5000),
    "many components": (lambda: nx.disjoint_union_all([nx.petersen_graph()] * 50), 200),
}


@pytest.mark.parametrize("name", KNOWN)
def test_known_values_with_shuffled_nodes(name):
    build, expected = KNOWN[name]
    solution = solve(from_networkx(build(), shuffle=1))
    assert solution.lower == solution.upper == expected


def test_stopping_at_any_stage_leaves_a_true_interval():
    parts = [nx.grid_2d_graph(9, 9, periodic=True), nx.complete_bipartite_graph(5, 9), queens(9)]
    edges = from_networkx(nx.disjoint_union_all([*parts, nx.cycle_graph(9)]), shuffle=2)
    expected = 36 + 9 + 9 + 4
    assert solve(edges).lower == expected
    stopped = [solve(edges, Countdown(looks)) for looks in range(40)]
    assert all(solution.lower <= expected <= solution.upper for solution in stopped)
    assert len({(solution.lower, solution.upper) for solution in stopped}) > 2


def test_no_time_still_gives_a_maximal_set_and_a_useful_bound():
    edges = hard_graph()
    solution = solve(edges, Budget(0))
    assert len(np.union1d(solution.members, edges.take_rows(solution.members).indices)) == 400
    assert solution.upper < 200


def test_a_time_limit_ends_a_hard_search():
    found = solve(hard_graph(), Budget(0.3))
    assert found.lower < found.upper


def test_an_interrupt_leaves_no_thread_behind():
    threads = solver_threads()

    class Interrupted(Budget):
        @property
        def expired(self):
            calling = threading.current_thread() is threading.main_thread()
            if calling and solver_threads() - threads:
                raise KeyboardInterrupt
            return super().expired

    with pytest.raises(KeyboardInterrupt):
        maximum_independent_set(hard_graph(), Interrupted(60))
    assert solver_threads() <= threads


@pytest.mark.parametrize(
    "graph",
    [
        nx.gnp_random_graph(100, 0.2, seed=3),
        nx.random_regular_graph(4, 90, seed=0),
        nx.random_geometric_graph(300, 0.12, seed=0),
    ],
    ids=["dense", "sparse", "geometric"],
)
def test_the_witness_is_the_same_interpreted_and_compiled(kernels_as, graph):
    witnesses = []
    for form in "interpreted", "compiled":
        with kernels_as(form):
            witnesses.append(solve(from_networkx(graph)).members.tolist())
    assert witnesses[0] == witnesses[1]


def test_small_graphs_never_import_numba():
    script = """
import numpy as np
from fbtool.budget import Budget
from fbtool.solvers.independent import maximum_independent_set
from fbtool.sparse import Csr
for density in (0.03, 0.1, 0.2, 0.5):
    pairs = np.nonzero(np.random.default_rng(0).random((40, 40)) < density)
    found = maximum_independent_set(Csr.from_pairs(*pairs, (40, 40)), Budget())
    assert found.lower == found.upper
"""
    assert not {"numba", "highspy"} & modules_loaded_by(script)
