"""Uncertain edges: the time to analyse a large graph, that of a round, and the bounds' ratio.

    python benchmarks/uncertain.py [analysis] [rounds] [ratio]

With no argument it runs all three.
"""

import sys
import time
import timeit

import numpy as np

import fbtool
from fbtool.render.as_json import analysis_document
from fbtool.sim import simulate

TIME_LIMIT = 10
LEVELS = [0.05, 0.3, 1]


def sparse_graph(rng, size, degree, looped_share, draw):
    looped = np.flatnonzero(rng.random(size) < looped_share)
    targets = np.repeat(np.arange(size), degree)
    sources = (targets + rng.integers(1, size, len(targets))) % size
    sure = fbtool.FeedbackGraph(np.arange(size), np.r_[sources, looped], np.r_[targets, looped])
    return fbtool.FeedbackGraph(np.arange(size), *sure.edge_arrays(), draw(sure.edge_count))


def analysis():
    print(f"Seconds for `analyze` with every bound, at a time limit of {TIME_LIMIT}")
    rng = np.random.default_rng(0)
    fbtool.analyze(sparse_graph(rng, 2000, 9, 0.5, rng.random), time_limit=2)  # It compiles.
    graphs = {
        "three probabilities": sparse_graph(rng, 10**5, 9, 1, lambda n: rng.choice(LEVELS, n)),
        "uniform probabilities, half looped": sparse_graph(rng, 10**5, 10, 0.5, rng.random),
        "complete": fbtool.FeedbackGraph.from_matrix(rng.random((1000, 1000))),
    }
    for name, graph in graphs.items():
        began = time.perf_counter()
        analysis_document(fbtool.analyze(graph, time_limit=TIME_LIMIT))
        print(f"  {time.perf_counter() - began:5.1f}  {name}: {graph}")


def round_time(graph, learner, horizon):
    found = fbtool.analyze(graph, time_limit=1)

    def play():
        simulate(found, learner, horizon=horizon, runs=2, jobs=1)

    play()
    return min(timeit.repeat(play, timer=time.process_time, number=1, repeat=2)) / horizon / 2


def rounds():
    print("Nanoseconds of CPU a round: with every edge sure, with uncertain edges, and the ratio")
    rng = np.random.default_rng(0)
    graphs = {
        "5 loops": (fbtool.FeedbackGraph.from_matrix(np.eye(5) / 4), 2_000_000),
        "complete, 20": (fbtool.FeedbackGraph.from_matrix(np.maximum(np.eye(20), 0.3)), 500_000),
        "sparse, 200": (sparse_graph(rng, 200, 3, 1, lambda n: rng.choice(LEVELS, n)), 500_000),
    }
    for name, (graph, horizon) in graphs.items():
        for learner in ("centred", "guarded"):
            both = graph.without_probabilities(), graph
            sure, uncertain = (1e9 * round_time(one, learner, horizon) for one in both)
            print(f"  {sure:7.0f} {uncertain:7.0f} {uncertain / sure:5.2f}  {learner}, {name}")


def ratio():
    print("Oblivious upper over lower bound at T = 1e6, on 100 observable graphs of 3 to 10 nodes:")
    print("the geometric mean with probabilities, and for the same edges if they are sure")
    for name, loop, edge in (
        ("half of all edges", 0.5, 0.5),
        ("every loop", 1, 0.5),
        ("all", 1, 1),
    ):
        rng, ratios = np.random.default_rng(0), []
        while len(ratios) < 100:
            size = rng.integers(3, 11)
            present = rng.random((size, size)) < np.where(np.eye(size), loop, edge)
            matrix = present * rng.choice(LEVELS, (size, size))
            if present.any(axis=0).all():
                tables = (fbtool.analyze(one).bounds for one in (matrix, present))
                ends = [
                    [it.best("oblivious", s).value for s in ("upper", "lower")] for it in tables
                ]
                ratios.append([upper / lower for upper, lower in ends])
        print("  {:5.2f} {:5.2f} ".format(*np.exp(np.log(ratios).mean(axis=0))), name)


if __name__ == "__main__":
    for part in (analysis, rounds, ratio):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
