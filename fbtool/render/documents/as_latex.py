"""A document as one LaTeX file for pdflatex, or without a title as a fragment to paste."""

from collections.abc import Iterable

from fbtool.render.document import Block, Code, Field, Figure, Heading, Paragraph, Table
from fbtool.render.inline import Muted
from fbtool.render.latex_text import FALLBACK, latex
from fbtool.render.pictures import tikz
from fbtool.render.pictures.marks import MarkedGraph

_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage{lmodern,longtable}
\usepackage[margin=2.2cm]{geometry}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\setlength{\LTpre}{2ex}
\setlength{\LTpost}{1ex}
\renewcommand{\arraystretch}{1.15}
\setcounter{secnumdepth}{0}
% A long table would let the page break between itself and its heading.
\newcommand{\room}{\par\penalty0
  \ifdim\dimexpr\pagegoal-\pagetotal<12\baselineskip\newpage\fi}
\frenchspacing\raggedright"""
_PACKAGES = {
    r"\resizebox": r"\usepackage{graphicx}",
    r"\toprule": r"\usepackage{array,booktabs}",
    "action/.style": tikz.DRAWING_PACKAGES,
    r"\begin{axis}": tikz.CHART_PACKAGES,
}
_MOST_ROWS_UNBROKEN = 30
_AT_MOST_A_PAGE = r"\ifdim\height>0.8\textheight 0.8\textheight\else\height\fi"
# Cells that wrap in a narrower table would make it taller than a page.
_WIDE_ENOUGH = r"\ifdim\linewidth<330pt \setlength{\linewidth}{330pt}\fi"


def write(blocks: Iterable[Block], title: str = "") -> str:
    whole = bool(title)
    body = "\n\n".join(_block(block, whole) for block in blocks)
    if whole:
        body = rf"{{\LARGE {latex(title)}\par}}" + "\n\n" + body
    packages = [line for sign, line in _PACKAGES.items() if sign in body]
    fallback = [FALLBACK] if r"\fbchar" in body else []
    if not whole:
        return "\n".join((*(f"% Needs {line}" for line in packages), *fallback, body, ""))
    return "\n".join(
        (_PREAMBLE, *packages, *fallback, r"\begin{document}", body, "\\end{document}\n")
    )


def _block(block: Block, whole: bool) -> str:
    match block:
        case Heading():
            return rf"\room\{'sub' * (block.level - 1)}section{{\boldmath {latex(block.text)}}}"
        case Paragraph():
            return latex(block.text)
        case Code():
            lines = ("\\mbox{}" + "".join(map(_typewritten, line)) for line in block.lines)
            return "{\\small\\ttfamily " + "\\\\\n".join(lines) + "\\par}"
        case Table():
            note = rf"\par\nopagebreak\smallskip{{\footnotesize {latex(block.note)}\par}}"
            return _table(block, whole) + (f"\n{note}" if block.note else "")
        case Figure():
            return _figure(block, whole)


def _typewritten(char: str) -> str:
    """By its code, as a label could end a verbatim block, and TeX would curl the quotes."""
    if char.isalnum() or char in "().,:=":
        return char
    return {" ": "\\ ", "'": r"\textquotesingle{}"}.get(char, rf"\symbol{{{ord(char)}}}")


def _table(table: Table, whole: bool) -> str:
    """In a fragment it is a plain tabular, which can go inside the author's own float."""
    breaks = whole and (table.wraps or len(table.rows) > _MOST_ROWS_UNBROKEN)
    kind = "longtable" if breaks else "tabular"
    columns = "".join(map(_column, table.fields))
    row_end = " \\\\ \\addlinespace\n" if table.wraps else " \\\\\n"
    lines = [
        rf"\begin{{{kind}}}{'[l]' if breaks else ''}{{@{{}}{columns}@{{}}}}",
        r"\toprule",
        " & ".join(latex(field.title) for field in table.fields) + r" \\",
        r"\midrule" + (r" \endhead" if breaks else ""),
        row_end.join(" & ".join(map(latex, row)) for row in table.rows) + r" \\",
        r"\bottomrule",
        rf"\end{{{kind}}}",
    ]
    source = "\\small\\setlength{\\tabcolsep}{4pt}%\n" + "\n".join(lines)
    return f"{{{source}}}" if breaks else _fitted(_WIDE_ENOUGH * table.wraps + source)


def _fitted(source: str) -> str:
    """Shrunk if it is wider than the line, which may be one column of two."""
    width = r"\ifdim\width>\linewidth\linewidth\else\width\fi"
    return f"\\noindent\\resizebox{{{width}}}{{!}}{{%\n{source}}}"


def _column(field: Field) -> str:
    if field.share is None:
        return "r" if field.numeric else "l"
    # Fractions at full size, with room between the lines that hold them.
    setup = r"\raggedright\arraybackslash\everymath{\displaystyle}\lineskiplimit=2pt\lineskip=3pt"
    return rf">{{{setup}}}p{{{field.share}\linewidth}}"


def _figure(figure: Figure, whole: bool) -> str:
    width = 0.7 if len(figure.pictures) == 1 else 0.47
    pictures = "\\hspace{1em plus 1fil}%\n".join(
        _fitted(rf"\resizebox{{!}}{{{_AT_MOST_A_PAGE}}}{{{tikz.drawing_tikz(picture)}}}")
        if isinstance(picture, MarkedGraph)
        else tikz.chart_tikz(picture, width)
        for picture in figure.pictures
    )
    if not whole:
        return pictures
    caption = latex(Muted(figure.caption))
    return f"\\begin{{center}}\n{pictures}\n\\par\\nopagebreak\n{caption}\n\\end{{center}}"
