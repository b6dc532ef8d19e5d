"""Users' own losses, variants, sweeps and rankings, from Python."""

import inspect

import numpy as np
import pandas as pd
import pytest

import fbtool
from fbtool import Budget, FbtoolError, sim
from fbtool.cli.console import show
from fbtool.render.simulation.charts import simulation_chart
from fbtool.render.simulation.sections import simulation_blocks
from fbtool.sim.ranking import ranks
from fbtool.sim.scenario import LossOptions, scenarios

NAMED = fbtool.analyze(fbtool.FeedbackGraph.from_edges([(u, v) for u in "bca" for v in "bca"]))
NUMBERED = fbtool.analyze(fbtool.FeedbackGraph.from_edges([(2, 2), (0, 0), (1, 1)]))


class Rota:
    """Plays the first `width` actions in turn."""

    def __init__(self, game, rng, width=3, mode="up"):
        self.width, self.step, self.t = width, {"up": 1, "still": 0}[mode], -1

    def act(self):
        self.t += 1
        return self.t * self.step % self.width

    def observe(self, losses):
        pass


def regret_of_first_node(analysis, **losses):
    return sim.simulate(analysis, sim.Variant(Rota, {"width": 1}), runs=1, **losses).regret.mean


@pytest.mark.parametrize(
    "means",
    [
        "1,0,0",
        "1, 0, ...",
        "a=0, b=1, c=0",
        {"c": 0, "a": 0, "b": 1},
        np.array([1.0, 0, 0]),
        pd.Series({"a": 0, "c": 0, "b": 1}),
    ],
    ids=repr,
)
def test_means_reach_their_actions(means):
    assert regret_of_first_node(NAMED, means=means, horizon=10) == 10


def test_unnamed_means_and_columns_follow_numeric_labels():
    assert NUMBERED.graph.labels[0] == "2"
    assert regret_of_first_node(NUMBERED, means=[0, 0, 1], horizon=10) == 10
    assert regret_of_first_node(NUMBERED, losses=[[0, 0, 1]] * 10) == 10


def test_a_data_frames_columns_go_by_name():
    assert regret_of_first_node(NAMED, losses=pd.DataFrame({"a": [0], "c": [0], "b": [1]})) == 1


def test_rewards_and_the_switching_cost_are_in_the_users_units(tmp_path):
    rewards = np.random.default_rng(0).integers(-20, 81, (30, 3))
    np.savetxt(tmp_path / "past.csv", rewards, "%d", ",", header="b,c,a", comments="")
    game = {"rewards": True, "value_range": (-20, 80), "adversary": "switching", "runs": 2}
    game |= {"losses": tmp_path / "past.csv", "switching_cost": 7}
    result = sim.simulate(NAMED, [Rota, "dartboard"], **game)
    earned = rewards[np.arange(30), np.arange(30) % 3].sum() - 7 * 29
    assert result.regret.values == pytest.approx([rewards.sum(axis=0).max() - earned] * 2)
    assert result.provenance.settings["switching_cost"] == 7
    plain = sim.simulate(NAMED, "dartboard", adversary="switching", switching_cost=0.07, horizon=30)
    assert result.simulations[1].bound == pytest.approx(100 * plain.simulations[0].bound)
    means = rewards.mean(axis=0)
    assert result.description == (
        "Rewards from -20 to 80 come from your table of 30 rows, in order. The best single action "
        f"on them is {'bca'[means.argmax()]}, with a mean of {means.max():.4g}."
    )


def test_the_best_action_that_is_named_is_that_of_the_rows_played():
    result = sim.simulate(NAMED, Rota, losses=[[0, 1, 1]] * 2 + [[1, 1, 0]] * 5, horizon=2, runs=1)
    assert result.description.endswith(
        "the first 2 of your table's 7 rows, in order. "
        "The best single action on them is b, with a mean of 0."
    )


def test_runs_quantiles_and_plays_agree_in_every_form():
    result = sim.simulate(NAMED, [Rota, "hedge"], means="0.2,0.5,0.9", horizon=100, runs=21)
    rota, hedge = result.simulations
    assert rota.plays == {"b": 34, "c": 33, "a": 33}
    assert hedge.plays["b"] > hedge.plays["c"] > hedge.plays["a"]
    runs = pd.DataFrame(result.to_records("runs")).groupby("label").regret
    final = pd.DataFrame(result.to_records("final")).set_index("label").sort_index()
    assert final.regret.tolist() == pytest.approx(runs.mean().tolist())
    assert final.regret_q95.tolist() == pytest.approx(runs.quantile(0.95).tolist())
    assert hedge.regret.final.quantiles["0.05"] == sorted(hedge.regret.values)[1]
    plays = pd.DataFrame(result.to_records("plays"))
    assert plays.groupby("label").share.sum().tolist() == pytest.approx([1, 1])


