"""Bounds for graphs whose edges have probabilities, against closed forms and brute force."""

import itertools
import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fbtool
from fbtool.bounds.computed.theorems import computed_bounds
from fbtool.bounds.setting import Column
from fbtool.budget import Budget
from fbtool.render.as_json import analysis_document
from fbtool.render.report import write_report
from fbtool.render.uncertain import uncertain_sentences
from fbtool.solvers.cover.weighted import weighted_cover
from fbtool.structure.stored import numbers_of, structure_from
from fbtool.subgraphs import check_subgraph


@st.composite
def uncertain_matrices(draw, most=5):
    size = draw(st.integers(2, most))
    entries = st.lists(st.sampled_from([0, 0, 1e-4, 0.05, 0.3, 1]), min_size=size, max_size=size)
    matrix = np.array(draw(st.lists(entries, min_size=size, max_size=size)), dtype=float)
    matrix[0, ~matrix.any(axis=0)] = 0.3
    matrix[-1, 0] = draw(st.sampled_from([1e-4, 0.05, 0.3]))
    return matrix


def ends(matrix, column="oblivious", **setting):
    bounds = fbtool.analyze(matrix, **setting).bounds
    return tuple(bounds.best(column, side).comparable_value for side in ("lower", "upper"))


def test_edges_that_hardly_ever_work_leave_a_bandit():
    faint = np.maximum(np.eye(50), 1e-9)
    assert ends(faint) == pytest.approx(ends(np.eye(50)), rel=0.02)
    text = uncertain_sentences(fbtool.analyze(faint))
    assert "only the 50 self-loops" in text
    assert "the class is bandit" in text
    assert "full-information misleads" in text


@pytest.mark.parametrize("horizon", [10**3, 10**18])
@pytest.mark.parametrize("sightings", [1e-8, 1e-20])
def test_a_node_that_is_hardly_ever_seen_costs_as_much_as_an_unseen_one(horizon, sightings):
    faint = sightings / horizon
    for matrix in [[faint, 0], [0, 1]], [[0, 0, 0], [faint, 1, 1], [0, 1, 1]]:
        assert ends(matrix, horizon=horizon)[0] == pytest.approx(horizon / 4, rel=0.01)


def test_loops_of_a_quarter_double_a_bandits_regret():
    lower, upper = ends(np.eye(5) / 4)
    assert upper <= 4040
    assert lower == pytest.approx(2 * ends(np.eye(5))[0], rel=0.02)


def test_a_fresh_random_graph_has_the_variance_of_the_closed_form():
    analysis = fbtool.analyze(np.maximum(np.eye(100), 0.1))
    assert analysis.bounds.best("oblivious", "upper").value <= 4900
    variance = analysis.structure.uncertainty.splits()[0].variance
    assert variance == pytest.approx(100 / (1 + 0.1 * 99), rel=1e-6)


def test_which_edges_matter_depends_on_the_horizon():
    analysis = fbtool.analyze([[1e-4, 0, 0], [0, 1, 0], [1, 0, 1]])
    short, long = (uncertain_sentences(analysis.at(horizon)) for horizon in (10**4, 10**15))
    assert "weakly-observable" in short
    assert "weakly-observable" not in long
    assert "misleads" not in uncertain_sentences(fbtool.analyze(np.eye(3) * 0.9))


@settings(max_examples=40)
@given(uncertain_matrices(most=7), st.sampled_from([1, 3, 20]))
def test_a_splits_numbers_hold_for_any_weights(matrix, rounds):
    held, rng = 1 - (1 - matrix) ** rounds, np.random.default_rng(0)
    weights = np.exp(rng.normal(size=(600, len(matrix))) * rng.uniform(0, 12, (600, 1)))
    for split in fbtool.analyze(matrix).structure.uncertainty.splits(rounds):
        explored = matrix.diagonal() <= split.cover.cutoff
        assert (weights / (weights @ held))[:, ~explored].sum(axis=1).max() <= split.variance + 1e-6
        shown = split.cover.chances @ held[split.cover.nodes]
        assert (shown[explored] * split.exploring >= 1 - 1e-9).all()
        assert (held + np.eye(len(matrix)))[:, explored].min(initial=1) >= split.faintest - 1e-9


def test_without_the_linear_program_a_cover_is_still_feasible_and_near_the_least(monkeypatch):
    rng = np.random.default_rng(0)
    matrix = np.maximum(rng.random((60, 60)) * (rng.random((60, 60)) < 0.1), np.eye(60) / 20)
    graph = fbtool.FeedbackGraph.from_matrix(matrix)
    least = weighted_cover(graph.seen_by, graph.seen_by_probabilities, Budget())
    monkeypatch.setattr("fbtool.solvers.highs.MAX_ENTRIES", 0)
    near, rushed = (
        weighted_cover(graph.seen_by, graph.seen_by_probabilities, Budget(s)) for s in (None, 0)
    )
    assert min((weights @ matrix).min() for weights in (least, near, rushed)) > 1 - 1e-9
    assert least.sum() < near.sum() < min(1.2 * least.sum(), rushed.sum())


@settings(max_examples=12)
@given(uncertain_matrices(), st.sampled_from([30, 10**4, 10**9]), st.sampled_from(Column))
def test_no_lower_bound_passes_the_upper_bound_of_a_graph_above_it(matrix, horizon, column):
    lower, upper = ends(matrix, column, horizon=horizon)
    assert 0 < lower <= upper
    for raised in (np.sqrt(matrix), np.ceil(matrix)):
        assert ends(raised, column, horizon=horizon)[0] <= upper


