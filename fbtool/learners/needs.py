"""What learners need of a graph. Each function gives the reason that it is not met, or None."""

from fbtool.structure.survey import Structure
from fbtool.text import shown


def every_edge(structure: Structure) -> str | None:
    graph = structure.graph
    if graph.edge_count == graph.node_count**2:
        return None
    blind = int(graph.sees.lengths().argmin())
    return f"it needs full information, and {shown(graph.label(blind))} does not see every action"


def observability(structure: Structure) -> str | None:
    unseen = structure.classification.unseen_node
    if unseen is None:
        return None
    label = shown(structure.graph.label(unseen))
    return f"it looks at every action's loss, and no action sees {label}"


def revealing_action(structure: Structure) -> str | None:
    if structure.classification.revealing_action is None:
        return "it needs an action that sees every action, itself too, and there is none"
    return None


def sure_self_loops(structure: Structure) -> str | None:
    loops = structure.graph.loop_probabilities
    if not 0 < loops.min() < 1:
        return self_loops(structure)
    label = shown(structure.graph.label(int(loops.argmin())))
    return f"it needs its own loss in every round, and {label} sees its own only sometimes"


def self_loops(structure: Structure) -> str | None:
    graph = structure.graph
    if graph.looped.all():
        return None
    label = shown(graph.label(int(graph.looped.argmin())))
    return f"it plays an action in order to see its loss, and {label} does not see its own loss"
