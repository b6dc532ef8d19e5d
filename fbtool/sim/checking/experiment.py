"""`check`: tests the predicted regimes of a graph by simulation, and can refute them."""

from __future__ import annotations

import math
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace

from fbtool.analysis import GraphLike
from fbtool.bounds.setting import Column, require_effect
from fbtool.budget import Budget
from fbtool.errors import FbtoolError
from fbtool.learners.choosing import LearnerLike, learner_from, runnable
from fbtool.learners.problem import problem_for
from fbtool.limits import MAX_EFFORT
from fbtool.sim.checking.claims import claims_in, control
from fbtool.sim.checking.sequential import SequentialTest
from fbtool.sim.execution.dispatcher import Dispatcher
from fbtool.sim.execution.provenance import provenance_of
from fbtool.sim.execution.results_file import PathLike
from fbtool.sim.execution.supervision import Execution
from fbtool.sim.results import CheckResult


def check(
    graph: GraphLike,
    *,
    adversary: str | type | None = None,
    learner: LearnerLike | None = None,
    feedback: str | None = None,
    memory: int | None = None,
    switching_cost: float | None = None,
    effort: float = 1.0,
    seed: int = 0,
    jobs: int | None = None,
    executor: Executor | None = None,
    results: PathLike | None = None,
    budget: Budget | None = None,
    progress: Callable[[float, CheckResult], None] | None = None,
) -> CheckResult:
    """Measure how regret grows with T in each column of Table 1, or in `adversary`'s alone.

    Args:
        graph: Anything that `analyze` takes, or its result.
        adversary: One column's name, or a plug-in adversary; by default all four columns.
        learner: Hold this learner against Table 1's rate, and test nothing else.
        effort: Multiplies the work, which is counted and not timed, so that a seed always gives
            the same numbers.

    The other arguments are as for `simulate`; a partial result holds the finished checks.

    Returns:
        A verdict on each claim, with the measurements behind it.

    >>> result = check([[1, 0], [0, 1]], adversary="switching", learner="exp3g", effort=0.05)
    >>> result.refuted, round(result.checks[0].slope)
    (True, 1)
    """
    if not 0.01 <= effort <= MAX_EFFORT:
        raise FbtoolError(f"the effort is from 0.01 to {MAX_EFFORT:,}, not {effort}")
    execution = Execution(jobs, executor, results, budget, progress)
    analysis = execution.analysis(graph).at(memory=memory, switching_cost=switching_cost)
    analysis = replace(analysis, setting=analysis.setting.for_unit_losses())
    has_choice = analysis.graph.node_count > 1
    chosen = None
    if learner is not None:
        chosen = runnable(learner, analysis.structure) if has_choice else learner_from(learner)
    adversaries = Column if adversary is None else [adversary]
    problems = [problem_for(analysis, one, feedback) for one in adversaries]
    if problems[0].reacts:
        raise FbtoolError(
            "check tests the columns of Table 1, and reacting losses are in none; use simulate"
        )
    given = {"memory": memory, "switching_cost": switching_cost, "feedback": feedback}
    require_effect([one.column for one in problems], bool(problems[0].opponent), **given)

    analysis = problems[0].analysis
    claims = [claim for problem in problems for claim in claims_in(problem, chosen)]
    if has_choice and not chosen and not problems[0].opponent:
        claims.append(control(problems[0]))
    claims.sort(key=lambda claim: claim.kind != "upper")
    provenance = provenance_of(
        analysis,
        seed,
        command="check",
        learner=chosen.identity if chosen else None,
        adversaries=[
            problem.opponent.identity if problem.opponent else problem.name for problem in problems
        ],
        feedback=problems[0].memory_feedback,
        effort=float(effort),
    )
    # A larger graph needs longer games before its rate shows.
    scale = effort * min(max(math.sqrt(analysis.graph.node_count / 10), 1), 4)
    tests = [SequentialTest(one, provenance.seed, scale, thorough=bool(chosen)) for one in claims]

    def summarise(dispatcher: Dispatcher) -> tuple[float, CheckResult]:
        found = [dispatcher.findings[place] for place in sorted(dispatcher.findings)]
        done = sum(
            test.weight * (1 if place in dispatcher.findings else test.share_done)
            for place, test in enumerate(tests)
        )
        return done / sum(test.weight for test in tests), CheckResult(
            analysis.graph_class.value,
            tuple(one for one in found if one.side == "upper"),
            tuple(one for one in found if one.side == "lower"),
            len(found) == len(tests),
            provenance,
        )

    return execution.carry_out(analysis, [test.procedure() for test in tests], summarise)
