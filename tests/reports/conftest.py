"""Awkward labels, and results with made-up numbers whose figures are known in advance."""

from fractions import Fraction

import pytest

import fbtool
from fbtool.bounds.setting import Column
from fbtool.sim import Check, CheckResult, Provenance, Rung, simulate

LABELS = [
    "[/b]",
    "<script>",
    r"\input{x}_$",
    "=1+1",
    "$x^2$",
    "T^(2/3)",
    "a|b*c*&amp;",
    "Łódź--ß",
    "αΩ",
    "中😀",
]


@pytest.fixture(scope="session")
def awkward():
    edges = [(LABELS[0], label) for label in LABELS]
    return fbtool.analyze(fbtool.FeedbackGraph.from_edges(edges))


@pytest.fixture(scope="session")
def plans(awkward):
    """Given time, `improve` would spend seconds on choosing among equally cheap plans."""
    return fbtool.improve(awkward, time_limit=0)


@pytest.fixture(scope="session")
def large():
    return fbtool.analyze(fbtool.generate("revealing-action", 60))


@pytest.fixture(scope="session")
def simulated():
    return simulate([[1, 1], [1, 1]], ["hedge", "exp3g"], losses=[[0, 1]] * 200, runs=4, jobs=1)


@pytest.fixture(scope="session")
def checked(awkward):
    """Regret is 3 T^0.7 ± 1 in each column, and one claim has no measurements."""

    def check(adversary, kind="upper", claim="table1", learner="_my $learner$"):
        ladder = tuple(Rung(t, 3 * t**0.7, 1, 8, "gap", {"eta": 0.5}, t) for t in (100, 10**4))
        found = (ladder, 0.7, (0.69, 0.71), "a theorem", "consistent", "it fits")
        if learner is None:
            found = ((), None, None, None, "inconclusive", "no learner is known")
        return Check(adversary, claim, kind, learner, "one-step", Fraction(2, 3), *found)

    columns = [column.value for column in Column]
    return CheckResult(
        "revealing-action",
        (*map(check, columns), check("switching", claim="best-known", learner=None)),
        tuple(check(column, "sweep") for column in columns),
        True,
        Provenance(awkward.graph, {"memory": 2, "effort": 1.0}, 7, {"fbtool": "0"}),
    )
