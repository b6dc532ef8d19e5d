"""The guard: its account against a literal transcription, its reserve, and its policy."""

import copy
import itertools
from math import log

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fbtool
from fbtool import sim
from fbtool.graph import FeedbackGraph
from fbtool.learners.algorithms import LEARNERS
from fbtool.learners.algorithms.guarded.mixture import empty_mixture
from fbtool.learners.algorithms.guarded.player import _IS_SAFE
from fbtool.learners.algorithms.guarded.policy import inherit, line_through, new_policy
from fbtool.learners.algorithms.guarded.tallies import Persistence, empty_tallies
from fbtool.learners.game import Game, LearnerPlan
from fbtool.learners.records import CHANCE, PROBABILITY, notes_length
from sim import reference
from strategies import matrices

EXPLORING = 0.2
observable = matrices(2, 4).filter(lambda matrix: matrix.any(axis=0).all())


def started(matrix, eta, reserve, allowance, delay=0):
    graph, learner = FeedbackGraph.from_matrix(matrix), LEARNERS["guarded"]
    parameters = {"eta": eta, "g": EXPLORING, "reserve": reserve, "allowance": allowance}
    game = Game(graph, 1000, delay=delay)
    return learner.prepare(game, LearnerPlan(learner.prepare, parameters))(None)


def decide(player, matrix, rng, proposal=None):
    """The action, the nodes that it sees, its notes, the distribution, and whether it was safe."""
    if proposal is not None:
        player.propose(np.arange(len(matrix)), proposal)
    action = player.act(0, rng)[0]
    seen = np.flatnonzero(matrix[action])
    notes = np.zeros(notes_length(len(seen)))
    player.note(action, seen, notes)
    return action, seen, notes, player.chances(action, 0), bool(player.state[_IS_SAFE])


def reserve_of(player):
    return copy.deepcopy(player.account).settle_up()


class Ledger:
    """The account as the manual states it, with every R_i updated in every round."""

    def __init__(self, count, eta, reserve, allowance):
        self.regrets, self.eta, self.reserve, self.allowance = (
            np.zeros(count),
            eta,
            reserve,
            allowance,
        )

    def potential(self, regrets):
        return np.logaddexp.reduce(self.eta * regrets) / self.eta

    def weights(self):
        return np.exp(self.eta * (self.regrets - self.potential(self.regrets)))

    def reserve_after(self, change):
        return self.reserve - self.potential(self.regrets + change) + self.potential(self.regrets)

    def pay(self, change, allowance):
        self.reserve = self.reserve_after(change) + allowance
        self.regrets = self.regrets + change


def regret_estimate(matrix, p, bases, action, paid, compared):
    """ŷ − ℓ̂_i for each i, with ŷ made from the losses `paid` and ℓ̂ from `compared`."""
    weights = matrix[action] / (p @ matrix)
    return p @ (bases + (paid - bases) * weights) - (bases + (compared - bases) * weights)


def hostile_round(ledger, rng, kind):
    """Losses and a proposal that aim to raise the highest R_i."""
    count, favourite = len(ledger.regrets), ledger.regrets.argmax()
    if kind == "random":
        return rng.random(count).round(), rng.dirichlet(np.full(count, 0.3))
    losses = 1.0 * (np.arange(count) != favourite)
    return losses, np.eye(count)[(favourite + 1) % count] if kind == "worst" else None


GAMES = {
    "matrix": observable,
    "eta": st.sampled_from([0.01, 0.1, 0.5]),
    "reserve": st.sampled_from([0, 3, 12, 40]),
    "allowance": st.sampled_from([0.01, 0.3]),
    "kind": st.sampled_from(["worst", "random", "no proposal"]),
    "seed": st.integers(0, 2**32),
}


@settings(max_examples=30)
@given(**GAMES)
def test_the_account_is_the_manuals_and_no_outcome_could_overdraw_it(
    matrix, eta, reserve, allowance, kind, seed
):
    count, rng = len(matrix), np.random.default_rng(seed)
    player, ledger = (
        started(matrix, eta, reserve, allowance),
        Ledger(count, eta, reserve, allowance),
    )
    for _ in range(90):
        losses, proposal = hostile_round(ledger, rng, kind)
        action, seen, notes, p, is_safe = decide(player, matrix, rng, proposal)
        assert notes[PROBABILITY] == pytest.approx(p[action])
        assert np.allclose(notes[CHANCE::2][: len(seen)], (p @ matrix)[seen])
        if is_safe:
            q, shown = ledger.weights(), {node: losses[node] for node in seen}
            assert np.allclose(p, (1 - EXPLORING) * q + EXPLORING / count)
            ledger.regrets -= reference.centred_estimates(matrix, q, p, shown, eta)
        else:
            bases = player.account.bases
            for other in np.flatnonzero(p):
                assert ledger.reserve_after(regret_estimate(matrix, p, bases, other, 1, 0)) > -1e-9
            ledger.pay(regret_estimate(matrix, p, bases, action, losses, losses), allowance)
        player.learn(1, seen, losses[seen], notes, rng)
        assert reserve_of(player) == pytest.approx(ledger.reserve, abs=1e-7)


