"""The verdict rule on made-up data, and `check` on real learners."""

from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

import fbtool
from fbtool import Budget, sim
from fbtool.learners.problem import problem_for
from fbtool.render.check.words import headline, subject
from fbtool.sim.checking.claims import Claim, claims_in, control
from fbtool.sim.checking.measurement import Measurement, TooCostlyError
from fbtool.sim.checking.sequential import SequentialTest
from fbtool.sim.checking.verdict import Extrapolation, Fit, fit, is_settled, judge
from fbtool.sim.execution.dispatcher import Dispatcher
from fbtool.sim.results import Rung

HORIZONS = [4**n for n in range(7, 12)]


def verdict(kind, expected, regret, noise=0.05, bound=None, long_enough=True, switches=None):
    rng = np.random.default_rng(0)
    samples = [regret(T) * (1 + noise * rng.standard_normal(16)) for T in HORIZONS]
    ladder = [
        Rung(
            T,
            runs.mean(),
            runs.std(ddof=1) / 4,
            16,
            "",
            {},
            bound and bound(T),
            switches and switches(T),
        )
        for T, runs in zip(HORIZONS, samples, strict=True)
    ]
    return judge(kind, expected, ladder, fit(HORIZONS, samples, rng), long_enough)[0]


@pytest.mark.parametrize("claimed", [1 / 2, 2 / 3, 3 / 4])
@pytest.mark.parametrize("true", [1 / 2, 2 / 3, 3 / 4, 1])
def test_the_rule_tells_the_regimes_apart(claimed, true):
    words = {True: "consistent", False: "inconsistent"}
    assert verdict("upper", claimed, lambda T: T**true, 0.02) == words[true <= claimed]
    assert verdict("sweep", claimed, lambda T: T**true, 0.02) == words[true >= claimed]


def test_the_rule_does_not_refute_on_weak_evidence():
    # At these horizons a log factor adds 0.066, so noise can hide the rest of 3/4 − 2/3.
    assert verdict("upper", 2 / 3, lambda T: T ** (3 / 4), noise=0.2) == "inconclusive"
    assert verdict("upper", 1 / 2, lambda T: (T * np.log(T) ** 1.5) ** 0.5) == "inconclusive"
    assert verdict("upper", 2 / 3, lambda T: T ** (2 / 3), noise=1.5) == "inconclusive"
    assert verdict("upper", 1 / 2, lambda T: T, long_enough=False) == "inconclusive"
    assert verdict("upper", 1 / 2, lambda T: min(T, 500 * T**0.5)) == "inconclusive"


def test_an_explicit_bound_refutes_on_its_own():
    assert verdict("upper", 1 / 2, np.sqrt, bound=lambda T: 0.9 * T**0.5) == "inconsistent"
    assert verdict("forced", 1 / 2, np.sqrt, bound=lambda T: 1.1 * T**0.5) == "inconsistent"
    assert verdict("forced", 1 / 2, np.sqrt, bound=np.sqrt) == "consistent"


def test_a_ladder_that_steepens_is_not_consistent():
    # Over the whole ladder this has a slope of 0.68, and over its upper half 0.75.
    assert verdict("upper", 2 / 3, lambda T: T**0.5 + T / 1000, noise=0.01) != "consistent"
    assert verdict("sweep", 2 / 3, lambda T: min(T**0.72, 17.5 * T**0.5), 0.01) != "consistent"


@pytest.mark.parametrize(("power", "expected"), [(2 / 3, "consistent"), (1, "inconclusive")])
def test_switches_that_are_too_cheap_to_show_still_count(power, expected):
    assert verdict("upper", 2 / 3, np.sqrt, switches=lambda T: T**power / 2) == expected


def attempt(kind, expected, verdict, ladder=(), interval=None):
    claim = "oblivious", "table1", kind, "exp3g", "oblivious", Fraction(expected)
    return sim.Check(*claim, tuple(ladder), None, interval, None, verdict, "")


def test_an_early_attempt_never_refutes_and_accepts_only_with_a_margin():
    narrow, wide = ((0.5 - half, 0.5 + half) for half in (0.01, 0.07))
    assert is_settled(attempt("upper", 1 / 2, "consistent", [], narrow), True)
    assert not is_settled(attempt("upper", 1 / 2, "consistent", [], wide), True)
    assert not is_settled(attempt("upper", 1 / 4, "inconsistent", [], narrow), True)


