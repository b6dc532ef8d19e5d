"""`simulate`: learners against one adversary, with regret and switches along the way."""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from fbtool.analysis import Analysis, GraphLike
from fbtool.bounds.setting import Setting
from fbtool.budget import Budget
from fbtool.io.means import Means
from fbtool.limits import MAX_RUNS, MAX_SWEEP_RUNS, require_at_most, whole_number
from fbtool.sim import sweeps
from fbtool.sim.entries import Entry, plan_for
from fbtool.sim.environments.descriptions import description
from fbtool.sim.execution.dispatcher import Dispatcher, Procedure
from fbtool.sim.execution.jobs import Job
from fbtool.sim.execution.provenance import provenance_of, witness_digest
from fbtool.sim.execution.results_file import PathLike
from fbtool.sim.execution.supervision import Execution
from fbtool.sim.family import family_of, family_text
from fbtool.sim.lineup import ALL, Learners, lineup, listed, tunings
from fbtool.sim.results import FAMILY_NAMES, GAME_NAMES, Simulation, SimulationResult, Value
from fbtool.sim.scenario import LossOptions, Scenario, scenarios

DEFAULT_RUNS = 16
HORIZON_FOR_ALL = 10_000


def simulate(
    graph: GraphLike,
    learner: Learners = None,
    *,
    adversary: str | type = "oblivious",
    feedback: str | None = None,
    losses: PathLike | ArrayLike | None = None,
    means: Means | None = None,
    noise: str | None = None,
    resample: bool = False,
    rewards: bool | None = None,
    value_range: str | tuple[float, float] | None = None,
    candidates: Iterable[Hashable] | None = None,
    horizon: int | None = None,
    memory: int | None = None,
    switching_cost: float | None = None,
    delay: int | None = None,
    tuning: Mapping[str, Value] | None = None,
    sweep: Mapping[str, Iterable[Value]] | None = None,
    batch: int | None = None,
    rate: float | None = None,
    exploration: float | None = None,
    runs: int = DEFAULT_RUNS,
    seed: int = 0,
    jobs: int | None = None,
    executor: Executor | None = None,
    results: PathLike | None = None,
    budget: Budget | None = None,
    progress: Callable[[float, SimulationResult], None] | None = None,
) -> SimulationResult:
    """Play learners against an adversary, on the same draws, and measure policy regret.

    Args:
        graph: An Analysis, or anything that `analyze` takes.
        learner: A name, "file.py:Name", a class, a `Variant` or "all"; or a list of those. By
            default, the one that `analyze` recommends.
        adversary: A column of Table 1, "oblivious" by default; "file.py:Name"; or a class. With
            "reacting", losses follow past choices, and it measures regret in hindsight instead.
        feedback: What an adversary with memory shows: "counterfactual" (default) or "one-step".
        losses: "gap:0.1" (default), "change:0.1", "lure:0.1", "hidden:0.1", "alternate",
            "tailored", "mrw" or "hardest"; or a table with a row a round, as a file, an array or
            a data frame.
        means: In place of `losses`, each action's mean, in a list or by label.
        noise: Around those means: "bernoulli" (default), "constant", or "gaussian:SD", which is
            clipped to the range.
        resample: Draw the table's rows with replacement, for any horizon.
        rewards: The table or the means are rewards, so more is better.
        value_range: Their least and greatest value, (0, 1) by default. Regret, bounds and the
            switching cost are in these units.
        candidates: The labels that the losses are put on. Any other action always loses most.
        horizon, memory, switching_cost: As in `analyze`. The horizon defaults to the length of a
            table that is played in order, and with "all" to 10,000.
        delay: Each round's losses reach the learner only after so many more rounds; 0 by default.
        tuning: Parameters by name, such as {"eta": 0.1}. Each goes to the learners that have it.
        sweep: Lists of values for such names, or for "T", "gap", "memory", "switching-cost" or
            "delay". Every combination is played. If the graph is a family, as in "random:20", also
            for its size "K" and for "p", the chance that an edge is present in a round.
        batch, rate, exploration: Set τ, η and the exploration rate, whatever a learner calls them.
        runs, seed: How often each game is played, 16 by default, and the seed, 0 by default.
        jobs, executor: How many of this machine's cores to use, or an executor to use instead.
        results: A file that keeps the result. The same call resumes from it.
        budget: If it ends early, the partial result is returned.
        progress: Receives the fraction done and the result so far, on the calling thread.

    Returns:
        A `Simulation` for each learner and swept value, with what it takes to repeat them.

    >>> result = simulate([[1, 1], [1, 1]], "hedge", losses=[[0, 1]] * 50, runs=2)
    >>> result.horizon, 0 <= result.regret.mean < result.simulations[0].bound
    (50, True)
    """
    execution = Execution(jobs, executor, results, budget, progress)
    analysis = execution.analysis(graph).at(horizon, memory, switching_cost)
    wants_all = ALL in listed(learner)
    if wants_all and not horizon and analysis.setting.horizon == Setting.horizon:
        analysis = analysis.at(horizon=HORIZON_FOR_ALL)
    swept = sweeps.checked_sweep(sweep or {}, analysis.graph.node_count)
    named = {"horizon": horizon, "memory": memory, "switching_cost": switching_cost, "delay": delay}
    settings = sweeps.all_settings(sweeps.checked_tuning(tuning or {}), swept, named)
    of_game = _only(settings, (*GAME_NAMES, *(FAMILY_NAMES if family_of(analysis) else ())))
    of_learners = _only(settings, settings.keys() - of_game)

    points = sweeps.grid(of_game)
    options = LossOptions(losses, means, noise, candidates, resample, rewards, value_range)
    games = list(scenarios(analysis, adversary, feedback, options, points, budget or Budget()))
    entrants, skipped = lineup(learner, games)
    by_meaning = {"batch size": batch, "learning rate": rate, "exploration rate": exploration}
    tuned = tunings(entrants, of_learners, by_meaning)
    sweeps.require_few_simulations(len(games) * len(tuned), max(g.game.actions for g in games))
    entries = [
        Entry(entrant, game, plan_for(entrant.learner, game, own), _only(at | point, swept))
        for at, game in zip(points, games, strict=True)
        for entrant, point, own in tuned
    ]
    runs = whole_number(runs, "the number of runs", 1, MAX_RUNS)
    if swept or wants_all:
        require_at_most(runs * len(entries), MAX_SWEEP_RUNS, "runs in all")

    first, problem, longest = games[0], games[0].problem, max(game.horizon for game in games)
    fixed = {name: value for name, value in points[0].items() if name not in swept}
    family = family_of(analysis) if _only(of_game, FAMILY_NAMES) else None
    provenance = provenance_of(
        _as_given(analysis, first, fixed),
        seed,
        command="simulate",
        learners=[one.learner.identity for one in entrants],
        adversary=problem.opponent.identity if problem.opponent else problem.name,
        feedback=problem.feedback,
        **first.identity(),
        horizon=longest,
        tunings=[dict(entry.plan.parameters) for entry in entries],
        runs=runs,
        **(_family_settings(family, fixed, games) if family else {}),
        **({"sweep": swept} if swept else {}),
        **({"delay": problem.delay} if problem.delay and "delay" not in swept else {}),
    )
    name = first.losses.name.partition(":")[0] if "gap" in swept else first.losses.name
    words = description(first.losses, problem.analysis.graph, first.units, longest, "gap" in swept)
    words = family_text(family, fixed, swept, words) if family else words
    work = [(one, one.jobs(place, runs, provenance.seed)) for place, one in enumerate(entries)]
    all_rounds = runs * sum(entry.scenario.horizon for entry in entries)

    def summarise(dispatcher: Dispatcher) -> tuple[float, SimulationResult]:
        parts = [
            dispatcher.findings.get(place) or entry.summary(own, map(dispatcher.records, own))
            for place, (entry, own) in enumerate(work)
        ]
        share_done = sum(played for played, _ in parts) / all_rounds
        complete = len(dispatcher.findings) == len(entries)
        return 1.0 if complete else share_done, SimulationResult(
            problem.name,
            problem.column.value,
            name,
            longest,
            tuple(simulation for _, simulation in parts),
            complete,
            provenance,
            description=words,
            skipped=skipped,
        )

    return execution.carry_out(analysis, [_played(*pair) for pair in work], summarise)


def _played(entry: Entry, jobs: list[Job]) -> Procedure[tuple[float, Simulation]]:
    return entry.summary(jobs, (yield jobs))


def _only(settings: Mapping[str, Any], names: Container[str]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name in names}


def _family_settings(
    family: str, fixed: Mapping[str, Value], games: Sequence[Scenario]
) -> dict[str, Any]:
    """What tells these graphs from others, since a results file holds only the one named."""
    analyses = {game.problem.structure: game.problem.analysis for game in games}.values()
    witnesses = list(map(witness_digest, analyses))
    return {"family": family, **_only(fixed, FAMILY_NAMES), "family_witnesses": witnesses}


def _as_given(analysis: Analysis, game: Scenario, fixed: Mapping[str, Any]) -> Analysis:
    """The game's analysis, with the graph as named and the switching cost in the user's units."""
    cost = fixed.get("switching-cost", analysis.setting.switching_cost)
    return replace(game.problem.analysis.at(switching_cost=cost), structure=analysis.structure)
