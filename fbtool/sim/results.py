"""What `simulate` and `check` return. Partial results have the same shape, with `complete` off."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from fbtool.display import Displayable
from fbtool.graph import FeedbackGraph

Verdict = Literal["consistent", "inconsistent", "inconclusive"]
Claim = Literal["table1", "best-known", "control"]
Kind = Literal["upper", "sweep", "forced"]


@dataclass(frozen=True)
class Provenance:
    """All that it takes to get the same numbers again."""

    graph: FeedbackGraph
    settings: Mapping[str, Any]
    seed: int
    versions: Mapping[str, str]


@dataclass(frozen=True)
class Estimate:
    """A mean over runs. One run has no standard error."""

    mean: float
    stderr: float | None


@dataclass(frozen=True)
class Curve:
    """A running total: its mean and standard error after each of `rounds`."""

    rounds: tuple[int, ...]
    means: tuple[float, ...]
    stderrs: tuple[float | None, ...]

    @property
    def final(self) -> Estimate | None:
        """The latest point, if a run has reached one."""
        return Estimate(self.means[-1], self.stderrs[-1]) if self.rounds else None


@dataclass(frozen=True)
class Simulation:
    """One learner's runs. `runs` counts the finished ones.

    `bound` is the explicit upper bound at the horizon, if a theorem covers this learner, tuning,
    adversary and feedback. `expected` is Table 1's upper exponent for the column.
    """

    learner: str
    tuning: Mapping[str, float]
    feedback: str
    runs: int
    regret: Curve
    switches: Curve
    expected: Fraction
    bound: float | None
    bound_source: str | None


@dataclass(frozen=True)
class SimulationResult(Displayable):
    """Learners against one adversary, in the order given. `column` is its column of Table 1."""

    adversary: str
    column: str
    losses: str
    horizon: int
    simulations: tuple[Simulation, ...]
    complete: bool
    provenance: Provenance

    @property
    def regret(self) -> Estimate | None:
        """The first learner's policy regret at the end."""
        return self.simulations[0].regret.final

    @property
    def switches(self) -> Estimate | None:
        """The first learner's number of switches at the end."""
        return self.simulations[0].switches.final


@dataclass(frozen=True)
class Rung:
    """One horizon of a ladder: mean policy regret on the worst instance, and the explicit bound."""

    horizon: int
    mean: float
    stderr: float
    runs: int
    instance: str
    tuning: Mapping[str, float]
    bound: float | None


@dataclass(frozen=True)
class Check:
    """One claim, put to the test.

    `kind` says what is claimed:
    - "upper": the learner's regret grows no faster than T^expected, and stays under `Rung.bound`;
    - "sweep": the best of many tunings grows no slower than T^expected;
    - "forced": a theorem's own adversary forces at least `Rung.bound` on all of those tunings.

    A "control" claim is false on purpose, and should come out inconsistent. `slope` and its 99%
    `interval` are None where no exponent is fitted, and `learner` where none is practical.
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
