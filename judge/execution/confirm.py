"""Try a forked run first, and confirm a failure in a fresh process.

A forked run starts a Python program by forking a Python process that is already running. That is
quick, but the program starts in a slightly different state from a fresh process. So a success is
accepted, but after a failure the program is run again in a fresh process.
"""

from collections.abc import Callable
from typing import TypeVar

Outcome = TypeVar("Outcome")


def run_and_confirm(
    run: Callable[[bool], Outcome], is_suspect: Callable[[Outcome], object], *, forked: bool = True
) -> tuple[Outcome, Outcome]:
    """Call `run(forked)`, and repeat a forked run in a fresh process if it seems to have failed.

    `is_suspect(outcome)` decides that, and the second call is `run(False)`. Return the first
    outcome and the final outcome. They are the same if there was only one run.
    """
    first = run(forked)
    return first, run(False) if forked and is_suspect(first) else first
