"""What the Graph tab and Table 1 say of the bounds. It loads sympy, so only a job imports it."""

from dataclasses import dataclass

from textual.content import Content

from fbtool.analysis import Analysis
from fbtool.bounds.setting import Column
from fbtool.render import advice, words
from fbtool.render.inline import unmarked
from fbtool.render.uncertain import uncertain_sentences
from fbtool.text import amount
from fbtool_tui import looks


@dataclass(frozen=True)
class Outlook:
    brief_advice: Content
    full_advice: Content
    most_regret: list[str]
    """For each adversary, as is `least_regret`."""
    least_regret: list[str]
    game: str
    """The setting that those numbers are for."""


def outlook_of(analysis: Analysis) -> Outlook:
    answer, meaning = advice.expected_regret(analysis), advice.meaning(analysis)
    chances = uncertain_sentences(analysis)
    regret = looks.prose(
        (words.headline(analysis), "bold"), (answer, "bold"), (meaning, ""), (chances, "")
    )
    use, reacting = (advice.recommendation(analysis), "$primary"), advice.if_losses_react(analysis)
    details = (advice.how_it_learns(analysis), "$primary"), (reacting, "")
    review = words.review_note([answer, meaning, chances, reacting], "Bounds (4)"), looks.MUTED
    setting = analysis.setting
    low, high = (amount(end, digits=12) for end in setting.value_range)
    return Outlook(
        looks.lines(regret, looks.prose(use, review)),
        looks.lines(regret, looks.prose(use, *details, review)),
        [unmarked(words.most_regret(analysis, column)) for column in Column],
        [unmarked(words.least_regret(analysis, column)) for column in Column],
        f"T = {words.horizon_text(setting.horizon)}, m = {setting.memory:,}, "
        f"c = {setting.switching_cost:.12g}, and "
        f"{'rewards' if setting.rewards else 'losses'} from {low} to {high}",
    )
