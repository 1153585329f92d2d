"""Decide which recipes to try: first the planned ones, then changes to the slowest so far.

Every input costs time, so a planned recipe gives a new pattern to all the choices at once. But one
choice can hide the effect of another: with K = 0, the array may not matter. So the patterns are
planned in several passes, each with other sizes and single values.
"""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from judge.commands.slowest.shapes import choices as names
from judge.commands.slowest.shapes.choices import RANDOM, Choice, Role
from judge.commands.slowest.shapes.graphs import LISTINGS
from judge.commands.slowest.shapes.hostile import Recipe
from judge.commands.slowest.shapes.numbers import COLLISIONS
from judge.specs.model import Field, Lines

# The sequences that most often slow a solution down. The others are tried after these.
_FIRST_SEQUENCES = (
    *("sorted", "all largest", "reversed", *COLLISIONS, "all smallest", "all distinct"),
    *("extreme values", "all the largest prime", "rising, then falling"),
)
# Patterns for the two ends of a range `l r`, or for the two vertices of a query.
_ENDS = (
    ("all smallest", "all largest"),
    ("near the smallest", "near the largest"),
    ("sorted", "reversed"),
    ("all largest", "all largest"),
    ("all smallest", "sorted"),
    ("all largest", "all smallest"),
    ("two alternating values", "all largest"),
)
# Patterns for a field of a query that is a position or a vertex.
_POSITIONS = ("all largest", "all smallest", RANDOM, "all in the middle of their range")
_IN_ORDER, _SWAPPED, _BACKWARDS, _BACKWARDS_SWAPPED, _SHUFFLED, _MIRRORED, _RENUMBERED = LISTINGS
_GRAPHS = (
    *(("path", _IN_ORDER), ("star", _IN_ORDER), ("path", _SWAPPED), ("broom", _IN_ORDER)),
    *(("caterpillar", _IN_ORDER), ("narrow grid", _SHUFFLED), ("dense graph", _IN_ORDER)),
    *(("star", _SWAPPED), ("path", _MIRRORED), ("grid", _SHUFFLED), ("binary tree", _IN_ORDER)),
    *(("path", _BACKWARDS), ("path", _RENUMBERED), ("deep random tree", _RENUMBERED)),
    *(("cycle", _IN_ORDER), ("dense bipartite graph", _IN_ORDER), ("broom", _MIRRORED)),
)
# The first orders of `query_orders` have every kind of query, so they hide no other choice.
_MIXED_ORDERS = 3


class _Pass(NamedTuple):
    """The settings that stay the same while the planned recipes go through the patterns."""

    # The patterns of the single values, which take them in turn.
    values: tuple[str, ...]
    # The pattern of every size but the first.
    later_sizes: str = names.LARGEST
    # Whether a field that may be a position or an edge's end is treated as one. If not, it gets the
    # same patterns as an array.
    guesses_meaning: bool = True


_PASSES = (
    _Pass(("the largest",)),
    _Pass(("the middle of its range",), later_sizes=names.HALF),
    _Pass(("the smallest", "the largest"), guesses_meaning=False),
    _Pass((RANDOM,)),
)


def random_recipe(choices: Sequence[Choice], seed: int) -> Recipe:
    """Return the recipe for random input of the largest size."""
    return Recipe(tuple(choice.options[0] for choice in choices), seed)


def planned_recipes(choices: Sequence[Choice], seed: int) -> list[list[Recipe]]:
    """Return the recipes of each pass. Earlier passes and earlier recipes are more promising."""
    counts = (
        len(each.options) + _first_step_for_values(choices) * (each.role is Role.VALUE)
        for each in choices
    )
    steps = range(max(counts, default=0))
    passes = [
        [_planned(choices, settings, number, step) for step in steps]
        for number, settings in enumerate(_PASSES)
    ]
    for position, sizes in enumerate(_size_layouts(choices)):
        resized = [[sizes.get(n, each) for n, each in enumerate(options)] for options in passes[0]]
        passes.insert(2 * position + 1, resized)
    return [[Recipe(tuple(options), seed) for options in each] for each in passes]


def _first_step_for_values(choices: Sequence[Choice]) -> int:
    """Return the step from which the first pass goes through the patterns of single values."""
    return len(_FIRST_SEQUENCES) if _has_other_data(choices) else 0


def _size_layouts(choices: Sequence[Choice]) -> Iterator[dict[int, str]]:
    """Yield other ways to divide the input among its sizes, as patterns by the choice's index."""
    inner = [n for n, each in enumerate(choices) if names.FIRST_TAKES_ALL in each.options]
    sizes = [n for n, each in enumerate(choices) if each.role in (Role.SIZE, Role.TEST_COUNT)]
    outer = [index for index in sizes if index not in inner]
    if inner:
        yield dict.fromkeys(outer, names.LARGEST) | dict.fromkeys(inner, names.FIRST_TAKES_ALL)
        yield dict.fromkeys(outer, names.SQUARE_ROOT)
        yield dict.fromkeys(outer, names.SMALLEST)
        yield dict.fromkeys(outer, names.LARGEST)
    plain = [index for index in sizes if choices[index].role is Role.SIZE]
    if len(plain) > 1:
        # This gives a dense graph, or a square grid if the area is limited.
        yield {plain[0]: names.SQUARE_ROOT}