def test_many_runs_on_a_large_graph_keep_few_counts(tmp_path):
    sim.simulate(fbtool.generate("bandit", 2500), Rota, horizon=2, runs=100, results=tmp_path / "r")
    assert (tmp_path / "r").stat().st_size < 100 * 2500 * 2


def test_a_sweep_is_every_combination_that_a_learner_has():
    sweep = {"T": [6, 12], "width": [1, 3]}
    result = sim.simulate(NAMED, [Rota, "hedge"], means=[0, 1, 1], sweep=sweep, runs=2)
    assert [(one.learner, one.sweep) for one in result.simulations[3:]] == [
        ("Rota", {"T": 12, "width": 1}),
        ("Rota", {"T": 12, "width": 3}),
        ("hedge", {"T": 12}),
    ]
    assert [result.simulations[at].regret.means[-1] for at in (0, 1, 3, 4)] == [0, 4, 0, 8]
    assert [result.ranks()[at].best for at in (0, 3)] == [1, 1]


@pytest.mark.parametrize(
    ("name", "values", "game", "alone"),
    [
        ("T", [20, 30], {"losses": "hardest"}, {"losses": "hardest", "horizon": 30}),
        ("gap", [0, 0.4], {"losses": "change"}, {"losses": "change:0.4"}),
        ("memory", [1, 3], {"adversary": "bounded-memory"}, {"memory": 3}),
        ("switching-cost", [1, 5], {"adversary": "switching"}, {"switching_cost": 5}),
    ],
)
def test_a_point_of_a_sweep_is_that_game(name, values, game, alone):
    analysis = NAMED.at(horizon=40)
    swept = sim.simulate(analysis, "batched-exp3g", sweep={name: values}, runs=2, **game)
    (one,) = sim.simulate(analysis, "batched-exp3g", runs=2, **game | alone).simulations
    first, second = swept.simulations
    assert (second.regret, second.bound) == (one.regret, one.bound)
    assert first.regret != one.regret


def test_a_sweep_resumes_from_its_results_file(tmp_path):
    game = {"sweep": {"mode": ["up", "still"], "T": [50, 9000]}, "runs": 2, "jobs": 1}
    budget, path = Budget(), tmp_path / "sweep.json"
    stop = {"budget": budget, "progress": lambda *_: budget.cancel()}
    assert not sim.simulate(NAMED, Rota, results=path, **game, **stop).complete
    resumed = sim.simulate(NAMED, Rota, results=path, **game)
    assert resumed == sim.load_results(path) == sim.simulate(NAMED, Rota, **game)


def test_a_variants_own_setting_comes_before_the_common_one():
    result = sim.simulate(NAMED, ["hedge", "hedge,eta=2"], tuning={"eta": 3}, horizon=5, runs=1)
    assert [(one.label, one.tuning["eta"]) for one in result.simulations] == [
        ("hedge", 3),
        ("hedge,eta=2", 2),
    ]


@pytest.mark.parametrize(
    ("game", "is_bounded"),
    [
        ({"losses": "gap:0.3"}, True),
        ({"means": [0.2, 0.5, 0.5]}, True),
        ({"losses": [[0, 1, 1], [1, 0.5, 1]] * 5, "resample": True}, True),
        ({"losses": [[0, 1, 1], [1, 0.5, 1]] * 5}, False),
        ({"losses": "change:0.3"}, False),
        ({"losses": "mrw"}, False),
        ({"losses": "hardest"}, False),
        ({"adversary": "switching"}, False),
    ],
    ids=str,
)
def test_a_stationary_guarantee_is_shown_only_for_stationary_losses(game, is_bounded):
    (one,) = sim.simulate(NAMED, "ucb-n", horizon=10, runs=1, **game).simulations
    assert (one.bound is not None) == is_bounded


