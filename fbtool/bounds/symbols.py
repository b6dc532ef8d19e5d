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
d = Symbol("d")
tau, J = Symbol("tau"), Symbol("J")
g, eta, q = Symbol("g"), Symbol("eta"), Symbol("q")
epsilon, kappa = Symbol("epsilon"), Symbol("kappa")

INPUTS = (T, K, m, c, alpha, delta, delta_star, gamma, beta, d, tau)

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
}

LATEX_NAMES = {delta_star: r"{\delta^*}", gamma: r"\gamma", beta: r"\beta"}


def input_values(
    structure: Structure, column: Column, setting: Setting, side: Side
) -> dict[Symbol, float]:
    """A value for each of `INPUTS`. An interval gives the end that keeps a bound on `side` true."""
    ends = {
        name: getattr(number, side) if number else 0 for name, number in structure.numbers.items()
    }
    return {
        T: setting.horizon,
        K: structure.graph.node_count,
        m: setting.memory_in(column),
        c: setting.switching_cost,
        alpha: ends["alpha"],
        delta: ends["delta"],
        delta_star: float(ends["delta_star"]),
        gamma: ends["gamma"],
        beta: ends["beta"],
        d: len(structure.exploration_set),
        tau: 1,
    }
