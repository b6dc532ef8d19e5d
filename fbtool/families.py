"""Named families of feedback graphs."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace

import numpy as np

from fbtool.errors import Argument, FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.limits import MAX_EDGES, MAX_NODES, require_at_most, whole_number
from fbtool.sparse import Ints
from fbtool.text import shown

Edges = tuple[Ints, Ints]


@dataclass(frozen=True)
class _Request:
    size: int
    seed: int = 0
    probability: float = 0.3
    cliques: int = 2
    between: float = 0.05
    links: int = 2

    @property
    def nodes(self) -> Ints:
        return np.arange(self.size, dtype=np.int32)


DEFAULTS = asdict(_Request(size=1))


@dataclass(frozen=True)
class Family:
    description: str
    edges: Callable[[_Request], Edges]
    looped: bool = False
    """Whether every node gets a self-loop on top of `edges`."""
    options: tuple[str, ...] = ()


def _ranges(firsts: Ints | int, counts: Ints | int, size: int) -> Edges:
    """Edges from each node u to the `counts[u]` consecutive nodes that start at `firsts[u]`."""
    counts = np.broadcast_to(counts, size)
    require_at_most(int(counts.sum()), MAX_EDGES, "edges")
    offsets = (firsts - (np.cumsum(counts) - counts)).astype(np.int32)
    sources = np.repeat(np.arange(size, dtype=np.int32), counts)
    targets = np.arange(len(sources), dtype=np.int32)
    targets += offsets[sources]
    return sources, targets


def _all_others(request: _Request) -> Edges:
    sources, targets = _ranges(0, request.size, request.size)
    return sources[sources != targets], targets[sources != targets]


def _star(request: _Request) -> Edges:
    return np.zeros_like(request.nodes), request.nodes


def _apple_tasting(request: _Request) -> Edges:
    if request.size != 2:
        raise FbtoolError("apple-tasting has K = 2; for more actions see revealing-action")
    return _star(request)


def _cycle(request: _Request) -> Edges:
    return request.nodes, np.roll(request.nodes, -1)


def _disjoint_cliques(request: _Request) -> Edges:
    whole_number(request.cliques, Argument("cliques"), 1, request.size)
    clique = request.nodes.astype(np.int64) * request.cliques // request.size
    return _ranges(clique.searchsorted(clique), np.bincount(clique)[clique], request.size)


def _upwards(request: _Request) -> Edges:
    return _ranges(request.nodes, request.size - request.nodes, request.size)


def _tournament(request: _Request) -> Edges:
    low, high = _upwards(request)
    flipped = np.random.default_rng(request.seed).random(len(low)) < 0.5
    return np.where(flipped, high, low), np.where(flipped, low, high)


def _random(request: _Request) -> Edges:
    """Each of the K² edges with the given probability, drawn in time linear in their number."""
    cells = request.size**2
    rng = np.random.default_rng(request.seed)
    count = int(rng.binomial(cells, request.probability))
    require_at_most(count, MAX_EDGES, "edges")
    return np.divmod(rng.choice(cells, count, replace=False, shuffle=False), request.size)


def _both_ways(sources: Ints, targets: Ints) -> Edges:
    return np.append(sources, targets), np.append(targets, sources)


def _power_law(request: _Request) -> Edges:
    """Barabási and Albert's graph: each new node links to older ones, by their degrees."""
    import networkx as nx

    if (links := whole_number(request.links, Argument("links"), 1, MAX_NODES)) >= request.size:
        raise FbtoolError(Argument("links"), f" is below K = {request.size:,}, not {links:,}")
    require_at_most(2 * links * (request.size - links), MAX_EDGES, "edges")
    pairs = nx.barabasi_albert_graph(request.size, links, request.seed).edges
    return _both_ways(*np.array(pairs, np.int32).T)


def _planted_partition(request: _Request) -> Edges:
    inner = _disjoint_cliques(request)
    outer = _random(replace(request, probability=request.between))
    drawn = np.random.default_rng([request.seed, 1]).random(len(inner[0])) < request.probability
    group = request.nodes.astype(np.int64) * request.cliques // request.size
    kept = np.append(drawn, group[outer[0]] != group[outer[1]])
    sources, targets = np.append(inner[0], outer[0]), np.append(inner[1], outer[1])
    kept &= sources < targets  # One draw decides both directions.
    return _both_ways(sources[kept], targets[kept])


