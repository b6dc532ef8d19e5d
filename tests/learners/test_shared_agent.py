"""One agent under many threads and a signal handler, and the log that it keeps."""

import csv
import io
import itertools
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fbtool
from fbtool import FbtoolError

GRAPH = fbtool.analyze(fbtool.generate("looped-cycle", 4))


def answer(agent, decision):
    agent.observe({label: int(label) / 4 for label in decision.sees}, decision.id)


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def text_of(agent):
    agent.save(file := io.StringIO())
    return file.getvalue()


@pytest.mark.parametrize("total", [4000, pytest.param(100_000, marks=pytest.mark.slow)])
def test_eight_threads_and_a_saving_timer_lose_nothing_and_count_nothing_twice(total, tmp_path):
    log, state, done = tmp_path / "log.csv", tmp_path / "agent.json", threading.Event()
    agent = fbtool.learner(GRAPH, horizon=total // 10, max_pending=16, log=log)

    def serve(_):
        ids = []
        for _ in range(total // 16):
            first, second = agent.decide(), agent.decide()
            answer(agent, second)
            answer(agent, first)
            ids += [first.id, second.id]
        return ids

    def keep_saving():
        saves = 0
        while not done.wait(0.02):
            agent.save(state)
            loaded = fbtool.load_learner(state, log=False)
            made = loaded.rounds + len(loaded.pending)
            for decision in loaded.pending:
                answer(loaded, decision)
            assert loaded.decide().id == made + 1
            assert sum(loaded.probabilities.values()) == pytest.approx(1)
            saves += 1
        return saves

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    try:
        with ThreadPoolExecutor(9) as pool:
            timer = pool.submit(keep_saving)
            try:
                ids = sorted(itertools.chain(*pool.map(serve, range(8))))
            finally:
                done.set()
    finally:
        sys.setswitchinterval(interval)
    assert timer.result() > 0
    assert ids == list(range(1, total + 1)) and (agent.rounds, agent.pending) == (total, ())
    assert sorted(int(row["decision"]) for row in rows_of(log)) == sorted(2 * ids)


@pytest.mark.parametrize("name", [None, "batched-centred"])
def test_a_handler_that_runs_at_any_line_saves_the_state_before_or_after_the_call(name):
    agent, twin = (fbtool.learner(GRAPH, name, horizon=3, max_pending=2, seed=0) for _ in "ab")
    lines, saves = itertools.count(), []

    def handler(frame, event, argument):
        if "fbtool/learners" in frame.f_code.co_filename.replace("\\", "/"):
            if next(lines) % 23 == 0:
                saves.append(text_of(agent))
            return handler

    for step in range(10):
        before, saves[:] = text_of(twin), []
        for one in (twin, agent):
            waiting = one.pending
            sys.settrace(handler if one is agent else None)
            try:
                answer(one, waiting[0]) if step % 2 else one.decide()
            finally:
                sys.settrace(None)
        assert saves and set(saves) <= {before, text_of(twin)}
        assert text_of(agent) == text_of(twin)


def test_the_log_holds_each_value_with_its_true_chance_to_be_seen(tmp_path):
    path, matrix = tmp_path / "log.csv", GRAPH.graph.sees.to_dense()
    agent = fbtool.learner(GRAPH, rewards=True, value_range=(0, 9), max_pending=2, log=path, seed=0)
    expected = []
    for t in range(40):
        lost, decision = agent.decide(), agent.decide()
        chances = np.array([*agent.probabilities.values()]) @ matrix
        agent.observe({node: t % 5 + int(node) for node in decision.sees}, decision)
        agent.drop(lost)
        expected += [
            (
                decision.id,
                decision.action,
                node,
                t % 5 + int(node),
                pytest.approx(chances[int(node)]),
            )
            for node in decision.sees
        ]
    assert expected == [
        (
            int(row["decision"]),
            row["action"],
            row["node"],
            float(row["reward"]),
            float(row["chance"]),
        )
        for row in rows_of(path)
        if row["reward"]
    ]


def test_after_a_crash_the_log_goes_on_and_no_id_is_used_again(tmp_path):
    log, state = tmp_path / "log.csv", tmp_path / "agent.json"
    agent = fbtool.learner(GRAPH, max_pending=3, log=log)
    open_at_save = agent.decide()
    agent.save(state)
    answer(agent, open_at_save)
    for _ in range(5):
        answer(agent, agent.decide())
    open_at_crash = agent.decide()
    agent = fbtool.load_learner(state)
    assert agent.pending == (open_at_save,)
    agent.drop(open_at_save)
    answer(agent, decision := agent.decide())
    assert decision.id > open_at_crash.id
    with pytest.raises(FbtoolError, match="already"):
        answer(agent, open_at_crash)
    copied = pickle.loads(pickle.dumps(agent))
    answer(copied, copied.decide())
    assert fbtool.evaluate(GRAPH, log).decisions == 7


def test_repeated_crashes_do_not_repeat_the_same_draws_in_the_log(tmp_path):
    log, state = tmp_path / "log.csv", tmp_path / "agent.json"
    fbtool.learner(GRAPH, "uniform", seed=0, log=log).save(state)
    for _ in range(30):
        agent = fbtool.load_learner(state)
        answer(agent, agent.decide())
    assert {row["action"] for row in rows_of(log)} == set(GRAPH.graph.labels)


def test_a_log_is_a_path():
    with pytest.raises(FbtoolError, match="path, not True"):
        fbtool.learner(GRAPH, log=True)


def test_a_learner_without_a_formula_for_its_chances_keeps_no_log(tmp_path):
    with pytest.raises(FbtoolError, match="ts-n has no formula"):
        fbtool.learner(GRAPH, "ts-n", log=tmp_path / "log.csv")
    assert not list(tmp_path.iterdir())
