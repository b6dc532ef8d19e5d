"""`fbtool evaluate` on a long log, as a whole command, and the cost of writing that log.

    python benchmarks/evaluate.py [--rows 1000000] [--runs 3]

Each of 20 actions sees itself and the next few. Every value and chance has all of its digits.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import fbtool
from fbtool.io.decision_log import LogWriter

ACTIONS = 20


def write_files(folder: Path, rows: int, seen: int) -> float:
    """Write graph.txt and log.csv, and return the microseconds that a decision took to log."""
    sees = (np.arange(ACTIONS)[:, None] + np.arange(seen)) % ACTIONS
    names = [f"action{node}" for node in range(ACTIONS)]
    edges = [(names[u], names[v]) for u in range(ACTIONS) for v in sees[u]]
    graph = fbtool.FeedbackGraph.from_edges(edges, names)
    fbtool.write_graph(graph, folder / "graph.txt")
    rng, decisions = np.random.default_rng(0), rows // seen
    nodes = sees[rng.integers(ACTIONS, size=decisions)]
    chances = seen / ACTIONS * (1 - 1e-6 * rng.random(nodes.shape))
    feedback = zip(nodes.tolist(), rng.random(nodes.shape).tolist(), chances.tolist(), strict=True)
    writer, start = LogWriter(folder / "log.csv", graph, rewards=False), time.perf_counter()
    for decision, row in enumerate(feedback):
        writer.append(decision, row[0][0], *row)
    return (time.perf_counter() - start) / decisions * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10**6)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    command = [sys.executable, "-m", "fbtool", "evaluate", "graph.txt", "log.csv", "--json"]
    print("| rows | rows a decision | writing a decision, µs | evaluate, s |\n|--:|--:|--:|--:|")
    for seen in (1, 4):
        with tempfile.TemporaryDirectory() as folder:
            writing, seconds = write_files(Path(folder), options.rows, seen), []
            for _ in range(options.runs):
                start = time.perf_counter()
                output = subprocess.check_output(command, cwd=folder)
                seconds.append(time.perf_counter() - start)
                assert json.loads(output)["decisions"] == options.rows // seen
        print(f"| {options.rows:,} | {seen} | {writing:.1f} | {min(seconds):.2f} |")


if __name__ == "__main__":
    main()
