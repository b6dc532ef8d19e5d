"""A check for the terminal."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from fbtool.render.check.words import (
    NO_PROOF,
    VERDICT_WORDS,
    bound_origin,
    chosen_learner,
    headline,
    is_as_hoped,
    prediction,
    subject,
)
from fbtool.render.results import NOTHING, line_key, reuse_notes
from fbtool.render.terminal import plain_table
from fbtool.render.text_plot import Line, log_log
from fbtool.sim.checking.verdict import CONFIDENCE, STANDARD_ERRORS, TOLERANCE
from fbtool.sim.results import Check, CheckResult
from fbtool.structure.classes import GraphClass
from fbtool.text import amount, printable

_VERDICTS = {"consistent": "green", "inconsistent": "bold red", "inconclusive": "yellow"}
_QUESTIONS = {
    "table1": "Does regret grow no faster than the paper's Table 1 says?",
    "recommended": "Do the learners that fbtool recommends keep their guarantees?",
    "best-known": "Does regret grow no faster than the best known rate?",
    "control": "Can this check fail? This control is false on purpose.",
}


def check_view(result: CheckResult) -> Iterator[RenderableType]:
    provenance = result.provenance
    yield Text(printable(headline(result)), "bold red" if result.refuted else "bold")
    yield Text(f"{provenance.graph}: {GraphClass(result.graph_class).words}\n")
    checks = [one for claim in _QUESTIONS for one in result.checks if one.claim == claim]
    lines = [
        Line([(rung.horizon, rung.mean) for rung in one.ladder], *line_key(place))
        for place, one in enumerate(checks)
    ]
    yield from log_log(lines, "T", "mean policy regret on the worst losses tried")
    yield Text(
        "\nRegret that grows as T^x has slope x. Rates hide logarithms, so a slope may miss "
        f"its claim by {TOLERANCE} and still pass. Its ± is a {CONFIDENCE:.0%} interval."
    )
    for claim, question in _QUESTIONS.items():
        if rows := [row for row in zip(checks, lines, strict=True) if row[0].claim == claim]:
            yield Text(f"\n{question}", "bold")
            yield _upper_bounds(rows)
    if sweeps := [one for one in result.lower_bounds if one.kind == "sweep"]:
        yield Text("\nDoes the best tuning tried obey the lower bound's rate?", "bold")
        yield _lower_rates(sweeps)
    if forced := [one for one in result.lower_bounds if one.kind == "forced"]:
        yield Text("\nDoes a lower bound's own adversary cause the regret that it claims?", "bold")
        yield _lower_values(forced)
    yield ""
    yield from _notes(result)


def _upper_bounds(rows: Sequence[tuple[Check, Line]]) -> RenderableType:
    table = plain_table("", "adversary", "learner", "claim", "slope", ">of bound", "verdict")
    for one, line in rows:
        shares = [rung.mean / rung.bound for rung in one.ladder if rung.bound]
        share = f"{max(shares):.0%}" if shares else NOTHING
        table.add_row(Text(line.mark, line.style), *_slope_cells(one), share, _verdict(one))
    return table


def _lower_rates(checks: Sequence[Check]) -> RenderableType:
    table = plain_table("adversary", "learner", "claim", "slope", "verdict")
    for one in checks:
        table.add_row(*_slope_cells(one), _verdict(one))
    return table


def _lower_values(checks: Sequence[Check]) -> RenderableType:
    table = plain_table("adversary", "lower bound", ">at T", ">claim", ">regret", "verdict")
    for one in checks:
        numbers = [NOTHING] * 3
        if one.ladder and (top := one.ladder[-1]).bound is not None:
            regret = f"{amount(top.mean, digits=3)} ±{amount(top.stderr, digits=2)}"
            numbers = [f"{top.horizon:,}", f"≥ {amount(top.bound, digits=3)}", regret]
        table.add_row(one.adversary, bound_origin(one), *numbers, _verdict(one))
    return table


def _slope_cells(one: Check) -> list[Text]:
    slope = NOTHING
    if one.slope is not None and one.interval is not None:
        slope = f"{one.slope:.3f} ±{max(abs(end - one.slope) for end in one.interval):.3f}"
    cells = (one.adversary, one.learner or NOTHING, prediction(one), slope)
    return [Text(printable(text)) for text in cells]


def _verdict(one: Check) -> Text:
    return Text(VERDICT_WORDS[one.verdict], "green" if is_as_hoped(one) else _VERDICTS[one.verdict])


def _notes(result: CheckResult) -> Iterator[Text]:
    everything = result.checks + result.lower_bounds
    notes = [
        NO_PROOF,
        "“of bound” is regret as a share of the learner's guarantee, at its highest.",
    ]
    if any(one.kind == "forced" for one in everything):
        notes.append(
            f"A regret has ± one standard error, and may fall {STANDARD_ERRORS} of those short."
        )
    used = {one.feedback for one in everything}
    if "counterfactual" in used:
        rest = ", and one-step for the rest" if "one-step" in used else ""
        notes.append(f"Feedback with memory is counterfactual for Table 1's upper bounds{rest}.")
    elif "one-step" in used:
        notes.append("Feedback with memory is one-step.")
    notes.append(f"Seed {result.provenance.seed}.")
    notes += reuse_notes(result.provenance)
    yield from (Text(printable(note), "dim") for note in notes)
    claim = "Table 1's rate" if chosen_learner(result) else "the prediction"
    for one in everything:
        if not is_as_hoped(one):
            reason = one.reason.replace("the prediction", claim)
            yield Text(printable(f"{subject(one)}: {reason}."), _VERDICTS[one.verdict])
