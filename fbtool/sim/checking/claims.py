"""The claims that `check` tests on a graph, each with the learner and the losses that test it."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from fractions import Fraction

from fbtool.bounds.bound import Bound
from fbtool.bounds.computed.theorems import hardest_bound
from fbtool.bounds.lower import LOWER_BOUNDS
from fbtool.bounds.setting import Column
from fbtool.bounds.table import learner_bound
from fbtool.bounds.theorem import Theorem
from fbtool.bounds.upper import UPPER_BOUNDS
from fbtool.errors import FbtoolError
from fbtool.learners.algorithms import LEARNERS
from fbtool.learners.algorithms.probing_hedge import probing_rounds
from fbtool.learners.choosing import default_learner
from fbtool.learners.game import LearnerPlan
from fbtool.learners.learner import Learner
from fbtool.learners.plugins import PlugIn
from fbtool.learners.problem import Problem
from fbtool.sim import results
from fbtool.sim.environments.hard_losses import (
    THEOREM_INSTANCES,
    changing_family,
    hardest,
    stationary_family,
)
from fbtool.sim.environments.instances import Instance, RandomWalk
from fbtool.structure.classes import GraphClass

_RATE_FACTORS = (1, 2, 4)
_BATCH_FACTORS = (1, 1 / 3, 3)
_LEAST_TELLING_BATCH = 4


@dataclass(frozen=True, eq=False)
class Claim:
    problem: Problem
    label: results.Claim
    kind: results.Kind
    learner: Learner | None
    expected: Fraction
    theorem: Theorem | None = None
    """For a "forced" claim: the lower bound."""
    only: int | None = None
    """The place of one instance to keep to; by default all are tried."""

    @property
    def key(self) -> str:
        learner = self.learner.name if self.learner else None
        theorem = self.theorem.key if self.theorem else None
        return f"{self.problem.name}/{self.label}/{self.kind}/{learner}/{theorem}"

    @property
    def is_judged_by_bound(self) -> bool:
        """Whether the explicit bound alone decides, as a slope would say nothing of the claim."""
        if self.kind != "upper" or self.learner is None or self.learner.has_steady_rate:
            return False
        return self.bound(self.problem.analysis.setting.horizon)[0] is not None

    def instances(self, horizon: int) -> list[Instance | PlugIn]:
        if self.problem.opponent:
            return [self.problem.opponent]
        if self.theorem:
            return [THEOREM_INSTANCES[self.theorem.key](self.problem.structure, horizon)]
        structure = self.problem.structure
        # At high learning rates, regret after a change is too erratic to rank tunings by.
        # The control fails on any losses, and these would only add noise to its few runs.
        needs_changes = self.kind == "upper" and self.label != "control"
        changing = changing_family(structure) if needs_changes else []
        family: list[Instance | PlugIn] = [*stationary_family(structure, horizon), *changing]
        return family if self.only is None else [family[self.only]]

    def plans(self, horizon: int) -> list[LearnerPlan]:
        """The theorem's tuning; against a lower bound, a sweep around it."""
        assert self.learner
        tuned = self.learner.tuned(self.problem, horizon)
        if "tau" in tuned.parameters and not self.problem.structure.graph_class.is_learnable:
            # No theorem tunes it here, and short batches would hide the slope under their switches.
            tuned = self.learner.tuned(self.problem, horizon, tau=math.isqrt(horizon))
        if self.kind == "upper":
            return [tuned]
        plans = []
        for plan in self._variations(self.learner, tuned, horizon):
            if (eta := plan.parameters.get("eta")) is None:
                plans.append(plan)
            else:
                plans += [plan.with_parameters(eta=eta * factor) for factor in _RATE_FACTORS]
        if self.theorem and isinstance(walk := self.instances(horizon)[0], RandomWalk):
            # The random walk's gap is so small that never switching is the one to beat.
            once = {"tau": horizon, "g": 1, "eta": 0}
            plans.append(LearnerPlan(LEARNERS["exp3g"].prepare, once, walk.candidates))
        return plans

    def _variations(self, learner: Learner, tuned: LearnerPlan, horizon: int) -> list[LearnerPlan]:
        """Three batch sizes or, for a learner without batches, three exploration rates."""
        if "tau" in tuned.parameters:
            game = self.problem.game(horizon)
            least = probing_rounds(game) if learner.name == "probing-hedge" else 1
            own, cost = tuned.parameters["tau"], 1 if game.memory else game.switching_cost
            # Lemma 2's τ is smaller than this one by the slack in its bound.
            natural = (cost**2 * horizon) ** (1 / 3)
            wanted = (natural, own, 3 * natural) if own < natural else (own, own / 3, 3 * own)
            sizes = (min(max(round(size), least), horizon) for size in wanted)
            return [learner.tuned(self.problem, horizon, tau=size) for size in sizes]
        if name := learner.parameter_meaning("exploration rate"):
            rates = (min(tuned.parameters[name] / factor, 0.5) for factor in _BATCH_FACTORS)
            return [tuned.with_parameters(**{name: rate}) for rate in rates]
        return [tuned]

    def bound(self, horizon: int) -> tuple[float | None, str | None]:
        """The explicit bound that goes with the claim, and its source."""
        problem = self.problem
        if self.theorem:
            bound = Bound(self.theorem, problem.column, problem.structure, problem.setting(horizon))
            if THEOREM_INSTANCES[self.theorem.key] is hardest:
                bound = hardest_bound(problem.structure, horizon) or bound
            return bound.value, str(bound.source)
        if self.learner and self.kind == "upper":
            plan = self.learner.tuned(problem, horizon)
            return plan.guarantee, plan.guarantee_source
        return None, None

    def shows_a_rate(self, horizon: int) -> bool:
        """Whether the claim's explicit bound, or else the column's best, is below T by now.

        Until then even the theorem allows linear regret, so a slope can refute nothing. Nor can it
        while switches are so cheap that the best batch is a round or two, and so hardly grows.
        """
        if not self.problem.structure.graph_class.is_learnable:
            return True
        if self.problem.column == Column.SWITCHING and self.learner and self.learner.takes("tau"):
            batch = self.learner.tuned(self.problem, horizon).parameters["tau"]
            if batch < _LEAST_TELLING_BATCH:
                return False
        own = self.bound(horizon)[0]
        if own is not None:
            return own < horizon * (2 if self.problem.column.has_memory else 1)
        best = self.problem.analysis.at(horizon=horizon).bounds.best(self.problem.column, "upper")
        return best is not None and not best.vacuous