@settings(max_examples=5)
@given(uncertain_matrices())
def test_the_json_has_no_theorem_for_sure_edges_and_its_certificates_check(matrix):
    analysis = fbtool.analyze(matrix)
    for bound in json.loads(json.dumps(analysis_document(analysis)))["bounds"]:
        if bound["side"] == "upper":
            assert bound["name"].endswith("-uncertain") or bound["name"] in ("exp3", "tsallis-inf")
            assert bound["name"].endswith("-uncertain") or (matrix.diagonal() == 1).all()
        elif bound["certificate"]:
            assert fbtool.check_certificate(matrix, bound["certificate"]) == bound["value"]
    stored = json.loads(json.dumps(numbers_of(analysis.structure)))
    again = fbtool.Analysis(structure_from(analysis.graph, stored), analysis.setting)
    assert [one.value for one in again.bounds] == [one.value for one in analysis.bounds]


def test_the_probabilities_of_a_gaussian_kernel_overflow_nothing():
    places = np.array([0, 0.1, 9.5, 26])
    analysis = fbtool.analyze(np.exp(-(np.subtract.outer(places, places) ** 2)))
    assert analysis.graph.edge_count == 10
    json.dumps(analysis_document(analysis), allow_nan=False)
    assert analysis.bounds.best("oblivious", "upper").value < ends(np.eye(4))[1]


def bayes_regret(matrix, certificate):
    """The least regret of any learner that knows the worlds and their weights."""
    size, candidates = len(matrix), [*map(int, certificate["candidates"])]
    safe, rest = certificate["safe"], certificate["safe_weight"]
    prior = np.array([(1 - rest) / len(candidates)] * len(candidates) + [rest])

    def regret(t, weights):
        if t == certificate["game"]["horizon"]:
            return 0.0
        stage = next(one for one in certificate["stages"] if t < one["end"])
        means = np.ones((len(prior), size))
        means[:, candidates] = stage["high"]
        means[range(len(candidates)), candidates] = stage["low"]
        if safe is not None:
            means[:, [*map(int, [safe, *certificate.get("peers", [])])]] = stage["safe_loss"]
        totals = []
        for action, row in enumerate(matrix):
            totals.append(weights @ (means[:, action] - means.min(axis=1)))
            outcomes = [
                [1 - row[node], row[node] * means[:, node], row[node] * (1 - means[:, node])]
                for node in candidates
                if row[node]
            ]
            for parts in itertools.product(*outcomes):
                totals[-1] += regret(t + 1, weights * math.prod(parts))
        return min(totals)

    return regret(0, prior)


@pytest.mark.parametrize(
    ("matrix", "horizon"),
    [
        (np.eye(3) * 0.3, 4),
        ([[0.01, 0], [0, 1]], 5),
        ([[0.3, 0.05], [0.05, 0.3]], 3),
        ([[0, 0, 0], [0, 0, 0], [0.3, 0.05, 1]], 4),
        ([[0, 0.3, 0], [0, 0, 0.3], [0.3, 0, 0]], 5),
    ],
)
def test_the_best_learner_for_the_worlds_is_not_under_the_bound(matrix, horizon):
    analysis = fbtool.analyze(matrix, horizon=horizon)
    bounds = computed_bounds(analysis.structure, Column.OBLIVIOUS, analysis.setting)
    (bound,) = [one for one in bounds if one.theorem.key == "computed-uncertain-worlds"]
    least = bayes_regret(np.array(matrix), bound.certificate)
    assert 0.6 * least < bound.value <= least


def test_a_certificate_proves_less_on_likelier_edges_and_allows_no_other_game():
    matrix = np.eye(5) / 4
    bound = fbtool.analyze(matrix).bounds.best("oblivious", "lower")
    for likelier in (2 * matrix, matrix + 0.1):
        assert fbtool.check_certificate(likelier, bound.certificate) < 0.8 * bound.value
    for change in ({"exclusive": True}, {"hold": 2}, {"game": {"horizon": 10**6, "memory": 1}}):
        with pytest.raises(fbtool.FbtoolError, match="oblivious, independent and not held"):
            fbtool.check_certificate(matrix, bound.certificate | change)


@pytest.mark.parametrize("chances", [(0.3, 0.05), (0.9, 0.4), (1, 1)])
def test_a_look_counts_by_the_sum_of_its_chances_in_the_backward_form_alone(chances):
    matrix = np.array([[0, 0, 0], [0, 0, 0], [*chances, 1]])
    stages = [{"end": 3, "low": 0.05, "base": 0.45, "high": 0.85, "nu": 0.2}]
    certificate = {"kind": "uncertain-worlds", "form": "backward", "game": {"horizon": 3}}
    certificate |= {"candidates": ["0", "1"], "stages": stages, "safe": None, "safe_weight": 0}
    assert 0 < fbtool.check_certificate(matrix, certificate) <= bayes_regret(matrix, certificate)
    with pytest.raises(fbtool.FbtoolError, match="one candidate"):
        fbtool.check_certificate(matrix, certificate | {"form": "forward"})


def test_the_test_for_preserving_subgraphs_is_refused():
    with pytest.raises(fbtool.FbtoolError, match="needs sure edges"):
        check_subgraph(np.eye(2) / 2, [0])


def test_a_report_draws_the_probabilities(tmp_path):
    write_report(fbtool.analyze([[1, 0.25], [0.125, 0]]), tmp_path / "r.md")
    page = (tmp_path / "r.md").read_text() + (tmp_path / "r_files" / "graph.svg").read_text()
    assert all(text in page for text in (">0.25</text>", ">0.125</text>", "relies on"))
