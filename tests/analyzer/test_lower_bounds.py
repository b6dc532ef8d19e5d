"""The computed lower bounds, against brute force and literal transcriptions of their formulas."""

import functools
import itertools
import json
import math
from dataclasses import replace

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import fbtool
from fbtool.bounds.computed import coins, theorems
from fbtool.bounds.computed.game import CertifiedGame
from fbtool.bounds.computed.walk import WalkStage
from fbtool.bounds.setting import Column
from fbtool.examples import example_paths
from fbtool.render.as_json import analysis_document
from fbtool.render.words import intervals_text
from strategies import matrices

EXAMPLES = {path.stem: path for path in example_paths()}
HORIZONS = [10**6, 1, 2, 5, 40, 1001, 10**4 + 1, 10**9 + 7, 10**18]


def graph_named(name):
    return fbtool.read_graph(EXAMPLES[name]).graph if name in EXAMPLES else generated(name)


def generated(name):
    family, size = name.split()
    return fbtool.generate(family, int(size))


@functools.cache
def certificate_of(name, column="oblivious", kind="worlds", **setting):
    graph = graph_named(name)
    lowers = fbtool.analyze(graph, **setting).bounds.select(column, "lower")
    (bound,) = (b for b in lowers if b.theorem.key == f"computed-{kind}" and not b.inherited)
    return graph, bound.certificate, bound.value


@pytest.mark.parametrize(
    ("name", "floor"),
    [
        ("spam-filter", 398.9),
        ("police-patrol", 531),
        ("recommendations", 626),
        ("reserve-prices", 626),
        ("label-efficient", 6590),
        ("supplier-audits", 3450),
        ("bandit 5", 700),
        ("bandit 100", 4780),
        ("cycle 10", 10950),
        ("cycle 400", 47000),
    ],
)
def test_the_oblivious_bounds_of_the_examples(name, floor):
    best = fbtool.analyze(graph_named(name)).bounds.best("oblivious", "lower")
    assert best.value >= floor
    assert best.source.standing == "derived here"


@pytest.mark.parametrize(
    ("name", "column", "floor"),
    [
        ("spam-filter", "switching", 564),
        ("bandit 5", "switching", 3300),
        ("bandit 100", "switching", 14000),
        ("label-efficient", "switching", 8300),
        ("reserve-prices", "memory-1", 1470),
        ("police-patrol", "memory-1", 7950),
        ("cycle 10", "bounded-memory", 19400),
    ],
)
def test_the_bounds_of_the_examples_with_switching_costs_and_memory(name, column, floor):
    assert fbtool.analyze(graph_named(name)).bounds.best(column, "lower").comparable_value >= floor


# Coins