def test_an_action_is_set_by_its_label_as_typed():
    graph = fbtool.FeedbackGraph.from_edges(
        [(label, label) for label in ("1", "01", "1.0", "1.50")]
    )
    sweep = sim.parse_sweep(["action=1,01,1.0,1.50"])
    result = sim.simulate(graph, "constant", sweep=sweep, horizon=3, runs=1)
    assert [max(one.plays, key=one.plays.get) for one in result.simulations] == list(graph.labels)


@pytest.mark.parametrize("label", ["1", "3", "a,b", 'a,"b"', "10:30", "x=1"])
def test_any_label_can_be_a_variants_action_and_comes_back_as_given(label):
    graph = fbtool.FeedbackGraph.from_edges([(one, one) for one in ("2", label, "0")])
    given = sim.Variant("constant", {"action": label})
    (one,) = sim.simulate(graph, given, horizon=3, runs=1).simulations
    assert one.plays[label] == 3 and one.tuning == {"action": label}
    (typed,) = sim.simulate(graph, one.label, horizon=3, runs=1).simulations
    assert typed.plays == one.plays


def test_a_plug_ins_path_is_not_taken_for_a_setting(tmp_path):
    path = tmp_path / "a,b=c.py"
    path.write_text(inspect.getsource(Rota))
    (one,) = sim.simulate(NAMED, f"{path}:Rota,width=1", horizon=3, runs=1).simulations
    assert one.plays["b"] == 3


def test_one_hold_is_one_step_even_if_no_coin_is_uncertain():
    result = sim.simulate(NAMED, "constant", means=[1, 0, 0], sweep={"T": [10**12]}, runs=2)
    assert result.regret.mean == 10**12


@pytest.mark.parametrize(
    ("learner", "sweep"), [("constant", {"action": [0, 1, 2]}), ("exp3", {"anytime": [0, 1]})]
)
def test_no_line_is_drawn_between_values_that_have_nothing_between_them(learner, sweep):
    chart = simulation_chart(sim.simulate(NUMBERED, learner, sweep=sweep, horizon=9, runs=2))
    assert len(chart.rows) == len(*sweep.values())


def test_the_marks_that_the_terminal_explains_are_in_its_table(capsys):
    result = sim.simulate(NUMBERED, "exp3-ix", sweep={"T": [2, 3]}, runs=1)
    show(simulation_blocks(result), marks=True)
    table, _, remarks = capsys.readouterr().out.partition("A vacuous bound")
    assert "‡" in remarks and "‡ (vacuous)" in table


def test_all_runs_each_learner_or_says_why_not():
    result = sim.simulate(NUMBERED, ["all", Rota], horizon=20, runs=2)
    ran = [one.learner for one in result.simulations]
    assert sorted([*ran, *result.skipped]) == sorted([*sim.learner_names(), "Rota"])
    assert result.skipped["hedge"] == sim.why_not("hedge", NUMBERED)


@pytest.mark.parametrize(
    ("runs", "critical"), [(2, 12.706), (5, 2.776), (16, 2.131), (2000, 1.961)]
)
def test_a_tie_ends_at_the_critical_value_of_students_t(runs, critical):
    rng = np.random.default_rng(0)
    common, noise = 100 * rng.random(runs), rng.random(runs)
    noise = (noise - noise.mean()) / noise.std(ddof=1) * np.sqrt(runs)
    for excess, expected in ((-0.001, ["1–2", "1–2"]), (0.001, ["1", "2"])):
        assert list(map(str, ranks([common, common + noise + critical + excess]))) == expected


