"""Exact solvers for independent set, set cover and packing. They know nothing of regret."""
