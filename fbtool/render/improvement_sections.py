"""What the terminal, documents and figures show of an improvement."""

from collections import defaultdict
from collections.abc import Iterator

from fbtool.improvement import Goal, Improvement, Plan
from fbtool.render import improvement_words as said
from fbtool.render import words
from fbtool.render.document import Block, Field, Figure, Heading, Paragraph, Table
from fbtool.render.inline import Strong
from fbtool.render.pictures.chart import PALETTE, Chart, Point, Series
from fbtool.sentences import joined, say


def improvement_blocks(found: Improvement) -> Iterator[Block]:
    yield Paragraph(Strong(said.present_text(found)))
    yield Paragraph(said.game_text(found))
    if not found.plans:
        yield Paragraph(said.NOTHING_TO_ADD)
    # Goals that one purchase meets, or that one obstacle blocks, are shown together.
    same = defaultdict(list)
    for plan in found.plans:
        if plan.goal != Goal.BUDGET:
            same[_outcome(plan)].append(plan)
    for plans in same.values():
        yield from plan_blocks(found, plans[0], f"Goal: {_goals(plans)}")
    if found.budget is not None:
        plan = found.plan(Goal.BUDGET)
        title = f"Best use of {said.goal_text(found, plan)}"
        yield from plan_blocks(found, plan, title, _goals(same[_outcome(plan)]))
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
    return plan.obstacle, plan.cost, plan.ends and tuple(end.tobytes() for end in plan.ends)


def _goals(plans: list[Plan]) -> str:
    return " and ".join(plan.goal.words for plan in plans)


def plan_blocks(found: Improvement, plan: Plan, title: str, same_as: str = "") -> Iterator[Block]:
    if plan.cost is None or plan.regime is None:
        yield Paragraph(Strong(f"{title} (out of reach)"))
        yield Paragraph(f"The prices rule this out: {plan.obstacle}.")
        return
    yield Paragraph(Strong(f"{title} (cost {said.price_text(plan.cost)})"))
    if same_as:
        yield Paragraph(f"Buy the same as above, for the goal: {same_as}.")
        return
    yield Paragraph(f"Add {said.edges_text(plan)}.")
    if plan.regime != (before := found.analysis.regime):
        yield Paragraph(words.change_text(before, plan.regime))
    after = f"With these edges, regret against the {found.adversary} adversary is {{}} ({{}})."
    yield Paragraph(say(after, said.regret_text(found, plan), said.gain_text(plan)))


def improvement_chart(found: Improvement) -> Chart:
    """The guarantee that each amount buys, as a staircase, and each goal's plan as a point."""
    stairs: list[Point] = []
    for point in found.curve:
        stairs += [(point.cost, level) for _, level in stairs[-1:]]
        stairs.append((point.cost, point.guarantee))
    series = []
    marked: dict[Point, list[str]] = defaultdict(list)
    if len(stairs) > 1:
        # Backwards, as a text plot names a line at its end, and the dear end is often a goal.
        series.append(Series(stairs[::-1], "the best purchase at each cost", PALETTE[0]))
    else:
        marked[0, found.regret.upper].append("the graph as it is")
    for plan in found.plans:
        if plan.goal != Goal.BUDGET and plan.cost is not None and plan.regret:
            marked[plan.cost, plan.regret.upper].append(plan.goal.words)
    series += [
        Series([point], " and ".join(names), PALETTE[place + 1], marker=place)
        for place, (point, names) in enumerate(marked.items())
    ]
    title = "Adversary: " + words.column_title(found.adversary, found.analysis.setting)
    return Chart(title, "cost", "guaranteed regret", series)
