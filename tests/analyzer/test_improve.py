import json
import math
import re
from functools import cache
from itertools import combinations, permutations, product

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings

import definitions as brute
import fbtool
from fbtool.bounds.setting import Column
from fbtool.budget import Budget
from fbtool.cli.main import cli
from fbtool.improvement import goals
from fbtool.improvement.appraisal import Appraiser
from fbtool.improvement.costs import price_list
from fbtool.improvement.market import Market
from fbtool.structure import chains
from strategies import matrices

RING = "a b\nb c\nc a\n"


def added(sees, edges):
    rows = np.asarray(sees, dtype=bool).tolist()
    for source, target in edges:
        rows[int(source)][int(target)] = True
    return tuple(map(tuple, rows))


@cache
def guarantee(sees, adversary="oblivious", horizon=10**6):
    bound = fbtool.analyze(sees, horizon=horizon).bounds.best(adversary, "upper")
    return horizon if bound is None else min(bound.value, horizon)


def purchases(sees, prices):
    """Every graph that can be bought, with its cost."""
    prices = {edge: price for edge, price in prices.items() if not sees[edge]}
    return [(sum(map(prices.get, edges)), added(sees, edges)) for edges in brute.subsets(prices)]


def unit_prices(sees):
    return dict.fromkeys(product(range(len(sees)), repeat=2), 1)


def priced_graph(seed, size, offers):
    """Mostly few enough missing edges that the dearer goals are in reach too."""
    rng = np.random.default_rng(seed)
    cells = [divmod(int(cell), size) for cell in rng.permutation(size * size)]
    sees = np.ones((size, size), dtype=bool)
    sees[tuple(zip(*cells[: offers + rng.choice([0, 1, 3, 8])], strict=True))] = False
    return sees, {cell: int(rng.choice([0, 1, 1, 1, 2, 2, 3, 5])) for cell in cells[:offers]}


def assert_true_to_its_edges(plan, sees, prices, *game):
    improved = added(sees, plan.add)
    assert len(set(plan.add)) == plan.edge_count == np.sum(improved) - sees.sum()
    assert plan.cost == sum(prices[int(source), int(target)] for source, target in plan.add)
    assert plan.graph_class == brute.graph_class(improved)
    assert plan.regret.upper == guarantee(improved, *game)
    return improved


def assert_goals_match_brute_force(sees, costs):
    prices = costs or unit_prices(sees)
    found, options = fbtool.improve(sees, costs=costs), purchases(sees, prices)
    assert [plan.goal for plan in found.plans] == [
        g for g in brute.GOALS if not brute.GOALS[g](sees)
    ]
    for plan in found.plans:
        meeting = [(cost, graph) for cost, graph in options if brute.GOALS[plan.goal](graph)]
        if not meeting:
            assert plan.cost is plan.add is None
            assert plan.blocked_by and all(node in plan.obstacle for node in plan.blocked_by)
            continue
        assert plan.optimal and plan.cost == min(meeting)[0]
        assert brute.GOALS[plan.goal](assert_true_to_its_edges(plan, sees, prices))
        ties = [graph for cost, graph in meeting if cost == plan.cost]
        assert plan.regret.upper == min(map(guarantee, ties))


def assert_curve_matches(found, options, most):
    expected = []
    for cost, value in sorted(option for option in options if option[0] <= most):
        if not expected or value < expected[-1][1]:
            expected.append((cost, value))
    plan = found.plan("budget")
    assert [(point.cost, point.guarantee) for point in found.curve] == expected
    assert plan.optimal and (plan.cost, plan.regret.upper) == expected[-1]


def small_graphs(every):
    """Those on two nodes and on three, one of each shape unless `every`."""
    for size in (2, 3):
        for cells in product((False, True), repeat=size * size):
            sees = np.reshape(cells, (size, size))
            orders = permutations(range(size))
            if every or all(cells <= tuple(sees[np.ix_(at, at)].ravel()) for at in orders):
                yield sees


