"""What `fbtool.improve` finds, put into words in the job or the process that found it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from fbtool.analysis import Analysis
from fbtool.budget import Budget
from fbtool.improvement import Improvement, Plan, improve
from fbtool.improvement.results import Point, Purchase
from fbtool.render import improvement_words as said
from fbtool.render.document import Block, Paragraph
from fbtool.render.improvement_sections import plan_blocks
from fbtool.render.inline import unmarked
from fbtool.sparse import Floats, Ints
from fbtool.text import counted


@dataclass(frozen=True, eq=False)
class Offer:
    """A plan, or a step of the curve of cost against regret."""

    row: tuple[str, str, str]
    """Its name, its cost and the regret that it guarantees."""
    details: Sequence[Block]
    cells: Ints | None = None
    """The edges as source × K + target, ascending; None if there are none to list."""
    probabilities: Floats | None = None


@dataclass(frozen=True)
class Offers:
    present: str
    """The class and the regret with no edge added."""
    listed: Sequence[Offer] = ()
    notes: str = ""


def offers(analysis: Analysis, options: dict[str, Any], budget: Budget) -> Offers:
    """`options` are those of `improve`."""
    found = improve(analysis, **options, clock=budget)
    listed = [_of_plan(found, plan) for plan in found.plans]
    listed += [_of_point(point) for point in found.curve if point.edge_count]
    notes = [said.search_text(found)] if found.curve else []
    notes += [said.game_text(found), *said.notes(found)] if found.plans else [said.NOTHING_TO_ADD]
    return Offers(unmarked(said.present_text(found)), listed, " ".join(map(unmarked, notes)))


def _of_plan(found: Improvement, plan: Plan) -> Offer:
    name = said.goal_text(found, plan)
    _title, *details = plan_blocks(found, plan, name)
    if plan.regret is None:
        return Offer((name, "", said.gain_text(plan)), details)
    return _offer(name, plan, plan.regret.upper, details)


def _of_point(point: Point) -> Offer:
    details = [Paragraph(f"Add {said.edges_text(point)}.")]
    return _offer(f"  {counted(point.edge_count or 0, 'edge')}", point, point.guarantee, details)


def _offer(name: str, purchase: Purchase, guarantee: float, details: Sequence[Block]) -> Offer:
    row, cells = (name, said.price_text(purchase.cost or 0), said.guarantee_text(guarantee)), None
    if purchase.ends is not None and purchase.edge_count:
        sources, targets = purchase.ends
        cells = sources.astype("int64") * purchase.market.graph.node_count + targets
        cells.sort()
    return Offer(row, details, cells, purchase.probabilities)
