"""The learners and adversaries as their definitions state them: round by round, with no shortcut.

A learner is a generator. It yields an action, and receives {node: loss} for the nodes it sees.
Rounds count from 1, and `losses[t - 1, i]` is the oblivious loss of i in round t.
"""

import math

import numpy as np


def draw(weights, rng):
    sums = np.cumsum(weights)
    return int(np.searchsorted(sums, rng.random() * sums[-1], side="right"))


def oblivious(losses, cost=0.0):
    """Equation (2)."""

    def f(actions):
        switched = len(actions) > 1 and actions[-1] != actions[-2]
        return losses[len(actions) - 1, actions[-1]] + cost * switched

    return f


def theorem_3(losses):
    """Equation (3)."""

    def f(actions):
        t = len(actions)
        return 0.0 if t == 1 else losses[t - 2, actions[-2]] + (actions[-2] != actions[-1])

    return f


def with_memory(losses, m):
    def f(actions):
        t = len(actions)
        delayed = losses[t - m - 1, actions[-m - 1]] if t > m else 0.0
        return delayed + (len(set(actions[-m - 1 :])) > 1)

    return f


def play(learner, matrix, f, horizon, feedback="counterfactual"):
    """The actions, what was seen, and the regret after each round."""
    actions, sights, regrets = [], [], []
    paid, totals, seen = 0.0, np.zeros(len(matrix)), None
    for t in range(1, horizon + 1):
        action = learner.send(seen)
        steady = [f([i] * t) for i in range(len(matrix))]
        seen = {
            int(i): f([*actions, i]) if feedback == "one-step" else steady[i]
            for i in np.flatnonzero(matrix[action])
        }
        actions.append(action)
        sights.append(seen)
        paid += f(actions)
        totals += steady
        regrets.append(paid - totals.min())
    return actions, sights, regrets


def switches(actions):
    return int(np.count_nonzero(np.diff(actions)))


def scripted(actions):
    for action in actions:
        _ = yield action


def exp3g(matrix, rng, eta, g, explore):
    """Algorithm 3."""
    count = len(matrix)
    q, u = np.full(count, 1 / count), np.bincount(explore, minlength=count) / len(explore)
    while True:
        p = (1 - g) * q + g * u
        seen = yield draw(p, rng)
        estimates = np.zeros(count)
        for i, loss in seen.items():
            estimates[i] = loss / p[matrix[:, i]].sum()
        q = q * np.exp(-eta * estimates)
        q /= q.sum()


