"""One claim on its way to a verdict: cheap attempts first, and longer games while in doubt."""

from __future__ import annotations

import math
from dataclasses import replace

from fbtool.learners.draws import generator
from fbtool.learners.plugin_learner import PlugInLearner
from fbtool.sim.checking.claims import Claim
from fbtool.sim.checking.measurement import Measurement, TooCostlyError
from fbtool.sim.checking.verdict import Extrapolation, fit, is_settled, judge
from fbtool.sim.environments.hard_losses import WIDEST_GAP
from fbtool.sim.execution.dispatcher import Procedure
from fbtool.sim.results import Check, Verdict

_WORK = {"upper": 2.3e9, "sweep": 1.7e9, "forced": 0.2e9, "control": 0.4e9, "plug-in": 5e9}
"""For a claim's last attempt."""
_EARLY_ATTEMPTS = {"upper": (1 / 9, 1 / 3), "sweep": (1 / 5, 1 / 2)}
"""Each earlier attempt's share of that work. It plays shorter games."""
_SHARE_WITHOUT_SLOPE = 1 / 5
"""A claim that its explicit bound decides gets one early attempt, with this share of the runs."""
_LEAST_EARLY_WORK = 1e8
"""Below this, setting up the runs takes longer than playing them, and an attempt saves nothing."""
_PROBE_REACH = 1.5
"""A probe has fewer runs than the last attempt would play, and makes up for that by longer ones."""
_CONFIRMING_RUNS = 4


class SequentialTest:
    """Tests one claim. `weight` is the work that this should take.

    `thorough` is for a learner that the user chose, which may have no explicit bound to break. It
    skips the cheap attempts, and adds one on the widest gap.
    """

    def __init__(self, claim: Claim, seed: int, scale: float, thorough: bool) -> None:
        self._claim, self._seed, self._thorough = claim, seed, thorough
        interpreted = isinstance(claim.learner, PlugInLearner) or claim.problem.opponent
        cost = "plug-in" if interpreted else "control" if claim.label == "control" else claim.kind
        full, shares = scale * _WORK[cost], _EARLY_ATTEMPTS.get(cost, ())
        self._judges_slope = claim.kind != "forced" and not claim.is_judged_by_bound
        early = [full * share for share in shares if full * share >= _LEAST_EARLY_WORK]
        if not self._judges_slope:
            early = [full * _SHARE_WITHOUT_SLOPE]
        self._allowances = [full] if thorough or interpreted else [*early, full]
        self.weight = self._allowances[0]
        self._measurements: list[Measurement] = []

    @property
    def share_done(self) -> float:
        """Each attempt covers most of what the earlier ones left, so this never falls."""
        return 1 - math.prod(1 - 0.8 * min(one.spent, 1) for one in self._measurements)

    @property
    def attempts_left(self) -> int:
        return max(len(self._allowances) - len(self._measurements), 0)

    def procedure(self) -> Procedure[Check]:
        claim = self._claim
        if claim.problem.analysis.graph.node_count == 1:
            return self._unmeasured("consistent", "with one action, regret is 0 by definition")
        if claim.learner is None:
            reason = "no practical learner is known: the theorem's constant is 2^40"
            return self._unmeasured("inconclusive", reason)
        for allowance in self._allowances:
            found = yield from self._attempt(allowance)
            settled = is_settled(found, self._judges_slope)
            if settled and (yield from self._holds_beyond(found, allowance)):
                break
        if self._thorough and found.verdict != "inconsistent":
            return (yield from self._with_widest_gap_alone(found))
        return found

    def _with_widest_gap_alone(self, found: Check) -> Procedure[Check]:
        """Search for a small linear regret, such as that of exploring in 2% of all rounds.

        In short games it hides under the regret of harder instances. The widest gap alone needs
        few runs and no choice among instances, so the same work reaches far longer games.
        """
        if found.expected == 1 or self._claim.problem.opponent:
            return found
        alone = yield from self._attempt(self._allowances[-1] / 2, only=WIDEST_GAP)
        return alone if alone.verdict == "inconsistent" else found

    def _holds_beyond(self, found: Check, allowance: float) -> Procedure[bool]:
        """Short games hide a fault of long ones, so probe beyond the last attempt's horizons."""
        is_linear = found.expected == 1  # No regret is above T.
        if found.kind != "upper" or is_linear or not (self._judges_slope and self.attempts_left):
            return True
        measured, stretch = self._measurements[-1], self._allowances[-1] / allowance
        horizon = measured.stretch(found.ladder[-1].horizon, _PROBE_REACH * stretch)
        bound = self._claim.bound(horizon)[0]
        predicted = Extrapolation(float(found.expected), found.ladder, horizon, bound)
        try:
            regrets = yield from measured.probe(horizon, measured.worst, predicted.runs)
            if not predicted.is_kept(regrets):
                return False
            # Regret that turns linear grows fastest on the widest gap, and no short game shows it.
            for instance in sorted({measured.steepest, WIDEST_GAP} - {measured.worst}):
                if (yield from _overtakes(measured, instance, predicted)):
                    return False
        except TooCostlyError:
            return False
        return True

    def _attempt(self, allowance: float, only: int | None = None) -> Procedure[Check]:
        """A verdict from fresh runs, on all of the claim's instances or on `only` one."""
        claim = replace(self._claim, only=only)
        run_share = _SHARE_WITHOUT_SLOPE if self.attempts_left > 1 and not self._judges_slope else 1
        measurement = Measurement(claim, self._seed, allowance, len(self._measurements), run_share)
        self._measurements.append(measurement)
        try:
            ladder, samples = yield from measurement.measure()
        except TooCostlyError:
            reason = "the runs cost too much; raise the effort"
            horizon = claim.problem.analysis.setting.horizon
            source = claim.bound(horizon)[1] if claim.theorem else None
            return replace(self._unmeasured("inconclusive", reason), bound_source=source)
        horizons = [rung.horizon for rung in ladder]
        rng = generator(self._seed, claim.key, 0)
        fitted = None if claim.kind == "forced" else fit(horizons, samples, rng)
        long_enough = claim.shows_a_rate(horizons[len(horizons) // 2])
        evidence = ladder, fitted, long_enough, claim.is_judged_by_bound
        return replace(
            self._unmeasured(*judge(claim.kind, float(claim.expected), *evidence)),
            ladder=tuple(ladder),
            slope=fitted.slope if fitted else None,
            interval=fitted.interval if fitted else None,
            bound_source=claim.bound(horizons[-1])[1],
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


def _overtakes(measured: Measurement, instance: int, predicted: Extrapolation) -> Procedure[bool]:
    """One run can be far off by luck, above all where the best action changes."""
    for runs in (1, _CONFIRMING_RUNS):
        regrets = yield from measured.probe(predicted.horizon, instance, runs)
        if not predicted.is_overtaken(regrets):
            return False
    return True
