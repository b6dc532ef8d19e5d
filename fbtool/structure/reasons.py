"""Each verdict and number in plain words, naming its witness."""

from fbtool.graph import FeedbackGraph
from fbtool.structure.classes import Classification, GraphClass
from fbtool.structure.numbers import FractionalNumber, Number
from fbtool.structure.observability import Observability, blind_node
from fbtool.structure.revealing import Pair
from fbtool.text import label_set, shown

NUMBER_NAMES = {
    "alpha": "independence number",
    "delta": "weak domination number",
    "gamma": "domination number",
    "beta": "size of the largest bandit in the graph",
    "delta_star": "fractional domination number",
    "mas": "maximum acyclic subgraph",
}

_DEFINITIONS = {
    "alpha": "the most nodes with no edge between any two of them",
    "delta": "the fewest nodes that together see every weakly observable node",
    "gamma": "the fewest nodes that together see every node",
    "beta": "the most nodes with self-loops such that no node of the graph sees two of them",
    "delta_star": "the least total weight to put on nodes, such that each node without a "
    "self-loop is seen by nodes that weigh 1 or more together",
    "mas": "the most nodes with self-loops that have no other cycle among them",
}

_WHEN_ZERO = {
    "delta": "no node is weakly observable",
    "beta": "no node has a self-loop",
    "mas": "no node has a self-loop",
    "delta_star": "every node has a self-loop",
}


def node_reason(graph: FeedbackGraph, found: Classification, node: int) -> str:
    """Why one node is as observable as it is."""
    level = Observability(found.observability[node])
    if level == Observability.UNOBSERVABLE:
        cause = "no node sees it, not even itself"
    elif level == Observability.WEAK:
        blind = graph.label(blind_node(graph, node))
        cause = f"it has no self-loop, and {_name(blind)} does not see it"
    else:
        cause = "it has a self-loop" if graph.looped[node] else "every other node sees it"
    return f"{_name(graph.label(node))} is {level}: {cause}."


def class_reasons(graph: FeedbackGraph, found: Classification) -> list[str]:
    """Why the graph is in its class, a sentence a step."""
    if found.graph_class == GraphClass.TRIVIAL:
        return ["There is one action, so there is nothing to learn and no regret."]
    if found.unseen_node is not None:
        return [node_reason(graph, found, found.unseen_node)]
    revealer = "No node sees every node."
    if found.revealing_action is not None:
        name = _name(graph.label(found.revealing_action))
        revealer = f"{name} is a revealing action: it sees every node, itself too."
    if found.weak_pair:
        return [node_reason(graph, found, found.weak_pair[0]), revealer]
    if found.graph_class == GraphClass.FULL_INFORMATION:
        return ["Every node sees every node, itself too, which is full information."]
    if found.graph_class == GraphClass.BANDIT:
        return ["Every node sees itself and nothing else, which is bandit feedback."]
    strong = "Every node is strongly observable: it has a self-loop, or all the others see it."
    if found.unrevealed_pair:
        pair = _both(graph, found.unrevealed_pair)
        return [strong, f"The graph is non-revealing: no node sees both {pair}."]
    if found.revealing_action is None:
        revealer = "The graph is revealing: for any two nodes, some node sees both."
    stake = "That matters when changing action has a cost."
    return [strong, revealer, f"{strong_revealing_reason(graph, found)} {stake}"]


def strong_revealing_reason(graph: FeedbackGraph, found: Classification) -> str:
    if found.uncompared_pair is None:
        return "The graph is strongly revealing: of any two nodes, one of them sees both."
    pair = _both(graph, found.uncompared_pair)
    return f"The graph is not strongly revealing: of {pair}, neither sees both."


def bandit_pair_reason(graph: FeedbackGraph, found: Classification) -> str | None:
    """Theorem 4's witness, for the graphs that the theorem covers."""
    if found.bandit_pair:
        pair = label_set(graph.labels_of(found.bandit_pair))
        return f"{pair} is Theorem 4's two-armed bandit, and preserves observability."
    if found.unrevealed_pair:
        return "It has no bandit pair: this is the one graph on which Lemma 9 fails."
    return None


def number_reason(name: str, number: Number | FractionalNumber | None, most: int | None = 8) -> str:
    """A number's definition and its witness, naming at `most` so many of its nodes."""
    definition = _DEFINITIONS[name]
    if number is None:
        return f"{definition}. Here some node is unobservable, so there is no such set."
    if number.upper == 0:
        return f"{definition}. Here {_WHEN_ZERO[name]}."
    if isinstance(number, Number):
        lead = "One such set is" if number.exact else "The best set found is"
        return f"{definition}. {lead} {label_set(number.witness, most)}."
    # An exact weight can have dozens of digits, which only the whole witness spells out.
    weights = (
        str(weight) if most is None or weight.denominator < 10_000 else f"≈{float(weight):.3g}"
        for weight in number.witness.values()
    )
    return f"{definition}. The weights found are {label_set(list(number.witness), most, weights)}."


def _name(label: str) -> str:
    return shown(label, 24)


def _both(graph: FeedbackGraph, pair: Pair) -> str:
    return " and ".join(_name(label) for label in graph.labels_of(pair))
