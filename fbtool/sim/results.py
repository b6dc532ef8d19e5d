"""What `simulate` and `check` return. Partial results have the same shape, with `complete` off."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from fbtool.display import Displayable, Record
from fbtool.graph import FeedbackGraph
from fbtool.io.labels import as_item
from fbtool.sim.ranking import Rank, ranks

Verdict = Literal["consistent", "inconsistent", "inconclusive"]
Claim = Literal["table1", "best-known", "recommended", "control"]
Kind = Literal["upper", "sweep", "forced"]
Rows = Literal["curves", "final", "runs", "plays"]
Value = float | str
"""Of a setting. Only a plug-in takes text."""

QUANTILES = ("0.05", "0.25", "0.5", "0.75", "0.95")
GAME_NAMES = {
    "T": "horizon",
    "gap": None,
    "memory": "memory",
    "switching-cost": "switching_cost",
    "delay": "delay",
}
"""The settings that are the game's and no learner's, each with the argument that also sets it."""
FAMILY_NAMES = ("K", "p")
"""These are the game's too where the graph is a family. Elsewhere a plug-in may have them."""


@dataclass(frozen=True)
class Provenance:
    """All that it takes to get the same numbers again.

    `versions` are those that began the experiment, and `later_versions` any others that added runs
    to its results file. `reused_runs` counts the runs that this call took from that file, and
    `replayed_runs` those of them that it played again as a test.
    """

    graph: FeedbackGraph
    settings: Mapping[str, Any]
    seed: int
    versions: Mapping[str, str]
    later_versions: tuple[Mapping[str, str], ...] = ()
    reused_runs: int = field(default=0, compare=False)
    replayed_runs: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Estimate:
    """A mean over runs, with each run's value and the quantiles. One run has no standard error."""

    mean: float
    stderr: float | None
    values: tuple[float, ...] = field(default=(), repr=False)
    quantiles: Mapping[str, float] = field(default_factory=dict, repr=False, hash=False)


@dataclass(frozen=True)
class Curve:
    """A running total after each of `rounds`: its mean, standard error and quantiles.

    `values` has each run's total at the last of them. A file of 0.1.0 has neither those nor
    quantiles.
    """

    rounds: tuple[int, ...]
    means: tuple[float, ...]
    stderrs: tuple[float | None, ...]
    quantiles: Mapping[str, tuple[float, ...]] = field(default_factory=dict, hash=False)
    values: tuple[float, ...] = ()

    @property
    def final(self) -> Estimate | None:
        """The latest point, if a run has reached one."""
        if not self.rounds:
            return None
        quantiles = {level: curve[-1] for level, curve in self.quantiles.items()}
        return Estimate(self.means[-1], self.stderrs[-1], self.values, quantiles)


@dataclass(frozen=True)
class Simulation:
    """One learner's runs in one game. `runs` counts the finished ones.

    `bound` is the explicit upper bound at the horizon, if a theorem covers this learner, tuning,
    adversary, feedback and losses. `expected` is Table 1's upper exponent for the column.
    """

    learner: str
    tuning: Mapping[str, Value]
    feedback: str
    runs: int
    regret: Curve
    switches: Curve
    expected: Fraction
    bound: float | None
    bound_source: str | None
    bound_standing: str | None = None
    """One of "published", "preprint" and "derived here"."""
    bound_is_vacuous: bool = False
    """Whether it allows as much regret as never changing a wrong action would bring."""
    variant: Mapping[str, Value] = field(default_factory=dict)
    """The settings that were given to this learner alone."""
    sweep: Mapping[str, Value] = field(default_factory=dict)
    """The swept values: the game's, and those of the parameters that it has."""
    plays: Mapping[str, float] = field(default_factory=dict, repr=False)
    """By label, the mean number of rounds in which a finished run played that action."""
    same_draws: bool = False
    """Whether its run r met the losses of run r of every other learner in this game."""
    pseudo_regret: Estimate | None = None
    """Where the means are known: the final regret, with each loss replaced by its mean."""
    instance_constant: float | None = None
    """c* for the Bernoulli means that were given; c* ln T is the figures' reference line."""
    family: str | None = None
    """The graph's family, if it was named as one."""
    likely_bound: float | None = None
    """A bound on the regret of 19 runs in 20, if one is proved."""

    @property
    def label(self) -> str:
        """The learner with its variant, as `simulate` takes it."""
        settings = (f"{name}={as_item(str(own))}" for name, own in self.variant.items())
        return ",".join([self.learner, *settings])

    @property
    def game(self) -> tuple[tuple[str, Value], ...]:
        """The swept values that are the game's. Only learners in one game are ranked together."""
        names = (*GAME_NAMES, *(FAMILY_NAMES if self.family else ()))
        return tuple(pair for pair in self.sweep.items() if pair[0] in names)


