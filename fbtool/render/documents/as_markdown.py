"""A document as Markdown with pipe tables and dollar mathematics, as GitHub and pandoc read it."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from fbtool.render.document import Block, Code, Figure, Heading, Paragraph, Table
from fbtool.render.inline import Markup
from fbtool.render.latex_text import math_latex
from fbtool.text import printable

# Markup anywhere; what would start a list, a link or an emoji; what pandoc would make a dash.
_SPECIAL = re.compile(r"[\\`*_\[\]<>|~$&#@^]|:(?=\S)|(?<=www)\.|-(?=-)|^[-+=]|\.(?=\.)", re.I)
_text = Markup(
    plain=lambda text: _SPECIAL.sub(r"\\\g<0>", printable(text)),
    # Markdown would pair up two stars as emphasis.
    math=lambda math: "${}$".format(math_latex(math).replace("^*", r"^{\ast}")),
    strong="**%s**",
    line_break="<br>",
)


def write(blocks: Iterable[Block], title: str = "", images: str = "") -> str:
    """A figure is linked as `images`/NAME.svg, which the caller writes."""
    heading = [f"# {_text(title)}"] if title else []
    return "\n\n".join(heading + [_block(block, images) for block in blocks]) + "\n"


def _block(block: Block, images: str) -> str:
    match block:
        case Heading():
            return f"{'#' * (block.level + 1)} {_text(block.text)}"
        case Paragraph():
            return re.sub(r"^(\d+)([.)](?: |$))", r"\1\\\2", _text(block.text).lstrip())
        case Code():
            # No line starts with a backtick, since labels stand in quotes.
            return "\n".join(("```python", *block.lines, "```"))
        case Table():
            lines = [
                _row(_text(field.title) for field in block.fields),
                _row("--:" if field.numeric else "---" for field in block.fields),
                *(_row(map(_text, cells)) for cells in block.rows),
            ]
            return "\n".join(lines + (["", _text(block.note)] if block.note else []))
        case Figure():
            link = quote(f"{images}/{block.name}.svg", errors="surrogateescape")
            return f"![{block.name}]({link})\n\n{_text(block.caption)}".rstrip()


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
