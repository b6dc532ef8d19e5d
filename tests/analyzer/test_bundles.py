"""Bundles and probabilities for sale, against trying every purchase."""

import json
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import definitions as brute
import fbtool
from fbtool.cli.main import cli
from fbtool.errors import FbtoolError
from fbtool.improvement import exact
from fbtool.io.prices import read_prices

PAIR = fbtool.FeedbackGraph.from_edges([("a", "b")])


def random_market(seed, size, count, chances):
    rng, costs = np.random.default_rng(seed), {}
    matrix = rng.choice(chances, (size, size)) * (rng.random((size, size)) < 0.35)
    for name in range(count):
        ends = rng.integers(size, size=(rng.integers(1, 5), 2)).tolist()
        edges = [(*pair, rng.choice(chances)) for pair in ends]
        costs[f"bundle {name}"] = (int(rng.integers(7)), edges)
    return matrix, costs


def after(matrix, costs, names):
    improved = matrix.copy()
    for name in names:
        for source, target, chance in costs[name][1]:
            improved[source, target] = max(improved[source, target], chance)
    return sum(costs[name][0] for name in names), tuple(map(tuple, improved.tolist()))


def cheapest_ways(matrix, costs):
    """Each graph that can be bought, with its least cost."""
    bought = (after(matrix, costs, names) for names in brute.subsets(costs))
    return {improved: cost for cost, improved in sorted(bought, reverse=True)}


def require_as_named(purchase, matrix, costs):
    cost, improved = after(matrix, costs, purchase.bundles)
    assert (cost, fbtool.FeedbackGraph.from_matrix(improved)) == (purchase.cost, purchase.graph)
    return improved


@pytest.mark.parametrize("seed", range(4))
def test_each_goal_is_reached_at_the_least_cost(seed):
    matrix, costs = random_market(seed, 4, 11, [1.0])
    if seed % 2:
        costs["everything"] = (15, [(u, v, 1) for u in range(4) for v in range(4)])
    graphs = cheapest_ways(matrix, costs)
    plans = fbtool.improve(matrix, costs=costs, time_limit=None).plans
    assert plans
    for plan in plans:
        meets = brute.GOALS[plan.goal]
        least = min((cost for sees, cost in graphs.items() if meets(sees)), default=None)
        assert (plan.cost, plan.optimal) == (least, True)
        assert least is None or meets(require_as_named(plan, matrix, costs))


@pytest.mark.parametrize(
    ("seed", "count", "chances"),
    [
        (0, 5, [1.0]),
        (1, 4, [0.05, 0.3, 1]),
        *(pytest.param(seed, 12, [1.0], marks=pytest.mark.slow) for seed in range(4)),
        *(pytest.param(seed, 6, [0.05, 0.3, 1], marks=pytest.mark.slow) for seed in range(4)),
    ],
)
def test_the_curve_is_that_of_every_purchase(seed, count, chances):
    matrix, costs = random_market(seed, 4, count, chances)
    points, curve = [], []
    for improved, cost in cheapest_ways(matrix, costs).items():
        if cost <= 9:
            bound = fbtool.analyze(improved).bounds.best("oblivious", "upper")
            points.append((cost, min(bound.value, 10**6) if bound else 10**6))
    for point in sorted(points):
        if not curve or point[1] < curve[-1][1]:
            curve.append(point)
    found = fbtool.improve(matrix, costs=costs, budget=9, time_limit=None)
    assert [(point.cost, point.guarantee) for point in found.curve] == curve
    assert found.plan().optimal
    for purchase in (*found.curve, found.plan()):
        require_as_named(purchase, matrix, costs)


def test_a_bundle_is_shown_as_one_purchase(tmp_path):
    rows = [f"{low},{high},500,track lost sales" for high in range(15) for low in range(high)]
    (tmp_path / "prices.csv").write_text("\n".join(["source,target,price,bundle", *rows]))
    arguments = ["improve", "inventory:15", "--costs", str(tmp_path / "prices.csv")]
    assert '"track lost sales" (105 edges)' in CliRunner().invoke(cli, arguments).stdout
    (plan,) = json.loads(CliRunner().invoke(cli, [*arguments, "--json"]).stdout)["plans"]
    assert (plan["cost"], plan["bundles"], plan["edges"]) == (500, ["track lost sales"], 105)


