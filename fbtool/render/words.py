"""Sentences about an analysis that the terminal, the app and the documents all use."""

from collections.abc import Iterable
from decimal import Decimal

from fbtool.analysis import Analysis
from fbtool.bounds.bound import Bound
from fbtool.bounds.notation import to_unicode
from fbtool.bounds.rates import Rate, Regime, power_of_t
from fbtool.bounds.setting import Column, Setting
from fbtool.bounds.sources import Standing
from fbtool.bounds.symbols import Side
from fbtool.bounds.tuning import LETTERS
from fbtool.learners.algorithms import LEARNERS
from fbtool.render.inline import Mark
from fbtool.sentences import Math, joined, say, scientific, spans
from fbtool.structure.classes import GraphClass
from fbtool.structure.numbers import FractionalNumber, Number
from fbtool.structure.survey import SYMBOLS
from fbtool.text import amount, printable

STANDING_MARKS = {
    Standing.PUBLISHED: "",
    Standing.PREPRINT: Mark("†"),
    Standing.DERIVED: Mark("‡"),
}
_MARK_MEANINGS = {
    "‡": "are derived here, in fbtool's manual, and are not peer-reviewed",
    "†": "rest on a preprint",
}

ADVERSARIES = {
    Column.OBLIVIOUS: "the losses are fixed before the game starts.",
    Column.SWITCHING: say("the losses are fixed, and each change of action costs $c$."),
    Column.BOUNDED_MEMORY: say(
        "a loss also depends on the learner's last $m$ actions. The learner is compared with "
        "having played one action from the start (policy regret)."
    ),
}
"""What each kind of adversary does. Memory 1 is the case m = 1 of the last."""

_CLASSES = {
    "trivial": "there is only one action",
    "unobservable": "no action shows some action's loss",
    "observable": "some action shows each loss",
    "strongly observable": "each action's loss is shown by itself or by all the others",
    "revealing-action": "weakly observable, and one action shows every loss",
    "weakly-observable": "some action shows each loss, but the graph is not strongly observable",
    "full-information": "every action shows every loss",
    "bandit": "each action shows only its own loss",
    "strongly revealing": "strongly observable, and in any pair, one of the two shows both losses",
    "revealing": "strongly observable, and in any pair, one of them or a third shows both losses",
    "non-revealing": "strongly observable, but for some two actions, no action shows both losses",
}
"""What each class means, under the name that tables give it."""

_PARAMETERS = {
    "tau": "the number of rounds in a batch",
    "eta": "the learning rate",
    "g": "the share of rounds of forced exploration, which guarded learners do only as a fallback",
    "kappa": "the chance of exploring",
    "epsilon": "the rate of exploring or, for a lazy leader, 1 over the width of its grid",
    "action": "the one action that is played",
    "faint": "the probability up to which a self-loop is ignored",
    "reserve": "the regret that may be risked at the start on following the best action so far",
    "allowance": "the regret that may be risked in addition in each round or batch",
}
"""The parameters that mean the same in every learner that has them."""


def headline(analysis: Analysis) -> str:
    """The class in the field's words, and the rate of regret that follows from it."""
    if analysis.graph_class == GraphClass.TRIVIAL:
        return "This graph is trivial."
    if analysis.graph_class == GraphClass.UNOBSERVABLE:
        return say("This graph is not observable: over $T$ rounds, regret grows as $T$.")
    kind = "weakly" if analysis.graph_class.is_weak else "strongly"
    rate = analysis.best_known[Column.OBLIVIOUS]
    if not analysis.graph.is_sure:
        return f"This graph is {kind} observable, and some of its edges work only by chance."
    return say("This graph is {} observable: over $T$ rounds, regret grows as {}.", kind, rate)


def class_lines(names: Iterable[str]) -> list[str]:
    """A definition of each class among these, and of strong observability if one rests on that."""
    used = set(names) & _CLASSES.keys()
    if any("strongly observable" in _CLASSES[name] for name in used):
        used.add("strongly observable")
    return [f"{name.capitalize()}: {text}." for name, text in _CLASSES.items() if name in used]


def change_text(before: Regime, after: Regime) -> str:
    """What a graph becomes, and each rate of regret that changes with it."""
    changes = after.changed_rates(before)
    rates = say("The rate of regret becomes {}.", joined(" and ", changes))
    return say("The graph becomes {}. {}", after.words, rates if changes else "No rate changes.")


