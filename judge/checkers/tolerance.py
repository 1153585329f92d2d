"""Find float tolerances that are so large that they must be a mistake, such as 1e6 for 1e-6."""

import math
from typing import NamedTuple

from judge.checkers.flags import with_flags
from judge.model.checker import Tokens
from judge.model.problem import Problem

# A large tolerance up to this value was probably meant as decimal places: 6 instead of 1e-6.
_MAX_PLACES = 18


class LargeTolerance(NamedTuple):
    """A float tolerance of 1 or more, and where it is set."""

    # judge.yaml, or the input file of the first case whose checker arguments set this tolerance.
    file: str
    tolerance: float
    # A relative tolerance of 1 or more accepts 0 in place of any number. An absolute tolerance of
    # that size is sometimes intended.
    is_relative: bool

    @property
    def message(self) -> str:
        """What is wrong and how to fix it. The text is meant to follow the file's name."""
        tolerance = self.tolerance
        effect = (
            "the output 0 is accepted for any number"
            if self.is_relative
            else "numbers may be that far off"
        )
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
        case_checker = with_flags(checker, flags)
        for tolerance, is_relative in (
            (case_checker.relative, True),
            (case_checker.absolute, False),
        ):
            if tolerance is not None and tolerance >= 1:
                large = LargeTolerance(file, tolerance, is_relative)
                found.setdefault((tolerance, is_relative), large)
                break
    return list(found.values())
