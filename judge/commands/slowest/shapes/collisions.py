"""Whole numbers that collide in the hash tables of libstdc++ and CPython.

Both hash a whole number to itself, so the keys alone decide where they land. Each function here
returns `count` keys from `low` to `high`, in the order in which a solution should insert them.
"""

from collections.abc import Callable, Iterator
from itertools import chain, islice, pairwise
from typing import NamedTuple

from judge.specs.patterns import repeated

# The bucket counts that libstdc++'s unordered_map goes through when it starts empty. It moves to
# the next one when it gets more keys than it has buckets.
BUCKET_COUNTS = (
    *(13, 29, 59, 127, 257, 541, 1109, 2357, 5087, 10273, 20753, 42043, 85229, 172933, 351061),
    *(712697, 1447153, 2938679, 5967347),
)
# After a collision, CPython mixes in this many more bits of the key to choose the next slot.
_PERTURB_SHIFT = 5
# After a collision, a CPython set first tries this many neighbouring slots.
_SET_LINEAR_PROBES = 9
# CPython's hash of a whole number is the number itself only below this.
_PYTHON_HASH_MODULUS = 2**61 - 1
# Testing this many keys takes about half a second.
_MAX_TESTED_KEYS = 300_000


class Keys(NamedTuple):
    """The keys to insert, and the keys that are then slow to look up."""

    inserted: list[int]
    slow: list[int]

    def sequence(self, count: int) -> list[int]:
        """Return `count` keys: the inserted ones, and then the slow ones again and again."""
        return self.inserted[:count] + repeated(self.slow, max(0, count - len(self.inserted)))


def multiples(number: int, low: int, high: int) -> range:
    """Return the multiples of `number` in the range. Negative ones are used only if all are."""
    start = max(low, 0) if high > 0 else low
    return range(-(-start // number) * number, high + 1, number)


def unordered_map_keys(count: int, low: int, high: int, distinct: bool) -> Keys:
    """Return keys that share one bucket: the multiples of a bucket count."""
    if distinct:
        return _distinct_unordered_map_keys(count, low, high)
    best_steps, best = 0, (0, range(0), 0)
    for fewer, buckets in pairwise((0, *BUCKET_COUNTS)):
        if fewer >= min(count, high - low):
            break
        colliding = multiples(buckets, low, high)[: min(buckets, count)]
        # The table has this bucket count only after it has got more than `fewer` keys.
        steps = (count - fewer) * len(colliding)
        if steps > best_steps:
            best_steps, best = steps, (buckets, colliding, max(0, fewer + 1 - len(colliding)))
    if not best_steps:
        return Keys([], [low])
    buckets, colliding, missing = best
    others = (key for key in range(low, high + 1) if key % buckets)
    return Keys([*islice(others, missing), *colliding], list(colliding))


def _distinct_unordered_map_keys(count: int, low: int, high: int) -> Keys:
    """Return different keys. For each bucket count on the way, as many as possible collide."""
    keys: dict[int, None] = {}
    others = (key for key in range(low, high + 1) if key not in keys)
    slow = [low]
    for buckets in BUCKET_COUNTS:
        room = min(buckets, count) - len(keys)
        unused = (key for key in multiples(buckets, low, high) if key not in keys)
        colliding = list(islice(unused, room))
        keys |= dict.fromkeys(colliding)
        keys |= dict.fromkeys(list(islice(others, room - len(colliding))))
        slow = colliding or slow
    return Keys(list(keys), slow)


def _dict_slots(key: int, size: int) -> Iterator[int]:
    """Yield the slots in which a dict with `size` slots looks for a key, without end."""
    slot, perturb = key % size, key
    while True:
        yield slot
        perturb >>= _PERTURB_SHIFT
        slot = (5 * slot + perturb + 1) % size


def _set_slots(key: int, size: int) -> Iterator[int]:
    """Yield the slots in which a set with `size` slots looks for a key, without end."""
    for slot in _dict_slots(key, size):
        has_neighbours = slot + _SET_LINEAR_PROBES < size
        yield from range(slot, slot + 1 + _SET_LINEAR_PROBES * has_neighbours)


def _dict_sizes() -> Iterator[tuple[int, int]]:
    """Yield each size that a growing dict has, and the most keys that it holds at that size."""
    for power in range(3, 40):
        yield 2**power, 2 ** (power + 1) // 3


def _set_sizes() -> Iterator[tuple[int, int]]:
    """Yield each size that a growing set has, and the most keys that it holds at that size."""
    size = 8
    while size < 2**40:
        capacity = (3 * (size - 1) - 1) // 5
        yield size, capacity
        size = 1 << ((capacity + 1) * (2 if capacity >= 50_000 else 4)).bit_length()


def dict_keys(count: int, low: int, high: int, distinct: bool) -> Keys:
    """Return keys that fill the slots in which a Python dict looks for one more key."""
    keys, size = _fill_slots(_dict_slots, _dict_sizes(), count, low, high, distinct)
    return _with_more_slow_keys(keys, size, high) if distinct and size else keys


def set_keys(count: int, low: int, high: int, distinct: bool) -> Keys:
    """Return keys that fill the slots in which a Python set looks for one more key."""
    return _fill_slots(_set_slots, _set_sizes(), count, low, high, distinct)[0]


def _fill_slots(
    slots_of: Callable[[int, int], Iterator[int]],
    sizes: Iterator[tuple[int, int]],
    count: int,
    low: int,
    high: int,
    distinct: bool,
) -> tuple[Keys, int]:
    """Choose one slow key, and put another key into each slot that is tried for it.

    Also return the size of the table, or 0 if the range is too short for any collision.
    """
    first = max(low, 0)
    best_steps = size = filled = 0
    for (_, fewer), (each_size, capacity) in pairwise(chain([(0, 0)], sizes)):
        if fewer >= count or first + each_size > min(high, _PYTHON_HASH_MODULUS - 1):
            break
        # The cost is the number of filled slots times the number of lookups after that.
        each_filled = min(capacity - 1, count - 1 if distinct else max(fewer, count // 2))
        steps = each_filled * (1 if distinct else count - each_filled)
        if steps > best_steps:
            best_steps, size, filled = steps, each_size, each_filled
    if not size:
        return Keys([], [low]), 0
    slots: dict[int, None] = {}
    for slot in slots_of(first, size):
        slots[slot] = None
        if len(slots) == filled:
            break
    # Each of these keys lands in its slot at the first try, so their order does not matter.
    inserted = [first + 1 + (slot - first - 1) % size for slot in slots]
    return Keys([*inserted, first], [first]), size


def _with_more_slow_keys(keys: Keys, size: int, high: int) -> Keys:
    """Replace the last inserted keys with other keys that are slow to insert into a dict.

    Once all the bits of a key are used, every key goes through the slots in the same order. So a
    key is slow if it meets only filled slots until then.
    """
    kept = keys.inserted[: len(keys.inserted) * 9 // 10]
    filled = {key % size for key in kept}
    candidates = (key + lap * size for lap in range(1, 64) for key in kept)
    slow = list(keys.slow)
    for key in islice(candidates, _MAX_TESTED_KEYS):
        if len(kept) + len(slow) >= len(keys.inserted):
            break
        tries = key.bit_length() // _PERTURB_SHIFT + 3
        if key <= high and filled.issuperset(islice(_dict_slots(key, size), tries)):
            slow.append(key)
    return Keys(keys.inserted[: len(keys.inserted) - len(slow)] + slow, slow)
