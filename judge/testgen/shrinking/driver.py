"""Run a Python generator, and record or replay what it draws from `random`.

    driver.py SCRIPT LOG GENERATOR SEED [ARG...]

A draw is a site, which stands for the lines that asked for it, and a value: how far the result is
from the simplest one possible. Fractions have odd sites. SCRIPT is `-` for a true run. Otherwise it
holds a seed for the draws that it lacks, the most draws allowed, and the draws to replay. LOG gets
the draws that were made. Both files hold numbers in hexadecimal.

This runs on the problem's interpreter, which may be an older one, and imports nothing of the judge.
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
_DEEPEST = 40
_WRAPPER_LINES = 5
# Endless zeros would hang a generator that draws until it has distinct values.
_ZEROS_A_SITE = 3
_TRUE = {name: getattr(random.Random, name) for name in dir(random.Random)}
# Whether each function is long, by id, since hashing code is slow. Holding the code keeps its id.
_SEEN_CODE: dict[int, tuple[Any, bool]] = {}


class Tape:
    """Logs a true run."""

    def __init__(self) -> None:
        self.log: list[int] = []
        self.most = _MAX_RECORDED
        # Set while `random` works out a draw from draws of its own, which are not logged.
        self.inside = False
        # Which result the method under way holds to be the simplest, given how many there are.
        self.simplest: Callable[[int], int] | None = None

    def draw(self, count: int, truly: Callable[[], int], fraction: bool = False) -> int:
        """Return a number below `count`."""
        if self.inside:
            return truly()
        if len(self.log) >= 2 * self.most:
            # The missing log tells the judge. After another status it would try a second time.
            os._exit(0)
        site = _site() * 2 + fraction
        origin = min(max(self.simplest(count), 0), count - 1) if self.simplest else 0
        self.inside = True
        try:
            result = self.decide(site, count, origin, truly)
        finally:
            self.inside = False
        self.log += (site, result - origin)
        return result

    def decide(self, site: int, count: int, origin: int, truly: Callable[[], int]) -> int:
        return truly()


class Replay(Tape):
    """Answers with the script's next draw from the same site, passing over those before it.

    So when a count is lowered, what comes after its loop still gets the draws that it had.
    """

    def __init__(self, script: list[int]) -> None:
        super().__init__()
        self._fill_seed, self.most = script[:2]
        self._filler = random.Random(self._fill_seed)
        self._filled: dict[int, int] = {}
        self._position = 0
        self._waiting: dict[int, list[tuple[int, int]]] = {}
        for index in range(len(script) - 2, 0, -2):
            self._waiting.setdefault(script[index], []).append((index, script[index + 1]))

    def decide(self, site: int, count: int, origin: int, truly: Callable[[], int]) -> int:
        return min(max(origin + self._value(site, count, origin), 0), count - 1)

    def _value(self, site: int, count: int, origin: int) -> int:
        waiting = self._waiting.get(site)
        while waiting:
            index, value = waiting.pop()
            if index > self._position:
                self._position = index
                return value
        filled = self._filled[site] = self._filled.get(site, 0) + 1
        if not self._fill_seed and filled <= _ZEROS_A_SITE:
            return 0
        # Every other seed favours small numbers, which print short and often coincide.
        reach = count if site % 2 or self._fill_seed % 2 else filled + 3
        return self._filler.randint(max(-origin, -reach), min(count - 1 - origin, reach))


def _site() -> int:
    """Take in callers up to the first long function.

    A wrapper around randint is a new site wherever it is called. A function that makes a whole
    record is not, so that one record can take another's place, or a subtree its tree's.
    """
    lines: dict[int, int] = {}
    frame: Any = sys._getframe(2)
    for _ in range(_DEEPEST):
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
    if code.co_name[0] == "<" or code.co_filename in (main.__code__.co_filename, random.__file__):
        return False
    return hasattr(code, "co_lines") and len({row[2] for row in code.co_lines()}) > _WRAPPER_LINES


def _methods(tape: Tape) -> dict[str, Callable[..., Any]]:
    """All other methods of Random draw through these."""

    def _randbelow(self: Any, n: int) -> int:
        return tape.draw(n, lambda: _TRUE["_randbelow"](self, n))

    def getrandbits(self: Any, k: int) -> Any:
        if tape.inside:
            return _TRUE["getrandbits"](self, k)
        return tape.draw(1 << k, lambda: _TRUE["getrandbits"](self, k))

    def fraction(self: Any) -> float:
        whole = tape.draw(_FRACTIONS, lambda: int(_TRUE["random"](self) * _FRACTIONS), True)
        return whole / _FRACTIONS

    def towards(simplest: Callable[[int], int], name: str, *given: Any) -> Any:
        before, tape.simplest = tape.simplest, simplest
        try:
            return _TRUE[name](*given)
        finally:
            tape.simplest = before

    def randrange(self: Any, start: Any, stop: Any = None, step: Any = 1) -> Any:
        zero = 0 if stop is None or not step else int(-start // step)
        return towards(lambda _: zero, "randrange", self, start, stop, step)

    def randint(self: Any, a: Any, b: Any) -> Any:
        return self.randrange(a, b + 1)

    def shuffle(self: Any, x: Any) -> None:
        # Swapping each item with itself leaves them in order.
        towards(lambda count: count - 1, "shuffle", self, x)

    def choices(
        self: Any, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1
    ) -> list[Any]:
        possible: Any = range(len(population))
        if weights is not None:
            weights = list(weights)
            possible = [i for i in possible if weights[i] > 0]
        elif cum_weights is not None:
            possible = [i for i in possible if cum_weights[i] > (cum_weights[i - 1] if i else 0)]

        def truly() -> Any:
            indexes = range(len(population))
            return possible.index(
                _TRUE["choices"](self, indexes, weights, cum_weights=cum_weights)[0]
            )

        return [population[possible[tape.draw(len(possible), truly)]] for _ in range(k)]

    named = (_randbelow, getrandbits, randrange, randint, shuffle, choices)
    methods: dict[str, Any] = {method.__name__: method for method in named}
    return {**methods, "random": fraction}


def main() -> None:
    script_path, log_path, generator = sys.argv[1:4]
    tape = Tape()
    if script_path != "-":
        with open(script_path) as file:
            tape = Replay([int(word, 16) for word in file.read().split()])
    for name, method in _methods(tape).items():
        setattr(random.Random, name, method)
        if hasattr(random, name):
            setattr(random, name, getattr(vars(random)["_inst"], name))

    del sys.argv[:3]
    sys.path[0] = os.path.dirname(os.path.realpath(generator))
    # Named here, so that this module's globals outlive their place in sys.modules.
    _own, module = sys.modules["__main__"], type(sys)("__main__")
    module.__file__ = generator
    sys.modules["__main__"] = module
    with open(generator, "rb") as source:
        code = compile(source.read(), generator, "exec", dont_inherit=True)
    try:
        exec(code, vars(module))
    finally:
        with open(log_path, "w") as file:
            file.write(" ".join(map("{:x}".format, tape.log)))


if __name__ == "__main__":
    main()
