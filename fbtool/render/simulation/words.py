"""Phrases about a simulation that the terminal, the app and the documents share."""

import decimal
import heapq
import math

from fbtool.bounds.setting import Column
from fbtool.bounds.sources import Standing
from fbtool.bounds.tuning import LETTERS
from fbtool.learners.problem import REACTING
from fbtool.render.results import NOTHING
from fbtool.render.words import STANDING_MARKS, regret_name, review_note
from fbtool.sim.ranking import CONFIDENCE, Rank
from fbtool.sim.results import Estimate, Simulation, SimulationResult, Value
from fbtool.sim.slopes import Slope, fitted_slopes
from fbtool.text import amount, counted, shown

LOW, HIGH = "0.05", "0.95"
REFERENCE = "c* ln T"
SPREAD = "5% to 95% of runs"
_MAIN_PARAMETERS = ("tau", "eta", "g", "kappa", "epsilon")
_FEWEST_RUNS_FOR_PERCENTILES = 20
"""With fewer, 5% is less than one run, so a sentence gives the least and the greatest instead."""


def estimate_text(estimate: Estimate | None) -> str:
    if estimate is None:
        return NOTHING
    if estimate.stderr is None or estimate.stderr <= 1e-12 * abs(estimate.mean):
        return amount(estimate.mean)
    # Both to the error's second digit.
    digits = 1 - math.floor(math.log10(estimate.stderr))
    pair = (estimate.mean, estimate.stderr)
    return " ± ".join(f"{round(value, digits):,.{max(digits, 0)}f}" for value in pair)


def measure_text(result: SimulationResult) -> str:
    """The name of the regret that was measured."""
    return result.measure if result.adversary == REACTING else regret_name([Column(result.column)])


def bound_text(one: Simulation) -> str:
    if one.bound is None:
        return NOTHING
    number = amount(one.bound, decimal.ROUND_CEILING)
    mark = STANDING_MARKS[Standing(one.bound_standing or Standing.PUBLISHED)]
    return number + mark + (" (vacuous)" if one.bound_is_vacuous else "")


def value_text(value: Value) -> str:
    return str(value) if isinstance(value, str | bool) else amount(value, digits=6)


def plays_text(one: Simulation, most: int) -> str:
    """The actions that were played most, each with its share of the rounds."""
    total = sum(one.plays.values())
    top = heapq.nlargest(most, one.plays.items(), key=lambda pair: pair[1])
    shares = (
        f"{shown(label, 16)} ({count / total:.0%})"
        for label, count in top
        if count > total / 200 or label == top[0][0]
    )
    return ", ".join(shares) or NOTHING


def regret_text(one: Simulation) -> str:
    """Until a run has ended, it says how far the game has come."""
    if not one.runs and one.regret.rounds:
        return f"{amount(one.regret.means[-1])} by round {amount(one.regret.rounds[-1])}"
    return estimate_text(one.regret.final)


def spread_text(estimate: Estimate | None) -> str:
    if estimate is None or estimate.stderr is None or not estimate.quantiles:
        return NOTHING
    return " to ".join(amount(estimate.quantiles[level], digits=3) for level in (LOW, HIGH))


def runs_note(one: Simulation, with_plays: bool) -> str:
    final = one.regret.final
    spread, among = spread_text(final), "9 runs of 10"
    if final and 1 < len(final.values) < _FEWEST_RUNS_FOR_PERCENTILES:
        spread = " to ".join(amount(end(final.values), digits=3) for end in (min, max))
        among = f"the {len(final.values)} runs"
    plays = plays_text(one, 3) if with_plays else NOTHING
    parts = {f"regret {spread} in {among}": spread, f"played {plays}": plays}
    return "; ".join(part for part, text in parts.items() if text != NOTHING)


def shown_tuning(one: Simulation) -> dict[str, Value]:
    """The main parameters. Without a bound the user may have set the others, so all are shown."""
    return {name: v for name, v in one.tuning.items() if name in _MAIN_PARAMETERS or not one.bound}


