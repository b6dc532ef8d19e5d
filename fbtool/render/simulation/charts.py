"""What the figure of a simulation shows. A solid line is measured, and a dotted one is a bound."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from fbtool.learners.parameters import ACTION
from fbtool.render.charts import HORIZON_AXIS
from fbtool.render.pictures.chart import GREY, PALETTE, Chart, Mean, Series, interval_row, measured
from fbtool.render.results import titled
from fbtool.render.simulation import words
from fbtool.render.simulation.words import HIGH, LOW, name_text
from fbtool.sim.results import Estimate, Simulation, SimulationResult
from fbtool.text import amount

_HIGHEST_BOUND, _HIGHEST_REFERENCE = 1.5, 20
"""On a linear axis, a line at more times the largest regret than this would flatten the curves."""
_LOG_SPAN = 20
"""Regrets that differ by this factor get a logarithmic axis."""
_GAME_AXES = {"T": HORIZON_AXIS, "switching-cost": "switching cost"}
_FAMILY_AXES = {"K": "number of actions, K", "p": "edge probability, p"}
_LOSSES = {
    "means": "Bernoulli {values}",
    "gaussian": "Gaussian {values}",
    "constant": "constant {values}",
    "table": "a table of {values}",
    "resampled table": "resampled {values}",
    "gap": "one action is better by {gap}",
    "change": "one action is better by {gap}, and later another",
    "lure": "one action looks best at first, then another is better by {gap}",
    "hidden": "one action is better or worse by {gap}",
    "alternate": "two actions take turns to be best",
    "tailored": "{values} tailored to each learner",
    "mrw": "{values} that follow a random walk",
    "hardest": "the {values} behind the best lower bound",
}


def simulation_chart(result: SimulationResult) -> Chart:
    """Regret along the game, against the first swept value, or ranked if learners are many."""
    swept = words.swept_names(result)
    if not swept:
        return (_curves_chart if len(result.simulations) <= len(PALETTE) else _ranked_chart)(result)
    values = result.provenance.settings["sweep"][swept[0]]
    is_numeric = not any(isinstance(value, str | bool) for value in values)
    is_scale = is_numeric and swept[0] != ACTION.name and set(values) != {0, 1}
    return _sweep_chart(result, swept[0], values) if is_scale else _ranked_chart(result)


def _curves_chart(result: SimulationResult) -> Chart:
    """Mean regret against the round. A bound holds for the end, so it is drawn there alone."""
    series = []
    for place, one in enumerate(result.simulations):
        curve, end = one.regret, result.horizon_of(one)
        ends = (curve.quantiles.get(level, curve.means) for level in (LOW, HIGH))
        line = measured(list(map(Mean, curve.rounds, curve.means, *ends)), name_text(one), place)
        bound = [(x, bound) for x in (0.85 * end, end) if (bound := _bound(one))]
        series += [line, Series(bound, "", line.colour, "dotted")]
    if words.reference_text(result):
        first = max(result.simulations, key=lambda one: len(one.regret.rounds))
        points = [(t, (first.instance_constant or 0) * math.log(t)) for t in first.regret.rounds]
        series.append(Series(points, words.REFERENCE, GREY, "dashed"))
    series = _with_key(_in_view(series, result))
    return Chart(_title(result), "round", words.measure_text(result), series)


def _sweep_chart(result: SimulationResult, name: str, values: Sequence[float]) -> Chart:
    """A line for each learner; a level one if it lacks the parameter."""
    lines: dict[str, dict[float, Simulation]] = defaultdict(dict)
    for one in result.simulations:
        for x in [float(one.sweep[name])] if name in one.sweep else [min(values), max(values)]:
            lines[name_text(one, name)][x] = one
    log_x = _spans(values, _LOG_SPAN / 2)
    # How the bounds change with the graph is what a sweep over a family is for, and they lie high.
    of_family = name in _FAMILY_AXES and bool(result.simulations[0].family)
    log_y = _spans(_final_means(result), 1 if name == "T" or of_family else _LOG_SPAN)
    series, is_few = [], len(lines) <= len(PALETTE)
    for place, (label, line) in enumerate(lines.items()):
        played = sorted(line.items())
        means = [_mean(x, final) for x, one in played if (final := one.regret.final)]
        curve = measured(means, label, place, log_y)
        bounds = [(x, bound) for x, one in played if (bound := _bound(one))]
        guide = Series(bounds, "", curve.colour, "dotted")
        series += [curve, guide] if is_few else [replace(curve, band=())]
    reference = {
        (float(one.sweep[name]), one.instance_constant * math.log(result.horizon_of(one)))
        for one in result.simulations
        if name in one.sweep and one.instance_constant and result.horizon_of(one) > 1
    }
    if len(dict(reference)) == len(reference) > 1:  # A second swept value may give several lines.
        series.append(Series(sorted(reference), words.REFERENCE, GREY, "dashed"))
    series = _with_key(series if log_y else _in_view(series, result))
    x_label = (_FAMILY_AXES if of_family else _GAME_AXES).get(name, name)
    return Chart(_title(result), x_label, words.measure_text(result), series, log_x, log_y)


def _ranked_chart(result: SimulationResult) -> Chart:
    """A row a learner, the best on top. The table has their bounds."""
    finals = [(one, final) for one, _ in words.standings(result) if (final := one.regret.final)]
    rows = [_mean(-place, final) for place, (_, final) in enumerate(finals)]
    logarithmic = _spans(_final_means(result), _LOG_SPAN)
    curve, series = measured(rows, "", 0, logarithmic), []
    for (y, mean), (_, low, high) in zip(curve.points, curve.band, strict=True):
        series += interval_row(y, low, high, mean, curve.colour)
    names = [name_text(one) for one, _ in finals]
    axis = f"{words.measure_text(result)}: mean, and {words.SPREAD}"
    return Chart(_title(result), axis, "", series, log_x=logarithmic, rows=names)


def _mean(x: float, final: Estimate) -> Mean:
    return Mean(x, final.mean, *(final.quantiles.get(level, final.mean) for level in (LOW, HIGH)))


def _bound(one: Simulation) -> float | None:
    return None if one.bound_is_vacuous else one.bound


def _final_means(result: SimulationResult) -> list[float]:
    return [final.mean for one in result.simulations if (final := one.regret.final)]


def _spans(values: Sequence[float], factor: float) -> bool:
    return 0 < factor * min(values, default=0) <= max(values)


def _in_view(series: list[Series], result: SimulationResult) -> list[Series]:
    """Without the bounds and the reference line that would flatten the curves."""
    top = max(_final_means(result), default=0)
    highest = {"dotted": _HIGHEST_BOUND * top, "dashed": _HIGHEST_REFERENCE * top}
    return [one for one in series if all(y <= highest.get(one.stroke, y) for _, y in one.points)]


def _with_key(series: list[Series]) -> list[Series]:
    key = []
    if any(low < high for one in series for _, low, high in one.band):
        key.append(Series(label=words.SPREAD, colour="#DDDDDD", weight=5))
    if any(one.stroke == "dotted" and one.points for one in series):
        key.append(Series(label="upper bound", stroke="dotted"))
    return series + key


def _title(result: SimulationResult) -> str:
    title = f"{result.adversary} adversary"
    if result.losses != result.adversary:  # A plug-in brings its own.
        title += f", {_losses_text(result)}"
    return titled(title, result)


def _losses_text(result: SimulationResult) -> str:
    """The losses in a few words, with their gap in the user's units unless it is swept."""
    settings, kind = result.provenance.settings, result.losses.partition(":")[0]
    low, high = settings.get("range", (0, 1))
    gap = amount((settings.get("gap") or 0) * (high - low))
    if "gap" in words.swept_names(result):
        gap = "the gap"
    values = "rewards" if settings.get("rewards") else "losses"
    return _LOSSES[kind].format(values=values, gap=gap) if kind in _LOSSES else result.losses