@pytest.mark.parametrize("costs", [None, {(0, 0): 1}, {(0, 0, 0.05): 0, (0, 0, 1): 1}])
def test_an_edge_that_is_there_can_be_made_sure(costs):
    plan = fbtool.improve([[0.1, 1], [1e-6, 1]], costs=costs, budget=1).plan()
    assert plan.guarantee_falls and (plan.cost, plan.edge_count) == (1, 1)
    assert plan.graph.edge_count == 4 and (plan.graph.probabilities == 1).sum() == 3


@pytest.mark.slow
def test_edges_that_only_help_together_are_found(monkeypatch):
    monkeypatch.setattr(exact, "MOST_ITEMS", 0)  # The exact search would not end.
    graph = fbtool.generate("full-information", 6, edge_probability=0.1)
    assert fbtool.improve(graph, budget=8).plan().guarantee_falls


@pytest.mark.parametrize("limit", [60, None])
def test_guarantees_that_a_time_limit_may_have_loosened_prove_no_plan_the_best(limit):
    found = fbtool.improve(np.eye(17) / 2, costs={(0, 0): 1}, budget=1, time_limit=limit)
    assert found.plan().guarantee_falls and found.plan().optimal == (limit is None)


def test_a_plan_that_ran_out_of_time_still_meets_its_goal():
    costs = {f"pair {u}": (1, [(u, u), ((u + 1) % 12,) * 2]) for u in range(12)}
    plan = fbtool.improve("cycle:12", costs=costs, time_limit=0).plan()
    assert not plan.optimal and plan.graph.self_loop_count == 12


def test_the_columns_are_found_by_name():
    text = "Bundle,Probability (%),from,to,cost\n2nd audit,50,a,a,$7\n2nd audit,,b,b,\n,5%,a,a,$1\n"
    listed = read_prices(BytesIO(text.encode()), PAIR)
    assert listed.bundles == ["2nd audit", "2nd audit", ""]
    assert (listed.prices.tolist(), listed.probabilities.tolist()) == ([7, 7, 1], [0.5, 1, 0.05])


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("a,a,5,,x\nb,b,6,,x", "line 3.*second price"),
        ("a,a,,,x\nb,b,6,,x", "line 2.*no price"),
        ("a,a,5,,x\nb,b,five,,x", "line 3.*no price"),
        ("a,a,5,,x\nb,b,,,", "line 3.*no price"),
        ("a,a,5,0.5,x\na,a,5,0.6,x", "line 3.*repeats"),
        ("a,a,5,0.5,\na,a,6,0.5,", "line 3.*repeats"),
        *((f"a,a,5,{chance},", "line 2.*probability") for chance in ("0", "20", "often")),
    ],
)
def test_a_faulty_row_is_named(rows, words):
    with pytest.raises(FbtoolError, match=words):
        read_prices(BytesIO(f"source,target,price,probability,bundle\n{rows}\n".encode()), PAIR)


def test_a_probability_is_never_taken_for_the_price():
    with pytest.raises(FbtoolError, match="headed price"):
        read_prices(BytesIO(b"source,target,probability\na,a,0.5\n"), PAIR)


@pytest.mark.parametrize(
    "costs", [{"x": 3}, {"x": (3, 4)}, {"x": (-1, [("a", "a")])}, {("a", "a", 2): 1}]
)
def test_a_faulty_mapping_is_refused(costs):
    with pytest.raises(FbtoolError):
        fbtool.improve(PAIR, costs=costs)


def test_prices_may_be_a_data_frame():
    rows = [(0, 1, 3, "both"), (1, 0, None, "both"), (0, 1, 2, None)]
    frame = pd.DataFrame(rows, columns=["source", "target", "price", "bundle"])
    plans = fbtool.improve("bandit:2", costs=frame).plans
    assert [(plan.cost, plan.bundles) for plan in plans] == [(2, ()), (3, ("both",))]
