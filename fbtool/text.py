"""Small helpers that put labels and counts into sentences."""

from collections.abc import Sequence

_REORDERING = frozenset("\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def printable(text: str) -> str:
    r"""Spell out the characters that would move the cursor, restyle or reorder the output.

    >>> print(printable("café\x1b[2J"))
    café\x1b[2J
    """
    if text.isprintable():
        return text
    return "".join(ascii(char)[1:-1] if _is_control(char) else char for char in text)


def _is_control(char: str) -> bool:
    return (
        char < " "
        or "\x7f" <= char <= "\x9f"
        or "\ud800" <= char <= "\udfff"
        or char in "\u2028\u2029\ufffe\uffff"
        or char in _REORDERING
    )


def shown(label: str, width: int = 40) -> str:
    """A label for use in a sentence: printable, cut to `width`, quoted if it could mislead.

    >>> shown("a"), shown("low price")
    ('a', '"low price"')
    """
    text = printable(label[: width + 1])
    if len(label) > width:
        text = text[: width - 1] + "…"
    return f'"{text}"' if not text or any(char in text for char in " ,{}") else text


def label_set(labels: Sequence[str], most: int | None = 8) -> str:
    """Labels in braces, cut after `most` of them.

    >>> label_set("abcde", most=2)
    '{a, b, … 3 more}'
    """
    if most is None:
        return "{" + ", ".join(shown(label, len(label)) for label in labels) + "}"
    parts = [shown(label) for label in labels[:most]]
    if len(labels) > most:
        parts.append(f"… {len(labels) - most:,} more")
    return "{" + ", ".join(parts) + "}"


def counted(count: int, noun: str) -> str:
    """A count with its noun.

    >>> counted(1, "node"), counted(1200, "edge")
    ('1 node', '1,200 edges')
    """
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