@pytest.mark.parametrize(("bound", "settled"), [(90, True), (98, False), (101, False)])
def test_few_runs_settle_a_forced_claim_only_far_above_its_bound(bound, settled):
    ladder = [
        Rung(T, 100, 1, 32, "", {}, bound if HORIZONS[2] == T else 50, None) for T in HORIZONS
    ]
    assert is_settled(attempt("forced", 1 / 2, "consistent", ladder), False) == settled


@pytest.mark.parametrize(("bound", "settled"), [(110, True), (102, False)])
def test_few_runs_settle_a_guarded_learner_only_far_below_its_bound(bound, settled):
    ladder = [Rung(T, 100, 1, 32, "", {}, bound, None) for T in HORIZONS]
    assert is_settled(attempt("upper", 1 / 2, "consistent", ladder), False) == settled


def extrapolation(stderr=0.02, bound=None):
    """Regret √T on the ladder, and a probe at 16 times its top, where that is 8,192."""
    ladder = [Rung(T, T**0.5, stderr * T**0.5, 16, "", {}, None, None) for T in HORIZONS]
    return Extrapolation(1 / 2, ladder, 16 * HORIZONS[-1], bound)


def test_a_probe_keeps_a_claim_open_on_a_drift_that_one_run_would_hide():
    runs = np.ones(extrapolation().runs)
    assert extrapolation().is_kept(8192 * 1.05 * runs)
    assert not extrapolation().is_kept(8192 * 1.2 * runs)  # One run's deviation is 8%.
    assert not extrapolation(bound=8000).is_kept(8192 * runs)


def test_another_instance_overtakes_only_by_more_than_its_runs_vary():
    assert extrapolation().is_overtaken(8192 * np.array([2.0, 2.1, 1.9, 2.0]))
    assert not extrapolation().is_overtaken(8192 * np.array([9.0, -7.0, 8.0, -2.0]))


def test_a_probe_takes_more_runs_where_they_vary_more():
    assert [extrapolation(stderr).runs for stderr in (0, 0.02, 0.04, 0.5)] == [1, 3, 11, 16]


def finding(claim, effort=1):
    dispatcher = Dispatcher()
    test = SequentialTest(claim, 0, effort, thorough=False)
    dispatcher.execute([test.procedure()], lambda: None)
    return dispatcher.findings[0]


def switching_claims(family, cost):
    analysis = fbtool.analyze(fbtool.generate(family, 3), switching_cost=cost)
    return claims_in(problem_for(analysis, "switching", None), None)


@pytest.mark.parametrize("cost", [1e-3, 0.1, 1, 1e4])
@pytest.mark.parametrize("horizon", [10**4, 10**7])
def test_a_sweep_holds_the_theorems_own_batch_size(cost, horizon):
    (sweep,) = (one for one in switching_claims("bandit", cost) if one.kind == "sweep")
    own = sweep.learner.tuned(sweep.problem, horizon).parameters
    assert own in [plan.parameters for plan in sweep.plans(horizon)]


def test_a_slope_refutes_nothing_while_switches_are_too_cheap_to_batch():
    for cost, shows in ((1e-3, False), (1, True)):
        papers = switching_claims("bandit", cost)[0]
        assert papers.shows_a_rate(10**6) == shows


@pytest.mark.parametrize("family", ["full-information", "bandit", "cycle", "revealing-action"])
@pytest.mark.parametrize("column", ["oblivious", "switching", "memory-1", "bounded-memory"])
def test_the_recommended_learner_is_held_to_the_bound_that_analyze_prints(family, column):
    analysis = fbtool.analyze(fbtool.generate(family, 4))
    problem, advice = problem_for(analysis, column, None), analysis.bounds.recommended(column)
    bounds = [
        claim.bound(analysis.setting.horizon)[0]
        for claim in claims_in(problem, None)
        if claim.kind == "upper" and claim.learner.name == advice.theorem.learner
    ]
    assert pytest.approx(advice.value * problem.loss_range) in bounds


@pytest.mark.slow
@pytest.mark.parametrize("cost", [1e-3, 1e-2, 0.1, 10, 1e3, 1e4])
@pytest.mark.parametrize("family", ["bandit", "cycle", "full-information", "revealing-action"])
def test_no_switching_cost_raises_a_false_alarm_or_excuses_exp3g(family, cost):
    game = {"adversary": "switching", "switching_cost": cost}
    result = sim.check(fbtool.generate(family, 3), **game)
    assert not result.refuted
    assert result.checks[-1].verdict == "inconsistent"
    (unbatched,) = sim.check(fbtool.generate(family, 3), learner="exp3g", **game).checks
    assert unbatched.verdict != "consistent"


