"""river's bandit policies and Vowpal Wabbit, as `real_problems.py --peers` plays them.

Each peer gets losses scaled to [0, 1], and no context. It is told every loss that the graph shows,
if its interface can take a loss for an action that it did not play. No setting was tuned.

Vowpal Wabbit has an experimental `--graph_feedback` reduction, which solves a constrained
optimisation problem in every round. That is too slow for these tables, so its usual exploration
is used instead.
"""

import random
from functools import partial
from statistics import mean, stdev

import numpy as np
import vowpalwabbit
from river import bandit

from fbtool.sim import Estimate


class RiverPolicy:
    """A policy that keeps statistics for each arm, so that any arm's reward can update it."""

    def __init__(self, make_policy, sees, seed):
        self.policy, self.arms = make_policy(seed=seed), list(range(len(sees)))

    def act(self):
        return self.policy.pull(self.arms)

    def observe(self, action, losses):
        for arm, loss in losses.items():
            self.policy.update(arm, 1 - loss)


class RiverThompson(RiverPolicy):
    """Its Beta distributions take only 0 or 1, so a loss becomes the toss of a biased coin."""

    def __init__(self, sees, seed):
        super().__init__(bandit.ThompsonSampling, sees, seed)
        self.coin = random.Random(f"coin {seed}")

    def observe(self, action, losses):
        tosses = {arm: self.coin.random() < loss for arm, loss in losses.items()}
        super().observe(action, tosses)


class RiverExp3(RiverPolicy):
    """It divides a reward by the chance of playing the arm, so it can use only that arm's own."""

    def observe(self, action, losses):
        if action in losses:
            self.policy.update(action, 1 - losses[action])


class VowpalWabbit:
    """Each loss that is seen becomes one logged example, with the chance that it was seen."""

    def __init__(self, arguments, sees, seed):
        self.workspace = vowpalwabbit.Workspace(f"--cb_explore_adf {arguments} --quiet")
        self.sees, self.random = sees, random.Random(seed)
        self.lines = [f"| action{action}" for action in range(len(sees))]

    def act(self):
        self.chances = self.workspace.predict(self.lines)
        return self.random.choices(range(len(self.lines)), self.chances)[0]

    def observe(self, action, losses):
        chances_to_see = np.minimum(self.chances @ self.sees, 1)
        for seen, loss in losses.items():
            example = self.lines.copy()
            example[seen] = f"0:{loss}:{chances_to_see[seen]} {example[seen]}"
            self.workspace.learn(example)


PEERS = {
    "river Exp3": partial(RiverExp3, partial(bandit.Exp3, gamma=0.1)),
    "river UCB": partial(RiverPolicy, partial(bandit.UCB, delta=1)),
    "river Thompson": RiverThompson,
    "river ε-greedy": partial(RiverPolicy, partial(bandit.EpsilonGreedy, epsilon=0.1)),
    "VW ε-greedy": partial(VowpalWabbit, ""),
    "VW SquareCB": partial(VowpalWabbit, "--squarecb"),
}


def peer_regret(make_peer, problem, runs):
    """The regret against the best single action, in the problem's units."""
    losses = problem.unit_losses()
    sees = np.zeros((problem.graph.node_count,) * 2)
    sees[problem.graph.edge_arrays()] = 1
    shown = [np.flatnonzero(row).tolist() for row in sees]
    regrets = []
    for seed in range(runs):
        peer, total = make_peer(sees, seed), 0.0
        for row in losses.tolist():
            action = peer.act()
            total += row[action]
            peer.observe(action, {seen: row[seen] for seen in shown[action]})
        regrets.append(float(total - losses.sum(axis=0).min()) * problem.width)
    return Estimate(mean(regrets), stdev(regrets) / runs**0.5 if runs > 1 else None)
