"""The lines that are always in view: the graph's name, its class, its numbers and its rates."""

from textual.content import Content

from fbtool.bounds.rates import RATE_COLUMNS, Rates
from fbtool.structure.survey import SYMBOLS
from fbtool.whatif import REGIMES, UNCHANGED, Toggle
from fbtool_tui import looks
from fbtool_tui.document import Version, toggle_effects
from fbtool_tui.session import Change
from fbtool_tui.widgets.base import View

NUMBERS = tuple(dict.fromkeys(("alpha", "delta", "mas", *SYMBOLS)))
"""In the order shown: first those that `analyze` opens with."""
_WHERE_DEFINED = Content.styled("(tab 2 defines these)", looks.MUTED)


def number_value(version: Version, name: str) -> Content:
    """A number as it stands: proved, an interval that may still narrow, or not begun."""
    if version.structure:
        number = version.structure.numbers[name]
        if number is None:
            return Content.styled(f"{SYMBOLS[name]} undefined", looks.MUTED)
        value, exact = str(number), number.exact
    elif name in version.intervals:
        lower, upper = version.intervals[name]
        exact = lower == upper
        value = f"{lower:,}" if exact else f"[{lower:,}, {upper:,}]"
    else:
        return Content.styled(f"{SYMBOLS[name]} …", looks.MUTED)
    if not exact:
        return Content.styled(f"{SYMBOLS[name]} in {value}", "bold $warning")
    return Content.styled(f"{SYMBOLS[name]} = {value}", "bold")


def verdict_line(version: Version, width: int) -> Content:
    """The class, α, δ and mas, and as many of the other numbers as fit."""
    colour = looks.class_colour(version.regime.graph_class)
    kind = Content.styled(f" {version.regime} ", f"bold $background on {colour}")
    parts = [kind, *(number_value(version, name) for name in NUMBERS), _WHERE_DEFINED]
    lines = (Content("   ").join(parts[:kept]) for kept in range(len(parts), 3, -1))
    return looks.fitting(width, *lines)


def rates_line(rates: Rates, before: Rates | None = None) -> Content:
    """The best known rates, with an arrow at each that the last edit moved."""
    parts = []
    for name, column in RATE_COLUMNS.items():
        rate, old = rates[column].upper, (before or rates)[column].upper
        arrow = ("", "") if rate == old else (" ▲", "$error") if rate > old else (" ▼", "$success")
        parts.append(
            Content.assemble((f"{name} ", looks.MUTED), (str(rates[column]), "bold"), arrow)
        )
    return Content("  ").join(parts)


class Title(View):
    FOLLOWS = Change.GRAPH | Change.NUMBERS | Change.STATUS

    def render(self) -> Content:
        version, waiting = self.session.version, self.session.jobs.awaited
        name = Content.assemble(
            ("fbtool  ", "bold $primary"),
            (looks.cut(version.origin.name, self.size.width // 3), "bold"),
            (" (edited)" if version.unsaved else "", "$warning"),
        )
        if waiting:
            status = f"{waiting[0].label}…" + " Esc stops" * (
                "write" not in self.session.jobs.running
            )
        else:
            status = "" if version.proved else "not exact yet: press L"
        room = max(self.size.width - len(status) - 2 * bool(status), 0)
        counts = version.graph.counts
        wordings = (
            name + Content.styled(f"  {', '.join(counts[:kept])}", looks.MUTED)
            for kept in range(len(counts), 0, -1)
        )
        left = looks.fitting(room, *wordings, name).truncate(room, ellipsis=True, pad=True)
        return Content.assemble(left, (f"  {status}" if status else "", "$warning"))


class Verdict(View):
    FOLLOWS = Change.GRAPH | Change.NUMBERS | Change.BOUNDS

    def render(self) -> Content:
        session, width = self.session, self.size.width
        before = session.previous_regime
        rates = rates_line(session.version.regime.rates, before.rates if before else None)
        remarks = (f"  was {before}", f"  was {before.graph_class}") if before else ()
        wordings = (rates + Content.styled(one, f"italic {looks.MUTED}") for one in remarks)
        rates = looks.fitting(width, *wordings, rates)
        leads = ("regret in T rounds, by adversary: ", "regret: ", "")
        if not session.graph.is_sure:
            leads = ("regret if every edge always worked: ", "if edges were sure: ", "if sure: ")
        rates = looks.fitting(width, *(Content.styled(one, looks.MUTED) + rates for one in leads))
        return looks.lines(verdict_line(session.version, width), rates)


class Hint(View):
    """What toggling the cell under the cursor would do."""

    FOLLOWS = Change.GRAPH | Change.CURSOR

    def render(self) -> Content:
        version, (source, target) = self.session.version, self.session.cursor
        if (place := toggle_effects(version, target)[source]) == UNCHANGED:
            effect = Content.styled("⇒ the class and the rates stay", looks.MUTED)
        else:
            regime = REGIMES[place]
            rates = ", ".join(regime.changed_rates(version.regime))
            words = f"regret {rates}" if rates else "the same rates"
            effect = Content.styled(f"⇒ {regime}: {words}", looks.class_colour(regime.graph_class))
        # The labels give way to the effect, which is the news.
        graph, width = version.graph, self.size.width
        adds = not graph.joins(source, target)
        if 0 < (chance := graph.probability(source, target)) < 1:
            effect = Content(f"(probability {chance:.6g}; w sets it) ") + effect
        toggles = [
            Toggle(looks.cut(graph.label(source), room), looks.cut(graph.label(target), room), adds)
            for room in (width, 24, 12, 8, 5)
        ]
        starts = (*toggles, "add" if adds else "remove")
        return looks.fitting(width, *(Content.styled(f"{one} ", "bold") + effect for one in starts))