@settings(max_examples=30)
@given(**GAMES, delay=st.integers(1, 6))
def test_the_reserve_is_never_negative_with_late_shuffled_and_lost_feedback(
    matrix, eta, reserve, allowance, kind, seed, delay
):
    """Until the first safe round it must also equal that of a ledger which books worst cases."""
    count, rng = len(matrix), np.random.default_rng(seed)
    player = started(matrix, eta, reserve, allowance, delay)
    ledger, waiting, was_safe = Ledger(count, eta, reserve, allowance), [], False
    for _ in range(150):
        losses, proposal = hostile_round(ledger, rng, kind)
        action, seen, notes, p, is_safe = decide(player, matrix, rng, proposal)
        arrived, bases = rng.random(count) < 0.9, player.account.bases
        refund = np.zeros(count)
        if not is_safe:
            worst, known = (
                regret_estimate(matrix, p, bases, action, 1, 0),
                np.where(arrived, losses, bases),
            )
            refund = regret_estimate(matrix, p, bases, action, known, known) - worst
            ledger.pay(worst, allowance)
        assert reserve_of(player) > -1e-9
        waiting.append((seen, np.where(arrived, losses, np.nan)[seen], notes, refund))
        while len(waiting) > delay * rng.integers(0, 8).clip(0, 1):
            seen, sums, notes, refund = waiting.pop(rng.integers(len(waiting)))
            player.learn(1, seen, sums, notes, rng)
            ledger.pay(refund, 0)
        if not (was_safe := was_safe or is_safe):
            assert reserve_of(player) == pytest.approx(ledger.reserve, abs=1e-7)


@settings(max_examples=40)
@given(matrix=observable, seed=st.integers(0, 2**32))
def test_no_mixture_or_guess_can_overdraw_a_plan_however_long_it_runs(matrix, seed):
    """Here the account is on its own, without the exploration that normally keeps it far from 0."""
    count, rng = len(matrix), np.random.default_rng(seed)
    player = started(matrix, 0.05, 15, 0.0)
    account, mixture, rooms = player.account, player.mixture, np.zeros(count)
    for action, weight in enumerate(rng.random(count) ** 3 + 0.02):
        mixture.add_weight(action, weight)
    mixture.normalise()
    guesses, favourite = rng.normal(0.5, 0.6, count), rng.integers(count)
    account.share_out(account.settle_up(), rooms)
    limits = account.excess + rooms
    assert np.exp(0.05 * limits).sum() == pytest.approx(1)
    affordable = account.open_plan(mixture, guesses, rooms)
    for _ in range(100):
        if not affordable:
            break
        action = rng.integers(count)
        seen = np.flatnonzero(matrix[action])
        notes = np.zeros(notes_length(len(seen)))
        account.book(mixture, seen, notes)
        settled = copy.deepcopy(account)
        settled.settle_up()
        assert (settled.excess <= limits + 1e-9).all()
        account.refund(1, seen, np.where(seen == favourite, 0.0, guesses[seen].clip(0, 1)), notes)
        affordable = account.affords_another(mixture, action)


def test_decisions_left_open_by_a_safe_stretch_cost_two_each_and_then_teach_only_the_policy():
    matrix, rng = np.eye(2, dtype=bool), np.random.default_rng(0)
    player = started(matrix, 0.1, 0.0, 0.0)
    waiting = [decide(player, matrix, rng) for _ in range(2 * player.stretch)]
    assert all(is_safe for *_, is_safe in waiting)
    for _, seen, notes, _, _ in waiting[3:]:
        player.learn(1, seen, np.array([0.5]), notes, rng)
    player.account.add_to_all(-50)
    player.end_stretch()
    assert reserve_of(player) == pytest.approx(50 - 2 * 3)
    exponents = player.fallback.exponents.copy()
    player.learn(1, waiting[0][1], np.array([1.0]), waiting[0][2], rng)
    assert (player.fallback.exponents == exponents).all()
    assert player.policy.rounds[0] == len(waiting) - 2


