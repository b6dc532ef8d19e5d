"""Exponents of T: Table 1 of Feng and Loh as printed, and the best known today."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction

from fbtool.bounds import sources
from fbtool.bounds.setting import Column
from fbtool.bounds.sources import BY_DEFINITION, Source, Standing
from fbtool.graph import FeedbackGraph
from fbtool.sentences import Math, power, say
from fbtool.structure.classes import Classification, GraphClass

HALF, TWO_THIRDS = Fraction(1, 2), Fraction(2, 3)


@dataclass(frozen=True)
class Rate:
    """Minimax regret lies between T^lower and T^upper, up to logarithms."""

    upper: Fraction
    lower: Fraction
    upper_source: Source
    lower_source: Source

    @property
    def has_gap(self) -> bool:
        return self.upper != self.lower

    @property
    def standing(self) -> Standing:
        """The less reviewed of the two results that the rate rests on."""
        standings = (self.upper_source.standing, self.lower_source.standing)
        return max(standings, key=list(Standing).index)

    def __str__(self) -> str:
        if self.has_gap:
            return say("{} to {}", power_of_t(self.lower), power_of_t(self.upper))
        return power_of_t(self.upper)


Rates = dict[Column, Rate]

RATE_COLUMNS = {
    "oblivious": Column.OBLIVIOUS,
    "switching": Column.SWITCHING,
    "memory": Column.MEMORY_1,
}
"""The columns of a summary, by heading. The two with memory always have the same rate."""


def power_of_t(exponent: Fraction) -> str:
    """A rate as the paper writes it.

    >>> power_of_t(HALF), power_of_t(TWO_THIRDS)
    ('√T', 'T^(2/3)')
    """
    named = {Fraction(0): "0", HALF: Math("√T", r"\sqrt{T}"), Fraction(1): Math("T")}
    return named.get(exponent) or power("T", exponent)


def _row(upper: str, lower: str) -> Rates:
    source = Source(sources.FENG_LOH, "Table 1")
    cells = zip(Column, upper.split(), lower.split(), strict=True)
    return {
        column: Rate(Fraction(high), Fraction(low), source, source) for column, high, low in cells
    }


TABLE_1: dict[GraphClass, Rates] = {
    GraphClass.FULL_INFORMATION: _row("1/2 1/2 2/3 2/3", "1/2 1/2 2/3 2/3"),
    GraphClass.BANDIT: _row("1/2 2/3 2/3 2/3", "1/2 2/3 2/3 2/3"),
    GraphClass.NON_REVEALING: _row("1/2 2/3 2/3 2/3", "1/2 2/3 2/3 2/3"),
    GraphClass.REVEALING: _row("1/2 2/3 2/3 2/3", "1/2 1/2 2/3 2/3"),
    GraphClass.REVEALING_ACTION: _row("2/3 2/3 3/4 3/4", "2/3 2/3 2/3 2/3"),
    GraphClass.WEAKLY_OBSERVABLE: _row("2/3 3/4 3/4 3/4", "2/3 2/3 2/3 2/3"),
}

_OBLIVIOUS = Source(sources.ALON, "Theorem 1")
_SWITCHING = Source(sources.CHARACTERIZATION, "Theorem 1")
_BATCHING = Source(sources.ARORA, "mini-batching")


def table1_row(graph_class: GraphClass) -> Rates:
    """The paper's row. The two classes that it leaves out have regret 0 and Θ(T) throughout."""
    if graph_class == GraphClass.TRIVIAL:
        return dict.fromkeys(Column, _tight(Fraction(0), BY_DEFINITION, BY_DEFINITION))
    if graph_class == GraphClass.UNOBSERVABLE:
        hopeless = _tight(Fraction(1), BY_DEFINITION, Source(sources.ALON, "Theorem 6"))
        return dict.fromkeys(Column, hopeless)
    return dict(TABLE_1[graph_class])


