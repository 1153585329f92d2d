"""Runs inside a mutant, and ends it when a `while` loop returns to a state that it was in.

The judge copies this text into the mutant, so it imports nothing of the judge's, and keeps to what
older Pythons can run. `endless.py` chooses the names that make up the state.
"""

from __future__ import annotations

import builtins
import os
from collections import ChainMap, Counter, defaultdict, deque
from copy import deepcopy

PROOF = b"judge: this loop never ends\n"
_FIRST_LOOK = 64
_SCALARS = (int, bool, float, str, bytes, range, type(None))
_COLLECTIONS = (list, tuple, deque, bytearray, set, frozenset)
_MAPPINGS = (dict, Counter, defaultdict)
# They change nothing, and their results depend on their arguments alone.
_PURE = (
    *("abs", "all", "any", "bin", "bool", "chr", "divmod", "enumerate", "float", "int", "len"),
    *("list", "max", "min", "ord", "pow", "print", "range", "reversed", "round", "sorted", "str"),
    *("sum", "tuple", "zip"),
)


class LoopWatch:
    """Brent's cycle detection: hold each state against the one at the last power of two."""

    def __init__(self, steering: list[str], counters: list[str], others: list[str]) -> None:
        self._steering, self._counters, self._others = steering, counters, others
        self._turn, self._next_look = 0, _FIRST_LOOK
        self._earlier: list[object] | None = None

    def __call__(self, inner: dict[str, object], outer: dict[str, object]) -> bool:
        self._turn += 1
        if self._earlier is None and self._turn < self._next_look:
            return True
        scope = ChainMap(inner, outer, vars(builtins))
        state = [scope.get(name) for name in self._steering]
        # repr() tells 1 from 1.0, and one order of a dict from another.
        repeats = state == self._earlier and repr(state) == repr(self._earlier)
        if repeats and self._sees_all(scope):
            os.write(2, PROOF)
            os._exit(1)
        if self._turn == self._next_look:
            self._next_look *= 2
            self._earlier = deepcopy(state) if self._sees_all(scope) else None
        return True

    def _sees_all(self, scope: ChainMap[str, object]) -> bool:
        """A file, an iterator or a function of the program's own may hold state out of sight."""
        # `+=` on a list changes it under its other names too.
        return all(type(scope.get(name)) in _SCALARS for name in self._counters) and all(
            _is_plain(scope.get(name)) for name in self._steering + self._others
        )


def _is_plain(value: object) -> bool:
    if type(value) in _SCALARS:
        return True
    if isinstance(value, dict) and type(value) in _MAPPINGS:
        return _is_plain([getattr(value, "default_factory", None), *value, *value.values()])
    if isinstance(value, _COLLECTIONS) and type(value) in _COLLECTIONS:
        return all(map(_is_plain, value))
    return any(value is getattr(builtins, name) for name in _PURE)
