"""A process for each solver, which is warmed up before the clock starts and ended at a cap."""

import multiprocessing
import os
import sys
import time
from dataclasses import dataclass
from multiprocessing.connection import Connection

import race_instances
from fbtool.kernels import finish_compiling
from race_instances import Edges
from race_solvers import PEER_MODULES, PEERS, with_fbtool

FBTOOL = "fbtool"

_REPEATS = 3
_SHORT_SECONDS = 0.1
_CAP_SLACK_SECONDS = 0.02
_OVERRUN_SECONDS = 120


@dataclass(frozen=True)
class Run:
    solver: str
    seconds: float
    lower: int | None = None
    upper: int | None = None

    @property
    def proved(self) -> bool:
        return self.lower is not None and self.lower == self.upper


class Runner:
    def __init__(self) -> None:
        # Forking from a server that has done the imports makes a restart cheap.
        self._context = multiprocessing.get_context("forkserver")
        self._context.set_forkserver_preload(["race_runner", *PEER_MODULES])
        self._workers: dict[str, tuple[multiprocessing.process.BaseProcess, Connection]] = {}

    def run(self, solver: str, problem: str, graph: Edges, limit: float) -> Run:
        """The fastest of a few runs if they are short, or else one run."""
        runs = [self._run_once(solver, problem, graph, limit)]
        while len(runs) < _REPEATS and runs[-1].proved and runs[-1].seconds < _SHORT_SECONDS:
            runs.append(self._run_once(solver, problem, graph, limit))
        return min(runs, key=lambda run: (not run.proved, run.seconds))

    def close(self) -> None:
        for solver in list(self._workers):
            self._end(solver)

    def _run_once(self, solver: str, problem: str, graph: Edges, limit: float) -> Run:
        if solver not in self._workers:
            near, far = self._context.Pipe()
            process = self._context.Process(target=_serve, args=(solver, far), daemon=True)
            process.start()
            far.close()
            self._workers[solver] = process, near
        pipe = self._workers[solver][1]
        pipe.send((problem, graph, limit))
        pipe.recv()  # The clock starts.
        if pipe.poll(limit + (_OVERRUN_SECONDS if solver == FBTOOL else _CAP_SLACK_SECONDS)):
            try:
                return Run(solver, *pipe.recv())
            except EOFError:
                if solver == FBTOOL:
                    raise
                print(f"{solver} crashed; it counts as capped.", file=sys.stderr)
        self._end(solver)
        return Run(solver, limit)

    def _end(self, solver: str) -> None:
        process, pipe = self._workers.pop(solver)
        process.kill()
        process.join()
        pipe.close()


def _serve(solver: str, pipe: Connection) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # KaMIS prints.
    warmed = set()
    while True:
        problem, graph, limit = pipe.recv()
        if problem not in warmed:
            warmed.add(problem)
            _warm_up(solver, problem)
        pipe.send(None)
        began = time.perf_counter()
        interval = _solve(solver, problem, graph, limit)
        pipe.send((time.perf_counter() - began, *interval))


def _warm_up(solver: str, problem: str) -> None:
    for _ in range(2):  # Code that the first pass orders is loaded by the second.
        for sample in _warm_up_graphs(solver):
            _solve(solver, problem, sample, 0.7)
        finish_compiling()


def _solve(solver: str, problem: str, graph: Edges, limit: float) -> tuple[int | None, int | None]:
    if solver == FBTOOL:
        return with_fbtool(problem, *graph, limit)
    value = PEERS[problem][solver](problem, *graph)
    return value, value


def _warm_up_graphs(solver: str) -> list[Edges]:
    """For fbtool, graphs of enough kinds to load all its compiled code, and HiGHS."""
    graphs = [race_instances.random_digraph(14, 0.2, 0)]
    if solver == FBTOOL:
        graphs += [
            race_instances.geometric(3_000, 3, 0),
            race_instances.geometric(1_500, 12, 0),
            race_instances.grid(12),
            race_instances.random_digraph(120, 0.3, 0),
            race_instances.random_digraph(200, 0.1, 0),
            race_instances.random_digraph(3_000, 0.002, 0),
            race_instances.random_digraph(30_000, 5e-5, 0),
        ]
    return graphs
