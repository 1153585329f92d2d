"""The choices that a spec leaves to the search, such as the pattern of each array."""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from judge.commands.slowest.shapes.graphs import GRAPHS, LISTINGS
from judge.commands.slowest.shapes.numbers import COLLISIONS, SEQUENCES, SINGLE_VALUES, query_orders
from judge.commands.slowest.shapes.sizes import Owner, bounding_numbers, size_name, size_range
from judge.commands.slowest.shapes.strings import string_patterns
from judge.specs.model import INDEX, Block, Field, Kind, Lines, Numbers, Part, Spec, Strings, Words
from judge.specs.patterns import TREES
from judge.specs.values import bounds

RANDOM = "random"
LARGEST, HALF, SQUARE_ROOT = "the largest", "half of the largest", "about the square root"
SMALLEST = "the smallest"
FIRST_TAKES_ALL = "the first takes all that it can of the total"
FEW_LARGE_TESTS = "only as many as can have the largest size"
_SIZES = (LARGEST, HALF, SQUARE_ROOT, SMALLEST, RANDOM)
# A field with at most this many possible values may be the kind of a query.
_MAX_KINDS = 5


class Role(Enum):
    """What a choice is about."""

    # A count or a length. TEST_COUNT is the count of a block that has sizes of its own.
    SIZE = auto()
    TEST_COUNT = auto()
    # A single number that is not a size.
    VALUE = auto()
    # The values of an array, or of one field in a repeated line.
    SEQUENCE = auto()
    # Such values that may be the parents in a tree, as in `P[N-1] 1..i`.
    PARENTS = auto()
    STRINGS = auto()
    # The order of the kinds of query.
    ORDER = auto()
    # Two numbers in a repeated line as the edges of a graph, and how those edges are listed.
    GRAPH = auto()
    LISTING = auto()


class Choice(NamedTuple):
    """One thing that the search can vary."""

    role: Role
    # For GRAPH and LISTING, this is the field of the edge's first end.
    owner: Owner
    # The owner's name in a description.
    label: str
    # The names of the possible patterns. Random input of the largest size has the first.
    options: tuple[str, ...]
    # The line that has the owner.
    part: Lines | Block
    # For GRAPH and LISTING, the field of the edge's second end.
    second: Field | None = None


def list_choices(spec: Spec) -> list[Choice]:
    """Return the choices in the order of the spec. A scaled spec has the same in the same order."""
    choices: list[Choice] = []
    _add_choices(spec.body, choices, bounding_numbers(spec), in_block=False)
    return choices


def kind_names(owner: Owner) -> list[str]:
    """Return the names of the kinds of a line, or of the values of a field that has only a few.

    For any other owner, return no names.
    """
    if isinstance(owner, Lines):
        return [_kind_name(owner, kind) for kind in owner.kinds]
    if isinstance(owner, Field) and isinstance(owner.domain, Words):
        return [f"`{word}`" for word in owner.domain.words[: _MAX_KINDS + 1]]
    if isinstance(owner, Field) and owner.is_whole_number and owner.range and not owner.names:
        low, high = bounds(owner.range, {})
        return [f"`{value}`" for value in range(low, min(high, low + _MAX_KINDS) + 1)]
    return []


def _kind_name(lines: Lines, kind: Kind) -> str:
    first = kind.fields[0].domain if kind.fields else None
    name = "/".join(first.words) if isinstance(first, Words) else ""
    same_start = sum(bool(each.fields) and each.fields[0].domain == first for each in lines.kinds)
    return f"`{name}`" if name and same_start == 1 else f"kind {lines.kinds.index(kind) + 1}"


