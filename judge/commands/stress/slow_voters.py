"""Limit the time that a search spends waiting for a brute force.

A spec gives inputs of every legal size, so a brute force cannot finish some of them. With its usual
extra time, a few such inputs would take the whole search.
"""

import math

from judge.model.verdict import Verdict
from judge.testgen.oracle import Vote

_MIN_LIMIT_S = 0.1
# Leave this many times the quickest run, which is about the time that the program needs to start.
_START_UP_FACTOR = 5


class SlowVoterLimit:
    """The time limit of the solutions that only give the answer. Any thread may use it.

    It starts at the problem's limit, and is halved each time that one of them runs out of time.
    """

    def __init__(self, time_s: float) -> None:
        self.time_s = time_s
        self._quickest_s: dict[str, float] = {}

    def record(self, vote: Vote) -> None:
        for result in vote.results:
            name = result.solution.name
            self._quickest_s[name] = min(self._quickest_s.get(name, math.inf), result.time_s)
        for result in vote.unfinished:
            if result.verdict is Verdict.TLE and result.solution.name in self._quickest_s:
                lowest_s = _START_UP_FACTOR * self._quickest_s[result.solution.name]
                self.time_s = min(self.time_s, max(self.time_s / 2, lowest_s, _MIN_LIMIT_S))
