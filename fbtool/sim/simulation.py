"""`simulate`: learners against one adversary, with regret and switches along the way."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

from fbtool.analysis import Analysis, GraphLike
from fbtool.bounds.setting import Setting
from fbtool.budget import Budget
from fbtool.errors import Argument, FbtoolError
from fbtool.limits import MAX_RUNS
from fbtool.sim.entries import Entry, plan_for, require_finishable
from fbtool.sim.environments.descriptions import description
from fbtool.sim.execution.jobs import Job
from fbtool.sim.execution.provenance import provenance_of, whole, witness_digest
from fbtool.sim.execution.runner import Runner, Study
from fbtool.sim.execution.supervision import Execution
from fbtool.sim.family import family_of, family_text, member
from fbtool.sim.lineup import ALL, Entrant, Learners, by_meaning, lineup, listed, require_takers
from fbtool.sim.options import ExecutionOptions, Options, TrialOptions
from fbtool.sim.results import FAMILY_NAMES, GAME_NAMES, Simulation, SimulationResult, Value
from fbtool.sim.scenario import Scenario, scenarios
from fbtool.sim.sweeps import (
    checked_sweep,
    checked_tuning,
    grid,
    require_few_simulations,
    split_by_owner,
)
from fbtool.text import shown

DEFAULT_RUNS = 16
HORIZON_FOR_ALL = 10_000
_MEANINGS = {"batch": "batch size", "rate": "learning rate", "exploration": "exploration rate"}


def simulate(
    graph: GraphLike, learner: Learners = None, **options: Unpack[Options]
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
    inspect.signature(simulate).bind(graph, **options)
    given: Mapping[str, Any] = options
    execution = Execution[SimulationResult](*map(given.get, ExecutionOptions.__annotations__))
    setting = {name: given.get(name) for name in ("horizon", "memory", "switching_cost")}
    analysis = execution.analysis(graph, **setting)
    if (
        ALL in listed(learner)
        and not setting["horizon"]
        and analysis.setting.horizon == Setting.horizon
    ):
        analysis = analysis.at(horizon=HORIZON_FOR_ALL)
    tuning = checked_tuning(options.get("tuning") or {})
    sweep = checked_sweep(options.get("sweep") or {}, analysis.graph.node_count)
    _require_each_once(tuning, sweep, given)
    family = family_of(analysis)
    fixed, tuning = split_by_owner(tuning, bool(family))
    of_game, of_learners = split_by_owner(sweep, bool(family))
    points, of_family = grid(of_game), [name for name in FAMILY_NAMES if name in fixed | of_game]
    games = _games(analysis, options, [fixed | point for point in points])
    entrants, skipped = lineup(learner, games)
    entries = _entries(
        entrants, list(zip(points, games, strict=True)), tuning, of_learners, options
    )
    runs = whole(options.get("runs", DEFAULT_RUNS), "the number of runs", 1, MAX_RUNS)
    if sweep or ALL in listed(learner):
        require_finishable(entries, runs, on_cluster=bool(options.get("executor")))

    first, problem = games[0], games[0].problem
    horizon = max(game.horizon for game in games)
    provenance = provenance_of(
        _as_given(analysis, first, fixed),
        options.get("seed", 0),
        command="simulate",
        learners=[one.learner.identity for one in entrants],
        adversary=problem.opponent.identity if problem.opponent else problem.name,
        feedback=problem.feedback,
        **first.identity(),
        horizon=horizon,
        tunings=[dict(entry.plan.parameters) for entry in entries],
        runs=runs,
        **(_family_settings(family, fixed, games) if of_family else {}),
        **({"sweep": sweep} if sweep else {}),
        **({"delay": problem.delay} if problem.delay and "delay" not in sweep else {}),
    )
    batches = [entry.jobs(place, runs, provenance.seed) for place, entry in enumerate(entries)]
    name = first.name.partition(":")[0] if "gap" in sweep else first.name
    words = description(first.losses, problem.analysis.graph, first.units, horizon, "gap" in sweep)
    if family and of_family:
        words = family_text(family, fixed, of_game, words)
    settled: dict[int, tuple[float, Simulation]] = {}

    def summarise(runner: Runner) -> tuple[float, SimulationResult]:
        parts = []
        for place, (entry, jobs) in enumerate(zip(entries, batches, strict=True)):
            parts.append(settled.get(place) or entry.summary(jobs, runner))
            if place in runner.findings:
                settled[place] = parts[-1]
        steps = [entry.steps for entry in entries]
        done = sum(own * played for own, (played, _) in zip(steps, parts, strict=True))
        complete = len(settled) == len(entries)
        return 1.0 if complete else done / (runs * sum(steps)), SimulationResult(
            problem.name,
            problem.column.value,
            name,
            horizon,
            tuple(simulation for _, simulation in parts),
            complete,
            provenance,
            description=words,
            skipped=skipped,
        )

    return execution.conduct([_all_at_once(jobs) for jobs in batches], provenance, summarise)


def _signature_with_options() -> inspect.Signature:
    written, keyword = inspect.signature(simulate), inspect.Parameter.KEYWORD_ONLY
    options = (
        inspect.Parameter(name, keyword, default=..., annotation=hint)
        for name, hint in Options.__annotations__.items()
    )
    return written.replace(parameters=[*list(written.parameters.values())[:-1], *options])


# So that `help` and a notebook's completion list the options, and a wrong name is a TypeError.
simulate.__signature__ = _signature_with_options()  # type: ignore[attr-defined]


def _require_each_once(
    tuning: Mapping[str, object], sweep: Mapping[str, object], options: Mapping[str, object]
) -> None:
    for name in (*tuning, *sweep):
        if name in tuning and name in sweep:
            raise FbtoolError(f"{shown(name)} is both set and swept")
        if (argument := GAME_NAMES.get(name)) and options.get(argument) is not None:
            raise FbtoolError(f"{name} is given twice; leave out ", Argument(argument))


def _games(
    analysis: Analysis, options: Options, points: Sequence[Mapping[str, Value]]
) -> list[Scenario]:
    """The game at each point. Each graph is analysed once, and its losses are read once."""
    budget = options.get("budget") or Budget()
    games: dict[int, Scenario] = {}
    by_graph: dict[tuple[tuple[str, Value], ...], dict[int, Mapping[str, Value]]] = {}
    for place, point in enumerate(points):
        key = tuple(pair for pair in point.items() if pair[0] in FAMILY_NAMES)
        by_graph.setdefault(key, {})[place] = point
    by_size: dict[int, Options] = {}
    for key, own in by_graph.items():
        there = member(analysis, dict(key), budget)
        size = there.graph.node_count
        found = scenarios(there, by_size.get(size, options), list(own.values()), budget.announce)
        games.update(zip(own, found, strict=True))
        # Built-in losses pick their actions by the graph, but all values of p should meet the same.
        nodes = getattr(found[0].losses, "candidates", None)
        takes_none = found[0].name == "hardest" or found[0].problem.reacts or size == 1
        if nodes is not None and not takes_none:
            by_size.setdefault(size, {**options, "candidates": there.graph.labels_of(nodes)})
    return [games[place] for place in range(len(points))]


def _family_settings(
    family: str | None, fixed: Mapping[str, Value], games: Sequence[Scenario]
) -> dict[str, Any]:
    """What tells these graphs from others, since a results file holds only the one named."""
    analyses = {game.problem.structure: game.problem.analysis for game in games}.values()
    sizes = {name: fixed[name] for name in FAMILY_NAMES if name in fixed}
    return {"family": family, **sizes, "family_witnesses": list(map(witness_digest, analyses))}


def _entries(
    entrants: Sequence[Entrant],
    games: Sequence[tuple[Mapping[str, Value], Scenario]],
    tuning: Mapping[str, Value],
    sweep: Mapping[str, list[Value]],
    options: TrialOptions,
) -> list[Entry]:
    """Game by game, each entrant at every combination of the swept parameters that it has."""
    given: Mapping[str, Any] = options
    require_takers([*tuning, *sweep], entrants)
    meant = by_meaning({meaning: given.get(name) for name, meaning in _MEANINGS.items()}, entrants)
    for name in {name for own in meant for name in own}.intersection([*tuning, *sweep]):
        raise FbtoolError(f"{name} is given twice: by its name, and as a batch size or a rate")
    tunings = [
        (entrant, point, {**common, **entrant.share_of(tuning), **point, **entrant.own})
        for entrant, common in zip(entrants, meant, strict=True)
        for point in grid(entrant.share_of(sweep))
    ]
    require_few_simulations(len(games) * len(tunings), max(g.game.actions for _, g in games))
    return [
        Entry(entrant, game, plan_for(entrant.learner, game, own), {**at, **point})
        for at, game in games
        for entrant, point, own in tunings
    ]


def _as_given(analysis: Analysis, game: Scenario, fixed: Mapping[str, Any]) -> Analysis:
    """The game's analysis, with the graph as named and the switching cost in the user's units."""
    cost = fixed.get("switching-cost", analysis.setting.switching_cost)
    return replace(game.problem.analysis.at(switching_cost=cost), structure=analysis.structure)


def _all_at_once(jobs: list[Job]) -> Study[None]:
    yield jobs
