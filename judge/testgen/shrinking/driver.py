"""Run a Python generator, and record or replay the random choices that it makes with `random`.

    driver.py SCRIPT LOG GENERATOR SEED [ARG...]

A choice is stored as two numbers:

- Its "site" identifies the place in the generator's code that made the choice. The site is an odd
  number for a call of `random()`, and an even number otherwise.
- Its value is the result minus the simplest possible result. If `randint(5, 9)` gives 7, the value
  is 2.

SCRIPT is `-` to record a normal run. Otherwise it is a file that holds a seed, the maximum number
of choices, and then the choices to replay. That seed is used if the generator needs choices that
the file does not have. The choices that were really made are written to LOG. Both files hold
numbers in hexadecimal.

This file runs on the problem's interpreter, which may be an older Python. It imports nothing from
the judge.
"""

from __future__ import annotations

import os
import random
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_FRACTIONS = 2**53
_MAX_RECORDED = 500_000
_MAX_DEPTH = 40
_MAX_WRAPPER_LINES = 5
# The generator may need more choices at a site than the script has. If the script's seed is 0, it
# gets this many zeros, and then random values. Endless zeros would hang a generator that retries
# until its values are distinct.
_ZEROS_PER_SITE = 3
_ORIGINAL = {name: getattr(random.Random, name) for name in dir(random.Random)}
# Caches `_is_long` by the id of a code object, because hashing one is slow. The entry also holds
# the code object, so that its id cannot be reused.
_SEEN_CODE: dict[int, tuple[Any, bool]] = {}


class ChoiceRecorder:
    """Records the choices of a normal run."""

    def __init__(self) -> None:
        self.log: list[int] = []
        self.max_choices = _MAX_RECORDED
        # True while `random` computes one choice from other random numbers. Those are not recorded.
        self.inside = False
        # A function that takes the number of possible results and returns the simplest result. The
        # running method of `random` sets it. If it is None, the simplest result is 0.
        self.simplest: Callable[[int], int] | None = None

    def choose(self, count: int, real: Callable[[], int], fraction: bool = False) -> int:
        """Make and record one choice from 0 to `count` - 1. `real` returns a random one."""
        if self.inside:
            return real()
        if len(self.log) >= 2 * self.max_choices:
            # Too many choices: stop without writing the log, which tells the judge that the run
            # failed. Exit with 0, because any other status makes the judge run the generator again.
            os._exit(0)
        site = _site() * 2 + fraction
        origin = min(max(self.simplest(count), 0), count - 1) if self.simplest else 0
        self.inside = True
        try:
            result = self.decide(site, count, origin, real)
        finally:
            self.inside = False
        self.log += (site, result - origin)
        return result

    def decide(self, site: int, count: int, origin: int, real: Callable[[], int]) -> int:
        """Return the result of a choice. `origin` is the simplest result."""
        return real()


class ChoicePlayer(ChoiceRecorder):
    """Gives the generator recorded choices instead of random ones.

    Each call of `random` gets the next recorded choice from the same site (place in the code), and
    any choices before that one are dropped. So if `n` is lowered, the choices for the rest of its
    loop are dropped, and the code after the loop still gets the same choices as before.
    """

    def __init__(self, script: list[int]) -> None:
        super().__init__()
        self._fill_seed, self.max_choices = script[:2]
        self._filler = random.Random(self._fill_seed)
        self._filled: dict[int, int] = {}
        self._position = 0
        # For each site: the (position, value) of its unused choices, with the next one last.
        self._unused: dict[int, list[tuple[int, int]]] = {}
        for index in range(len(script) - 2, 0, -2):
            self._unused.setdefault(script[index], []).append((index, script[index + 1]))

    def decide(self, site: int, count: int, origin: int, real: Callable[[], int]) -> int:
        return min(max(origin + self._value(site, count, origin), 0), count - 1)

    def _value(self, site: int, count: int, origin: int) -> int:
        unused = self._unused.get(site)
        while unused:
            index, value = unused.pop()
            if index > self._position:
                self._position = index
                return value
        filled = self._filled[site] = self._filled.get(site, 0) + 1
        if not self._fill_seed and filled <= _ZEROS_PER_SITE:
            return 0
        # Even seeds prefer small numbers, which are short to print and are often equal.
        limit = count if site % 2 or self._fill_seed % 2 else filled + 3
        return self._filler.randint(max(-origin, -limit), min(count - 1 - origin, limit))


