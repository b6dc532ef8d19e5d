"""The guarded learner on made-up problems: Bernoulli means, a change of best action, and speed.

python benchmarks/guarded.py [means] [change] [guarantee] [speed] [--runs 40]

`real_problems.py` measures it on real data.
"""

import argparse
import time
from statistics import geometric_mean

import numpy as np

import fbtool
from fbtool.sim import simulate

HORIZON = 10**4
FAMILIES = ("bandit", "disjoint-cliques", "reserve-prices", "revealing-action", "cycle")
SIZES = (2, 5, 20, 100)


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(*cells):
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def graphs(families=FAMILIES):
    for family in families:
        for size in SIZES:
            if size > 2 or family in ("bandit", "reserve-prices"):
                yield f"{family}:{size}", fbtool.analyze(fbtool.generate(family, size))


def means(runs):
    """One action better by 0.1, and means drawn uniformly from 0.1 to 0.9."""
    learners, rng, rows = ["guarded", "ts-n", "centred"], np.random.default_rng(0), {}
    print_head("graph", "means", *learners)
    for name, analysis in graphs():
        count = analysis.graph.node_count
        one_better = np.where(np.arange(count) == count // 2, 0.4, 0.5)
        for kind, given in (("one better", one_better), ("uniform", rng.uniform(0.1, 0.9, count))):
            result = simulate(analysis, learners, means=given, horizon=HORIZON, runs=runs, jobs=1)
            regrets = {one.learner: one.regret.final.mean for one in result.simulations}
            rows[name, kind] = regrets
            print_row(name, kind, *(f"{regrets[learner]:,.1f}" for learner in learners))
    print()
    for family in ("", *FAMILIES):
        own = [row for (name, _), row in rows.items() if name.startswith(family)]
        to_ts = geometric_mean(row["guarded"] / row["ts-n"] for row in own)
        to_centred = max(row["guarded"] / row["centred"] for row in own)
        print(
            f"- {family or 'All graphs'}: {to_ts:.2f} times ts-n in geometric mean, "
            f"and at most {to_centred:.2f} times centred."
        )


def change(runs):
    """Two arms whose means change at round 3,000. The figures are multiples of the guarantee."""
    print_head("means before", "means after", "learner", "mean", "95th percentile")
    cases = [((0, 1), (1, 0)), ((0.2, 0.8), (0.8, 0.2)), ((0.4, 0.6), (0.6, 0.4))]
    cases += [((0.5, 1), (0.5, 0)), ((0.5, 0.8), (0.5, 0.2))]  # The arm being played is unchanged.
    for before, after in cases:
        chances = np.where(np.arange(HORIZON)[:, None] < 3000, before, after)
        table = 1.0 * (np.random.default_rng(0).random(chances.shape) < chances)
        result = simulate(np.eye(2), ["guarded", "centred"], losses=table, runs=10 * runs, jobs=1)
        for one in result.simulations:
            regrets = np.array(one.regret.values) / one.bound
            figures = regrets.mean(), np.quantile(regrets, 0.95)
            print_row(before, after, one.learner, *(f"{figure:.1f}" for figure in figures))


def guarantee(runs):
    """Its guarantee over the least upper bound that fbtool knows."""
    horizons = (10**2, 10**3, 10**4, 10**6)
    print_head("graph", *(f"T = {horizon:,}" for horizon in horizons))
    for name, analysis in graphs((*FAMILIES, "full-information", "loopless-clique")):
        ratios = []
        for horizon in horizons:
            least = analysis.at(horizon=horizon).bounds.best("oblivious", "upper").value
            ratios.append(fbtool.learner(analysis, "guarded", horizon=horizon).guarantee / least)
        print_row(name, *(f"{ratio:.3f}" for ratio in ratios))


def speed(runs):
    """Nanoseconds of CPU time for a simulated round, at T = 10⁶."""
    print_head("graph", "guarded", "centred")
    sizes = [("revealing-action", 3), ("bandit", 10), ("bandit", 100), ("looped-cycle", 10_000)]
    for family, size in sizes:
        analysis, times = fbtool.analyze(fbtool.generate(family, size)), []
        for learner in ("guarded", "centred"):
            for _ in range(2):  # The first time, it may have to be compiled.
                start = time.process_time()
                simulate(analysis, learner, horizon=10**6, runs=2, jobs=1)
            times.append((time.process_time() - start) * 1e9 / 2e6)
        print_row(f"{family}:{size}", *(f"{each:,.0f}" for each in times))


def main():
    parts = {part.__name__: part for part in (means, change, guarantee, speed)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--runs", type=int, default=40, help="runs of each learner (40)")
    options = parser.parse_args()
    for name in options.parts or parts:
        print(f"\n{parts[name].__doc__}")
        parts[name](options.runs)


if __name__ == "__main__":
    main()
