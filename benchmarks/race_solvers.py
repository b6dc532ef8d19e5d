"""Each solver's way from distinct edges in memory to a proved α or δ.

A peer returns the value. It has no time limit of its own, because its process is ended at the cap.
"""

from collections.abc import Callable

import numpy as np

import fbtool
from fbtool.sparse import Csr, Ints

MAX_COMPLEMENT_NODES = 5_000


def with_fbtool(problem: str, size: int, edges: Ints, limit: float) -> tuple[int, int]:
    graph = fbtool.FeedbackGraph.from_edges(edges, nodes=range(size))
    if problem == "looped_gamma":
        from fbtool.solvers.cover import minimum_cover

        cover = minimum_cover(graph.with_self_loops().sees, fbtool.Budget(limit))
        return cover.lower, cover.upper
    find = fbtool.independence_number if problem == "alpha" else fbtool.weak_domination_number
    number = find(graph, time_limit=limit)
    return number.lower, number.upper


def with_networkx(problem: str, size: int, edges: Ints) -> int | None:
    import networkx as nx

    if size > MAX_COMPLEMENT_NODES:
        return None
    graph = nx.empty_graph(size)
    graph.add_edges_from(_conflicts(size, edges).tolist())
    return int(nx.max_weight_clique(nx.complement(graph), weight=None)[1])


def with_igraph(problem: str, size: int, edges: Ints) -> int:
    import igraph

    return int(igraph.Graph(size, _conflicts(size, edges)).independence_number())


def with_igraph_cliques(problem: str, size: int, edges: Ints) -> int | None:
    """igraph finds cliques by another algorithm than independent sets."""
    import igraph

    if size > MAX_COMPLEMENT_NODES:
        return None
    return int(
        igraph.Graph(size, _conflicts(size, edges)).complementer(loops=False).clique_number()
    )


def with_kamis(problem: str, size: int, edges: Ints) -> int:
    from chszlablib import Graph, IndependenceProblems

    heads, tails = edges.T
    heads, tails = heads[heads != tails], tails[heads != tails]
    both = Csr.from_pairs(np.append(heads, tails), np.append(tails, heads), (size, size))
    graph = Graph.from_csr(both.starts, both.indices)
    return int(IndependenceProblems.branch_reduce(graph, time_limit=1e6).size)


def with_cp_sat(problem: str, size: int, edges: Ints) -> int | None:
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    chosen = [model.new_bool_var("") for _ in range(size)]
    rows = _constraints(problem, size, edges)
    members, starts = [chosen[node] for node in rows.indices.tolist()], rows.starts.tolist()
    require = model.add_at_most_one if problem == "alpha" else model.add_bool_or
    for row in range(rows.row_count):
        require(members[starts[row] : starts[row + 1]])
    (model.maximize if problem == "alpha" else model.minimize)(cp_model.LinearExpr.sum(chosen))
    solver = cp_model.CpSolver()
    # With fewer workers it leaves out the searches, by cores and by LP, that prove these optima.
    solver.parameters.num_workers = 8
    return round(solver.objective_value) if solver.solve(model) == cp_model.OPTIMAL else None


def with_highs(problem: str, size: int, edges: Ints) -> int | None:
    import highspy

    rows = _constraints(problem, size, edges)
    count, entries, sign = rows.row_count, len(rows.indices), -1 if problem == "alpha" else 1
    highs = highspy.Highs()
    highs.silent()
    highs.setOptionValue("mip_rel_gap", 0.0)
    nodes = np.arange(size, dtype=np.int32)
    highs.addVars(size, np.zeros(size), np.ones(size))
    highs.changeColsCost(size, nodes, np.full(size, sign))
    highs.changeColsIntegrality(size, nodes, np.ones(size, dtype=np.uint8))
    lower, upper = np.sort([np.ones(count), np.full(count, sign * np.inf)], axis=0)
    highs.addRows(count, lower, upper, entries, rows.starts[:-1], rows.indices, np.ones(entries))
    highs.run()
    proved = highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return round(sign * highs.getObjectiveValue()) if proved else None


Peer = Callable[[str, int, Ints], int | None]

# The likeliest winners come first, since each peer is capped at the best time before it.
PEERS: dict[str, dict[str, Peer]] = {
    "alpha": {
        "KaMIS": with_kamis,
        "HiGHS": with_highs,
        "CP-SAT": with_cp_sat,
        "igraph cliques": with_igraph_cliques,
        "networkx": with_networkx,
        "igraph": with_igraph,
    },
    "delta": {"HiGHS": with_highs, "CP-SAT": with_cp_sat},
}
PEER_MODULES = ["chszlablib", "highspy", "ortools.sat.python.cp_model", "networkx", "igraph"]


def _conflicts(size: int, edges: Ints) -> Ints:
    """Each pair of adjacent nodes once."""
    edges = edges[edges[:, 0] != edges[:, 1]]
    pairs = Csr.from_pairs(np.minimum(*edges.T), np.maximum(*edges.T), (size, size))
    return np.column_stack((pairs.entry_rows(), pairs.indices))


def _constraints(problem: str, size: int, edges: Ints) -> Csr:
    """For α a row an adjacent pair; for δ a row a weakly observable node, of those that see it."""
    if problem == "alpha":
        pairs = _conflicts(size, edges)
        return Csr(np.arange(len(pairs) + 1) * 2, pairs.ravel(), size)
    seen_by = Csr.from_pairs(edges[:, 1], edges[:, 0], (size, size))
    weak = (seen_by.lengths() > 0) & (seen_by.lengths() < size - 1)
    weak[edges[edges[:, 0] == edges[:, 1], 0]] = False
    return seen_by.take_rows(np.flatnonzero(weak))
