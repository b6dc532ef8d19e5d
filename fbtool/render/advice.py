"""What a newcomer needs first, in plain words: how much regret, which learner, and why."""

import decimal
from collections.abc import Iterator

from fbtool.analysis import Analysis
from fbtool.bounds.rates import power_of_t
from fbtool.bounds.setting import Column, Setting
from fbtool.render import words
from fbtool.sentences import joined, say
from fbtool.structure.classes import GraphClass
from fbtool.text import amount, label_set, shown

_CODE_WIDTH = 76


def expected_regret(analysis: Analysis) -> str:
    """The answer in one line, against losses that do not react to the learner."""
    horizon, upper = analysis.setting.horizon, analysis.bounds.recommended(Column.OBLIVIOUS)
    rounds = words.horizon_text(horizon) + (" round" if horizon == 1 else " rounds")
    if upper is None or upper.value is None or upper.value >= analysis.setting.worst_regret:
        lower = analysis.bounds.best(Column.OBLIVIOUS, "lower")
        each = amount(((lower and lower.value) or 0) / horizon, decimal.ROUND_FLOOR, digits=2)
        least = words.least_regret(analysis, Column.OBLIVIOUS)
        return say("Regret in {} can be {} or more, which is {} a round.", rounds, least, each)
    each = amount(upper.value / horizon, decimal.ROUND_CEILING, digits=2)
    most = words.marked_value(upper)
    return say("Expect regret of at most {} in {}, so at most {} a round.", most, rounds, each)


def meaning(analysis: Analysis) -> str:
    """What regret is, and how much of it no learner avoids."""
    regret = "the learner's total loss minus that of the best single action"
    if analysis.setting.rewards:
        regret = "the best single action's total reward minus the learner's"
    text = (
        f"Regret is {regret}. The number above is for its mean over runs, on the worst "
        f"{words.values_text(analysis.setting)} that do not react to the learner."
    )
    upper = analysis.bounds.recommended(Column.OBLIVIOUS)
    if upper is None:
        return text
    if upper.vacuous:
        return f"{text} No guarantee of {upper.theorem.learner} covers so few rounds."
    least = words.least_regret(analysis, Column.OBLIVIOUS)
    own = f"It is the guarantee of the learner “{upper.theorem.learner}”."
    return say("{} {} No learner can guarantee less than {}.", text, own, least)


def recommendation(analysis: Analysis) -> str:
    """Which learner to use against oblivious losses, in one line."""
    bound = analysis.bounds.recommended(Column.OBLIVIOUS)
    return f"Recommended learner: {bound.theorem.learner}." if bound else "No learner helps here."


def how_it_learns(analysis: Analysis) -> str:
    """What the recommended learner does, or why there is none, in terms of the user's actions."""
    unseen = analysis.classification.unseen_node
    if unseen is not None:
        return (
            f"Nothing shows the loss of {_name(analysis, unseen)}, so no learner can tell whether "
            "it is the best action. `fbtool improve` finds the edges to add."
        )
    method = (
        "It plays the action that has done best so far, and falls back on exponential weights "
        "when that would put its guarantee at risk."
    )
    return joined(" ", [method, _why(analysis), _why_not_the_smallest(analysis)])


def _why_not_the_smallest(analysis: Analysis) -> str:
    """Why the tables have a smaller upper bound than the regret to expect, if they do."""
    smallest = analysis.bounds.best(Column.OBLIVIOUS, "upper")
    advised = analysis.bounds.recommended(Column.OBLIVIOUS)
    if not smallest or smallest is advised or smallest.vacuous or not smallest.theorem.learner:
        return ""
    return say(
        "The learner “{}” has a smaller guarantee, {}, but it usually has much more regret when "
        "the losses are not the worst possible.",
        *(smallest.theorem.learner, words.marked_value(smallest)),
    )


def _why(analysis: Analysis) -> str:
    """What a learner has to do to see the losses, in terms of the user's actions."""
    graph, found = analysis.graph, analysis.classification
    if not graph.is_sure:
        return "It learns from whichever losses arrive."
    if found.weak_pair:
        weak, blind = (_name(analysis, node) for node in found.weak_pair)
        fact = f"Neither {weak} nor {blind} shows the loss of {weak}."
        return f"{fact} To compare those two, the learner must play a third action, even a bad one."
    if analysis.graph_class == GraphClass.FULL_INFORMATION:
        return "Every action shows every loss, so there is no need to explore."
    if analysis.alpha.lower >= 2:
        apart = label_set(analysis.alpha.witness, 3)
        return f"The learner must explore, as no action of {apart} shows the loss of another."
    if not graph.looped.all():
        loopless = _name(analysis, int(graph.looped.argmin()))
        return f"To see the loss of {loopless}, the learner must sometimes play another action."
    return "Little exploration is needed: of any two actions, one shows the other's loss."


