"""What the figure of a simulation shows. A solid line is measured, and a dotted one is a bound."""

import math
from collections.abc import Iterable, Sequence

from fbtool.learners.parameters import ACTION
from fbtool.render.charts import HORIZON_AXIS
from fbtool.render.pictures.chart import GREY, PALETTE, Chart, Point, Series
from fbtool.render.results import titled
from fbtool.render.simulation import words
from fbtool.render.simulation.words import HIGH, LOW
from fbtool.sim.results import Estimate, Simulation, SimulationResult

_BOUND_KEY = Series(label="upper bound", stroke="dotted")
_BAND_KEY = Series(label=words.SPREAD, colour="#DDDDDD", weight=5)
_HIGHEST_BOUND = 1.5
"""On a linear axis, a bound more times the largest regret than this would flatten the curves."""
_HIGHEST_REFERENCE = 20
_LOG_SPAN = 20
_GAME_AXES = {"T": HORIZON_AXIS, "switching-cost": "switching cost"}
_FAMILY_AXES = {"K": "number of actions, K", "p": "edge probability, p"}


def simulation_chart(result: SimulationResult) -> Chart:
    """Regret along the game, against the first swept value, or ranked if learners are many."""
    swept = words.swept_names(result)
    if not swept:
        return (curves_chart if len(result.simulations) <= len(PALETTE) else _ranked_chart)(result)
    values = result.provenance.settings["sweep"][swept[0]]
    is_numeric = not any(isinstance(value, str | bool) for value in values)
    is_scale = is_numeric and swept[0] != ACTION.name and set(values) != {0, 1}
    return _sweep_chart(result, swept[0], values) if is_scale else _ranked_chart(result)


def curves_chart(result: SimulationResult) -> Chart:
    """Mean regret against the round. A bound holds for the end, so it is drawn there alone."""
    series, top = [], _top(one.regret.final for one in result.simulations)
    for place, one in enumerate(result.simulations):
        curve, colour = one.regret, PALETTE[place % len(PALETTE)]
        ends = [curve.quantiles.get(level, ()) for level in (LOW, HIGH)]
        band = list(zip(curve.rounds, *ends, strict=False))
        points = list(zip(curve.rounds, curve.means, strict=True))
        series.append(Series(points, _name(one), colour, marker=place, band=band))
        if (bound := _bound(one)) and bound <= _HIGHEST_BOUND * top:
            end = result.horizon_of(one)
            series.append(Series([(0.85 * end, bound), (end, bound)], "", colour, "dotted"))
    series += _reference(_reference_points(result), top)
    return Chart(
        _title(result), "round", words.measure_text(result), _with_key(series), logarithmic=False
    )


def _reference_points(result: SimulationResult) -> list[Point]:
    """c* ln t along the game, if all simulations have one c* and it is above 0."""
    if not words.reference_text(result):
        return []
    constant = result.simulations[0].instance_constant or 0
    rounds = max((one.regret.rounds for one in result.simulations), key=len)
    return [(t, constant * math.log(t)) for t in rounds if t > 1]


def _reference(points: Sequence[Point], top: float) -> list[Series]:
    """With a tiny gap it lies far above `top`, the largest regret, and would flatten the curves."""
    is_drawn = len(points) > 1 and max(y for _, y in points) <= _HIGHEST_REFERENCE * top
    return [Series(points, words.REFERENCE, GREY, "dashed")] if is_drawn else []