def adversary_lines(columns: Iterable[Column] = Column) -> list[str]:
    """A definition of each kind of adversary among these."""
    kinds = {Column.BOUNDED_MEMORY if column.has_memory else column for column in columns}
    return [
        say("{}: {}", "Memory" if column.has_memory else column.title(), meaning)
        for column, meaning in ADVERSARIES.items()
        if column in kinds
    ]


def number_text(name: str, number: Number | FractionalNumber) -> str:
    """Such as `α = 4`, or `α in [4, 6]` while it is unproved."""
    return say("${} = {}$" if number.exact else "${}$ in {}", SYMBOLS[name], number)


def reading_text(analysis: Analysis) -> str:
    """The graph's size, how its file was read, and what was ignored or merged there."""
    reading = analysis.reading
    if reading is None:
        return f"{analysis.graph}."
    lead = f"{reading.name}: {analysis.graph}; read as {reading.description}."
    return printable(" ".join((lead, *reading.notes)))


def column_title(column: Column, setting: Setting) -> str:
    return {
        Column.SWITCHING: say("switching, $c = {}$", amount(setting.switching_cost, digits=12)),
        Column.MEMORY_1: say("memory, $m = 1$"),
        Column.BOUNDED_MEMORY: say("memory, $m = {:,}$", setting.memory),
    }.get(column, column.words)


def horizon_text(horizon: int) -> str:
    """A horizon in full, or with an exponent where that is exact and shorter."""
    is_round = horizon >= 10**5 and horizon % 10 ** Decimal(horizon).adjusted() == 0
    return scientific(Decimal(horizon)) if is_round else f"{horizon:,}"


def values_text(setting: Setting) -> str:
    low, high = (amount(end, digits=12) for end in setting.value_range)
    return f"{'rewards' if setting.rewards else 'losses'} from {low} to {high}"


def marked_rate(rate: Rate) -> str:
    return str(rate) + STANDING_MARKS[rate.standing]


def marked_value(bound: Bound) -> str:
    return bound.status + STANDING_MARKS[bound.source.standing]


def regret_name(columns: Iterable[Column]) -> str:
    """Policy regret is plain regret unless the adversary has memory."""
    return "policy regret" if any(column.has_memory for column in columns) else "regret"


def rate_basis(rate: Rate) -> str:
    """What a rate rests on."""
    upper, lower = (f"{by} ({by.standing})" for by in (rate.upper_source, rate.lower_source))
    return upper if upper == lower else f"upper: {upper}; lower: {lower}"


def least_regret(analysis: Analysis, column: Column, published: bool = False) -> str:
    """The best lower bound at the analysis's horizon, in the user's units."""
    lower = analysis.bounds.best(column, "lower", published)
    if lower is None or lower.vacuous:
        return "0"
    return lower.rounded(lower.comparable_value or 0) + STANDING_MARKS[lower.source.standing]


def most_regret(analysis: Analysis, column: Column, published: bool = False) -> str:
    """The best upper bound at the analysis's horizon, or T if that is vacuous."""
    upper = analysis.bounds.best(column, "upper", published)
    if upper is None or upper.vacuous:
        width = analysis.setting.units.width
        return Math("T" if width == 1 else f"{amount(width, digits=12)} T")
    return marked_value(upper)


def regret_range(analysis: Analysis, column: Column, published: bool = False) -> str:
    ends = (end(analysis, column, published) for end in (least_regret, most_regret))
    return say("{} to {}", *ends)


def intervals_text(analysis: Analysis, column: Column) -> str:
    ranges = (regret_range(analysis, column, published) for published in (False, True))
    text = say("Regret: {}. From published results alone: {}.", *ranges)
    if analysis.graph.is_sure and (rates := _rates_without_constant(analysis, column)):
        sentence = " Published results also give a rate but no number, up to logarithms: {}."
        return text + say(sentence, joined(", and ", rates))
    return text


