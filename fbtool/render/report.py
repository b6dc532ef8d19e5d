"""`write_report`: an analysis as an HTML page, a LaTeX document or Markdown."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from fbtool.analysis import Analysis
from fbtool.errors import FbtoolError
from fbtool.improvement import Improvement, improve
from fbtool.render import charts, sections, words
from fbtool.render.check.sections import check_blocks
from fbtool.render.destination import DOCUMENT_SUFFIXES, Destination, output_suffix, write_bytes
from fbtool.render.document import Block, Figure, Heading, Paragraph
from fbtool.render.documents import as_html, as_latex, as_markdown
from fbtool.render.improvement_sections import improvement_blocks
from fbtool.render.inline import Muted
from fbtool.render.pictures.export import picture_bytes
from fbtool.render.simulation.sections import results_table
from fbtool.sim.results import CheckResult, SimulationResult
from fbtool.version import __version__

PARTS: dict[str, Callable[[Analysis], Block]] = {
    "table": sections.rates_table,
    "bounds": lambda analysis: sections.best_bounds_table(analysis.bounds),
    "drawing": charts.graph_figure,
}


def write_report(
    analysis: Analysis,
    path: Destination,
    check: CheckResult | None = None,
    *,
    only: str | None = None,
    improvement: Improvement | None = None,
) -> None:
    """Write a report in the format that the path's suffix names: .html, .tex or .md.

    Args:
        analysis: What `analyze` returned.
        path: The file, which is replaced only once the report is complete.
        check: A result of `fbtool.sim.check`, which adds the measured regimes.
        only: One of `PARTS`, to write alone as a fragment to paste.
        improvement: The plans to show. By default `improve(analysis)`, where each edge costs 1.
    """
    if check and check.provenance.graph != analysis.graph:
        raise FbtoolError("the check was made on another graph than the analysis")
    if improvement and improvement.analysis.graph != analysis.graph:
        raise FbtoolError("the plans were made for another graph than the analysis")
    if only is None:
        name = analysis.reading.name if analysis.reading else "a feedback graph"
        blocks = _whole(analysis, check, improvement or improve(analysis))
        write_document(list(blocks), path, f"Learning on {name}")
    elif only not in PARTS:
        raise FbtoolError(f"a report's parts are {', '.join(PARTS)}, not {only!r}")
    elif check or improvement:
        raise FbtoolError("a check or plans go in a whole report, not in one part")
    else:
        write_document([PARTS[only](analysis)], path)


def write_table(result: SimulationResult, path: Destination) -> None:
    """Write a simulation's table of results, as a fragment to paste into a paper.

    Args:
        result: What `simulate` returned.
        path: Its suffix names the format: .tex, .html or .md.

    >>> from fbtool.sim import simulate
    >>> write_table(simulate([[1, 1], [1, 1]], horizon=9), "results.tex")  # doctest: +SKIP
    """
    output_suffix(path, DOCUMENT_SUFFIXES, "a table")
    write_document([results_table(result)], path)


def _whole(analysis: Analysis, check: CheckResult | None, plans: Improvement) -> Iterator[Block]:
    yield from sections.overview(analysis)
    yield Heading("Observations worth buying")
    yield from improvement_blocks(plans)
    yield from sections.structure_blocks(analysis, most_labels=12)
    yield from sections.bound_sections(analysis)
    if check:
        yield Heading("The rates, checked by simulation")
        yield from check_blocks(check)
    yield from sections.sources(analysis)
    yield Paragraph(Muted(f"Made by fbtool {__version__}. {words.reading_text(analysis)}"))


def write_document(blocks: Sequence[Block], path: Destination, title: str = "") -> None:
    """Without a title it is a fragment, to go inside a document of the user's."""
    suffix = output_suffix(path, DOCUMENT_SUFFIXES, "a report")
    if suffix == ".md":
        folder = Path(path).with_name(f"{Path(path).stem}_files")
        text = as_markdown.write(blocks, title, folder.name)
        _write_images(blocks, folder)
    else:
        text = (as_html if suffix == ".html" else as_latex).write(blocks, title)
    write_bytes(text.encode(), path)


def _write_images(blocks: Sequence[Block], folder: Path) -> None:
    """Markdown cannot hold a picture: GitHub drops both inline SVG and data links."""
    for figure in (block for block in blocks if isinstance(block, Figure)):
        try:
            folder.mkdir(exist_ok=True)
        except OSError as error:
            raise FbtoolError(f"cannot make the folder {folder}: {error.strerror}") from None
        write_bytes(picture_bytes(figure.pictures, ".svg"), folder / f"{figure.name}.svg")
