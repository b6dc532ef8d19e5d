"""Whether a first row without the usual column names is an edge, a header or a title."""

import re
from collections import Counter
from collections.abc import Callable

from fbtool.errors import FbtoolError
from fbtool.io.cells import Row
from fbtool.io.header import HEADER_OR_NOT, all_numbers, label_form
from fbtool.io.numbers import is_number
from fbtool.io.reading import Remarks
from fbtool.io.separators import ARROWS, COMMAS, SPACES
from fbtool.io.table import TITLE_ROWS, Table

Recurs = Callable[[int], list[bool]]

_SHORT_ROWS = 8  # Among so few edges, one that touches no other is no surprise.
_HEADING_WORD = re.compile(
    "(?:source|src|from|origin|target|dst|dest|destination|to|node|vertex|vertice|edge|graph|list"
    "|network|example|feedback|action|arm|expert|play|played|chosen|choice|see|seen|observe[dr]?"
    "|observation|reveal|revealed|loss|parent|child|sender|receiver|recipient|head|tail|start|end"
    "|first|second|left|right|in|out|input|output|ego|alter|name|id|label|user|person|friend"
    "|neighbou?r|item|who|whom|cause|effect|subject|object|col|column|before|after|winner|loser"
    "|de|à|vers|da|para|desde|hasta|van|naar|od|do|knoten|aktion|nodo|noeud|от|до|источник|цель"
    "|откуда|куда)s?"
)
_ROLE = re.compile(r"\w{3,}(?:er|or|ee|ed|ing|ent)s?")  # As in lender, payee, cited.
_VARIABLES = (("u", "v"), ("i", "j"), ("x", "y"), ("s", "t"), ("A", "B"))


def unnamed_header(table: Table, recurs: Recurs, remarks: Remarks) -> int:
    """How many rows stand above the edges, judging by their contents alone.

    `recurs(n)` says which labels of the first n rows come up again after them. Words above
    a column of numbers are a header or a title. Other words that never recur may be in doubt.
    """
    head = table.head
    for count in range(1, min(len(head), TITLE_ROWS)):
        top, rest = head[:count], head[count:]
        last = top[-1]
        if any(map(is_number, last.cells[:2])) or last.cells[:1] == last.cells[1:2]:
            break
        if _words_above_numbers(last, rest):
            return 0 if any(recurs(count)) else count
        if last.width == rest[-1].width:
            break
    if _may_be_heading(table, recurs, remarks):
        if head[0].width == 1:
            raise FbtoolError(
                f"{head[0]} may be a title or a node without edges; start it with # if it is a "
                "title, or give --no-header"
            )
        raise FbtoolError(
            f"{head[0]} may be a header or a title, as it is unlike the other rows; "
            + HEADER_OR_NOT
        )
    return 0


def _words_above_numbers(row: Row, rest: list[Row]) -> bool:
    edges = [other for other in rest if other.width > 1]
    if not edges or any(map(is_number, row.cells)):
        return False
    if all(map(all_numbers, rest)):
        # A lone letter above numbers is a node; a lone word is a title.
        return row.width > 1 or len(row.cells[0]) > 2
    return all(other.width == row.width > 2 for other in edges) and any(
        all(is_number(other.cells[column]) for other in edges) for column in range(len(row.cells))
    )


def _may_be_heading(table: Table, recurs: Recurs, remarks: Remarks) -> bool:
    """Whether the first row is unlike the others, and its words are not among their labels."""
    first, *rest = table.head
    labels = first.cells[:2]
    uses = Counter(cell for row in rest for cell in row.cells[:2])
    forms = set(map(label_form, uses))
    if len(set(labels)) < len(labels) or all(row.width == 1 for row in rest):
        return False
    if _are_placeholders(table, labels, set(uses)):
        return not any(recurs(1))
    if label_form(labels[0]) in forms or (first.width == 1 and any(r.width == 1 for r in rest)):
        return False
    # As in `Figure 1` above numbers, or any words above the only blank line.
    set_off = table.data.rfind(b"\n\n", first.offset, rest[-1].offset) == rest[0].line_start - 2
    if set_off or (len(labels[0]) > 2 and all(map(is_number, uses))):
        return not recurs(1)[0]
    if label_form(labels[-1]) in forms or any(recurs(1)):
        return False
    # Among pairs that appear only once, such as `ann bob` and `cat dan`, it is one more.
    alone = sum(row.width > 1 and all(uses[c] == 1 for c in row.cells[:2]) for row in rest)
    unsurprising = table.complete and (len(rest) < _SHORT_ROWS or 10 * alone >= len(rest))
    if first.width == 1 or not unsurprising or _read_like_headings(table, labels, set(uses)):
        return True
    if table.separator is not ARROWS:
        remarks.notes.append(f"Read {first} as an edge; if it names the columns, give --header.")
    return False


def _are_placeholders(table: Table, labels: tuple[str, ...], others: set[str]) -> bool:
    """Whether these are `u,v` or pandas' `0,1`, and the other labels do not carry on from them."""
    if labels == ("0", "1"):
        return table.separator is COMMAS and "2" not in others
    if labels not in _VARIABLES[: 2 if table.separator is SPACES else None]:
        return False
    neighbours = {chr(ord(labels[0]) - 1), chr(ord(labels[1]) + 1)}
    return table.separator is not ARROWS and neighbours.isdisjoint(others)


def _read_like_headings(table: Table, labels: tuple[str, ...], others: set[str]) -> bool:
    """Whether the labels differ from the others in style, or have words that headings have."""
    if not set(map(_style, labels)) <= set(map(_style, others)):
        return True
    elsewhere = {word for label in others for word in _words(label)}
    own = [set(_words(label)) - elsewhere for label in labels]
    return bool(own[0] & own[1]) or any(
        _HEADING_WORD.fullmatch(word) or (not table.separator.runs and _ROLE.fullmatch(word))
        for word in own[0] | own[1]
    )


def _style(label: str) -> tuple[bool, ...]:
    """Its letter case, and whether it is one character, has a digit, or is in Latin letters."""
    has_digit = any(map(str.isdigit, label))
    return label.islower(), label.isupper(), len(label) == 1, has_digit, label < "\u0370"


def _words(label: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", label[:80]).casefold())
