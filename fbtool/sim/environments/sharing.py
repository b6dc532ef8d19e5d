"""Makes a run's losses the same for every learner, in games small enough to draw them all.

Left to itself a source draws a hold's sums at once, and what nobody sees at the end. That is exact
in distribution and keeps long holds cheap, but how the losses fall then depends on the play.
"""

import numpy as np
from numpy.random import Generator

from fbtool.learners.draws import FOREVER
from fbtool.sim.environments.resampling import DrawnRows
from fbtool.sim.environments.shared_coins import Stages, shared_coins
from fbtool.sim.environments.sources import Coins, OpposedCoins, Source, StagedCoins

# Each is a few tenths of a second for one run, at most.
MOST_SHARED_COINS = 10**9
MOST_SHARED_TIED_COINS = 10**8
MOST_SHARED_ROWS = 10**7


def can_share(source: Source, rounds: int) -> bool:
    """It depends on the game alone, so a learner's numbers do not depend on its company."""
    if stages := _independent_coins(source):
        return rounds * max(len(stages.uncertain()), 1) <= MOST_SHARED_COINS
    if isinstance(source, StagedCoins | OpposedCoins):
        tied = source.exclusive if isinstance(source, StagedCoins) else source.totals
        return rounds * len(tied) <= MOST_SHARED_TIED_COINS
    return not isinstance(source, DrawnRows) or rounds <= MOST_SHARED_ROWS


def shared(source: Source, rng: Generator) -> Source:
    """A source of the same law that uses `rng` in one way, whatever is played and seen."""
    if stages := _independent_coins(source):
        return shared_coins(stages, rng)
    if isinstance(source, StagedCoins | OpposedCoins):
        return source._replace(longest=1)
    if isinstance(source, DrawnRows):
        return source._replace(by_counts_from=FOREVER)
    return source


def _independent_coins(source: Source) -> Stages | None:
    if isinstance(source, Coins):
        ends = np.array([source.change if source.change >= 0 else FOREVER, FOREVER])
        levels = np.stack([source.means, source.later_means])
        return Stages(ends, levels, np.arange(len(source.means), dtype=np.uint32))
    if isinstance(source, StagedCoins) and not len(source.exclusive):
        return Stages(source.ends, source.levels, source.roles)
    return None
