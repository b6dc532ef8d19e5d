"""When two spellings are one label."""

import unicodedata


def clean_label(text: str) -> str:
    r"""A label as the readers keep it: trimmed, and in Unicode's composed form (NFC).

    >>> clean_label(" cafe\u0301 ")
    'café'
    """
    return unicodedata.normalize("NFC", text).strip()