def tied_lead(actions, tosses):
    """The mean lead, by playing the manual's rule on every outcome of the coins."""
    states = {(0,) * actions: 1.0}
    outcomes = list(itertools.product((0, 1), repeat=math.ceil(actions / 4)))
    for _ in range(tosses):
        following = {}
        for (totals, chance), faces in itertools.product(states.items(), outcomes):
            after = list(totals)
            for first in range(0, actions, 2):
                leader, *partner = sorted(range(first, actions)[:2], key=totals.__getitem__)
                loss = faces[first // 4] ^ (first // 2 % 2)
                after[leader] += loss
                for other in partner:
                    after[other] += 1 - loss
            key = tuple(after)
            following[key] = following.get(key, 0) + chance / len(outcomes)
        states = following
    return tosses / 2 - sum(chance * min(totals) for totals, chance in states.items())


@pytest.mark.parametrize("actions", range(2, 10))
def test_the_lead_of_tied_coins_against_brute_force(actions):
    for tosses in (1, 2, 3, 4, 5) if actions > 4 else (1, 2, 3, 4, 11, 20):
        assert coins.mean_lead(actions, tosses) == pytest.approx(tied_lead(actions, tosses), 1e-8)


def test_a_short_games_lead_is_exact_and_so_is_not_printed_as_1_999():
    assert (coins.mean_lead(2, 1), coins.mean_lead(3, 3), coins.mean_lead(4, 3)) == (0.5, 7 / 8, 1)


@pytest.mark.parametrize(
    ("actions", "limit"), [(2, 1 / (2 * math.pi)), (3, 8 / (9 * math.pi)), (4, math.pi / 8)]
)
def test_tied_coins_come_to_the_minimax_constants_from_below(actions, limit):
    for tosses in (10**6, 2**22, 2**22 + 1, 10**9 + 1, 10**18):
        assert 0.99 < coins.mean_lead(actions, tosses) / math.sqrt(limit * tosses) < 1


@pytest.mark.parametrize("tosses", [10**4, 2**22 + 2, 10**8])
def test_the_normal_tails_enclose_the_exact_ones(tosses):
    step = math.isqrt(tosses) // 256 | 1
    least, most = (end[1::2] for end in coins._tail_bounds(tosses, step))
    exact = coins._exact_tails(tosses)[step :: 2 * step][: len(least)]
    assert (least <= exact + 1e-15).all()
    assert (exact <= most).all()


# Worlds


def worlds_in(graph, certificate, stage):
    """Each world's weight and its mean for every node; the base world comes first."""
    c = {k: mpmath.mpf(v) if isinstance(v, float) else v for k, v in (certificate | stage).items()}

    def means(level, lowered=None):
        own = dict.fromkeys(c["candidates"], level) | {lowered: c["low"], c["safe"]: c["safe_loss"]}
        return [own.get(label, 1) for label in graph.labels]

    share = (1 - c["safe_weight"]) / len(c["candidates"])
    worlds = [(share, means(c["high"], label)) for label in c["candidates"]]
    safe = [(c["safe_weight"], means(c["high"]))] if c["safe_weight"] else []
    return [(0, means(c["base"])), *worlds, *safe]


def law(means, nodes, exclusive):
    """The chance of each outcome that the candidates among `nodes` can show."""
    if exclusive:
        return [*(means[i] for i in nodes), 1 - sum(means[i] for i in nodes)]
    sides = ((means[i], 1 - means[i]) for i in nodes)
    return [math.prod(outcome) for outcome in itertools.product(*sides)]


def candidates_seen(graph, certificate):
    among = set(graph.indices(certificate["candidates"]).tolist())
    return [sorted(among & set(graph.sees.row(j).tolist())) for j in range(graph.node_count)]


@mpmath.workdps(60)
def transcribed(graph, certificate, by_rounds=False):
    """The manual's forward or backward formula: stage by stage, node by node, world by world."""
    sights = list(enumerate(candidates_seen(graph, certificate)))[:12]  # Long cycles repeat.

    @functools.cache
    def divergence(one, other):
        laws = (law(means, range(len(one)), certificate["exclusive"]) for means in (one, other))
        return sum(p * mpmath.log(p / q) for p, q in zip(*laws, strict=True) if p)

    def kl(one, other, seen):
        return divergence(*(tuple(means[i] for i in seen) for means in (one, other)))

    stages, total, left, later = certificate["stages"], 0, 0, 0
    for start, stage in zip(
        [0, *(one["end"] for one in stages)][-2::-1], stages[::-1], strict=True
    ):
        (_, base), *worlds = worlds_in(graph, certificate, stage)
        worlds = [(pi, w, min(w)) for pi, w in worlds]
        n, mu, nu = stage["end"] - start, mpmath.mpf(stage["mu"]), mpmath.mpf(stage["nu"])
        if certificate["form"] == "forward":
            later += mu
            sums = (
                sum(
                    pi * mpmath.exp(n * (later * kl(w, base, seen) - w[j] + least) / mu)
                    for pi, w, least in worlds
                )
                for j, seen in sights
            )
            total -= mu * mpmath.log(max(sums))
            continue
        actions = [
            (
                mpmath.exp(sum(pi * mpmath.log(w[j] - least + nu) for pi, w, least in worlds)),
                sum(pi * kl(base, w, seen) for pi, w, _ in worlds),
            )
            for j, seen in sights
        ]
        total -= n * nu
        if by_rounds:
            rounded = {(float(cost), math.exp(-told)) for cost, told in actions}
            for _ in range(n):
                left = min(cost + kept * left for cost, kept in rounded)
            continue
        cost, told = min(actions)
        most = min(
            ((c - cost) / (k - told) for c, k in actions if k > told + 1e-50), default=math.inf
        )
        series = (1 - mpmath.exp(-n * told)) / (1 - mpmath.exp(-told)) if told else n
        left = min(cost * series + mpmath.exp(-n * told) * min(left, most), most)
    return total + left


@pytest.mark.parametrize("horizon", [50, 10**6, 10**18])
@pytest.mark.parametrize(
    "name",
    ["label-efficient", "supplier-audits", "cycle 10", "bandit 6", "loopy-star 6", "cycle 40"],
)
def test_the_checker_is_just_under_the_formula_in_60_digits(name, horizon):
    graph, certificate, value = certificate_of(name, horizon=horizon)
    assert 1 - 1e-7 < value / transcribed(graph, certificate) <= 1


@pytest.mark.parametrize("name", ["cycle 20", "bandit 6", "loopy-star 6"])
def test_a_stage_at_a_time_is_just_under_the_recursion_round_by_round(name):
    graph, certificate, value = certificate_of(name, horizon=300)
    assert certificate["form"] == "backward"
    assert 0.97 < value / transcribed(graph, certificate, by_rounds=True) <= 1


@settings(max_examples=25)
@given(matrices(min_nodes=2), st.sampled_from(HORIZONS))
def test_so_is_it_on_any_graph(sees, horizon):
    found = fbtool.analyze(sees, horizon=horizon)
    for bound in found.bounds.select("oblivious", "lower"):
        if bound.theorem.key == "computed-worlds":
            assert 1 - 1e-4 < bound.value / transcribed(found.graph, bound.certificate) <= 1


def bayes_regret(graph, certificate):
    """The least mean regret of any learner on these worlds, by trying every course of play."""
    stages, sights = certificate["stages"], candidates_seen(graph, certificate)
    gaps, laws = [], []
    for stage in stages:
        parts = zip(*worlds_in(graph, certificate, stage), strict=True)
        weights, means = (np.array(part, float) for part in parts)
        gaps.append(means - means.min(axis=1, keepdims=True))
        laws.append(
            [np.array([law(w, seen, certificate["exclusive"]) for w in means]).T for seen in sights]
        )

    @functools.cache
    def regret(t, outcomes):
        if t == stages[-1]["end"]:
            return 0.0
        now = sum(stage["end"] <= t for stage in stages)
        belief = math.prod((laws[s][j][outcome] for s, j, outcome in outcomes), start=weights)
        futures = (
            [tuple(sorted((*outcomes, (now, j, o)))) for o in range(len(own))]
            if len(own) > 1
            else [outcomes]
            for j, own in enumerate(laws[now])
        )
        return min(
            belief @ gaps[now][:, j] + sum(regret(t + 1, future) for future in own)
            for j, own in enumerate(futures)
        )

    return regret(0, ())


@pytest.mark.parametrize(
    ("name", "horizon"),
    [
        ("revealing-action 3", 18),
        ("supplier-audits", 30),
        ("cycle 4", 12),
        ("bandit 6", 4),
        ("cycle 10", 4),
    ],
)
def test_the_best_learner_for_the_worlds_is_not_under_the_bound(name, horizon):
    graph, certificate, value = certificate_of(name, horizon=horizon)
    assert 0.6 < value / bayes_regret(graph, certificate) <= 1


means = st.lists(st.floats(0.02, 0.48), min_size=3, max_size=3).map(sorted)


@settings(max_examples=40)
@given(
    st.sampled_from(["revealing-action 3", "cycle 4", "bandit 2"]),
    st.sampled_from(["forward", "backward"]),
    st.booleans(),
    st.lists(st.tuples(means, st.floats(0.01, 3)), min_size=1, max_size=3),
)
def test_nor_is_it_under_the_value_of_any_other_certificate(name, form, exclusive, drawn):
    graph = generated(name)
    stages = [
        dict(
            zip(("low", "base", "high"), three, strict=True),
            end=2 * place + 2,
            mu=size,
            nu=size / 10,
            safe_loss=1.0,
        )
        for place, (three, size) in enumerate(drawn)
    ]
    certificate = {
        "kind": "worlds",
        "form": form,
        "game": {"horizon": stages[-1]["end"]},
        "candidates": {2: ["0", "1"], 3: graph.labels[1:], 4: ["0", "2"]}[graph.node_count],
        "stages": stages,
        "exclusive": exclusive,
        "safe": None,
        "safe_weight": 0.0,
    }
    assert fbtool.check_certificate(graph, certificate) <= bayes_regret(graph, certificate) + 1e-12


@pytest.mark.parametrize(("column", "hold"), [("oblivious", 1), ("switching", 2)])
def test_on_the_three_cycle_the_best_learner_for_the_worlds_comes_within_5_percent(column, hold):
    """Backward induction on the belief. A look costs a whole hold, and no switch."""
    _, c, value = certificate_of("supplier-audits", column, horizon=12_000)
    assert c["hold"] == hold and len(c["stages"]) > 1
    belief = np.linspace(0, 1, 1001)  # That the candidate is low.
    regret, start = np.zeros_like(belief), [0, *(stage["end"] for stage in c["stages"])]
    for first, stage in zip(start[-2::-1], c["stages"][::-1], strict=True):
        low, high, safe = stage["low"], stage["high"], stage["safe_loss"]
        resting = hold * np.minimum((1 - belief) * (high - safe), belief * (safe - low))
        price = hold * (1 - belief * low - (1 - belief) * safe)
        lost = belief * low + (1 - belief) * high
        after = belief * low / lost, belief * (1 - low) / (1 - lost)
        for _ in range(first, stage["end"], hold):
            on_loss, on_gain = (np.interp(new, belief, regret) for new in after)
            regret = np.minimum(resting + regret, price + lost * on_loss + (1 - lost) * on_gain)
    assert 0.95 < value / np.interp(1 - c["safe_weight"], belief, regret) <= 1


def bayes_regret_with_memory(graph, certificate):
    """The same in the game as played: a loss shows only if the last m actions were its own."""
    stages, memory = certificate["stages"], certificate["game"]["memory"]
    nodes, sees = range(graph.node_count), graph.sees.to_dense()
    worlds = [list(zip(*worlds_in(graph, certificate, stage), strict=True)) for stage in stages]
    weights, means = np.array(worlds[0][0], float), [np.array(one[1], float) for one in worlds]

    @functools.cache
    def regret(t, last, streak, outcomes):
        if t == stages[-1]["end"]:
            return 0.0
        now = sum(stage["end"] <= t for stage in stages)
        chances = (abs(won - means[stage][:, node]) for stage, node, won in outcomes)
        belief, values = math.prod(chances, start=weights), []
        for play in nodes:
            loss = means[now][:, play] if (play, streak) == (last, memory) else 1
            futures = [outcomes]
            if streak == memory and sees[play, last] and np.ptp(means[now][:, last]):
                futures = [tuple(sorted((*outcomes, (now, last, won)))) for won in (0, 1)]
            held = min(streak + 1, memory) if play == last else 1
            later = sum(regret(t + 1, play, held, future) for future in futures)
            values.append(belief @ (loss - means[now].min(axis=1)) + later)
        return min(values)

    return min(regret(0, first, memory, ()) for first in nodes)


@pytest.mark.parametrize(
    ("name", "memory", "horizon"),
    [
        ("spam-filter", 1, 30),
        ("spam-filter", 3, 60),
        ("police-patrol", 2, 13),
        ("label-efficient", 1, 14),
        ("label-efficient", 2, 19),
    ],
)
def test_nor_is_the_best_learner_with_memory(name, memory, horizon):
    graph, c, value = certificate_of(name, "bounded-memory", horizon=horizon, memory=memory)
    assert 0.6 < value / bayes_regret_with_memory(graph, c) <= 1


def test_memory_is_the_game_in_which_each_node_has_a_probe():
    _, certificate, value = certificate_of("police-patrol", "memory-1", horizon=10**5)
    probes = fbtool.FeedbackGraph.from_edges([(f"probe {v}", v) for v in certificate["candidates"]])
    assert value == pytest.approx(float(transcribed(probes, certificate)), rel=1e-8)


@pytest.mark.parametrize(
    ("name", "column", "factor"),
    [
        ("cycle 4", "bounded-memory", 2 ** (1 / 3)),
        ("label-efficient", "bounded-memory", 1.5 ** (1 / 3)),
        ("label-efficient", "switching", 2 ** (1 / 3)),
        ("cycle 4", "switching", 1.75 ** (1 / 3)),
    ],
)
def test_a_dearer_look_raises_the_bound_by_the_cube_root_of_its_price(name, column, factor):
    plain, dearer = (
        certificate_of(name, one, horizon=10**15)[2]
        for one in ("memory-1" if "memory" in column else "oblivious", column)
    )
    assert dearer / plain == pytest.approx(factor, rel=0.01)


# The walk


@pytest.mark.parametrize("decay", [0.005, 0.1, 2.0])
def test_a_walk_tells_no_more_than_the_checker_allows(decay):
    rounds, walk = 300, WalkStage(300, gap=0.1, spread=0.8, decay=decay)
    spectrum = 1 / np.hypot(decay, 2 * np.sin(np.pi * np.arange(1 << 14) / (1 << 14)))
    correlations = np.fft.ifft(spectrum).real / spectrum.mean()
    lags = np.abs(np.subtract.outer(np.arange(rounds), np.arange(rounds)))
    precision = np.linalg.inv(walk.spread**2 * correlations[lags])
    per_switch, per_round, summed = walk.information()
    assert (correlations**2).sum() == pytest.approx(summed)
    shares = []
    for stay, first in itertools.product((1, 2, 10, 100, 150, 300), (0, 1)):
        on = np.arange(rounds) // stay % 2 == first
        told = walk.gap**2 / 2 * (on @ precision @ on)
        shares.append(
            told
            / (
                per_switch * (np.diff(on, prepend=False, append=False).sum() or 1)
                + per_round * on.sum()
            )
        )
    assert 0.7 < max(shares) <= 1


@pytest.mark.parametrize("horizon", [10**4, 10**6, 10**18])
@pytest.mark.parametrize("name", ["bandit 3", "loopy-star 4"])
@mpmath.workdps(60)
def test_the_walks_checker_is_just_under_its_formula_in_60_digits(name, horizon):
    _, c, value = certificate_of(name, "switching", "walk", horizon=horizon, switching_cost=2)
    k, u, ends = len(c["candidates"]), mpmath.mpf(c["top"]), [0, *(s["end"] for s in c["stages"])]
    left = variance = spent = 0
    for start, leg in zip(ends[-2::-1], c["stages"][::-1], strict=True):
        s, sigma, a, noise, nu = (mpmath.mpf(leg[key]) for key in WalkStage._fields[1:])
        A, n = 1 / mpmath.agm(a, mpmath.sqrt(a**2 + 4)), leg["end"] - start
        w, root = A / sigma**2, mpmath.sqrt(2 * sigma**2 + 2 * noise**2)
        cut = w * (A - 1 / (2 * mpmath.sqrt(a**2 + 4)))
        most = min(
            2 * k / (s**2 * cut), 2 * noise**2 * (1 - u) / s**2 if "star" in name else math.inf
        )
        p, gamma = mpmath.erf((u / 2 - s - s / k) / root), mpmath.root((1 + nu) ** (k - 1) * nu, k)
        mean = left + gamma * n * s * p
        variance += gamma**2 * n * s**2 * p * (1 - p) / (a * mpmath.sqrt(a**2 + 4) * A**2)
        left = (most + mean - mpmath.sqrt((most - mean) ** 2 + variance)) / 2
        left *= mpmath.exp(-(s**2) * (cut + w * a * n / 2) / k)
        spent += nu * n * s * mpmath.erf(u / 2 / root)
    exact = left - spent
    assert 1 - 1e-7 < value / exact <= 1


def test_the_walk_with_memory_is_a_scaled_bandit_with_a_switching_cost():
    graph, certificate, value = certificate_of("full-information 3", "bounded-memory", "walk")
    top, stages = certificate["top"], [s | {"end": s["end"] // 2} for s in certificate["stages"]]
    game = {"horizon": 10**6 // 2 - 1, "switching_cost": (1 - top) / top}
    bandit = fbtool.FeedbackGraph.from_edges([(label, label) for label in graph.labels])
    by_blocks = certificate | {"game": game, "top": 1.0, "hold": 1, "stages": stages}
    assert value == pytest.approx(2 * (top * fbtool.check_certificate(bandit, by_blocks) - 1 + top))


# Two phases


def test_two_phases_are_under_the_lead_by_brute_force_plus_the_best_learners_regret():
    graph = fbtool.generate("disjoint-cliques", 12, cliques=4)
    lowers = fbtool.analyze(graph, horizon=5).bounds.select("oblivious", "lower")
    (bound,) = (one for one in lowers if one.theorem.key == "computed-two-phases")
    c, plain = bound.certificate, {"exclusive": False, "safe": None, "safe_weight": 0.0}
    worlds = min(bayes_regret(graph, c | plain | {"candidates": nodes}) for nodes in c["sets"])
    assert 0.8 < bound.value / (tied_lead(3, c["coin_rounds"]) + worlds) <= 1


def test_two_phases_beat_both_of_their_parts_and_need_disjoint_independent_sets():
    graph = fbtool.generate("disjoint-cliques", 100, cliques=10)
    *others, best = sorted(
        fbtool.analyze(graph).bounds.select("oblivious", "lower"), key=lambda one: one.value or 0
    )
    certificate = json.loads(json.dumps(best.certificate))
    assert fbtool.check_certificate(graph, certificate) == best.value > 1.15 * others[-1].value
    first, second, *_ = certificate["sets"]
    for change, complaint in (
        ({"sets": [first, first]}, "each once"),
        ({"sets": [first]}, "two sets"),
        ({"sets": [first[1:], second + first[:1]]}, "sees another"),
        ({"coin_rounds": certificate["coin_rounds"] + 1}, "stages end"),
        ({"coin_rounds": -1}, "whole number"),
    ):
        with pytest.raises(fbtool.FbtoolError, match=complaint):
            fbtool.check_certificate(graph, certificate | change)


# Certificates


@settings(max_examples=12)
@given(
    matrices(min_nodes=2),
    st.sampled_from(HORIZONS),
    st.sampled_from([2, 1, 50, 10**6]),
    st.sampled_from([1, 1e-300, 1e-9, 0.5, 30.5, 10**9]),
)
def test_every_certificate_in_the_json_proves_the_value_beside_it(sees, horizon, memory, cost):
    found = fbtool.analyze(sees, horizon=horizon, memory=memory, switching_cost=cost)
    bounds = json.loads(json.dumps(analysis_document(found), allow_nan=False))["bounds"]
    computed = [bound for bound in bounds if bound["certificate"]]
    assert computed
    for bound in computed:
        assert fbtool.check_certificate(sees, bound["certificate"]) == bound["value"] <= horizon
        assert bound["certificate"]["game"]["horizon"] == horizon


@pytest.mark.parametrize("horizon", [200, 10**18])
def test_the_expression_of_a_forward_bound_comes_to_its_value(horizon):
    best = fbtool.analyze(generated("cycle 3"), horizon=horizon).bounds.best("memory-1", "lower")
    function = sympy.lambdify("T", best.expression, "math")
    assert function(horizon) == pytest.approx(best.value, rel=1e-8)
    assert 0.999 < float(best.formula.subs("T", horizon)) / best.value <= 1


def changed(certificate, change):
    """A field that the stages have is changed in each of them."""
    stages = certificate.get("stages", [{}])
    if change.keys() <= stages[0].keys():
        return certificate | {"stages": [stage | change for stage in stages]}
    return certificate | change


@pytest.mark.parametrize(
    ("name", "column", "kind", "change", "complaint"),
    [
        ("cycle 4", "oblivious", "worlds", {"candidates": ["0", "1"]}, "sees another"),
        ("cycle 4", "oblivious", "worlds", {"candidates": ["0", "0"]}, "each once"),
        ("cycle 4", "oblivious", "worlds", {"candidates": "02"}, "are a list"),
        ("cycle 4", "oblivious", "worlds", {"candidates": ["nobody"]}, "no node"),
        ("cycle 4", "oblivious", "worlds", {"safe": "1", "candidates": ["2"]}, "sees no candidate"),
        ("cycle 4", "oblivious", "worlds", {"safe_loss": 0.5}, "has a safe node"),
        ("cycle 4", "oblivious", "worlds", {"low": math.nan}, "low ≤ base"),
        ("cycle 4", "oblivious", "worlds", {"hold": 2}, "a switch pays"),
        ("cycle 4", "oblivious", "worlds", {"game": {"horizon": 1000}}, "stages end"),
        ("cycle 4", "oblivious", "worlds", {"mu": -1}, "positive"),
        ("cycle 4", "oblivious", "worlds", {"end": 9}, "in turn"),
        ("cycle 4", "oblivious", "worlds", {"stages": []}, "has stages"),
        ("cycle 3", "oblivious", "worlds", {"safe_loss": 0.9}, "best is best"),
        ("bandit 2", "switching", "walk", {"gap": 0.3}, "below top"),
        ("cycle 3", "oblivious", "worlds", {"form": "backward"}, "goes with the forward"),
        (
            "cycle 4",
            "bounded-memory",
            "worlds",
            {"game": {"horizon": 10**6, "memory": 3}},
            "end in",
        ),
        ("cycle 4", "oblivious", "worlds", {"low": "0.3"}, "no certificate"),
        ("cycle 4", "oblivious", "worlds", {"value": 1e9}, "no certificate"),
        ("cycle 4", "switching", "worlds", {"exclusive": True}, "shows them all"),
        ("cycle 4", "switching", "worlds", {"low": 0.01}, "more than it costs"),
        ("cycle 3", "oblivious", "worlds", {"safe_weight": -1.0}, "is a chance"),
        ("bandit 6", "oblivious", "worlds", {"exclusive": True}, "sum to"),
        ("bandit 2", "switching", "coins", {"hold": 3}, "hold is 1 to 2"),
        ("bandit 2", "oblivious", "coins", {"game": {"horizon": -1}}, "horizon"),
        ("loopy-star 4", "switching", "walk", {"candidates": ["0", "1"]}, "sees two"),
        ("bandit 2", "switching", "walk", {"decay": 0.0}, "are positive"),
        ("bandit 2", "memory-1", "walk", {"top": 1e-310}, "are positive"),
        ("cycle 4", "oblivious", "worlds", {"low": 0, "base": 1e-310, "mu": 1e9}, "are positive"),
        ("cycle 4", "oblivious", "worlds", {"mu": 1e-310}, "are positive"),
        ("cycle 3", "oblivious", "worlds", {"safe_weight": 5e-324}, "are positive"),
    ],
)
def test_a_certificate_that_breaks_a_rule_is_refused(name, column, kind, change, complaint):
    graph, certificate, _ = certificate_of(name, column, kind)
    with pytest.raises(fbtool.FbtoolError, match=complaint):
        fbtool.check_certificate(graph, changed(certificate, change))


@pytest.mark.parametrize("name", ["cycle 3", "label-efficient", "bandit 6"])
def test_a_greedier_certificate_or_a_richer_graph_proves_less(name):
    graph, certificate, value = certificate_of(name)
    bolder = [
        stage | {"mu": 2 * stage["mu"], "nu": 9 * stage["nu"]} for stage in certificate["stages"]
    ]
    wider = [
        stage | {"low": max(2 * stage["low"] - stage["high"], 0)} for stage in certificate["stages"]
    ]
    for change in ({"stages": bolder}, {"stages": wider}):
        assert fbtool.check_certificate(graph, certificate | change) < 0.9 * value
    if name != "bandit 6":
        assert fbtool.check_certificate(graph.with_self_loops(), certificate) < 0


def test_a_walk_proves_nothing_where_a_look_is_free():
    star, certificate, _ = certificate_of("loopy-star 4", "switching", "walk")
    for change in ({"noise": 0.0}, {"top": 1.0}, {"game": {"horizon": 10**6}}):
        assert fbtool.check_certificate(star, changed(certificate, change)) < 0


def test_with_longer_memory_the_gap_may_not_narrow():
    graph, certificate, _ = certificate_of("cycle 3", "bounded-memory")
    *earlier, last = certificate["stages"]
    narrowed = [*earlier, earlier[0] | {"end": last["end"]}]
    with pytest.raises(fbtool.FbtoolError, match="tells less"):
        fbtool.check_certificate(graph, certificate | {"stages": narrowed})


def test_a_large_graph_gets_candidates_that_no_node_sees_two_of():
    rng, count = np.random.default_rng(0), 3000
    sources = np.append(rng.integers(count, size=2 * count), np.arange(count) - 1) % count
    edges = np.column_stack((sources, np.tile(np.arange(count), 3)))
    found = fbtool.analyze(fbtool.FeedbackGraph.from_edges(edges), horizon=10**9, time_limit=0)
    best = found.bounds.best("oblivious", "lower")
    assert len(best.certificate["candidates"]) > 100
    assert best.value > 2.5 * 10**6


def test_nothing_is_searched_until_a_lower_bound_is_asked_for_and_then_once(monkeypatch):
    games, (find, idea) = [], theorems._METHODS["computed-worlds"]
    counting = lambda structure, game: games.append(game) or find(structure, game)  # noqa: E731
    monkeypatch.setitem(theorems._METHODS, "computed-worlds", (counting, idea))
    found = fbtool.analyze(fbtool.generate("cycle", 5))
    found.bounds.recommended("oblivious"), found.bounds.best("switching", "upper")
    assert not games
    list(found.bounds), list(replace(found).bounds)
    assert games.count(CertifiedGame(10**6)) == 1


def test_a_published_rate_is_given_for_each_end_that_has_no_published_number():
    bandit = fbtool.analyze(np.eye(5))
    ending = "no number, up to logarithms: at least T^(2/3), and at most T^(2/3)."
    assert intervals_text(bandit, Column.SWITCHING).endswith(ending)
    ending = "no number, up to logarithms: at least √T."
    assert intervals_text(bandit, Column.OBLIVIOUS).endswith(ending)
