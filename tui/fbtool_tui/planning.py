"""What `fbtool.improve` finds, put into words in the job or the process that found it."""

from dataclasses import dataclass

from fbtool.analysis import Analysis
from fbtool.budget import Budget
from fbtool.improvement import Improvement, Plan, improve
from fbtool.improvement.results import Point, Purchase
from fbtool.render import improvement_words as said
from fbtool.render.inline import Mark, unmarked
from fbtool.render.words import change_text, review_note
from fbtool.sparse import Floats, Ints
from fbtool.text import counted
from fbtool.whatif import Regime
from fbtool_tui.document import Terms


@dataclass(frozen=True, eq=False)
class Offer:
    """A plan, or a step of the curve of cost against regret."""

    name: str
    cost: str
    guarantee: str
    share: float
    """The guarantee, as a share of the present one."""
    details: list[str]
    cells: Ints | None
    """The edges as source × K + target, ascending; None if they cannot be listed."""
    probabilities: Floats | None = None


@dataclass(frozen=True)
class Offers:
    present: str
    offers: list[Offer]
    notes: list[str]


def planned(
    analysis: Analysis, terms: Terms, time_limit: float, clock: Budget | None
) -> Improvement:
    return improve(analysis, **vars(terms), time_limit=time_limit, clock=clock)


def offers(analysis: Analysis, terms: Terms, time_limit: float, budget: Budget) -> Offers:
    found = planned(analysis, terms, time_limit, budget)
    listed = [_of_plan(found, plan) for plan in found.plans]
    listed += [_of_point(found, point) for point in found.curve if point.edge_count]
    notes = [said.search_text(found)] if found.curve else []
    notes += said.notes(found) if found.plans else [said.NOTHING_TO_ADD]
    if found.plans:  # The commands' note on unreviewed results would name a command.
        notes = [said.game_text(found), *(note for note in notes if not isinstance(note, Mark))]
    present = said.present_text(found)
    ranges = [present, *(said.regret_text(found, plan) for plan in found.plans)]
    return Offers(unmarked(present), listed, [*notes, unmarked(review_note(ranges, "Bounds (4)"))])


def _of_plan(found: Improvement, plan: Plan) -> Offer:
    name, gain = said.goal_text(found, plan), said.gain_text(plan)
    if plan.cost is None or plan.regret is None or plan.regime is None:
        return Offer(name, "", gain, 0, [plan.obstacle or ""], None)
    details = [f"Regret would be {unmarked(said.regret_text(found, plan))}: {gain}."]
    if plan.regime != (before := Regime.of(found.analysis.classification)):
        details.append(change_text(before, plan.regime))
    return _offer(found, name, plan, plan.regret.upper, details)


def _of_point(found: Improvement, point: Point) -> Offer:
    name = "  " + counted(point.edge_count or 0, "edge")
    details = [f"Regret would be at most {said.guarantee_text(point.guarantee)}."]
    return _offer(found, name, point, point.guarantee, details)


def _offer(
    found: Improvement, name: str, purchase: Purchase, guarantee: float, details: list[str]
) -> Offer:
    cells = None
    if purchase.ends is not None:
        sources, targets = purchase.ends
        cells = sources.astype("int64") * purchase.original.node_count + targets
        cells.sort()
    return Offer(
        name,
        said.price_text(purchase.cost or 0),
        said.guarantee_text(guarantee),
        guarantee / (found.regret.upper or 1),
        [f"Add {said.edges_text(purchase)}.", *details],
        cells,
        purchase.probabilities,
    )
