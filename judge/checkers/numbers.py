"""Hold tokens against each other as numbers, within a tolerance."""

from decimal import Context, Decimal
from itertools import compress, count, repeat
from math import isfinite
from operator import gt, mul, ne, sub

from judge.model.checker import Tokens

# Of these bytes, float() takes just decimal and scientific notation: no nan, inf or 1_0.
_NUMBER_BYTES = b"0123456789+-.eE"
_EXACT = Context(prec=100)
# From here up, different whole numbers read as the same float.
_BLURRED_FROM = 2.0**53
# A relative tolerance from here up is wider than that blur.
_WIDER_THAN_BLUR = 1e-15


def first_outside(expected: list[bytes], actual: list[bytes], rules: Tokens) -> int | None:
    """Return the index of the first token that is neither the same nor near enough."""
    suspects = list(compress(count(), map(ne, expected, actual)))
    wanted, got = expected, actual
    if len(suspects) < len(expected):
        wanted, got = [expected[i] for i in suspects], [actual[i] for i in suspects]
    # Clearing a whole block in C is several times quicker than a token at a time.
    answers, outputs = _numbers(wanted), _numbers(got)
    if answers and outputs and not _is_blurred(answers, rules):
        errors = list(map(abs, map(sub, answers, outputs)))
        if max(errors) <= (rules.absolute or 0):
            return None
        over_absolute = map(gt, errors, repeat(rules.absolute or 0))
        over_relative = map(gt, errors, map(mul, map(abs, answers), repeat(rules.relative or 0)))
        suspects = list(compress(suspects, map(mul, over_absolute, over_relative)))
    return next((i for i in suspects if not _is_near(expected[i], actual[i], rules)), None)


def why_outside(expected: bytes, actual: bytes, rules: Tokens) -> str | None:
    """Say why a token will not do for a number; None where no number is expected."""
    answer, output = _number(expected), _number(actual)
    if answer is None:
        return None
    if output is None:
        return "which is not a finite decimal number"
    error = abs(answer - output)
    if _is_blurred([answer], rules) and _is_blurred([output], rules):
        error = float(_exact_error(expected, actual))
    relative = f" ({error / abs(answer):.3g} relative)" if answer and rules.relative else ""
    if rules.absolute == rules.relative:
        allowed = f"{rules.absolute:g}"
    else:
        kinds = {"absolute": rules.absolute, "relative": rules.relative}
        allowed = " or ".join(f"{t:g} {kind}" for kind, t in kinds.items() if t is not None)
    return f"which is off by {error:.3g}{relative}; the tolerance is {allowed}"


def _is_near(expected: bytes, actual: bytes, rules: Tokens) -> bool:
    answer, output = _number(expected), _number(actual)
    if answer is None or output is None:
        return False
    absolute, relative = rules.absolute or 0, rules.relative or 0
    near = abs(answer - output) <= max(absolute, relative * abs(answer))
    if near and not _is_blurred([answer], rules):
        return True
    # In binary, 0.4 - 0.3 is over 0.1: an error of just the tolerance is settled in decimal.
    try:
        error = _exact_error(expected, actual)
        share = _EXACT.multiply(Decimal(expected.decode()).copy_abs(), Decimal(str(relative)))
    except ArithmeticError:
        return False
    return error <= max(Decimal(str(absolute)), share)


def _is_blurred(numbers: list[float], rules: Tokens) -> bool:
    return (rules.relative or 0) < _WIDER_THAN_BLUR and max(map(abs, numbers)) >= _BLURRED_FROM


def _exact_error(expected: bytes, actual: bytes) -> Decimal:
    return _EXACT.subtract(Decimal(expected.decode()), Decimal(actual.decode())).copy_abs()


def _number(token: bytes) -> float | None:
    if token.translate(None, _NUMBER_BYTES):
        return None
    try:
        number = float(token)
    except ValueError:
        return None
    return number if isfinite(number) else None


def _numbers(tokens: list[bytes]) -> list[float] | None:
    if b"".join(tokens).translate(None, _NUMBER_BYTES):
        return None
    try:
        numbers = list(map(float, tokens))
    except ValueError:
        return None
    return numbers if isfinite(sum(numbers)) else None