def _site() -> int:
    """Return a number for the place in the generator's code that is calling `random`.

    The number is a hash of the line numbers on the call stack, from the innermost call out to the
    first long function (see `_is_long`). So a short wrapper around `randint` gives a different
    number for each line that calls it. A long function, such as one that makes a whole tree, gives
    the same numbers whoever calls it. The choices of one call can then be replayed in another, for
    example to replace a tree with its subtree.
    """
    lines: dict[int, int] = {}
    frame: Any = sys._getframe(2)
    for _ in range(_MAX_DEPTH):
        if frame is None or frame.f_code is main.__code__:
            break
        code = frame.f_code
        key = id(code)
        lines.setdefault(key, frame.f_lineno or 0)
        if key not in _SEEN_CODE:
            _SEEN_CODE[key] = code, _is_long(code)
        if _SEEN_CODE[key][1]:
            break
        frame = frame.f_back
    return hash(tuple(lines.values())) % 2**31


def _is_long(code: Any) -> bool:
    """Return whether a function is part of the generator, and too long to be just a wrapper."""
    if code.co_name[0] == "<" or code.co_filename in (main.__code__.co_filename, random.__file__):
        return False
    return (
        hasattr(code, "co_lines") and len({row[2] for row in code.co_lines()}) > _MAX_WRAPPER_LINES
    )


def _methods(recorder: ChoiceRecorder) -> dict[str, Callable[..., Any]]:
    """Return replacements for methods of Random. All its other methods call one of these."""

    def _randbelow(self: Any, n: int) -> int:
        return recorder.choose(n, lambda: _ORIGINAL["_randbelow"](self, n))

    def getrandbits(self: Any, k: int) -> Any:
        if recorder.inside:
            return _ORIGINAL["getrandbits"](self, k)
        return recorder.choose(1 << k, lambda: _ORIGINAL["getrandbits"](self, k))

    def fraction(self: Any) -> float:
        whole = recorder.choose(
            _FRACTIONS, lambda: int(_ORIGINAL["random"](self) * _FRACTIONS), True
        )
        return whole / _FRACTIONS

    def with_simplest(simplest: Callable[[int], int], name: str, *arguments: Any) -> Any:
        before, recorder.simplest = recorder.simplest, simplest
        try:
            return _ORIGINAL[name](*arguments)
        finally:
            recorder.simplest = before

    def randrange(self: Any, start: Any, stop: Any = None, step: Any = 1) -> Any:
        zero = 0 if stop is None or not step else int(-start // step)
        return with_simplest(lambda _: zero, "randrange", self, start, stop, step)

    def randint(self: Any, a: Any, b: Any) -> Any:
        return self.randrange(a, b + 1)

    def shuffle(self: Any, x: Any) -> None:
        # The simplest shuffle swaps each item with itself, which leaves the items in order.
        with_simplest(lambda count: count - 1, "shuffle", self, x)

    def choices(
        self: Any, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1
    ) -> list[Any]:
        possible: Any = range(len(population))
        if weights is not None:
            weights = list(weights)
            possible = [i for i in possible if weights[i] > 0]
        elif cum_weights is not None:
            possible = [i for i in possible if cum_weights[i] > (cum_weights[i - 1] if i else 0)]

        def real() -> Any:
            indexes = range(len(population))
            return possible.index(
                _ORIGINAL["choices"](self, indexes, weights, cum_weights=cum_weights)[0]
            )

        return [population[possible[recorder.choose(len(possible), real)]] for _ in range(k)]

    named = (_randbelow, getrandbits, randrange, randint, shuffle, choices)
    methods: dict[str, Any] = {method.__name__: method for method in named}
    return {**methods, "random": fraction}


def main() -> None:
    script_path, log_path, generator = sys.argv[1:4]
    recorder = ChoiceRecorder()
    if script_path != "-":
        with open(script_path) as file:
            recorder = ChoicePlayer([int(token, 16) for token in file.read().split()])
    for name, method in _methods(recorder).items():
        setattr(random.Random, name, method)
        if hasattr(random, name):
            setattr(random, name, getattr(vars(random)["_inst"], name))

    del sys.argv[:3]
    sys.path[0] = os.path.dirname(os.path.realpath(generator))
    # Keep a reference to this module, so that its globals survive when it leaves sys.modules.
    _driver_module, module = sys.modules["__main__"], type(sys)("__main__")
    module.__file__ = generator
    sys.modules["__main__"] = module
    with open(generator, "rb") as source:
        code = compile(source.read(), generator, "exec", dont_inherit=True)
    try:
        exec(code, vars(module))
    finally:
        with open(log_path, "w") as file:
            file.write(" ".join(map("{:x}".format, recorder.log)))


if __name__ == "__main__":
    main()
