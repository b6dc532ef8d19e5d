from dataclasses import replace
from fractions import Fraction
from functools import cache
from math import e, log, log2, sqrt

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import fbtool
from fbtool.bounds.bound import Bound
from fbtool.bounds.notation import to_parsable, to_unicode
from fbtool.bounds.rates import TABLE_1
from fbtool.bounds.setting import Column, Setting, parse_count
from fbtool.bounds.upper import UPPER_BOUNDS
from strategies import matrices

AS_PRINTED = """
full-information   O  √T     √T     T^2/3  T^2/3
full-information   Ω  √T     √T     T^2/3  T^2/3
bandit             O  √T     T^2/3  T^2/3  T^2/3
bandit             Ω  √T     T^2/3  T^2/3  T^2/3
non-revealing      O  √T     T^2/3  T^2/3  T^2/3
non-revealing      Ω  √T     T^2/3  T^2/3  T^2/3
revealing          O  √T     T^2/3  T^2/3  T^2/3
revealing          Ω  √T     √T     T^2/3  T^2/3
revealing-action   O  T^2/3  T^2/3  T^3/4  T^3/4
revealing-action   Ω  T^2/3  T^2/3  T^2/3  T^2/3
weakly-observable  O  T^2/3  T^3/4  T^3/4  T^3/4
weakly-observable  Ω  T^2/3  T^2/3  T^2/3  T^2/3
"""


def test_all_48_entries_of_table_1():
    printed = {
        (row, side, column): Fraction(1, 2) if entry == "√T" else Fraction(entry[2:])
        for row, side, *entries in map(str.split, AS_PRINTED.strip().splitlines())
        for column, entry in zip(Column, entries, strict=True)
    }
    assert len(printed) == 48
    assert printed == {
        (row, side, column): exponent
        for row, rates in TABLE_1.items()
        for column, rate in rates.items()
        for side, exponent in (("O", rate.upper), ("Ω", rate.lower))
    }


def inequality_9(T, K, alpha):
    g = min(sqrt(1 / (alpha * T)), 0.5)
    return g * T + log(K) / (g / 2) + g * T * (1 + 4 * alpha * log(4 * K**2 / g))


def inequality_11(T, K, delta):
    g = min((delta * log(K) / T) ** (1 / 3), 0.5)
    eta = g**2 / delta
    return g * T + log(K) / eta + eta * delta * T / g + 2 * eta * K * T


T, M, C = 20_000, 3, 0.5


def batched(inner, cost, least):
    return min(tau * inner(T / tau) + cost * T / tau + tau for tau in range(least, T + 1))


def probing(K, m):
    """The manual's bound, with the worst mean loss L found on a grid."""
    tau, L = np.arange(K * (m + 1) + m, 2000), np.linspace(0, 1, 2001)[:, None]
    x = K * (m + 1) / (tau - m)
    eta = np.sqrt(8 * tau * log(K) / T + 4 * x**2)
    worst = (eta * np.exp(eta / 2) * L * (1 - L) / 2 + x * (1 - L)).max(axis=0)
    return (tau * log(K) / eta + T * np.minimum(worst, eta / 8 + x) + m * T / tau + tau).min()


def bound_of(family, size, column, key, **setting):
    found = fbtool.analyze(fbtool.generate(family, size), **{"horizon": T, "memory": M, **setting})
    listed = (b for side in ("upper", "lower") for b in found.bounds.select(column, side))
    (bound,) = (b for b in listed if b.theorem.key == key)
    return bound