def tuning_note(one: Simulation, tuning: dict[str, Value]) -> str:
    source = one.bound_source and f"its bound is from {one.bound_source}"
    likely = one.likely_bound and amount(one.likely_bound, decimal.ROUND_CEILING)
    likely_text = f"regret is proved to be at most {likely} in 19 runs of 20" if likely else None
    parameters = ", ".join(
        f"{LETTERS.get(name, name)} = {value if isinstance(value, str) else amount(value)}"
        for name, value in tuning.items()
    )
    tuned = parameters and f"it was tuned with {parameters}"
    return "; ".join(filter(None, (tuned, source, likely_text)))


def name_text(one: Simulation | Slope, but: str = "") -> str:
    """The learner and the swept values that it was played at, `but` for one name."""
    swept = (f"{name} = {value_text(value)}" for name, value in one.sweep.items() if name != but)
    return ", ".join([one.label, *swept])


def has_own_losses(result: SimulationResult) -> bool:
    """In the built-in ones the best action changes from run to run, so mean plays say little."""
    return "candidates" not in result.provenance.settings


def swept_names(result: SimulationResult) -> list[str]:
    return list(result.provenance.settings.get("sweep", ()))


def standings(result: SimulationResult) -> list[tuple[Simulation, Rank | None]]:
    """Game by game with the least regret first, but a swept parameter's values stay in order.

    There are ranks only where a game has several learners, and several runs to tell noise by.
    """
    games = {game: at for at, game in enumerate(dict.fromkeys(s.game for s in result.simulations))}
    is_contest = len(games) < len(result.simulations) and result.provenance.settings["runs"] > 1
    ranks = result.ranks() if is_contest else [None] * len(result.simulations)
    rows = list(zip(result.simulations, ranks, strict=True))
    if result.complete and all(len(one.sweep) == len(one.game) for one in result.simulations):
        rows.sort(key=lambda row: (games[row[0].game], row[0].regret.means[-1]))
    return rows


def adversary_text(result: SimulationResult) -> str:
    settings, swept = result.provenance.settings, swept_names(result)
    parts = [
        result.adversary + " (the losses are fixed in advance)" * (result.adversary == "oblivious")
    ]
    if result.column == "switching" and "switching-cost" not in swept:
        parts.append(f"each change of action costs {amount(settings['switching_cost'])}")
    if result.column == "bounded-memory" and "memory" not in swept:
        parts.append(f"memory {settings['memory']:,}")
    if (feedback := result.simulations[0].feedback) != "oblivious":
        parts.append(f"{feedback} feedback")
    if delay := settings.get("delay"):
        parts.append(f"feedback {counted(delay, 'round')} late")
    return f"Adversary: {', '.join(parts)}."


def trial_text(result: SimulationResult) -> str:
    """How long and how often the games were played."""
    several = len({one.game for one in result.simulations}) < len(result.simulations)
    same = several and all(one.same_draws for one in result.simulations)
    rounds = "" if "T" in swept_names(result) else f" of {counted(result.horizon, 'round')}"
    if not (fewest := min(one.runs for one in result.simulations)):
        return f"Some runs{rounds} have not ended, so the numbers are incomplete."
    runs = counted(fewest, "run")
    return (
        f"Each learner played {runs}{rounds}{', on the same losses' * same}. "
        "Numbers are means over the runs, ± one standard error."
    )


def has_pseudo_regret(result: SimulationResult) -> bool:
    """Whether tables show it. For the built-in losses it is in the JSON only."""
    return has_own_losses(result) and any(one.pseudo_regret for one in result.simulations)


def reference_text(result: SimulationResult) -> list[str]:
    """What c* is, if it is the same in every game."""
    constants = {one.instance_constant for one in result.simulations}
    if len(constants) > 1 or not (constant := constants.pop()):
        return []
    return [
        f"In the long run, a learner that does well on all means has regret of {REFERENCE} or "
        f"more on these, with c* = {amount(constant)}. At a given T, regret can be below that."
    ]


