"""Each learner's parameters, taken from the theorem that bounds its regret."""

from dataclasses import dataclass, field

import numpy as np

from fbtool.bounds.symbols import INTERMEDIATES, UNICODE_NAMES, T, cutoff, tau
from fbtool.bounds.theorem import Theorem, Values
from fbtool.sentences import joined, say
from fbtool.sparse import Floats, Ints
from fbtool.structure.node_rates import node_rates
from fbtool.structure.survey import Structure
from fbtool.text import amount, label_set

LETTERS = {symbol.name: letter for symbol, letter in UNICODE_NAMES.items()}
"""The Greek letter of each parameter or number that has one, by name."""


@dataclass(frozen=True, eq=False)
class Tuning:
    """A learner's settings for one graph and game.

    `parameters` holds those of these that it has: `tau` (rounds in a batch or block), `eta`
    (learning rate), `g` or `kappa` (exploration rate), `epsilon` (chance of a query or probe; for
    the lazy leader, 1 / the width of its grid), and the centred learner's `centre`, `split` and
    `slack`. With uncertain edges, a self-loop of probability up to `faint` is treated as absent.
    """

    theorem: Theorem = field(repr=False)
    parameters: dict[str, float]
    exploration: Ints
    """The nodes to explore on; empty for a learner that has no exploration set."""
    exploration_weights: Floats
    """The chance of each of them when exploring."""
    structure: Structure = field(repr=False)

    def describe(self, most: int = 4) -> str:
        """The settings in one line, naming at `most` so many nodes."""
        if self.parameters.get("kappa", 0) > 1 / 2:
            return "hold one action"
        parts = [
            say(
                "${} = {}$",
                LETTERS.get(name, name),
                f"{value:,}" if name == "tau" else amount(value),
            )
            for name, value in self.parameters.items()
            if value
        ]
        if len(self.exploration):
            parts.append("explore on " + self._exploration_text(most))
        return joined(", ", parts)

    def _exploration_text(self, most: int) -> str:
        if self.theorem.exploration == "all":
            return "all nodes"
        weights = self.exploration_weights
        shares = (
            () if np.allclose(weights, weights[0]) else (f"{amount(100 * w)}%" for w in weights)
        )
        return label_set(self.structure.graph.labels_of(self.exploration), most, shares)


def tuning_at(theorem: Theorem, structure: Structure, values: Values) -> Tuning:
    batch = {} if theorem.least_batch is None else {tau: values[tau]}
    parameters = {**batch, **theorem.parameters_at(values)}
    nodes, weights = _exploration(theorem, structure, values)
    named = {
        symbol.name: value for symbol, value in parameters.items() if symbol not in INTERMEDIATES
    }
    return Tuning(theorem, named, nodes, weights / (weights.sum() or 1), structure)


def _exploration(theorem: Theorem, structure: Structure, values: Values) -> tuple[Ints, Floats]:
    revealer = structure.classification.revealing_action
    nodes: Ints = np.empty(0, dtype=np.int64)
    match theorem.exploration:
        case "all":
            nodes = np.arange(structure.graph.node_count)
        case "delta":
            nodes = structure.exploration_set
        case "gamma" if structure.gamma:
            nodes = structure.gamma.members
        case "revealing_action" if revealer is not None:
            nodes = np.array([revealer])
        case "split" if structure.uncertainty:
            cover = structure.uncertainty.split_at(values[cutoff], int(values[tau])).cover
            return cover.nodes, cover.chances
        case "rates":
            explored = node_rates(structure.graph, values[T]).explored
            return np.flatnonzero(explored), explored[explored > 0]
        case "delta_star" if structure.delta_star:
            weights = structure.delta_star.weights
            return np.array(list(weights)), np.array(list(weights.values()), dtype=float)
    return nodes, np.ones(len(nodes))