@pytest.mark.parametrize(
    ("family", "column", "key", "expected"),
    [
        ("bandit", "oblivious", "exp3g-strong", lambda: inequality_9(T, 4, 4)),
        ("cycle", "oblivious", "exp3g-weak", lambda: inequality_11(T, 4, 4)),
        ("revealing-action", "oblivious", "exp3g-fractional", lambda: inequality_11(T, 4, 1)),
        ("full-information", "oblivious", "hedge", lambda: sqrt(T * log(4) / 2)),
        ("loopless-clique", "oblivious", "exp3g-loopless-clique", lambda: 5 * sqrt(T * log(4))),
        (
            "bandit",
            "switching",
            "batched-exp3g-strong",
            lambda: batched(lambda J: inequality_9(J, 4, 4), C, 2),
        ),
        (
            "cycle",
            "memory-1",
            "batched-exp3g-weak",
            lambda: batched(lambda J: inequality_11(J, 4, 4), 1, 2),
        ),
        (
            "loopy-star",
            "bounded-memory",
            "batched-exp3g-strong",
            lambda: batched(lambda J: inequality_9(J, 4, 3), M, M + 1),
        ),
        ("full-information", "switching", "coupled-hedge", lambda: sqrt((C + 0.5) * T * log(4))),
        ("full-information", "switching", "dartboard", lambda: 2 * sqrt((C + 0.5) * T * log(4))),
        (
            "revealing-action",
            "switching",
            "lazy-revealing",
            lambda: min(T * sqrt(2 * log(4) / q) + q + 2 * C * q for q in range(1, T)),
        ),
        (
            "cycle",
            "switching",
            "lazy-exploration",
            lambda: 3 ** (4 / 3) * (4 * log(4)) ** (1 / 3) * T ** (2 / 3),
        ),
        ("cycle", "bounded-memory", "probing-hedge", lambda: probing(4, M)),
    ],
)
def test_upper_bounds_against_their_transcriptions(family, column, key, expected):
    assert bound_of(family, 4, column, key, switching_cost=C).value == pytest.approx(expected())


@pytest.mark.parametrize(
    ("family", "size", "column", "key", "expected"),
    [
        ("apple-tasting", 2, "switching", "comparison-probing", 2 * sqrt(3 * T)),
        ("bandit", 4, "oblivious", "fair-coins", sqrt(T) / 4),
        ("cycle", 4, "oblivious", "weak-pair", T ** (2 / 3) / 16),
        (
            "bandit",
            4,
            "switching",
            "bandit-subgraph",
            4 ** (1 / 3) * T ** (2 / 3) / (100 * log2(T)) - 1,
        ),
        (
            "cycle",
            99,
            "switching",
            "not-strongly-revealing",
            T ** (2 / 3) * (99 / log(e * 99) ** 2) ** (1 / 3) / (1024 * log2(2 * T)),
        ),
        ("bandit", 4, "memory-1", "theorem-3", (T - 1) ** (2 / 3) / (500 * log2(T - 1))),
    ],
)
def test_other_bounds_against_their_transcriptions(family, size, column, key, expected):
    assert bound_of(family, size, column, key).value == pytest.approx(expected)


games = st.builds(
    Setting,
    st.sampled_from([10**6, 1, 2, 7, 12, 300, 10**4, 10**9, 10**18]),
    st.sampled_from([2, 1, 50]),
    st.sampled_from([1, 0.01, 30]),
)


@settings(max_examples=150)
@given(matrices(), games)
def test_no_lower_bound_passes_an_upper_one(sees, game):
    found = fbtool.analyze(sees, **vars(game))
    for place, easier in enumerate(Column):
        lowers = [b.comparable_value for b in found.bounds.select(easier, "lower") if b.value]
        assert all(lower <= game.horizon for lower in lowers)
        assert found.best_known[easier].lower <= found.table1[easier].upper
        assert found.table1[easier].lower <= found.best_known[easier].upper
        for harder in list(Column)[place:]:
            uppers = [b.value for b in found.bounds.select(harder, "upper") if b.value is not None]
            assert all(lower <= upper for lower in lowers for upper in uppers)


@given(matrices(min_nodes=2))
def test_the_best_known_rates_are_the_exponents_of_the_listed_bounds(sees):
    found = fbtool.analyze(sees, horizon=10**18)
    for column, rate in found.best_known.items():
        assert min(b.theorem.exponent for b in found.bounds.select(column, "upper")) == rate.upper
        assert max(b.theorem.exponent for b in found.bounds.select(column, "lower")) == rate.lower


