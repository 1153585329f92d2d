"""Compare tokens as numbers, within a tolerance."""

from decimal import Context, Decimal
from itertools import compress, count, repeat
from math import isfinite
from operator import gt, mul, ne, sub

from judge.model.checker import Tokens

# With only these bytes, float() accepts just decimal and scientific notation: no nan, inf or 1_0.
_NUMBER_BYTES = b"0123456789+-.eE"
_EXACT = Context(prec=100)
# From this size on, different integers can become the same float.
_MIN_IMPRECISE = 2.0**53
# A relative tolerance of at least this much is larger than the rounding error of a float.
_FLOAT_PRECISION = 1e-15


def first_outside_tolerance(
    expected: list[bytes], actual: list[bytes], checker: Tokens
) -> int | None:
    """Return the index of the first token that is neither equal nor within the tolerance."""
    candidates = list(compress(count(), map(ne, expected, actual)))
    wanted, got = expected, actual
    if len(candidates) < len(expected):
        wanted, got = [expected[i] for i in candidates], [actual[i] for i in candidates]
    # Rule out most tokens with map(), which loops in C. That is several times faster than checking
    # one token at a time.
    answers, outputs = _numbers(wanted), _numbers(got)
    if answers and outputs and not _is_imprecise(answers, checker):
        errors = list(map(abs, map(sub, answers, outputs)))
        if max(errors) <= (checker.absolute or 0):
            return None
        over_absolute = map(gt, errors, repeat(checker.absolute or 0))
        over_relative = map(gt, errors, map(mul, map(abs, answers), repeat(checker.relative or 0)))
        candidates = list(compress(candidates, map(mul, over_absolute, over_relative)))
    return next(
        (i for i in candidates if not _is_within_tolerance(expected[i], actual[i], checker)), None
    )


def explain_mismatch(expected: bytes, actual: bytes, checker: Tokens) -> str | None:
    """Explain why a token does not match the expected number.

    Return None if the expected token is not a number.
    """
    answer, output = number_in(expected), number_in(actual)
    if answer is None:
        return None
    if output is None:
        return "which is not a finite decimal number"
    error = abs(answer - output)
    if _is_imprecise([answer], checker) and _is_imprecise([output], checker):
        error = float(_exact_error(expected, actual))
    relative = f" ({error / abs(answer):.3g} relative)" if answer and checker.relative else ""
    if checker.absolute == checker.relative:
        allowed = f"{checker.absolute:g}"
    else:
        kinds = {"absolute": checker.absolute, "relative": checker.relative}
        allowed = " or ".join(f"{t:g} {kind}" for kind, t in kinds.items() if t is not None)
    return f"which is off by {error:.3g}{relative}; the tolerance is {allowed}"


def _is_within_tolerance(expected: bytes, actual: bytes, checker: Tokens) -> bool:
    answer, output = number_in(expected), number_in(actual)
    if answer is None or output is None:
        return False
    absolute, relative = checker.absolute or 0, checker.relative or 0
    near = abs(answer - output) <= max(absolute, relative * abs(answer))
    if near and not _is_imprecise([answer], checker):
        return True
    # With floats, 0.4 - 0.3 is more than 0.1. Decimal arithmetic gives the right verdict if the
    # error equals the tolerance, or if the numbers are too large for floats.
    try:
        error = _exact_error(expected, actual)
        relative_limit = _EXACT.multiply(
            Decimal(expected.decode()).copy_abs(), Decimal(str(relative))
        )
    except ArithmeticError:
        return False
    return error <= max(Decimal(str(absolute)), relative_limit)


def _is_imprecise(numbers: list[float], checker: Tokens) -> bool:
    """Return whether the numbers are too large to compare as floats with this tolerance.

    For example, 2**53 and 2**53 + 1 become the same float.
    """
    return (checker.relative or 0) < _FLOAT_PRECISION and max(map(abs, numbers)) >= _MIN_IMPRECISE


def _exact_error(expected: bytes, actual: bytes) -> Decimal:
    return _EXACT.subtract(Decimal(expected.decode()), Decimal(actual.decode())).copy_abs()


def number_in(token: bytes) -> float | None:
    """Return the value of a token, or None if it is not a finite decimal number."""
    if token.translate(None, _NUMBER_BYTES):
        return None
    try:
        number = float(token)
    except ValueError:
        return None
    return number if isfinite(number) else None


def _numbers(tokens: list[bytes]) -> list[float] | None:
    """Return the values of all the tokens.

    Return None if a token is not a finite decimal number, or if the sum of the values overflows.
    """
    if b"".join(tokens).translate(None, _NUMBER_BYTES):
        return None
    try:
        numbers = list(map(float, tokens))
    except ValueError:
        return None
    return numbers if isfinite(sum(numbers)) else None