def test_a_bad_proposal_is_overruled_and_a_good_one_is_followed_again():
    matrix, rng, losses = np.eye(2, dtype=bool), np.random.default_rng(0), np.array([0.2, 0.8])
    player, shares, safe_rounds = started(matrix, 0.05, 20, 0.01), [], 0
    for proposed in (1, 0):
        before, others = player.overruled[0], 0
        for _ in range(500):
            action, seen, notes, _, is_safe = decide(player, matrix, rng, np.eye(2)[proposed])
            safe_rounds += is_safe
            player.learn(1, seen, losses[seen], notes, rng)
            others += action != proposed
        assert player.overruled[0] - before == others
        shares.append(others / 500)
    assert shares[0] > 0.75 and shares[1] < 0.05
    assert safe_rounds < 50


def test_information_moves_the_policy_and_not_the_account():
    matrix, rng = np.eye(3, dtype=bool), np.random.default_rng(0)
    player = started(matrix, 0.01, 200, 0.01)
    for _ in range(200):
        player.inform(np.arange(3), np.array([0.5, 0.6, 0.2]))
    assert reserve_of(player) == pytest.approx(200)
    assert decide(player, matrix, rng)[3][2] > 0.95


def test_tallies_give_the_mean_and_scatter_of_steady_values_and_forget_after_a_change():
    rng, tallies = np.random.default_rng(0), empty_tallies(1)
    values = 1.0 * (rng.random(3000) < 0.2)
    for value in values:
        tallies.record(0, value)
        tallies.test_for_change(0)
    assert tallies.pooled(0) == pytest.approx((3000, values.mean(), 3000 * values.var()))
    for value in 1.0 * (rng.random(100) < 0.8):
        tallies.record(0, value)
        tallies.test_for_change(0)
    assert tallies.pooled(0)[1] > 0.65


def test_gaps_survive_changes_of_leader_and_shared_noise_does_not_hide_them():
    """Every round shows all four losses, so the gaps must be those of the plain means."""
    rng, graph = np.random.default_rng(0), fbtool.generate("full-information", 4)
    order = np.array([2, 0, 3, 1])
    policy, mixture = new_policy(graph, line_through(order)), empty_mixture(graph, order)
    table = 0.8 * rng.random((400, 1)) + 0.1 * rng.random((400, 4)) + [0.003, 0.002, 0.001, 0]
    for tallies in (policy.losses, policy.steps):
        tallies.changes[:] = 0  # With no ageing, the means are the plain ones.
    leaders = set()
    for rounds, row in enumerate(table, 1):
        policy.record_round(np.arange(4), row, 1.0)
        policy.persistence.sums[:] = 0
        policy.advise(mixture)
        means = table[:rounds].mean(axis=0)
        assert np.allclose(policy.gaps, means - means.min())
        leaders.add(policy.leader[0])
    assert len(leaders) > 1
    assert np.delete(policy.gap_errors, policy.leader[0]).max() < table.var() / 400 / 10


def test_a_gap_is_found_from_steps_between_actions_that_were_never_seen_together():
    """Actions 0 and 1 are seen on dear days, and 1 and 2 on cheap ones, so the means mislead."""
    rng, graph, order = np.random.default_rng(0), fbtool.generate("bandit", 3), np.arange(3)
    policy = new_policy(graph, line_through(order))
    for day in 0.6 * rng.random(200):
        policy.record_round(order[:2], day + 0.1 + np.array([0, 0.02]), 1.0)
        policy.record_round(order[1:], day + np.array([0.02, 0.05]), 1.0)
    policy.advise(empty_mixture(graph, order))
    assert policy.gaps == pytest.approx([0, 0.02, 0.05])


def test_a_step_is_inherited_only_where_the_same_action_still_comes_before():
    old = new_policy(fbtool.generate("bandit", 3), line_through(np.arange(3)))
    new = new_policy(fbtool.generate("bandit", 4), line_through(np.arange(4)))
    old.record_round(np.arange(3), np.array([0.1, 0.3, 0.7]), 1.0)
    inherit(new, old, places=np.array([0, -1, 1, 2]))
    assert [new.losses.pooled(node)[0] for node in range(4)] == [1, 0, 1, 1]
    assert [new.steps.pooled(node)[0] for node in (1, 2, 3)] == [0, 0, 1]
    assert new.steps.pooled(3)[1] == pytest.approx(0.4)


