"""Every learner stays under every guarantee that it has, where that guarantee says something."""

import itertools

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import fbtool
from fbtool import sim
from learners import papers

GRAPHS = [
    fbtool.analyze(fbtool.generate(family, size))
    for family, size in [
        ("apple-tasting", 2),
        ("full-information", 3),
        ("bandit", 3),
        ("loopless-clique", 3),
        ("looped-cycle", 12),
        ("revealing-action", 3),
        ("cycle", 3),
    ]
]
COLUMNS = ("oblivious", "switching", "memory-1", "bounded-memory")
COSTS = (1e-3, 1.0, 1e4)
MOST_STEPS = 300_000
WITHOUT_GUARANTEE = {"uniform", "constant", *papers.STATIONARY}


def planned(analysis, learner, **game):
    """The tuning and the guarantee, from a simulation that is given no time."""
    return sim.simulate(analysis, learner, runs=1, budget=fbtool.Budget(0), **game).simulations[0]


def telling_horizon(analysis, learner, share, **game):
    """A T at which the guarantee is below that share of T, and the last batch is nearly whole."""
    horizon = 1001
    while (plan := planned(analysis, learner, horizon=horizon, **game)).bound is not None:
        batch = plan.tuning.get("tau", 1)
        if plan.bound > share * horizon:
            horizon = 3 * horizon + 1
        elif horizon % batch < batch // 2:
            horizon += max(batch // 5, 1)
        else:
            return horizon if horizon / batch <= MOST_STEPS else None
    return None


def holds(analysis, learner, losses, share, **game):
    """Whether there was a guarantee to keep."""
    horizon = telling_horizon(analysis, learner, share, losses=losses, **game)
    if horizon:
        result = sim.simulate(analysis, learner, losses=losses, horizon=horizon, runs=8, **game)
        bound, regret = result.simulations[0].bound, result.regret
        assert regret.mean <= bound + 3 * regret.stderr, (analysis, game, horizon, regret, bound)
    return bool(horizon)


@pytest.mark.parametrize(
    "learner",
    [
        # Against memory it is a loop of its own, which takes long to compile.
        pytest.param(name, marks=[pytest.mark.slow] * (name == "batched-guarded"))
        for name in sim.learner_names()
    ],
)
def test_against_every_adversary_and_extreme_costs(learner):
    games = [{"adversary": "switching", "switching_cost": cost} for cost in COSTS]
    games += [{"adversary": column} for column in COLUMNS if column != "switching"]
    graphs = [analysis for analysis in GRAPHS if not sim.why_not(learner, analysis)]
    promised, kept = set(), set()
    for analysis, game in itertools.product(graphs, games):
        if planned(analysis, learner, losses="change:0.3", **game).bound is not None:
            promised.add(game["adversary"])
        if holds(analysis, learner, "change:0.3", 0.5, **game):
            kept.add(game["adversary"])
    # A game that is too long to play is left out, but never all the games against an adversary.
    assert kept == promised
    assert bool(kept) == (learner not in WITHOUT_GUARANTEE)


@pytest.mark.slow
@pytest.mark.parametrize("losses", ["alternate", "lure:0.5", "tailored"])
@pytest.mark.parametrize("learner", sorted(set(sim.learner_names()) - WITHOUT_GUARANTEE))
def test_against_losses_that_defeat_greedy_learners(learner, losses):
    graphs = [analysis for analysis in GRAPHS if not sim.why_not(learner, analysis)]
    kept = [holds(analysis, learner, losses, 0.2) for analysis in graphs]
    assert any(kept)


@settings(max_examples=40)
@given(
    data=st.data(),
    column=st.sampled_from(COLUMNS),
    cost=st.floats(-3, 4).map(lambda power: 10**power),
    memory=st.integers(1, 30),
    kind=st.sampled_from(["gap", "change", "lure", "hidden"]),
    gap=st.sampled_from([0.003, 0.03, 0.1, 0.5]),
    share=st.sampled_from([0.7, 0.1]),
)
def test_in_any_game(data, column, cost, memory, kind, gap, share):
    analysis = data.draw(st.sampled_from(GRAPHS))
    options = {"switching": {"switching_cost": cost}, "bounded-memory": {"memory": memory}}
    game = {"adversary": column, **options.get(column, {})}
    able = [name for name in sim.learner_names() if not sim.why_not(name, analysis)]
    losses = f"{kind}:{gap}"
    covered = [n for n in able if planned(analysis, n, losses=losses, **game).bound is not None]
    # Hypothesis draws again where no bound was checked, and fails if it seldom finds one.
    assume(holds(analysis, data.draw(st.sampled_from(covered)), losses, share, **game))


def test_the_last_short_batch_holds_one_action():
    game = {"adversary": "switching", "switching_cost": 1000}
    result = sim.simulate(fbtool.generate("revealing-action", 3), "batched-exp3g", **game)
    (one,) = result.simulations
    assert result.switches.mean <= 10**6 // one.tuning["tau"]
    assert result.regret.mean < one.bound