def slope_lines(result: SimulationResult) -> list[str]:
    """For a sweep over T, each learner's fitted exponent beside Table 1's."""
    lines = []
    for slope in fitted_slopes(result):
        fitted = "none, as a mean regret is not above 0"
        if slope.fitted is not None:
            fitted = f"{slope.fitted:.3f}" + (f" ± {slope.stderr:.3f}" if slope.stderr else "")
        lines.append(f"{name_text(slope)}: fitted slope {fitted}; predicted {slope.predicted}.")
    if lines:
        lines.append(
            "A slope is that of log regret against log T. The prediction is Table 1's, for a good "
            "learner on the losses that are hardest at each T; easier losses can give less."
        )
    return lines


def _regret_meaning(result: SimulationResult) -> str:
    measure = measure_text(result).capitalize()
    if result.provenance.settings.get("rewards"):
        return f"{measure} is the reward that the learner lost against the best single action."
    rival = "that of playing the best single action throughout"
    if result.adversary == REACTING:
        rival = "that of the best single action, on the losses that occurred"
    costs = ", switching costs included," * (result.column == "switching")
    return f"{measure} is the learner's total loss{costs} minus {rival}."


def remarks(result: SimulationResult, ranks: list[Rank | None]) -> list[str]:
    """What a reader needs to make sense of the table."""
    found, simulations = [_regret_meaning(result)], result.simulations
    found.append(f"If shown, switches are changes of action, and “{SPREAD}” is a range of regret.")
    if has_pseudo_regret(result):
        found.append("Pseudo-regret is computed from the means in place of the drawn values.")
    found += reference_text(result)
    if any(rank and rank.best != rank.worst for rank in ranks):
        found.append(
            "A rank such as 2–5 means that the learner's true place may be any from second to "
            f"fifth: paired t-tests at {CONFIDENCE:.0%} cannot narrow it further."
        )
    if any(ranks) and any(one.label == "constant" for one in simulations):
        found.append(
            "The learner constant plays one action throughout and learns nothing, so it does well "
            "only if that action happens to be the best."
        )
    by_round = {one.label for one in simulations if one.tuning.get("tau") == 1 and not one.sweep}
    if names := " and ".join(sorted(name for name in by_round if name.startswith("batched"))):
        found.append(f"Batches of {names} last one round here, so they do not limit switching.")
    is_shared = result.losses not in (result.adversary, "tailored")  # Else each has its own losses.
    if any(ranks) and is_shared and not all(one.same_draws for one in simulations):
        found.append(
            "To save time in a game this long, a loss is drawn only when a learner sees it, so "
            "the learners met different draws."
        )
    if any(ranks) and result.losses == "table":
        found.append("Runs differ only by the learners' own draws; resample to vary the data too.")
    if tuple(result.provenance.settings.get("range", (0, 1))) != (0, 1):
        found.append("Regret and bounds are in your units.")
    if any(one.bound is not None for one in simulations):
        found.append(
            "The upper bound is proved for the mean regret at the end, so one run can exceed it. "
            "A rate such as √T compares games of different lengths, and is not one game's curve."
        )
    if any(one.bound and one.learner == "ucb-n" for one in simulations):
        found.append("The bound of ucb-n holds only for random losses with these means.")
    if any(one.bound is None for one in simulations):
        game = "losses that react" if result.adversary == REACTING else "this game"
        found.append(f"A learner has no upper bound ({NOTHING}) if none is proved for {game}.")
    if any(one.bound_is_vacuous for one in simulations):
        found.append("A vacuous bound says nothing: playing any one action would meet it.")
    if note := review_note(map(bound_text, simulations), "`fbtool simulate --json`"):
        found.append(note)
    return found


def skipped_text(result: SimulationResult) -> list[str]:
    """A line for each reason that "all" left learners out."""
    by_reason: dict[str, list[str]] = {}
    for name, reason in result.skipped.items():
        by_reason.setdefault(reason, []).append(name)
    return [
        f"Learners not run: {', '.join(names)}, {'each ' * (len(names) > 1)}because {reason}."
        for reason, names in by_reason.items()
    ]
