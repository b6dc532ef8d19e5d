"""The errors that fbtool raises on purpose."""


class FbtoolError(ValueError):
    """Bad input. The message is complete as it stands, and is shown without a traceback."""
