"""How far apart the best bounds are: upper over lower, for each column.

    python benchmarks/sharpness.py [--graphs 200] [--worst 3]

It covers the examples, and seeded random observable graphs: 3 to 10 nodes, edge probability 0.15,
0.3 or 0.6, half with every self-loop and half with each at a chance of 40%. Losses are in [0, 1],
c = 1, m = 2, and an upper bound counts as at most T. It measures no time.
"""

import argparse
import math
import statistics
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

import fbtool
from fbtool.bounds.setting import Column
from fbtool.examples import example_paths

HORIZONS = (10**5, 10**6, 10**8)
FAMILIES = (("bandit", 5), ("bandit", 100), ("cycle", 10), ("cycle", 100))


class Ratio(NamedTuple):
    value: float
    horizon: int
    analysis: fbtool.Analysis


def random_analyses(count: int, seed: int = 0) -> Iterator[fbtool.Analysis]:
    rng = np.random.default_rng(seed)
    for place in range(count):
        size, chance = rng.integers(3, 11), (0.15, 0.3, 0.6)[place % 3]
        while True:
            edges = rng.random((size, size)) < chance
            np.fill_diagonal(edges, rng.random(size) < (0.4 if place % 2 else 1))
            if edges.any(axis=0).all():
                break
        yield fbtool.analyze(edges)


def ends(analysis: fbtool.Analysis, column: Column) -> tuple[float, float]:
    lower, upper = (analysis.bounds.best(column, side) for side in ("lower", "upper"))
    assert lower and upper and lower.comparable_value and upper.comparable_value
    return lower.comparable_value, min(upper.comparable_value, analysis.setting.horizon)


def print_examples() -> None:
    graphs = {path.stem: fbtool.read_graph(path).graph for path in example_paths()}
    graphs |= {f"{kind} {size}": fbtool.generate(kind, size) for kind, size in FAMILIES}
    print("| T = 10⁶ |", " | ".join(column.words for column in Column), "|")
    print("|---" * (len(Column) + 1) + "|")
    for name, graph in graphs.items():
        analysis = fbtool.analyze(graph)
        if analysis.graph_class.is_learnable:
            pairs = (ends(analysis, column) for column in Column)
            cells = (
                f"{math.floor(low):,} to {math.ceil(high):,} ({high / low:.1f})"
                for low, high in pairs
            )
            print(f"| {name} |", " | ".join(cells), "|")


def print_random(count: int, worst: int) -> None:
    ratios: dict[Column, list[Ratio]] = {column: [] for column in Column}
    for analysis in random_analyses(count):
        for horizon in HORIZONS:
            at_horizon = analysis.at(horizon)
            for column, found in ratios.items():
                low, high = ends(at_horizon, column)
                found.append(Ratio(high / low, horizon, analysis))
    print(f"\n| {count} random graphs | geometric mean | strongly observable | weakly | worst |")
    print("|---" * 5 + "|")
    for column, found in ratios.items():
        strong = [ratio for ratio in found if ratio.analysis.graph_class.is_strong]
        weak = [ratio for ratio in found if ratio.analysis.graph_class.is_weak]
        means = (statistics.geometric_mean(r.value for r in part) for part in (found, strong, weak))
        cells = (*means, max(ratio.value for ratio in found))
        print(f"| {column.words} |", " | ".join(f"{cell:.2f}" for cell in cells), "|")
    for column, found in ratios.items():
        print(f"\nWorst graphs, {column.words}:")
        by_graph = {ratio.analysis: ratio for ratio in sorted(found, key=lambda r: r.value)}
        for value, horizon, one in sorted(by_graph.values(), key=lambda r: -r.value)[:worst]:
            edges = " ".join(f"{source}>{target}" for source, target in one.graph.edges())
            print(f"  {value:.2f} at T = {horizon:.0e}, {one.graph_class}: {edges}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graphs", type=int, default=200)
    parser.add_argument("--worst", type=int, default=3)
    options = parser.parse_args()
    print_examples()
    print_random(options.graphs, options.worst)