def test_the_options_can_be_discovered_and_a_wrong_one_is_refused():
    names = list(inspect.signature(sim.simulate).parameters)
    assert {"horizon", "rate", "executor", "sweep"} < set(names)
    assert [name for name in names if name not in sim.simulate.__doc__] == []
    with pytest.raises(TypeError, match="horizn"):
        sim.simulate(NAMED, horizn=5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"means": "0.1,0.2"}, "3 actions, but `means` has 2 numbers"),
        ({"means": "0.1,0.2,0.3,0.4,..."}, "has 4 numbers"),
        ({"means": ""}, "has 0 numbers"),
        ({"means": "0.1,x,0.3"}, "a mean is a number, not x"),
        ({"means": "0.1,nan,0.3"}, "from 0 to 1, not nan$"),
        ({"means": "1,2,3"}, "from 0 to 1, not 2; give other ends with `value_range`"),
        ({"means": "a=0.1,0.2,0.3"}, "name every mean"),
        ({"means": "a=0.1,b=0.2"}, "no mean for {c}"),
        ({"means": "a=0.1,a=0.2,b=0,c=0"}, "more than one mean for {a}"),
        ({"means": "a=0.1,b=0.2,d=0"}, "no node d"),
        ({"means": [0, 0, 0], "losses": "mrw"}, "not both"),
        ({"means": [0, 0, 0], "value_range": "5,1"}, "the lower first"),
        ({"means": [0, 0, 0], "value_range": (0, np.inf)}, "the lower first"),
        ({"means": [0, 0, 0], "value_range": "100"}, "two numbers"),
        ({"rewards": True}, "describes `means` or a table, not gap:0.1"),
        ({"resample": True}, "needs a table"),
        ({"losses": [[0, 0, 0]], "sweep": {"T": [1, 2]}}, "with `resample` any T will do"),
        ({"tuning": {"etta": 1}}, "no etta to set in hedge; the names are eta, T, gap"),
        ({"tuning": {"eta": "fast"}}, "learning rate eta is from"),
        ({"tuning": {"eta": 1}, "rate": 2}, "eta is given twice"),
        ({"tuning": {"eta": 1}, "sweep": {"eta": [2]}}, "both set and swept"),
        ({"learner": "hedge,exp3"}, "name learners one by one"),
        ({"learner": "hedge,tau=2"}, "hedge has no parameter tau"),
        ({"learner": "hedge,eta=2", "sweep": {"eta": [1]}}, "already set"),
        ({"sweep": {"eta": [1, np.nan]}}, "finite number"),
        ({"sweep": {"eta": [1, 1.0]}}, "none of them twice"),
        ({"sweep": {"eta": 1}}, "a list of values"),
        ({"sweep": {"T": [10, 0.5]}}, "whole number"),
        ({"sweep": {"T": [10]}, "horizon": 5}, "T is given twice"),
        ({"sweep": {"gap": [0.7]}}, "from 0 to 0.5"),
        ({"sweep": {"gap": [0.1]}, "losses": "mrw"}, "have a gap"),
        ({"sweep": {"memory": [1, 2]}}, "changes nothing without"),
        ({"switching_cost": 5}, "`switching_cost` changes nothing without"),
        ({"memory": 5}, "`memory` changes nothing without"),
        ({"tuning": {"T": 5, "horizon": 6}}, "T is given twice"),
        ({"sweep": {"T": [5], "horizon": [6]}}, "T is given twice"),
        ({"sweep": {"T": [True, 2]}}, "T takes a number, not True"),
        ({"sweep": {"eta": range(1, 41), "T": range(1, 41)}}, "1,600 combinations"),
        ({"sweep": {"T": range(1, 21)}, "runs": 10**5}, "2,000,000 runs in all are more"),
    ],
)
def test_bad_input_gets_one_line(options, message):
    with pytest.raises(FbtoolError, match=message):
        sim.simulate(NAMED, **{"learner": "hedge", **options})


def test_a_bound_is_vacuous_from_the_most_that_one_action_can_forgo():
    game = {"adversary": "memory-1", "means": [1, 0, 0], "horizon": 30, "runs": 1}
    learner, kept = sim.simulate(
        NUMBERED, ["batched-centred", "constant,action=0"], **game
    ).simulations
    assert kept.regret.means[-1] == 29 < learner.bound < 60 and learner.bound_is_vacuous


def test_a_larger_graph_allows_a_smaller_sweep(monkeypatch):
    monkeypatch.setattr("fbtool.sim.sweeps.MAX_SWEEP_NODES", 12)
    pair = ["hedge", "uniform"]
    assert len(sim.simulate(NAMED, pair, sweep={"T": [1, 2]}, runs=1).simulations) == 4
    for learners, horizons in ((pair, [1, 2, 3]), ("hedge", range(1, 7))):
        with pytest.raises(FbtoolError, match=r"6 combinations, .* limit of 4 on 3 nodes"):
            sim.simulate(NAMED, learners, sweep={"T": horizons})


def test_the_games_of_a_sweep_share_one_graph():
    first, second = scenarios(
        NAMED, "oblivious", None, LossOptions(), [{"T": 1}, {"T": 2}], fbtool.Budget()
    )
    assert first.game.graph is second.game.graph
