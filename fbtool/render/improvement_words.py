"""Sentences about plans that the terminal, the app and the documents all use."""

from decimal import ROUND_CEILING, ROUND_FLOOR

from fbtool.graph import FeedbackGraph
from fbtool.improvement import Goal, Improvement, Plan
from fbtool.improvement.items import Item
from fbtool.improvement.results import Purchase
from fbtool.render import words
from fbtool.sentences import say
from fbtool.text import amount, counted, shown
from fbtool.whatif import Regime, edge_text

NOTHING_TO_ADD = "No edge that could be added would give a better class."


def price_text(price: float) -> str:
    return f"{price:,.15g}"


def guarantee_text(guarantee: float) -> str:
    return amount(guarantee, ROUND_CEILING)


def present_text(found: Improvement) -> str:
    """The graph as it is, and the game in which regret is measured."""
    analysis = found.analysis
    return say(
        "Now {}: regret {} ({}, $T = {}$)",
        str(Regime.of(analysis.classification)),
        words.regret_range(analysis, found.adversary),
        words.column_title(found.adversary, analysis.setting),
        words.horizon_text(analysis.setting.horizon),
    )


def goal_text(found: Improvement, plan: Plan) -> str:
    if plan.goal != Goal.BUDGET or found.budget is None:
        return plan.goal.words
    return "any budget" if found.budget == float("inf") else f"budget {price_text(found.budget)}"


def regret_text(found: Improvement, plan: Plan) -> str:
    """The interval after the plan; empty if the plan is out of reach."""
    if plan.analysis:
        return words.regret_range(plan.analysis, found.adversary)
    if plan.regret is None:
        return ""
    return say(
        "{} to {}", amount(plan.regret.lower, ROUND_FLOOR), guarantee_text(plan.regret.upper)
    )


def gain_text(plan: Plan) -> str:
    """What the plan is proved to do for regret."""
    if plan.regret is None:
        return "out of reach"
    if plan.provably_better:
        return "provably better"
    if plan.guarantee_falls:
        return "the guarantee falls"
    # Whoever ignores the new edges keeps the old guarantee.
    return "no better guarantee"


def edges_text(purchase: Purchase) -> str:
    return ", ".join(edge_phrases(purchase))


def edge_phrases(purchase: Purchase, most: int = 12) -> list[str]:
    """The first edges to add, and how many more there are."""
    count = purchase.edge_count or 0
    if purchase.ends is None:
        return [counted(count, "edge"), "too many to list"]
    if items := purchase.items:
        listed = [_item_text(purchase.original, item) for item in items[:most]]
        return listed + [f"… {len(items) - most:,} more"] * (len(items) > most)
    labels = (purchase.original.labels_of(end[:most]) for end in purchase.ends)
    listed = [edge_text(*edge) for edge in zip(*labels, strict=True)]
    return listed + [f"… {count - most:,} more"] * (count > most) or ["nothing"]


def _item_text(graph: FeedbackGraph, item: Item) -> str:
    if item.name:
        return f"{shown(item.name)} ({counted(len(item.cells), 'edge')})"
    ends, chance = divmod(int(item.cells[0]), graph.node_count), item.probabilities[0]
    edge, before = edge_text(*graph.labels_of(ends)), graph.probability(*ends)
    if before:
        return f"{edge} (probability {before:.6g} to {chance:.6g})"
    return edge if chance == 1 else f"{edge} (probability {chance:.6g})"


def search_text(found: Improvement) -> str:
    """How far the curve can be trusted."""
    if found.plan(Goal.BUDGET).optimal:
        return "The curve is exact: nothing within the budget does better for the money."
    return "The curve is the best found in the time limit; better purchases may exist."


def notes(found: Improvement) -> list[str]:
    """What the reader needs to know to take the plans rightly."""
    said = ["Each edge costs 1."] if found.plans and not found.priced else []
    said.append("Each regret is a mean over runs, against the adversary that is named above.")
    if found.budget is None and not found.analysis.graph.is_sure:
        said.append("Give a budget to see which probabilities are worth raising.")
    if unproved := [p.goal.words for p in found.plans if not p.optimal and p.goal != Goal.BUDGET]:
        said.append(f"Time ran out, so a cheaper plan may exist for: {', '.join(unproved)}.")
    gains = {(plan.provably_better, plan.guarantee_falls) for plan in found.plans}
    if (True, True) in gains:
        said.append("Provably better: the new upper bound is under the old lower one.")
    if (False, True) in gains:
        said.append("Where only the guarantee falls, the true regret may be unchanged.")
    if any(plan.regret and plan.regret.upper > found.regret.upper for plan in found.plans):
        said.append("An edge never hurts: a learner that ignores it keeps the old guarantee.")
    analyses = [found.analysis, *(plan.analysis for plan in found.plans if plan.analysis)]
    if not all(analysis.structure.proved for analysis in analyses):
        said.append("Some numbers of these graphs are unproved, so more time may tighten a bound.")
    ranges = [present_text(found), *(regret_text(found, plan) for plan in found.plans)]
    return [*said, marks] if (marks := words.marks_note(ranges)) else said
