"""Tests claims about regret by simulation. docs/check.md describes the method.

The modules share these terms:

- A *claim* is an upper or a lower bound, with the learner and the losses that test it.
- An *instance* is one kind of loss sequence, such as coins with a gap of 1/8.
- A *measurement* finds mean regret at up to five growing horizons. Results and their JSON call the
  list of those means a `ladder`, and each one a `Rung`.
- A *pilot* is a few runs that choose an instance or a tuning. Their regrets are never reported.
- An *attempt* is one measurement with its verdict. As in a sequential test, cheap attempts come
  first, and a claim that passes one clearly needs no other.
- A *probe* is a few runs at a horizon far beyond those of a cheap attempt.
- *Work* is a count of the steps of a game, in units of a nanosecond or two of compiled code.
"""
