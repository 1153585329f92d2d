"""Collect the inputs, answers and outputs that the HTML page shows.

Only the start of each file is read. The outputs that wait on disk until then are limited in size.
"""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from judge import log
from judge.model.evidence import Evidence, FileStart, Pictures
from judge.model.problem import Problem
from judge.model.quantities import MB
from judge.model.result import Result
from judge.model.verdict import Verdict

Key = TypeVar("Key")

# The page shows `_LONG_BYTES` of each of the first `_LONG_FILES` files. For the other files,
# `_SHARED_BYTES` is divided by the number of files, but each gets at least `_SHORT_BYTES`.
_LONG_FILES, _LONG_BYTES, _SHARED_BYTES, _SHORT_BYTES = 20, 3000, 300_000, 200
# "first wrong" is the quota for the first wrong output of each solution.
_QUOTA_BYTES = {"first wrong": 256 * MB, "wrong": 128 * MB, "accepted": 16 * MB}
# Each file counts as at least this size, which also limits the number of files.
_MIN_FILE_BYTES = 2**15


class OutputQuota:
    """Limits the total size of the outputs kept for the page, so that --html cannot fill the disk.

    `add` deletes a run's output if it does not fit.
    """

    def __init__(self) -> None:
        self._used: Counter[str] = Counter()
        self._failed_solutions: set[str] = set()

    def add(self, result: Result) -> None:
        if not (result.output and result.execution):
            return
        quota = "accepted"
        if result.verdict is not Verdict.AC:
            quota = "wrong" if result.solution.name in self._failed_solutions else "first wrong"
            self._failed_solutions.add(result.solution.name)
        size = max(_MIN_FILE_BYTES, result.execution.output_bytes)
        if self._used[quota] + size > _QUOTA_BYTES[quota]:
            result.output.unlink(missing_ok=True)
        else:
            self._used[quota] += size


def most_useful_first(results: Iterable[Result]) -> list[Result]:
    """Sort the results so that the most useful ones for the page come first.

    Every solution's first WA, first TLE and so on come first. Then come the second ones, then the
    third ones, and so on. Accepted runs come last.
    """
    seen: Counter[tuple[str, Verdict]] = Counter()

    def rank(result: Result) -> tuple[bool, int, bool]:
        kind = result.solution.name, result.verdict
        seen[kind] += 1
        return result.verdict is Verdict.AC, seen[kind], not result.solution.expectation.must_pass

    return sorted(results, key=rank)


def gather_evidence(problem: Problem, results: Sequence[Result], pictures: Pictures) -> Evidence:
    """Read the start of each input, answer and kept output.

    `results` must be in the order of `most_useful_first`.
    """
    failures = [result for result in results if result.verdict is not Verdict.AC]
    cases = {case.name: case for case in (*(each.case for each in failures), *problem.cases)}
    outputs = {(each.solution.name, each.case.name): each.output for each in results if each.output}
    return Evidence(
        _read_starts({name: case.input for name, case in cases.items()}),
        _read_starts({name: case.answer for name, case in cases.items()}),
        _read_starts(outputs),
        pictures,
        tuple((result.solution.name, result.case.name) for result in failures),
    )


def _read_starts(paths: dict[Key, Path]) -> dict[Key, FileStart]:
    """Read the first bytes of each file. Skip unreadable files.

    The files that come first in `paths` are the most useful, so more bytes are read from them.
    """
    starts: dict[Key, FileStart] = {}
    share = min(_LONG_BYTES, max(_SHORT_BYTES, _SHARED_BYTES // max(1, len(paths))))
    for key, path in paths.items():
        with log.ignoring(f"cannot read {path} for the page", OSError), path.open("rb") as file:
            start = file.read(_LONG_BYTES if len(starts) < _LONG_FILES else share)
            starts[key] = FileStart(start, os.fstat(file.fileno()).st_size)
    return starts
