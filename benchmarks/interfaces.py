"""Time `fbtool analyze` on a small graph, and at a million nodes.

python benchmarks/interfaces.py startup   a 20-node graph against importing its libraries
python benchmarks/interfaces.py scale     10⁶ nodes and 10⁷ edges, with a node that sees all
"""

import argparse
import json
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import fbtool

COMMAND = str(Path(sys.executable).with_name("fbtool"))


def seconds(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def command_seconds(*command):
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True))


def startup(folder, repeats=9):
    print(
        "| graph | `fbtool analyze` | importing numpy, sympy, networkx | ratio |\n|---|---|---|---|"
    )
    for family in ("random", "looped-random", "cycle"):
        path = folder / f"{family}.txt"
        fbtool.write_graph(fbtool.generate(family, 20), path)
        pairs = [
            (
                command_seconds(COMMAND, "analyze", path),
                command_seconds(sys.executable, "-c", "import numpy, sympy, networkx"),
            )
            for _ in range(repeats)
        ]
        ours, imports = map(statistics.median, zip(*pairs, strict=True))
        print(f"| {family} | {ours:.3f} s | {imports:.3f} s | {ours / imports:.2f} |")


def write_huge_graph(path, nodes=10**6, edges=10**7):
    pairs = np.random.default_rng(0).integers(nodes, size=(edges, 2))
    pairs[:nodes] = np.column_stack((np.zeros(nodes, dtype=int), np.arange(nodes)))
    fbtool.write_graph(fbtool.FeedbackGraph.from_edges(pairs), path)


def scale(folder):
    path = folder / "huge.txt"
    # In a process of its own, since a child's peak memory starts at its parent's.
    writer = multiprocessing.get_context("spawn").Process(target=write_huge_graph, args=(path,))
    writer.start()
    writer.join()
    print("| options | seconds | peak memory | class | α | δ | γ | β |\n" + "|---" * 8 + "|")
    for options in ([], ["--self-loops"]):
        with (folder / "out.json").open("wb") as output:
            start = time.perf_counter()
            child = subprocess.Popen([COMMAND, "analyze", path, "--json", *options], stdout=output)
            _, status, usage = os.wait4(child.pid, 0)
            elapsed = time.perf_counter() - start
        if status:
            sys.exit("fbtool analyze failed")
        found = json.loads((folder / "out.json").read_text())
        ends = (
            f"[{found[n]['lower']:,}, {found[n]['upper']:,}]"
            for n in ("alpha", "delta", "gamma", "beta")
        )
        cells = [" ".join(options) or "none", f"{elapsed:.1f}", f"{usage.ru_maxrss / 2**20:.2f} GB"]
        print("| " + " | ".join([*cells, found["class"], *ends]) + " |")


if __name__ == "__main__":
    parts = {"startup": startup, "scale": scale}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    with tempfile.TemporaryDirectory() as scratch:
        parts[parser.parse_args().part](Path(scratch))