parse = cache(sympy.sympify)


@pytest.mark.parametrize(
    ("family", "size"),
    [
        ("apple-tasting", 2),
        ("full-information", 3),
        ("bandit", 3),
        ("loopless-clique", 3),
        ("cycle", 3),
    ],
)
def test_each_printed_expression_parses_back_to_its_value(family, size):
    found = fbtool.analyze(fbtool.generate(family, size), switching_cost=7 if size == 3 else 1)
    for bound in found.bounds:
        if bound.value is not None and bound.column != "memory-1":
            parsed = parse(to_parsable(bound.expression))
            assert float(parsed.xreplace(bound.inputs)) == pytest.approx(bound.value)


def test_formulas_read_as_the_paper_prints_them():
    strong = bound_of("bandit", 4, "oblivious", "exp3g-strong")
    assert to_unicode(strong.formula) == "g·T + ln(K) / η + 2·η·T·(1 + 4·α·ln(4·K² / g))"
    lower = bound_of("bandit", 4, "memory-1", "theorem-3")
    assert to_unicode(lower.formula) == "(T − 1)^(2/3) / (500·log₂(T − 1))"


@pytest.mark.parametrize("family", ["bandit", "cycle"])
def test_a_vacuous_bound_knows_the_first_horizon_at_which_it_is_not(family):
    vacuous = [
        b for b in fbtool.analyze(fbtool.generate(family, 5), horizon=50).bounds if b.vacuous
    ]
    assert len(vacuous) > 4
    for bound in vacuous:
        first = bound.informative_from
        assert replace(bound, setting=Setting(first - 1)).vacuous
        assert not any(replace(bound, setting=Setting(first * k)).vacuous for k in (1, 2, 100))


def test_an_adapted_lower_bound_is_derived_here_and_an_unproved_constant_is_not_used():
    assert bound_of("cycle", 4, "oblivious", "weak-pair").source.standing == "derived here"
    assert bound_of("bandit", 4, "switching", "bandit-subgraph").source.standing == "derived here"
    assert bound_of("cycle", 4, "oblivious", "weak-domination").status == "no constant"


def test_a_failed_condition_gives_no_number():
    for bound in (
        bound_of("bandit", 4, "memory-1", "theorem-3", horizon=11),
        bound_of("bandit", 4, "switching", "bandit-subgraph", switching_cost=0.5),
        bound_of("bandit", 4, "switching", "lazy-exploration", switching_cost=2),
        bound_of("bandit", 4, "bounded-memory", "probing-hedge", horizon=15),
    ):
        assert (bound.value, bound.status) == (None, "does not apply")


def test_intervals_only_loosen_the_bounds():
    exact = fbtool.analyze(fbtool.generate("cycle", 9))
    wide = {
        name: replace(number, lower=number.lower - 1, upper=number.upper + 1)
        for name, number in exact.structure.numbers.items()
        if name in ("alpha", "gamma", "delta_star")
    }
    wide["delta"] = replace(exact.delta, lower=2)
    unproved = replace(exact, structure=replace(exact.structure, **wide))
    changed = 0
    for sure, unsure in zip(exact.bounds, unproved.bounds, strict=True):
        if sure.value is None:
            continue
        assert unsure.value >= sure.value if sure.side == "upper" else unsure.value <= sure.value
        changed += unsure.value != sure.value
    assert changed >= 3


def test_a_given_batch_size_retunes_the_rates():
    game = {"horizon": 10_000, "adversary": "switching", "tau": 100}
    agent = fbtool.learner(fbtool.generate("bandit", 4), "batched-exp3g", **game)
    assert agent.tuning == pytest.approx({"tau": 100, "g": 0.05, "eta": 0.025})


