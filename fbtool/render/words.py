"""Sentences about an analysis that the terminal, the app and the documents all use."""

from collections.abc import Iterable

from fbtool.analysis import Analysis
from fbtool.bounds.bound import Bound
from fbtool.bounds.notation import to_unicode
from fbtool.bounds.rates import Rate
from fbtool.bounds.setting import Column, Setting
from fbtool.bounds.sources import Standing
from fbtool.structure import reasons
from fbtool.structure.classes import GraphClass
from fbtool.structure.numbers import FractionalNumber, Number
from fbtool.structure.survey import SYMBOLS
from fbtool.text import printable

STANDING_MARKS = {Standing.PUBLISHED: "", Standing.PREPRINT: "†", Standing.DERIVED: "‡"}
_MEANINGS = {"†": "preprint", "‡": "derived here, not peer-reviewed"}


def headline(analysis: Analysis) -> str:
    """The answer in one line: the class and the best known rates."""
    oblivious, switching, memory, _ = analysis.best_known.values()
    switching_mark, memory_mark = (STANDING_MARKS[rate.standing] for rate in (switching, memory))
    with_switching, with_memory = f"switching costs{switching_mark}", f"bounded memory{memory_mark}"
    if analysis.graph_class == GraphClass.TRIVIAL:
        regime = "no regret"
    elif analysis.graph_class == GraphClass.UNOBSERVABLE:
        regime = "regret grows as T, so learning is impossible"
    elif oblivious.upper == memory.upper:
        regime = f"regret {oblivious}, even with {with_switching} or {with_memory}"
    elif switching.upper == memory.upper:
        regime = f"regret {oblivious}; {memory} with {with_switching} or {with_memory}"
    else:
        regime = (
            f"regret {oblivious}, even with {with_switching}; {memory} with memory{memory_mark}"
        )
    return f"{analysis.graph_class}: {regime}"


def verdict_reasons(analysis: Analysis) -> list[str]:
    """The reasons for the class, then Theorem 4's pair where there is one to speak of."""
    pair = reasons.bandit_pair_reason(analysis.graph, analysis.classification)
    return analysis.reasons + ([pair] if pair else [])


def number_text(name: str, number: Number | FractionalNumber | None) -> str:
    """Such as `α = 4`, or `α in [4, 6]` while it is unproved."""
    if number is None:
        return f"{SYMBOLS[name]} undefined"
    return f"{SYMBOLS[name]} {'in' if str(number).startswith('[') else '='} {number}"


def reading_text(analysis: Analysis) -> str:
    """The graph's size, how its file was read, and what was ignored or merged there."""
    reading = analysis.reading
    if reading is None:
        return f"{analysis.graph}."
    lead = f"{reading.name}: {analysis.graph}; read as {reading.description}."
    return printable(" ".join((lead, *reading.notes)))


def column_title(column: Column, setting: Setting) -> str:
    return {
        Column.SWITCHING: f"switching, c = {setting.switching_cost:.12g}",
        Column.MEMORY_1: "memory 1",
        Column.BOUNDED_MEMORY: f"memory m = {setting.memory:,}",
    }.get(column, column.words)


def horizon_text(horizon: int) -> str:
    """A horizon in full, or with an exponent where that is exact and shorter."""
    digits = str(horizon).rstrip("0")
    zeros = len(str(horizon)) - len(digits)
    return f"{digits}e{zeros}" if zeros >= 5 and len(digits) == 1 else f"{horizon:,}"


def marked_rate(rate: Rate) -> str:
    return f"{rate}{STANDING_MARKS[rate.standing]}"


def rate_basis(rate: Rate) -> str:
    """What a rate rests on."""
    upper, lower = (f"{by} ({by.standing})" for by in (rate.upper_source, rate.lower_source))
    return upper if upper == lower else f"upper: {upper}; lower: {lower}"


def least_regret(analysis: Analysis, column: Column) -> str:
    """The best lower bound at the analysis's horizon, for losses in [0, 1]."""
    lower = analysis.bounds.best(column, "lower")
    if lower is None:
        return "0"
    return lower.rounded(lower.comparable_value or 0) + STANDING_MARKS[lower.source.standing]


def most_regret(analysis: Analysis, column: Column) -> str:
    """The best upper bound at the analysis's horizon, or T if that is vacuous."""
    upper = analysis.bounds.best(column, "upper")
    if upper is None or upper.vacuous:
        return "T"
    return upper.status + STANDING_MARKS[upper.source.standing]


def regret_range(analysis: Analysis, column: Column) -> str:
    return f"{least_regret(analysis, column)} to {most_regret(analysis, column)}"


def marks_note(marked_texts: Iterable[str]) -> str:
    """What the marks in these rates and bounds mean; empty if there are none."""
    text = "".join(marked_texts)
    return "; ".join(f"{mark} {meaning}" for mark, meaning in _MEANINGS.items() if mark in text)


def rescaled_text(bound: Bound) -> str:
    """The value for losses in [0, 1] of a bound on another scale; empty if that says nothing."""
    if bound.loss_range == 1 or bound.vacuous or not bound.comparable_value:
        return ""
    return f"{bound.rounded(bound.comparable_value)} for losses in [0, 1]"


def formula_text(bound: Bound) -> str:
    """The bound as a formula, with the definitions that it uses."""
    theorem, formula = bound.theorem, bound.formula
    needed, clauses = set(formula.free_symbols), list[str]()
    for symbol, definition in reversed(list(theorem.definitions.items())):
        if symbol in needed:
            needed |= definition.free_symbols
            clauses.insert(0, f"{to_unicode(symbol)} = {to_unicode(definition)}")
    if theorem.least_batch is not None:
        clauses.append(f"the best whole τ ≥ {to_unicode(theorem.least_batch)}")
    text = ("" if theorem.has_constant else "order ") + to_unicode(formula)
    return f"{text}, with {', '.join(clauses)}" if clauses else text


def provenance(bound: Bound) -> str:
    """The bound's source, standing, condition and remark."""
    parts = [
        f"{bound.source} ({bound.source.standing})",
        f"proved for the {bound.theorem.adversary} adversary" if bound.inherited else "",
        bound.condition,
        bound.theorem.remark,
    ]
    return "; ".join(filter(None, parts))
