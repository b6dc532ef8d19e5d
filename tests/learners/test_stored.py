"""Learner files of every format version, one or more for each class of player.

Never write them again. If one fails, so do users' files: migrate those in `learners/saved.py`.
To store a new learner: python tests/learners/test_stored.py NAME GRAPH
"""

import json
import sys
from pathlib import Path

import pytest

import fbtool
from fbtool.learners.algorithms import LEARNERS

STORED = Path(__file__).parent / "stored"


def later_actions():
    return json.loads((STORED / "later-actions.json").read_text())


def player_of(agent):
    return agent._state.read(lambda state: state.epoch.player)


def play(agent, rounds):
    """The actions as digits, on losses in eighths whose best action changes every 25 rounds."""
    actions = ""
    for t in range(agent.rounds, agent.rounds + rounds):
        actions += agent.act()
        nodes = map(int, agent.sees(actions[-1]))
        agent.observe({i: ((t * t + i) % 5 + 2 * ((i + t // 25) % 3)) / 8 for i in nodes})
    return actions


@pytest.mark.parametrize(
    "name",
    sorted({path.stem for path in STORED.iterdir()} - {"later-actions", "with-pending-decisions"}),
)
def test_a_stored_learner_plays_what_it_would_have(name):
    path = STORED / f"{name}.json"
    stored, agent = json.loads(path.read_text()), fbtool.load_learner(path)
    guarantee = (stored if stored["version"] == 1 else stored["progress"])["guarantee"]
    assert (agent.rounds, agent.tuning, agent.guarantee) == (37, stored["tuning"], guarantee)
    assert play(agent, 150) == later_actions()[name]


def test_every_class_of_player_has_a_file():
    frozen = {
        type(player_of(fbtool.load_learner(STORED / f"{name}.json"))) for name in later_actions()
    }
    analysis = fbtool.analyze(fbtool.generate("full-information", 2))
    assert {type(player_of(fbtool.learner(analysis, name))) for name in LEARNERS} <= frozen


def test_a_stored_learner_keeps_its_units_and_its_pending_decisions():
    """It was saved in mid-batch, with one decision dropped and an earlier batch still open."""
    agent = fbtool.load_learner(STORED / "with-pending-decisions.json")
    assert [decision.id for decision in agent.pending] == [2, 11, 13]
    assert (agent.rounds, agent.dropped, agent.max_pending) == (9, 1, 4)
    for decision in reversed(agent.pending):
        agent.observe(dict.fromkeys(decision.sees, 7), decision.id)
    assert play(agent, 60) == "000000011111000002222222222222222222222222111112222222222000"


def test_a_stored_learner_keeps_the_probabilities_of_its_graph():
    agent = fbtool.load_learner(STORED / "guarded-uncertain.json")
    assert agent.graph.probabilities.tolist() == [0.3, 0.05, 1, 0.3]


def store(name, graph):
    agent, path = fbtool.learner(graph, name, horizon=200, seed=0), STORED / f"{name}.json"
    play(agent, 37)
    with path.open("xb") as file:
        agent.save(file)
    actions = {**later_actions(), name: play(agent, 150)}
    (STORED / "later-actions.json").write_text(json.dumps(actions, indent=1) + "\n")


if __name__ == "__main__":
    store(*sys.argv[1:])
