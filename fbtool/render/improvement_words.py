"""Sentences about plans that the terminal, the app and the documents all use."""

from decimal import ROUND_CEILING, ROUND_FLOOR

import numpy as np

from fbtool.improvement import Goal, Improvement, Plan
from fbtool.improvement.market import Market
from fbtool.improvement.results import Purchase
from fbtool.render import words
from fbtool.sentences import say
from fbtool.text import amount, counted, cut_list, shown
from fbtool.whatif import edge_text

NOTHING_TO_ADD = "No edge that could be added would give a better class."
_MOST_EDGES = 12


def price_text(price: float) -> str:
    return f"{price:,.15g}"


def guarantee_text(guarantee: float) -> str:
    return amount(guarantee, ROUND_CEILING)


def present_text(found: Improvement) -> str:
    """The graph as it is."""
    analysis = found.analysis
    return say(
        "The graph is {}. Worst-case regret is {}.",
        analysis.regime.words,
        words.regret_range(analysis, found.adversary),
    )


def game_text(found: Improvement) -> str:
    """The game in which regret is measured, and what its two numbers mean."""
    setting = found.analysis.setting
    return say(
        "No learner can guarantee less than the first number, and some learner guarantees the "
        "second. Both are for mean regret in $T = {}$ rounds against this adversary: {} ({}).",
        words.horizon_text(setting.horizon),
        words.column_title(found.adversary, setting),
        "a loss also depends on the learner's last m actions"
        if found.adversary.has_memory
        else words.ADVERSARIES[found.adversary].rstrip("."),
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
    """The first edges and bundles to add, and how many more there are."""
    if purchase.items is None:
        return f"{counted(purchase.edge_count or 0, 'edge')}, too many to list"
    texts = (_item_text(purchase.market, int(item)) for item in np.sort(purchase.items))
    return ", ".join(cut_list(texts, len(purchase.items), _MOST_EDGES)) or "nothing"


def _item_text(market: Market, item: int) -> str:
    graph, bundle = market.graph, market.bundles.get(item)
    if bundle and bundle.name:
        return f"{shown(bundle.name)} ({counted(len(bundle.cells), 'edge')})"
    cell, chance = (int(bundle.cells[0]), bundle.probabilities[0]) if bundle else (item, 1)
    ends = divmod(cell, graph.node_count)
    edge, before = edge_text(*graph.labels_of(ends)), graph.probability(*ends)
    if before:
        return f"{edge} (probability {before:.6g} to {chance:.6g})"
    return edge if chance == 1 else f"{edge} (probability {chance:.6g})"


def search_text(found: Improvement) -> str:
    """How far the curve can be trusted."""
    if found.plan(Goal.BUDGET).optimal:
        return "This is exact: no other purchase gives a lower guarantee at the same cost."
    return "This is the best found in the time limit; better purchases may exist."


def notes(found: Improvement) -> list[str]:
    """What the reader needs to know to take the plans rightly."""
    said = ["The edge u → v means that playing u shows the loss of v."]
    if found.plans and not found.priced:
        said.append("Each edge costs 1, as no prices were given.")
    reached = [str(plan.analysis.regime) for plan in found.plans if plan.analysis]
    said += words.class_lines([*(plan.goal.words for plan in found.plans), *reached])
    if found.plans:
        said.append(
            "If a rate of regret changes, the brackets after it name its adversaries: oblivious "
            "(fixed losses), switching (changing action has a cost) or memory (losses depend on "
            "recent actions)."
        )
    if sum(plan.goal != Goal.BUDGET for plan in found.plans) > 1:
        said.append("Plans are chosen for their cost, so a stricter goal can leave more regret.")
    if found.budget is None and not found.analysis.graph.is_sure:
        said.append("Give a budget to see which probabilities are worth raising.")
    if unproved := [p.goal.words for p in found.plans if not p.optimal and p.goal != Goal.BUDGET]:
        said.append(f"Time ran out, so a cheaper plan may exist for: {', '.join(unproved)}.")
    if any(plan.guarantee_falls for plan in found.plans):
        said.append(
            "Provably better means that the new upper bound is below the old lower bound. Where "
            "only the guarantee falls, the true regret may be unchanged."
        )
    if any(plan.regret and plan.regret.upper > found.regret.upper for plan in found.plans):
        said.append("An edge never hurts: a learner that ignores it keeps the old guarantee.")
    analyses = [found.analysis, *(plan.analysis for plan in found.plans if plan.analysis)]
    if not all(analysis.structure.proved for analysis in analyses):
        said.append("Some numbers of these graphs are unproved, so more time may tighten a bound.")
    ranges = [present_text(found), *(regret_text(found, plan) for plan in found.plans)]
    return [*said, note] if (note := words.review_note(ranges, "`fbtool report`")) else said