@pytest.mark.parametrize("text", ["1.5", "1.000", "nan", "inf", "", "1,5", "1e999999999", "ten"])
def test_a_doubtful_count_is_refused(text):
    with pytest.raises(fbtool.FbtoolError, match="not a whole number"):
        parse_count(text)


def test_bounds_for_unit_cost_are_scaled_to_other_costs():
    for key, cost in (("lazy-exploration", 3), ("not-strongly-revealing", 0.25)):
        scaled = bound_of("cycle", 4, "switching", f"{key}-scaled", switching_cost=cost)
        assert scaled.value == pytest.approx(cost * bound_of("cycle", 4, "switching", key).value)
        assert scaled.source.standing == "derived here"


@given(matrices(min_nodes=2), games)
def test_a_learner_is_named_for_every_learnable_game(sees, game):
    found = fbtool.analyze(sees, **vars(game))
    for column in Column:
        bound = found.bounds.recommended(column)
        assert (bound is not None) == found.graph_class.is_learnable
        if bound:
            assert bound.tuning or bound.informative_from > game.horizon
            least = found.bounds.best(column, "upper")
            assert bound.value is None or bound is least or "guarded" in bound.theorem.learner
            if bound.value is not None and not bound.vacuous and game.horizon >= 100:
                price = 1.25 if game.horizon >= 10**4 else 1.5
                assert bound.value <= price * least.value * (1 + 1e-9)


def test_what_fbtool_corrected_or_adapted_is_derived_here():
    missing_a_node = fbtool.analyze([[0, 1, 1], [1, 0, 0], [1, 0, 0]]).bounds
    revealing = fbtool.analyze(fbtool.generate("revealing-action", 3)).bounds
    standings = {
        (b.column, b.theorem.key): b.source.standing for b in (*missing_a_node, *revealing)
    }
    for derived in [
        ("oblivious", "exp3g-weak-corrected"),
        ("memory-1", "batched-exp3g-weak-corrected"),
        ("switching", "lazy-revealing"),
        ("switching", "batched-exp3g-weak"),
    ]:
        assert standings[derived] == "derived here"
    assert standings["memory-1", "batched-exp3g-weak"] == "published"


@settings(max_examples=40)
@given(matrices(min_nodes=2), games, st.sampled_from([1, 1, 0.1]))
def test_no_batched_bound_beats_the_listed_ones_if_switching_is_free(sees, game, chance):
    found = fbtool.analyze(np.array(sees) * chance, **vars(game))
    for theorem in UPPER_BOUNDS:
        is_batched = theorem.key.startswith("batched-") and theorem.adversary == "switching"
        if is_batched and theorem.speaks_of(found.structure):
            value = Bound(theorem, Column.OBLIVIOUS, found.structure, game).value
            least = found.bounds.best("oblivious", "upper").value
            assert value is None or value >= min(least, game.horizon) * (1 - 1e-9)


def test_a_switching_bound_is_inherited_at_no_cost():
    graph = fbtool.generate("revealing-action", 3)
    agent = fbtool.learner(fbtool.analyze(graph, switching_cost=9), "lazy-revealing", horizon=T)
    assert agent.guarantee == pytest.approx(min(T * sqrt(2 * log(3) / q) + q for q in range(1, T)))


def test_a_bound_for_unit_cost_guarantees_its_multiple_at_a_higher_one():
    found = fbtool.analyze(fbtool.generate("apple-tasting", 2), horizon=T, switching_cost=3)
    values = {bound.theorem.key: bound.value for bound in found.bounds.select("switching", "upper")}
    assert values["comparison-probing-scaled"] == pytest.approx(3 * 2 * sqrt(3 * T))


def test_the_strongly_revealing_order_is_the_preprints():
    bound = bound_of("tournament", 4, "switching", "strongly-revealing")
    order = float(bound.expression.xreplace(bound.inputs))
    assert order == pytest.approx(sqrt(T * log(4)) * log(e * 4 * T) ** 2)
    assert not bound_of(
        "tournament", 4, "switching", "strongly-revealing", switching_cost=2
    ).applies
