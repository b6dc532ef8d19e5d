"""`evaluate`: its estimates, the coverage and width of its intervals, and what it shows."""

import json
import math
import re
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import fbtool
from fbtool.cli.main import cli
from fbtool.evaluation.intervals import BETS, SHARES
from fbtool.render.documents import as_markdown
from fbtool.render.evaluation import evaluation_blocks

GRAPHS = [
    np.eye(3),
    np.tril(np.ones((3, 3))),
    np.array([[1, 1, 1], [0, 0, 0], [0, 0, 0]]),
    1 - np.eye(3),
]
HEADER = "decision,action,node,loss,chance\n"


def adaptive_log(seed, rounds):
    """A log of exponential weights, and each action's mean loss in the table that it faced.

    By seed, it varies the graph, how small chances get, how losses move, and what is dropped.
    """
    rng = np.random.default_rng(seed)
    sees = GRAPHS[seed % len(GRAPHS)]
    rate, floor = rng.choice([0.02, 0.2, 2]), rng.choice([1e-9, 1e-3, 0.1])
    kind, drops = rng.choice(["tied", "steady", "swapping", "hiding"]), rng.choice([0, 0.2])
    means = np.full(3, 0.5) if kind == "tied" else rng.random(3)
    totals, estimates, lines = np.zeros(3), np.zeros(3), [HEADER]
    for t, draws in enumerate(rng.random((rounds, 5))):
        weights = np.exp(-rate * (estimates - estimates.min()))
        played = (1 - floor) * weights / weights.sum() + floor / 3
        chances = played @ sees
        if kind == "swapping" and t == rounds // 3:
            means = 1 - means
        # The hiding adversary makes an action perfect for as long as it is unlikely to be seen.
        losses = 1.0 * (draws[:3] < means) * (chances > 0.05 if kind == "hiding" else 1)
        totals += losses
        action = int((played.cumsum()[:2] < draws[3]).sum())
        nodes = np.flatnonzero(sees[action])
        if draws[4] < drops and losses[nodes].any():  # Only bad news is lost.
            lines.append(f"{t},{action},{action},,\n")
            continue
        estimates[nodes] += losses[nodes] / chances[nodes]
        rows = [f"{t},{action},{node},{losses[node]},{chances[node]}\n" for node in nodes]
        lines += rows or [f"{t},{action},,,\n"]
    return sees, "".join(lines).encode(), totals / rounds


@pytest.mark.parametrize(
    ("logs", "rounds"), [(100, 300), pytest.param(1000, 2000, marks=pytest.mark.slow)]
)
def test_intervals_and_verdicts_hold_on_adaptive_logs(logs, rounds):
    covered, sound, decisive, normal = [], [], [], []
    for seed in range(logs):
        sees, log, truth = adaptive_log(seed, rounds)
        result = fbtool.evaluate(sees, BytesIO(log))
        values = [result.actions[label] for label in "012"]
        covered.append([v.low <= mean <= v.high for v, mean in zip(values, truth, strict=True)])
        worse = [not value.may_be_best for value in values]
        sound.append((truth[worse] > truth[int(result.leader)]).all())
        decisive.append(any(worse))
        rows = re.findall(rb"(?m)^\d+,\d,1,([^,]+),(.+)$", log)
        terms = np.pad([float(x) / float(chance) for x, chance in rows], (0, rounds - len(rows)))
        normal.append(abs(terms.mean() - truth[1]) <= 1.96 * terms.std() / math.sqrt(rounds))
    assert np.mean(covered, axis=0).min() >= 0.95 and np.mean(sound) >= 0.95
    assert np.mean(decisive) > 0.1
    assert np.mean(normal) < 0.8, "these logs should defeat the textbook interval"


