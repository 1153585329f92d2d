"""Guess a spec from some inputs. docs/internals/guessing.md explains the method.

layout.py and rows.py find which numbers count which lines and arrays. describe.py then writes the
spec, with the bounds and rules that numbers.py, strings.py and relations.py find.
"""

from collections.abc import Sequence
from typing import NamedTuple

from judge import log
from judge.model.errors import JudgeError
from judge.specs.guess.describe import describe, find_roles
from judge.specs.guess.evidence import Purpose
from judge.specs.guess.layout import Layout, find_layout
from judge.specs.guess.rows import Row
from judge.specs.model import Spec
from judge.specs.parse import parse_spec
from judge.specs.random_shape import input_for_seed
from judge.specs.read import TOKEN, mismatch

NAME = "the guessed spec"

# The inputs are read from the smallest up, until one of these limits is reached.
_MAX_INPUTS, _MAX_BYTES = 200, 5 * 10**5
# The first of them is read even if it is over `_MAX_BYTES`, unless it is over this.
_MAX_BYTES_OF_ONE = 2 * 10**7


class Guess(NamedTuple):
    """The specs that some inputs suggest."""

    # It has every rule that the inputs never break, and no value below their smallest.
    spec: Spec
    # A wider spec: it also has smaller values and sizes, allows one-digit values up to 10, and
    # lacks the rules that the inputs may well obey by chance. None if it is the same.
    wider: Spec | None


def guess_spec(inputs: Sequence[bytes], *, from_generator: bool = False) -> Guess | None:
    """Return the spec that these inputs suggest, or None if no spec fits them.

    With `from_generator`, the inputs are a generator's outputs, and the spec is for shrinking one.
    It then allows smaller sizes, even if all the outputs have one size.

    Of many or large inputs, only the smallest are read, and the spec may reject the others. With
    `from_generator`, the first input is always read, so it should be the one to shrink.
    """
    first = inputs[:1] if from_generator else ()
    chosen = _choose([*first, *sorted(inputs, key=len)])
    layout = find_layout([_rows(each) for each in chosen]) if chosen else None
    if layout is None:
        return None
    return _guess(layout, Purpose.SHRINKING if from_generator else Purpose.LIKE_SAMPLES, chosen)


def _choose(inputs: Sequence[bytes]) -> list[bytes]:
    """Return as many of the first inputs as the limits allow, without repeated or empty ones."""
    chosen: list[bytes] = []
    total = 0
    for text in inputs:
        if text in chosen or text.isspace() or not text:
            continue
        total += len(text)
        if total > (_MAX_BYTES if chosen else _MAX_BYTES_OF_ONE) or len(chosen) == _MAX_INPUTS:
            break
        chosen.append(text)
    return chosen


def _rows(text: bytes) -> list[Row]:
    lines = text.decode(errors="replace").rstrip(" \t\n").split("\n")
    return list(map(TOKEN.findall, lines))


def _guess(layout: Layout, purpose: Purpose, inputs: Sequence[bytes]) -> Guess | None:
    roles = find_roles(layout, purpose)
    # Random values may never obey a `where`. The spec is then written without those.
    for conditions in (True, False):
        text = describe(layout, purpose, roles, conditions=conditions)
        if spec := _usable(text, inputs, generates=purpose is not Purpose.SHRINKING):
            break
    else:
        return None
    if purpose is Purpose.SHRINKING:
        return Guess(spec, None)
    wider = describe(layout, Purpose.WIDER, roles, conditions=conditions)
    return Guess(spec, None if wider == text else _usable(wider, (), generates=True))


def _usable(text: str, inputs: Sequence[bytes], *, generates: bool) -> Spec | None:
    """Return the spec if it accepts the inputs. With `generates`, it must also give new ones."""
    try:
        spec = parse_spec(text, NAME)
        reason = next(filter(None, (mismatch(spec, each) for each in inputs)), None)
        # A `where` that is hard to obey can work for one seed and fail for the next.
        seeds = range(1, 13 if "where" in text else 3)
        for seed in seeds if generates and not reason else ():
            input_for_seed(spec, seed)
    except JudgeError as error:
        reason = str(error)
    if reason:
        log.debug(f"dropped a guessed spec, because {reason}:\n{text}")
    return None if reason else spec
