"""What a graph is like: its class, its numbers and its subgraphs, each with a witness."""
