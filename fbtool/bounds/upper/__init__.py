"""The upper bounds, each with the learner and the tuning that it is proved for."""

import sympy

from fbtool.bounds.theorem import for_other_costs
from fbtool.bounds.upper import centred, directed, exp3g, holding, robust, textbook, uncertain

_DIRECTED = map(directed.following_alpha, filter(directed.uses_mas, centred.THEOREMS))
_AS_STATED = (*exp3g.THEOREMS, *holding.THEOREMS, *centred.THEOREMS, *_DIRECTED, *textbook.THEOREMS)
_AS_STATED += (*uncertain.forms_of(_AS_STATED), *centred.WITHOUT_OTHER_FORMS)
_AS_STATED += uncertain.PER_NODE_RATES
_ROBUST = (*robust.THEOREMS, *uncertain.forms_of(robust.THEOREMS))

with sympy.evaluate(False):
    UPPER_BOUNDS = (*_AS_STATED, *for_other_costs(_AS_STATED))

UNLISTED = (*holding.UNLISTED, *textbook.UNLISTED, *_ROBUST, *uncertain.UNLISTED)
