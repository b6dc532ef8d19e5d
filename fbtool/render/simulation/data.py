"""A simulation as JSON and as rows. Scripts depend on these keys."""

from collections.abc import Callable, Iterator

from fbtool.display import Record
from fbtool.errors import Argument, FbtoolError
from fbtool.json_form import flattened
from fbtool.render.as_json import Document
from fbtool.render.results import listed, origin_record, provenance_document
from fbtool.render.simulation.words import swept_names
from fbtool.sim.ranking import Rank
from fbtool.sim.results import GAME_NAMES, QUANTILES, Simulation, SimulationResult
from fbtool.sim.slopes import fitted_slopes


def simulation_document(result: SimulationResult) -> Document:
    """The first learner's results stand at the top level, and everyone's under "simulations"."""
    pairs = zip(result.simulations, result.ranks(), strict=True)
    simulations = [_simulation(one, rank, result.horizon_of(one)) for one, rank in pairs]
    return {
        **{key: value for key, value in simulations[0].items() if key != "curves"},
        **flattened(result, without=["simulations", "provenance"]),
        "measure": result.measure,
        "simulations": simulations,
        "slopes": flattened(fitted_slopes(result)),
        **provenance_document(result.provenance),
    }


def _simulation(one: Simulation, rank: Rank | None, horizon: int) -> Document:
    curves = {"regret": one.regret, "switches": one.switches}
    return {
        "learner": one.learner,
        "label": one.label,
        "rank": flattened(rank),
        **{name: flattened(curve.final) for name, curve in curves.items()},
        **flattened(one, without=curves),
        "horizon": horizon,
        "curves": {name: flattened(curve, without=["values"]) for name, curve in curves.items()},
    }


def simulation_records(result: SimulationResult, rows: str = "curves") -> Iterator[Record]:
    """Each row has its measurements, and then all that tells its simulation from the others."""
    if rows not in _ROWS:
        raise FbtoolError(Argument("rows"), f" is one of {', '.join(_ROWS)}, not {rows!r}")
    knows_means = any(one.pseudo_regret for one in result.simulations)
    for one, rank in zip(result.simulations, result.ranks(), strict=True):
        horizon = result.horizon_of(one)
        described: Record = {
            "expected": float(one.expected),
            "runs": one.runs,
            "tuning": listed(one.tuning),
            "adversary": result.adversary,
            "feedback": one.feedback,
            "losses": result.losses,
            "horizon": horizon,
            "label": one.label,
            "rank_best": rank.best if rank else None,
            "rank_worst": rank.worst if rank else None,
            "bound_standing": one.bound_standing,
            "bound_is_vacuous": one.bound_is_vacuous,
        }
        if knows_means:
            described["final_pseudo_regret"] = one.pseudo_regret.mean if one.pseudo_regret else None
        described |= {f"sweep_{name}": one.sweep.get(name) for name in swept_names(result)}
        described |= {column: value for name, value in one.game if (column := GAME_NAMES.get(name))}
        origin = origin_record(result, described)
        for row in _ROWS[rows](one, horizon):
            quantiles = {key: row.pop(key) for key in _QUANTILE_COLUMNS if key in row}
            yield {"learner": one.learner, **row, **described, **quantiles, **origin}


_QUANTILE_COLUMNS = {f"regret_q{round(100 * float(level)):02}": level for level in QUANTILES}


def _curves(one: Simulation, horizon: int) -> list[Record]:
    quantiles = one.regret.quantiles
    return [
        {
            "round": played,
            "regret": one.regret.means[place],
            "regret_stderr": one.regret.stderrs[place],
            "switches": one.switches.means[place],
            "switches_stderr": one.switches.stderrs[place],
            "bound": one.bound if played == horizon else None,
            **{
                column: quantiles[level][place] if quantiles else None
                for column, level in _QUANTILE_COLUMNS.items()
            },
        }
        for place, played in enumerate(one.regret.rounds)
    ]


def _runs(one: Simulation, horizon: int) -> list[Record]:
    pairs = zip(one.regret.values, one.switches.values, strict=True)
    return [
        {"run": run, "round": one.regret.rounds[-1], "regret": regret, "switches": switches}
        for run, (regret, switches) in enumerate(pairs)
    ]


def _plays(one: Simulation, horizon: int) -> list[Record]:
    return [
        {"action": label, "plays": count, "share": count / horizon}
        for label, count in one.plays.items()
    ]


_ROWS: dict[str, Callable[[Simulation, int], list[Record]]] = {
    "curves": _curves,
    "final": lambda one, horizon: _curves(one, horizon)[-1:],
    "runs": _runs,
    "plays": _plays,
}
