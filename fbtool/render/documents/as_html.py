"""A document as one HTML page that needs no network, or without a title as a fragment."""

import base64
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from html import escape

from fbtool.render.document import Block, Code, Field, Figure, Heading, Paragraph, Table
from fbtool.render.inline import Markup, Muted
from fbtool.render.latex_text import math_latex
from fbtool.render.pictures.export import picture_bytes
from fbtool.sentences import Math
from fbtool.text import printable

# Scoped by class, and in the reader's text colour, so that it suits any notebook theme.
_STYLE = """
.fbtool table { border-collapse: collapse; margin: 0.8em 0; table-layout: auto; font-size: inherit;
  border-top: 1.5px solid; border-bottom: 1.5px solid; }
.fbtool table.wraps { width: 100%; }
.fbtool .wide table :is(th, td) { padding: 0.3em 0.7em; text-align: left;
  vertical-align: baseline; }
.fbtool :is(th, td):not(.wraps) { white-space: nowrap; }
.fbtool table th { border-bottom: 1px solid; }
.fbtool .wide table .numeric { text-align: right; font-variant-numeric: tabular-nums; }
.fbtool table.wraps tr + tr td { border-top: 1px solid #8883; }
.fbtool table.wraps td { line-height: 1.6; }
.fbtool :is(p, h1, td.wraps) { overflow-wrap: anywhere; }
.fbtool .wide { overflow-x: auto; }
.fbtool :is(.wide, h3) + p { margin: 0 0 0.4em; }
.fbtool math { font-family: "Latin Modern Math", "STIX Two Math", "Cambria Math", math; }
.fbtool td math { math-style: normal; margin: 0.1em 0; }
.fbtool style ~ * .plain { display: none; }
.fbtool style ~ * .rich { display: inline !important; }
.fbtool pre { overflow-x: auto; font-size: 0.85em; }
.fbtool small { opacity: 0.75; font-size: 0.88em; }
.fbtool figure { margin: 1em 0; text-align: center; }
.fbtool figure img { max-width: 100%; height: auto; vertical-align: top; }
"""
_PAGE_STYLE = """
body { max-width: 50em; margin: 2em auto; padding: 0 1em; color: #222; background: #fff;
  font: 16px/1.5 Charter, Cambria, Georgia, serif; }
h1, h2, h3 { line-height: 1.25; margin: 1.4em 0 0.4em; break-after: avoid; }
tr, figure { break-inside: avoid; }
"""
# Browsers would print lnK, 1, 200 and 2 / 3.
_SPACING = {
    r"\ln": r"\operatorname{ln}",
    r"\log": r"\operatorname{log}",
    "{,}": r"\text{,}",
    "/": r"\text{/}",
}


def write(blocks: Iterable[Block], title: str = "") -> str:
    text = _IN_PAGE if title else _IN_NOTEBOOK
    # Jupyter's MathJax would otherwise typeset whatever lies between two dollar signs in labels.
    opening = '<div class="fbtool tex2jax_ignore mathjax_ignore">'
    body = "\n".join(_block(block, text) for block in blocks)
    if not title:
        return f"{opening}\n<style>{_STYLE}</style>\n{body}\n</div>\n"
    title = text(title)
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{title}</title>\n<style>{_PAGE_STYLE}{_STYLE}</style>\n</head>\n"
        f"<body>\n{opening}\n<h1>{title}</h1>\n{body}\n</div>\n</body>\n</html>\n"
    )


def _block(block: Block, text: Markup) -> str:
    match block:
        case Heading():
            return f"<h{block.level + 1}>{text(block.text)}</h{block.level + 1}>"
        case Paragraph():
            return f"<p>{text(block.text)}</p>"
        case Code():
            return "<pre><code>{}</code></pre>".format(escape("\n".join(block.lines)))
        case Table():
            note = f"\n<p>{text(Muted(block.note))}</p>" if block.note else ""
            return f'<div class="wide">{_table(block, text)}</div>{note}'
        case Figure():
            # As an image of its own, matplotlib's ids and styles stay out of the page.
            data = base64.b64encode(picture_bytes(block.pictures, ".svg")).decode()
            image = f'<img alt="Figure: {block.name}" src="data:image/svg+xml;base64,{data}">'
            caption = f"<figcaption>{text(Muted(block.caption))}</figcaption>"
            return f"<figure>\n{image}\n{caption if block.caption else ''}</figure>"


def _table(table: Table, text: Markup) -> str:
    def row(tag: str, cells: Iterable[str]) -> str:
        pairs = zip(table.fields, cells, strict=True)
        inner = (f"<{tag}{_attributes(field)}>{text(cell)}</{tag}>" for field, cell in pairs)
        return f"<tr>{''.join(inner)}</tr>"

    lines = [
        '<table class="wraps">' if table.wraps else "<table>",
        f"<thead>{row('th', (field.title for field in table.fields))}</thead>\n<tbody>",
        *(row("td", cells) for cells in table.rows),
        "</tbody></table>",
    ]
    return "\n".join(lines)


def _attributes(field: Field) -> str:
    if field.share:
        return f' class="wraps" style="width: {field.share:.0%}"'
    return ' class="numeric"' if field.numeric else ""


@cache
def mathml(latex: str) -> str:
    """A formula as a <math> element, which browsers typeset with no script."""
    from latex2mathml.converter import convert

    for command, spaced in _SPACING.items():
        latex = latex.replace(command, spaced)
    return convert(latex)


def _with_fallback(math: Math) -> str:
    """Keep a formula true in an untrusted notebook, whose sanitiser would leave T of √T.

    That strips the cell's own style sheet too, without which the plain text is what shows.
    """
    typeset = _IN_PAGE(math)
    return f'<span class="plain">{escape(math)}</span><span class="rich" hidden>{typeset}</span>'


_IN_PAGE = Markup(
    plain=lambda text: escape(printable(text)),
    math=lambda math: mathml(math_latex(math)),
    strong="<strong>%s</strong>",
    muted="<small>%s</small>",
    line_break="<br>",
)
_IN_NOTEBOOK = replace(_IN_PAGE, math=_with_fallback)
