"""The definitions, word for word and by brute force, on a list of lists of booleans."""

from itertools import combinations


def nodes(sees):
    return range(len(sees))


def subsets(items):
    items = list(items)
    return [set(part) for size in range(len(items) + 1) for part in combinations(items, size)]


def in_neighbours(sees, v):
    return {u for u in nodes(sees) if sees[u][v]}


def out_neighbours(sees, u):
    return {v for v in nodes(sees) if sees[u][v]}


def level(sees, v):
    seers = in_neighbours(sees, v)
    if not seers:
        return "unobservable"
    return "strong" if v in seers or seers >= set(nodes(sees)) - {v} else "weak"


def graph_class(sees):
    everyone = set(nodes(sees))
    levels = [level(sees, v) for v in everyone]
    if len(sees) == 1:
        return "trivial"
    if "unobservable" in levels:
        return "unobservable"
    if "weak" in levels:
        revealer = any(out_neighbours(sees, u) == everyone for u in everyone)
        return "revealing-action" if revealer else "weakly-observable"
    if all(out_neighbours(sees, u) == everyone for u in everyone):
        return "full-information"
    if all(out_neighbours(sees, u) == {u} for u in everyone):
        return "bandit"
    pairs = combinations(everyone, 2)
    revealing = all(in_neighbours(sees, u) & in_neighbours(sees, v) for u, v in pairs)
    return "revealing" if revealing else "non-revealing"


def strongly_revealing(sees):
    pairs = combinations(nodes(sees), 2)
    return all((sees[u][u] and sees[u][v]) or (sees[v][v] and sees[v][u]) for u, v in pairs)


def is_independent(sees, part):
    return not any(sees[u][v] or sees[v][u] for u, v in combinations(part, 2))


def covers(sees, part, targets):
    return all(in_neighbours(sees, v) & set(part) for v in targets)


def alpha(sees):
    return max(len(part) for part in subsets(nodes(sees)) if is_independent(sees, part))


def least_cover(sees, targets):
    sizes = (len(part) for part in subsets(nodes(sees)) if covers(sees, part, targets))
    return min(sizes, default=None)


def weak_nodes(sees):
    return [v for v in nodes(sees) if level(sees, v) == "weak"]


def preserves(sees, part):
    return all(
        any(all(sees[w][b] for b in part if sees[v][b]) for w in part)
        for v in nodes(sees)
        if v not in part
    )


def is_bandit(sees, part):
    return all(sees[u][v] == (u == v) for u in part for v in part)


def beta(sees):
    parts = subsets(nodes(sees))
    return max(
        (len(part) for part in parts if is_bandit(sees, part) and preserves(sees, part)), default=0
    )


def is_looped_and_acyclic(sees, members):
    left = set(members)
    while first := {v for v in left if in_neighbours(sees, v) & left == {v}}:
        left -= first
    return not left


def mas(sees):
    return max(len(part) for part in subsets(nodes(sees)) if is_looped_and_acyclic(sees, part))


GOALS = {
    "observable": lambda sees: graph_class(sees) != "unobservable",
    "strongly-observable": lambda sees: all(level(sees, v) == "strong" for v in nodes(sees)),
    "strongly-revealing": strongly_revealing,
    "full-information": lambda sees: all(map(all, sees)),
}