def test_the_interval_covers_the_true_slope():
    rng, covered = np.random.default_rng(1), 0
    for _ in range(300):
        samples = [T**0.7 * rng.gamma(9, size=8) for T in HORIZONS]
        low, high = fit(HORIZONS, samples, rng).interval
        covered += low <= 0.7 <= high
    assert covered >= 0.97 * 300


@pytest.mark.parametrize(
    ("family", "size", "learners"),
    [
        ("full-information", 3, ["dartboard", "coupled-hedge"]),
        ("bandit", 3, ["batched-exp3g", "batched-guarded"]),
        ("apple-tasting", 2, ["batched-exp3g", "comparison-probing"]),
        ("tournament", 4, ["batched-exp3g", "comparison-probing"]),
        ("looped-cycle", 3, ["batched-exp3g", None, "batched-guarded"]),
        ("revealing-action", 3, ["lazy-revealing", "probing-hedge"]),
        ("cycle", 3, ["batched-exp3g", "probing-hedge"]),
    ],
)
def test_each_switching_cell_gets_its_learners(family, size, learners):
    problem = problem_for(fbtool.analyze(fbtool.generate(family, size)), "switching", None)
    claims = [claim for claim in claims_in(problem, None) if claim.kind == "upper"]
    assert [claim.learner and claim.learner.name for claim in claims] == learners


@pytest.mark.slow
def test_a_weak_graph_shows_two_thirds_where_the_paper_has_three_quarters():
    fractions = []
    result = sim.check(
        fbtool.generate("cycle", 3),
        adversary="switching",
        effort=0.3,
        progress=lambda fraction, _: fractions.append(fraction),
    )
    papers, best, control = result.checks
    assert (papers.expected, best.expected) == (Fraction(3, 4), Fraction(2, 3))
    assert (papers.slope, best.slope) == pytest.approx((3 / 4, 2 / 3), abs=0.04)
    assert best.interval[1] < 3 / 4
    assert papers.interval[0] > 2 / 3
    assert all(rung.mean < rung.bound for rung in papers.ladder + best.ladder)
    assert [one.verdict for one in result.checks] == ["consistent", "consistent", "inconsistent"]
    assert (control.claim, result.refuted) == ("control", False)
    assert result.lower_bounds[0].slope > 0.6
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


def test_an_unobservable_graph_shows_slope_1_and_is_forced_to_a_quarter():
    result = sim.check([[1, 0], [1, 0]], adversary="oblivious", effort=0.02)
    assert result.checks[0].slope == pytest.approx(1, abs=0.01)
    assert not result.refuted
    forced = result.lower_bounds[-1].ladder
    assert [rung.mean / rung.horizon for rung in forced] == pytest.approx([1 / 4] * 5, rel=0.25)


def test_switches_do_not_hide_slope_1_on_an_unobservable_graph():
    result = sim.check(np.diag([0] + [1] * 9), adversary="switching", effort=0.1)
    assert [one.slope for one in result.checks] == pytest.approx([1, 1], abs=0.04)
    assert result.checks[-1].verdict == "inconsistent"


class ExploreThenCommit:
    def __init__(self, game, rng):
        self.means, self.count = {}, game.actions
        self.trial, self.horizon = round(game.horizon**0.5), game.horizon

    def act(self):
        if len(self.means) < self.count:
            return len(self.means), self.trial
        return min(self.means, key=self.means.get), self.horizon

    def observe(self, losses):
        self.means.update(losses)


def test_a_plug_in_that_commits_is_refuted_by_losses_that_change():
    graph = fbtool.generate("bandit", 2)
    result = sim.check(graph, learner=ExploreThenCommit, adversary="oblivious", effort=0.1)
    (one,) = result.checks
    assert one.verdict == "inconsistent" and not one.ladder[-1].instance.startswith("gap")


def test_progress_stays_a_number_when_runs_are_abandoned():
    (sweep,) = (one for one in switching_claims("bandit", 1) if one.kind == "sweep")
    measurement = Measurement(sweep, 0, 1e6, 0)
    jobs = next(procedure := measurement.measure())
    with pytest.raises(TooCostlyError):
        procedure.send([job.blank() for job in jobs])
    assert measurement.spent > 1