def claims_in(problem: Problem, learner: Learner | None) -> list[Claim]:
    """What to test in one column. A chosen learner is held against Table 1's rate alone."""
    if not problem.structure.graph.is_sure:
        return _claims_with_uncertain_edges(problem, learner)
    table1 = problem.analysis.table1[problem.column]
    known = problem.analysis.best_known[problem.column]
    papers, best = _papers_learner(problem), _best_learner(problem)
    claims = [
        Claim(problem, "table1", "upper", learner or _as_printed(papers, problem), table1.upper)
    ]
    if learner or problem.structure.graph_class == GraphClass.TRIVIAL:
        return claims
    one_step = replace(problem, memory_feedback="one-step")
    advised = _recommended(one_step)
    # The recommended learner stands in for the best known one where it has that rate.
    if best is not papers and not (advised and advised.expected <= known.upper):
        claims.append(Claim(one_step, "best-known", "upper", best, known.upper))
    if advised:
        claims.append(advised)
    if problem.opponent:
        return claims
    label: results.Claim = "table1" if known.lower == table1.lower else "best-known"
    claims.append(Claim(one_step, label, "sweep", best or papers, known.lower))
    claims += _hardest_claim(problem)
    return claims + [
        Claim(one_step, "table1", "forced", best or papers, theorem.exponent, theorem)
        for theorem in LOWER_BOUNDS
        if theorem.key in THEOREM_INSTANCES
        and Column(theorem.adversary.replace("memory", "memory-1")) == problem.column
        and theorem.covers(problem.structure)
        and Bound(theorem, problem.column, problem.structure, problem.setting(10**9)).applies
    ]


