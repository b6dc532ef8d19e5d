import base64
import os
import re
import shutil
import subprocess
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import fbtool
from fbtool.render.advice import python_lines
from fbtool.render.comparison import write_comparison
from fbtool.render.document import Field, Paragraph, Table
from fbtool.render.documents import as_html, as_latex, as_markdown
from fbtool.render.latex_text import latex
from fbtool.render.report import PARTS, write_report
from fbtool.render.sections import bounds_table

needs_pdflatex = pytest.mark.skipif(
    not (shutil.which("pdflatex") or os.environ.get("CI")), reason="needs pdflatex"
)
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(re.sub(r"<style>.*?</style>", "", source, flags=re.DOTALL))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        if (image := dict(attrs).get("src", "")).startswith("data:image/svg+xml"):
            self.texts += Page(base64.b64decode(image.partition(",")[2]).decode()).texts
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.texts += [data.strip()] if data.strip() else []


def compiled(path):
    """pdflatex's log, after a run that had no error and lost no character."""
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "-draftmode", path.name]
    subprocess.run(command, cwd=path.parent, stdin=subprocess.DEVNULL, check=True)
    log = path.with_suffix(".log").read_text("latin-1")
    assert "Missing character" not in log
    return log


PIECES = [*"\\`*_[]()<>|~$&#!-+=.:1a ", "&lt;", "<b>", "1. ", "http://a.b", "www.a.b", "---"]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join).map(str.strip).filter(bool))
@example("1.")
@example("1) a")
def test_text_comes_back_from_html_and_from_markdown(text):
    document = [Paragraph(text), Table([Field("a"), Field("b")], [[text, "c"]])]
    for source in (as_html.write(document), MARKDOWN.render(as_markdown.write(document))):
        page = Page(source)
        assert page.texts == [text, "a", "b", text, "c"]
        assert page.tags <= {"div", "p", "table", "thead", "tbody", "tr", "th", "td"}


def test_the_page_stands_alone_and_has_every_part(awkward, checked, plans, tmp_path):
    write_report(awkward, tmp_path / "r.html", checked, improvement=plans)
    source = (tmp_path / "r.html").read_text("utf-8")
    page = Page(source)
    assert {"math", "img"} <= page.tags and not {"script", "link"} & page.tags
    assert all(link.startswith("data:") for link in page.links) and "url(" not in source
    assert set(awkward.graph.labels) <= set(page.texts)
    text = " ".join(page.texts)
    for bound in awkward.bounds:
        assert bound.status in text and bound.source.work.name in text
    assert all(reason in text for reason in awkward.reasons)
    assert "may miss its claim by 0.04" in text
    assert "0.700±0.010" in text and "No learner is known." in text
    assert [path.name for path in tmp_path.iterdir()] == ["r.html"]


def test_markdown_links_to_pictures_that_exist(awkward, plans, tmp_path):
    write_report(awkward, tmp_path / "my report.md", improvement=plans)
    page = Page(MARKDOWN.render((tmp_path / "my report.md").read_text("utf-8")))
    assert page.links == ["my%20report_files/graph.svg"]
    assert (tmp_path / "my report_files" / "graph.svg").read_bytes().startswith(b"<?xml")
    assert all(label in " ".join(page.texts) for label in awkward.graph.labels)
    assert not {"script", "em", "a"} & page.tags


def test_a_large_graph_is_summarised(tmp_path):
    def report(size):
        plans = fbtool.improve(fbtool.generate("revealing-action", size), time_limit=None)
        write_report(plans.analysis, tmp_path / "r.tex", improvement=plans)
        return (tmp_path / "r.tex").read_text("utf-8")

    source = report(500)
    assert "487 more" in source and len(source) < len(report(50)) + 900  # Two bytes a node.
    assert "(1,1) (2,1)" in source and "(1,500)" in source  # One node sees all; each is seen once.


def test_an_unproved_number_is_shown_as_an_interval(awkward):
    structure = replace(awkward.structure, alpha=replace(awkward.alpha, upper=10))
    text = " ".join(Page(replace(awkward, structure=structure)._repr_html_()).texts)
    assert "α in [9, 10]" in text and "time limit" in text
    assert "time limit" not in awkward._repr_html_()


