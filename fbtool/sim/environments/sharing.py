"""Makes a run's losses the same for every learner, in games small enough to draw them all.

Left to itself a source draws a hold's sums at once, and what nobody sees at the end. That is exact
in distribution and keeps long holds cheap, but how the losses fall then depends on the play.
"""

from fbtool.learners.draws import FOREVER
from fbtool.sim.environments.coins import Coins
from fbtool.sim.environments.loss_processes import DrawnRows, ExclusiveCoins
from fbtool.sim.environments.shared_coins import shared_coins, tossed_nodes
from fbtool.sim.environments.sources import LossSource, Tally

# Each is a few tenths of a second for one run, at most.
MOST_SHARED_COINS = 10**9
MOST_SHARED_EXCLUSIVE_COINS = 10**8
MOST_SHARED_ROWS = 10**7


def can_share(source: LossSource, rounds: int) -> bool:
    """It depends on the game alone, so a learner's numbers do not depend on its company."""
    match source:
        case Coins():
            return rounds * max(len(tossed_nodes(source.levels)), 1) <= MOST_SHARED_COINS
        case Tally(ExclusiveCoins()):
            return rounds * (len(source.losses) - 1) <= MOST_SHARED_EXCLUSIVE_COINS
        case Tally(DrawnRows()):
            return rounds <= MOST_SHARED_ROWS
    return True


def shared(source: LossSource) -> LossSource:
    """A source of the same law whose draws do not depend on what is played and seen."""
    match source:
        case Coins():
            return shared_coins(source.levels, source.ends)
        case Tally(ExclusiveCoins()):
            return source._replace(longest=1)
        case Tally(DrawnRows() as rows):
            return source._replace(process=rows._replace(by_counts_from=FOREVER))
    return source
