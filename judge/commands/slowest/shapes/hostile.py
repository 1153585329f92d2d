"""The shape that follows a recipe, which names a pattern for each choice in a spec."""

import math
from collections.abc import Sequence
from fractions import Fraction
from random import Random
from typing import NamedTuple, TypeVar

from judge.commands.slowest.shapes import choices as names
from judge.commands.slowest.shapes.choices import RANDOM, Choice, Role, kind_names
from judge.commands.slowest.shapes.collisions import Keys
from judge.commands.slowest.shapes.graphs import GRAPHS, LISTINGS, random_tree
from judge.commands.slowest.shapes.numbers import COLLISIONS, SEQUENCES, SINGLE_VALUES, query_orders
from judge.commands.slowest.shapes.sizes import Owner, Sizes
from judge.commands.slowest.shapes.strings import string_patterns
from judge.model.quantities import count as count_of
from judge.specs.model import Block, Field, Kind, Lines, Strings
from judge.specs.patterns import TREES, Edge, repeated, uniform
from judge.specs.shape import Shape

Item = TypeVar("Item")

_NUMBER_ROLES = (Role.VALUE, Role.SEQUENCE, Role.PARENTS, Role.ORDER)


class Recipe(NamedTuple):
    """Everything that decides an input, apart from its scale."""

    # The name of a pattern for each choice.
    options: tuple[str, ...]
    seed: int
    # Small random changes to the values. Each is the index of a choice, and a seed.
    edits: tuple[tuple[int, int], ...] = ()

    def with_option(self, index: int, option: str) -> "Recipe":
        return self._replace(options=(*self.options[:index], option, *self.options[index + 1 :]))


