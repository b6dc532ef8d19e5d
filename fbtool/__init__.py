"""How hard is online learning on this feedback graph, and why?"""

__version__ = "0.1.0"
