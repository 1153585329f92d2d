"""Patterns of numbers that slow solutions down, each under its name in words."""

import math
from collections.abc import Callable
from functools import cache
from itertools import permutations
from random import Random

from judge.commands.slowest.shapes import collisions
from judge.specs import patterns
from judge.specs.patterns import repeated, uniform

Sequence = Callable[[Random, int, int, int], list[int]]

_PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53)
# Searching for a prime or for many divisors would take too long above this.
_MAX_SEARCHED = 2**64


def _is_prime(number: int) -> bool:
    """Run the Miller-Rabin test. With these bases, it is exact up to `_MAX_SEARCHED`."""
    if number < 2 or any(number % each == 0 for each in _PRIMES):
        return number in _PRIMES
    twos = ((number - 1) & (1 - number)).bit_length() - 1
    odd = (number - 1) >> twos
    return all(
        pow(base, odd, number) == 1
        or any(pow(base, odd << step, number) == number - 1 for step in range(twos))
        for base in _PRIMES
    )


@cache
def largest_prime(high: int) -> int:
    """Return the largest prime up to `high`, or `high` if there is none."""
    return next(filter(_is_prime, range(min(high, _MAX_SEARCHED), 1, -1)), high)


@cache
def with_most_divisors(high: int) -> int:
    """Return a number up to `high` that has as many divisors as possible."""
    high = min(high, _MAX_SEARCHED)

    # In the best number, a larger prime never has a larger exponent.
    def best(number: int, divisors: int, index: int, max_exponent: int) -> tuple[int, int]:
        found = divisors, number
        for exponent in range(1, max_exponent + 1 if index < len(_PRIMES) else 0):
            if (number := number * _PRIMES[index]) > high:
                break
            found = max(found, best(number, divisors * (exponent + 1), index + 1, exponent))
        return found

    return best(1, 1, 0, high.bit_length())[1]


def _power_of_two(high: int) -> int:
    return 1 << max(0, high.bit_length() - 1)


# The arguments are the two bounds. A result outside them is replaced by the nearest bound.
SINGLE_VALUES: dict[str, Callable[[int, int], int]] = {
    "the largest": lambda low, high: high,
    "the middle of its range": lambda low, high: (low + high) // 2,
    "the smallest": lambda low, high: low,
    "the second smallest": lambda low, high: low + 1,
    "about the square root of the largest": lambda low, high: math.isqrt(abs(high)),
    "the largest prime": lambda low, high: largest_prime(high),
    "the number with most divisors": lambda low, high: with_most_divisors(high),
    "the largest power of two": lambda low, high: _power_of_two(high),
    "one less than a power of two": lambda low, high: _power_of_two(high + 1) - 1,
}


def _all(value_name: str) -> Sequence:
    value = SINGLE_VALUES[value_name]
    return lambda random, count, low, high: [min(high, max(low, value(low, high)))] * count


def _zigzag(random: Random, count: int, low: int, high: int) -> list[int]:
    values = patterns.SEQUENCES["sorted"](random, count, low, high)
    return [values[-1 - index // 2 if index % 2 else index // 2] for index in range(count)]


def _sorted_runs(random: Random, count: int, low: int, high: int) -> list[int]:
    return repeated(patterns.SEQUENCES["sorted"](random, math.isqrt(count), low, high), count)


def _growing_gaps(random: Random, count: int, low: int, high: int) -> list[int]:
    return [low + (high - low) * index**2 // count**2 for index in range(1, count + 1)]


def _rotated(random: Random, count: int, low: int, high: int) -> list[int]:
    """Return sorted values with the first moved to the end. As a permutation, this is one cycle."""
    values = patterns.SEQUENCES["sorted"](random, count, low, high)
    return values[1:] + values[:1]


def _powers_of_two(random: Random, count: int, low: int, high: int) -> list[int]:
    powers = [2**bit for bit in range(high.bit_length()) if low <= 2**bit <= high]
    return repeated(powers or [high], count)


def _bucket_multiples(random: Random, count: int, low: int, high: int) -> list[int]:
    """Return numbers whose prefix sums all share a bucket of an unordered_map that holds them."""
    sizes = (each for each in reversed(collisions.BUCKET_COUNTS) if each <= min(count, high))
    multiples = [each for each in collisions.multiples(next(sizes, 1), low, high)[:count] if each]
    return repeated(multiples or [high], count)


def _near_zero(random: Random, count: int, low: int, high: int) -> list[int]:
    middle = min(high, max(low, 0))
    return uniform(random, count, max(low, middle - 1), min(high, middle + 1))


SEQUENCES: dict[str, Sequence] = patterns.SEQUENCES | {
    "smallest and largest in turn, moving inwards": _zigzag,
    "many short sorted runs": _sorted_runs,
    "sorted, with growing gaps": _growing_gaps,
    "sorted, with the first moved to the end": _rotated,
    "all the largest prime": _all("the largest prime"),
    "all the number with most divisors": _all("the number with most divisors"),
    "all in the middle of their range": _all("the middle of its range"),
    "powers of two": _powers_of_two,
    "near zero": _near_zero,
    "values whose prefix sums collide in unordered_map": _bucket_multiples,
}

# The last argument says whether the keys must be distinct.
COLLISIONS: dict[str, Callable[[int, int, int, bool], collisions.Keys]] = {
    "keys that collide in unordered_map": collisions.unordered_map_keys,
    "keys that collide in a Python dict": collisions.dict_keys,
    "keys that collide in a Python set": collisions.set_keys,
}


def _in_runs(*kinds: int) -> Callable[[Random, int], list[int]]:
    return lambda random, count: [kinds[index * len(kinds) // count] for index in range(count)]


def _in_turn(*kinds: int) -> Callable[[Random, int], list[int]]:
    return lambda random, count: repeated(list(kinds), count)


def _run_then_turns(first: int, *kinds: int) -> Callable[[Random, int], list[int]]:
    return lambda random, count: [first] * (count // 2) + repeated(list(kinds), count - count // 2)


@cache
def query_orders(*names: str) -> dict[str, Callable[[Random, int], list[int]]]:
    """Return the orders in which some kinds of query can come.

    A function takes the number of queries, and returns an index into `names` for each. One of the
    orders has all updates before all questions, whichever kind is the update.
    """
    kinds = range(len(names))
    orders = {"all " + ", then all ".join(names): _in_runs(*kinds)}
    orders[" and ".join(names) + " in turn"] = _in_turn(*kinds)
    orders["all " + ", then all ".join(reversed(names))] = _in_runs(*reversed(kinds))
    orders |= {f"only {name}": _in_runs(kind) for kind, name in enumerate(names)}
    for one, other in permutations(kinds, 2):
        first, second = names[one], names[other]
        orders[f"all {first}, then all {second}"] = _in_runs(one, other)
        if one < other:
            orders[f"{first} and {second} in turn"] = _in_turn(one, other)
    for kind, name in enumerate(names):
        orders[f"many {name}, then every kind in turn"] = _run_then_turns(kind, *kinds)
    return orders