@pytest.mark.slow
def test_few_runs_settle_a_forced_claim_where_all_of_them_would_cost_too_much():
    problem = problem_for(fbtool.analyze(fbtool.generate("bandit", 30)), "oblivious", None)
    computed = next(one for one in claims_in(problem, None) if one.kind == "forced")
    assert finding(computed, 0.25).verdict == "consistent"


def test_one_action_needs_no_runs():
    result = sim.check([[1]])
    assert [(one.verdict, one.ladder) for one in result.checks] == [("consistent", ())] * 4


def test_a_cancelled_check_returns_at_once():
    (budget := Budget()).cancel()
    result = sim.check(fbtool.analyze([[1, 0], [0, 1]]), budget=budget)
    assert (result.complete, result.checks) == (False, ())


@pytest.mark.slow
@pytest.mark.parametrize(
    "family",
    ["full-information", "bandit", "looped-cycle", "loopy-star", "revealing-action", "cycle"],
)
def test_a_default_check_measures_table_1(family):
    result = sim.check(fbtool.generate(family, 5))
    assert not result.refuted
    for one in result.checks:
        if one.claim == "control":
            assert one.verdict == "inconsistent"
        elif one.learner in ("guarded", "batched-guarded"):  # Their theorems promise no slope.
            assert one.ladder and one.verdict == "consistent"
            assert all(rung.mean < rung.bound for rung in one.ladder)
        else:
            assert one.slope == pytest.approx(float(one.expected), abs=0.04)


def test_a_quick_check_measures_every_column_of_table_1():
    result = sim.check(fbtool.generate("bandit", 2), effort=0.1)
    table1 = [one for one in result.checks if one.claim == "table1"]
    assert not result.refuted and [one.verdict for one in table1] == ["consistent"] * 4
    assert [one.slope for one in table1] == pytest.approx([1 / 2, 2 / 3, 2 / 3, 2 / 3], abs=0.04)
    everything = result.checks + result.lower_bounds
    assert len(set(map(subject, everything))) == len(everything)  # Each is announced by its name.
    assert "oblivious, lower bound: correlated fair coins" in map(subject, everything)
    guaranteed = [one for one in result.checks if one.claim != "control"]
    assert all(rung.mean < rung.bound for one in guaranteed for rung in one.ladder)


@pytest.mark.parametrize(
    ("family", "column", "floor"),
    [("bandit", "oblivious", 0.05), ("cycle", "oblivious", 0.2), ("bandit", "switching", 0.4)],
)
def test_a_planted_floor_under_the_exploration_rate_is_refuted(family, column, floor, monkeypatch):
    """The faults of benchmarks/faults.py, made coarse enough to show in short games."""
    tuned = Claim.plans

    def floored(claim, horizon):
        (plan,) = tuned(claim, horizon)
        return [plan.with_parameters(g=max(plan.parameters["g"], floor))]

    monkeypatch.setattr(Claim, "plans", floored)
    problem = problem_for(fbtool.analyze(fbtool.generate(family, 3)), column, None)
    assert finding(claims_in(problem, None)[0], 0.1).verdict == "inconsistent"


CLASSES = {
    "full-information": [[1, 1], [1, 1]],
    "bandit": [[1, 0], [0, 1]],
    "revealing": [[1, 1], [0, 0]],
    "non-revealing": [[0, 1], [1, 0]],
    "revealing-action": [[1, 1, 1], [0, 0, 0], [0, 0, 0]],
    "weakly-observable": [[0, 1, 0], [0, 0, 1], [1, 0, 0]],
    "unobservable": [[1, 0], [0, 0]],
}


@pytest.mark.parametrize(("graph_class", "matrix"), CLASSES.items(), ids=CLASSES)
def test_the_control_is_refuted_in_every_class(graph_class, matrix):
    analysis = fbtool.analyze(matrix)
    found = finding(control(problem_for(analysis, "oblivious", None)), 0.03)
    assert (analysis.graph_class, found.verdict) == (graph_class, "inconsistent")


@pytest.mark.slow
@pytest.mark.parametrize(("graph_class", "matrix"), CLASSES.items(), ids=CLASSES)
def test_a_low_effort_refutes_the_control_and_nothing_else(graph_class, matrix):
    result = sim.check(matrix, adversary="oblivious", effort=0.03)
    verdicts = [one.verdict for one in result.checks if one.claim == "control"]
    assert (result.graph_class, verdicts, result.refuted) == (graph_class, ["inconsistent"], False)


