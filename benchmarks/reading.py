"""Reading an edge list into a graph: fbtool against networkx.read_edgelist.

    python benchmarks/reading.py [--edges 100000 1000000 10000000] [--runs 3]

Files are random, with ten edges a node. Each reading runs in a process of its own, after the
imports. Time is the best of the runs; memory is how far the reading raises the process's peak.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from fbtool.io import read_graph

SPELLINGS = {"integers": "{}", "names": "user_{}"}


def write_edges(path: Path, edge_count: int, spelling: str) -> None:
    labels = [spelling.format(node) for node in range(max(edge_count // 10, 10))]
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        for start in range(0, edge_count, 100_000):
            edges = rng.integers(len(labels), size=(min(100_000, edge_count - start), 2))
            file.writelines(f"{labels[u]} {labels[v]}\n" for u, v in edges.tolist())


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def measure(reader: str, path: Path) -> tuple[float, float, tuple[int, int]]:
    """Seconds, megabytes, and the graph's nodes and edges."""
    import networkx as nx

    floor, start = peak_megabytes(), time.perf_counter()
    if reader == "fbtool":
        graph = read_graph(path).graph
    else:
        graph = nx.read_edgelist(path, create_using=nx.DiGraph, data=False)
    seconds, megabytes = time.perf_counter() - start, peak_megabytes() - floor
    if reader == "fbtool":
        return seconds, megabytes, (graph.node_count, graph.edge_count)
    return seconds, megabytes, (len(graph), graph.number_of_edges())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, nargs="+", default=[10**5, 10**6, 10**7])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--networkx-up-to", type=int, default=10**6, metavar="EDGES")
    options = parser.parse_args()
    print("| labels | edges | fbtool, s | fbtool, MB | networkx, s | networkx, MB | speed-up |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    fresh = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with fresh, tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "edges.txt"

        def best(reader: str) -> tuple[float, float, tuple[int, int]]:
            return min(fresh.submit(measure, reader, path).result() for _ in range(options.runs))

        for kind, spelling in SPELLINGS.items():
            for edge_count in options.edges:
                # In a process of its own, because a child starts from its parent's peak memory.
                fresh.submit(write_edges, path, edge_count, spelling).result()
                seconds, megabytes, size = best("fbtool")
                peer = " | |"
                if edge_count <= options.networkx_up_to:
                    peer_seconds, peer_megabytes, peer_size = best("networkx")
                    if size != peer_size:
                        sys.exit(f"the readers disagree: {size} against {peer_size}")
                    peer = (
                        f"{peer_seconds:.3f} | {peer_megabytes:.0f} | {peer_seconds / seconds:.1f}"
                    )
                print(f"| {kind} | {edge_count:,} | {seconds:.3f} | {megabytes:.0f} | {peer} |")


if __name__ == "__main__":
    main()