def test_latex_spells_out_markup_and_ligatures():
    assert latex(r"\input{x}_$") == r"\textbackslash{}input\{x\}\_\$"
    assert latex("[a]--?`") == r"{[}a{]}-\kern0pt -?\textasciigrave{}"
    assert latex("e\u0301") == latex("é") == r"\'{e}"
    assert latex("ệ") == r"\d{\^{e}}" and latex("ễ") == r"\fbchar{1EC5}{ễ}"
    assert latex("中") == r"\fbchar{4E2D}{中}"


@needs_pdflatex
def test_the_latex_report_compiles_alone_and_fits_its_page(awkward, checked, plans, tmp_path):
    write_report(awkward, tmp_path / "r.tex", checked, improvement=plans)
    assert [path.name for path in tmp_path.iterdir()] == ["r.tex"]
    assert "Overfull" not in compiled(tmp_path / "r.tex")


@needs_pdflatex
def test_fragments_and_every_alphabet_compile_with_the_packages_that_they_name(
    awkward, large, tmp_path
):
    for part in PARTS:
        write_report(awkward, tmp_path / f"{part}.tex", only=part)
    write_report(large, tmp_path / "degrees.tex", only="drawing")
    write_report(
        fbtool.analyze(fbtool.generate("tournament", 12)), tmp_path / "dots.tex", only="drawing"
    )
    codes = [*range(0x460), *range(0x1E00, 0x1F00), *range(0x2000, 0x2270), 0xD800, 0x10FFFF]
    rows = [[" ".join(map(chr, codes[at : at + 60]))] for at in range(0, len(codes), 60)]
    letters = as_latex.write([Table([Field("all", share=0.9)], rows)])
    (tmp_path / "letters.tex").write_text(letters, "utf-8")
    parts = [*PARTS, "degrees", "dots", "letters"]
    sources = "".join((tmp_path / f"{part}.tex").read_text("utf-8") for part in parts)
    preamble = "".join(re.findall(r"^% Needs (.*)", sources, re.MULTILINE))
    body = "".join(rf"\begin{{table}}\input{{{part}}}\end{{table}}" for part in parts)
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}{preamble}\begin{{document}}{body}\end{{document}}"
    )
    assert "letters.tex" in compiled(tmp_path / "paper.tex")


@needs_pdflatex
def test_parts_fit_one_column_of_two_and_long_names_fit_a_page(tmp_path):
    cycle = fbtool.analyze(fbtool.FeedbackGraph.from_edges([("a" * 90, "b"), ("b", "a" * 90)]))
    for part in PARTS:
        write_report(cycle, tmp_path / f"{part}.tex", only=part)
    write_comparison([("folder/" * 15, cycle)], tmp_path / "compared.tex", only_table=True)
    parts = [(tmp_path / f"{part}.tex").read_text("utf-8") for part in (*PARTS, "compared")]
    preamble = "".join(re.findall(r"^% Needs (.*)", "".join(parts), re.MULTILINE))
    body = "".join(f"\\begin{{table}}\n{part}\\end{{table}}" for part in parts)
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass[twocolumn]{{article}}{preamble}\begin{{document}}{body}\end{{document}}",
        "utf-8",
    )
    write_comparison([("folder/" * 15, cycle)], tmp_path / "whole.tex")
    for name in ("paper.tex", "whole.tex"):
        assert not re.search("Overfull|too large", compiled(tmp_path / name))


def part(analysis, name):
    return " ".join(Page(as_html.write([PARTS[name](analysis)], "title")).texts)


def test_a_regret_figure_has_the_mark_of_its_own_source():
    cycle = fbtool.analyze(fbtool.generate("cycle", 3))
    lower, upper = (cycle.bounds.best("oblivious", side) for side in ("lower", "upper"))
    (record,) = cycle.to_records()
    assert record["oblivious_standing"] == "published"
    assert record["oblivious_regret_upper_standing"] == upper.source.standing == "derived here"
    assert f"{lower.status}‡ to {upper.status}‡ switching" in part(cycle, "table")
    bandit = fbtool.analyze([[1, 0], [0, 1]])
    assert "398.9‡ to" in part(bandit, "table") and "‡ are derived here" in part(bandit, "table")


