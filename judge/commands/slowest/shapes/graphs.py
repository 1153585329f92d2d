"""Graphs that slow solutions down, and the ways to list their edges. Vertices count from 0."""

import math
from collections.abc import Callable, Sequence
from itertools import islice
from random import Random

from judge.specs.patterns import TREES, Edge

# The arguments are the source of randomness, the vertex count, the edge count, and whether every
# vertex must be used. The result may have fewer edges than that, but no loop or repeated edge.
Graph = Callable[[Random, int, int, bool], list[Edge]]

_NARROW_GRID_WIDTH = 10


def _tree(name: str) -> Graph:
    """Return the pattern of a tree. Any further edges join vertices with close numbers.

    Random further edges would make every path short.
    """

    def edges(random: Random, vertex_count: int, count: int, connected: bool) -> list[Edge]:
        tree = TREES[name](random, min(vertex_count, count + 1))
        further = (
            (vertex - step, vertex)
            for step in range(1, vertex_count)
            for vertex in range(step, vertex_count)
            if tree[vertex - 1][0] != vertex - step
        )
        return [*tree, *islice(further, count - len(tree))]

    return edges


def _by_vertex(neighbours: Callable[[int, int], Sequence[int]]) -> Graph:
    """Make a pattern from a function that gives the earlier neighbours of a vertex.

    Its arguments are the vertex, and the side of the largest square grid that fits.
    """

    def edges(random: Random, vertex_count: int, count: int, connected: bool) -> list[Edge]:
        side = max(1, math.isqrt(min(vertex_count, count // 2)))
        result: list[Edge] = []
        for vertex in range(1, min(vertex_count, count + 1)):
            # In a connected graph, each later vertex still needs one edge.
            room = count - len(result) - (vertex_count - 1 - vertex) * connected
            result += [(other, vertex) for other in neighbours(vertex, side)[: max(0, room)]]
        return result

    return edges


def _grid_neighbours(vertex: int, width: int) -> list[int]:
    return [vertex - width] * (vertex >= width) + [vertex - 1] * (vertex % width > 0)


def _cycle(random: Random, vertex_count: int, count: int, connected: bool) -> list[Edge]:
    length = min(vertex_count, count + connected)
    return [*TREES["path"](random, length), *[(length - 1, 0)] * (length > 2)][:count]


GRAPHS: dict[str, Graph] = {name: _tree(name) for name in TREES} | {
    "grid": _by_vertex(_grid_neighbours),
    "narrow grid": _by_vertex(lambda vertex, side: _grid_neighbours(vertex, _NARROW_GRID_WIDTH)),
    "dense graph": _by_vertex(lambda vertex, side: range(vertex - 1, -1, -1)),
    "dense bipartite graph": _by_vertex(lambda vertex, side: range(vertex - 1, -1, -2)),
    "cycle": _cycle,
}


def _swapped(random: Random, edges: list[Edge], vertex_count: int) -> list[Edge]:
    return [(other, one) for one, other in edges]


def _numbered_backwards(random: Random, edges: list[Edge], vertex_count: int) -> list[Edge]:
    return [(vertex_count - 1 - one, vertex_count - 1 - other) for one, other in edges]


def _numbered_randomly(random: Random, edges: list[Edge], vertex_count: int) -> list[Edge]:
    used = 1 + max(map(max, edges), default=-1)
    numbers = random.sample(range(used), used)
    return [(numbers[one], numbers[other]) for one, other in random.sample(edges, len(edges))]


def random_tree(random: Random, vertex_count: int) -> list[Edge]:
    """Return a random tree whose vertex numbers and order of edges are random too."""
    return _numbered_randomly(random, TREES["random tree"](random, vertex_count), vertex_count)


# Union-find, for example, is slow only for some orders and directions of the same edges.
LISTINGS: dict[str, Callable[[Random, list[Edge], int], list[Edge]]] = {
    "listed in order": lambda random, edges, vertex_count: edges,
    "with the two ends swapped": _swapped,
    "listed backwards": lambda random, edges, vertex_count: edges[::-1],
    "listed backwards with the two ends swapped": lambda *arguments: _swapped(*arguments)[::-1],
    "in random order": lambda random, edges, vertex_count: random.sample(edges, len(edges)),
    "with the vertices numbered backwards": _numbered_backwards,
    "with the vertices numbered randomly": _numbered_randomly,
}
