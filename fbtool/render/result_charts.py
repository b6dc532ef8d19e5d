"""What the figures of a simulation and of a check show."""

from collections.abc import Sequence
from fractions import Fraction

from fbtool.render.charts import HORIZON_AXIS, REGRET_AXIS
from fbtool.render.pictures.chart import PALETTE, Chart, Point, Series, positive_end
from fbtool.render.result_words import prediction
from fbtool.sim.results import Check, CheckResult, SimulationResult

Measured = tuple[float, float, float | None]
"""A round or a horizon, the mean regret there, and its standard error."""

BAND = 2
"""A band reaches so many standard errors to either side of the mean."""
_DECADES = 3


def simulation_chart(result: SimulationResult) -> Chart:
    """Log-log over the last three decades of rounds; linear if a regret there is not positive."""
    curves = [
        list(zip(one.regret.rounds, one.regret.means, one.regret.stderrs, strict=True))
        for one in result.simulations
    ]
    late = [[at for at in curve if at[0] * 10**_DECADES >= curve[-1][0]] for curve in curves]
    # Noise can push the first few means below 0, which is no reason to give up the slopes.
    tails = [positive_end(curve) for curve in late]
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
    guided = (one for one in result.simulations if one.regret.final and one.regret.final.mean > 0)
    for exponent in dict.fromkeys(one.expected for one in guided):
        series.append(Series(label=f"Table 1's worst case: exponent {exponent}", stroke="dashed"))
    title = f"{result.adversary} adversary"
    if result.losses != result.adversary:  # A plug-in brings its own.
        title += f", losses {result.losses}"
    return Chart(
        _titled(title, result), "round", f"{REGRET_AXIS} (± {BAND} s.e.)", series, logarithmic
    )


def check_charts(result: CheckResult) -> list[Chart]:
    """A chart for each adversary."""
    checks = [*result.checks, *(one for one in result.lower_bounds if one.kind == "sweep")]
    checks.sort(key=lambda one: one.claim == "control")
    adversaries = dict.fromkeys(one.adversary for one in checks)
    groups = {name: [one for one in checks if one.adversary == name] for name in adversaries}
    return [
        _ladder_chart(_titled(name, result), [(_tested(one), one) for one in own])
        for name, own in groups.items()
    ] or [check_overview(result)]


def check_overview(result: CheckResult) -> Chart:
    """The upper bounds of every adversary on one pair of axes."""
    named = [(f"{one.adversary}, {_tested(one)}", one) for one in result.checks]
    return _ladder_chart(_titled(result.graph_class, result), named, with_bounds=False)


def _ladder_chart(
    title: str, checks: Sequence[tuple[str, Check]], with_bounds: bool = True
) -> Chart:
    """Regret against the horizon, for checks with their names."""
    measured = [(name, one) for name, one in checks if one.ladder]
    logarithmic = any(rung.mean > 0 for _, one in measured for rung in one.ladder)
    series, has_bounds = [], False
    for place, (name, one) in enumerate(measured):
        colour = PALETTE[place % len(PALETTE)]
        rungs: list[Measured] = [(rung.horizon, rung.mean, rung.stderr) for rung in one.ladder]
        rungs = [rung for rung in rungs if rung[1] > 0 or not logarithmic]
        slope = "no slope" if one.slope is None else f"{one.slope:.3f}"
        label = f"{name}: {slope} (claim {prediction(one)})"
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
        (x, max(mean - BAND * error, floor), mean + BAND * error)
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


def _tested(check: Check) -> str:
    if check.kind != "upper":
        return "best tuning tried"
    return f"{check.learner}, control" if check.claim == "control" else str(check.learner)
