"""However a command is cut short, it says so in a line, keeps its work, and never exits with 1."""

import errno
import io
import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import BrokenExecutor, Future

import click
import pytest
from click.testing import CliRunner

from fbtool import FbtoolError, sim
from fbtool.cli import streams
from fbtool.cli.main import cli
from fbtool.sim.execution import workers

BANDIT = "a a\nb b\n"
HANGS = """
import pathlib, time
class Hangs:
    '''Plays two runs; in the third it waits, unless there is a file named go.'''
    begun = 0
    def __init__(self, game, rng):
        Hangs.begun, self.rng = Hangs.begun + 1, rng
        while Hangs.begun == 3 and not pathlib.Path("go").exists():
            pathlib.Path("waiting").touch()
            time.sleep(0.01)
    def act(self): return self.rng.integers(2)
    def observe(self, losses): pass
"""
GAME = "simulate graph.txt -T 20 --runs 4 --jobs 1"
HANGING = f"{GAME} --learner hangs.py:Hangs --results r.json"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these signals")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "graph.txt").write_text(BANDIT)
    (tmp_path / "hangs.py").write_text(HANGS)
    return tmp_path


def run(command):
    return CliRunner().invoke(cli, command.split())


def start(command, **options):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-m", "fbtool", *command.split()], **streams | options)


def wait_for(path, process):
    while not path.exists():
        assert process.poll() is None
        time.sleep(0.01)


def saved_runs():
    return sim.load_results("r.json").simulations[0].runs


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (ZeroDivisionError("oh"), 3, "this is a bug: ZeroDivisionError('oh')"),
        (EOFError(), 3, "this is a bug"),
        (SystemExit(1), 3, "this is a bug"),
        (click.Abort(), 130, "interrupted"),
        (click.FileError("x"), 2, "fbtool: "),
        (MemoryError(), 2, "out of memory"),
        (RuntimeError("can't start new thread"), 2, "no more threads"),
    ],
)
def test_no_error_passes_for_a_refutation(error, status, words, monkeypatch):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(sim, "check", fail)
    result = run("check graph.txt")
    assert (result.exit_code, result.stderr.count("\n")) == (status, 1)
    assert words in result.stderr


@pytest.mark.parametrize(
    ("command", "files"),
    [
        (f"{GAME} --csv out.csv --plot out.svg", ["out.csv", "out.svg"]),
        pytest.param(f"{GAME} --json --csv out.csv", ["out.csv"], marks=pytest.mark.slow),
        pytest.param(f"{GAME} --csv /dev/stdout", [], marks=pytest.mark.slow),
        ("--help", []),
    ],
)
def test_a_closed_pipe_loses_no_file_and_changes_no_status(command, files, folder):
    reader, writer = os.pipe()
    os.close(reader)
    with start(command, stdout=writer, stderr=writer) as process:
        os.close(writer)
    assert process.returncode == 0
    assert all((folder / name).stat().st_size for name in files)


def test_a_closed_pipe_as_windows_reports_it_is_no_error():
    class Closed(io.FileIO):
        def write(self, data):
            raise OSError(errno.EINVAL, "Invalid argument")

    class Outlet(streams._Outlet, Closed):
        pass

    reader, writer = os.pipe()
    with io.FileIO(reader), Outlet(writer, "w") as outlet:
        assert outlet.write(b"dropped") == 7


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_saves_the_finished_runs(name, folder):
    number = signal.Signals[name]

    def heed():  # The tests themselves may run under nohup, or in the background.
        signal.signal(number, signal.SIG_DFL)

    with start(HANGING, preexec_fn=heed) as process:
        wait_for(folder / "waiting", process)
        process.send_signal(number)
        assert "resumes" in process.stderr.read()
    assert process.returncode == 128 + number
    assert len(json.loads((folder / "r.json").read_text())["finished"]) == saved_runs() == 2
    (folder / "go").touch()
    resumed, fresh = (json.loads(run(f"{HANGING}{end} --json").stdout) for end in ("", ".fresh"))
    assert resumed == fresh | {"reused_runs": 2, "replayed_runs": 2}


@posix_only
def test_a_second_run_is_refused_and_nohup_is_heeded(folder):
    with start(HANGING, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)) as first:
        wait_for(folder / "waiting", first)
        first.send_signal(signal.SIGHUP)
        (folder / "link.json").symlink_to("r.json")
        seconds = [run(f"{GAME} --results {name}") for name in ("r.json", "link.json")]
        (folder / "go").touch()
    for second in seconds:
        assert (second.exit_code, second.stderr.count("\n")) == (2, 1)
        assert "another run is writing" in second.stderr
    assert (first.returncode, saved_runs()) == (0, 4)


def test_running_out_of_memory_keeps_the_finished_runs(monkeypatch):
    jobs, play_job = [], workers.play_job

    def greedy(job, *more):
        jobs.append(job)
        return play_job(job, *more) if len(jobs) <= 2 else bytearray(2**60)

    monkeypatch.setattr(workers, "play_job", greedy)
    result = run(f"{GAME} --results r.json")
    assert (result.exit_code, result.stderr, saved_runs()) == (2, "fbtool: out of memory\n", 2)


def killed_worker():
    scheduler = pytest.importorskip("distributed.scheduler")
    return scheduler.KilledWorker("play_job", None, 3)


@pytest.mark.parametrize("failure", [killed_worker, BrokenExecutor])
def test_a_dead_worker_gets_one_line_and_loses_no_other_run(failure):
    class FirstDies:
        begun = 0

        def submit(self, function, job):
            future, self.begun = Future(), self.begun + 1
            if self.begun == 1:
                future.set_exception(failure())
            else:
                future.set_result(function(job))
            return future

    with pytest.raises(FbtoolError, match=r"^a worker died[^\n]*$"):
        sim.simulate("graph.txt", horizon=20, runs=4, executor=FirstDies(), results="r.json")
    assert saved_runs() == 3


@pytest.mark.parametrize("allowed", [0, 1])
def test_a_limit_on_threads_gets_one_line(allowed, monkeypatch):
    command, begin, started = "simulate graph.txt -T 20 --json --jobs 8", threading.Thread.start, []
    free = run(command)

    def limited(thread):
        work = getattr(thread._target, "func", None)
        started.append(is_worker := isinstance(getattr(work, "__self__", 0), workers.LocalWorkers))
        if is_worker and sum(started) > allowed:
            raise RuntimeError("can't start new thread")
        begin(thread)

    monkeypatch.setattr(threading.Thread, "start", limited)
    result = run(command)
    assert result.stderr.count("\n") == 1 and "more threads" in result.stderr
    assert (result.exit_code, result.stdout) == ((0, free.stdout) if allowed else (2, ""))