@dataclass(frozen=True)
class SimulationResult(Displayable):
    """Learners against one adversary, game by game and in the order given.

    `column` is the adversary's column of Table 1, and `horizon` the longest one played. The
    reacting adversary has no column, so it is given the one whose rates it shares, "oblivious".
    """

    adversary: str
    column: str
    losses: str
    horizon: int
    simulations: tuple[Simulation, ...]
    complete: bool
    provenance: Provenance
    description: str = ""
    """The losses in words."""
    skipped: Mapping[str, str] = field(default_factory=dict)
    """The learners that "all" left out, each with the reason."""

    @property
    def measure(self) -> str:
        """The kind of regret. Only against the reacting adversary is it not policy regret."""
        return "regret in hindsight" if self.adversary == "reacting" else "policy regret"

    @property
    def regret(self) -> Estimate | None:
        """The first learner's regret at the end."""
        return self.simulations[0].regret.final

    @property
    def switches(self) -> Estimate | None:
        """The first learner's number of switches at the end."""
        return self.simulations[0].switches.final

    @property
    def pseudo_regret(self) -> Estimate | None:
        """The first learner's pseudo-regret at the end, where the means are known."""
        return self.simulations[0].pseudo_regret

    def to_records(self, rows: Rows = "curves") -> list[Record]:
        """Plain rows of text and numbers, as `pandas.DataFrame` takes them.

        Args:
            rows: For each simulation, a row for every recorded round ("curves"), for the end alone
                ("final"), for every run ("runs"), or for every action ("plays").

        >>> from fbtool.sim import simulate
        >>> [row["run"] for row in simulate([[1, 1], [1, 1]], horizon=9, runs=2).to_records("runs")]
        [0, 1]
        """
        return Displayable.load_renderer().records(self, rows)

    def horizon_of(self, simulation: Simulation) -> int:
        return int(simulation.sweep.get("T", self.horizon))

    def ranks(self) -> list[Rank | None]:
        """Each simulation's rank among the finished ones of its game; None if it is unfinished.

        >>> from fbtool.sim import simulate
        >>> result = simulate([[1, 1], [1, 1]], ["hedge,eta=1e-9", "hedge"], horizon=400)
        >>> [str(rank) for rank in result.ranks()]
        ['2', '1']
        """
        games: dict[object, dict[int, tuple[float, ...]]] = {}
        for place, one in enumerate(self.simulations):
            if one.runs == self.provenance.settings["runs"] and one.regret.values:
                games.setdefault(one.game, {})[place] = one.regret.values
        found: dict[int, Rank] = {}
        for regrets in games.values():
            found.update(zip(regrets, ranks(list(regrets.values())), strict=True))
        return [found.get(place) for place in range(len(self.simulations))]


@dataclass(frozen=True)
class Rung:
    """At one horizon: mean policy regret on the worst instance, and the explicit bound."""

    horizon: int
    mean: float
    stderr: float
    runs: int
    instance: str
    tuning: Mapping[str, float]
    bound: float | None
    switches: float | None = None
    """Where switches cost: their mean number on the instance that draws the most."""


@dataclass(frozen=True)
class Check:
    """One claim, put to the test.

    `kind` says what is claimed:
    - "upper": the learner's regret grows no faster than T^expected, and stays under `Rung.bound`;
    - "sweep": the best of many tunings grows no slower than T^expected;
    - "forced": a theorem's own adversary forces at least `Rung.bound` on all of those tunings.

    A "recommended" claim is the guarantee of the learner that `analyze` recommends.
    A "control" claim is false on purpose, and should come out inconsistent.
    `ladder` has the regret that was measured, at growing horizons. `slope` and its 99% `interval`
    are None where no exponent is fitted, and `learner` where none is practical.
    """

    adversary: str
    claim: Claim
    kind: Kind
    learner: str | None
    feedback: str
    expected: Fraction
    ladder: tuple[Rung, ...]
    slope: float | None
    interval: tuple[float, float] | None
    bound_source: str | None
    verdict: Verdict
    reason: str

    @property
    def side(self) -> Literal["upper", "lower"]:
        return "upper" if self.kind == "upper" else "lower"


@dataclass(frozen=True)
class CheckResult(Displayable):
    """`checks` holds the upper bounds and the control; `lower_bounds` the other two kinds."""

    graph_class: str
    checks: tuple[Check, ...]
    lower_bounds: tuple[Check, ...]
    complete: bool
    provenance: Provenance

    @property
    def refuted(self) -> bool:
        """Whether any claim but the control is inconsistent."""
        return any(
            check.verdict == "inconsistent" and check.claim != "control"
            for check in self.checks + self.lower_bounds
        )
