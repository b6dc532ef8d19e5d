"""The class and all the numbers of a graph, found within one time limit."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

import numpy as np

from fbtool.budget import Budget
from fbtool.concurrency import run_together
from fbtool.graph import FeedbackGraph
from fbtool.solvers.solution import Report
from fbtool.sparse import Ints
from fbtool.structure import numbers
from fbtool.structure.chains import Width, find_width
from fbtool.structure.classes import Classification, GraphClass, classify
from fbtool.structure.numbers import FractionalNumber, Number
from fbtool.structure.observability import Observability
from fbtool.structure.revealing import chain_order
from fbtool.structure.uncertain import Uncertainty, find_uncertainty

Narrowing = Callable[[str, int, int], None]
"""Receives a number's name and its interval as that narrows. Solver threads call it."""

SYMBOLS = {"alpha": "α", "delta": "δ", "gamma": "γ", "beta": "β", "delta_star": "δ*", "mas": "mas"}

_SHARE_OF_UNCERTAINTY, _SHARE_OF_ALPHA_AND_DELTA = 0.5, 0.9

_MOST_NODES_WITHOUT_THREADS = 40
"""Up to here, threads lose more time to each other than the numbers take."""

_SHARE_OF_MAS = 1 / 40
"""Where mas is hard it rarely closes at all, and a bound takes only its square root."""

_LEAST_LIMIT_FOR_MAS, _NO_LIMIT_FOR_MAS = 10, 600


@dataclass(frozen=True, eq=False)
class Structure:
    """Everything about a graph that does not depend on the horizon or the adversary."""

    graph: FeedbackGraph
    classification: Classification
    alpha: Number
    delta: Number
    gamma: Number | None
    """None if some node is unobservable; so is `delta_star`."""
    beta: Number
    delta_star: FractionalNumber | None
    mas: Number
    uncertainty: Uncertainty | None = None
    """For a learnable graph with uncertain edges. The numbers above count every edge as sure."""

    @property
    def graph_class(self) -> GraphClass:
        return self.classification.graph_class

    @property
    def numbers(self) -> dict[str, Number | FractionalNumber | None]:
        """The numbers by the names of `SYMBOLS`."""
        return {name: getattr(self, name) for name in SYMBOLS}

    @property
    def proved(self) -> bool:
        """Whether no number is left as an interval."""
        return all(number.exact for number in self.numbers.values() if number)

    @cached_property
    def unlabelled_graph(self) -> FeedbackGraph:
        """The graph with numbers for labels, as learners get it. All games on it share this one."""
        graph = self.graph
        return FeedbackGraph(np.arange(graph.node_count), *graph.edge_arrays(), graph.probabilities)

    @cached_property
    def width(self) -> Width | None:
        """What stands in for mas in the bounds of a directed graph whose α is far smaller."""
        return find_width(self.graph, self.alpha.upper, self.mas.upper)

    @cached_property
    def is_chain(self) -> bool:
        """Whether, in some order, each node but the last sees itself and all the later ones."""
        return chain_order(self.graph) is not None

    @cached_property
    def exploration_set(self) -> Ints:
        """A set that sees every observable loopless node; a smallest one if δ is exact and not 0.

        Theorem 1 explores on δ's witness alone. That misses a node when the witness is a single
        loopless node that all the others see.
        """
        graph, members = self.graph, self.delta.members
        needed = ~graph.looped & (graph.in_degrees > 0)
        missed = np.flatnonzero(needed & ~numbers.seen_from(graph, members))
        if not len(missed):
            return members
        seeing_all = np.flatnonzero(graph.sees.keep_columns(needed).lengths() == needed.sum())
        if len(seeing_all):
            return seeing_all[:1]
        # Only strongly observable nodes are missed, and any two nodes see all of those.
        first = members[0] if len(members) else missed[0]
        return np.array(sorted((first, 1 if first == 0 else 0)))


def survey(graph: FeedbackGraph, budget: Budget, narrowing: Narrowing | None = None) -> Structure:
    """Classify a graph and find its numbers, α and δ first. What stays unproved is an interval."""

    def report(name: str) -> Report | None:
        return partial(narrowing, name) if narrowing else None

    limit = _NO_LIMIT_FOR_MAS if math.isinf(budget.remaining) else math.ceil(budget.remaining)
    patience = _SHARE_OF_MAS * max(limit, _LEAST_LIMIT_FOR_MAS)
    run = run_together if graph.node_count > _MOST_NODES_WITHOUT_THREADS else _run_in_turn
    classification = classify(graph)
    uncertainty = None
    if not graph.is_sure and classification.graph_class.is_learnable:
        uncertainty = find_uncertainty(graph, budget.share(_SHARE_OF_UNCERTAINTY), patience)
    alpha, delta = run(
        budget.share(_SHARE_OF_ALPHA_AND_DELTA),
        partial(numbers.find_alpha, graph, report=report("alpha")),
        partial(numbers.find_delta, graph, report=report("delta")),
    )

    def find_gamma(share: Budget) -> Number:
        if (classification.observability == Observability.WEAK).all():
            return delta
        return numbers.find_cover(graph, np.ones(graph.node_count, bool), share, report("gamma"))

    find_beta = partial(numbers.find_beta, graph, report=report("beta"))
    find_mas = partial(
        numbers.find_mas, graph, report=report("mas"), alpha=alpha, patience=patience
    )
    if classification.unseen_node is None:
        gamma, beta, delta_star, mas = run(
            budget.share(), find_gamma, find_beta, partial(numbers.find_delta_star, graph), find_mas
        )
    else:
        gamma = delta_star = None
        beta, mas = run(budget.share(), find_beta, find_mas)
    found = alpha, delta, gamma, beta, delta_star, mas
    return _tightened(Structure(graph, classification, *found, uncertainty))


def _run_in_turn(budget: Budget, *jobs: Callable[[Budget], Any]) -> list[Any]:
    return [job(budget) for job in jobs]


def _tightened(found: Structure) -> Structure:
    """Narrow unproved intervals by the class, and by each other: β ≤ α, γ and mas; γ ≥ δ, δ*."""
    gamma, beta, pair = found.gamma, found.beta, found.classification.bandit_pair
    if pair and beta.lower < 2:
        beta = replace(beta, lower=2, members=np.array(pair))
    if found.graph_class == GraphClass.REVEALING:  # Some node sees any two.
        beta = replace(beta, upper=min(beta.upper, 1))
    beta = replace(beta, upper=min(beta.upper, found.alpha.upper, (gamma or beta).upper))
    delta_star = found.delta_star
    if gamma and delta_star:
        observers = min(gamma.members, found.exploration_set, key=len)
        if len(observers) < delta_star.upper:
            weights = dict.fromkeys(observers.tolist(), Fraction(1))
            delta_star = replace(delta_star, upper=Fraction(len(observers)), weights=weights)
        ends = (gamma.lower, beta.lower, found.delta.lower, math.ceil(delta_star.lower))
        gamma = replace(gamma, lower=max(ends))
    independent = found.alpha.members[found.graph.looped[found.alpha.members]]
    acyclic = max(found.mas.members, beta.members, independent, key=len)
    mas = replace(found.mas, lower=len(acyclic), members=acyclic)
    return replace(found, gamma=gamma, beta=beta, delta_star=delta_star, mas=mas)
