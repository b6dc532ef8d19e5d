"""What `analyze --means` says about c*."""

import math

from fbtool.bounds.difficulty import Difficulty
from fbtool.render.words import horizon_text
from fbtool.text import amount, label_set, shown

_MOST_LISTED = 8


def difficulty_sentences(found: Difficulty, horizon: int) -> list[str]:
    """The answer first, and then what it means."""
    if found.constant is None:
        return ["For these means there is no c*, the constant of ln T.", found.reason or ""]
    best = f"The best action is {shown(found.best[0])}."
    if not found.explore:
        return [
            "For these means c* = 0: regret can grow more slowly than ln T.",
            f"{best} In the long run, no other action needs a number of plays that grows like "
            "ln T.",
        ]
    plays = [amount(count) for count in list(found.explore.values())[:_MOST_LISTED]]
    return [
        f"For these means c* = {amount(found.constant)}: in the long run, regret is c* ln T or "
        "more.",
        f"{best} Worth exploring, with the plays of each per unit of ln T: "
        f"{label_set(list(found.explore), _MOST_LISTED, plays)}.",
        "This holds for any learner that is good on all means. It is a limit, so regret at "
        f"T = {horizon_text(horizon)} may be above or below c* ln T = "
        f"{amount(found.constant * math.log(horizon))}.",
    ]
