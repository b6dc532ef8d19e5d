"""How far apart the best bounds are: upper over lower, for each column.

    python benchmarks/sharpness.py [DATA] [--graphs 200] [--worst 3]

It covers the examples, and seeded random observable graphs: 3 to 10 nodes, edge probability 0.15,
0.3 or 0.6, half with every self-loop and half with each at a chance of 40%. Then come families of
30 to 1,000 nodes with every self-loop. With DATA, the directed networks in DATA/real follow, with
self-loops added. Losses are in [0, 1], c = 1, m = 2, and an upper bound counts as at most T. It
measures no time, but a number that the solvers leave as an interval can depend on the machine.
"""

import argparse
import math
import statistics
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

import fbtool
from fbtool.bounds.setting import Column
from fbtool.examples import example_paths
from fbtool.solvers.acyclic import two_way_entries

HORIZONS = (10**5, 10**6, 10**8)
FAMILIES = (("bandit", 5), ("bandit", 100), ("cycle", 10), ("cycle", 100))

SIZES = (30, 100, 300, 1000)
REACH = 10
MOST_REAL_NODES = 20_000


def places_below(size: int) -> np.ndarray:
    return np.arange(size)[:, None] - np.arange(size)


def grid_order(size: int) -> np.ndarray:
    """The squarest grid of that size. A point sees those with no greater coordinate."""
    rows = max(side for side in range(1, math.isqrt(size) + 1) if size % side == 0)
    points = np.indices((rows, size // rows)).reshape(2, -1).T
    return (points[:, None] >= points).all(axis=2)


STRUCTURED = {
    "chain": lambda size: places_below(size) >= 0,
    "window": lambda size: (places_below(size) >= 0) & (places_below(size) <= REACH),
    "grid order": grid_order,
    "tournament": lambda size: fbtool.generate("tournament", size),
    "band": lambda size: abs(places_below(size)) <= REACH,
    "cliques": lambda size: fbtool.generate("disjoint-cliques", size, cliques=size // REACH),
}
RANDOM = {
    "random, p = 0.3": lambda size: fbtool.generate("looped-random", size),
    "random, 5 edges a node": lambda size: fbtool.generate(
        "looped-random", size, probability=5 / size
    ),
}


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


def column_ratios(analysis: fbtool.Analysis) -> list[float]:
    return [high / low for low, high in (ends(analysis, column) for column in Column)]


def print_row(name: str, cells: Iterable[float]) -> None:
    print(f"| {name} |", " | ".join(f"{cell:.2f}" for cell in cells), "|", flush=True)


def print_means(name: str, rows: list[list[float]]) -> None:
    print_row(f"{name}: geometric mean", map(statistics.geometric_mean, zip(*rows, strict=True)))
    print_row(f"{name}: worst", map(max, zip(*rows, strict=True)))


def print_large(data: Path | None) -> None:
    """A family's row has its oblivious ratio at each size, and its means in the other columns."""
    others = [column.words for column in list(Column)[1:]]
    print("\n| T = 10⁶ |", " | ".join([*(f"K = {size:,}" for size in SIZES), *others]), "|")
    print("|---" * (len(SIZES) + len(Column)) + "|")
    groups: dict[str, list[list[float]]] = {"structured": [], "random": []}
    for families, found in zip((STRUCTURED, RANDOM), groups.values(), strict=True):
        for name, make in families.items():
            rows = [column_ratios(fbtool.analyze(make(size))) for size in SIZES]
            oblivious, *columns = zip(*rows, strict=True)
            print_row(name, (*oblivious, *map(statistics.geometric_mean, columns)))
            found += rows
    print("\n| T = 10⁶ |", " | ".join(column.words for column in Column), "|")
    print("|---" * (len(Column) + 1) + "|")
    for path in sorted((data / "real").iterdir()) if data else ():
        graph = fbtool.read_graph(path).graph
        if graph.node_count <= MOST_REAL_NODES and not two_way_entries(graph.sees).all():
            row = column_ratios(fbtool.analyze(graph.with_self_loops()))
            print_row(f"{path.name}, K = {graph.node_count:,}", row)
            groups.setdefault("real", []).append(row)
    for name, rows in groups.items():
        print_means(name, rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--graphs", type=int, default=200)
    parser.add_argument("--worst", type=int, default=3)
    options = parser.parse_args()
    print_examples()
    print_random(options.graphs, options.worst)
    print_large(options.data)