FAMILIES = {
    "full-information": Family(
        "every action shows every loss", lambda asked: _ranges(0, asked.size, asked.size)
    ),
    "bandit": Family("each action shows its own loss", lambda asked: (asked.nodes, asked.nodes)),
    "apple-tasting": Family("one of two actions shows both losses", _apple_tasting),
    "revealing-action": Family("action 0 shows every loss, and the others none", _star),
    "loopless-clique": Family("each action shows every loss but its own", _all_others),
    "loopy-star": Family("a bandit in which action 0 shows every loss", _star, looped=True),
    "cycle": Family("each action shows only the next one's loss", _cycle),
    "looped-cycle": Family(
        "each action shows its own loss and the next one's", _cycle, looped=True
    ),
    "disjoint-cliques": Family(
        "each action shows the losses of its own group", _disjoint_cliques, options=("cliques",)
    ),
    "tournament": Family(
        "of any two actions one, at random, shows both losses", _tournament, options=("seed",)
    ),
    "reserve-prices": Family("a reserve shows its own revenue and every higher one's", _upwards),
    "inventory": Family(
        "a stock level shows its own loss and every lower one's",
        lambda asked: _ranges(0, asked.nodes + 1, asked.size),
    ),
    "power-law": Family(
        "every self-loop, and mutual edges by preferential attachment",
        _power_law,
        looped=True,
        options=("links", "seed"),
    ),
    "planted-partition": Family(
        "every self-loop, and mutual edges at random within and between groups",
        _planted_partition,
        looped=True,
        options=("cliques", "probability", "between", "seed"),
    ),
    "random": Family(
        "each edge, self-loops too, at random", _random, options=("probability", "seed")
    ),
    "looped-random": Family(
        "every self-loop, and each other edge at random",
        _random,
        looped=True,
        options=("probability", "seed"),
    ),
}


def generate(
    family: str,
    size: int,
    *,
    seed: int = _Request.seed,
    probability: float = _Request.probability,
    cliques: int = _Request.cliques,
    between: float = _Request.between,
    links: int = _Request.links,
    edge_probability: float = 1.0,
    loop_probability: float = 1.0,
) -> FeedbackGraph:
    """A graph of one of `FAMILIES` on the nodes 0 to `size` − 1.

    Args:
        family: Its name, such as "bandit" or "loopy-star".
        size: K, the number of nodes.
        seed: For the random families and "tournament". Equal seeds give equal graphs.
        probability: That a random family has an edge; in "planted-partition", within a group.
        cliques: How many groups "disjoint-cliques" and "planted-partition" have.
        between: The probability that "planted-partition" has an edge between two groups.
        links: How many older nodes each new node of "power-law" is linked to.
        edge_probability: That an edge between two nodes is present in a round, in any family.
        loop_probability: The same for a self-loop.

    Returns:
        The graph, whose labels are its nodes' numbers as text.

    >>> list(generate("reserve-prices", 2).edges())
    [('0', '0'), ('0', '1'), ('1', '1')]
    """
    if family not in FAMILIES:
        raise FbtoolError(f"there is no family {shown(family)}; there are {', '.join(FAMILIES)}")
    if size < 1:
        raise FbtoolError(f"a graph has at least 1 node, not {size}")
    if seed < 0:
        raise FbtoolError(f"a seed is 0 or more, not {seed}")
    require_at_most(size, MAX_NODES, "nodes")
    for chance in (probability, between, edge_probability, loop_probability):
        if not 0 <= chance <= 1:
            raise FbtoolError(f"a probability lies between 0 and 1, not {chance}")
    request = _Request(size, seed, probability, cliques, between, links)
    graph = FeedbackGraph(request.nodes, *FAMILIES[family].edges(request))
    graph = graph.with_self_loops() if FAMILIES[family].looped else graph
    if edge_probability == loop_probability == 1:
        return graph
    sources, targets = graph.edge_arrays()
    chances = np.where(sources == targets, float(loop_probability), edge_probability)
    return FeedbackGraph(request.nodes, sources, targets, chances)
