"""What is known about regret on a graph: rates, bounds with constants, and tunings."""