def best_known(
    graph_class: GraphClass,
    strongly_revealing: bool,
    has_bandit_pair: bool = True,
    all_looped: bool = False,
) -> Rates:
    """The best known rates; with memory, under one-step feedback.

    `has_bandit_pair` and `all_looped` change no rate, only what it rests on.
    """
    if not graph_class.is_learnable:
        return table1_row(graph_class)
    memory_upper = Source(sources.FBTOOL, "probing Hedge")
    if all_looped or graph_class in (GraphClass.FULL_INFORMATION, GraphClass.BANDIT):
        memory_upper = _BATCHING  # A bandit learner can ignore what else it sees.
    memory_lower = _OBLIVIOUS if graph_class.is_weak else Source(sources.FENG_LOH, "Corollary 1")
    memory = _tight(TWO_THIRDS, memory_upper, memory_lower)
    return {
        Column.OBLIVIOUS: _tight(
            TWO_THIRDS if graph_class.is_weak else HALF, _OBLIVIOUS, _OBLIVIOUS
        ),
        Column.SWITCHING: _switching_rate(graph_class, strongly_revealing, has_bandit_pair),
        Column.MEMORY_1: memory,
        Column.BOUNDED_MEMORY: memory,
    }


def best_known_for(graph: FeedbackGraph, found: Classification) -> Rates:
    all_looped = graph.self_loop_count == graph.node_count
    has_pair = found.bandit_pair is not None
    return best_known(found.graph_class, found.strongly_revealing, has_pair, all_looped)


@dataclass(frozen=True)
class Regime:
    """What fixes the best known rates: the class and, in one class, being strongly revealing."""

    graph_class: GraphClass
    strongly_revealing: bool

    @classmethod
    def of(cls, found: Classification) -> "Regime":
        return cls(found.graph_class, found.strongly_revealing)

    @property
    def rates(self) -> Rates:
        return best_known(self.graph_class, self.strongly_revealing)

    @property
    def words(self) -> str:
        """The class in the field's words, with what decides its rate under a switching cost."""
        if self.graph_class == GraphClass.REVEALING_ACTION:
            return "weakly observable, with a revealing action"
        if self.graph_class in (GraphClass.FULL_INFORMATION, GraphClass.BANDIT):
            return f"strongly observable, with {self} feedback"
        if self.graph_class.is_strong:
            return f"strongly observable and {self}"
        return self.graph_class.replace("-", " ")

    def changed_rates(self, before: "Regime") -> list[str]:
        """Each rate that is new, with the adversaries against which it holds."""
        adversaries = defaultdict(list)
        for name, column in RATE_COLUMNS.items():
            if self.rates[column].upper != before.rates[column].upper:
                adversaries[str(self.rates[column])].append(name)
        return [say("{} ({})", rate, ", ".join(names)) for rate, names in adversaries.items()]

    def __str__(self) -> str:
        if self.graph_class == GraphClass.REVEALING and self.strongly_revealing:
            return "strongly revealing"
        return self.graph_class


def _switching_rate(graph_class: GraphClass, strongly_revealing: bool, has_pair: bool) -> Rate:
    theorem_2 = Source(sources.FENG_LOH, "Theorem 2")
    match graph_class:
        case GraphClass.FULL_INFORMATION:
            return _tight(HALF, Source(sources.GEULEN, "Shrinking Dartboard"), _OBLIVIOUS)
        case GraphClass.BANDIT:
            return _tight(TWO_THIRDS, _BATCHING, Source(sources.DEKEL, "Theorem 1"))
        case GraphClass.REVEALING if strongly_revealing:
            return _tight(HALF, _SWITCHING, _OBLIVIOUS)
        case GraphClass.NON_REVEALING if has_pair:
            return _tight(TWO_THIRDS, theorem_2, Source(sources.FENG_LOH, "Theorem 4"))
        case GraphClass.REVEALING | GraphClass.NON_REVEALING:
            return _tight(TWO_THIRDS, theorem_2, _SWITCHING)
        case GraphClass.REVEALING_ACTION:
            return _tight(TWO_THIRDS, Source(sources.FENG_LOH, "Theorem 5"), _OBLIVIOUS)
    return _tight(TWO_THIRDS, _SWITCHING, _OBLIVIOUS)


def _tight(exponent: Fraction, upper_source: Source, lower_source: Source) -> Rate:
    return Rate(exponent, exponent, upper_source, lower_source)
