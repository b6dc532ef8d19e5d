"""The keyword arguments of `simulate`, in three groups: the game, the trial and the execution."""

import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from concurrent.futures import Executor
from typing import TypedDict

from numpy.typing import ArrayLike

from fbtool.budget import Budget
from fbtool.io.means import Means
from fbtool.sim.results import SimulationResult, Value


class GameOptions(TypedDict, total=False):
    """What the learners play against."""

    adversary: str | type
    feedback: str | None
    losses: str | os.PathLike[str] | ArrayLike | None
    means: Means | None
    noise: str | None
    resample: bool
    rewards: bool
    value_range: str | tuple[float, float] | None
    candidates: Iterable[Hashable] | None
    horizon: int | None
    memory: int | None
    switching_cost: float | None
    delay: int | None


class TrialOptions(TypedDict, total=False):
    """How the learners are tuned, what is varied, and how often each game is played."""

    tuning: Mapping[str, Value] | None
    sweep: Mapping[str, Iterable[Value]] | None
    batch: int | None
    rate: float | None
    exploration: float | None
    runs: int
    seed: int


class ExecutionOptions(TypedDict, total=False):
    """Where the runs happen and who is told. None of it changes a number."""

    jobs: int | None
    executor: Executor | None
    results: str | os.PathLike[str] | None
    budget: Budget | None
    progress: Callable[[float, SimulationResult], None] | None


class Options(GameOptions, TrialOptions, ExecutionOptions, total=False):
    """All that `simulate` takes after the graph and the learners."""