def _claims_with_uncertain_edges(problem: Problem, learner: Learner | None) -> list[Claim]:
    """Table 1 is about sure edges, so only the bounds that count the probabilities are tested."""
    if learner:
        game = problem.structure, problem.column, problem.analysis.setting, problem.feedback
        bound, is_guarantee = learner_bound(learner.name, *game, learner.theorem)
        if not (bound and is_guarantee):
            raise FbtoolError(
                f"{learner.name} has no guarantee over these uncertain edges against the "
                f"{problem.name} adversary, so there is nothing to check; `simulate` can play it"
            )
        held = replace(learner, theorem=bound.theorem.key.removesuffix("-scaled"))
        return [Claim(problem, "best-known", "upper", held, bound.theorem.exponent)]
    advised = _recommended(replace(problem, memory_feedback="one-step"))
    return ([advised] if advised else []) + _hardest_claim(problem)


def _hardest_claim(problem: Problem) -> list[Claim]:
    """That the best computed lower bound holds for the recommended learner."""
    horizon = problem.analysis.setting.horizon
    if problem.opponent or problem.column != Column.OBLIVIOUS:
        return []
    if not (found := hardest_bound(problem.structure, horizon)):
        return []
    theorem, recommended = found.theorem, default_learner(problem, horizon)
    return [Claim(problem, "best-known", "forced", recommended, theorem.exponent, theorem)]


def control(problem: Problem) -> Claim:
    """A false claim: that Exp3.G copes with a switching cost, or with an unobservable graph."""
    analysis = problem.analysis.at(switching_cost=1.0)
    column, expected = Column.SWITCHING, analysis.table1[Column.SWITCHING].upper
    if not analysis.graph_class.is_learnable:
        column, expected = Column.OBLIVIOUS, Fraction(2, 3)
    return Claim(Problem(analysis, column), "control", "upper", LEARNERS["exp3g"], expected)


def _recommended(problem: Problem) -> Claim | None:
    """The learner that `analyze` recommends, held to the theorem that it is recommended for."""
    bound = problem.analysis.bounds.recommended(problem.column)
    if not (bound and bound.applies and bound.theorem.learner):
        return None
    theorem = bound.theorem
    learner = replace(LEARNERS[bound.theorem.learner], theorem=theorem.key.removesuffix("-scaled"))
    return Claim(problem, "recommended", "upper", learner, theorem.exponent)


def _papers_learner(problem: Problem) -> Learner:
    if problem.column == Column.OBLIVIOUS:
        return LEARNERS["exp3g"]
    case = problem.column, problem.structure.graph_class
    if case == (Column.SWITCHING, GraphClass.FULL_INFORMATION):
        return LEARNERS["dartboard"]
    if case == (Column.SWITCHING, GraphClass.REVEALING_ACTION):
        return LEARNERS["lazy-revealing"]
    return LEARNERS["batched-exp3g"]


def _as_printed(learner: Learner, problem: Problem) -> Learner:
    """The learner held to its first theorem for this graph and column, which is the paper's."""
    for theorem in UPPER_BOUNDS:
        if theorem.learner == learner.name and theorem.covers(problem.structure):
            return replace(learner, theorem=theorem.key)
    return learner


def _best_learner(problem: Problem) -> Learner | None:
    """The learner with the best known rate, under one-step feedback; None if none is practical."""
    analysis, column = problem.analysis, problem.column
    if column.has_memory and analysis.graph_class.is_learnable:
        return LEARNERS["probing-hedge"]
    if analysis.best_known[column].upper == analysis.table1[column].upper:
        return _papers_learner(problem)
    if not analysis.strongly_revealing:
        return LEARNERS["lazy-exploration"]
    return LEARNERS["comparison-probing"] if analysis.structure.is_chain else None
