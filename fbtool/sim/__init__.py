"""The simulator: learners against adversaries on a feedback graph.

simulate(graph, learner="exp3g", *, adversary="oblivious", feedback=None, losses="gap",
         horizon=None, memory=None, switching_cost=None, batch=None, rate=None, exploration=None,
         runs=16, seed=0, jobs=None, executor=None, results=None, budget=None, progress=None)
    -> SimulationResult
check(graph, *, adversary=None, learner=None, feedback=None, memory=None, switching_cost=None,
      effort=1.0, seed=0, jobs=None, executor=None, results=None, budget=None, progress=None)
    -> CheckResult

`graph` is an Analysis, or anything that `fbtool.analyze` takes. `learner` is a name, a class,
"file.py:Name", or for `simulate` a list of those. `progress(fraction, partial_result)` is called
from the calling thread, about ten times a second. A cancelled `budget` makes either return its
partial result, with `complete` off. `learner_names()` lists the learners, and
`why_not(learner, graph)` gives the reason that one cannot run on a graph, or None.
"""

from fbtool.sim.results import (
    Check,
    CheckResult,
    Curve,
    Estimate,
    Provenance,
    Rung,
    Simulation,
    SimulationResult,
)

__all__ = [
    "Check",
    "CheckResult",
    "Curve",
    "Estimate",
    "Provenance",
    "Rung",
    "Simulation",
    "SimulationResult",
]
