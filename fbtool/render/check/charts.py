"""What the figures of a check show."""

from collections.abc import Sequence

from fbtool.render.charts import HORIZON_AXIS
from fbtool.render.check.words import prediction
from fbtool.render.pictures.chart import Chart, Mean, Point, Series, measured
from fbtool.render.results import columns_played, titled
from fbtool.render.words import regret_name
from fbtool.sim.results import Check, CheckResult

BAND = 2
"""A band reaches so many standard errors to either side of the mean."""


def check_charts(result: CheckResult) -> list[Chart]:
    """A chart for each adversary."""
    checks = [*result.checks, *(one for one in result.lower_bounds if one.kind == "sweep")]
    checks.sort(key=lambda one: one.claim == "control")
    adversaries = dict.fromkeys(one.adversary for one in checks)
    groups = {name: [one for one in checks if one.adversary == name] for name in adversaries}
    return [
        _ladder_chart(titled(f"{name} adversary", result), [(_tested(one), one) for one in own])
        for name, own in groups.items()
    ] or [check_overview(result)]


def check_overview(result: CheckResult) -> Chart:
    """The upper bounds of every adversary on one pair of axes."""
    named = [(f"{one.adversary}, {_tested(one)}", one) for one in result.checks]
    return _ladder_chart(titled(f"{result.graph_class} graph", result), named, with_bounds=False)


def _ladder_chart(
    title: str, checks: Sequence[tuple[str, Check]], with_bounds: bool = True
) -> Chart:
    """Regret against the horizon, for checks with their names."""
    played = [(name, one) for name, one in checks if one.ladder]
    logarithmic = any(rung.mean > 0 for _, one in played for rung in one.ladder)
    series = []
    for place, (name, one) in enumerate(played):
        slope = "no slope" if one.slope is None else f"slope {one.slope:.3f}"
        means = [
            Mean(r.horizon, r.mean, r.mean - BAND * r.stderr, r.mean + BAND * r.stderr)
            for r in one.ladder
        ]
        curve = measured(means, f"{name}: {slope} (claim {prediction(one)})", place, logarithmic)
        predicted = _power_law(curve.points, float(one.expected))
        series += [curve, Series(predicted, "", curve.colour, "dashed")]
        if with_bounds and (bounds := [(r.horizon, r.bound) for r in one.ladder if r.bound]):
            series.append(Series(bounds, "", curve.colour, "dotted"))
    series.append(Series(label="predicted slope" if played else "not measured", stroke="dashed"))
    if any(one.stroke == "dotted" for one in series):
        series.append(Series(label="explicit upper bound", stroke="dotted"))
    measure = regret_name(columns_played(one.adversary for _, one in checks))
    return Chart(title, HORIZON_AXIS, measure, series, log_x=logarithmic, log_y=logarithmic)


def _power_law(curve: Sequence[Point], exponent: float) -> list[Point]:
    """It passes through the last point, and sticks out to show behind a curve that fits it."""
    if not curve or curve[-1][1] <= 0:
        return []
    last, height = curve[-1]
    return [(x, height * (x / last) ** exponent) for x in (curve[0][0] / 2, last * 2)]


def _tested(check: Check) -> str:
    if check.kind != "upper":
        return "best tuning tried"
    return f"{check.learner}, control" if check.claim == "control" else str(check.learner)
