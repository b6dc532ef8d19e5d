"""The evaluation of a log as a document, a chart, JSON and records."""

import math
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from fbtool.display import Record
from fbtool.evaluation import LogEvaluation
from fbtool.render.document import Block, Field, Figure, Paragraph, Table
from fbtool.render.inline import Muted, Strong, stacked
from fbtool.render.pictures.chart import GREY, PALETTE, Chart, Series, interval_row
from fbtool.text import counted, label_set, shown

_MOST_ROWS = 30
_VERDICTS = {True: "may be best", False: "worse"}


def evaluation_blocks(result: LogEvaluation) -> Iterator[Block]:
    noun = _noun(result)
    yield Paragraph(Strong(_conclusion(result)))
    yield from map(Paragraph, result.notes)
    decisions = counted(result.decisions, "decision")
    yield Paragraph(f"Each action's mean {noun}, had it been played throughout {decisions}:")
    fixed, unbiased = ("95% interval if", "means are fixed"), ("unbiased", "estimate")
    titles = map(stacked, [("mean", noun), ("95% interval",), fixed, unbiased, ("times", "seen")])
    fields = [Field("action"), *(Field(title, numeric=True) for title in titles), Field("verdict")]
    hidden = len(result.actions) - _MOST_ROWS
    note = f"{counted(hidden, 'more action')}: JSON and CSV list them all." if hidden > 0 else ""
    yield Table(fields, list(_rows(result)), note)
    yield Figure("evaluation", [evaluation_chart(result)])
    yield from (Paragraph(Muted(text)) for text in _explanations(result))


def evaluation_chart(result: LogEvaluation) -> Chart:
    """A row an action, with its interval and its mean."""
    labels, series = _listed(result), []
    colours = {True: PALETTE[0], False: GREY}
    for place, label in enumerate(labels):
        value = result.actions[label]
        series += interval_row(
            -place, value.low, value.high, value.mean, colours[value.may_be_best]
        )
    series += [Series(label=_VERDICTS[key], colour=colours[key], marker=0) for key in colours]
    title = f"Each action, had it been played throughout {counted(result.decisions, 'decision')}"
    if len(labels) < len(result.actions):
        title = f"{len(labels)} of {len(result.actions):,} actions, had each been played throughout"
    axis = f"mean {_noun(result)}, with its 95% interval"
    return Chart(title, axis, "", series, rows=[shown(x, 24) for x in labels])


def evaluation_json(result: LogEvaluation) -> dict[str, Any]:
    return vars(result) | {"actions": {name: vars(one) for name, one in result.actions.items()}}


def evaluation_records(result: LogEvaluation) -> list[Record]:
    return [{"action": label, **vars(value)} for label, value in result.actions.items()]


def _noun(result: LogEvaluation) -> str:
    return "reward" if result.rewards else "loss"


def _listed(result: LogEvaluation) -> list[str]:
    """The actions with the best means. The leader is always among them."""
    labels = list(islice(result.actions, _MOST_ROWS))
    return labels if result.leader in labels else [*labels[:-1], result.leader]


def _conclusion(result: LogEvaluation) -> str:
    leader, rivals = shown(result.leader), [x for x in result.may_be_best if x != result.leader]
    if not rivals:
        return f"The best action is {leader}, with 95% confidence."
    if len(rivals) + 1 == len(result.actions):
        return "This log cannot tell which action is best, and rules out none of them."
    others = label_set(rivals) if len(rivals) > 1 else shown(rivals[0])
    return (
        f"This log cannot tell {leader} apart from {others}. "
        f"Every other action is worse than {leader}, with 95% confidence."
    )


def _rows(result: LogEvaluation) -> Iterator[list[str]]:
    # Three digits of the range, or more if the narrowest interval needs them.
    narrowest = min(one.high - one.low for one in result.actions.values())
    width = result.value_range[1] - result.value_range[0]
    places = max(0, -math.floor(math.log10(min(width / 200, narrowest / 10 or width))))

    def text(number: float | None, rounded: Callable[[float], int] = round) -> str:
        if number is None:
            return "–"
        if abs(number) >= 1e12:
            return f"{number:.3g}"
        return f"{rounded(round(number * 10**places, 6)) / 10**places:,.{places}f}"

    best = Strong("best") if len(result.may_be_best) == 1 else _VERDICTS[True]
    for label in _listed(result):
        value = result.actions[label]
        ends = (value.low, value.high), (value.steady_low, value.steady_high)
        intervals = [f"{text(low, math.floor)} to {text(high, math.ceil)}" for low, high in ends]
        verdict = best if value.may_be_best else _VERDICTS[False]
        yield [label, text(value.mean), *intervals, text(value.plain), f"{value.seen:,}", verdict]


def _explanations(result: LogEvaluation) -> Iterator[str]:
    noun = _noun(result)
    yield (
        f"The mean {noun} is the estimate to quote: the sum of {noun} ÷ chance over the sum of "
        f"1 ÷ chance, where chance is the probability that a {noun} had of being seen. The "
        "unbiased estimate divides by the number of decisions instead. It is right on average, but "
        "if some chances are tiny, its size is much too small in most logs and too large in a few."
    )
    yield (
        "The first interval and the verdict allow the means to change over time, so they say "
        "little about an action that had almost no chance to be seen during part of the log. The "
        f"second assumes that the means never changed. Both are for the expected {noun}."
    )
    if result.dropped:
        yield (
            f"No feedback came for {counted(result.dropped, 'decision')}. The first interval and "
            f"the verdict allow for any {noun} there; the other columns leave them out."
        )
