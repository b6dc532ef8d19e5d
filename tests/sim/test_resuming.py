"""A results file gives only numbers that today's code would give, and says when it gives them."""

import errno
import json
import os
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import fbtool
from fbtool import Budget, FbtoolError, sim
from fbtool.cli.main import cli
from fbtool.sim.execution import results_file, saving

GRAPH = fbtool.analyze(np.ones((3, 3)))
simulate = partial(sim.simulate, GRAPH, horizon=40, runs=4, jobs=1, results="r.json")
check = partial(sim.check, GRAPH, adversary="oblivious", effort=0.01, jobs=1, results="r.json")

PLUGINS = """
import numpy as np
{head}
class Leader:
    def __init__(self, game, rng): self.sums = np.zeros(game.actions)
    def act(self): return {choice}
    def observe(self, losses): self.sums += list(losses.values())
class Tilted:
    memory = 0
    def __init__(self, game, rng): pass
    def loss(self, t, actions): return float(actions[-1] == pick([0, 1, 0.5]))
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def typed_at_the_prompt(head="pick = np.argmin", choice="pick(self.sums)"):
    names = {"__name__": "prompt"}
    exec(PLUGINS.format(head=head, choice=choice), names)
    return names


def write_plugin(folder, pick):
    Path(folder).mkdir(exist_ok=True)
    source = PLUGINS.format(head="from helper import pick", choice="pick(self.sums)")
    Path(folder, "mine.py").write_text(source)
    Path(folder, "helper.py").write_text(f"from numpy import {pick} as pick")
    return f"{folder}/mine.py:Leader"


def drop_a_run():
    document = json.loads(Path("r.json").read_text())
    document["finished"].popitem()
    Path("r.json").write_text(json.dumps(document))


def assert_refused_and_kept(experiment, message):
    before = Path("r.json").read_bytes()
    with pytest.raises(FbtoolError, match=message):
        experiment()
    assert Path("r.json").read_bytes() == before


def test_a_changed_method_of_a_class_without_a_file_is_noticed():
    simulate(typed_at_the_prompt(choice="self.sums.argmin()")["Leader"])
    changed = typed_at_the_prompt(choice="self.sums.argmax()")["Leader"]
    assert_refused_and_kept(lambda: simulate(changed), "name a new file")


@pytest.mark.parametrize(
    ("experiment", "role", "name"),
    [
        (simulate, "learner", "Leader"),
        (simulate, "adversary", "Tilted"),
        pytest.param(check, "learner", "Leader", marks=pytest.mark.slow),
    ],
)
def test_a_changed_global_is_noticed(experiment, role, name):
    names = typed_at_the_prompt()
    play = partial(experiment, **{role: names[name]})
    first = play()
    drop_a_run()
    names["pick"] = np.argmax
    assert_refused_and_kept(play, "a plug-in has changed")
    names["pick"] = np.argmin
    again = play()
    assert again == first
    assert again.provenance.reused_runs >= again.provenance.replayed_runs > 0


def test_a_long_experiment_plays_one_run_again_and_then_only_what_is_missing():
    begun = []

    class Holder:
        def __init__(self, game, rng):
            begun.append(self)

        act = observe = lambda *_: (0, 10**6)

    first = simulate(Holder, horizon=10**6)
    drop_a_run()
    begun.clear()
    assert (again := simulate(Holder, horizon=10**6)) == first and len(begun) == 2
    assert (again.provenance.reused_runs, again.provenance.replayed_runs) == (3, 1)


def test_a_changed_module_beside_a_plug_in_is_noticed(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # Python dates it to the second only.
    learner = write_plugin("own", "argmin")
    simulate(learner)
    write_plugin("own", "argmax")
    assert_refused_and_kept(lambda: simulate(learner), "a plug-in has changed")


def test_two_plug_ins_each_get_the_module_beside_them():
    learners = [write_plugin("good", "argmin"), write_plugin("bad", "argmax")]
    play = partial(simulate, losses=[[0, 1, 1]] * 40, results=None)
    assert [play(learner).regret.mean for learner in learners * 2] == [0, 39, 0, 39]


def test_a_built_in_learner_is_played_again_only_if_fbtool_has_changed():
    first = simulate("hedge")
    origin = simulate("hedge").provenance
    assert (origin.reused_runs, origin.replayed_runs) == (4, 0)

    document = json.loads(Path("r.json").read_text()) | {"code": "another commit"}
    Path("r.json").write_text(json.dumps(document))
    assert (again := simulate("hedge")) == first and again.provenance.replayed_runs == 4

    next(iter(document["finished"].values()))[0] += 0.01  # As another tuning would have played.
    Path("r.json").write_text(json.dumps(document))
    assert_refused_and_kept(lambda: simulate("hedge"), "fbtool or one of its libraries has changed")


@pytest.mark.parametrize(
    "experiment",
    [
        "simulate - -T 20 --runs 3",
        pytest.param(
            "check - --learner exp3g --adversary oblivious --effort 0.01", marks=pytest.mark.slow
        ),
    ],
)
def test_the_output_says_what_came_from_the_file(experiment):
    def run(*more):
        command = [*experiment.split(), "--results", "r.json", *more]
        return " ".join(CliRunner().invoke(cli, command, "a a\nb b\n").stdout.split())

    assert "results file" not in run()
    reused = json.loads(run("--json"))["reused_runs"]
    assert reused >= 3 and f"Taken from the results file: {reused:,} runs." in run()


def test_resuming_keeps_the_recorded_versions_and_adds_its_own(monkeypatch):
    first = simulate().provenance.versions
    monkeypatch.setattr(results_file, "versions", lambda: first | {"numpy": "99"})
    simulate()
    origin = sim.load_results("r.json").provenance
    assert (origin.versions, origin.later_versions) == (first, ())
    drop_a_run()
    assert (origin := simulate().provenance) == sim.load_results("r.json").provenance
    assert (origin.versions, origin.later_versions) == (first, (first | {"numpy": "99"},))


@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_blames_no_other_run(number, monkeypatch):
    def flock(*_):
        raise OSError(number, os.strerror(number))

    first, notices = simulate(), []
    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", flock)
    assert simulate(budget=Budget(announce=notices.append)) == first
    assert "cannot lock r.json" in notices[0]


@pytest.mark.parametrize("refusals", [1, 7])
def test_a_file_that_is_open_on_windows_does_not_end_the_run(refusals, monkeypatch):
    replace, left = Path.replace, []

    def refuse_while_open(draft, target):
        if left:
            raise left.pop()
        return replace(draft, target)

    def open_it(*_):
        left.extend(errors)
        errors.clear()

    errors = [PermissionError(errno.EACCES, "Access is denied")] * refusals
    monkeypatch.setattr(Path, "replace", refuse_while_open)
    monkeypatch.setattr(saving, "_SAVE_SECONDS", 0)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    assert simulate(progress=open_it) == sim.load_results("r.json")
    assert not left