def test_a_part_on_its_own_owns_up_to_intervals():
    exact = fbtool.analyze(fbtool.generate("cycle", 3))
    numbers = {
        name: replace(getattr(exact.structure, name), lower=2) for name in ("delta", "gamma")
    }
    numbers["alpha"] = replace(exact.alpha, upper=2)
    loose = replace(exact, structure=replace(exact.structure, **numbers))
    assert "α ≥ 1" in part(loose, "drawing") and "δ ≤ 3" in part(loose, "drawing")
    assert "γ in [2, 3]" in part(loose, "bounds") and "keeps it true" in part(loose, "bounds")
    assert "K = 3" in part(exact, "bounds") and "interval" not in part(exact, "bounds")
    assert not re.search("[≤≥]", part(exact, "drawing"))


def test_a_table_of_bounds_says_which_numbers_are_in_the_users_units():
    def text(**units):
        table = fbtool.analyze("bandit:3", **units).bounds
        return " ".join(Page(as_html.write([bounds_table(table, list(table))], "title")).texts)

    plain, scaled = text(), text(rewards=True, value_range=(0, 50))
    assert "0.5017 for losses from 0 to 1" in plain and "times its formula" not in plain
    assert "25.08 for rewards from 0 to 50" in scaled and "50 times its formula" in scaled


def test_a_refused_report_leaves_the_old_file(awkward, large, checked, tmp_path):
    path = tmp_path / "r.html"
    path.write_text("old")
    with pytest.raises(fbtool.FbtoolError, match="another graph"):
        write_report(large, path, checked)
    with pytest.raises(fbtool.FbtoolError, match="table, bounds, drawing"):
        write_report(awkward, path, only="proofs")
    assert path.read_text() == "old" and len(list(tmp_path.iterdir())) == 1


def test_a_sanitised_notebook_cell_still_tells_the_truth():
    cell = fbtool.analyze([[1, 0], [0, 1]])._repr_html_()
    visible = re.sub(r"<span [^>]* hidden>.*?</span>", "", cell, flags=re.DOTALL)
    page = Page(visible)
    assert not {"math", "svg"} & page.tags
    assert "oblivious √T √T 398.9" in " ".join(page.texts)


@pytest.mark.parametrize("name", ["ask", "```\n'\\end{verbatim} é"])
def test_the_reports_python_runs_the_recommended_learner(name, tmp_path):
    graph = fbtool.FeedbackGraph.from_edges([("ask", "ask"), ("ask", "cat"), ("ask", "dog")])
    path = tmp_path / f"{name}.txt"
    fbtool.write_graph(graph, path)
    analysis = fbtool.analyze(path, horizon=500)
    write_report(analysis, tmp_path / "report.md")
    code = (tmp_path / "report.md").read_text("utf-8").split("\n```python\n")[1].split("\n```\n")[0]
    names = {"loss": lambda t, node: 0.5}
    exec(code, names)
    agent, bound = names["agent"], analysis.bounds.recommended("oblivious")
    assert (agent.graph, agent.rounds, agent.tuning) == (graph, 500, bound.tuning.parameters)


def test_the_reports_python_reads_a_larger_graph_as_it_was_read(tmp_path):
    fbtool.write_graph(fbtool.generate("cycle", 30), tmp_path / "ring.csv")
    reading = fbtool.read_graph(tmp_path / "ring.csv", undirected=True, self_loops=True)
    names = {"loss": lambda t, node: 0.5}
    exec("\n".join(python_lines(fbtool.analyze(reading, horizon=5))), names)
    assert names["agent"].graph == reading.graph


def test_the_python_for_uncertain_edges_explains_the_function_that_it_calls():
    lines = python_lines(fbtool.analyze([[0.5, 0], [0, 1]]))
    assert [line.lstrip()[0] == "#" for line in lines if "arrived" in line] == [True, False]
