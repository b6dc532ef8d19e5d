"""Lower bounds computed for one graph and one game, each with a certificate.

`coins`, `worlds`, `uncertain_worlds`, `two_phases` and `walk` each hold one kind of certificate and
its checker, and carry all the trust. The other modules only propose certificates. The proofs, and
the terms used here, are in docs/lower-bounds.md and docs/uncertain-edges.md. The commonest:

- The *candidates* are the actions of which one is made the best.
- A *world* is the distribution of losses in which a given candidate is the best.
- A *look* is a play of a node that always loses 1, which is worthwhile only for what it shows.
"""
