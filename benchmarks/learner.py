"""A round of `fbtool.learner` beside river's `bandit.Exp3`, and its cost as the problem grows.

python benchmarks/learner.py
"""

import random
import subprocess
import sys
import tempfile
import time
from collections import deque
from pathlib import Path

import numpy as np

import fbtool
from fbtool.kernels import finish_compiling

ROUNDS, REPEATS = 20_000, 5
LEARNERS = ("guarded", "centred")

FIRST_ROUND = """
import sys, time
began = time.perf_counter()
import fbtool
agent = fbtool.learner(fbtool.generate("bandit", 20))
agent.observe({agent.act(): 0.5})
print(f"{time.perf_counter() - began:.2f} s, numba loaded: {'numba' in sys.modules}")
"""


def coin_table(count, rounds):
    """Bernoulli losses with means from 0.2 to 0.8, a dict for each round."""
    draw = random.Random(0).random
    means = {str(arm): 0.2 + 0.6 * draw() for arm in range(count)}
    return [{arm: float(draw() < mean) for arm, mean in means.items()} for _ in range(rounds)]


def ours(analysis, table, name):
    agent = fbtool.learner(analysis, name, seed=0)
    began = time.process_time()
    for losses in table:
        action = agent.act()
        agent.observe({action: losses[action]})
    return time.process_time() - began


def rivers(analysis, table):
    from river import bandit

    policy, arms = bandit.Exp3(gamma=0.01, seed=0), list(analysis.graph.labels)
    began = time.process_time()
    for losses in table:
        arm = policy.pull(arms)
        policy.update(arm, 1 - losses[arm])
    return time.process_time() - began


def against_river():
    print("| K | guarded, µs | centred, µs | river, µs | river / guarded | river / centred |")
    print("|--:|--:|--:|--:|--:|--:|")
    for count in (5, 20, 100, 1000):
        analysis = fbtool.analyze(fbtool.generate("bandit", count))
        table = coin_table(count, ROUNDS if count < 1000 else ROUNDS // 10)
        for name in LEARNERS:  # So that the timed rounds are all machine code.
            ours(analysis, table, name)
            finish_compiling()
        times = [
            [*(ours(analysis, table, name) for name in LEARNERS), rivers(analysis, table)]
            for _ in range(REPEATS)
        ]
        *own, other = np.median(times, axis=0) / len(table) * 1e6
        cells = [*own, other, *(other / one for one in own)]
        print(f"| {count} |", " | ".join(f"{cell:.1f}" for cell in cells), "|", flush=True)


def overlapping(agent, sights, rounds, proposal=None):
    """Microseconds a round, with as many decisions pending as the agent allows."""
    waiting, began = deque(), time.process_time()
    for _ in range(rounds):
        waiting.append(agent.decide(proposal))
        if len(waiting) == agent.max_pending:
            oldest = waiting.popleft()
            agent.observe(sights[oldest.action], oldest.id)
    return (time.process_time() - began) / rounds * 1e6


def as_the_problem_grows():
    rng = np.random.default_rng(0)
    print("\n| graph | options | guarded, µs | centred, µs |\n|---|---|--:|--:|")
    for count in (20, 10_000):
        sources, targets = np.arange(count).repeat(5), rng.integers(count, size=5 * count)
        graph = fbtool.FeedbackGraph([*map(str, range(count))], sources, targets).with_self_loops()
        analysis, means = fbtool.analyze(graph, time_limit=2), rng.random(count)
        sights = {
            str(action): {str(node): float(means[node]) for node in graph.sees.row(action)}
            for action in range(count)
        }
        with tempfile.TemporaryDirectory() as folder:
            for option in ("max_pending=1", "max_pending=200", "max_pending=10000", "log"):
                times = []
                for name in LEARNERS:
                    key, _, value = option.partition("=")
                    given = {key: int(value) if value else Path(folder, f"{name}.csv")}
                    agent = fbtool.learner(analysis, name, seed=0, **given)
                    times.append(overlapping(agent, sights, 50_000 if value else 5000))
                print(f"| {graph} | {option} | {times[0]:.1f} | {times[1]:.1f} |", flush=True)
        with_proposal = overlapping(fbtool.learner(analysis, seed=0), sights, 2000, "0")
        print(f"| {graph} | a proposal | {with_proposal:.1f} | |")


if __name__ == "__main__":
    against_river()
    as_the_problem_grows()
    first = subprocess.check_output([sys.executable, "-c", FIRST_ROUND], text=True)
    print("\nFrom a new process to the end of the first round:", first)
