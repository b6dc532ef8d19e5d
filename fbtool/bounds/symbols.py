"""The symbols of the bounds, and their values on a graph."""

from typing import Literal

from sympy import Symbol

from fbtool.bounds.setting import Column, Setting
from fbtool.structure.survey import Structure

Side = Literal["upper", "lower"]

T, K, m, c = Symbol("T"), Symbol("K"), Symbol("m"), Symbol("c")
alpha, delta, delta_star = Symbol("alpha"), Symbol("delta"), Symbol("delta_star")
# Plain `gamma` and `beta` would parse back as sympy's functions of those names.
gamma, beta = Symbol("gamma_G"), Symbol("beta_G")
d, mas, A, V = Symbol("d"), Symbol("mas"), Symbol("A"), Symbol("V")
tau, J = Symbol("tau"), Symbol("J")
g, eta, queries = Symbol("g"), Symbol("eta"), Symbol("queries")
epsilon, kappa = Symbol("epsilon"), Symbol("kappa")
centre, slack, split = Symbol("centre"), Symbol("slack"), Symbol("split")
q = Symbol("q")
a, b, n, U = Symbol("a"), Symbol("b"), Symbol("n"), Symbol("U")
U_estimate = Symbol("W")
x, F = Symbol("x"), Symbol("F")
wrap, sticky = Symbol("wrap"), Symbol("sticky")
M, D, B, w = Symbol("M"), Symbol("D"), Symbol("B"), Symbol("w")
G, H, share = Symbol("G"), Symbol("H"), Symbol("share")
entropy, explored = Symbol("R"), Symbol("s")
cutoff, faint = Symbol("l"), Symbol("faint")

CHOSEN = (M, D, B, w, cutoff, entropy, explored)
"""The inputs that a theorem for uncertain edges chooses."""
INPUTS = (T, K, m, c, alpha, delta, delta_star, gamma, beta, d, mas, A, a, b, n, *CHOSEN, tau)
INTERMEDIATES = (J, V, U, U_estimate, x, F, G, H, share, queries)
"""Defined to keep formulas short; no learner takes them as parameters."""

UNICODE_NAMES = {
    alpha: "α",
    delta: "δ",
    delta_star: "δ*",
    gamma: "γ",
    beta: "β",
    tau: "τ",
    eta: "η",
    epsilon: "ε",
    kappa: "κ",
    queries: "q",
    centre: "z",
    slack: "σ",
    split: "λ",
}


def input_values(
    structure: Structure, column: Column, setting: Setting, side: Side
) -> dict[Symbol, float]:
    """A value for each of `INPUTS`. An interval gives the end that keeps a bound on `side` true."""
    ends = {
        name: getattr(number, side) if number else 0 for name, number in structure.numbers.items()
    }
    graph = structure.graph
    # A bound from another column takes the cost at which it says most about this one.
    free = side == "upper" and column == Column.OBLIVIOUS
    return {
        T: setting.horizon,
        K: graph.node_count,
        m: setting.memory_in(column),
        c: setting.switching_cost if column == Column.SWITCHING else 0 if free else 1,
        alpha: ends["alpha"],
        delta: ends["delta"],
        delta_star: float(ends["delta_star"]),
        gamma: ends["gamma"],
        beta: ends["beta"],
        d: len(structure.exploration_set),
        mas: ends["mas"],
        A: ends["mas"] + (graph.node_count - graph.self_loop_count >= 2) / 2,
        a: structure.width.a if structure.width else 0,
        b: structure.width.b if structure.width else 0,
        n: structure.width.n if structure.width else 0,
        **dict.fromkeys(CHOSEN, 0),
        tau: 1,
    }
