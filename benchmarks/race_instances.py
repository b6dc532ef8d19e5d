"""The graphs of the race: the files of a data folder, and seeded families."""

import csv
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np

import fbtool
from fbtool.sparse import Ints

Edges = tuple[int, Ints]
"""The number of nodes, and an array with a row (source, target) an edge."""

GROUPS = ("real", "dense", "pace", "sparse", "symmetric")


@dataclass(frozen=True)
class Instance:
    name: str
    group: str
    build: Callable[[], Edges]
    problems: tuple[str, ...] = ("alpha", "delta")
    held_out: bool = False
    """No solver was tuned on a held-out instance."""
    expected: dict[str, int] = field(default_factory=dict)


def from_folder(folder: Path) -> Iterator[Instance]:
    """Each file that `expected.tsv` lists. DIMACS graphs come twice, the second as complements."""
    with (folder / "expected.tsv").open(newline="") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    for row in rows:
        path = folder / row["file"]
        known = {key: int(row[key]) for key in ("alpha", "delta", "looped_gamma") if row[key]}
        if row["complement_alpha"]:
            yield Instance(path.name, "dense", partial(_read, path), problems=(), expected=known)
            known = {"alpha": int(row["complement_alpha"])}
            name = f"{path.name.removesuffix('.clq.gz')} complement"
            yield Instance(name, "dense", partial(_complement, path), expected=known)
        else:
            yield Instance(path.name, path.parent.name, partial(_read, path), expected=known)


def families() -> Iterator[Instance]:
    both, alpha, delta = ("alpha", "delta"), ("alpha",), ("delta",)
    for held_out, group, problems, family, arguments in [
        (False, "dense", both, random_digraph, (10, 0.3, 1)),
        (False, "dense", both, random_digraph, (30, 0.3, 1)),
        (False, "dense", both, random_digraph, (100, 0.1, 1)),
        (False, "dense", both, random_digraph, (100, 0.3, 1)),
        (False, "dense", both, random_digraph, (150, 0.1, 1)),
        (False, "dense", both, random_digraph, (300, 0.5, 1)),
        (False, "sparse", both, random_digraph, (200, 0.02, 1)),
        (False, "sparse", both, random_digraph, (10_000, 1.3e-4, 1)),
        (False, "sparse", both, random_digraph, (1_000_000, 1e-6, 1)),
        (False, "sparse", both, grid, (20,)),
        (False, "sparse", both, geometric, (300, 8, 1)),
        (False, "sparse", both, power_law, (1_000, 3, 1)),
        (False, "sparse", both, power_law, (10_000, 2, 1)),
        (False, "symmetric", both, hypercube, (7,)),
        (False, "symmetric", both, hypercube, (8,)),
        (False, "symmetric", both, queens, (8,)),
        (False, "symmetric", both, queens, (10,)),
        (True, "dense", both, random_digraph, (60, 0.2, 101)),
        (True, "dense", both, random_digraph, (90, 0.15, 102)),
        (True, "dense", both, random_digraph, (130, 0.08, 103)),
        (True, "dense", both, random_digraph, (200, 0.6, 104)),
        (True, "dense", delta, tournament, (150, 105)),
        (True, "sparse", both, random_digraph, (170, 0.025, 106)),
        (True, "sparse", both, geometric, (500, 5, 107)),
        (True, "sparse", alpha, geometric, (5_000, 9, 108)),
        (True, "sparse", both, power_law, (30_000, 2, 109)),
        (True, "sparse", both, small_world, (200, 110)),
        (True, "sparse", both, cubic, (140, 111)),
        (True, "sparse", both, honeycomb, (9,)),
        (True, "symmetric", both, torus, (9,)),
        (True, "symmetric", both, knights, (10,)),
        (True, "symmetric", both, kneser, (9, 3)),
    ]:
        name = f"{family.__name__}({', '.join(map(str, arguments))})"
        yield Instance(name, group, partial(family, *arguments), problems, held_out)


def random_digraph(size: int, probability: float, seed: int) -> Edges:
    """Without self-loops, so that every node that is seen counts towards δ."""
    return _loopless(fbtool.generate("random", size, probability=probability, seed=seed))


def tournament(size: int, seed: int) -> Edges:
    return _loopless(fbtool.generate("tournament", size, seed=seed))


def grid(side: int) -> Edges:
    return _undirected(nx.grid_2d_graph(side, side))


def torus(side: int) -> Edges:
    return _undirected(nx.grid_2d_graph(side, side, periodic=True))


def honeycomb(side: int) -> Edges:
    return _undirected(nx.hexagonal_lattice_graph(side, side))


def geometric(size: int, mean_degree: float, seed: int) -> Edges:
    x, y = np.random.default_rng(seed).random((2, size))
    near = np.hypot(x[:, None] - x, y[:, None] - y) ** 2 < mean_degree / np.pi / size
    return _from_matrix(near)


def power_law(size: int, links: int, seed: int) -> Edges:
    return _undirected(nx.barabasi_albert_graph(size, links, seed))


def small_world(size: int, seed: int) -> Edges:
    return _undirected(nx.watts_strogatz_graph(size, 4, 0.1, seed))


def cubic(size: int, seed: int) -> Edges:
    return _undirected(nx.random_regular_graph(3, size, seed))


def hypercube(dimension: int) -> Edges:
    return _undirected(nx.hypercube_graph(dimension))


def kneser(items: int, chosen: int) -> Edges:
    return _undirected(nx.kneser_graph(items, chosen))


def queens(side: int) -> Edges:
    across, down = _board_distances(side)
    return _from_matrix((across == 0) | (down == 0) | (across == down))


def knights(side: int) -> Edges:
    across, down = _board_distances(side)
    return _from_matrix(across * down == 2)


def _board_distances(side: int) -> list[Ints]:
    return [abs(axis[:, None] - axis) for axis in np.divmod(np.arange(side * side), side)]


def _from_matrix(matrix: np.ndarray) -> Edges:
    np.fill_diagonal(matrix, False)
    return len(matrix), np.argwhere(matrix)


def _undirected(graph: nx.Graph) -> Edges:
    return _edges_of(fbtool.FeedbackGraph.from_networkx(graph))


def _edges_of(graph: fbtool.FeedbackGraph) -> Edges:
    return graph.node_count, np.column_stack(graph.edge_arrays()).astype(np.int64)


def _loopless(graph: fbtool.FeedbackGraph) -> Edges:
    size, edges = _edges_of(graph)
    return size, edges[edges[:, 0] != edges[:, 1]]


def _read(path: Path) -> Edges:
    return _edges_of(fbtool.read_graph(path).graph)


def _complement(path: Path) -> Edges:
    return _from_matrix(~fbtool.read_graph(path).graph.sees.to_dense())