def if_losses_react(analysis: Analysis) -> str:
    """The learner whose guarantee needs neither fixed losses nor an average over runs."""
    bound = analysis.bounds.reacting
    if bound is None or bound.likely_value is None or bound.vacuous:
        return ""
    mark, name = words.STANDING_MARKS[bound.source.standing], str(bound.theorem.learner)
    likely = ""
    if bound.likely_value < analysis.setting.worst_regret:
        likely = say(", and at most {}{} in 19 runs of 20", bound.rounded(bound.likely_value), mark)
    return say(
        "If losses react to your choices, or one bad run matters, use the learner “{}”. Its "
        "regret is at most {}{} on average{}. These bounds take the losses as they occurred. "
        "Unlike those for memory, they ignore how other choices would have changed the losses.",
        *(name, bound.status, mark, likely),
    )


def learner_cells(analysis: Analysis, column: Column) -> list[str]:
    """The recommended learner, its guarantee, and the best upper bound with its learner."""
    advised, least = analysis.bounds.recommended(column), analysis.bounds.best(column, "upper")
    smallest = "none"
    if least and not least.vacuous:
        smallest = say(
            "{} ({})", words.marked_value(least), least.theorem.learner or "not in fbtool"
        )
    if not (advised and advised.applies):
        return [say("$T$ is too short"), "none", smallest]
    own = "none" if advised.vacuous else words.marked_value(advised)
    return [str(advised.theorem.learner), own, smallest]


def long_runs(analysis: Analysis) -> Iterator[str]:
    """A sentence for each adversary against which another learner is better in the long run."""
    for column in Column:
        now, later = analysis.bounds.recommended(column), analysis.bounds.in_the_long_run(column)
        if not (now and later):
            continue
        theorem, start = later[0].theorem, amount(later[1], decimal.ROUND_CEILING, digits=2)
        if (now.theorem.learner or "").replace("guarded", "centred") == theorem.learner:
            continue  # The same learner is then tuned by that bound.
        title, rate = words.column_title(column, analysis.setting), power_of_t(theorem.exponent)
        sentence = "Against “{}”, {} (rate {}) guarantees less from $T = {}$ on."
        yield say(sentence, title, theorem.learner, rate, start)


def python_lines(analysis: Analysis) -> list[str]:
    """A program that runs the recommended learner, once its user supplies the losses."""
    arguments = [_graph_code(analysis), *_game_arguments(analysis.setting)]
    making = [f"agent = fbtool.learner({', '.join(arguments)})"]
    if len(making[0]) > _CODE_WIDTH:
        making = ["agent = fbtool.learner(", *(f"    {argument}," for argument in arguments), ")"]
    seen, filtering = "agent.sees(action)", []
    if not analysis.graph.is_sure:
        comment = "    # Your function arrived says whether the edge to that node worked this time."
        seen, filtering = "seen", [comment, f"    seen = [v for v in {seen} if arrived(t, v)]"]
    return [
        "import fbtool",
        *([] if analysis.reading else ["# graph is the FeedbackGraph that was analysed."]),
        *making,
        "for t in range(agent.horizon):",
        "    action = agent.act()",
        *filtering,
        f"    agent.observe({{node: {analysis.setting.units.noun}(t, node) for node in {seen}}})",
    ]


def _graph_code(analysis: Analysis) -> str:
    """Python for the graph as it was given: a file's name, or a call that reads or makes it."""
    reading = analysis.reading
    if reading is None:
        return "graph"
    if reading.family:
        return f"fbtool.generate({reading.family!a}, {analysis.graph.node_count})"
    options = dict(reading.arguments)
    source = options.pop("source", reading.name)
    path = ascii("graph.txt" if source == "-" else source)
    keywords = ", ".join(f"{name}={value!a}" for name, value in options.items())
    return f"fbtool.read_graph({path}, {keywords})" if options else path


def _game_arguments(setting: Setting) -> list[str]:
    parts = [f"horizon={setting.horizon:_}", *["rewards=True"] * setting.rewards]
    if setting.value_range != Setting.value_range:
        parts.append("value_range=({:.15g}, {:.15g})".format(*setting.value_range))
    return parts


def _name(analysis: Analysis, node: int) -> str:
    return shown(analysis.graph.label(node), 16)
