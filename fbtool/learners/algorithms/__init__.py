"""The built-in learners, a module for each method, and the one list of them."""

from fbtool.learners.algorithms import (
    blind,
    centred,
    comparison_probing,
    coupled_hedge,
    exp3,
    exp3g,
    follow_the_leader,
    forecaster,
    guarded,
    lazy_leader,
    means,
    probing_hedge,
    robust,
    thompson,
    tsallis,
)

LEARNERS = {
    learner.name: learner
    for learner in (
        centred.CENTRED,
        centred.BATCHED_CENTRED,
        exp3g.EXP3G,
        exp3g.BATCHED_EXP3G,
        guarded.GUARDED,
        guarded.BATCHED_GUARDED,
        robust.ROBUST,
        forecaster.LAZY_REVEALING,
        forecaster.LABEL_EFFICIENT,
        forecaster.HEDGE,
        forecaster.DARTBOARD,
        coupled_hedge.COUPLED_HEDGE,
        lazy_leader.LAZY_LEADER,
        forecaster.LAZY_EXPLORATION,
        comparison_probing.COMPARISON_PROBING,
        probing_hedge.PROBING_HEDGE,
        exp3.EXP3,
        exp3g.EXP3_SET,
        exp3.EXP3_IX,
        tsallis.TSALLIS_INF,
        tsallis.Q_FTRL,
        means.UCB_N,
        means.UCB_MAXN,
        thompson.TS_N,
        thompson.TS_MAXN,
        means.EPSILON_GREEDY_LP,
        follow_the_leader.FOLLOW_THE_LEADER,
        blind.UNIFORM,
        blind.CONSTANT,
    )
}
