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
            "For these means, regret can grow more slowly than ln T: its constant c* is 0.",
            f"{best} In the long run, no other action needs a number of plays that grows like "
            "ln T.",
        ]
    plays = map(amount, found.explore.values())
    return [
        "For these means, regret in the long run is c* ln T or more, with c* = "
        f"{amount(found.constant)}.",
        f"{best} To reach that, a learner plays these other actions about so many times ln T: "
        f"{label_set(list(found.explore), _MOST_LISTED, plays)}.",
        "The bound holds for every learner that does well on all means. It is a limit, so regret "
        f"at T = {horizon_text(horizon)} may be above or below c* ln T = "
        f"{amount(found.constant * math.log(horizon))}.",
    ]
