"""What documents and figures show of a simulation and of a check."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from fbtool.render.charts import HORIZON_AXIS, REGRET_AXIS
from fbtool.render.document import Block, Field, Figure, Paragraph, Table
from fbtool.render.inline import Break, Muted, Strong, Text, joined, typeset
from fbtool.render.pictures.chart import PALETTE, Chart, Point, Series
from fbtool.text import amount, counted

if TYPE_CHECKING:
    from fbtool.sim.results import Check, CheckResult, Estimate, Provenance, SimulationResult

Measured = tuple[float, float, float | None]
"""A round or a horizon, the mean regret there, and its standard error."""

_BAND = 2
_BAND_NOTE = f"bands: ± {_BAND} standard errors"
_UNFINISHED = "The run was stopped early, so this is only part of it."
_CLAIMS = {"table1": "Table 1", "best-known": "best known", "control": "control"}
_DECADES = 3


def simulation_chart(result: SimulationResult) -> Chart:
    """Log-log over the last three decades of rounds; linear if a regret there is not positive."""
    curves = [
        list(zip(one.regret.rounds, one.regret.means, one.regret.stderrs, strict=True))
        for one in result.simulations
    ]
    late = [[at for at in curve if at[0] * 10**_DECADES >= curve[-1][0]] for curve in curves]
    # Noise can push the first few means below 0, which is no reason to give up the slopes.
    tails = [list(itertools.takewhile(lambda at: at[1] > 0, curve[::-1]))[::-1] for curve in late]
    logarithmic = any(late) and all(
        2 * len(tail) >= len(curve) for tail, curve in zip(tails, late, strict=True)
    )
    series = []
    for place, (one, curve) in enumerate(
        zip(result.simulations, tails if logarithmic else curves, strict=True)
    ):
        colour = PALETTE[place % len(PALETTE)]
        series.append(_measured(curve, one.learner, colour, None, logarithmic))
        series.append(Series(_guide(curve, one.expected), colour=colour, stroke="dashed"))
    for exponent in dict.fromkeys(one.expected for one in result.simulations):
        series.append(Series(label=f"Table 1's worst case: exponent {exponent}", stroke="dashed"))
    title = f"{result.adversary} adversary, losses {result.losses}"
    return Chart(
        _titled(title, result), "round", f"{REGRET_AXIS} (± {_BAND} s.e.)", series, logarithmic
    )


def check_charts(result: CheckResult) -> list[Chart]:
    """A chart for each adversary."""
    checks = result.checks + tuple(one for one in result.lower_bounds if one.kind == "sweep")
    adversaries = dict.fromkeys(one.adversary for one in sorted(checks, key=_is_control))
    groups = {name: [one for one in checks if one.adversary == name] for name in adversaries}
    return [
        ladder_chart(_titled(name, result), [(_tested(one), one) for one in own])
        for name, own in groups.items()
    ] or [check_overview(result)]


def check_overview(result: CheckResult) -> Chart:
    """The upper bounds of every adversary on one pair of axes."""
    named = [(f"{one.adversary}, {_tested(one)}", one) for one in result.checks]
    return ladder_chart(_titled(result.graph_class, result), named, with_bounds=False)


def ladder_chart(
    title: str, checks: Sequence[tuple[str, Check]], with_bounds: bool = True
) -> Chart:
    """Regret against the horizon, for checks with their names."""
    measured = [(name, one) for name, one in checks if one.ladder]
    logarithmic = bool(measured) and all(r.mean > 0 for _, one in measured for r in one.ladder)
    series, has_bounds = [], False
    for place, (name, one) in enumerate(measured):
        colour = PALETTE[place % len(PALETTE)]
        rungs: list[Measured] = [(rung.horizon, rung.mean, rung.stderr) for rung in one.ladder]
        slope = "no slope" if one.slope is None else f"{one.slope:.3f}"
        label = f"{name}: {slope} ({_prediction(one)})"
        series.append(_measured(rungs, label, colour, place, logarithmic))
        series.append(Series(_guide(rungs, one.expected, 2), colour=colour, stroke="dashed"))
        if with_bounds and (bounds := [(r.horizon, r.bound) for r in one.ladder if r.bound]):
            series.append(Series(bounds, colour=colour, stroke="dotted"))
            has_bounds = True
    series.append(Series(label="predicted slope" if measured else "not measured", stroke="dashed"))
    series += [Series(label="explicit upper bound", stroke="dotted")] * has_bounds
    return Chart(title, HORIZON_AXIS, REGRET_AXIS, series, logarithmic)


def _measured(
    curve: Sequence[Measured], label: str, colour: str, marker: int | None, logarithmic: bool
) -> Series:
    # A logarithmic axis has no 0, so a band that reaches it ends a little under the whole curve.
    floor = min((mean for _, mean, _ in curve), default=0) / 3 if logarithmic else float("-inf")
    band = [
        (x, max(mean - _BAND * error, floor), mean + _BAND * error)
        for x, mean, error in curve
        if error is not None
    ]
    return Series([(x, mean) for x, mean, _ in curve], label, colour, marker=marker, band=band)


def _guide(curve: Sequence[Measured], exponent: Fraction, overhang: float = 1) -> list[Point]:
    """A power law through the last point. It can stick out, to show behind a curve that fits it."""
    if not curve or curve[-1][1] <= 0:
        return []
    last, height, _ = curve[-1]
    xs = sorted({curve[0][0] / overhang, *(x for x, _, _ in curve), last * overhang})
    return [(x, height * (x / last) ** float(exponent)) for x in xs]


def _titled(title: str, result: SimulationResult | CheckResult) -> str:
    return title if result.complete else f"{title} (unfinished)"


def _is_control(check: Check) -> bool:
    return check.claim == "control"


def _tested(check: Check) -> str:
    if check.kind == "upper":
        return f"{check.learner or 'no learner'}{', control' if _is_control(check) else ''}"
    return "best tuning tried"


def _prediction(check: Check) -> str:
    return f"{'≤' if check.side == 'upper' else '≥'} {check.expected}"


def slope_text(check: Check) -> str:
    if check.slope is None or check.interval is None:
        return "–"
    return f"{check.slope:.3f} [{check.interval[0]:.3f}, {check.interval[1]:.3f}]"


def check_blocks(result: CheckResult) -> Iterator[Block]:
    rows: list[list[Text]] = []
    for one in result.checks + result.lower_bounds:
        is_alarming = one.verdict != "consistent" and not _is_control(one)
        learner = one.learner or "–"
        rows.append(
            [
                one.adversary,
                _CLAIMS[one.claim],
                "explicit lower bound" if one.kind == "forced" else f"slope {_prediction(one)}",
                learner if one.kind == "upper" else f"{learner}, swept",
                slope_text(one),
                joined(Break(), [Strong(one.verdict), Muted(one.reason)])
                if is_alarming
                else one.verdict,
            ]
        )
    fields = [
        *map(Field, ("adversary", "source")),
        Field("claim", share=0.11),
        Field("learner", share=0.17),
        Field("slope, 99% interval"),
        Field("verdict", share=0.14),
    ]
    notes = ["A simulation can refute an upper bound, but proves nothing."]
    if any(map(_is_control, result.checks)):
        notes.append("The control is false on purpose, and should be inconsistent.")
    if assumed := {one.learner for one in result.checks if one.feedback == "counterfactual"}:
        notes.append(
            f"With memory, {', '.join(sorted(map(str, assumed)))} has counterfactual feedback."
        )
    yield Table(fields, rows, " ".join(notes))
    caption = (
        f"Mean regret on the worst instance tried, with fitted and predicted slopes; {_BAND_NOTE}."
    )
    yield Figure("regimes", check_charts(result), caption)
    yield _origin(result.provenance, result.complete)


def simulation_blocks(result: SimulationResult) -> Iterator[Block]:
    numeric = ("runs", REGRET_AXIS, "switches", "bound")
    rows: list[list[Text]] = [
        [
            one.learner,
            f"{one.runs:,}",
            _estimate(one.regret.final),
            _estimate(one.switches.final),
            "–" if one.bound is None else typeset(amount(one.bound, "ROUND_CEILING")),
            one.bound_source or "",
        ]
        for one in result.simulations
    ]
    fields = [Field("learner"), *(Field(title, numeric=True) for title in numeric), Field("source")]
    yield Table(fields, rows, f"Means ± one standard error, of {counted(result.horizon, 'round')}.")
    yield Figure("regret", [simulation_chart(result)])
    yield _origin(result.provenance, result.complete)


def _estimate(estimate: Estimate | None) -> Text:
    if estimate is None:
        return "–"
    error = "" if estimate.stderr is None else f" ± {amount(estimate.stderr)}"
    return amount(estimate.mean) + error


def _origin(provenance: Provenance, complete: bool) -> Paragraph:
    versions = ", ".join(f"{name} {version}" for name, version in provenance.versions.items())
    origin = Muted(f"{provenance.graph}; seed {provenance.seed}; {versions}.")
    return Paragraph(origin if complete else (Strong(_UNFINISHED), " ", origin))