def _rates_without_constant(analysis: Analysis, column: Column) -> list[str]:
    """The published rate at each end of the interval for which nothing published gives a number."""
    # Table 1's upper rates with memory are for counterfactual feedback, and the interval is not.
    rows = [analysis.best_known[column], *([] if column.has_memory else [analysis.table1[column]])]
    ends: tuple[tuple[Side, str], ...] = (("lower", "at least {}"), ("upper", "at most {}"))
    found = []
    for side, wording in ends:
        bound = analysis.bounds.best(column, side, published=True)
        rates = [
            getattr(row, side)
            for row in rows
            if getattr(row, f"{side}_source").standing == Standing.PUBLISHED
        ]
        if rates and analysis.graph_class.is_learnable and (bound is None or bound.vacuous):
            found.append(say(wording, power_of_t(rates[0])))
    return found


def use_text(analysis: Analysis, column: Column) -> str:
    """The recommended learner with its tuning and what that means; empty if there is none."""
    bound = analysis.bounds.recommended(column)
    if bound is None:
        return ""
    if bound.tuning is None:
        return say("Use {} from $T = {:,}$.", bound.theorem.learner, bound.informative_from)
    status = say(" ({})", bound.status) if bound.vacuous else ""
    use = say("Use {}{}: {}.", bound.theorem.learner, status, bound.tuning.describe(8))
    shown = [name for name, value in bound.tuning.parameters.items() if value]
    return joined(" ", [use, parameters_note(shown)])


def parameters_note(names: Iterable[str]) -> str:
    """What each of these parameters means; empty if there are none."""
    used = dict.fromkeys(names)
    meanings = [
        say("${}$ is {}" if name in LETTERS else "{} is {}", LETTERS.get(name, name), meaning)
        for name, meaning in _PARAMETERS.items()
        if name in used
    ]
    sentences = [say("Here {}.", joined("; ", meanings))] if meanings else []
    if others := [LETTERS.get(name, name) for name in used if name not in _PARAMETERS]:
        listing = ", ".join(others)
        sentences.append(f"For {listing}, see docs/learners.md and baselines.md.")
    return joined(" ", sentences)


def tuning_text(bound: Bound) -> str:
    """The learner that a bound is proved for, by its title, and how it is tuned."""
    if not (bound.tuning and bound.theorem.learner):
        return ""
    return joined(": ", [LEARNERS[bound.theorem.learner].title, bound.tuning.describe(8)])


def sure_edges_note(analyses: Iterable[Analysis]) -> str:
    """What a table of rates needs to add if a graph has uncertain edges; otherwise empty."""
    if all(analysis.graph.is_sure for analysis in analyses):
        return ""
    return (
        "The class, α, δ and the rates treat every edge as if it always worked. The bounds on "
        "regret allow for the edges' probabilities."
    )


def review_note(marked_texts: Iterable[str], option: str = "--json") -> str:
    """What the marks in these texts mean. Where marks are left out, it says `option` has them."""
    used = {span for text in marked_texts for span in spans(text) if isinstance(span, Mark)}
    meanings = {mark: meaning for mark, meaning in _MARK_MEANINGS.items() if mark in used}
    if not meanings:
        return ""
    note = Mark(" ".join(f"Results marked {mark} {text}." for mark, text in meanings.items()))
    found = "; some ".join(meanings.values())
    note.stand_in = f"Some of these results {found}. {option} says which."
    return note


def formula_lines(bound: Bound) -> list[str]:
    """The bound as a formula, and then the definitions that it uses, if any."""
    theorem, formula = bound.theorem, bound.formula
    needed, clauses = set(formula.free_symbols), list[str]()
    for symbol, definition in reversed(list(theorem.definitions.items())):
        if symbol in needed:
            needed |= definition.free_symbols
            clauses.insert(0, say("${} = {}$", to_unicode(symbol), to_unicode(definition)))
    if theorem.least_batch is not None:
        clauses.append(say("the best integer $τ ≥ {}$", to_unicode(theorem.least_batch)))
    text = ("" if theorem.has_constant else "order ") + to_unicode(formula)
    return [text + ",", "with " + joined(", ", clauses)] if clauses else [text]


def provenance(bound: Bound) -> str:
    """The bound's source, standing, condition and remark."""
    parts = [
        f"{bound.source} ({bound.source.standing})",
        f"proved for the {bound.theorem.adversary} adversary" if bound.inherited else "",
        bound.condition,
        bound.theorem.remark,
    ]
    return joined("; ", parts)
