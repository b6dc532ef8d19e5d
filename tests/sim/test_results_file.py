"""The results file is cheap to keep, always readable, and resumes what a time limit left open."""

import json
import shutil
from collections.abc import Mapping
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from pathlib import Path

import pytest

import fbtool
from fbtool import FbtoolError, sim
from fbtool.json_form import flattened, rebuilt
from fbtool.sim.execution import results_file, saving

ANALYSIS = fbtool.analyze(fbtool.generate("looped-random", 12))
simulate = partial(sim.simulate, horizon=300, runs=6, jobs=1)


def test_a_kill_after_a_save_resumes(tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    path, killed = home / "r.json", tmp_path / "killed" / "r.json"

    class ThreeJobs(Executor):
        """Leaves the other jobs waiting."""

        begun = 0

        def submit(self, function, job):
            future, self.begun = Future(), self.begun + 1
            if self.begun <= 3:
                future.set_result(function(job))
            return future

    def copy_once_saved(*_):
        if len(results_file.read(path).finished) == 3 and not budget.cancelled:
            shutil.copytree(home, killed.parent)  # What SIGKILL would leave.
            budget.cancel()

    monkeypatch.setattr(saving, "_SAVE_SECONDS", 0)
    budget = fbtool.Budget(60)
    simulate(ANALYSIS, results=path, executor=ThreeJobs(), budget=budget, progress=copy_once_saved)
    assert len(results_file.read(killed).finished) == 3
    assert simulate(ANALYSIS, results=killed) == simulate(ANALYSIS)


def test_the_checkpoint_that_a_killed_run_of_0_2_0_left_is_read(tmp_path):
    whole = simulate(ANALYSIS, results=(path := tmp_path / "r.json"))
    document = json.loads(path.read_text())
    checkpoint = {"token": "a", "result": document["result"], "finished": document["finished"]}
    (tmp_path / ".r.json.checkpoint").write_text(json.dumps(checkpoint))
    begun = document | {"result": document["result"] | {"complete": False}, "finished": {}}
    path.write_text(json.dumps(begun | {"token": "a"}))
    assert sim.load_results(path) == whole
    for of_another_run in (begun | {"token": "b"}, begun):
        path.write_text(json.dumps(of_another_run))
        assert not sim.load_results(path).complete


def test_edges_are_written_whole_across_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr("fbtool.json_form._EDGES_AT_ONCE", 7)
    simulate(ANALYSIS, results=tmp_path / "r.json")
    assert sim.load_results(tmp_path / "r.json").provenance.graph == ANALYSIS.graph


def test_a_run_resumes_with_its_own_witnesses(tmp_path):
    graph = fbtool.generate("looped-random", 120, probability=0.1)
    hurried, path = fbtool.analyze(graph, time_limit=0), tmp_path / "r.json"
    structure = hurried.structure
    assert not structure.proved
    # Another start ends its search elsewhere: here, with less of α's witness and no bound on mas.
    alpha = replace(structure.alpha, lower=2, members=structure.alpha.members[:2])
    changed = replace(structure, alpha=alpha, mas=replace(structure.mas, upper=121))
    other, play = replace(hurried, structure=changed), partial(simulate, horizon=20)
    unbroken = play(hurried, results=path)
    assert play(other) != unbroken

    document = json.loads(path.read_text())
    document["finished"].popitem()
    path.write_text(json.dumps(document))
    assert play(other, results=path) == unbroken

    for members, message in (([0, 1], "differs in"), ([500], "damaged"), ("x", "damaged")):
        document["numbers"]["alpha"]["members"] = members
        path.write_text(json.dumps(document))
        with pytest.raises(FbtoolError, match=message):
            play(other, results=path)


@pytest.mark.parametrize("name", ["simulation-v1.json", "check-v1.json"])
def test_a_file_of_an_earlier_release_is_left_untouched(name, tmp_path):
    original = Path(__file__).parent / "stored" / name
    shutil.copy(original, path := tmp_path / name)
    with pytest.raises(FbtoolError, match=r"written by fbtool 0\.1\.0.*name a new file"):
        simulate(ANALYSIS, results=path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (original.read_bytes(), [path])


def test_a_folder_is_no_results_file(tmp_path):
    with pytest.raises(FbtoolError, match="ordinary file"):
        simulate(ANALYSIS, results=tmp_path)


@dataclass(frozen=True)
class Inner:
    share: Fraction
    pair: tuple[int, float] | None = None


@dataclass(frozen=True)
class Outer:
    name: str
    inner: Inner | None = None
    many: tuple[Inner, ...] = ()
    quantiles: Mapping[float, tuple[float | None, ...]] = field(default_factory=dict)


def test_results_may_gain_fields_and_parts():
    inner = Inner(Fraction(2, 3), (1, 0.5))
    full = Outer("a", inner, (inner, Inner(Fraction(1))), {0.05: (1.5, None)})
    assert rebuilt(Outer, json.loads(json.dumps(flattened(full)))) == full
    older = {"name": "a", "inner": {"share": "1/2"}}
    assert rebuilt(Outer, older) == Outer("a", Inner(Fraction(1, 2)))
