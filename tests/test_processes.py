"""Calls in a child process, and waits that Ctrl-C can end."""

import _thread
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing
from functools import partial

import pytest

from fbtool import Budget
from fbtool.concurrency import run_together
from fbtool.processes import CannotSendError, Child, ChildEndedError


@pytest.fixture(scope="module")
def child():
    with closing(Child()) as started:
        yield started


def test_a_call_reports_prints_and_stops_when_its_budget_does(child, capsys):
    def count(budget, progress):
        print("counting")
        os.write(1, b"this must not reach the pipe")
        budget.announce("begun")
        progress(1, 2)
        while not budget.expired:
            time.sleep(0.001)
        return "stopped"

    heard = []
    budget = Budget(announce=heard.append)
    callbacks = {"progress": lambda *numbers: (heard.append(numbers), budget.cancel())}
    assert child.call(count, budget, callbacks) == "stopped"
    assert (heard, capsys.readouterr().out) == (["begun", (1, 2)], "counting\n")


def test_a_shared_object_is_rebuilt_there_and_comes_back_as_itself(child):
    def visit(table, budget):
        return table, table[0]

    table = ["here"]
    returned, first = child.call(partial(visit, table), Budget(), {}, table, lambda: ["there"])
    assert returned is table and first == "there"


def test_errors_come_back_and_the_child_goes_on(child):
    class Unloadable:
        def __reduce__(self):
            return int, ("not a number",)

    with pytest.raises(ZeroDivisionError):
        child.submit(divmod, 1, 0).result()
    for argument in (threading.Lock(), Unloadable()):
        with pytest.raises(CannotSendError):
            child.submit(repr, argument).result()
    assert child.submit(divmod, 7, 2).result() == (3, 1)


def test_a_death_fails_the_calls_under_way_and_later_ones():
    child = Child()
    for future in (child.submit(time.sleep, 60), child.submit(os._exit, 1)):
        assert isinstance(future.exception(60), ChildEndedError)
    assert child.ended and isinstance(child.submit(int).exception(60), ChildEndedError)


@pytest.mark.parametrize("detached", [False, True])
def test_a_child_ends_with_its_parent_unless_detached(detached, tmp_path):
    script = f"""
import os, time
from fbtool.processes import Child
child = Child()
child.submit(lambda: (time.sleep({0.2 if detached else 600}), open("finished", "w").close()))
{"child.detach()" if detached else ""}
os._exit(0)
"""
    # The child holds standard error too, so this returns only when both have ended.
    ran = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, stderr=subprocess.PIPE, timeout=60
    )
    assert (ran.stderr, (tmp_path / "finished").exists()) == (b"", detached)


def test_ctrl_c_ends_a_wait_that_no_signal_wakes():
    """As on Windows: `interrupt_main` sets Python's flag, and interrupts no system call."""

    def job(budget):
        time.sleep(0.05)
        _thread.interrupt_main()
        while not budget.cancelled and not patience.expired:
            time.sleep(0.01)

    patience, before = Budget(5), signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            run_together(Budget(), job)
    finally:
        signal.signal(signal.SIGINT, before)
    assert not patience.expired