def _sweep_chart(result: SimulationResult, name: str, values: Sequence[float]) -> Chart:
    """A line for each learner; a level one if it lacks the parameter."""
    lines: dict[str, dict[float, tuple[Estimate, float | None]]] = {}
    for one in result.simulations:
        if one.runs and (final := one.regret.final):
            xs = [float(one.sweep[name])] if name in one.sweep else [min(values), max(values)]
            lines.setdefault(_name(one, name), {}).update(dict.fromkeys(xs, (final, _bound(one))))
    of_family = name in _FAMILY_AXES and bool(result.simulations[0].family)
    finals = [final for line in lines.values() for final, _ in line.values()]
    log_x = min(values) > 0 and max(values) >= _LOG_SPAN / 2 * min(values)
    log_y = log_x and _spans_decades(
        [final.mean for final in finals], 1 if name == "T" or of_family else _LOG_SPAN
    )
    floor = min(final.mean for final in finals) / 3 if log_y else float("-inf")
    series, is_few = [], len(lines) <= len(PALETTE)
    if not is_few:  # A long legend reads best in the order in which the lines end.
        lines = dict(sorted(lines.items(), key=lambda pair: -pair[1][max(pair[1])][0].mean))
    for place, (label, line) in enumerate(lines.items()):
        colour, points = PALETTE[place % len(PALETTE)], sorted(line.items())
        band = [
            (x, max(f.quantiles[LOW], floor), max(f.quantiles[HIGH], floor)) for x, (f, _) in points
        ]
        bounds: list[Point] = [(x, bound) for x, (_, bound) in points if bound]
        means = [(x, final.mean) for x, (final, _) in points]
        series.append(Series(means, label, colour, marker=place, band=band * is_few))
        # How the bounds change with the graph is what a sweep over a family is for.
        fits = (
            log_y or of_family or all(bound <= _HIGHEST_BOUND * _top(finals) for _, bound in bounds)
        )
        if is_few and fits and len(bounds) > 1:
            series.append(Series(bounds, "", colour, "dotted"))
    references = {
        (float(one.sweep[name]), one.instance_constant * math.log(result.horizon_of(one)))
        for one in result.simulations
        if name in one.sweep and one.instance_constant and result.horizon_of(one) > 1
    }
    if len(dict(references)) == len(references):  # A second swept value may give several lines.
        series += _reference(sorted(references), math.inf if log_y else _top(finals))
    x_label = (_FAMILY_AXES if of_family else _GAME_AXES).get(name, name)
    return Chart(
        _title(result), x_label, words.measure_text(result), _with_key(series), log_x, not log_y
    )


def _ranked_chart(result: SimulationResult) -> Chart:
    """A row a learner, the best on top."""
    rows = [(one, final) for one, _ in words.standings(result) if (final := one.regret.final)]
    finals = [final for _, final in rows]
    logarithmic = _spans_decades([final.mean for final in finals], _LOG_SPAN)
    floor = min(final.mean for final in finals) / 3 if logarithmic else float("-inf")
    series = []
    for place, (one, final) in enumerate(rows):
        for levels, weight in (((LOW, HIGH), 0.7), (("0.25", "0.75"), 4)):
            ends = [(max(final.quantiles.get(at, final.mean), floor), -place) for at in levels]
            series.append(Series(ends, colour=PALETTE[5], weight=weight))
        series.append(Series([(final.mean, -place)], colour=PALETTE[6], marker=0))
        if (bound := _bound(one)) and (logarithmic or bound <= _HIGHEST_BOUND * _top(finals)):
            tick = [(bound, -place - 0.45), (bound, -place + 0.45)]
            series.append(Series(tick, colour=GREY, stroke="dotted", weight=1.5))
    series += [
        Series(label="mean", colour=PALETTE[6], marker=0, weight=0),
        Series(label="25% to 75% of runs", colour=PALETTE[5], weight=4),
        Series(label=words.SPREAD, colour=PALETTE[5], weight=0.7),
    ]
    names = [_name(one) for one, _ in rows]
    axis = f"{words.measure_text(result)}: mean, and {words.SPREAD}"
    return Chart(_title(result), axis, "", _with_key(series), logarithmic, True, names)


def _name(one: Simulation, on_axis: str = "") -> str:
    return ", ".join(filter(None, [one.label, words.swept_text(one, on_axis)]))


def _bound(one: Simulation) -> float | None:
    return None if one.bound_is_vacuous else one.bound


def _top(finals: Iterable[Estimate | None]) -> float:
    return max((final.mean for final in finals if final), default=0)


def _spans_decades(means: Sequence[float], span: float) -> bool:
    return min(means, default=0) > 0 and max(means) >= span * min(means)


def _with_key(series: list[Series]) -> list[Series]:
    has_band = any(low < high for one in series for _, low, high in one.band)
    has_bound = any(one.stroke == "dotted" for one in series)
    return series + [_BAND_KEY] * has_band + [_BOUND_KEY] * has_bound


def _title(result: SimulationResult) -> str:
    title = f"{result.adversary} adversary"
    if result.losses != result.adversary:  # A plug-in brings its own.
        title += f", {words.losses_text(result)}"
    return titled(title, result)