def batched(inner, horizon, tau):
    """Algorithm 1. The rounds after the last whole batch hold one action."""
    action = next(inner)
    for _ in range(horizon // tau):
        sights = []
        for _ in range(tau):
            sights.append((yield action))
        action = inner.send({i: sum(seen[i] for seen in sights) / tau for i in sights[0]})
    yield from scripted([action] * tau)


def base(y):
    return np.log(y / -np.expm1(-y)) / y


def centred_estimates(matrix, q, p, seen, eta, centre=0.5, split=None):
    chances = p @ matrix
    b = 2 * centre * base(2 * centre * eta / chances)
    heavy = [h for h in range(len(q)) if not matrix[h, h] and q[h] > 2 / 3]
    if split and heavy:
        b = base(eta / (split * chances))
        b[heavy] = 1 - base(eta / ((1 - split) * chances[heavy]))
    return np.array(
        [b[i] + (seen[i] - b[i]) / chances[i] if i in seen else b[i] for i in range(len(q))]
    )


def centred(matrix, rng, eta, g=0.0, u=0.0):
    q = np.full(len(matrix), 1 / len(matrix))
    while True:
        p = (1 - g) * q + g * np.asarray(u)
        seen = yield draw(p, rng)
        q = q * np.exp(-eta * centred_estimates(matrix, q, p, seen, eta))
        q /= q.sum()


def per_node_rates(matrix, rng, eta, g, u, found):
    a, rates, totals = found.offsets, eta * found.rates, np.zeros(len(matrix))
    e = (1 + a) * np.log(1 + a) - a * np.log(a) - 1
    while True:
        low, high = -totals.max(), -totals.min() + 9 / rates.min()
        low -= 1 / rates.min()
        for _ in range(20):
            middle = (low + high) / 2
            q = np.maximum(np.exp(np.minimum(e - rates * (totals + middle), 9)) - a, 0)
            low, high = (middle, high) if q.sum() > 1 else (low, middle)
        p = (1 - g) * q / q.sum() + g * np.asarray(u)
        seen = yield draw(p, rng)
        chances = p @ matrix
        y = rates / chances
        estimates = np.log(y / -np.expm1(-y)) / y
        for i, loss in seen.items():
            estimates[i] += (loss - estimates[i]) / chances[i]
        totals += estimates


def robust_divisors(matrix, q, p, seen, eta, split=None):
    def D(r, i, mirrored=False):
        P = p @ matrix[:, i]
        h = math.sqrt(4 * P**2 + r**2) - 2 * P
        if i not in seen:
            return math.exp(-h / 2)
        loss = 1 - seen[i] if mirrored else seen[i]
        return math.exp(-h / 2) * (1 + (r * (loss - 1 / 2) + h / 2) / P)

    k, nodes = q.argmax(), range(len(q))
    if not split or matrix[k, k] or q[k] <= 2 / 3:
        return np.array([D(eta, i) for i in nodes])
    H = D(eta / (1 - split), k, mirrored=True)
    return np.array([1 if i == k else D(eta / split, i) ** split * H ** (1 - split) for i in nodes])


def robust(matrix, rng, eta, g=0.0, u=0.0, split=None):
    q = np.full(len(matrix), 1 / len(matrix))
    while True:
        p = (1 - g) * q + g * np.asarray(u)
        seen = yield draw(p, rng)
        q = q / robust_divisors(matrix, q, p, seen, eta, split)
        q /= q.sum()


def on_own_loss(inner, tau, m):
    action = next(inner)
    while True:
        own = []
        for _ in range(tau):
            own.append((yield action)[action])
        action = inner.send({action: np.mean(own[m:])})


def dominating_probes(matrix, rng, eta, tau, dominating, horizon):
    totals = np.zeros(len(matrix))
    for _ in range(horizon // tau):
        held, offset, readings = draw(np.exp(-eta * totals), rng), rng.integers(tau), {}
        probes = {(offset + place) % tau: node for place, node in enumerate(dominating)}
        for step in range(tau):
            seen = yield probes.get(step, held)
            if step in probes:
                readings[probes[step]] = seen
        for i in range(len(matrix)):
            totals[i] += next(readings[node][i] for node in dominating if matrix[node, i])
    yield from scripted([draw(np.exp(-eta * totals), rng)] * tau)


def lazy_forecaster(count, rng, eta, epsilon, revealer=None):
    """Algorithm 4, or with a revealing action Algorithm 2."""
    weights, queried, action = np.ones(count), True, None
    while True:
        choice = draw(weights, rng) if queried else action
        queried = rng.random() < epsilon
        action = revealer if queried and revealer is not None else choice
        seen = yield action
        if queried:
            weights = weights * np.exp([-eta * seen[i] / epsilon for i in range(count)])


def hedge(count, rng, eta):
    totals = np.zeros(count)
    while True:
        seen = yield draw(np.exp(-eta * totals), rng)
        totals += [seen[i] for i in range(count)]


def dartboard(count, rng, eta):
    totals, action = np.zeros(count), draw(np.ones(count), rng)
    while True:
        seen = yield action
        totals += [seen[i] for i in range(count)]
        if rng.random() >= math.exp(-eta * seen[action]):
            action = draw(np.exp(-eta * totals), rng)


def coupled_hedge(count, rng, eta):
    old = np.ones(count) / count
    action = draw(old, rng)
    while True:
        seen = yield action
        new = old * np.exp([-eta * seen[i] for i in range(count)])
        new /= new.sum()
        if rng.random() >= new[action] / old[action]:
            action = draw(np.maximum(new - old, 0), rng)
        old = new


def sticky_probes(matrix, rng, eta, tau, dominating, horizon):
    totals, held = np.zeros(len(matrix)), rng.integers(len(matrix))
    for _ in range(horizon // tau):
        offset, readings = rng.integers(tau), {}
        probes = {(offset + place) % tau: node for place, node in enumerate(dominating)}
        for step in range(tau):
            readings[probes.get(step)] = yield probes.get(step, held)
        losses = [
            next(readings[j][i] for j in dominating if matrix[j, i]) for i in range(len(matrix))
        ]
        totals += losses
        if rng.random() >= math.exp(-eta * losses[held]):
            held = draw(np.exp(-eta * totals), rng)
    yield from scripted([held] * tau)


def wrapped_probes(matrix, rng, eta, tau, m, horizon):
    count, totals = len(matrix), np.zeros(len(matrix))
    for _ in range(horizon // tau):
        held, cycle = draw(np.exp(-eta * totals), rng), []
        for i in np.roll(range(count), -held):
            cycle += [(i, None)] * m + [(i if matrix[i, i] else matrix[:, i].argmax(), i)]
        cycle += [(held, None)] * (tau - m - len(cycle))
        offset = rng.integers(len(cycle))
        cycle = cycle[offset:] + cycle[:offset]
        yield from scripted([action for action, _ in cycle[-m:]])
        for action, read in cycle:
            seen = yield action
            if read is not None:
                totals[read] += seen[read]
    yield from scripted([draw(np.exp(-eta * totals), rng)] * tau)


def lazy_leader(count, rng, epsilon):
    totals, offset = np.zeros(count), rng.random(count) / epsilon
    while True:
        grid_point = offset + np.ceil((totals - offset) * epsilon) / epsilon
        seen = yield int(grid_point.argmin())
        totals += [seen[i] for i in range(count)]


def lazy_exploration(matrix, rng, eta, kappa, dominating):
    totals, held = np.zeros(len(matrix)), draw(np.ones(len(matrix)), rng)
    while True:
        if rng.random() >= kappa:
            yield held
            continue
        seen = yield dominating[rng.integers(len(dominating))]
        estimates = np.zeros(len(matrix))
        for i, loss in seen.items():
            estimates[i] = loss * len(dominating) / (kappa * matrix[dominating, i].sum())
        totals += estimates
        if rng.random() >= math.exp(-eta * estimates[held]):
            held = draw(np.exp(-eta * totals), rng)


def comparison_probing(rng, epsilon, chain):
    """The chain's first action probes against the same learner on the rest of the chain."""
    first, *rest = chain
    while not rest:
        yield first
    inner = comparison_probing(rng, epsilon, rest)
    other = next(inner)
    while True:
        if rng.random() >= epsilon:
            other = inner.send((yield other))
            continue
        difference = 0.0
        while True:
            seen = yield first
            difference += seen[first] - seen[other]
            other = inner.send(seen)
            if difference >= 0:
                break


def probing_hedge(matrix, rng, eta, tau, m, horizon):
    count, totals = len(matrix), np.zeros(len(matrix))
    for _ in range(horizon // tau):
        held = draw(np.exp(-eta * totals), rng)
        offset = rng.integers(tau - count * (m + 1) + 1)
        yield from scripted([held] * offset)
        for i in range(count):
            yield from scripted([i] * m)
            seen = yield i if matrix[i, i] else int(np.flatnonzero(matrix[:, i])[0])
            totals[i] += seen[i]
        yield from scripted([held] * (tau - offset - count * (m + 1)))
    yield from scripted([draw(np.exp(-eta * totals), rng)] * tau)


def random_walk(horizon, noise, sign):
    """Algorithm 5, from T standard normal draws. A row a round, a column for each of two arms."""
    sigma = 1 / (9 * math.log2(horizon))
    epsilon = 2 ** (1 / 3) * horizon ** (-1 / 3) * sigma
    walk = [0.0]
    for t in range(1, horizon + 1):
        delta = max(i for i in range(64) if t % 2**i == 0)
        walk.append(walk[t - 2**delta] + sigma * noise[t - 1])
    return np.clip(np.array(walk[1:])[:, None] + 0.5 + [0, sign * epsilon], 0, 1)