@pytest.mark.parametrize(("run", "least", "most"), [(1, 0, 0.05), (100, 0.8, 1)])
def test_persistence_tells_independent_rounds_from_slow_losses(run, least, most):
    persistence = Persistence(np.zeros(3))
    for distance in np.random.default_rng(0).uniform(-0.3, 0.3, 4000 // run).repeat(run):
        persistence.track(distance)
    assert least <= persistence.autocorrelation() < most


@pytest.mark.slow
def test_an_untypical_first_day_does_not_fix_the_order_size_when_feedback_is_a_day_late():
    """Demand has a daily wave, and is low on the first two days. An order sees the smaller ones."""
    rounds, orders = np.arange(6000)[:, None], np.linspace(0.1, 1, 10)
    demand = np.where(rounds < 96, 0.25, 0.6) + 0.15 * np.sin(rounds * 2 * np.pi / 48)
    table = 0.5 + 0.3 * orders - 0.8 * np.minimum(orders, demand)
    game = {"losses": table.clip(0, 1), "delay": 48, "runs": 8}
    guarded, centred = (sim.simulate(np.tri(10), name, **game) for name in ("guarded", "centred"))
    assert guarded.regret.mean < centred.regret.mean / 4


@pytest.mark.parametrize("adversary", ["oblivious", "switching", "memory-1"])
def test_the_guarantee_is_centreds_plus_the_reserve_and_the_allowance_adds_up(adversary):
    prefix = "" if adversary == "oblivious" else "batched-"
    feedback = {"feedback": "counterfactual"} if adversary == "memory-1" else {}
    families = ("bandit", "revealing-action", "loopless-clique")
    for family, (horizon, ratio) in itertools.product(families, [(900, 1.5), (10**4, 1.25)]):
        game = {"horizon": horizon, "adversary": adversary, **feedback}
        guarded, centred = (
            fbtool.learner(fbtool.generate(family, 3), prefix + name, **game)
            for name in ("guarded", "centred")
        )
        assert ratio - 0.05 < guarded.guarantee / centred.guarantee < ratio + 1e-12
        tuning = guarded.tuning
        batch = tuning.get("tau", 1)
        batches = -(-horizon // batch)
        between = {"oblivious": 0, "switching": batches - 1, "memory-1": batches}
        spent = log(3) / tuning["eta"] + tuning["reserve"] + batches * tuning["allowance"]
        assert batch * spent + between[adversary] == pytest.approx(guarded.guarantee)


@pytest.mark.parametrize("family", ["full-information", "revealing-action", "bandit"])
def test_the_guarantee_is_near_the_least_bound_of_any_learner(family):
    for size, (horizon, ratio) in itertools.product(
        (2, 100), [(500, 1.5), (10**4, 1.25), (10**6, 1.25)]
    ):
        analysis = fbtool.analyze(fbtool.generate(family, size), horizon=horizon)
        least = analysis.bounds.best("oblivious", "upper").value
        assert fbtool.learner(analysis, "guarded").guarantee <= (ratio + 1e-12) * least


@pytest.mark.slow
@pytest.mark.parametrize("delay", [0, 20])
@pytest.mark.parametrize("losses", ["alternate", "tailored", "lure", "change:0.3", "hardest"])
@pytest.mark.parametrize("family", ["bandit", "full-information", "revealing-action"])
def test_mean_regret_is_under_the_guarantee_on_hostile_losses(family, losses, delay):
    graph = fbtool.generate(family, 3)
    result = sim.simulate(graph, "guarded", losses=losses, horizon=20_000, runs=16, delay=delay)
    assert result.regret.mean < result.simulations[0].bound < 20_000 / 8


@pytest.mark.slow
@pytest.mark.parametrize("max_pending", [1, 8])
@pytest.mark.parametrize("family", ["bandit", "revealing-action"])
def test_mean_regret_is_under_the_guarantee_when_the_worst_action_is_always_proposed(
    family, max_pending
):
    analysis, losses, regrets = fbtool.analyze(fbtool.generate(family, 3)), [1, 0.6, 0.1], []
    for seed in range(8):
        agent = fbtool.learner(
            analysis, "guarded", horizon=5000, max_pending=max_pending, seed=seed
        )
        waiting, regret = [], 0.0
        for _ in range(5000):
            waiting.append(agent.decide(proposal="0"))
            regret += losses[int(waiting[-1].action)] - min(losses)
            if len(waiting) == max_pending:
                oldest = waiting.pop(0)
                agent.observe({node: losses[int(node)] for node in oldest.sees}, decision=oldest.id)
        regrets.append(regret)
    assert agent.guarantee / 4 < np.mean(regrets) < agent.guarantee + 3 * np.std(regrets) / 8**0.5


@pytest.mark.slow
@pytest.mark.parametrize(("before", "after"), [((0, 1), (1, 0)), ((0.2, 0.8), (0.8, 0.2))])
def test_a_change_of_best_action_rarely_costs_three_times_the_guarantee(before, after):
    means = np.where(np.arange(10**4)[:, None] < 3000, before, after)
    table = 1.0 * (np.random.default_rng(0).random(means.shape) < means)
    result = sim.simulate(np.eye(2), "guarded", losses=table, runs=100)
    (one,) = result.simulations
    assert np.quantile(one.regret.values, 0.95) < 3 * one.bound
