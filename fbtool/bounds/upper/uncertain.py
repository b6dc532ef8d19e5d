"""The upper bounds for graphs whose edges have probabilities. The manual has the proofs.

The proofs for centred exponential weights use only each node's chance to be seen. So each of its
bounds holds with other numbers for mas and δ*, which depend on a split of the nodes.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import sympy
from sympy import Expr, Min, exp, log, sqrt

from fbtool.bounds.rates import HALF, TWO_THIRDS
from fbtool.bounds.sources import FBTOOL, Source
from fbtool.bounds.symbols import (
    A,
    B,
    D,
    K,
    M,
    T,
    U,
    U_estimate,
    V,
    cutoff,
    delta_star,
    entropy,
    eta,
    explored,
    faint,
    g,
    m,
    mas,
    tau,
    w,
)
from fbtool.bounds.theorem import Theorem, Values, has_loopless, is_looped
from fbtool.probabilities import chance_within
from fbtool.sentences import say
from fbtool.sparse import Mask
from fbtool.structure.node_rates import MOST_NODES, node_rates
from fbtool.structure.survey import Structure
from fbtool.structure.uncertain import Split, kept_edges

_REMARKS = {
    "looped": say("$M$ takes the place of mas, and counts the probabilities"),
    "exploring": say("$M$ and $D$ take the places of mas and $δ*$, and count the probabilities"),
    "strong": say(
        "all other actions see a node whose self-loop is at most $l$ with a chance of $1/B$ or "
        "more; $A$ takes the place of mas, and counts the probabilities"
    ),
}


def forms_of(theorems: Iterable[Theorem]) -> tuple[Theorem, ...]:
    """The forms for uncertain edges, of those of these bounds that have one."""
    forms = []
    for theorem in theorems:
        if theorem.key == "probing-hedge":
            forms.append(_probing(theorem))
        elif theorem.learner in ("centred", "batched-centred", "robust"):
            is_directed_and_strong = U in theorem.definitions and _kind_of(theorem) == "strong"
            forms += [] if is_directed_and_strong else [_with_splits(theorem)]
    return tuple(forms)


def _with_splits(theorem: Theorem) -> Theorem:
    variance = theorem.definitions[V]
    is_directed, has_memory = U in theorem.definitions, theorem.adversary == "memory"
    kind = _kind_of(theorem)
    remark = _REMARKS[kind]

    def covers(found: Structure) -> bool:
        if found.uncertainty is None or (is_directed and not theorem.covers(found)):
            return False
        if has_memory and kind != "looped" and found.graph.looped.all():
            return False  # There the learner uses only its own loss.
        return bool(_splits(found, kind))

    with sympy.evaluate(False):
        changes: dict[Expr, Expr] = {mas: M, delta_star: D, sqrt(A) + 1: sqrt(A) + sqrt(B)}
        definitions = {name: value.xreplace(changes) for name, value in theorem.definitions.items()}
        choices: Callable[[Structure, Values], Iterator[Values]] = partial(_by_split, kind)
        if is_directed:
            definitions |= {name: definitions[name] / w for name in (U_estimate, U)}
            choices = _by_least_probability
            remark = say("$w$ is the least probability of an edge between two looped nodes")
        elif variance == K:
            definitions[V], choices = M, _by_own_loss
        elif kind == "strong":
            definitions[faint] = cutoff
        formula = theorem.formula.xreplace(changes)
    return replace(
        theorem,
        key=f"{theorem.key}-uncertain",
        edges="uncertain",
        covers=covers,
        formula=formula,
        definitions=definitions,
        exploration=theorem.exploration and "split",
        choices=choices,
        remark=remark,
    )


def _probing(theorem: Theorem) -> Theorem:
    """Probing Hedge with memory, where a reading that arrives is divided by its chance."""
    with sympy.evaluate(False):
        return replace(
            theorem,
            key=f"{theorem.key}-uncertain",
            edges="uncertain",
            covers=lambda found: found.uncertainty is not None,
            formula=sqrt(2 * T * tau * log(K) / w) + 2 * (K * (m + 1) + m) * T / tau + tau,
            definitions={eta: sqrt(2 * w * tau * log(K) / T)},
            choices=lambda found, _: [{w: found.uncertainty.least_best_edge}],  # type: ignore[union-attr]
            remark=say("each node has an in-edge whose probability is at least $w$"),
        )


def _by_node_rates(found: Structure, values: Values) -> Iterator[Values]:
    rates = node_rates(found.graph, values[T])
    yield {explored: float(rates.explored.sum()), entropy: rates.entropy, M: rates.variance}


with sympy.evaluate(False):
    PER_NODE_RATES = tuple(
        Theorem(
            f"per-node-rates-{kind}-uncertain",
            "oblivious",
            lambda found, is_kind=is_kind: is_kind(found) and found.graph.node_count <= MOST_NODES,  # type: ignore[misc]
            g * T + entropy / eta + exp(2 * eta / 3) * eta * T * M / 8,
            exponent,
            Source(FBTOOL, "a rate for each node"),
            {g: explored, eta: Min(sqrt(8 * entropy / (M * T)), 1)},
            learner="per-node-rates",
            exploration="rates",
            remark=say("$s$, $R$ and $M$ are computed for this graph and this $T$"),
            edges="uncertain",
            choices=_by_node_rates,
        )
        for kind, is_kind, exponent in (
            ("looped", is_looped, HALF),
            ("loopless", has_loopless, TWO_THIRDS),
        )
    )

UNLISTED = tuple(
    replace(one, key=one.key.removesuffix("-uncertain"), edges="sure") for one in PER_NODE_RATES
)
"""The same learner's guarantee on a sure graph."""


