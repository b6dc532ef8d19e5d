"""Plans as JSON and as records. Scripts depend on these keys."""

import math
from collections.abc import Iterator

from fbtool.improvement import Improvement, Plan, Regret
from fbtool.improvement.results import Purchase
from fbtool.json_form import flattened
from fbtool.render.as_json import Document
from fbtool.render.as_records import setting_record
from fbtool.version import __version__


def improvement_document(found: Improvement) -> Document:
    return {
        "class": found.analysis.graph_class,
        "regret": found.regret._asdict(),
        "adversary": found.adversary,
        **vars(found.analysis.setting),
        "budget": _price(found.budget),
        "plans": [
            {
                **_facts(plan),
                **_bought(plan),
                "regret": plan.regret and plan.regret._asdict(),
                "blocked_by": list(plan.blocked_by),
            }
            for plan in found.plans
        ],
        "curve": [
            {"cost": _price(point.cost), "upper": point.guarantee, **_bought(point)}
            for point in found.curve
        ],
        "fbtool": __version__,
    }


def improvement_records(found: Improvement) -> Iterator[Document]:
    """A row for each plan."""
    for plan in found.plans:
        yield {
            **_facts(plan),
            **_interval("regret", plan.regret),
            **_interval("before", plan.before),
            "adversary": found.adversary.value,
            **setting_record(found.analysis.setting),
        }


def _facts(plan: Plan) -> Document:
    return {
        "goal": plan.goal.value,
        "cost": _price(plan.cost),
        "edges": plan.edge_count,
        "optimal": plan.optimal,
        "class": plan.graph_class and plan.graph_class.value,
        "strongly_revealing": plan.regime and plan.regime.strongly_revealing,
        "guarantee_falls": plan.guarantee_falls,
        "provably_better": plan.provably_better,
        "obstacle": plan.obstacle,
    }


def _interval(name: str, regret: Regret | None) -> Document:
    return {f"{name}_{side}": regret and getattr(regret, side) for side in Regret._fields}


def _bought(purchase: Purchase) -> Document:
    return {
        "add": None if purchase.add is None else list(map(list, purchase.add)),
        "probabilities": flattened(purchase.probabilities),
        "bundles": list(purchase.bundles),
    }


def _price(price: float | None) -> float | None:
    """JSON has no infinity."""
    if price is None or math.isinf(price):
        return None
    return int(price) if price.is_integer() else price
