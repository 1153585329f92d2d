"""Find a built-in checker that accepts an output which got WA.

This only adds advice to the message of the WA. It never changes a verdict.
"""

from collections.abc import Iterator
from itertools import chain, compress, tee
from operator import ne
from pathlib import Path

from judge.checkers.names import parse_checker
from judge.checkers.numbers import number_in
from judge.checkers.token_reader import read_blocks
from judge.checkers.tokens import check_tokens
from judge.model.checker import Tokens

# The tolerances that statements usually give, from the tightest to the loosest.
_TOLERANCES = ("1e-9", "1e-6", "1e-5", "1e-4", "1e-3", "1e-2")
# Floating-point arithmetic can cause an error of this size, however many digits are printed.
_ARITHMETIC_ERROR = 1e-6
# C++ prints 6 significant digits by default, so it prints 37.00002 as the integer 37. An integer
# with a larger error than this is more likely to come from an integer division.
_MAX_ERROR_OF_INTEGER = 1e-5
# Floats are not exact, so 0.4 - 0.3 is a little more than 0.1. Comparisons allow for that.
_SLACK = 1e-6


def checker_advice(answer: Path, output: Path, current: Tokens | None = None) -> str | None:
    """Return a sentence that names the strictest `--checker` which accepts the whole output.

    Return None unless the output differs from the answer only in spacing, in letter case or in the
    rounding of numbers. `current` is the token checker that gave the WA, if there is one. The
    suggested checker keeps allowing the letter case or the rounding that `current` allows, because
    other cases may need that.
    """
    for name, allowed in _candidates(answer, output, current or Tokens()):
        checker = parse_checker(name)
        assert isinstance(checker, Tokens)
        if check_tokens(answer, output, checker) is None:
            return f"if the statement allows {allowed}, use `--checker {name}`"
    return None


def _candidates(answer: Path, output: Path, current: Tokens) -> Iterator[tuple[str, str]]:
    """Yield the name of each checker that is worth trying, with what that checker allows."""
    pairs = _different_tokens(answer, output)
    first = next(pairs, None)
    if first is None:
        yield "tokens", "any spacing"
        return
    allowed = current.absolute
    if allowed and allowed == current.relative and allowed < 1 and not current.ignore_case:
        yield f"float-nocase={allowed:.15g}".replace("e-0", "e-"), "any letter case"
    if first[0].lower() == first[1].lower():
        yield "tokens-nocase", "any letter case"
    largest, ignores_case = 0.0, current.ignore_case
    for expected, actual in chain([first], pairs):
        if (error := _rounding_error(expected, actual)) is not None:
            largest = max(largest, error)
        elif expected.lower() == actual.lower():
            ignores_case = True
        else:
            return
    name, also = ("float-nocase", "any letter case and ") if ignores_case else ("float", "")
    for tolerance in _TOLERANCES:
        if largest <= float(tolerance) * (1 + _SLACK):
            yield f"{name}={tolerance}", f"{also}an error of {tolerance}"


def _different_tokens(answer: Path, output: Path) -> Iterator[tuple[bytes, bytes]]:
    """Return the pairs of an expected and an actual token that differ, until either file ends."""
    (expected, expected_again), (actual, actual_again) = (
        tee(chain.from_iterable(block.tokens for block in read_blocks(path, 0, Tokens())))
        for path in (answer, output)
    )
    return compress(zip(expected, actual, strict=False), map(ne, expected_again, actual_again))


def _rounding_error(expected: bytes, actual: bytes) -> float | None:
    """Return the absolute or the relative error of a token, whichever is smaller.

    Return None if rounding cannot explain the difference between the two tokens.
    """
    answer, output = number_in(expected), number_in(actual)
    if answer is None or output is None:
        return None
    difference = abs(answer - output)
    # A tolerance would also accept a wrong count, or 1000000008 for 1000000007. The last digits
    # of a huge integer are lost in a float, so a difference of 0 says nothing about them.
    if answer.is_integer() and output.is_integer():
        if _is_integer(expected) and (_is_integer(actual) or difference or answer + 1 == answer):
            return None
        if difference and b"e" not in (expected + actual).lower():
            return None
    error = difference / max(1, abs(answer))
    if error <= _ARITHMETIC_ERROR * (1 + _SLACK):
        return error
    if error > _MAX_ERROR_OF_INTEGER and (_is_integer(expected) or _is_integer(actual)):
        return None
    # Rounding a number, or cutting off its digits, changes it by less than 1 in its last digit.
    last_digit = max(_last_digit_value(expected), _last_digit_value(actual))
    return error if difference < last_digit * (1 - _SLACK) else None


def _is_integer(number: bytes) -> bool:
    return number.lstrip(b"+-").isdigit()


def _last_digit_value(number: bytes) -> float:
    """Return what a 1 in the number's last digit is worth: 0.01 for `3.14`, and 10 for `2.5e2`."""
    digits, _, exponent = number.lower().partition(b"e")
    places = len(digits.partition(b".")[2])
    return float(b"1e" + (exponent or b"0")) * 10.0**-places
