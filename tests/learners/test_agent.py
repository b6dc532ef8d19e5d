"""`fbtool.learner`: the simulator's learner, driven by hand, saved and restarted."""

import copy
import csv
import json
import pickle
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pytest

import fbtool
from fbtool import FbtoolError, sim
from fbtool.kernels import running
from fbtool.learners.learner import Learner

GRAPHS = [
    fbtool.analyze(fbtool.generate(family, size))
    for family, size in [
        ("cycle", 3),
        ("looped-cycle", 14),
        ("loopy-star", 3),
        ("apple-tasting", 2),
        ("full-information", 3),
    ]
]
COLUMNS = ("oblivious", "switching", "memory-1")
NAMES = sim.learner_names()


def graphs_for(name):
    return [analysis for analysis in GRAPHS if not sim.why_not(name, analysis)]


def table_for(analysis, rounds):
    rng = np.random.default_rng(rounds)
    return rng.random((rounds, analysis.graph.node_count)) * rng.random(analysis.graph.node_count)


def show(agent, action, row):
    agent.observe({str(i): row[i] for i in agent.graph.sees.row(int(action))})


def play(agent, table):
    actions = []
    for row in table:
        actions.append(int(agent.act()))
        show(agent, actions[-1], row)
    return actions


@pytest.mark.parametrize("name", NAMES)
def test_a_loop_gives_the_simulators_regret_and_tuning(name):
    for analysis in graphs_for(name):
        table = table_for(analysis, 211)
        for column in COLUMNS:
            feedback = "counterfactual" if "memory" in column else None
            game = {"adversary": column, "feedback": feedback, "seed": 3}
            result = sim.simulate(analysis, name, losses=table, runs=1, **game)
            agent = fbtool.learner(analysis, name, horizon=211, **game)
            late = int(column == "memory-1")
            actions = play(agent, np.vstack((np.zeros_like(table[:late]), table[: 211 - late])))
            counted = table[: 211 - late]
            paid = counted[np.arange(211 - late), actions[: 211 - late]].sum()
            paid += np.count_nonzero(np.diff(actions)) * (column != "oblivious")
            (one,) = result.simulations
            assert paid - counted.sum(axis=0).min() == pytest.approx(result.regret.mean)
            assert agent.tuning == one.tuning
            assert one.bound == (agent.guarantee and agent.guarantee * (1 + late))


@pytest.mark.parametrize("column", COLUMNS)
def test_every_interface_takes_the_recommended_learner(column):
    for analysis in GRAPHS:
        bound = analysis.at(horizon=300).bounds.recommended(column)
        agent = fbtool.learner(analysis, horizon=300, adversary=column)
        (one,) = sim.simulate(analysis, adversary=column, horizon=300, runs=1).simulations
        assert agent.name == one.learner == bound.theorem.learner
        assert agent.tuning == one.tuning == bound.tuning.parameters
        assert agent.guarantee == bound.value


