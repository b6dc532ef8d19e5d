"""An analysis as plain data. Scripts depend on these keys."""

from typing import Any

from fbtool.analysis import Analysis
from fbtool.bounds.bound import Bound
from fbtool.bounds.notation import to_parsable
from fbtool.bounds.rates import Rates
from fbtool.bounds.setting import Column
from fbtool.structure.numbers import FractionalNumber, Number
from fbtool.structure.observability import Observability
from fbtool.version import __version__
from fbtool.whatif import WhatIf

Document = dict[str, Any]


def analysis_document(analysis: Analysis) -> Document:
    graph, found, reading = analysis.graph, analysis.classification, analysis.reading

    def label(node: int | None) -> str | None:
        return None if node is None else graph.label(node)

    pairs = ("weak_pair", "unrevealed_pair", "uncompared_pair", "bandit_pair")
    return {
        "nodes": graph.node_count,
        "edges": graph.edge_count,
        "self_loops": graph.self_loop_count,
        "uncertain_edges": int((graph.edge_probabilities() < 1).sum()),
        "class": analysis.graph_class,
        "strongly_revealing": analysis.strongly_revealing,
        "reasons": analysis.reasons,
        "witnesses": {
            "unseen_node": label(found.unseen_node),
            "revealing_action": label(found.revealing_action),
            **{name: (pair := getattr(found, name)) and graph.labels_of(pair) for name in pairs},
        },
        "observability": {
            level.name.lower(): graph.labels_of(found.nodes_that_are(level))
            for level in Observability
        },
        **{name: number_document(number) for name, number in analysis.structure.numbers.items()},
        "in_table1": analysis.graph_class.is_learnable,
        "table1": rates_document(analysis.table1),
        "best_known": rates_document(analysis.best_known),
        "rate_sources": {
            column: {
                side: {"source": str(source), "standing": source.standing}
                for side, source in (("upper", rate.upper_source), ("lower", rate.lower_source))
            }
            for column, rate in analysis.best_known.items()
        },
        **vars(analysis.setting),
        "bounds": [
            bound_document(bound, analysis.bounds.is_best(bound))
            | {"certificate": bound.certificate}
            for bound in analysis.bounds
        ],
        "learners": {column: _advice_document(analysis, column) for column in analysis.best_known},
        "regret": {column: _regret_document(analysis, column) for column in analysis.best_known},
        "reacting": _reacting_document(analysis.bounds.reacting),
        **({"instance": vars(analysis.instance)} if analysis.instance else {}),
        "read_as": reading and {"description": reading.description, "notes": reading.notes},
        "fbtool": __version__,
    }


def number_document(number: Number | FractionalNumber | None) -> Document | None:
    if number is None:
        return None
    if isinstance(number, Number):
        return {"lower": number.lower, "upper": number.upper, "witness": list(number.witness)}
    return {
        "lower": float(number.lower),
        "upper": float(number.upper),
        "fraction": str(number.upper) if number.exact else None,
        "witness": {label: str(weight) for label, weight in number.witness.items()},
    }


def rates_document(rates: Rates) -> Document:
    return {
        column.value: {"upper": str(rate.upper), "lower": str(rate.lower)}
        for column, rate in rates.items()
    }


def bound_document(bound: Bound, is_best: bool) -> Document:
    expression = bound.expression
    used = expression.free_symbols
    return {
        "adversary": bound.column.value,
        "side": bound.side,
        "name": bound.theorem.key,
        "expression": to_parsable(expression),
        "symbols": {symbol.name: value for symbol, value in bound.inputs.items() if symbol in used},
        "value": bound.value,
        "source": str(bound.source),
        "standing": bound.source.standing.value,
        "condition": bound.condition,
        "remark": bound.theorem.remark,
        "applies": bound.applies,
        "loss_range": bound.loss_range,
        "inherited": bound.inherited,
        "best": is_best,
        "vacuous": bound.vacuous,
        "informative_from": bound.informative_from,
        **_learner_document(bound),
    }


def _regret_document(analysis: Analysis, column: Column) -> Document:
    def ends(published: bool) -> Document:
        lower = analysis.bounds.best(column, "lower", published)
        upper = analysis.bounds.best(column, "upper", published)
        return {"lower": lower and lower.comparable_value, "upper": upper and upper.value}

    return ends(published=False) | {"published": ends(published=True)}


def _advice_document(analysis: Analysis, column: Column) -> Document | None:
    bound, later = analysis.bounds.recommended(column), analysis.bounds.in_the_long_run(column)
    if bound is None:
        return None
    long_run = later and {"learner": later[0].theorem.learner, "from_horizon": later[1]}
    return _learner_document(bound) | {"guarantee": bound.value, "long_run": long_run}


def _reacting_document(bound: Bound | None) -> Document | None:
    """Bounds on regret in hindsight: on its mean, and in 19 runs of 20."""
    if bound is None:
        return None
    whole = bound_document(bound, is_best=True)
    return {
        **_learner_document(bound),
        "guarantee": bound.value,
        "likely_guarantee": bound.likely_value,
        **{key: whole[key] for key in ("name", "expression", "symbols", "source", "standing")},
    }


def _learner_document(bound: Bound) -> Document:
    tuning = bound.tuning
    return {
        "learner": bound.theorem.learner,
        "tuning": tuning and {**tuning.parameters, "explore_on": _exploration(bound)},
    }


def _exploration(bound: Bound) -> str | list[str] | None:
    """The name of the witness to explore on where there is one, so that it is not repeated."""
    kind, tuning = bound.theorem.exploration, bound.tuning
    if tuning is None or kind in (None, "all", "gamma", "delta_star"):
        return kind
    if tuning.exploration is bound.structure.delta.members:
        return "delta"
    return list(bound.structure.graph.labels_of(tuning.exploration))


def what_if_document(found: WhatIf) -> Document:
    return {
        "complete": found.complete,
        "outcomes": [
            {
                "class": outcome.regime.graph_class,
                "strongly_revealing": outcome.regime.strongly_revealing,
                "best_known": rates_document(outcome.regime.rates),
                "count": outcome.count,
                "toggles": [vars(toggle) for toggle in outcome.toggles],
            }
            for outcome in found.outcomes
        ],
    }