@pytest.mark.slow
def test_a_fault_beyond_the_early_ladders_is_still_refuted(monkeypatch):
    """Exp3.G stops learning in games of over 400,000 rounds. Only the last attempt plays such."""
    tuned = Claim.plans

    def broken(claim, horizon):
        return [
            plan.with_parameters(eta=0.0) if horizon > 400_000 else plan
            for plan in tuned(claim, horizon)
        ]

    monkeypatch.setattr(Claim, "plans", broken)
    claim = claims_in(problem_for(fbtool.analyze(np.eye(3)), "oblivious", None), None)[0]
    assert finding(claim).verdict == "inconsistent"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_a_fault_that_no_pilot_shows_does_not_pass_early(seed, monkeypatch):
    """Exploration stops falling past the early ladders, which costs most on the widest gap."""
    tuned = Claim.plans

    def floored(claim, horizon):
        (plan,) = tuned(claim, horizon)
        return [plan.with_parameters(g=max(plan.parameters["g"], 0.002))]

    monkeypatch.setattr(Claim, "plans", floored)
    claim = claims_in(problem_for(fbtool.analyze(np.eye(3)), "oblivious", None), None)[0]
    test = SequentialTest(claim, seed, 1, thorough=False)
    Dispatcher().execute([test.procedure()], lambda: None)
    assert test.attempts_left == 0


@pytest.mark.parametrize(
    ("verdicts", "complete", "sentence"),
    [
        ("++", True, "Of 2 predictions, none was refuted."),
        ("++", False, "Of 2 predictions judged so far, none was refuted."),
        ("+", False, "Of 1 prediction judged so far, none was refuted."),
        ("--", True, "Of 2 predictions, 2 were refuted."),
        ("+-?", True, "Of 3 predictions, 1 was refuted and 1 stayed undecided."),
        ("??", True, "Of 2 predictions, none was refuted and 2 stayed undecided."),
        ("+", True, "The prediction was not refuted."),
        ("-", True, "The prediction was refuted."),
    ],
)
def test_the_opening_sentence_claims_no_more_than_that_nothing_was_refuted(
    verdicts, complete, sentence
):
    assert headline(judged(verdicts, complete)) == sentence


def test_the_opening_sentence_sorts_the_adversaries_of_a_chosen_learner():
    assert headline(judged("+-?-", learner="mine")) == (
        "The claim that mine has Table 1's rate is refuted against b and d; not refuted against a; "
        "undecided against c."
    )


def judged(verdicts, complete=True, learner=None):
    names = {"+": "consistent", "-": "inconsistent", "?": "inconclusive"}
    checks = tuple(
        SimpleNamespace(adversary=adversary, claim="table1", learner=learner, verdict=names[one])
        for adversary, one in zip("abcd", verdicts, strict=False)
    )
    provenance = SimpleNamespace(settings={"learner": learner})
    return SimpleNamespace(checks=checks, lower_bounds=(), complete=complete, provenance=provenance)


def test_a_lower_bound_that_was_not_measured_still_has_its_source():
    result = sim.check([[1, 0], [1, 0]], adversary="oblivious", effort=0.01)
    sources = [one.bound_source for one in result.lower_bounds if not one.ladder]
    assert len(sources) > 1 and all(sources) and len(set(sources)) == len(sources)


@pytest.mark.parametrize(
    ("last_mean", "expected"), [(900, "consistent"), (1020, "inconclusive"), (1100, "inconsistent")]
)
def test_a_guarded_learner_is_judged_by_its_bound_and_not_by_its_slope(last_mean, expected):
    pairs = ((100**1, 1), (100**2, 30), (100**3, last_mean))
    ladder = [Rung(T, mean, mean / 100, 9, "gap:0", {}, T**0.5) for T, mean in pairs]
    steep = Fit(0.75, (0.74, 0.76), (0.73, 0.77))
    assert judge("upper", 0.5, ladder, steep, True)[0] == "inconsistent"
    assert judge("upper", 0.5, ladder, steep, True, by_bound=True)[0] == expected


@pytest.mark.slow
def test_a_guard_that_allows_thirty_times_too_much_is_refuted(monkeypatch):
    tuned = Claim.plans

    def lax(claim, horizon):
        (plan,) = tuned(claim, horizon)
        terms = {name: 30 * plan.parameters[name] for name in ("allowance", "reserve")}
        return [plan.with_parameters(**terms)]

    monkeypatch.setattr(Claim, "plans", lax)
    claims = claims_in(problem_for(fbtool.analyze("revealing-action:3"), "oblivious", None), None)
    assert finding(next(one for one in claims if one.is_judged_by_bound)).verdict == "inconsistent"
