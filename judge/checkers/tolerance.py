"""Find float tolerances that are so large that they must be a mistake, such as 1e6 for 1e-6."""

import math
from typing import NamedTuple

from judge.checkers.flags import with_flags
from judge.model.checker import Tokens
from judge.model.problem import Problem

# A number of decimal places is no larger than this.
_MAX_PLACES = 18


class LargeTolerance(NamedTuple):
    # judge.yaml, or the first of a package's cases that has this tolerance.
    file: str
    tolerance: float
    # A relative one accepts 0 for every number. An absolute one is sometimes meant.
    is_relative: bool

    @property
    def message(self) -> str:
        """Say what is wrong and how to fix it, in words that follow the file's name."""
        tolerance = self.tolerance
        effect = "0 passes for every number" if self.is_relative else "numbers may be that far off"
        places = tolerance if tolerance <= _MAX_PLACES else math.log10(tolerance)
        places = round(places) if 1 < places <= _MAX_PLACES else 6
        verb = "has" if self.file == "judge.yaml" else "is checked with"
        return (
            f"{verb} a float tolerance of {tolerance:.15g}, so {effect}; "
            f"for {places} decimal places, write 1e-{places}"
        )


def large_tolerances(problem: Problem) -> list[LargeTolerance]:
    """Return each different tolerance of 1 or more that the problem's outputs are checked with."""
    checker = problem.checker
    if not isinstance(checker, Tokens):
        return []
    files: dict[tuple[str, ...], str] = {(): "judge.yaml"}
    for case in problem.cases:
        files.setdefault(case.checker_arguments, case.input_label)
    found: dict[tuple[float, bool], LargeTolerance] = {}
    for flags, file in files.items():
        rules = with_flags(checker, flags)
        for tolerance, is_relative in ((rules.relative, True), (rules.absolute, False)):
            if tolerance is not None and tolerance >= 1:
                large = LargeTolerance(file, tolerance, is_relative)
                found.setdefault((tolerance, is_relative), large)
                break
    return list(found.values())
