"""An option that plays no part is refused, by every function and command that takes it."""

import numpy as np
import pytest
from click.testing import CliRunner

import fbtool
from fbtool import Budget, FbtoolError, sim
from fbtool.cli.main import cli

BANDIT = fbtool.analyze(np.eye(2))
COLUMNS = ("oblivious", "switching", "memory-1", "bounded-memory")
USED = {
    ("memory", 50): {"bounded-memory"},
    ("memory", 2): {"bounded-memory"},
    ("memory", 1): {"memory-1", "bounded-memory"},
    ("switching_cost", 50): {"switching"},
    ("switching_cost", 1): {"switching"},
    ("feedback", "one-step"): {"memory-1", "bounded-memory"},
}
CALLS = {
    "simulate": lambda **game: sim.simulate(BANDIT, "exp3g", budget=Budget(0), **game),
    "check": lambda **game: sim.check(BANDIT, learner="exp3g", budget=Budget(0), **game),
    "learner": lambda **game: fbtool.learner(BANDIT, "exp3g", **game),
    "improve": lambda **game: fbtool.improve(BANDIT, **game),
}


@pytest.mark.parametrize(
    ("call", "name", "value"),
    [
        (call, *option)
        for call in CALLS
        for option in USED
        if (call, option[0]) != ("improve", "feedback")
    ],
)
def test_an_option_is_taken_exactly_where_it_plays_a_part(call, name, value):
    for column in COLUMNS:
        if column in USED[name, value]:
            CALLS[call](adversary=column, **{name: value})
        else:
            with pytest.raises(FbtoolError, match=f"`{name}` changes nothing"):
                CALLS[call](adversary=column, **{name: value})


class Remembering:
    memory = 3

    def __init__(self, game, rng):
        pass

    def loss(self, t, actions):
        return 0.0


@pytest.mark.parametrize("call", ["simulate", "check"])
def test_a_users_adversary_has_its_own_memory(call):
    with pytest.raises(FbtoolError, match="`memory` changes nothing"):
        CALLS[call](adversary=Remembering, memory=50)


@pytest.mark.parametrize(
    "line",
    [
        "improve --switching-cost 50",
        "simulate --adversary memory-1 --memory 50",
        "simulate --feedback one-step",
        "check --adversary oblivious --switching-cost 1",
        "subgraphs --memory 5",
        "subgraphs --check 0,1 --limit 5",
        "report --only drawing -o drawing.svg --horizon 5",
    ],
)
def test_a_command_names_the_option_that_it_would_ignore(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fbtool.write_graph(BANDIT.graph, "graph.txt")
    result = CliRunner().invoke(cli, [*line.split(), "graph.txt"])
    assert result.exit_code == 2
    assert line.split()[-2] in result.output
