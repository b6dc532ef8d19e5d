"""Plug-ins in the compiled loop and in worker processes play exactly as they do interpreted."""

import os
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import fbtool
from fbtool import FbtoolError, sim
from fbtool.budget import Budget
from fbtool.sim.execution import workers
from fbtool.sim.execution.jobs import play_job

GRAPH = fbtool.analyze(fbtool.generate("looped-random", 6))
TABLE = np.random.default_rng(0).random((900, 6))
slow = partial(pytest.param, marks=pytest.mark.slow)


def first_job(learner, monkeypatch, **game):
    jobs = []
    with monkeypatch.context() as patch:
        patch.setattr(workers.LocalWorkers, "_put", lambda _, place, job, __: jobs.append(job))
        sim.simulate(GRAPH, learner, horizon=900, budget=Budget(0), **game)
    return jobs[0]


@pytest.mark.parametrize(
    "game",
    [
        {"losses": "change:0.2", "adversary": "switching"},
        {"adversary": "memory-1", "feedback": "one-step"},
        {"adversary": "bounded-memory"},
        slow({"losses": "mrw"}),  # Each kind of losses is compiled apart.
        slow({"losses": TABLE}),
    ],
)
def test_the_compiled_loop_shows_a_plug_in_what_the_interpreted_one_does(game, monkeypatch):
    sights = []

    class Restless:
        def __init__(self, game, rng):
            self.rng, self.best = rng, 0

        def act(self):
            draw = self.rng.random()
            return self.rng.integers(6) if draw < 0.6 else (self.best, 1 + int(20 * draw**9))

        def observe(self, losses):
            sights.append(repr(losses))
            self.best = min(losses, key=losses.get)

    job = first_job(Restless, monkeypatch, **game)
    plain = play_job(replace(job, mode="interpreted"))
    expected, sights = sights, []
    assert np.array_equal(play_job(replace(job, mode="compiled")), plain)
    assert sights == expected and len(sights) > 100 and "np." not in "".join(sights)


@pytest.mark.parametrize(
    ("fault", "message"),
    [("act", "KeyError"), ("observe", "KeyError"), ("choice", "returned 6, but must return")],
)
def test_an_error_passes_through_the_compiled_loop_and_ends_the_game(fault, message, monkeypatch):
    calls = []

    class Faulty:
        def __init__(self, game, rng):
            pass

        def act(self):
            self.note("act")
            return 6 if fault == "choice" and len(calls) > 40 else 0

        def observe(self, losses):
            self.note("observe")

        def note(self, method):
            calls.append(method)
            if method == fault and len(calls) > 40:
                raise KeyError

    job = replace(first_job(Faulty, monkeypatch), mode="compiled")
    with pytest.raises(FbtoolError, match=message):
        play_job(job, records=(records := job.blank()))
    assert len(calls) == 41 + (fault == "observe") and np.isnan(job.by_run(records)).all()


def test_a_tiny_job_starts_no_process(monkeypatch):
    class Still:
        def __init__(self, game, rng):
            self.act = lambda: 0

        act = observe = lambda *_: None

    monkeypatch.setattr(workers, "_PATIENCE_SECONDS", 60)  # However busy this machine is.
    monkeypatch.setattr(workers, "Child", lambda: pytest.fail("a worker was started"))
    assert sim.simulate(GRAPH, Still, horizon=300, runs=8, jobs=4).complete


def test_jobs_that_come_one_by_one_get_no_second_worker(monkeypatch):
    job, pool = first_job("uniform", monkeypatch), workers.LocalWorkers(8, budget := Budget())
    threads, start = [], workers.spare_thread
    monkeypatch.setattr(workers, "play_job", lambda *_: time.sleep(0.01))
    monkeypatch.setattr(workers, "spare_thread", lambda work: threads.append(work) or start(work))
    for _ in range(4):
        ended = threading.Event()
        pool.submit(0, job).add_done_callback(lambda _, ended=ended: ended.set())
        ended.wait(60)
    budget.cancel()
    pool.close()
    assert len(threads) == 1


def away_from_home(folder, there):
    """A learner that calls `there` in a worker, and here waits until a worker has begun."""
    home, begun = os.getpid(), folder / "begun"

    class Traveller:
        def __init__(self, game, rng):
            self.rounds = 0
            if os.getpid() != home:
                begun.touch()
            while not begun.exists():
                time.sleep(0.01)

        def act(self):
            self.rounds += 1
            if os.getpid() != home:
                there(self.rounds)
            return 0

        def observe(self, losses):
            pass

    return Traveller


