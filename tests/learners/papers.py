"""The baselines as their papers state them, with no shortcut.

Each is a generator, called as `name(matrix, horizon, **parameters)` with the adjacency matrix, and
has the learner's own defaults. It yields a round's distribution, and receives the action played and
{node: loss} for the nodes that it sees. The stochastic ones work in rewards, as their papers do.
"""

import itertools
import math

import numpy as np

STATIONARY = ("ucb-n", "ucb-maxn", "ts-n", "ts-maxn", "epsilon-greedy-lp", "follow-the-leader")
"""The learners that are made for stationary losses, and so have no worst-case guarantee."""


def softmax(exponents):
    weights = np.exp(exponents - exponents.max())
    return weights / weights.sum()


def exp3(matrix, horizon, anytime=0):
    count = len(matrix)
    estimates = np.zeros(count)
    for t in itertools.count(1):
        eta = math.sqrt(math.log(count) / count * (1 / t if anytime else 2 / horizon))
        p = softmax(-eta * estimates)
        action, seen = yield p
        estimates[action] += seen[action] / p[action]


def exp3_set(matrix, horizon, mas):
    count = len(matrix)
    w, eta = np.ones(count), math.sqrt(2 * math.log(count) / (mas * horizon))
    while True:
        p = w / w.sum()
        _, seen = yield p
        for i, loss in seen.items():
            w[i] *= math.exp(-eta * loss / p[matrix[:, i]].sum())


def exp3_ix(matrix, horizon):
    count = len(matrix)
    estimates, total = np.zeros(count), 0.0
    while True:
        eta = gamma = math.sqrt(math.log(count) / (count + total))
        p = softmax(-eta * estimates)
        _, seen = yield p
        o = p @ matrix
        total += (p / (o + gamma)).sum()
        for i, loss in seen.items():
            estimates[i] += loss / (o[i] + gamma)


def normalised(weights_at, estimates):
    """The weights at the x below min L where they sum to 1, by bisection."""
    low, high = 1e-12, 1e12
    for _ in range(60):
        middle = math.sqrt(low * high)
        weights = weights_at(estimates - estimates.min() + middle)
        low, high = (middle, high) if weights.sum() > 1 else (low, middle)
    return weights


def tsallis_inf(matrix, horizon, plain=0):
    estimates = np.zeros(len(matrix))
    for t in itertools.count(1):
        eta = (2 if plain else 4) / math.sqrt(t)
        p = normalised(lambda gap, eta=eta: 4 / (eta * gap) ** 2, estimates)
        action, seen = yield p
        base = (p >= eta**2) * (0.0 if plain else 0.5)
        estimates += base
        estimates[action] += (seen[action] - base[action]) / p[action]


def q_ftrl(matrix, horizon, mas):
    count = len(matrix)
    ratio = math.log(count / mas)
    q = (1 + ratio / (math.sqrt(ratio**2 + 4) + 2)) / 2
    eta = math.sqrt(2 * q * count ** (1 - q) / (horizon * (1 - q) * mas**q))
    estimates = np.zeros(count)
    while True:
        p = normalised(lambda gap: (eta * (1 - q) * gap / q) ** (-1 / (1 - q)), estimates)
        _, seen = yield p
        for i, loss in seen.items():
            estimates[i] += loss / p[matrix[:, i]].sum()


class Rewards:
    def __init__(self, count):
        self.counts, self.sums = np.zeros(count), np.zeros(count)

    def add(self, seen):
        for i, loss in seen.items():
            self.counts[i] += 1
            self.sums[i] += 1 - loss

    @property
    def means(self):
        return self.sums / np.maximum(self.counts, 1)

    def best_neighbour(self, matrix, node):
        return np.where(matrix[:, node], self.means, -1).argmax()


def ucb(matrix, horizon, maxn=False):
    rewards = Rewards(len(matrix))
    for t in itertools.count(1):
        pairs = zip(rewards.means, rewards.counts, strict=True)
        action = np.argmax([x + math.sqrt(2 * math.log(t) / n) if n else np.inf for x, n in pairs])
        action = rewards.best_neighbour(matrix, action) if maxn else action
        rewards.add((yield np.eye(len(matrix))[action])[1])


def epsilon_greedy_lp(matrix, horizon, z, c=5, d=0.2):
    rewards = Rewards(len(matrix))
    for t in itertools.count(1):
        epsilon = min(1, c * z.sum() / (d**2 * t))
        greedy = np.eye(len(matrix))[rewards.means.argmax()]
        rewards.add((yield epsilon * z / z.sum() + (1 - epsilon) * greedy)[1])


def follow_the_leader(matrix, horizon, dominating, g=0.02, passes=10):
    rewards, one = Rewards(len(matrix)), np.eye(len(matrix))
    opening = list(dominating) * passes
    for t in itertools.count():
        leader = rewards.means.argmax()
        if matrix[leader].all():
            p = one[leader]
        elif t < len(opening):
            p = one[opening[t]]
        else:
            p = (1 - g) * one[leader] + g * one[list(dominating)].mean(axis=0)
        rewards.add((yield p)[1])


def fixed(p):
    while True:
        yield np.array(p)


def thompson(matrix, rng, maxn=False):
    """It yields an action and receives only the losses, like the learners of `sim.reference`."""
    rewards, (successes, failures) = Rewards(len(matrix)), np.zeros((2, len(matrix)))
    while True:
        action = rng.beta(1 + successes, 1 + failures).argmax()
        seen = yield rewards.best_neighbour(matrix, action) if maxn else action
        rewards.add(seen)
        for i, loss in seen.items():
            (successes if rng.random() < 1 - loss else failures)[i] += 1


EXACT = {
    "exp3": exp3,
    "exp3-set": exp3_set,
    "exp3-ix": exp3_ix,
    "tsallis-inf": tsallis_inf,
    "q-ftrl": q_ftrl,
    "ucb-n": ucb,
    "ucb-maxn": lambda matrix, horizon: ucb(matrix, horizon, maxn=True),
    "epsilon-greedy-lp": epsilon_greedy_lp,
    "follow-the-leader": follow_the_leader,
    "uniform": lambda matrix, horizon: fixed(np.full(len(matrix), 1 / len(matrix))),
    "constant": lambda matrix, horizon, action: fixed(np.eye(len(matrix))[action]),
}
