"""Work out bounds in a job, so that the interface's thread only reads them."""

import functools

from fbtool.analysis import Analysis, analyze
from fbtool.bounds.setting import Column

_A_GRAPH_OF_EACH_KIND = (
    [[1, 1], [1, 1]],
    [[1, 0], [0, 1]],
    [[1, 1], [0, 0]],
    [[1, 1, 1], [0, 0, 0], [0, 0, 0]],
    [[0, 1, 0], [0, 0, 1], [1, 0, 0]],
    [[1, 0], [0, 0]],
)


def evaluated(analysis: Analysis) -> Analysis:
    """The analysis, with the values that the tables show worked out and cached."""
    from fbtool.render.advice import if_losses_react
    from fbtool.render.uncertain import reliance
    from fbtool.render.words import regret_range

    for column in Column:
        regret_range(analysis, column)
    if_losses_react(analysis)
    reliance(analysis)
    about_probabilities(analysis)
    return analysis


@functools.lru_cache(maxsize=1)
def about_probabilities(analysis: Analysis) -> str:
    """Which uncertain edges matter. It is cached, since it needs the bounds of a second graph."""
    from fbtool.render.uncertain import uncertain_sentences

    return uncertain_sentences(analysis)


@functools.cache
def compile_theorems() -> None:
    """A theorem becomes code at its first use, which an edit to a new class would wait for."""
    for sights in _A_GRAPH_OF_EACH_KIND:
        evaluated(analyze(sights))
