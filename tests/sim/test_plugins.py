"""Users' own learners and adversaries."""

import multiprocessing
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

import fbtool
from fbtool import FbtoolError, sim
from fbtool.learners import plugins
from fbtool.learners.choosing import learner_from
from sim.reference import play, with_memory
from sim.reference import scripted as replayed

CYCLE = fbtool.analyze(fbtool.generate("cycle", 3))
LOSSES = np.random.default_rng(0).integers(0, 5, (30, 3)) / 4
ACTIONS = np.random.default_rng(1).integers(0, 3, 30).repeat(3)[:30].tolist()

SOURCE = """
from __future__ import annotations
from dataclasses import dataclass

@dataclass
class Uniform:
    game: object
    rng: object

    def act(self):
        return self.rng.integers(self.game.actions)

    def observe(self, losses):
        pass

class Broken(Uniform):
    def observe(self, losses):
        losses["missing"]
"""


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "my: learners.py"
    path.write_text(SOURCE)
    return path


def scripted(choices, sights):
    class Scripted:
        def __init__(self, game, rng):
            self.act = iter(choices).__next__

        def act(self):
            """Replaced for each instance."""

        def observe(self, losses):
            sights.append(losses)

    return Scripted


def test_a_learner_sees_the_means_of_its_out_neighbours_and_nothing_else():
    sights = []
    sim.simulate(CYCLE, scripted([0, (2, 4), (1, 100)], sights), losses=LOSSES, runs=1)
    assert sights == [{1: LOSSES[0, 1]}, {0: LOSSES[1:5, 0].mean()}, {2: LOSSES[5:, 2].mean()}]


@pytest.mark.parametrize("feedback", ["one-step", "counterfactual"])
def test_an_adversary_is_played_by_the_definition_of_policy_regret(feedback):
    class Delayed:
        memory = 2

        def __init__(self, game, rng):
            self.row = None

        def prepare(self, t):
            self.row = LOSSES[t - 3] if t > 2 else np.zeros(3)

        def loss(self, t, actions):
            return self.row[actions[0]] + (len(set(actions)) > 1)

    sights, matrix = [], CYCLE.graph.sees.to_dense()
    game = {"adversary": Delayed, "feedback": feedback, "horizon": 30, "runs": 1}
    result = sim.simulate(CYCLE, scripted(ACTIONS, sights), **game)
    f = with_memory(LOSSES, 2)
    _, expected, regrets = play(replayed(ACTIONS), matrix, f, 30, feedback)
    assert (result.adversary, result.column) == ("Delayed", "bounded-memory")
    assert sights == expected
    assert result.simulations[0].regret.means == tuple(regrets)


def test_a_class_from_a_file_runs_on_threads_and_in_processes_without_the_file(file):
    game = {"horizon": 50, "runs": 4}
    alone = sim.simulate(CYCLE, f"{file}:Uniform", jobs=1, **game)
    assert sim.simulate(CYCLE, f"{file}:Uniform", jobs=2, **game) == alone
    learner = learner_from(f"{file}:Uniform")
    file.unlink()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert sim.simulate(CYCLE, learner, executor=pool, **game) == alone


def test_an_entry_point_adds_a_name_but_takes_none(tmp_path, monkeypatch):
    (tmp_path / "lab_learners.py").write_text(SOURCE)
    (info := tmp_path / "lab-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: lab\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[fbtool.learners]\nlab-uniform = lab_learners:Uniform\nexp3g = lab_learners:Broken\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(plugins, "_entry_points", plugins._entry_points.__wrapped__)
    assert sim.learner_names()[-1] == "lab-uniform"
    result = sim.simulate(CYCLE, ["lab-uniform", "exp3g"], horizon=20, runs=1)
    assert [(one.learner, bool(one.tuning)) for one in result.simulations] == [
        ("lab-uniform", False),
        ("exp3g", True),
    ]


def test_an_error_in_a_plug_in_names_its_line(file):
    with pytest.raises(FbtoolError, match=r"Broken failed with KeyError.*learners\.py, line 18"):
        sim.simulate(CYCLE, f"{file}:Broken", horizon=5)
    with pytest.raises(FbtoolError, match="defines no class Absent"):
        sim.simulate(CYCLE, f"{file}:Absent")
    file.write_text("class Oops(:\n")
    with pytest.raises(FbtoolError, match=r"SyntaxError.*line 1"):
        sim.simulate(CYCLE, f"{file}:Oops")
    with pytest.raises(FbtoolError, match="cannot read"):
        sim.simulate(CYCLE, f"{file}.py:Oops")


@pytest.mark.parametrize("choice", [3, -1, 1.0, None, (0, 0), (0, 1, 2), "0"])
def test_an_impossible_action_is_refused(choice):
    with pytest.raises(FbtoolError, match="must return an action from 0 to 2"):
        sim.simulate(CYCLE, scripted([choice], []), horizon=5)


def test_an_adversary_must_keep_to_its_interface():
    class Greedy:
        def __init__(self, game, rng):
            pass

        def loss(self, t, actions):
            return 1.5

    with pytest.raises(FbtoolError, match="class attribute `memory`"):
        sim.simulate(CYCLE, adversary=Greedy)
    Greedy.memory = 0
    with pytest.raises(FbtoolError, match="a loss is a number from 0 to 1"):
        sim.simulate(CYCLE, adversary=Greedy, horizon=5)
    with pytest.raises(FbtoolError, match="no method `act`"):
        sim.simulate(CYCLE, Greedy)


def test_a_file_that_a_plug_in_leaves_open_is_written_out(tmp_path):
    logging = """
class Logging(Uniform):
    log = open("log.txt", "w")

    def observe(self, losses):
        self.log.write("x")
"""
    (tmp_path / "own.py").write_text(SOURCE + logging)
    (tmp_path / "graph.txt").write_text("0 0\n1 1\n")
    command = "-m fbtool simulate graph.txt -T 10 --runs 2 --jobs 1 --learner own.py:Logging"
    subprocess.run([sys.executable, *command.split()], cwd=tmp_path, check=True)
    assert (tmp_path / "log.txt").read_text() == "x" * 20
