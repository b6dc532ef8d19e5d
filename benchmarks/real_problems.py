"""Mean regret on real decision problems, in each problem's own units, as Markdown tables.

python benchmarks/real_problems.py FOLDER... [--runs 100] [--learners NAME...] [--delay D] [--peers]

A folder holds an edge list NAME.txt and a table NAME.csv.gz for each problem, and lists them in
`expected.tsv` with the options that `fbtool simulate` needs. `gather_problems.py` builds two such
folders. Each table is played once a run, in order. The first learner is compared with the others.
"""

import argparse
import csv
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean

import numpy as np

import fbtool
from fbtool.sim import simulate

LEARNERS = ("guarded", "centred", "ts-n", "follow-the-leader")


@dataclass
class Problem:
    name: str
    graph: fbtool.FeedbackGraph
    table: np.ndarray
    """A row for each round, and a column for each action in the graph's order."""
    rewards: bool
    value_range: tuple[float, float]

    @property
    def width(self):
        return self.value_range[1] - self.value_range[0]

    def unit_losses(self):
        scaled = (self.table - self.value_range[0]) / self.width
        return 1 - scaled if self.rewards else scaled


def read_problems(folder):
    with (folder / "expected.tsv").open() as listing:
        rows = list(csv.DictReader(listing, delimiter="\t"))
    for row in rows:
        name, options = row["problem"], row["options"].split()
        graph = fbtool.read_graph(folder / f"{name}.txt").graph
        cells = np.loadtxt(folder / f"{name}.csv.gz", dtype=str, delimiter=",")
        header = cells[0].tolist()
        table = cells[1:, [header.index(label) for label in graph.labels]].astype(float)
        low, high = map(float, options[options.index("--range") + 1].split(","))
        yield Problem(name, graph, table, "--rewards" in options, (low, high))


def learner_regrets(problem, learners, runs, delay):
    result = simulate(
        problem.graph,
        learners,
        losses=problem.table,
        rewards=problem.rewards,
        value_range=problem.value_range,
        runs=runs,
        jobs=1,
        **({"delay": delay} if delay else {}),
    )
    return {one.label: one.regret.final for one in result.simulations}


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def rounded(number, digits):
    return f"{float(f'{round(number, 6):.{digits}g}'):,.12g}"


def with_error(estimate):
    error = "" if estimate.stderr is None else f" ± {rounded(estimate.stderr, 2)}"
    return rounded(estimate.mean, 3) + error


def print_ratio(regrets, subject, others):
    """Compare `subject` with whichever of `others` has the least mean regret on each problem.

    A learner can beat every fixed action when the data drift. Its regret is then negative and a
    ratio means nothing, so such problems are left out and named.
    """
    ratios, left_out = [], []
    for problem, row in regrets.items():
        own, best = row[subject].mean, min(row[other].mean for other in others)
        if own > 0 and best > 0:
            ratios.append(own / best)
        else:
            left_out.append(f"{problem} ({own:,.1f} against {best:,.1f})")
    rival = others[0] if len(others) == 1 else f"the best of {', '.join(others)}"
    ratio = f"{geometric_mean(ratios):.3f}" if ratios else "undefined"
    note = f" Left out, as a regret is not positive: {', '.join(left_out)}." if left_out else ""
    print(f"- {subject} / {rival}: {ratio} in geometric mean, over {len(ratios)} problems.{note}")


def report(folder, options):
    peers = {}
    if options.peers:
        from real_peers import PEERS, peer_regret

        peers = PEERS
    print(f"\n### {folder.name}\n")
    columns = [*options.learners, *peers]
    print_row("problem", "rounds", "actions", *columns)
    print_row("---", *["--:"] * (len(columns) + 2))
    regrets = {}
    for problem in read_problems(folder):
        row = learner_regrets(problem, options.learners, options.runs, options.delay)
        row |= {name: peer_regret(peer, problem, options.peer_runs) for name, peer in peers.items()}
        regrets[problem.name] = row
        size = (f"{count:,}" for count in problem.table.shape)
        print_row(problem.name, *size, *map(with_error, row.values()))

    print()
    subject, *others = list(row)[: len(options.learners)]
    rivals = [others, ["centred"] if "centred" in others else [], list(peers)]
    for group in dict.fromkeys(tuple(group) for group in rivals if group):
        print_ratio(regrets, subject, group)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--runs", type=int, default=100, help="runs of each learner (100)")
    parser.add_argument("--learners", nargs="+", default=list(LEARNERS), metavar="NAME")
    parser.add_argument("--delay", type=int, default=0, help="rounds by which feedback is late")
    parser.add_argument("--peers", action="store_true", help="also river and Vowpal Wabbit")
    parser.add_argument("--peer-runs", type=int, default=5, help="runs of each peer (5)")
    options = parser.parse_args()
    if options.peers and options.delay:
        parser.error("the peers are played without a delay, so give --peers or --delay, not both")

    method = f"Mean regret ± standard error. fbtool {fbtool.__version__}: {options.runs} runs"
    if options.delay:
        method += f", with feedback {options.delay} rounds late"
    if options.peers:
        libraries = " and ".join(f"{name} {version(name)}" for name in ("river", "vowpalwabbit"))
        method += f". {libraries}: {options.peer_runs} runs"
    print(f"{method}.")
    for folder in options.folders:
        report(folder, options)


if __name__ == "__main__":
    main()
