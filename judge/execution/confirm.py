"""Try a forked run first, and confirm a failure in a fresh process.

A forked run is quick, but it starts in a slightly different state from a fresh process. So its
success is accepted, and its failure is only a reason to run the program again.
"""

from collections.abc import Callable
from typing import TypeVar

Outcome = TypeVar("Outcome")


def run_and_confirm(
    run: Callable[[bool], Outcome], is_suspect: Callable[[Outcome], object], *, forked: bool = True
) -> tuple[Outcome, Outcome]:
    """Call `run(forked)`. If that was a forked run with a suspect outcome, call `run(False)` too.

    Return the first outcome and the final outcome. They are the same if there was only one run.
    """
    first = run(forked)
    return first, run(False) if forked and is_suspect(first) else first