def test_intervals_and_verdicts_hold_while_the_slow_answers_are_pending():
    # A click is reported at once, and its absence only after 500 more decisions.
    rng, means = np.random.default_rng(0), np.array([0.2, 0.3])
    actions, ids = rng.integers(2, size=1000), np.arange(1000)
    clicks = rng.random(1000) < means[actions]
    columns = {"decision": ids, "action": actions, "node": actions, "reward": 1 * clicks}
    log = pd.DataFrame(columns).assign(chance=0.5)[clicks | (ids < 500)]
    result = fbtool.evaluate(np.eye(2), log)
    assert all(result.actions[str(a)].low < means[a] < result.actions[str(a)].high for a in (0, 1))
    assert "still pending" in result.notes[0] and result.decisions == len(log)
    # Here the better action is the slow one, and the log has none of its later answers.
    log = pd.DataFrame(columns).assign(chance=0.5, reward=0.7 + 0.2 * actions)
    assert "1" in fbtool.evaluate(np.eye(2), log[(actions == 0) | (ids < 100)]).may_be_best


def test_steady_intervals_hold_for_a_greedy_policy_and_are_narrower():
    covered, narrower = [], []
    for seed in range(200):
        losses = np.random.default_rng(seed).random((200, 2)) < 0.5
        totals, counts, lines = np.zeros(2), np.zeros(2), ["action,loss,chance\n"]
        for row in losses:
            action = (totals / (counts + 1)).argmin()
            totals[action], counts[action] = totals[action] + row[action], counts[action] + 1
            lines.append(f"{action},{row[action]:d},1\n")
        value = fbtool.evaluate(np.eye(2), BytesIO("".join(lines).encode())).actions["0"]
        covered.append(value.steady_low <= 0.5 <= value.steady_high)
        narrower.append(value.high - value.low - (value.steady_high - value.steady_low))
    assert np.mean(covered) >= 0.95 and min(narrower) >= 0 and np.median(narrower) > 0


def test_estimates_and_bounds_follow_their_definitions():
    sees, log, _ = adaptive_log(1, 400)
    frame = pd.read_csv(BytesIO(log))
    answered = 400 - frame.query("node.notna() and loss.isna()").decision.nunique()
    for label, value in fbtool.evaluate(sees, frame).actions.items():
        rows = frame[frame.node == int(label)].dropna()
        assert value.seen == len(rows)
        assert value.plain == pytest.approx((rows.loss / rows.chance).sum() / answered)
        weighted = np.average(rows.loss, weights=1 / rows.chance)
        assert value.mean == pytest.approx(np.clip(weighted, value.low, value.high))
        # At each end of the interval, the best bet has multiplied its share of the stake by 40.
        for end, values in ((value.low, rows.loss), (1 - value.high, 1 - rows.loss)):
            terms = np.append(values / rows.chance.clip(1 / 400), np.zeros(400 - len(rows)))
            wealth = np.prod((1 + np.outer(BETS, terms)) / (1 + BETS[:, None] * end), axis=1)
            assert max(SHARES * wealth) == pytest.approx(40)
        for end, values in ((value.steady_low, rows.loss), (1 - value.steady_high, 1 - rows.loss)):
            wealth = np.prod((1 + np.outer(BETS, values)) / (1 + BETS[:, None] * end), axis=1)
            assert max(SHARES * wealth) == pytest.approx(40)
    assert SHARES.sum() == pytest.approx(1)


def uniform_bandit_log(count, rounds):
    """Each action is seen exactly as often as expected."""
    actions, losses = np.arange(rounds) % count, np.random.default_rng(0).random(rounds)
    return pd.DataFrame({"action": actions, "loss": losses, "chance": 1 / count})


@pytest.mark.parametrize(("count", "rounds"), [(2, 500), (10, 30_000)])
def test_an_interval_is_under_twice_as_wide_as_the_normal_one(count, rounds):
    value = fbtool.evaluate(np.eye(count), uniform_bandit_log(count, rounds)).actions["0"]
    assert value.high - value.low < 2 * (2 * 1.96 * math.sqrt((count / 3 - 1 / 4) / rounds))


@pytest.mark.parametrize("chance", [1e-5, 5e-324])
def test_one_tiny_chance_hardly_moves_an_interval(chance):
    log = uniform_bandit_log(2, 5000)
    log.loc[0] = [0, 1, chance]
    value = fbtool.evaluate(np.eye(2), log).actions["0"]
    assert 0.45 < value.low < 0.5 < value.mean <= value.high < 0.55
    assert 20 < value.plain < math.inf


