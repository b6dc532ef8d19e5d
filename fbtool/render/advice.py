"""What a newcomer needs first, in plain words: how much regret, which learner, and why."""

import decimal
from collections import defaultdict
from collections.abc import Iterator

from fbtool.analysis import Analysis
from fbtool.bounds.rates import power_of_t
from fbtool.bounds.setting import Column, Setting
from fbtool.render import words
from fbtool.sentences import joined, say
from fbtool.structure.classes import GraphClass
from fbtool.text import amount, label_set, shown

_AGAINST = {
    Column.SWITCHING: "a switching cost",
    Column.MEMORY_1: "memory 1",
    Column.BOUNDED_MEMORY: "longer memory",
}
_MOST_SPELLED = 32


def expected_regret(analysis: Analysis) -> str:
    """The answer in one line, against losses that do not react to the learner."""
    if analysis.graph_class == GraphClass.TRIVIAL:
        return "With one action there is nothing to learn, and no regret."
    horizon, upper = analysis.setting.horizon, analysis.bounds.recommended(Column.OBLIVIOUS)
    rounds = words.horizon_text(horizon) + (" round" if horizon == 1 else " rounds")
    whole = amount(analysis.setting.units.width, digits=12)
    if upper is None or upper.value is None or upper.value >= analysis.setting.worst_regret:
        lower = analysis.bounds.best(Column.OBLIVIOUS, "lower")
        each = amount(((lower and lower.value) or 0) / horizon, decimal.ROUND_FLOOR, digits=2)
        least = words.least_regret(analysis, Column.OBLIVIOUS)
        return say(
            "Regret in {} can be {} or more: {} a round, out of {}.", rounds, least, each, whole
        )
    each = amount(upper.value / horizon, decimal.ROUND_CEILING, digits=2)
    most = upper.status + words.STANDING_MARKS[upper.source.standing]
    return say(
        "Expect regret of at most {} in {}: {} a round, out of {}.", most, rounds, each, whole
    )


def meaning(analysis: Analysis) -> str:
    """What regret is, and how much of it no learner avoids."""
    if analysis.graph_class == GraphClass.TRIVIAL:
        return ""
    regret = "loss beyond the best single action's"
    if analysis.setting.rewards:
        regret = "reward forgone against the best single action"
    text = f"That is the mean {regret}, if losses do not react to the learner."
    upper = analysis.bounds.recommended(Column.OBLIVIOUS)
    if upper is None:
        return text
    if upper.vacuous:
        return f"{text} No guarantee covers so few rounds."
    least = words.least_regret(analysis, Column.OBLIVIOUS)
    return say("{} No learner can guarantee less than {}.", text, least)


def recommendation(analysis: Analysis) -> str:
    """Which learner to use against oblivious losses, and why, in terms of the user's actions."""
    bound, unseen = (
        analysis.bounds.recommended(Column.OBLIVIOUS),
        analysis.classification.unseen_node,
    )
    if unseen is not None and analysis.graph_class != GraphClass.TRIVIAL:
        return (
            f"No learner helps: nothing shows the loss of {_name(analysis, unseen)}, so none can "
            "tell if it is best. `fbtool improve` finds the edges to add."
        )
    if bound is None:
        return ""
    what = "it plays what has done best so far, for as long as the guarantee allows"
    return say("Use {}: {}. {}", bound.theorem.learner, what, _why(analysis))


def _why(analysis: Analysis) -> str:
    """What a learner has to do to see the losses, in terms of the user's actions."""
    graph, found = analysis.graph, analysis.classification
    if not graph.is_sure:
        return "It takes whichever losses arrive."
    if found.weak_pair:
        weak, blind = (_name(analysis, node) for node in found.weak_pair)
        return f"Neither {weak} nor {blind} shows the loss of {weak}, so it must also explore."
    if analysis.graph_class == GraphClass.FULL_INFORMATION:
        return "Every action shows every loss, so there is no need to explore."
    if analysis.alpha.lower >= 2:
        apart = label_set(analysis.alpha.witness, 3)
        return f"No action of {apart} shows another's loss, so it keeps trying each."
    if not graph.looped.all():
        loopless = _name(analysis, int(graph.looped.argmin()))
        return f"{loopless} hides its own loss, but any other action shows it."
    return "Of any two actions, one shows the other's loss, so it needs little exploration."


def least_upper_bounds(analysis: Analysis) -> str:
    """Which learner has each row's upper bound, which can be less than the recommended one's."""
    rows: dict[str, list[str]] = defaultdict(list)
    for column in Column:
        bound = analysis.bounds.best(column, "upper")
        if bound and bound.theorem.learner and not bound.vacuous:
            rows[bound.theorem.learner].append(column.words)
    parts = [f"{learner} ({', '.join(names)})" for learner, names in rows.items()]
    return f"The upper bounds are those of {'; '.join(parts)}." if parts else ""


