"""Time the analyzer through the library and the command line, and at a million nodes.

python benchmarks/interfaces.py startup   a 20-node graph against importing its libraries
python benchmarks/interfaces.py width     each step at a usual size and at ten times that
python benchmarks/interfaces.py scale     10⁶ nodes and 10⁷ edges, with a node that sees all
"""

import argparse
import io
import json
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np
from rich.console import Console

import fbtool
from fbtool.render import terminal
from fbtool.render.as_json import analysis_document
from fbtool.render.document import Document
from fbtool.render.documents import as_terminal
from fbtool.structure.classes import classify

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


def sparse_graph(nodes, edges, seed=0):
    """Sources are skewed, as in real networks; every node is seen, and half see themselves."""
    rng = np.random.default_rng(seed)
    targets = np.concatenate((np.arange(nodes), rng.integers(nodes, size=edges - nodes)))
    sources = (nodes * rng.random(edges) ** 4).astype(np.int64)
    loops = np.arange(0, nodes, 2)
    pairs = np.concatenate((np.column_stack((sources, targets)), np.column_stack((loops, loops))))
    return fbtool.FeedbackGraph.from_edges(pairs)


def step_seconds(path):
    analysis = fbtool.analyze(path)

    def render(blocks):
        console = Console(file=io.StringIO(), width=80)
        for part in as_terminal.write(Document(list(blocks))):
            console.print(part, crop=False)

    steps = {
        "read": lambda: fbtool.read_graph(path),
        "classify": lambda: classify(analysis.graph),
        "α": lambda: fbtool.independence_number(analysis.graph),
        "δ": lambda: fbtool.weak_domination_number(analysis.graph),
        "all five numbers": lambda: fbtool.analyze(analysis.graph),
        "bounds": lambda: [bound.status for bound in analysis.at(horizon=10**7).bounds],
        "check a subgraph": lambda: fbtool.check_subgraph(analysis, analysis.beta.witness),
        "20 subgraphs": lambda: list(islice(fbtool.preserving_subgraphs(analysis), 20)),
        "what if": lambda: fbtool.what_if(analysis),
        "summary": lambda: render(terminal.summary(analysis)),
        "verbose": lambda: render(terminal.details(analysis)),
        "JSON": lambda: json.dumps(analysis_document(analysis)),
    }
    timings = {name: min(seconds(step) for _ in range(2)) for name, step in steps.items()}
    return timings | {
        "`fbtool analyze`": command_seconds(COMMAND, "analyze", path),
        "`fbtool subgraphs`": command_seconds(COMMAND, "subgraphs", path),
        "`fbtool report`": command_seconds(
            COMMAND, "report", path, "-o", path.with_suffix(".html")
        ),
    }


def width(folder, sizes=(20, 2_000, 20_000)):
    columns = []
    for size in sizes:
        fbtool.write_graph(sparse_graph(size, 3 * size), folder / "graph.txt")
        columns.append(step_seconds(folder / "graph.txt"))
    print("| step, ms | " + " | ".join(f"K = {size:,}" for size in sizes) + " |")
    print("|---" * (len(sizes) + 1) + "|")
    for step in columns[0]:
        print(
            f"| {step} | " + " | ".join(f"{column[step] * 1e3:,.1f}" for column in columns) + " |"
        )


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
    parts = {"startup": startup, "width": width, "scale": scale}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    with tempfile.TemporaryDirectory() as scratch:
        parts[parser.parse_args().part](Path(scratch))
