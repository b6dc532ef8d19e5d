"""Large solves and simulations run in one child process, which lasts as long as the app.

On threads they would share the GIL with the interface, and keys would lag while numba compiles.
"""

from fbtool_tui.remote.parent import call

__all__ = ["call"]
