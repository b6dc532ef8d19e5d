"""Simulations and checks as plain data. Scripts depend on these keys."""

from dataclasses import asdict

from fbtool.render.as_json import Document
from fbtool.sim.results import Check, CheckResult, Curve, Provenance, Simulation, SimulationResult


def simulation_document(result: SimulationResult) -> Document:
    """The first learner's results stand at the top level, and everyone's under "simulations"."""
    simulations = [_simulation(one) for one in result.simulations]
    return {
        **{key: value for key, value in simulations[0].items() if key != "curves"},
        "adversary": result.adversary,
        "column": result.column,
        "losses": result.losses,
        "horizon": result.horizon,
        "complete": result.complete,
        "simulations": simulations,
        **_provenance(result.provenance),
    }


def _simulation(one: Simulation) -> Document:
    return {
        "learner": one.learner,
        "regret": _final(one.regret),
        "switches": _final(one.switches),
        "runs": one.runs,
        "feedback": one.feedback,
        "tuning": dict(one.tuning),
        "expected": str(one.expected),
        "bound": one.bound,
        "bound_source": one.bound_source,
        "curves": {"regret": asdict(one.regret), "switches": asdict(one.switches)},
    }


def _final(curve: Curve) -> Document | None:
    return asdict(curve.final) if curve.final else None


def check_document(result: CheckResult) -> Document:
    return {
        "class": result.graph_class,
        "refuted": result.refuted,
        "complete": result.complete,
        "checks": [_check(one) for one in result.checks],
        "lower_bounds": [_check(one) for one in result.lower_bounds],
        **_provenance(result.provenance),
    }


def _check(check: Check) -> Document:
    document = {**asdict(check), "expected": str(check.expected), "side": check.side}
    document["ladder"] = document.pop("ladder")  # The long part reads best at the end.
    return document


def _provenance(provenance: Provenance) -> Document:
    return {
        "nodes": provenance.graph.node_count,
        "edges": provenance.graph.edge_count,
        "settings": dict(provenance.settings),
        "seed": provenance.seed,
        "versions": dict(provenance.versions),
    }
