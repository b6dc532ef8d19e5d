"""What the loop costs a plug-in learner, and what more cores give it.

    python benchmarks/plugins.py [--scale 0.1]

The first table is `simulate`'s time a round on one core for a learner that does next to nothing,
best of three. The second times whole commands, from their start, for Exp3-SET in NumPy.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import functools
import subprocess
import sys
import time
import timeit

import numpy as np

import fbtool
from fbtool.concurrency import usable_cores
from fbtool.io import edge_list_text
from fbtool.sim import simulate

ACTIONS = 10
GRAPHS = ("bandit", "looped-random", "full-information")


class TakesTurns:
    def __init__(self, game, rng):
        self.action = 0

    def act(self):
        self.action = (self.action + 1) % ACTIONS
        return self.action

    def observe(self, losses):
        pass


class Exp3Set:
    def __init__(self, game, rng):
        self.rng, self.sees = rng, game.graph.sees.to_dense().astype(float)
        self.rate = np.sqrt(np.log(game.actions) / (game.actions * game.horizon))
        self.totals = np.zeros(game.actions)

    def act(self):
        weights = np.exp(self.rate * (self.totals.min() - self.totals))
        self.chances = weights / weights.sum()
        return self.chances.cumsum()[:-1].searchsorted(self.rng.random())

    def observe(self, losses):
        chance_seen = self.chances @ self.sees
        for action, loss in losses.items():
            self.totals[action] += loss / chance_seen[action]


def cost_of_the_loop(rounds):
    games = {
        "gap": {},
        "change": {"losses": "change:0.1"},
        "mrw": {"losses": "mrw"},
        "a table": {"losses": np.random.default_rng(0).random((rounds, ACTIONS))},
        "switching": {"adversary": "switching"},
        "memory-1, one-step": {"adversary": "memory-1", "feedback": "one-step"},
        "bounded-memory": {"adversary": "bounded-memory"},
    }
    analyses = [fbtool.analyze(fbtool.generate(family, ACTIONS)) for family in GRAPHS]
    print(f"| µs a round, K = {ACTIONS} | {' | '.join(GRAPHS)} |\n|---|---|---|---|")
    for name, game in games.items():
        cells = []
        for analysis in analyses:
            work = functools.partial(
                simulate, analysis, TakesTurns, horizon=rounds, runs=1, jobs=1, **game
            )
            work()  # Compiles, or loads the cache.
            cells.append(f"{min(timeit.repeat(work, number=1, repeat=3)) / rounds * 1e6:.1f}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def gain_from_cores(rounds):
    graph = "".join(edge_list_text(fbtool.generate("looped-random", ACTIONS), "")).encode()
    command = [sys.executable, "-m", "fbtool", "simulate", "-", "--json", "-T", str(rounds)]
    command += ["--learner", f"{__file__}:Exp3Set"]
    print(f"\n| cores, for 16 runs of {rounds:,} rounds | seconds | speed-up |\n|---|---|---|")
    outputs, times = set(), []
    for cores in sorted({1, 2, min(usable_cores(), 16)}):
        began = time.perf_counter()
        outputs.add(subprocess.check_output([*command, "--jobs", str(cores)], input=graph))
        times.append(time.perf_counter() - began)
        print(f"| {cores} | {times[-1]:.1f} | {times[0] / times[-1]:.2f} |", flush=True)
    if len(outputs) > 1:
        sys.exit("the number of cores changed the result")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the rounds")
    scale = parser.parse_args().scale
    cost_of_the_loop(max(round(200_000 * scale), 60_000))
    gain_from_cores(round(150_000 * scale))