@pytest.mark.parametrize("name", NAMES)
def test_saving_and_loading_changes_no_later_action(name, tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "agent.json"
    for analysis, column in zip(graphs_for(name) * 3, COLUMNS * 2, strict=False):
        table = table_for(analysis, 200)
        steady, agent = (
            fbtool.learner(analysis, name, horizon=61, adversary=column, seed=5) for _ in range(2)
        )
        stops = {0, 121, 122, *rng.integers(400, size=4).tolist()}
        for step in range(400):
            if step in stops:
                agent.save(path)
                agent = fbtool.load_learner(path)
                assert (agent.probabilities, agent.rounds) == (steady.probabilities, step // 2)
            if step % 2 == 0:
                action = steady.act()
                assert agent.act() == action
            else:
                show(steady, action, table[step // 2])
                show(agent, action, table[step // 2])
        assert (agent.guarantee, agent.horizon) == (steady.guarantee, 61 + 122 + 244)


@pytest.mark.parametrize("name", NAMES)
def test_probabilities_match_the_frequencies(name):
    """Action by action, plays less chances is a martingale, also when weighted by the chances."""
    analysis = graphs_for(name)[0]
    count, column = analysis.graph.node_count, "switching"
    agent = fbtool.learner(analysis, name, horizon=40, adversary=column, switching_cost=0.1, seed=0)
    assert agent.probabilities is None
    chances, played = [], []
    for row in table_for(analysis, 2500):
        action = agent.act()
        before = agent.probabilities
        show(agent, action, row)
        assert agent.probabilities == before
        if before is None:
            assert name in WITHOUT_CLOSED_FORM
            return
        chances.append(list(before.values()))
        played.append(np.arange(count) == int(action))
    chances, played = np.array(chances), np.array(played)
    assert chances.sum(axis=1) == pytest.approx(1)
    assert chances[played].min() > 0
    for weight in (1, chances):
        errors = (weight * (played - chances)).sum(axis=0)
        variances = (weight**2 * chances * (1 - chances)).sum(axis=0)
        assert (abs(errors) <= 4 * np.sqrt(variances) + 1).all()


WITHOUT_CLOSED_FORM = {"lazy-leader", "probing-hedge", "ts-n", "ts-maxn"}


@pytest.mark.parametrize("name", [name for name in NAMES if name not in WITHOUT_CLOSED_FORM])
def test_the_log_has_the_chance_that_each_loss_had_to_be_seen(name, tmp_path):
    analysis, expected = graphs_for(name)[0], []
    agent = fbtool.learner(analysis, name, horizon=40, seed=0, log=tmp_path / "log.csv")
    for row in table_for(analysis, 40):
        action = agent.act()
        chances = np.array(list(agent.probabilities.values())) @ analysis.graph.sees.to_dense()
        expected += [chances[int(node)] for node in agent.sees(action)]
        show(agent, action, row)
    rows = csv.DictReader((tmp_path / "log.csv").read_text().splitlines())
    assert [float(row["chance"]) for row in rows if row["node"]] == pytest.approx(expected)


def test_a_player_s_chances_may_use_its_fields_as_numpy_arrays(tmp_path):
    class Even(NamedTuple):
        shares: np.ndarray

        def act(self, t, rng):
            return int(rng.random() < self.shares[1]), 1, False

        def chances(self, action, elapsed):
            return self.shares / self.shares.sum()

    even = Learner("even", "even play", lambda game, plan: lambda rng: Even(np.full(2, 0.5)))
    agent = fbtool.learner("bandit:2", even, log=tmp_path / "log.csv")
    assert agent.decide().probability == 0.5


@pytest.mark.parametrize("name", [None, pytest.param("ts-n", marks=pytest.mark.slow)])
def test_machine_code_takes_over_and_plays_the_same(name, monkeypatch):
    analysis = fbtool.analyze(fbtool.generate("reserve-prices", 40))
    table = table_for(analysis, 60)
    monkeypatch.undo()  # The tests' own setting, which keeps most learners interpreted.
    agent, twin = (fbtool.learner(analysis, name, seed=1) for _ in "ab")
    monkeypatch.setattr(running, "_has_code", lambda *_: False)
    expected, actions = play(twin, table), play(agent, table[:30])
    monkeypatch.undo()
    monkeypatch.setattr(running, "_LONGEST_CALL_SECONDS", -1)  # So that it waits for the compiler.
    monkeypatch.setattr(running, "_IMPORT_SECONDS", -1)
    monkeypatch.setattr(running, "_interpret", None)
    assert actions + play(agent, table[30:]) == expected
    assert agent.probabilities == twin.probabilities


def test_past_its_horizon_it_doubles_and_the_guarantees_add_up():
    game = {"adversary": "switching", "switching_cost": 3}
    agent, table = (
        fbtool.learner(GRAPHS[2], horizon=500, seed=0, **game),
        table_for(GRAPHS[2], 3500),
    )
    first = agent.guarantee
    actions = play(agent, table[:500])
    assert (agent.guarantee, agent.horizon) == (first, 500)
    actions += play(agent, table[500:])
    parts = [fbtool.learner(GRAPHS[2], agent.name, horizon=n, **game) for n in (500, 1000, 2000)]
    assert agent.guarantee == pytest.approx(sum(part.guarantee for part in parts) + 2 * 3)
    assert (agent.horizon, agent.rounds, agent.tuning) == (3500, 3500, parts[-1].tuning)
    paid = table[np.arange(3500), actions].sum() + 3 * np.count_nonzero(np.diff(actions))
    assert paid - table.sum(axis=0).min() < agent.guarantee < 3500 / 2


@pytest.mark.parametrize(
    ("losses", "message"),
    [
        ({"0": 0.5}, "loss of 1 is missing"),
        ({"0": 0, "1": 0, "2": 0, "x": 0}, "no node x"),
        ({"0": 0, 0: 0, "1": 0}, "given twice"),
        ({"0": 0, "1": 1.5, "2": 0}, "from 0 to 1, not 1.5"),
        ({"0": 0, "1": -1e-9, "2": 0}, "from 0 to 1"),
        ({"0": 0, "1": float("nan"), "2": 0}, "not nan"),
        ({"0": 0, "1": "0.5", "2": 0}, "from 0 to 1"),
        ({"0": 0, "1": None, "2": 0}, "from 0 to 1"),
        ({"0": 0, "1": 10**400, "2": 0}, "from 0 to 1"),
        ([0, 0, 0], "maps labels to numbers"),
    ],
)
def test_a_refused_call_changes_nothing(losses, message):
    agent, twin = (fbtool.learner(GRAPHS[-1], horizon=50, seed=0) for _ in range(2))
    with pytest.raises(FbtoolError, match="call `decide` or `act` first"):
        agent.observe({})
    assert agent.act() == twin.act()
    with pytest.raises(FbtoolError, match=message):
        agent.observe(losses)
    with pytest.raises(FbtoolError, match="1 decision already awaits"):
        agent.act()
    agent.observe({0: np.True_, 1: np.float32(0.5), 2: 0})
    twin.observe({"0": 1.0, "1": 0.5, "2": 0.0})
    assert play(agent, table_for(GRAPHS[-1], 60)) == play(twin, table_for(GRAPHS[-1], 60))
    assert agent.probabilities == twin.probabilities


def test_a_loss_that_the_action_does_not_see_is_refused():
    agent = fbtool.learner(GRAPHS[0], "centred")
    action = agent.act()
    with pytest.raises(FbtoolError, match=f"loss of {action} is one too many"):
        agent.observe({action: 0, (int(action) + 1) % 3: 0})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "hedge"}, "needs full information"),
        ({"name": "exp5"}, "no learner exp5"),
        ({"etta": 1}, "no parameter etta; it has eta"),
        ({"eta": float("nan")}, "learning rate"),
        ({"seed": -1}, "seed"),
        ({"adversary": "nasty"}, "adversary is one of"),
        ({"horizon": 0}, "horizon"),
        ({"eta": 10**400}, "learning rate"),
        ({"problem": 1}, "no parameter problem"),
        ({"switching_cost": 5}, "`switching_cost` changes nothing without adversary='switching'"),
        ({"memory": 5}, "`memory` changes nothing without adversary='bounded-memory'"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(FbtoolError, match=message):
        fbtool.learner(GRAPHS[0], **arguments)


@pytest.mark.parametrize(
    ("name", "odd", "plain"),
    [
        ("centred", {"eta": Fraction(1, 8)}, {"eta": 0.125}),
        ("batched-centred", {"tau": np.int64(5)}, {"tau": 5}),
        ("batched-centred", {"switching_cost": np.float32(0.5)}, {"switching_cost": 0.5}),
        ("constant", {"action": (0, 1)}, {"action": "(0, 1)"}),
    ],
)
def test_an_arguments_type_changes_nothing_even_across_a_save(name, odd, plain, tmp_path):
    graph = fbtool.FeedbackGraph.from_edges([("a", "a"), ("(0, 1)", "(0, 1)")])
    agent, twin = (fbtool.learner(graph, name, adversary="switching", **kw) for kw in (odd, plain))
    agent.save(tmp_path / "agent.json")
    for one in (agent, fbtool.load_learner(tmp_path / "agent.json")):
        assert (one.tuning, repr(one.guarantee)) == (twin.tuning, repr(twin.guarantee))


@pytest.mark.parametrize("loss", [Decimal("0.5"), np.array(0.5), Fraction(1, 2)])
def test_a_loss_counts_the_same_under_a_number_as_under_its_label(loss):
    agents = [fbtool.learner(GRAPHS[-1], horizon=50, seed=0) for _ in range(2)]
    for agent, key in zip(agents, (int, str), strict=True):
        agent.act()
        agent.observe({key(0): loss, key(1): 0, key(2): 1})
        agent.act()
    assert agents[0].probabilities == agents[1].probabilities


@pytest.mark.parametrize(
    "copied", [copy.copy, copy.deepcopy, lambda agent: pickle.loads(pickle.dumps(agent))]
)
def test_a_copy_goes_on_alike_and_shares_nothing(copied):
    agent, table = fbtool.learner(GRAPHS[1], horizon=50), table_for(GRAPHS[1], 80)
    play(agent, table[:20])
    twin = copied(agent)
    assert play(agent, table) == play(twin, table)


def test_an_override_is_played_and_voids_the_guarantee():
    agent = fbtool.learner(GRAPHS[0], g=1)
    assert (agent.guarantee, agent.tuning["g"]) == (None, 1)


def test_a_horizon_too_short_for_any_bound_is_lengthened_to_the_first_that_has_one():
    agent = fbtool.learner(GRAPHS[0], horizon=5, adversary="bounded-memory", memory=9)
    assert agent.name == "probing-hedge" and 5 < agent.guarantee <= agent.horizon


def test_nothing_is_recommended_where_nothing_can_be_learned():
    with pytest.raises(FbtoolError, match="no action sees 1"):
        fbtool.learner([[1, 0], [1, 0]])
    with pytest.raises(FbtoolError, match=r"^with one action"):
        fbtool.learner([[1]])


def test_a_file_that_is_damaged_newer_or_another_is_refused(tmp_path):
    path = tmp_path / "agent.json"
    fbtool.learner(GRAPHS[0]).save(path)
    text = path.read_text()
    for changed, message in [
        (text[:-20], "damaged"),
        (text.replace('"observed": 0', '"observed": 1'), "damaged"),
        (json.dumps({**json.loads(text), "version": 3}), "newer fbtool"),
        ("[]", "not an fbtool learner"),
    ]:
        path.write_text(changed)
        with pytest.raises(FbtoolError, match=message):
            fbtool.load_learner(path)


@pytest.mark.parametrize("name", NAMES)
def test_every_learner_goes_on_after_dropped_decisions(name):
    analysis = graphs_for(name)[0]
    agent = fbtool.learner(analysis, name, horizon=40, adversary="switching", seed=0)
    for t, row in enumerate(table_for(analysis, 90)):
        action = agent.act()
        agent.drop() if t < 30 or t % 3 == 0 else show(agent, action, row)
    assert (agent.dropped, agent.rounds) == (50, 40)
    assert agent.probabilities is None or sum(agent.probabilities.values()) == pytest.approx(1)
