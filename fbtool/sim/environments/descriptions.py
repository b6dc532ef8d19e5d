"""The losses of a game in words. The built-in ones are put on other actions in every graph."""

import numpy as np

from fbtool.graph import FeedbackGraph
from fbtool.io import column_nodes
from fbtool.learners.plugins import PlugIn
from fbtool.sim.environments import instances
from fbtool.sim.environments.instances import BuiltIn, Instance
from fbtool.sparse import Floats
from fbtool.text import amount, counted, label_set, shown
from fbtool.units import Units


def description(
    losses: Instance | PlugIn, graph: FeedbackGraph, units: Units, horizon: int, gap_varies: bool
) -> str:
    """A sentence or two on what was played."""
    plural = "Rewards" if units.rewards else "Losses"
    low, high = f"{units.low:,.12g}", f"{units.high:,.12g}"
    match losses:
        case BuiltIn(kind="hardest"):
            return "The losses are those behind the best computed lower bound for this graph and T."
        case BuiltIn():
            return _built_in_text(losses, graph, units, gap_varies)
        case instances.Bernoulli():
            means = _means_text(units.values(losses.means), graph)
            return f"{plural} are {low} or {high}, drawn independently with {means}."
        case instances.Gaussian(centres, deviation):
            given, played = (_means_text(units.values(m), graph) for m in (centres, losses.means))
            if not deviation:
                return f"{plural} are constant, at {given}."
            moved = "" if played == given else f" That gives them {played}."
            return (
                f"{plural} are normal, with standard deviation {deviation * units.width:.6g} "
                f"and {given}, and then clipped to the range from {low} to {high}.{moved}"
            )
        case instances.LossTable(table):
            rows = counted(len(table), "row")
            source = f"come from your table of {rows}, in order"
            if horizon < len(table):
                source = f"come from the first {horizon:,} of your table's {rows}, in order"
            best = _best_text(table[:horizon].mean(axis=0), graph, units)
        case instances.Resampled():
            rows, best = counted(len(losses.table), "row"), _best_text(losses.means, graph, units)
            source = f"are drawn with replacement from your table's {rows}"
        case _:
            return f"The losses are those that {shown(losses.name)} makes."
    return f"{plural} from {low} to {high} {source}. {best}"


def _built_in_text(losses: BuiltIn, graph: FeedbackGraph, units: Units, gap_varies: bool) -> str:
    """The built-in losses are defined from 0 to 1, and described here in the user's units."""
    plural, gets = ("rewards", "earns") if units.rewards else ("losses", "loses")
    best, middle, worst = (f"{value:,.12g}" for value in units.values(np.array([0, 0.5, 1])))
    nodes = losses.candidates
    everywhere = len(nodes) == graph.node_count
    where = "every action" if everywhere else label_set(graph.labels_of(np.sort(nodes)))
    always_worst = f" Any other action always {gets} {worst}."
    rest = "" if everywhere else always_worst
    if isinstance(losses, instances.RandomWalk):
        walk = f"follow one random walk on {where}, and are a little better on one of them"
        return f"{plural.capitalize()} {walk}.{rest}"
    if isinstance(losses, instances.Alternating | instances.Reacting):
        pair = label_set(graph.labels_of(np.sort(nodes))) if len(nodes) == 2 else "two actions"
        others = always_worst if graph.node_count > 2 else ""
        if isinstance(losses, instances.Reacting):
            return (
                f"The {plural} react to the learner. One of {pair} {gets} {worst} if it was played "
                f"in the last 1.5√T rounds, and {best} if not; the other has the opposite "
                f"{units.noun}.{others} Regret is against the action that was best on the {plural} "
                "as they occurred."
            )
        if isinstance(losses, instances.Tailored):
            return (
                f"Each learner meets {plural} that were fixed after a rehearsal with it. In each "
                f"round, of {pair}, the one that it played then {gets} {worst} and the other "
                f"{best}.{others}"
            )
        turns = f"alternate between {worst} and {best}, in opposite phase"
        return f"The {plural} of {pair} {turns}.{others}"
    size = getattr(losses, "gap", 0)
    gap, better = f"{size * units.width:,.6g}", f"{units.values(np.array(0.5 - size)):,.12g}"
    if gap_varies:
        gap = "the gap" if units.width == 1 else f"{units.width:,.12g} times the gap"
        better = f"{middle} {'plus' if units.rewards else 'minus'} {gap}"
    coins = f"{plural.capitalize()} are {units.low:,.12g} or {units.high:,.12g}, drawn at random"
    if isinstance(losses, instances.HiddenGap):
        hidden = shown(graph.labels[nodes[0]])
        return f"{coins} with mean {middle} on {where}, but {gap} more or less on {hidden}.{rest}"
    one, others = ("action", "the others") if everywhere else (f"of {where}", "the rest of them")
    means = f"In each run, one {one} is picked to have mean {better}, and {others} have {middle}"
    if isinstance(losses, instances.ChangingGap):
        means += ". After T/3 rounds, the better mean passes to the next one"
    if isinstance(losses, instances.Lure):
        means += f". For the first T/10 rounds, another one {gets} {best} and all others {worst}"
    return f"{coins}. {means}.{rest}"


def _means_text(means: Floats, graph: FeedbackGraph) -> str:
    """Each action's mean, but for one that many share."""
    nodes = column_nodes(graph)
    values, counts = np.unique(means, return_counts=True)
    usual, rest = values[counts.argmax()], ""
    if counts.max() == len(means):
        return f"the mean {usual:,.6g}"
    if counts.max() > 3:
        nodes = nodes[means[nodes] != usual]
        rest = f", and {usual:,.6g} on the other {counts.max():,}"
    texts = (f"{mean:,.6g}" for mean in means[nodes])
    return f"the means {label_set(graph.labels_of(nodes), values=texts)}{rest}"


def _best_text(losses: Floats, graph: FeedbackGraph, units: Units) -> str:
    best = int(losses.argmin())
    mean = units.values(losses)[best]
    label = shown(graph.label(best))
    return f"The best single action on them is {label}, with a mean of {amount(mean)}."
