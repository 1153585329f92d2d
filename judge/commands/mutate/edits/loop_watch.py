"""End a mutant when one of its `while` loops returns to an earlier state.

The judge copies this file's text into the mutant. So it must import nothing from the judge, and it
must work on older versions of Python. `endless_loops.py` chooses the variables of the state.
"""

from __future__ import annotations

import builtins
import os
from collections import ChainMap, Counter, defaultdict, deque
from copy import deepcopy

ENDLESS_LOOP_MESSAGE = b"judge: this loop never ends\n"
_FIRST_SAVE = 64
_SCALARS = (int, bool, float, str, bytes, range, type(None))
_COLLECTIONS = (list, tuple, deque, bytearray, set, frozenset)
_MAPPINGS = (dict, Counter, defaultdict)
# These built-in functions change no variable, and their results depend only on their arguments.
_PURE_BUILTINS = (
    *("abs", "all", "any", "bin", "bool", "chr", "divmod", "enumerate", "float", "int", "len"),
    *("list", "max", "min", "ord", "pow", "print", "range", "reversed", "round", "sorted", "str"),
    *("sum", "tuple", "zip"),
)


class LoopWatch:
    """Detects a repeated state of one loop. The loop calls it at the start of each iteration.

    This is Brent's cycle detection: each state is compared with the state that was saved when the
    number of iterations was last a power of two.
    """

    def __init__(self, controlling: list[str], counters: list[str], others: list[str]) -> None:
        self._controlling, self._counters, self._others = controlling, counters, others
        self._iteration, self._next_save = 0, _FIRST_SAVE
        self._earlier: list[object] | None = None

    def __call__(self, local_names: dict[str, object], global_names: dict[str, object]) -> bool:
        self._iteration += 1
        if self._earlier is None and self._iteration < self._next_save:
            return True
        scope = ChainMap(local_names, global_names, vars(builtins))
        state = [scope.get(name) for name in self._controlling]
        # Unlike `==`, repr() distinguishes 1 from 1.0, and dicts with different orders of keys.
        repeats = state == self._earlier and repr(state) == repr(self._earlier)
        if repeats and self._is_state_visible(scope):
            os.write(2, ENDLESS_LOOP_MESSAGE)
            os._exit(1)
        if self._iteration == self._next_save:
            self._next_save *= 2
            self._earlier = deepcopy(state) if self._is_state_visible(scope) else None
        return True

    def _is_state_visible(self, scope: ChainMap[str, object]) -> bool:
        """Return whether the values of the variables show the whole state of the loop.

        Some values do not. For example, a file or an iterator looks the same after the loop reads
        from it, and a function that the program defines may change other variables.
        """
        # A counter is a variable that is changed with an operator such as `+=`. It must not be a
        # list, because other variables may refer to the same list and would change too.
        return all(type(scope.get(name)) in _SCALARS for name in self._counters) and all(
            _is_plain(scope.get(name)) for name in self._controlling + self._others
        )


def _is_plain(value: object) -> bool:
    """Return whether `value` is plain data, such as a list of numbers, or in `_PURE_BUILTINS`."""
    if type(value) in _SCALARS:
        return True
    if isinstance(value, dict) and type(value) in _MAPPINGS:
        return _is_plain([getattr(value, "default_factory", None), *value, *value.values()])
    if isinstance(value, _COLLECTIONS) and type(value) in _COLLECTIONS:
        return all(map(_is_plain, value))
    return any(value is getattr(builtins, name) for name in _PURE_BUILTINS)
