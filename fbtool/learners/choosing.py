"""Finds the learner that a user names, or the recommended one."""

from __future__ import annotations

from typing import TypeAlias

from fbtool.bounds.setting import Column
from fbtool.errors import FbtoolError
from fbtool.learners import plugins
from fbtool.learners.algorithms import LEARNERS
from fbtool.learners.algorithms.guarded import guarded_for
from fbtool.learners.guarded_plugin import PREFIX, behind_guard
from fbtool.learners.learner import Learner
from fbtool.learners.plugin_learner import PlugInLearner, plugin_learner
from fbtool.learners.problem import Problem
from fbtool.structure.survey import Structure

LearnerLike: TypeAlias = str | type | Learner
"""A built-in or registered name, "file.py:Name", a user's class, or what `reduced` returns."""


def learner_names() -> list[str]:
    """The built-in learners, then those that other packages register.

    >>> learner_names()[:3]
    ['centred', 'batched-centred', 'exp3g']
    """
    return plugins.names("learner", LEARNERS)


def learner_from(wanted: LearnerLike) -> Learner:
    if isinstance(wanted, Learner):
        return wanted
    if isinstance(wanted, str) and wanted.startswith(PREFIX):
        return guarded(wanted.removeprefix(PREFIX))
    if isinstance(wanted, str) and wanted not in LEARNERS and wanted not in learner_names():
        by_letters = {_letters(name): name for name in reversed(learner_names())}
        wanted = by_letters.get(_letters(wanted), wanted)
    found = plugins.find(wanted, "learner", LEARNERS)
    return plugin_learner(found) if isinstance(found, plugins.PlugIn) else found


def guarded(learner: LearnerLike) -> Learner:
    """Your own learner behind the guard, which follows it for as long as the guarantee allows.

    Args:
        learner: A plug-in, as a class or "file.py:Name".

    Returns:
        A learner for `simulate`, `check` and `fbtool.learner`, with the guarantee of "guarded".

    >>> class First:
    ...     def __init__(self, game, rng): ...
    ...     def act(self): return 0
    ...     def observe(self, losses): ...
    >>> guarded(First).name
    'guarded:First'
    """
    proposer = learner_from(learner)
    if not isinstance(proposer, PlugInLearner):
        raise FbtoolError(
            f"only a plug-in can be put behind the guard, and {proposer.name} is not one"
        )
    return behind_guard(proposer)


def _letters(name: str) -> str:
    """Case, spaces and punctuation do not matter in a name, so "Exp3.G" is exp3g."""
    return "".join(filter(str.isalnum, name.casefold()))


def runnable(wanted: LearnerLike, structure: Structure) -> Learner:
    learner = learner_from(wanted)
    if reason := learner.why_not(structure):
        raise FbtoolError(f"{learner.name} cannot run on this graph: {reason}")
    return learner


def default_learner(problem: Problem, horizon: int) -> Learner:
    """The one that `analyze` recommends; where it recommends none, the paper's."""
    if problem.delay and not guarded_for(problem.column).why_not(problem.structure):
        return guarded_for(problem.column)
    bounds = problem.analysis.at(horizon=horizon).bounds
    bound = bounds.reacting if problem.reacts else bounds.recommended(problem.column)
    if bound and bound.applies and bound.theorem.learner:
        return LEARNERS[bound.theorem.learner]
    batches = problem.column != Column.OBLIVIOUS and horizon > problem.game(horizon).memory + 1
    return runnable("batched-exp3g" if batches else "exp3g", problem.structure)