def test_a_workers_error_keeps_its_line_and_its_cause(tmp_path):
    learner = away_from_home(tmp_path, lambda rounds: 1 / 0)
    with pytest.raises(FbtoolError, match=r"ZeroDivisionError.*cores\.py, line") as caught:
        sim.simulate(GRAPH, learner, horizon=10, runs=2, jobs=2)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_a_workers_death_gets_one_line_and_loses_no_other_run(tmp_path):
    def die_once_seen(rounds):
        while rounds == 9:
            if (tmp_path / "seen").exists():
                os._exit(1)
            time.sleep(0.01)

    def progress(fraction, _):
        if fraction == 1 / 2:
            (tmp_path / "seen").touch()

    learner, path = away_from_home(tmp_path, die_once_seen), tmp_path / "r.json"
    game = {"horizon": 10, "runs": 2, "jobs": 2, "budget": Budget(60), "results": path}
    with pytest.raises(FbtoolError, match="a worker died"):
        sim.simulate(GRAPH, learner, progress=progress, **game)
    assert sim.load_results(path).simulations[0].runs == 1


def test_a_class_that_cannot_be_pickled_stays_here():
    notices, told = [], threading.Event()

    class Rooted:
        def __init__(self, game, rng):
            told.wait(60)

        act = observe = lambda *_: 0

    budget = Budget(announce=lambda notice: (notices.append(notice), told.set()))
    assert sim.simulate(GRAPH, Rooted, horizon=10, runs=3, jobs=2, budget=budget).complete
    assert len(notices) == 1 and "cannot move to other cores: cannot pickle" in notices[0]


SCRIPT = """
import os, pathlib, signal, sys, time
signal.signal(signal.SIGINT, signal.default_int_handler)  # The tests may run in the background.
from fbtool.sim import simulate
print("the script runs", flush=True)
HOME, AWAY = os.getpid(), pathlib.Path("away")
class Mine:
    def __init__(self, game, rng):
        self.rng = rng
        if os.getpid() != HOME and not AWAY.exists():
            print("hello from afar")
            pathlib.Path("draft").write_text(str(os.getpid()))
            os.rename("draft", AWAY)
        while not AWAY.exists() or "hang" in sys.argv:
            time.sleep(0.01)
    def act(self): return self.rng.integers(2)
    def observe(self, losses): pass
game = dict(graph=[[1, 0], [0, 1]], learner=Mine, horizon=100, runs=40)
try:
    print(simulate(**game, jobs=2) == simulate(**game, jobs=1))
except KeyboardInterrupt:
    print("interrupted")
"""


def start_script(folder, *arguments):
    (folder / "script.py").write_text(SCRIPT)
    return subprocess.Popen(
        [sys.executable, "script.py", *arguments],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def test_a_worker_takes_no_module_from_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [folder for folder in sys.path if folder])
    for name in ("random", "pickle", "signal"):
        (tmp_path / f"{name}.py").write_text("open('begun', 'w'); open('imported', 'w')")
    learner = away_from_home(tmp_path, lambda rounds: None)
    assert sim.simulate(GRAPH, learner, horizon=10, runs=2, jobs=2).complete
    assert not (tmp_path / "imported").exists()


def test_a_script_needs_no_main_guard_and_gets_the_same_numbers(tmp_path):
    output = start_script(tmp_path).communicate(timeout=120)
    assert output == ("the script runs\nhello from afar\nTrue\n", "")


@pytest.mark.skipif(sys.platform == "win32", reason="it signals a process group")
@pytest.mark.parametrize("ending", ["Ctrl-C", slow("kill")])
def test_no_worker_outlives_the_run(ending, tmp_path):
    process = start_script(tmp_path, "hang")
    while not Path(tmp_path, "away").exists():
        assert process.poll() is None
        time.sleep(0.01)
    if ending == "kill":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGINT)
    # Every process that it started holds these pipes, so they close only when all have ended.
    output, errors = process.communicate(timeout=60)
    assert (output.endswith("interrupted\n"), errors) == (ending == "Ctrl-C", "")


def test_a_worker_finds_the_module_beside_a_plug_in(tmp_path):
    (tmp_path / "sibling.py").write_text(f"HOME, BEGUN = {os.getpid()}, {str(tmp_path / 'x')!r}")
    (tmp_path / "random.py").write_text("raise SystemExit")
    (tmp_path / "mine.py").write_text("""
import os, random, time
from sibling import BEGUN, HOME
class Mine:
    def __init__(self, game, rng):
        if os.getpid() != HOME:
            open(BEGUN, "w").close()
        while not os.path.exists(BEGUN):
            time.sleep(0.01)
    act = observe = lambda *_: 0
""")
    assert sim.simulate(GRAPH, f"{tmp_path}/mine.py:Mine", horizon=10, runs=2, jobs=2).complete
