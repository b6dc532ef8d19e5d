"""What the terminal, documents and figures show of an improvement."""

from collections.abc import Iterator
from itertools import groupby

from fbtool.improvement import Goal, Improvement, Plan
from fbtool.render import improvement_words as said
from fbtool.render import words
from fbtool.render.document import Block, Field, Figure, Heading, Paragraph, Table
from fbtool.render.inline import Strong
from fbtool.render.pictures.chart import PALETTE, Chart, Point, Series
from fbtool.sentences import joined, say
from fbtool.whatif import Regime


def improvement_blocks(found: Improvement) -> Iterator[Block]:
    yield Paragraph(Strong(said.present_text(found)))
    yield Paragraph(said.game_text(found))
    if not found.plans:
        yield Paragraph(said.NOTHING_TO_ADD)
    for _, same in groupby(found.plans, key=_outcome):
        yield from _plan_blocks(found, list(same))
    if found.curve:
        yield Paragraph(Strong("The least guarantee that each cost buys"))
        rows = [
            [said.price_text(at.cost), f"{at.edge_count:,}", said.guarantee_text(at.guarantee)]
            for at in found.curve
        ]
        fields = [Field(title, numeric=True) for title in ("cost", "edges", "regret at most")]
        yield Table(fields, rows, said.search_text(found))
    if len(found.curve) > 1:
        yield Figure("improvement", [improvement_chart(found)])
    yield Heading("Notes", level=2)
    yield Paragraph(joined(" ", said.notes(found)))


def _outcome(plan: Plan) -> object:
    """Goals that one purchase meets, or that one obstacle blocks, are shown together."""
    edges = plan.ends and tuple(end.tobytes() for end in plan.ends)
    return plan.goal == Goal.BUDGET, plan.obstacle, plan.cost, edges


def _plan_blocks(found: Improvement, same: list[Plan]) -> Iterator[Block]:
    plan, goals = same[-1], ", ".join(said.goal_text(found, one) for one in same)
    title = f"Best use of {goals}" if plan.goal == Goal.BUDGET else f"Goal: {goals}"
    if plan.cost is None or plan.regime is None:
        yield Paragraph(Strong(f"{title} (out of reach)"))
        yield Paragraph(f"The prices rule this out: {plan.obstacle}.")
        return
    yield Paragraph(Strong(f"{title} (cost {said.price_text(plan.cost)})"))
    yield Paragraph(f"Add {said.edges_text(plan)}.")
    if plan.regime != (before := Regime.of(found.analysis.classification)):
        yield Paragraph(words.change_text(before, plan.regime))
    after = "With these edges, regret is {} ({})."
    yield Paragraph(say(after, said.regret_text(found, plan), said.gain_text(plan)))


def improvement_chart(found: Improvement) -> Chart:
    """The guarantee that each amount buys, as a staircase, and each goal's plan as a point."""
    stairs: list[Point] = []
    for point in found.curve:
        stairs += [(point.cost, level) for _, level in stairs[-1:]]
        stairs.append((point.cost, point.guarantee))
    series = [Series(stairs, "best within the budget", PALETTE[0])] if len(stairs) > 1 else []
    marked = {"now": (0.0, found.regret.upper)} | {
        plan.goal.words: (plan.cost, plan.regret.upper)
        for plan in found.plans
        if plan.goal != Goal.BUDGET and plan.cost is not None and plan.regret
    }
    series += [
        Series([point], name, PALETTE[place + 1], marker=place)
        for place, (name, point) in enumerate(marked.items())
    ]
    title = words.column_title(found.adversary, found.analysis.setting)
    return Chart(title, "cost", "guaranteed regret", series, logarithmic=False)