def _planned(choices: Sequence[Choice], settings: _Pass, number: int, step: int) -> list[str]:
    """Return the patterns for one step of the pass with this number."""
    graphs = [each for each in choices if each.role is Role.GRAPH]
    graph = _main_graph(graphs, settings)
    # Each pass starts the short lists at another place, to give other combinations.
    turn = step + number
    ends: dict[object, str] = {}
    for each in graphs if settings.guesses_meaning else ():
        if each is not graph and (_is_range(each) or _is_position(each)):
            ends[each.owner], ends[each.second] = _ENDS[(step // 3 + number) % len(_ENDS)]
    options: list[str] = []
    values = sizes = 0
    for choice in choices:
        role, patterns = choice.role, choice.options[1:]
        option = choice.options[0]
        if role is Role.SIZE:
            option, sizes = settings.later_sizes if sizes else option, sizes + 1
        elif role is Role.VALUE:
            option, values = settings.values[values % len(settings.values)], values + 1
            # Later steps of the first pass go through the rarer values, such as a prime.
            if not number and step >= _first_step_for_values(choices):
                option = patterns[step % len(patterns)]
        elif role is Role.ORDER:
            mixed = patterns[:_MIXED_ORDERS] if step < 2 * _MIXED_ORDERS else patterns
            option = mixed[(step // 2 + number) % len(mixed)]
        elif role in (Role.GRAPH, Role.LISTING):
            if graph and choice.owner is graph.owner:
                option = _GRAPHS[step % len(_GRAPHS)][role is Role.LISTING]
        elif role is not Role.SEQUENCE:
            option = patterns[step % len(patterns)]
        elif choice.owner in ends:
            option = ends[choice.owner]
        elif settings.guesses_meaning and _is_position(choice) and _has_other_data(choices):
            option = _POSITIONS[(turn + step // len(_POSITIONS)) % len(_POSITIONS)]
        elif not (graph and number % 2):
            # In every other pass, the weights of a graph stay random.
            ordered = list(dict.fromkeys((*_FIRST_SEQUENCES, *patterns)))
            option = ordered[step % len(ordered)]
        options.append(option)
    return options


def _main_graph(graphs: Sequence[Choice], settings: _Pass) -> Choice | None:
    """Return the pair of fields that is most likely to be the edges of a graph."""
    for each in graphs:
        assert isinstance(each.part, Lines)
        if each.part.simple or each.part.connected:
            return each
    likely = (
        each
        for each in graphs
        if _is_position(each) and (not _is_range(each) or getattr(each.part, "distinct", False))
    )
    return next(likely, None) if settings.guesses_meaning else None


def _is_range(graph: Choice) -> bool:
    """Return whether the second end is bounded by the first, as in `l 1..N, r l..N`."""
    assert graph.second and isinstance(graph.owner, Field)
    return graph.owner.name in graph.second.names


def _is_position(choice: Choice) -> bool:
    """Return whether a field of a repeated line is bounded by an earlier number, as in `1..N`."""
    field = choice.owner
    return isinstance(field, Field) and not field.length and bool(field.names)


def _has_other_data(choices: Sequence[Choice]) -> bool:
    """Return whether the spec has patterns to go through, apart from those of positions."""
    data = (Role.SEQUENCE, Role.PARENTS, Role.STRINGS)
    return any(
        each.role is Role.GRAPH or (each.role in data and not _is_position(each))
        for each in choices
    )


def mixed_recipe(choices: Sequence[Choice], random: Random) -> Recipe:
    """Return a recipe with random patterns. Most of its sizes are the largest."""
    options = []
    for choice in choices:
        is_size = choice.role in (Role.SIZE, Role.TEST_COUNT)
        keeps_default = random.random() < (0.75 if is_size else 0.25)
        options.append(choice.options[0] if keeps_default else random.choice(choice.options))
    return Recipe(tuple(options), random.getrandbits(32))


def changed_recipe(
    choices: Sequence[Choice], recipe: Recipe, used: frozenset[int], random: Random, *, edit: bool
) -> Recipe:
    """Return a recipe that differs a little from this one, in one of the `used` choices.

    With `edit`, the change is to single values. That can matter only in a short input.
    """
    editable = (Role.VALUE, Role.SEQUENCE, Role.PARENTS, Role.STRINGS)
    indexes = [n for n in sorted(used) if choices[n].role in editable or not edit]
    if not indexes or random.random() < 0.1:
        return recipe._replace(seed=random.getrandbits(32), edits=())
    index = random.choice(indexes)
    if edit:
        return recipe._replace(edits=(*recipe.edits, (index, random.getrandbits(32))))
    option = random.choice(
        [each for each in choices[index].options if each != recipe.options[index]]
    )
    # Two arrays often have to change together, for example to hold the same values.
    together = indexes if random.random() < 0.25 else [index]
    for each in together:
        if choices[each].role is choices[index].role and option in choices[each].options:
            recipe = recipe.with_option(each, option)
    return recipe