def edges_relied_on(theorem: Theorem, found: Structure, values: Values) -> Mask:
    """The edges without which an oblivious bound, at these inputs, would be noticeably larger."""
    graph, (sources, targets) = found.graph, found.graph.edge_arrays()
    if theorem.choices is None or found.uncertainty is None:  # It is for a bandit.
        return sources == targets
    split = found.uncertainty.split_at(values[cutoff], 1)
    threshold = 0 if U in theorem.definitions else split.threshold
    kept = sources == targets if threshold == math.inf else kept_edges(graph, threshold)
    is_explored = graph.loop_probabilities <= values[cutoff]
    played = np.bincount(split.cover.nodes, split.cover.chances, graph.node_count)
    exploring = played[sources] * graph.edge_probabilities() * split.exploring
    # Together, the edges left out give a node under 1% of the chance that it needs.
    useful = exploring * graph.in_degrees[targets] >= 0.01
    if _kind_of(theorem) == "strong":
        useful = sources != targets
    return np.where(is_explored[targets], useful, kept & ~is_explored[sources])


def _kind_of(theorem: Theorem) -> str:
    if theorem.exploration:
        return "exploring"
    return "strong" if "strong" in theorem.key else "looped"


def _splits(found: Structure, kind: str, rounds: float = 1) -> list[Split]:
    """The splits that a kind of bound can use, for holds of so many rounds."""
    assert found.uncertainty
    splits = found.uncertainty.splits(int(rounds))
    if kind == "looped":
        return [split for split in splits if not split.explored_count]
    return [one for one in splits if one.explored_count and (kind == "exploring" or one.faintest)]


def _by_split(kind: str, found: Structure, values: Values) -> Iterator[Values]:
    for split in _splits(found, kind, values[tau]):
        inputs = {M: split.variance, D: split.exploring, cutoff: split.cover.cutoff}
        if kind == "strong":
            each = 1 / split.faintest
            others = split.variance + (split.explored_count >= 2) * each / 2
            inputs |= {A: max(others, each / 4), B: each}
        yield inputs


def _by_least_probability(found: Structure, values: Values) -> Iterator[Values]:
    """Every looped node counts with all its edges, and only the others are left to exploring."""
    assert found.uncertainty
    rounds, least = int(values[tau]), min(found.uncertainty.mas)
    split = found.uncertainty.splits(rounds)[0]
    yield {w: float(chance_within(least, rounds)), D: split.exploring, cutoff: 0.0}


def _by_own_loss(found: Structure, values: Values) -> Iterator[Values]:
    """The learner watches its own loss from round m + 1 of a batch."""
    assert found.uncertainty
    loops, counts = found.uncertainty.distinct_loops
    watched = max(int(values[tau] - values[m]), 1)
    yield {M: float((counts / chance_within(loops, watched)).sum())}