@pytest.mark.parametrize("every", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_goals_on_the_smallest_graphs(every):
    for sees in list(small_graphs(every))[:: 1 if every else 9]:
        assert_goals_match_brute_force(sees, None)


@pytest.mark.parametrize(
    "seeds", [range(12), pytest.param(range(12, 300), marks=pytest.mark.slow)], ids=str
)
def test_goals_with_prices(seeds):
    for seed in seeds:
        assert_goals_match_brute_force(*priced_graph(seed, 3 + seed % 3, 5 + seed % 3 * 2))


@pytest.mark.slow
@pytest.mark.parametrize("adversary", ["oblivious", "switching", "memory-1"])
def test_budgets_against_an_analysis_of_every_purchase(adversary):
    cases = [(sees, None) for sees in small_graphs(adversary == "oblivious")]
    for sees, costs in cases + [priced_graph(seed, 4 + seed % 2, 10) for seed in range(6)]:
        prices = costs or unit_prices(sees)
        found = fbtool.improve(sees, costs=costs, budget=7, adversary=adversary, time_limit=None)
        options = [(cost, guarantee(graph, adversary)) for cost, graph in purchases(sees, prices)]
        assert_curve_matches(found, options, 7)
        assert_true_to_its_edges(found.plan("budget"), sees, prices, adversary)


def scorer(sees, costs=None, adversary="oblivious", horizon=10**6):
    graph = fbtool.FeedbackGraph.from_matrix(sees)
    market = Market.of(graph, None if costs is None else price_list(graph, costs))
    appraiser = Appraiser(market, fbtool.analyze(graph, horizon=horizon), Column(adversary))
    return lambda cells: appraiser.analysed(np.array(cells, dtype=int), Budget()).guarantee


@pytest.mark.parametrize(
    "seeds", [range(1), pytest.param(range(1, 100), marks=pytest.mark.slow)], ids=str
)
def test_the_search_finds_the_curve_that_trying_everything_does(seeds):
    for seed in seeds:
        sees, costs = priced_graph(seed, 4 + seed % 2, 10 if seed < 2 else 12)
        game = {"adversary": list(Column)[seed // 2 % 4], "horizon": 10 ** (6 - seed % 5)}
        score, most = scorer(sees, costs, **game), [math.inf, 6, 9][seed % 3]
        options = [
            (sum(map(costs.get, edges)), score([u * len(sees) + v for u, v in edges]))
            for edges in brute.subsets(costs)
        ]
        found = fbtool.improve(sees, costs=costs, budget=most, time_limit=None, **game)
        assert_curve_matches(found, options, most)


def test_the_search_is_exact_where_self_loops_leave_money_for_one_edge_or_none():
    sees = np.roll(np.eye(4, dtype=bool), 1, axis=1)
    score, cells = scorer(sees), np.flatnonzero(~sees)
    options = [(size, score(one)) for size in range(3) for one in combinations(cells, size)]
    assert_curve_matches(fbtool.improve(sees, budget=2), options, 2)


@cache
def scorer_from_nothing(size, *game):
    return scorer(np.zeros((size, size)), None, *game)


@pytest.mark.parametrize(
    ("adversary", "horizon"),
    [
        pytest.param(column, horizon, marks=[pytest.mark.slow] * (horizon != 10**4))
        for column in list(Column)[:3]
        for horizon in (3, 30, 300, 10**4, 10**6, 10**12)
    ],
)
def test_no_edge_but_a_loop_raises_a_guarantee(adversary, horizon):
    """The exact search rests on this."""
    rng = np.random.default_rng(0)
    for size in (3, 4, 5) * (2 if horizon == 10**4 else 40):
        score, sees = scorer_from_nothing(size, adversary, horizon), np.zeros((size, size))
        np.fill_diagonal(sees, rng.random(size) < rng.choice([0, 0.5, 0.8, 1]))
        values = [score(np.flatnonzero(sees))]
        for cell in rng.permutation(np.flatnonzero(1 - np.eye(size))):
            sees.flat[cell] = 1
            values.append(score(np.flatnonzero(sees)))
        assert values == sorted(values, reverse=True)


def test_the_loopless_node_is_chosen_by_what_it_saves():
    costs = {(0, 0): 5, (1, 1): 4, (2, 2): 1, (0, 1): 1, (0, 2): 1, (1, 2): 1}
    costs |= {(1, 0): 3, (2, 0): 3, (2, 1): 2}
    # Leaving 0 loopless saves 5 − 2 − 2, and leaving 1 saves 4 − 1.
    plan = fbtool.improve(np.zeros((3, 3)), costs=costs).plan("strongly-revealing")
    assert plan.cost == 10 and ("1", "1") not in plan.add


def test_decimal_prices_fit_the_budget_that_they_sum_to():
    found = fbtool.improve(np.eye(2), costs={(0, 1): 0.1, (1, 0): 0.2}, budget=0.3)
    assert (found.plan().cost, found.plan().graph_class) == (0.3, "full-information")


@settings(max_examples=15)
@given(matrices(min_nodes=2))
def test_a_plan_that_is_only_counted_has_the_cost_of_the_listed_one(sees):
    market = Market.of(fbtool.FeedbackGraph.from_matrix(sees), None)
    for goal in (goals.Goal.STRONGLY_REVEALING, goals.Goal.FULL_INFORMATION):
        menu = next(goals.menus(market, goal))
        assert goals.edge_count(market, goal) == len(menu.fixed) + len(set(menu.groups))


def test_a_large_sparse_graph_is_counted_where_it_cannot_be_listed():
    size = 3000
    path = fbtool.FeedbackGraph.from_edges(np.column_stack((range(size - 1), range(1, size))))
    found = fbtool.improve(path, horizon=10**9, budget=size * size, time_limit=0)
    pairs = size * (size - 1) // 2
    everything = size * size - (size - 1)
    assert [plan.cost for plan in found.plans] == [1, size, pairs, everything, everything]
    assert [plan.add is None for plan in found.plans] == [False, False, True, True, True]
    assert found.plans[1].graph_class.is_strong
    full = found.plans[-1].regret
    assert 0 < full.lower < full.upper == pytest.approx(math.sqrt(10**9 * math.log(size) / 2))


@pytest.mark.parametrize(
    ("sees", "horizon"), [(np.eye(18, k=1), 10**6), (np.eye(18), 10**18)], ids=["path", "bandit"]
)
def test_a_counted_plan_promises_no_more_than_the_listed_one(sees, horizon, monkeypatch):
    listed = fbtool.improve(sees, horizon=horizon).plan("strongly-revealing")
    monkeypatch.setattr(goals, "MOST_LISTED_EDGES", 0)
    counted = fbtool.improve(sees, horizon=horizon).plan("strongly-revealing")
    assert counted.add is None and counted.cost == listed.cost
    assert counted.regret.upper >= listed.regret.upper


@pytest.mark.parametrize(
    ("family", "adversary", "most", "number", "reached"),
    [
        ("bandit", "oblivious", 18, "mas", 9),  # Nine pairs, which Turán's theorem shows is best.
        ("bandit", "oblivious", 36, "mas", 6),
        ("cycle", "oblivious", 9, "delta", 9),
    ],
)
def test_past_exact_search_the_budget_still_buys_much(family, adversary, most, number, reached):
    graph = fbtool.generate(family, 18)
    found = fbtool.improve(graph, budget=most, adversary=adversary, time_limit=None)
    plan = found.plan()
    assert not plan.optimal and plan.cost <= most and plan.guarantee_falls
    assert getattr(fbtool.analyze(plan.graph), number).upper <= reached
    for earlier, later in zip(found.curve, found.curve[1:], strict=False):
        assert earlier.cost < later.cost and earlier.guarantee > later.guarantee


def test_one_way_edges_that_mend_a_chain_are_bought():
    chain = np.tril(np.ones((40, 40)))
    broken = chain.copy()
    broken[[9, 19, 29], [8, 18, 28]] = broken[[10, 20, 30], [8, 18, 28]] = 0
    broken[10, 9] = 0
    whole = fbtool.analyze(chain).bounds.best("oblivious", "upper").value
    found = fbtool.improve(broken, budget=7, time_limit=None)
    assert found.plan("budget").regret.upper == whole < 0.8 * found.regret.upper


def test_a_large_bandit_is_made_strongly_revealing_as_one_chain():
    plan = fbtool.improve(np.eye(60), time_limit=None).plan("strongly-revealing")
    assert plan.analysis.mas.lower == 60 and plan.analysis.structure.width.a == 1


@pytest.mark.parametrize("seed", range(6))
def test_the_methods_for_large_graphs_on_a_small_one(seed, monkeypatch):
    sees, costs = priced_graph(seed, 4, 10)
    exact = fbtool.improve(sees, costs=costs, budget=4, time_limit=None)
    monkeypatch.setattr(chains, "SMALL_GRAPH_NODES", 0)
    found = fbtool.improve(sees, costs=costs, budget=4, time_limit=None)
    assert [plan.cost for plan in found.plans[:-1]] == [plan.cost for plan in exact.plans[:-1]]
    assert found.plan().cost <= 4 and found.plan().regret.upper >= exact.plan().regret.upper
    for plan in (plan for plan in found.plans if plan.add is not None):
        improved = assert_true_to_its_edges(plan, sees, costs)
        assert plan.goal == "budget" or brute.GOALS[plan.goal](improved)


def test_a_cancelled_search_says_so_and_keeps_the_goals():
    clock = Budget()
    clock.cancel()
    found = fbtool.improve(np.eye(4), budget=5, clock=clock)
    assert [(plan.cost, plan.optimal) for plan in found.plans] == [
        (6, True),
        (12, True),
        (0, False),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"costs": {(0, 1): -1}}, "the price of 0 → 1 is a number, 0 or more, not -1"),
        ({"costs": {(0, 1): math.nan}}, "not nan"),
        ({"costs": {(0, 1): "2"}}, "not '2'"),
        ({"costs": {(0, 1): 1e300}}, "the price of 0 → 1 is above"),
        ({"costs": {(0, 7): 1}}, "no node 7"),
        ({"costs": {(0, 1): 1, ("0", "1"): 2}}, "0 → 1 has two prices"),
        ({"costs": {"01": 1}}, "pair, not '01'"),
        ({"costs": [(0, 1, 1)]}, "not a list"),
        ({"budget": -1}, "`budget` is a number, 0 or more"),
        ({"budget": math.nan}, "not nan"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(fbtool.FbtoolError, match=message):
        fbtool.improve(np.eye(2), **options)


def run(*arguments, edges=RING):
    return CliRunner().invoke(cli, ["improve", "-", *map(str, arguments)], input=edges)


def test_the_command_with_prices_a_budget_and_an_output(tmp_path):
    costs, output = tmp_path / "costs.csv", tmp_path / "better.txt"
    costs.write_text("source,target,price\na,a,2\nb,b,2.5\nc,c,9\na,c,1\n")
    found = json.loads(run("--costs", costs, "--budget", 5.5, "--json", "-o", output).stdout)
    strong, _, full, budget = found["plans"]
    assert (strong["goal"], strong["cost"], strong["optimal"]) == ("strongly-observable", 5.5, True)
    assert strong["add"] == [["a", "a"], ["a", "c"], ["b", "b"]]
    assert (full["add"], full["cost"], full["blocked_by"]) == (None, None, ["b", "a"])
    written = fbtool.analyze(output)
    assert written.graph_class == budget["class"] == strong["class"]
    assert written.bounds.best("oblivious", "upper").value == budget["regret"]["upper"]
    assert budget["provably_better"] and budget["regret"]["upper"] < found["regret"]["lower"]


def test_nothing_is_written_for_a_goal_out_of_reach(tmp_path):
    costs, output = tmp_path / "costs.txt", tmp_path / "better.txt"
    costs.write_text("a a 1\n")
    done = run("--costs", costs, "-o", output)
    assert done.exit_code == 2 and "neither b → b nor c → b is allowed" in done.stderr
    assert not output.exists()
    assert run("--costs", costs, "-o", costs).exit_code == 2 and costs.read_text() == "a a 1\n"


def test_labels_stay_text_in_every_view():
    edges = "[red]x <b>\n<b> [red]x\n<b> c\n"
    assert "[red]x → [red]x" in run("--budget", 2, edges=edges).stdout
    graph = fbtool.FeedbackGraph.from_edges(map(str.split, edges.splitlines()))
    found = fbtool.improve(graph, budget=2)
    assert "&lt;b&gt; → &lt;b&gt;" in found._repr_html_()
    assert [row["cost"] for row in found.to_records()] == [plan.cost for plan in found.plans]


def test_one_purchase_is_shown_once_for_all_that_it_meets():
    text = run("--budget", 4).stdout
    assert text.count("a → a, b → b, c → c") == 1
    assert "budget 4 (cost 3)\nBuy the same as above" in text
    assert not re.search(r"[│┤].*[a-e]{2}", text), "two labels of the plot touch"
