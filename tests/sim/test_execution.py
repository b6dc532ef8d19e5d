"""The same numbers wherever the runs happen, and however often they are interrupted."""

import json
import pickle
import threading
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial

import pytest
from click.testing import CliRunner

import fbtool
from fbtool import FbtoolError, sim
from fbtool.cli.main import cli

GRAPH = fbtool.FeedbackGraph.from_edges([("a secret", "a secret"), ("b", "b"), ("b", "c")])
ANALYSIS = fbtool.analyze(GRAPH)
simulate = partial(sim.simulate, ANALYSIS, ["exp3g", "probing-hedge"], horizon=400, runs=12)
check = partial(sim.check, ANALYSIS, learner="exp3g", adversary="oblivious", effort=0.02)


class Inline(Executor):
    """Runs each job at once, and fails as Ctrl-C does after `limit` of them."""

    def __init__(self, limit=None):
        self.limit, self.jobs = limit, []

    def submit(self, function, job):
        future = Future()
        if len(self.jobs) == self.limit:
            future.set_exception(KeyboardInterrupt())
        else:
            self.jobs.append(job)
            future.set_result(function(job))
        return future


@pytest.mark.parametrize("experiment", [simulate, check])
def test_any_number_of_jobs_and_any_executor_agree(experiment):
    alone = experiment(jobs=1)
    assert experiment(jobs=2) == alone
    with ThreadPoolExecutor(3) as pool:
        assert experiment(executor=pool) == alone


def test_a_dask_cluster_agrees_even_when_a_worker_is_killed():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        # The client may be fetching a result from the dead worker, and waits this long for it.
        pytest.importorskip("dask").config.set({"distributed.comm.timeouts.connect": "3s"}),
        distributed.LocalCluster(n_workers=2, silence_logs=50, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        pool, killed = client.get_executor(pure=False), []

        class Killing(Executor):
            """Kills a worker's process when the first job ends, with the others under way."""

            def submit(self, function, job):
                future = pool.submit(function, job)
                future.add_done_callback(self.kill)
                return future

            def kill(self, _):
                if not killed:
                    killed.append(process := cluster.workers[0].process.process._process)
                    process.kill()

        alone = simulate(jobs=1)
        assert simulate(executor=pool) == alone
        assert simulate(executor=Killing()) == alone
        assert killed

        command = ["simulate", "-", "-T", "50", "--json"]
        here, there = (
            CliRunner().invoke(cli, command + more, "0 0\n1 1\n")
            for more in ([], ["--scheduler", cluster.scheduler_address])
        )
        assert (there.exit_code, there.stdout) == (0, here.stdout)


def test_no_game_is_played_on_the_main_thread_where_ctrl_c_could_crash_numba():
    threads = set()

    class First:
        def __init__(self, game, rng):
            threads.add(threading.current_thread())

        def act(self):
            return 0

        def observe(self, losses):
            pass

    for place in ({"executor": Inline()}, {"jobs": 1}):
        sim.simulate(ANALYSIS, First, horizon=10, runs=2, **place)
    assert threads
    assert threading.main_thread() not in threads


def test_labels_stay_out_of_what_workers_receive():
    simulate(executor=(executor := Inline()))
    assert b"secret" not in pickle.dumps(executor.jobs)


@pytest.mark.parametrize("experiment", [simulate, check])
def test_an_interrupted_and_resumed_run_equals_an_unbroken_one(experiment, tmp_path):
    path, everything, rest = tmp_path / "results.json", Inline(), Inline()
    unbroken = experiment(executor=everything)
    half = len(everything.jobs) // 2
    with pytest.raises(KeyboardInterrupt):
        experiment(executor=Inline(half), results=path)
    assert not sim.load_results(path).complete

    assert experiment(executor=rest, results=path) == unbroken
    assert len(rest.jobs) == len(everything.jobs) - half
    assert sim.load_results(path) == unbroken
    assert experiment(executor=Inline(0), results=path) == unbroken
    assert {file.name for file in tmp_path.iterdir()} == {"results.json", ".results.json.lock"}


def test_saved_results_carry_what_reproduces_them(tmp_path):
    simulate(results=tmp_path / "r.json", seed=5)
    document = json.loads((tmp_path / "r.json").read_text())
    assert (document["format"], document["version"], document["seed"]) == ("fbtool-results", 1, 5)
    assert document["graph"] == {
        "labels": ["a secret", "b", "c"],
        "edges": [[0, 0], [1, 1], [1, 2]],
    }
    assert document["settings"]["horizon"] == 400
    assert document["versions"]["fbtool"] == fbtool.__version__


def test_another_experiments_file_is_left_alone(tmp_path):
    simulate(results=(path := tmp_path / "r.json"))
    before = path.read_bytes()
    for change, named in (
        ({"seed": 1}, "seed"),
        ({"runs": 3}, "runs"),
        ({"losses": "mrw"}, "losses"),
    ):
        with pytest.raises(FbtoolError, match=f"differs in {named}"):
            simulate(results=path, **change)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a b\n", "not an fbtool results file"),
        ("[1]", "not an fbtool results file"),
        ('{"format": "fbtool-results", "version": 1}', "damaged"),
        ('{"format": "fbtool-results", "version": 3}', "newer fbtool"),
    ],
)
def test_a_foreign_file_is_refused_and_kept(text, message, tmp_path):
    (path := tmp_path / "r.json").write_text(text)
    with pytest.raises(FbtoolError, match=message):
        simulate(results=path)
    assert path.read_text() == text


def test_an_unwritable_file_is_refused_before_any_run(tmp_path):
    with pytest.raises(FbtoolError, match="cannot write"):
        simulate(results=tmp_path / "missing" / "r.json", executor=(executor := Inline()))
    assert not executor.jobs