def _add_choices(
    body: tuple[Part, ...], choices: list[Choice], bounding: set[Field], *, in_block: bool
) -> None:
    for part in body:
        if isinstance(part, Lines | Block) and size_range(part):
            choices.append(_size_choice(part, part, in_repeat=in_block))
        if isinstance(part, Block):
            start = len(choices)
            _add_choices(part.body, choices, bounding, in_block=True)
            if any(each.role is Role.SIZE for each in choices[start:]):
                _mark_test_count(part, choices)
        elif isinstance(part, Lines):
            choices += _line_choices(part, bounding, in_block=in_block)


def _mark_test_count(block: Block, choices: list[Choice]) -> None:
    for index, choice in enumerate(choices):
        is_count = choice.owner is block or choice.label in block.count.names
        if is_count and choice.role is Role.SIZE and choice.part.line <= block.line:
            options = (FEW_LARGE_TESTS, *choice.options)
            choices[index] = choice._replace(role=Role.TEST_COUNT, options=options, part=block)


def _size_choice(owner: Owner, part: Lines | Block, *, in_repeat: bool) -> Choice:
    options = (*_SIZES, *[FIRST_TAKES_ALL] * in_repeat)
    return Choice(Role.SIZE, owner, size_name(owner), options, part)


def _line_choices(lines: Lines, bounding: set[Field], *, in_block: bool) -> Iterator[Choice]:
    has_kinds = len(lines.kinds) > 1
    if has_kinds:
        orders = query_orders(*kind_names(lines))
        yield Choice(Role.ORDER, lines, "queries", (RANDOM, *orders), lines)
    for kind in lines.kinds:
        place = f" in {_kind_name(lines, kind)}" if has_kinds else ""
        if pair := _edge_ends(lines, kind):
            label = f"{pair[0].name} {pair[1].name}{place}"
            yield Choice(Role.GRAPH, pair[0], label, (RANDOM, *GRAPHS), lines, pair[1])
            yield Choice(Role.LISTING, pair[0], label, tuple(LISTINGS), lines, pair[1])
        for field in kind.fields:
            if size_range(field) or field in bounding:
                in_repeat = bool(in_block or lines.count or field.length)
                yield _size_choice(field, lines, in_repeat=in_repeat)
            role, options = _value_options(field, lines, kind)
            if options and not (field.is_size or field in bounding):
                name = field.name or "/".join(getattr(field.domain, "words", ()))
                yield Choice(role, field, name + place, (RANDOM, *options), lines)


def _value_options(field: Field, lines: Lines, kind: Kind) -> tuple[Role, list[str]]:
    """Return the role of a field's values, and their patterns other than random."""
    several = bool(field.length or lines.count)
    if isinstance(field.domain, Strings):
        names = string_patterns(field.domain.alphabet, several=several)
        return Role.STRINGS, [name for name in names if name != RANDOM]
    kinds = kind_names(field)
    if len(kinds) == 1:
        return Role.VALUE, []
    is_kind = isinstance(field.domain, Words) or (lines.count and field in kind.pair[:1])
    if is_kind and 0 < len(kinds) <= _MAX_KINDS:
        return Role.ORDER, list(query_orders(*kinds))
    if not several:
        return Role.VALUE, list(SINGLE_VALUES)
    sequences = [name for name in (*SEQUENCES, *COLLISIONS) if name != RANDOM]
    if INDEX in field.names:
        return Role.PARENTS, [*TREES, *sequences]
    return Role.SEQUENCE, sequences


def _edge_ends(lines: Lines, kind: Kind) -> tuple[Field, Field] | None:
    """Return two fields that may be an edge: neighbours in a repeated line with the same bound."""
    if lines.simple or lines.connected:
        return kind.pair[0], kind.pair[1]
    for first, second in pairwise(kind.fields if lines.count else ()):
        if all(each.is_whole_number and not each.is_size for each in (first, second)):
            assert isinstance(first.domain, Numbers) and isinstance(second.domain, Numbers)
            one, other = first.domain.range.high, second.domain.range.high
            is_pair = one.text == other.text or first.name in second.names
            if is_pair and not 0 < len(kind_names(first)) <= _MAX_KINDS:
                return first, second
    return None
