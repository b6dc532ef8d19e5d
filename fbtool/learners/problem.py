"""A graph and an adversary: everything about a game but its horizon and its losses."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from fbtool.analysis import Analysis
from fbtool.bounds.setting import Column, Setting
from fbtool.errors import FbtoolError
from fbtool.learners.game import FEEDBACKS, Game
from fbtool.learners.plugins import PlugIn, find
from fbtool.structure.survey import Structure

REACTING = "reacting"
"""The adversary whose losses depend on all past choices. It belongs to no column of Table 1."""


@dataclass(frozen=True, eq=False)
class Problem:
    analysis: Analysis
    column: Column
    memory_feedback: str = "counterfactual"
    opponent: PlugIn | None = None
    """A plug-in adversary, in place of the column's own."""
    memory_loss_range: int = 2
    """The simulator's losses with memory reach 2; a user's own are kept within [0, 1]."""
    delay: int = 0
    """The most earlier decisions that may still await their feedback when one is made."""
    reacts: bool = False
    """Whether losses react to past choices, with regret counted on the losses as they occur."""

    @property
    def loss_range(self) -> int:
        return self.memory_loss_range if self.column.has_memory else 1

    @property
    def structure(self) -> Structure:
        return self.analysis.structure

    @property
    def name(self) -> str:
        if self.reacts:
            return REACTING
        return self.opponent.name if self.opponent else self.column.value

    @property
    def feedback(self) -> str:
        """Without memory the two kinds of feedback are the same."""
        return self.memory_feedback if self.column.has_memory else "oblivious"

    def setting(self, horizon: int) -> Setting:
        return replace(self.analysis.setting, horizon=horizon)

    def game(self, horizon: int) -> Game:
        return replace(self._game, horizon=horizon)

    @cached_property
    def _game(self) -> Game:
        setting, gamma = self.analysis.setting, self.analysis.gamma
        return Game(
            self.structure.unlabelled_graph,
            setting.horizon,
            setting.memory_in(self.column) if self.column.has_memory else 0,
            setting.switching_cost if self.column == Column.SWITCHING else 0.0,
            self.feedback,
            tuple(self.analysis.alpha.members.tolist()),
            tuple(gamma.members.tolist()) if gamma else (),
            self.delay,
        )


def for_unit_losses(analysis: Analysis, column: Column) -> Analysis:
    """The analysis of the same game with its losses scaled to [0, 1], as learners see them."""
    if column != Column.SWITCHING:  # The cost plays no part, so it is left as it was given.
        return analysis.in_units((0, 1), rewards=False)
    return replace(analysis, setting=analysis.setting.for_unit_losses())


def problem_for(analysis: Analysis, adversary: str | type, feedback: str | None) -> Problem:
    """The problem of a column, or of a plug-in adversary, whose memory decides its column."""
    if feedback not in (None, *FEEDBACKS):
        raise FbtoolError(f"the feedback is {' or '.join(FEEDBACKS)}, not {feedback!r}")
    feedback = feedback or Problem.memory_feedback
    columns = {column.value: column for column in Column} | {REACTING: Column.OBLIVIOUS}
    found = find(adversary, "adversary", columns)
    if not isinstance(found, PlugIn):
        return Problem(analysis, found, feedback, reacts=adversary == REACTING)
    memory = getattr(found.load(), "memory", None)
    if type(memory) is not int or memory < 0:
        raise FbtoolError(f"{found.name} needs a class attribute `memory`, a whole number from 0")
    if memory > 1:
        return Problem(analysis.at(memory=memory), Column.BOUNDED_MEMORY, feedback, found)
    return Problem(analysis, Column.MEMORY_1 if memory else Column.OBLIVIOUS, feedback, found)
