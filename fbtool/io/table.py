"""A text table: its separator, its rows, and the comments and titles above them."""

import re
from io import BytesIO
from itertools import islice

from fbtool.errors import Argument, FbtoolError
from fbtool.io.cells import Row, Separator, TextRows, masked_blocks, split
from fbtool.io.labels import is_number
from fbtool.io.reading import Remarks

ARROW = "<[-=]{1,3}>|[-=]{1,3}>|<-{1,3}|→|⟶|⇒|↔|←|(?<=[ \t])--(?=[ \t])"

SPACES = Separator("space-separated", runs=True)
TABS = Separator("tab-separated", b"\t")
COMMAS = Separator("comma-separated", b",")
SEMICOLONS = Separator("semicolon-separated", b";")
BARS = Separator("bar-separated", b"|")
ARROWS = Separator("with arrows", pattern=ARROW.encode(), beside_quotes="<=->→⟶⇒↔←".encode())
# Adjacency lists written as `a: b c` and as `a: b, c`.
COLON_SPACES = Separator("with colons", pattern=rb":(?=\s)", runs=True, beside_quotes=b":")
COLON_COMMAS = Separator("with colons", pattern=rb":(?=\s)|,", beside_quotes=b":")
ANY = Separator("", beside_quotes=ARROWS.beside_quotes + b":")

_NAMES = {
    SPACES: " |spaces?|whitespace",
    TABS: r"\t|\\t|tabs?",
    COMMAS: ",|comma",
    SEMICOLONS: ";|semicolon",
    BARS: r"\|",
    ARROWS: "->|→|arrow",
}
# In order of precedence: a comma is likelier inside a cell than a semicolon is, and so on.
_SIGNS = {
    ARROWS: ARROW,
    TABS: r"(?<![,;\t])\t++(?![,;])",
    SEMICOLONS: ";",
    COMMAS: ",",
    BARS: r"\|",
}
_NUMBER = r"[-+]?\d++(?:[.,]\d++)?(?:[eE][-+]?\d++)?"
_SPACED_NUMBERS = re.compile(rf"(?:{_NUMBER}|[^\s,]++\s++[^\s,]++)(?:\s++{_NUMBER})++")

MISSING = ("", "na", "nan")
HEAD_ROWS = 100  # The layout is judged on these.
TITLE_ROWS = 20
_HEAD_LINE_BYTES = 20_000
_RULED_LINE = re.compile(rb"(?m)^(?:[-=+:| \t]*?--[-=+:| \t]*+|```\w*+)$")
_PREAMBLE = re.compile(rb"(?:[ \t]*+(?:[#%].*+)?\n){0,1000}+")


class TextTable:
    """`head` holds the first rows, and `complete` says that there are no others."""

    def __init__(self, data: bytes, delimiter: str | None = None) -> None:
        if any(_RULED_LINE.match(line.encode()) for line in _masked_lines(data, TITLE_ROWS)):
            data = _RULED_LINE.sub(b"", data)
        self.data, self.guessed = data, delimiter is None
        self.separator = _guess_separator(data) if delimiter is None else _called(delimiter)
        self.rows = split(data, self.separator)
        self.head, self.complete = list(self.rows[:HEAD_ROWS]), len(self.rows) <= HEAD_ROWS

    def body(self, first_row: int) -> TextRows:
        """The rows from `head[first_row]` to the end of the file."""
        if first_row >= len(self.head):
            raise FbtoolError("it has no nodes: nothing follows the header")
        return self.rows[first_row:]

    def title_rows(self, names: set[str] | None = None) -> int:
        """How many rows of words stand above a table of numbers, and its header of `names`."""
        width, fitting = self.head[-1].width, []
        for index, row in enumerate(self.head[:TITLE_ROWS]):
            if names and len(names.intersection(map(str.casefold, row.cells))) > 1:
                return index
            count = sum(is_number(cell) or cell.lower() in MISSING for cell in row.cells)
            numeric = is_number(row.cells[0]) or 2 * count > len(row.cells)
            if numeric or row.width == width or 1 < row.width == width - 1:
                fitting.append(index)
                if any(map(is_number, row.cells)):
                    break
        return [*fitting, 0][0]


def opening_comments(data: bytes) -> list[str]:
    """The comment lines above the first row."""
    preamble = _PREAMBLE.match(data)
    lines = preamble[0].decode().split("\n") if preamble else []
    return [line.strip() for line in lines if line.strip()]


def comment_cells(comment: str) -> tuple[str, ...]:
    """A comment, cut up as the header that it may be."""
    words = TextTable(comment.lstrip("#% \t").replace('"', "").encode())
    return words.head[0].cells if words.head else ()


def note_title(rows: list[Row], remarks: Remarks) -> None:
    if rows:
        remarks.ignored("a title", f"Skipped the title, down to {rows[-1]}.")


def _masked_lines(data: bytes, count: int) -> list[str]:
    """The first lines that are not blank, with comments and quoted cells masked."""
    lines = (line for _, masked in masked_blocks(data, ANY) for line in BytesIO(masked))
    filled = islice((line for line in lines if line.strip(b" \t,;\n")), count)
    return [line[:-1][:_HEAD_LINE_BYTES].decode(errors="ignore") for line in filled]


def _called(delimiter: str) -> Separator:
    """The separator that `delimiter` names: a word such as tab, or the characters themselves."""
    for separator, names in _NAMES.items():
        if re.fullmatch(names, delimiter.lower()):
            return separator
    if not delimiter or not delimiter.isprintable() or '"' in delimiter:
        raise FbtoolError(Argument("delimiter"), " takes space, tab, arrow, or some characters")
    spelled = delimiter.encode()
    return Separator(f"split at {delimiter}", pattern=re.escape(spelled), beside_quotes=spelled)


def _guess_separator(data: bytes) -> Separator:
    """The separator that most lines hold."""
    lines = _masked_lines(data, HEAD_ROWS)
    bare = [line.strip(" \t").rstrip(" \t,;") for line in lines]
    keys = [re.match(r"([^:,;\t]+):(?: |$)", line) for line in bare]
    if keys and all(keys):
        spaced = any(key and " " in key[1].strip() for key in keys)
        return COLON_COMMAS if spaced or any("," in line for line in bare) else COLON_SPACES
    # The comma of `a b 0,5` is a decimal one.
    voters = [line.replace(",", ".") if _SPACED_NUMBERS.fullmatch(line) else line for line in bare]
    holding = {
        separator: [bool(re.search(sign, line)) for line in voters]
        for separator, sign in _SIGNS.items()
    }
    best = max(holding, key=lambda separator: sum(holding[separator]))
    dissent = sum(" " in line and not has for line, has in zip(bare, holding[best], strict=True))
    if sum(holding[best]) < max(dissent, 1) or (best is TABS and _tabs_only_align(lines)):
        return SPACES
    return best


def _tabs_only_align(lines: list[str]) -> bool:
    """Whether tabs and spaces are mixed freely in rows that are alike word for word."""
    rows = [line.rstrip() for line in lines if len(line.split()) > 1 or line.startswith("\t")]
    counts = {len(row.split()) for row in rows}
    irregular = any(" " in row or "" in row.split("\t") for row in rows)
    numeric = all(is_number(word) for row in rows for word in row.split())
    return irregular and len(counts) == 1 and (counts == {2} or numeric)
