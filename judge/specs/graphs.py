"""The graph rules of a spec: which numbers are vertices, and whether edges connect them."""

from random import Random

from judge.specs.expressions import Values
from judge.specs.model import INDEX, Kind, Numbers
from judge.specs.values import bounds


class Components:
    """The connected components of a graph, as a disjoint-set union."""

    def __init__(self, vertex_count: int) -> None:
        self.count = vertex_count
        self._parents: dict[int, int] = {}

    def find(self, vertex: int) -> int:
        """Return the vertex that stands for the component of `vertex`."""
        parents = self._parents
        while (parent := parents.get(vertex)) is not None:
            parents[vertex] = parents.get(parent, parent)
            vertex = parents[vertex]
        return vertex

    def join(self, one: int, other: int) -> bool:
        """Merge the component of `one` into that of `other`. Return whether they were separate."""
        one, other = self.find(one), self.find(other)
        if one != other:
            self._parents[one] = other
            self.count -= 1
        return one != other


def vertices(kind: Kind, values: Values, edge_count: int) -> range:
    """Return the numbers that either end of an edge can have.

    For example, both `u 1..N, v 1..N` and `u 1..N-1, v u+1..N` give 1 to N.
    """
    first, second = kind.pair
    assert isinstance(first.domain, Numbers) and isinstance(second.domain, Numbers)
    lows, highs = [], []
    for index in {1, max(1, edge_count)}:
        ends = bounds(first.domain.range, {**values, INDEX: index})
        others = [
            bounds(second.domain.range, {**values, INDEX: index, first.name: e}) for e in ends
        ]
        lows += [ends[0], *(low for low, _ in others)]
        highs += [ends[1], *(high for _, high in others)]
    return range(min(lows), max(highs) + 1)


def connected_edges(
    edges: list[tuple[int, int]], vertex_count: int, random: Random
) -> list[tuple[int, int]]:
    """Return the edges, with some of those that close a cycle replaced so that all is connected.

    The vertices are counted from 0, and there must be at least `vertex_count - 1` edges.
    """
    components = Components(vertex_count)
    spare = [index for index, edge in enumerate(edges) if not components.join(*edge)]
    edges = list(edges)
    order = random.sample(range(vertex_count), vertex_count) if components.count > 1 else []
    for position in range(1, len(order)):
        edge = order[random.randrange(position)], order[position]
        if components.join(*edge):
            edges[spare.pop()] = edge
    return edges