class HostileShape(Shape):
    """Proposes the sizes and the patterns that a recipe names.

    Each choice has its own source of randomness. So a change to one choice leaves the rest of the
    input as it was, and the search can tell what that change did.
    """

    def __init__(
        self, choices: Sequence[Choice], sizes: Sizes, recipe: Recipe, scale: Fraction
    ) -> None:
        """`choices` and `sizes` must be those of the spec at this scale."""
        super().__init__(recipe.seed)
        self.max_total = int(sizes.max_total * scale)
        self._choices, self._sizes, self._recipe = choices, sizes, recipe
        self._indexes = {(each.role, each.owner): index for index, each in enumerate(choices)}
        self._randoms = [Random(f"{recipe.seed} {index}") for index in range(len(choices))]
        # The second ends of the edges whose first ends were just chosen.
        self._second_ends: dict[Field, list[int]] = {}
        # The colliding keys that a `distinct` field got, by their pattern and range.
        self._inserted_keys: dict[tuple[str, int, int], Keys] = {}
        # The indexes of the choices that had an effect on the input.
        self.used: set[int] = set()

    def size(self, owner: Owner, low: int, high: int, share: int) -> int:
        index = self._find(owner, Role.SIZE, Role.TEST_COUNT)
        option = names.LARGEST if index is None else self._recipe.options[index]
        if index is None or option == names.LARGEST:
            return share
        if option == names.FEW_LARGE_TESTS:
            block = self._choices[index].part
            assert isinstance(block, Block)
            return min(share, self._sizes.fitting_repeats(block, self.max_total) or share)
        if option == RANDOM:
            return low + int(self._randoms[index].random() * (share - low + 1))
        # With twice the share under the root, a graph on that many vertices can have `share` edges.
        sizes = {names.HALF: share // 2, names.SQUARE_ROOT: math.isqrt(2 * share) + 1}
        return high if option == names.FIRST_TAKES_ALL else min(share, sizes.get(option, low))

    def numbers(self, field: Field, count: int, low: int, high: int) -> list[int]:
        if (Role.SIZE, field) in self._indexes and field.is_whole_number:
            return [self.size(field, low, high, high)] * count
        if (ends := self._edge_ends(field, count, low, high)) is not None:
            return [min(high, max(low, each)) for each in ends]
        if (index := self._find(field, *_NUMBER_ROLES)) is None:
            return uniform(self.random, count, low, high)
        values = self._pattern(index, field, count, low, high)
        for random in self._edits(index):
            _edit(random, values, random.choice((low, high, random.randint(low, high))))
        return values

    def numbers_between(self, field: Field, lows: Sequence[int], highs: Sequence[int]) -> list[int]:
        count, low, high = len(lows), min(lows), max(highs)
        index = None if field in self._second_ends else self._find(field, *_NUMBER_ROLES)
        if index is not None and self._recipe.options[index] == RANDOM:
            # This is much faster than `randint`.
            random, pairs = self._randoms[index], zip(lows, highs, strict=True)
            return [each + random.getrandbits(96) % (most - each + 1) for each, most in pairs]
        values = self.numbers(field, count, low, high)
        return list(map(min, highs, map(max, lows, values)))

    def strings(self, field: Field, lengths: Sequence[int]) -> list[str]:
        index = self._find(field, Role.STRINGS)
        assert index is not None and isinstance(field.domain, Strings)
        alphabet = field.domain.alphabet
        pattern = string_patterns(alphabet, several=True)[self._recipe.options[index]]
        texts = pattern(self._randoms[index], alphabet, lengths)
        for random in self._edits(index) if texts else ():
            row = random.randrange(len(texts))
            letters = list(texts[row])
            _edit(random, letters, random.choice(alphabet))
            texts[row] = "".join(letters)
        return texts

    def kinds(self, lines: Lines, count: int) -> list[int]:
        index = self._find(lines, Role.ORDER)
        assert index is not None
        return self._pattern(index, lines, count, 0, len(lines.kinds) - 1)

    def edges(self, lines: Lines, kind: Kind, vertex_count: int, count: int) -> list[Edge] | None:
        # The edges of a line with no graph rule are chosen in `numbers`. That also works if other
        # fields come before them, as in `type u v`.
        if not (lines.simple or lines.connected):
            return None
        return self._graph(kind.pair[0], vertex_count, count, connected=lines.connected)

    def _find(self, owner: Owner, *roles: Role) -> int | None:
        """Return the index of the owner's choice with one of these roles, and mark it as used."""
        for role in roles:
            if (index := self._indexes.get((role, owner))) is not None:
                self.used.add(index)
                return index
        return None

    def _edits(self, index: int) -> list[Random]:
        return [Random(seed) for edited, seed in self._recipe.edits if edited == index]

    def _pattern(self, index: int, owner: Owner, count: int, low: int, high: int) -> list[int]:
        option, random = self._recipe.options[index], self._randoms[index]
        role = self._choices[index].role
        if option == RANDOM:
            return uniform(random, count, low, high)
        if role is Role.VALUE:
            return [min(high, max(low, SINGLE_VALUES[option](low, high)))] * count
        if role is Role.ORDER:
            return [low + each for each in query_orders(*kind_names(owner))[option](random, count)]
        if option in TREES:
            return [min(high, low + parent) for parent, _ in TREES[option](random, count + 1)]
        if option in SEQUENCES:
            return SEQUENCES[option](random, count, low, high)
        assert isinstance(owner, Field)
        if not owner.distinct and (earlier := self._inserted_keys.get((option, low, high))):
            # These values are probably looked up among the earlier ones.
            return repeated(earlier.slow, count)
        keys = COLLISIONS[option](count, low, high, owner.distinct)
        if owner.distinct:
            self._inserted_keys[option, low, high] = keys
        return keys.sequence(count)

    def _edge_ends(self, field: Field, count: int, low: int, high: int) -> list[int] | None:
        """Return the values of a field that is one end of the edges, or None if it is not."""
        if (ends := self._second_ends.pop(field, None)) is not None:
            # The generator may have dropped lines since the first ends were chosen.
            return ends[:count]
        index = self._indexes.get((Role.GRAPH, field))
        if index is None or (choice := self._choices[index]).second is None:
            return None
        assert isinstance(choice.part, Lines)
        if choice.part.simple or choice.part.connected:
            return None
        if not (edges := self._graph(field, high - low + 1, count, connected=False)):
            return None
        if choice.second.range and field.name in choice.second.range.low.names:
            edges = [(min(edge), max(edge)) for edge in edges]
        self._second_ends[choice.second] = repeated([low + end for _, end in edges], count)
        return repeated([low + end for end, _ in edges], count)

    def _graph(
        self, first_end: Field, vertex_count: int, count: int, *, connected: bool
    ) -> list[Edge] | None:
        index = self._find(first_end, Role.GRAPH)
        if index is None:
            return None
        if self._recipe.options[index] == RANDOM:
            # The generator could also connect random edges, but that takes much longer.
            return random_tree(self._randoms[index], vertex_count) if connected else None
        listing, random = self._find(first_end, Role.LISTING), self._randoms[index]
        assert listing is not None
        edges = GRAPHS[self._recipe.options[index]](random, vertex_count, count, connected)
        return LISTINGS[self._recipe.options[listing]](random, edges, vertex_count)


def describe(choices: Sequence[Choice], recipe: Recipe, used: frozenset[int]) -> str:
    """Return in words how an input differs from random input of the largest size."""
    parts: list[str] = []
    for index, (choice, option) in enumerate(zip(choices, recipe.options, strict=True)):
        if index in used and option != choice.options[0]:
            if choice.role is Role.LISTING:
                parts[-1] += f", {option}"
            else:
                parts.append(f"{choice.label}: {option}")
    text = "; ".join(parts) or "random values"
    return text + f"; then {count_of(len(recipe.edits), 'small change')}" * bool(recipe.edits)


def _edit(random: Random, items: list[Item], new: Item) -> None:
    """Swap two items, or replace one with `new`."""
    if items:
        one, other = random.randrange(len(items)), random.randrange(len(items))
        if one != other and random.random() < 0.5:
            items[one], items[other] = items[other], items[one]
        else:
            items[one] = new
