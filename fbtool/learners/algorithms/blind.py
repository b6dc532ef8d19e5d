"""Players that learn nothing, to measure the others by. Both are Exp3.G that only explores."""

from dataclasses import replace

import numpy as np

from fbtool.learners.algorithms import exp3g
from fbtool.learners.game import Game, LearnerPlan, Starter
from fbtool.learners.learner import Learner
from fbtool.learners.parameters import ACTION

_ONLY_EXPLORING = {"eta": 0, "g": 1}


def _uniform(game: Game, plan: LearnerPlan) -> Starter:
    return exp3g.prepare(game, replace(plan, parameters=_ONLY_EXPLORING))


def _constant(game: Game, plan: LearnerPlan) -> Starter:
    held, action = {**_ONLY_EXPLORING, "tau": game.horizon}, np.array([plan.parameters["action"]])
    return exp3g.prepare(game, replace(plan, parameters=held, exploration=action))


UNIFORM = Learner("uniform", "uniform play", _uniform, late_feedback=True, uncertain_edges=True)
CONSTANT = Learner(
    "constant",
    "one action",
    _constant,
    (ACTION,),
    defaults=lambda problem, horizon: {"action": 0},
    needs_horizon=True,
    late_feedback=True,
    uncertain_edges=True,
)