def test_shared_noise_does_not_hide_a_small_difference():
    noise = np.random.default_rng(0).random(2000) * 0.9
    rows = [f"{t},0,0,{x},1\n{t},0,1,{x + 0.01},1\n" for t, x in enumerate(noise)]
    result = fbtool.evaluate([[1, 1, 0]] * 3, BytesIO((HEADER + "".join(rows)).encode()))
    assert result.actions["0"].high > result.actions["1"].low
    assert result.may_be_best == ("0", "2")
    unseen = result.actions["2"]
    assert (unseen.mean, unseen.plain, unseen.low, unseen.high) == (None, None, 0, 1)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["centred", "exp3g", "exp3-set", "ucb-n"])
def test_intervals_cover_on_the_logs_of_agents(name, tmp_path):
    covered = []
    for seed in range(250):
        sees, path = GRAPHS[seed % 2], tmp_path / f"{seed}.csv"
        rng = np.random.default_rng(seed)
        means = np.repeat(rng.random((2, 3)), 250, axis=0)
        agent = fbtool.learner(sees, name, horizon=500, seed=seed, log=path)
        for losses in 1.0 * (rng.random(means.shape) < means):
            decision = agent.decide()
            agent.observe({label: losses[int(label)] for label in decision.sees})
        values = map(fbtool.evaluate(sees, path).actions.get, "012")
        covered.append([v.low <= x <= v.high for v, x in zip(values, means.mean(0), strict=True)])
    assert np.mean(covered, axis=0).min() >= 0.95


def test_rewards_in_other_units_mirror_losses():
    log = uniform_bandit_log(2, 300)
    losses = fbtool.evaluate(np.eye(2), log).actions["1"]
    log["reward"] = 300 - 360 * log.pop("loss")
    rewards = fbtool.evaluate(np.eye(2), log, value_range=(-60, 300)).actions["1"]
    expected = 300 - 360 * np.array([losses.mean, losses.high, losses.low])
    assert [rewards.mean, rewards.low, rewards.high] == pytest.approx(expected)


@pytest.mark.parametrize("chance", [0.1, 5e-324])
def test_chances_that_cannot_be_true_are_reported(chance):
    result = fbtool.evaluate(np.eye(2), uniform_bandit_log(2, 1000).assign(chance=chance))
    assert "more often than its chances allow" in result.notes[0]
    assert len(result.may_be_best) == 2


def test_a_long_table_keeps_its_leader_and_shows_itself():
    log = pd.DataFrame({"action": [*range(40)] + [40] * 500, "loss": [0] * 40 + [0.5] * 500})
    result = fbtool.evaluate(np.eye(41), log.assign(chance=1))
    text = as_markdown.write(evaluation_blocks(result))
    assert "| 40 | 0.500 |" in text and "11 more actions" in text
    assert "<img" in result._repr_html_() and len(result.to_records()) == 41


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g.txt").write_text("[b]a [b]a\nb b\n")
    text = "action,reward,propensity\n" + "[b]a,90,0.5\nb,20,0.5\n" * 100
    (tmp_path / "log.csv").write_text(text)

    def run(words):
        return CliRunner().invoke(cli, words.split())

    assert "The best action is [b]a" in run("evaluate g.txt log.csv --range 0,100").stdout
    document = json.loads(run("evaluate g.txt log.csv --range 0,100 --json").stdout)
    value = document["actions"]["b"]
    assert document["decisions"] == 200 and value["low"] < 20 < value["high"]
    assert value["mean"] == pytest.approx(20)
    assert "--range" in run("evaluate g.txt log.csv").stderr
    assert "cannot write log.csv" in run("evaluate g.txt log.csv --csv log.csv").stderr
    assert "fbtool evaluate" in run("simulate g.txt --losses log.csv").stderr
    (tmp_path / "log.csv").write_text(text + "b,1,0\n")
    (line,) = run("evaluate g.txt log.csv --range 0,100").stderr.splitlines()
    assert "line 202" in line and "chance of 0" in line
