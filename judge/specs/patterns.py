"""Well-known patterns of numbers, strings and trees, each under its name in words.

Programs often fail or slow down on these, and uniform random values almost never form them. Every
function works for any count from 0 and for any range that is not empty.
"""

from collections.abc import Callable
from random import Random

Edge = tuple[int, int]

# `Random.choices` rounds to floats, so it is not uniform on a longer range than this.
_MAX_CHOICES_RANGE = 2**40


def uniform(random: Random, count: int, low: int, high: int) -> list[int]:
    """Return independent, uniform numbers from `low` to `high`."""
    width = high - low + 1
    if width <= _MAX_CHOICES_RANGE:
        return random.choices(range(low, high + 1), k=count)
    # The extra bits make the remainder uniform, and this is much faster than `randint`.
    bits, getrandbits = width.bit_length() + 32, random.getrandbits
    return [low + getrandbits(bits) % width for _ in range(count)]


def repeated(period: list[int], count: int) -> list[int]:
    """Repeat `period` until there are `count` items. It may be empty only if `count` is 0."""
    return (period * -(-count // len(period)))[:count] if count else []


def _increasing(random: Random, count: int, low: int, high: int) -> list[int]:
    """Return sorted numbers that cover the range, with as few repeats as possible."""
    width = high - low + 1
    if count == 0 or width < 2 * count:
        return [low + index * width // count for index in range(count)]
    step = width // count
    offsets = uniform(random, count, low, low + step - 1)
    return [index * step + offset for index, offset in enumerate(offsets)]


def _decreasing(random: Random, count: int, low: int, high: int) -> list[int]:
    return _increasing(random, count, low, high)[::-1]


def _distinct(random: Random, count: int, low: int, high: int) -> list[int]:
    values = _increasing(random, count, low, high)
    random.shuffle(values)
    return values


def _consecutive(random: Random, count: int, low: int, high: int) -> list[int]:
    return repeated(list(range(low, min(high + 1, low + count))), count)


def _rising_then_falling(random: Random, count: int, low: int, high: int) -> list[int]:
    values = _increasing(random, count, low, high)
    return values[::2] + values[1::2][::-1]


def _falling_then_rising(random: Random, count: int, low: int, high: int) -> list[int]:
    values = _decreasing(random, count, low, high)
    return values[::2] + values[1::2][::-1]


def _few_values(random: Random, count: int, low: int, high: int) -> list[int]:
    return random.choices(uniform(random, 3, low, high), k=count)


def _near_smallest(random: Random, count: int, low: int, high: int) -> list[int]:
    return uniform(random, count, low, min(high, low + 9))


def _near_largest(random: Random, count: int, low: int, high: int) -> list[int]:
    return uniform(random, count, max(low, high - 9), high)


def _equal_except_last(random: Random, count: int, low: int, high: int) -> list[int]:
    usual, last = random.sample([low, high], 2)
    return [usual] * (count - 1) + [last] if count else []


# The arguments are the source of randomness, the count, and the two inclusive bounds.
SEQUENCES: dict[str, Callable[[Random, int, int, int], list[int]]] = {
    "random": uniform,
    "sorted": _increasing,
    "reversed": _decreasing,
    "all equal": lambda random, count, low, high: [random.randint(low, high)] * count,
    "all distinct": _distinct,
    "all smallest": lambda random, count, low, high: [low] * count,
    "all largest": lambda random, count, low, high: [high] * count,
    "extreme values": lambda random, count, low, high: random.choices((low, high), k=count),
    "two alternating values": lambda random, count, low, high: repeated([low, high], count),
    "a few different values": _few_values,
    "near the smallest": _near_smallest,
    "near the largest": _near_largest,
    "consecutive": _consecutive,
    "rising, then falling": _rising_then_falling,
    "falling, then rising": _falling_then_rising,
    "all equal except the last": _equal_except_last,
}


def _random_letters(random: Random, alphabet: str, length: int) -> str:
    return "".join(random.choices(alphabet, k=length))


def _two_letters(random: Random, alphabet: str) -> str:
    """Choose two different letters, or the same one twice if the alphabet has no other."""
    return "".join(random.sample(alphabet, 2)) if len(alphabet) > 1 else alphabet * 2


def _periodic(random: Random, alphabet: str, length: int) -> str:
    period = _two_letters(random, alphabet) + _random_letters(random, alphabet, random.randrange(3))
    return (period * (length // len(period) + 1))[:length]


def _palindrome(random: Random, alphabet: str, length: int) -> str:
    half = _random_letters(random, alphabet, (length + 1) // 2)
    return half + half[: length // 2][::-1]


def _fibonacci_word(random: Random, alphabet: str, length: int) -> str:
    shorter, longer = alphabet[0], alphabet[0] + alphabet[-1]
    while len(longer) < length:
        shorter, longer = longer, longer + shorter
    return longer[:length]


def _one_letter_except_last(random: Random, alphabet: str, length: int) -> str:
    return alphabet[0] * (length - 1) + alphabet[-1] if length else ""


def _two_halves(random: Random, alphabet: str, length: int) -> str:
    return alphabet[0] * (length // 2) + alphabet[-1] * (length - length // 2)


# The arguments are the source of randomness, the alphabet and the length. The patterns that use
# the alphabet's first letter agree on it, so that two strings of one input match each other.
STRINGS: dict[str, Callable[[Random, str, int], str]] = {
    "random": _random_letters,
    "one letter": lambda random, alphabet, length: alphabet[0] * length,
    "the last letter only": lambda random, alphabet, length: alphabet[-1] * length,
    "one letter except the last": _one_letter_except_last,
    "one letter except the first": lambda *arguments: _one_letter_except_last(*arguments)[::-1],
    "two letters": lambda random, alphabet, length: _random_letters(
        random, _two_letters(random, alphabet), length
    ),
    "two halves of one letter each": _two_halves,
    "periodic": _periodic,
    "palindrome": _palindrome,
    "sorted": lambda *arguments: "".join(sorted(_random_letters(*arguments))),
    "reversed": lambda *arguments: "".join(sorted(_random_letters(*arguments), reverse=True)),
    "Fibonacci word": _fibonacci_word,
}


def _tree(parent: Callable[[Random, int, int], int]) -> Callable[[Random, int], list[Edge]]:
    """Make a tree pattern from a function that gives the parent of a vertex.

    Its arguments are the source of randomness, the vertex (never 0) and the vertex count.
    """
    return lambda random, count: [(parent(random, each, count), each) for each in range(1, count)]


def _caterpillar_parent(random: Random, vertex: int, count: int) -> int:
    path_length = (count + 1) // 2
    return vertex - 1 if vertex < path_length else vertex - path_length


# The arguments are the source of randomness and the vertex count. Vertices are counted from 0.
# The edge to vertex v is `(parent, v)` at index v - 1, and the parent is smaller than v.
TREES: dict[str, Callable[[Random, int], list[Edge]]] = {
    "random tree": _tree(lambda random, vertex, count: int(random.random() * vertex)),
    "path": _tree(lambda random, vertex, count: vertex - 1),
    "star": _tree(lambda random, vertex, count: 0),
    "caterpillar": _tree(_caterpillar_parent),
    "broom": _tree(lambda random, vertex, count: min(vertex - 1, count // 2)),
    "binary tree": _tree(lambda random, vertex, count: (vertex - 1) // 2),
    "deep random tree": _tree(
        lambda random, vertex, count: max(0, vertex - 1 - int(random.random() * 4))
    ),
}
