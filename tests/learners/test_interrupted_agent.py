"""Ctrl-C inside `act` or `observe`: a second try goes on as if there had been none."""

import copy
import itertools
import subprocess
import sys

import numpy as np
import pytest

import fbtool
from fbtool import sim

GRAPHS = [
    fbtool.analyze(fbtool.generate(family, size))
    for family, size in [("cycle", 3), ("apple-tasting", 2), ("full-information", 3)]
]


def interrupted(call, *arguments, after):
    """Whether Ctrl-C came before `call` ended. Python takes it where calls start or end."""
    places = itertools.count()

    def press(frame, event, argument):
        # A closing generator, or a weak reference's callback, would swallow the exception.
        ours = frame.f_code.co_name not in ("interrupted", "<genexpr>", "_remove")
        if ours and event in ("call", "c_return") and next(places) == after:
            raise KeyboardInterrupt

    try:
        sys.setprofile(press)
        call(*arguments)
    except KeyboardInterrupt:
        return True
    finally:
        sys.setprofile(None)
    return False


def losses_for(agent, action, rng):
    return {label: rng.random() for label in agent.sees(action)}


def stored(agent, folder):
    agent.save(folder / "agent.json")
    return (folder / "agent.json").read_bytes()


QUICK = ("centred", "batched-exp3g", "lazy-leader", "ts-n")


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=() if n in QUICK else pytest.mark.slow) for n in sim.learner_names()],
)
def test_interrupts_change_no_action_and_nothing_that_is_saved(name, tmp_path, monkeypatch):
    monkeypatch.setattr("fbtool.learners.transactions._FEWEST_CHANGES", 9)
    analysis = next(one for one in GRAPHS if not sim.why_not(name, one))
    steady, agent = (fbtool.learner(analysis, name, horizon=30, seed=2) for _ in range(2))
    rng, actions = np.random.default_rng(0), []
    for t in range(100):
        if t == 60:
            agent = copy.copy(agent)
        # Ever later, so that they also fall into the repair of the one before.
        after = int(rng.integers(8))
        while interrupted(lambda one=agent: actions.append(one.act()), after=after):
            if len(actions) > t:
                break
            if t % 10 == 3:
                assert agent.probabilities == steady.probabilities
            if t == 15:
                assert stored(agent, tmp_path) == stored(steady, tmp_path)
            after += 1 + after // 2
        assert actions[t] == steady.act()
        losses, after = losses_for(agent, actions[t], rng), 0
        while interrupted(agent.observe, losses, after=after):
            after += 1 + after // 8
        steady.observe(losses)
    assert stored(agent, tmp_path) == stored(steady, tmp_path)


REAL_SIGNALS = """
import random, signal, threading
import fbtool

class Interrupt(BaseException):
    pass

def interrupt(*_):
    raise Interrupt

signal.signal(signal.SIGALRM, interrupt)
agent = fbtool.learner([[1, 0], [0, 1]], "centred", seed=0)
for _ in range(150):
    try:
        signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-5, 1e-4))
        while True:
            agent.pending
    except Interrupt:
        other = threading.Thread(target=lambda: agent.observe({agent.act(): 0.5}), daemon=True)
        other.start()
        other.join(30)
        assert not other.is_alive()
assert agent.rounds == 150
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it has no interval timer")
def test_a_real_signal_never_leaves_the_agent_locked():
    subprocess.run([sys.executable, "-c", REAL_SIGNALS], check=True, timeout=120)


def test_a_plug_in_is_never_shown_a_loss_twice():
    shown, presses = [], [KeyboardInterrupt]

    class Slow:
        def __init__(self, game, rng):
            pass

        def act(self):
            if shown and presses:
                raise presses.pop()
            return 0

        def observe(self, losses):
            shown.append(losses)

    agent = fbtool.learner(GRAPHS[0], Slow)
    agent.observe(dict.fromkeys(agent.sees(agent.act()), 0.5))
    with pytest.raises(KeyboardInterrupt):
        agent.act()
    assert agent.act() == "0" and shown == [{1: 0.5}]


PRESS_DURING_AN_IMPORT = """
import signal, sys, threading, time
import fbtool

signal.signal(signal.SIGINT, signal.default_int_handler)  # The tests may run with it ignored.

class Press:
    def find_spec(self, name, *_):
        if name == "numba.core.types.scalars":
            sys.meta_path.remove(self)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            time.sleep(0.1)

graph = fbtool.generate("full-information", 50)
agent, steady = (fbtool.learner(graph, "centred", seed=1) for _ in range(2))
sys.meta_path.insert(0, Press())
actions, pressed = [], 0
while pressed < 20:
    try:
        actions.append(action := agent.act())
    except KeyboardInterrupt:
        actions.append(action := agent.act())
        pressed = 1
    pressed += pressed > 0
    agent.observe(dict.fromkeys(agent.sees(action), 0.5))
for action in actions:
    assert steady.act() == action
    steady.observe(dict.fromkeys(steady.sees(action), 0.5))
"""


def test_an_interrupt_while_machine_code_is_loaded_breaks_nothing():
    subprocess.run([sys.executable, "-c", PRESS_DURING_AN_IMPORT], check=True, timeout=120)
