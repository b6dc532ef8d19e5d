"""Measure the 24 exponents of Feng and Loh's Table 1, for the manual's page on it."""

import re
from collections.abc import Iterator
from pathlib import Path

import click
from matplotlib import rc_context
from matplotlib.figure import Figure

import fbtool
from fbtool.bounds.rates import TABLE_1
from fbtool.bounds.setting import Column
from fbtool.cli.console import activity
from fbtool.render.check.sections import share_of_bound
from fbtool.render.destination import require_writable, write_bytes
from fbtool.render.document import Block, Field, Heading, Paragraph, Table
from fbtool.render.documents import as_markdown
from fbtool.render.inline import Strong
from fbtool.render.pictures.chart import PALETTE
from fbtool.sim import Check, CheckResult, check
from fbtool.structure.classes import GraphClass

ACTIONS = 5
FAMILIES = {
    GraphClass.FULL_INFORMATION: "full-information",
    GraphClass.BANDIT: "bandit",
    GraphClass.NON_REVEALING: "looped-cycle",
    GraphClass.REVEALING: "loopless-clique",
    GraphClass.REVEALING_ACTION: "revealing-action",
    GraphClass.WEAKLY_OBSERVABLE: "cycle",
}
GENERATED = re.compile(r"(?<=<!-- measured -->\n).*(?=<!-- end -->)", re.DOTALL)

Results = dict[GraphClass, CheckResult]


def slope_text(check: Check) -> str:
    if check.slope is None or check.interval is None:
        return "–"
    return f"{check.slope:.3f} [{check.interval[0]:.3f}, {check.interval[1]:.3f}]"


def cell(result: CheckResult, column: Column) -> tuple[Check, Check | None, Check]:
    """The paper's learner; the best known or recommended one, if another; and the sweep."""
    own = [one for one in result.checks + result.lower_bounds if one.adversary == column]
    upper = {one.claim: one for one in own if one.kind == "upper"}
    other = upper.get("best-known") or upper.get("recommended")
    return upper["table1"], other, next(one for one in own if one.kind == "sweep")


def tables(results: Results) -> Iterator[Block]:
    cells = [(row, column, cell(results[row], column)) for row in results for column in Column]
    headings = (
        "The paper's learners",
        "The best known or recommended learners",
        "The lower bounds",
    )
    for place, heading in enumerate(headings):
        checks = [(row, column, one) for row, column, found in cells if (one := found[place])]
        agreeing = sum(one.verdict == "consistent" for *_, one in checks)
        titles = ("class", "adversary", "learner", "predicted", "measured", "longest T")
        is_upper = checks[0][-1].kind == "upper"
        yield Heading(heading)
        yield Paragraph(f"{agreeing} of {len(checks)} are consistent.")
        yield Table(
            [Field(title) for title in (*titles, *["regret ÷ bound"] * is_upper, "verdict")],
            [
                [
                    *(row, column, one.learner or "–", str(one.expected), slope_text(one)),
                    f"{one.ladder[-1].horizon:,}" if one.ladder else "–",
                    *[share_of_bound(one)] * is_upper,
                    one.verdict if one.verdict == "consistent" else Strong(one.verdict),
                ]
                for row, column, one in checks
            ],
        )
    controls = [one for found in results.values() for one in found.checks if one.claim == "control"]
    caught = sum(one.verdict == "inconsistent" for one in controls)
    origin = next(iter(results.values())).provenance
    versions = ", ".join(f"{name} {version}" for name, version in origin.versions.items())
    yield Heading("This run")
    yield Paragraph(
        "As a control, each check also tests a claim that is known to be false. "
        f"It was refuted on {caught} of {len(controls)} graphs. "
        f"Effort {origin.settings['effort']:g}, seed {origin.seed}; {versions}."
    )


def draw(results: Results, figure: Figure) -> None:
    """A panel for each adversary and a line for each class, with the exponents across."""
    figure.set(size_inches=(9.5, 3.9), layout_engine="constrained")
    names = ("the paper's learner", "best known or recommended", "best tuning tried")
    legend = {}
    for ax, column in zip(figure.subplots(1, 4, sharex=True, sharey=True), Column, strict=True):
        for line, (row, result) in enumerate(results.items()):
            rate = TABLE_1[row][column]
            low, high = float(rate.lower) - 0.004, float(rate.upper) + 0.004
            legend["Table 1, from its lower to its upper bound"] = ax.barh(
                line, high - low, 0.8, low, color="0.8"
            )
            for place, one in enumerate(cell(result, column)):
                if one and one.slope is not None and one.interval:
                    height, colour = line + 0.24 * (place - 1), PALETTE[place]
                    ax.plot(one.interval, [height] * 2, color=colour, linewidth=1.2)
                    (legend[names[place]],) = ax.plot(
                        one.slope, height, "os^"[place], color=colour, markersize=4
                    )
        ax.set_xticks([1 / 2, 2 / 3, 3 / 4], ["1/2", "2/3", "3/4"])
        ax.set_yticks(range(len(results)), list(results))
        ax.set_yticks([line + 0.5 for line in range(len(results) - 1)], minor=True)
        ax.grid(axis="y", which="minor", color="0.92")
        ax.tick_params(axis="y", which="both", length=0)
        ax.set(xlabel="exponent of $T$", ylim=(len(results) - 0.5, -0.5))
        ax.use_sticky_edges = False
        ax.set_title(column.words, fontsize="medium")
        ax.spines[["top", "right"]].set_visible(False)
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=4, frameon=False)


@click.command()
@click.option("--effort", default=1.0, show_default=True, help="As for `fbtool check`.")
@click.option("--seed", default=0, show_default=True)
@click.option("--jobs", type=int, help="Cores to use; changes no number.  [default: all]")
@click.option(
    "--results",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder in which to keep each graph's results, so that a second run resumes.",
)
def main(effort: float, seed: int, jobs: int | None, results: Path | None) -> None:
    """Rewrite the figure and the tables of table1-measured.md. Exits with 1 on a refutation."""
    page = Path(__file__).with_name("table1-measured.md")
    image = page.parent / "images" / "table1-measured.svg"
    measured: Results = {}
    try:
        require_writable(page)
        require_writable(image)
        for row, family in FAMILIES.items():
            with activity(f"Checking {row}") as shown:
                measured[row] = check(
                    fbtool.generate(family, ACTIONS),
                    effort=effort,
                    seed=seed,
                    jobs=jobs,
                    results=results and results / f"{row}.json",
                    progress=shown.advance,
                )
        text = as_markdown.write(tables(measured))
        figure = Figure()
        draw(measured, figure)
        with rc_context({"svg.hashsalt": "fbtool"}):  # The same results then give the same file.
            figure.savefig(image, metadata={"Date": None}, bbox_inches="tight")
        write_bytes(GENERATED.sub(lambda _: f"\n{text}\n", page.read_text("utf-8")).encode(), page)
    except fbtool.FbtoolError as error:
        raise click.UsageError(str(error)) from None
    click.echo(text)
    click.get_current_context().exit(any(result.refuted for result in measured.values()))


if __name__ == "__main__":
    main()
