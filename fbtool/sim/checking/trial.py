"""One claim on its way to a verdict: short ladders first, and longer ones while it is open."""

from __future__ import annotations

import math
from dataclasses import replace

from fbtool.bounds.setting import Column
from fbtool.learners.draws import generators
from fbtool.learners.plugin_learner import PlugInLearner
from fbtool.learners.plugins import PlugIn
from fbtool.sim.checking.claims import Claim
from fbtool.sim.checking.ladder import Ladder, Sample, TooCostlyError
from fbtool.sim.checking.verdict import Course, Fit, fit, is_settled, judge
from fbtool.sim.environments.hard_losses import WIDEST_GAP
from fbtool.sim.execution.runner import Study
from fbtool.sim.results import Check, Rung, Verdict

_WORK = {"upper": 2.3e9, "sweep": 1.7e9, "forced": 0.2e9, "control": 0.4e9, "plug-in": 5e9}
"""For a claim's last look."""
_EARLY_LOOKS = {"upper": (1 / 9, 1 / 3), "sweep": (1 / 5, 1 / 2), "forced": (1 / 5,)}
"""Each earlier look's share of that work. It plays shorter games; if "forced", fewer."""
_LEAST_EARLY_WORK = 1e8
"""Below this, setting up the runs takes longer than playing them, and a look saves nothing."""
_PROBE_REACH = 1.5
"""A probe has fewer runs than the last look's top rung, and makes up for that by longer ones."""
_CONFIRMING_RUNS = 4


class Trial:
    """`weight` is the work that it should take. If `thorough`, it takes the last look alone."""

    def __init__(self, claim: Claim, seed: int, scale: float, thorough: bool) -> None:
        self._claim, self._seed = claim, seed
        interpreted = isinstance(claim.learner, PlugInLearner) or claim.problem.opponent
        cost = "plug-in" if interpreted else "control" if claim.label == "control" else claim.kind
        shares = () if thorough else _EARLY_LOOKS.get(cost, ())
        full = scale * _WORK[cost]
        least = 0 if cost == "forced" else _LEAST_EARLY_WORK
        early = [full * share for share in shares if full * share >= least]
        self._allowances = [*early, full]
        self.weight = self._allowances[0]
        self._ladders: list[Ladder] = []

    @property
    def share_done(self) -> float:
        """Each look covers most of what the earlier ones left, so this never falls."""
        return 1 - math.prod(1 - 0.8 * min(ladder.spent, 1) for ladder in self._ladders)

    @property
    def looks_left(self) -> int:
        return len(self._allowances) - len(self._ladders)

    def study(self) -> Study[Check]:
        claim = self._claim
        if claim.problem.analysis.graph.node_count == 1:
            return self._unmeasured("consistent", "with one action, regret is 0 by definition")
        if claim.learner is None:
            reason = "no practical learner is known: the theorem's constant is 2^40"
            return self._unmeasured("inconclusive", reason)
        for allowance in self._allowances:
            found, fitted = yield from self._look(allowance)
            settled = is_settled(
                claim.kind, float(claim.expected), found.verdict, found.ladder, fitted
            )
            if settled and (yield from self._holds_beyond(found, self._allowances[-1] / allowance)):
                break
        return found

    def _holds_beyond(self, found: Check, stretch: float) -> Study[bool]:
        """A short ladder cannot show a fault of long games, so go past the last look's length."""
        if found.kind != "upper" or not self.looks_left or found.expected == 1:  # None is above T.
            return True
        ladder, top, expected = self._ladders[-1], found.ladder[-1], float(found.expected)
        horizon = ladder.stretch(top.horizon, _PROBE_REACH * stretch)
        course = Course(expected, found.ladder, horizon, self._claim.bound(horizon)[0])
        try:
            if not course.is_kept((yield from ladder.probe(horizon, ladder.worst, course.runs))):
                return False
            # Regret that turns linear grows fastest on the widest gap, and no short game shows it.
            for instance in sorted({ladder.steepest, WIDEST_GAP} - {ladder.worst}):
                if (yield from _overtakes(ladder, instance, course)):
                    return False
        except TooCostlyError:
            return False
        return True

    def _look(self, allowance: float) -> Study[tuple[Check, Fit | None]]:
        """A verdict from fresh runs alone."""
        claim = self._claim
        thinning = allowance / self._allowances[-1] if claim.kind == "forced" else 1
        ladder = Ladder(claim, self._seed, allowance, len(self._ladders), thinning)
        self._ladders.append(ladder)
        try:
            samples = yield from ladder.climb()
        except TooCostlyError:
            reason = "the runs cost too much; raise the effort"
            horizon = claim.problem.analysis.setting.horizon
            source = claim.bound(horizon)[1] if claim.theorem else None
            return replace(self._unmeasured("inconclusive", reason), bound_source=source), None
        horizons = [sample.horizon for sample in samples]
        rungs = tuple(self._rung(sample) for sample in samples)
        fitted = None
        if claim.kind != "forced":
            rng = generators(self._seed, claim.key, 1)[0]
            fitted = fit(horizons, [sample.regrets for sample in samples], rng)
        long_enough = claim.shows_a_rate(horizons[len(horizons) // 2])
        found = replace(
            self._unmeasured(*judge(claim.kind, float(claim.expected), rungs, fitted, long_enough)),
            ladder=rungs,
            slope=fitted.slope if fitted else None,
            interval=fitted.interval if fitted else None,
            bound_source=claim.bound(horizons[-1])[1],
        )
        return found, fitted

    def _rung(self, sample: Sample) -> Rung:
        regrets, instance, problem = sample.regrets, sample.instance, self._claim.problem
        switches_cost = (
            problem.column == Column.SWITCHING and problem.analysis.setting.switching_cost
        )
        return Rung(
            sample.horizon,
            float(regrets.mean()),
            float(regrets.std(ddof=1)) / math.sqrt(len(regrets)),
            len(regrets),
            instance.name if isinstance(instance, PlugIn) else str(instance),
            dict(sample.plan.parameters),
            self._claim.bound(sample.horizon)[0],
            sample.switches if switches_cost else None,
        )

    def _unmeasured(self, verdict: Verdict, reason: str) -> Check:
        claim = self._claim
        return Check(
            adversary=claim.problem.name,
            claim=claim.label,
            kind=claim.kind,
            learner=claim.learner.name if claim.learner else None,
            feedback=claim.problem.feedback,
            expected=claim.expected,
            ladder=(),
            slope=None,
            interval=None,
            bound_source=None,
            verdict=verdict,
            reason=reason,
        )


def _overtakes(ladder: Ladder, instance: int, course: Course) -> Study[bool]:
    """One run can be far off by luck, above all where the best action changes."""
    for runs in (1, _CONFIRMING_RUNS):
        if not course.is_overtaken((yield from ladder.probe(course.horizon, instance, runs))):
            return False
    return True