def if_losses_react(analysis: Analysis) -> str:
    """The learner whose guarantee needs neither fixed losses nor an average over runs."""
    bound = analysis.bounds.reacting
    if bound is None or bound.likely_value is None or bound.vacuous:
        return ""
    mark = words.STANDING_MARKS[bound.source.standing]
    text = (
        f"If losses react to your choices, or you play only once, use {bound.theorem.learner}: "
        f"regret in hindsight is at most {bound.status}{mark} on average"
    )
    if bound.likely_value >= analysis.setting.worst_regret:
        return f"{text}."
    return f"{text}, and {bound.rounded(bound.likely_value)}{mark} in 19 runs of 20."


def other_learners(analysis: Analysis) -> str:
    """The learners for the other adversaries, and any that has a better rate in the long run."""
    columns: dict[str, list[Column]] = defaultdict(list)
    uncovered: list[Column] = []
    for column in _AGAINST:
        if (bound := analysis.bounds.recommended(column)) and bound.theorem.learner:
            (columns[bound.theorem.learner] if bound.applies else uncovered).append(column)
    uses = [f"{learner} with {_against(own)}" for learner, own in columns.items()]
    sentences = [f"Use {'; '.join(uses)}."] if uses else []
    if uncovered:
        sentences.append(say("$T$ is too short for a guarantee with {}.", _against(uncovered)))
    return joined(" ", [*sentences, *_long_runs(analysis)])


def _against(columns: list[Column]) -> str:
    both = {Column.MEMORY_1, Column.BOUNDED_MEMORY} <= set(columns)
    names = ("memory" if both and column.has_memory else _AGAINST[column] for column in columns)
    return " or ".join(dict.fromkeys(names))


def _long_runs(analysis: Analysis) -> Iterator[str]:
    for column in Column:
        if note := long_run(analysis, column):
            yield say("{}, {}.", "With " + _AGAINST.get(column, "oblivious losses"), note)


def long_run(analysis: Analysis, column: Column) -> str:
    """Such as "exp3g (rate √T) promises less from about T = 2e9"; empty if none ever does."""
    now, later = analysis.bounds.recommended(column), analysis.bounds.in_the_long_run(column)
    if not (now and later):
        return ""
    if (now.theorem.learner or "").replace("guarded", "centred") == later[0].theorem.learner:
        return ""  # The same learner is then tuned by that bound.
    theorem, start = later[0].theorem, amount(later[1], decimal.ROUND_CEILING, digits=2)
    rate = power_of_t(theorem.exponent)
    return say("{} (rate {}) promises less from $T = {}$", theorem.learner, rate, start)


def python_lines(analysis: Analysis) -> list[str]:
    """A program that runs the recommended learner, once its user supplies `loss`."""
    graph, reading, noun = analysis.graph, analysis.reading, analysis.setting.units.noun
    lines = ["# graph = the FeedbackGraph that was analysed"]
    is_small = graph.node_count + graph.edge_count <= _MOST_SPELLED
    if is_small and graph.probabilities is not None:
        edges = zip(graph.edges(), graph.probabilities.tolist(), strict=True)
        lines = [
            "edges = [",
            *(f"    {(*edge, chance)!a}," for edge, chance in edges),
            "]",
            f"graph = fbtool.FeedbackGraph.from_edges(edges, nodes={list(graph.labels)!a})",
        ]
    elif is_small:
        sights = (graph.labels_of(graph.sees.row(node)) for node in range(graph.node_count))
        lines = [
            "sees = {",
            *(f"    {a!a}: {list(b)!a}," for a, b in zip(graph.labels, sights, strict=True)),
            "}",
            "edges = [(action, node) for action in sees for node in sees[action]]",
            "graph = fbtool.FeedbackGraph.from_edges(edges, nodes=sees)",
        ]
    elif reading:
        arguments = ", ".join(f"{name}={value!a}" for name, value in reading.arguments.items())
        lines = [f"graph = fbtool.read_graph({arguments}).graph"]
    seen = "agent.sees(action)" + ("" if graph.is_sure else " if arrived(t, node)")
    return [
        "import fbtool",
        "",
        *lines,
        f"agent = fbtool.learner(graph, {_game_arguments(analysis)})",
        "for t in range(agent.horizon):",
        "    action = agent.act()",
        f"    agent.observe({{node: {noun}(t, node) for node in {seen}}})",
    ]


def _game_arguments(analysis: Analysis) -> str:
    setting = analysis.setting
    parts = [f"horizon={setting.horizon:_}", *["rewards=True"] * setting.rewards]
    if setting.value_range != Setting.value_range:
        parts.append("value_range=({:.15g}, {:.15g})".format(*setting.value_range))
    return ", ".join(parts)


def _name(analysis: Analysis, node: int) -> str:
    return shown(analysis.graph.label(node), 16)
