"""The guarded learner: a greedy policy, and a guard that keeps a worst-case guarantee for it.

| module | job |
|---|---|
| `policy`, `tallies` | what to play if the past is a guide; no guarantee depends on these |
| `account` | whether a round is affordable; the guarantee depends on this |
| `player` | plays the policy, with some exploration added, or else `centred` |
| `mixture` | a distribution of play, and each node's chance to be seen under it |

In these modules, a *look* at a node is one observation of its loss.
"""

from dataclasses import replace
from functools import partial

from fbtool.bounds.setting import Column
from fbtool.bounds.sources import FBTOOL, Source
from fbtool.learners.algorithms import centred
from fbtool.learners.algorithms.guarded.player import Guarded, prepare
from fbtool.learners.learner import Learner
from fbtool.learners.parameters import BATCH, Parameter

_PARAMETERS = (
    *centred.CENTRED.parameters,
    Parameter("reserve", "reserve", 0, 1e18),
    Parameter("allowance", "allowance for each round", 0, 1e18),
)

GUARDED = replace(
    centred.CENTRED,
    name="guarded",
    title="guarded greedy policy",
    prepare=prepare,
    parameters=_PARAMETERS,
    source=Source(FBTOOL, "the guarantee of the guarded learner"),
    regret_per_drop=2,
    has_steady_rate=False,
)
BATCHED_GUARDED = replace(
    GUARDED,
    name="batched-guarded",
    title="batched guarded greedy policy",
    prepare=partial(centred.prepare_batched, inner=prepare),
    parameters=(BATCH, *_PARAMETERS),
    regret_per_drop=3,
)


def guarded_for(column: Column) -> Learner:
    return GUARDED if column == Column.OBLIVIOUS else BATCHED_GUARDED


def guard_in(player: object) -> Guarded | None:
    """The guard that a player is, or wraps against memory; None for any other learner."""
    inner = player.learner if isinstance(player, centred.OwnLoss) else player
    return inner if isinstance(inner, Guarded) else None
