"""Keep a bounded part of the outputs, and read the openings of the files that a page shows."""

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

# The most telling files get a long opening. The others share a fixed number of bytes.
_LONG_OPENINGS, _LONG_BYTES, _SHARED_BYTES, _SHORT_BYTES = 20, 3000, 300_000, 200
_QUOTA_BYTES = {"first wrong": 256 * MB, "wrong": 128 * MB, "accepted": 16 * MB}
# Charging each file at least this bounds their number too.
_LEAST_BYTES = 2**15


class OutputQuota:
    """Deletes kept outputs past a bound, so that asking for a page cannot fill the disk."""

    def __init__(self) -> None:
        self._used: Counter[str] = Counter()
        self._wrong_before: set[str] = set()

    def add(self, result: Result) -> None:
        if not (result.output and result.execution):
            return
        shelf = "accepted"
        if result.verdict is not Verdict.AC:
            shelf = "wrong" if result.solution.name in self._wrong_before else "first wrong"
            self._wrong_before.add(result.solution.name)
        size = max(_LEAST_BYTES, result.execution.output_bytes)
        if self._used[shelf] + size > _QUOTA_BYTES[shelf]:
            result.output.unlink(missing_ok=True)
        else:
            self._used[shelf] += size


def most_useful_first(results: Iterable[Result]) -> list[Result]:
    """Order failures in rounds, each with one of every solution's of every kind, then passes."""
    seen: Counter[tuple[str, Verdict]] = Counter()

    def rank(result: Result) -> tuple[bool, int, bool]:
        kind = result.solution.name, result.verdict
        seen[kind] += 1
        return result.verdict is Verdict.AC, seen[kind], not result.solution.expectation.must_pass

    return sorted(results, key=rank)


def gather_evidence(problem: Problem, results: Sequence[Result], pictures: Pictures) -> Evidence:
    """Take `results` with the most telling first."""
    failures = [result for result in results if result.verdict is not Verdict.AC]
    cases = {case.name: case for case in (*(each.case for each in failures), *problem.cases)}
    outputs = {(each.solution.name, each.case.name): each.output for each in results if each.output}
    return Evidence(
        _openings({name: case.input for name, case in cases.items()}),
        _openings({name: case.answer for name, case in cases.items()}),
        _openings(outputs),
        pictures,
        tuple((result.solution.name, result.case.name) for result in failures),
    )


def _openings(paths: dict[Key, Path]) -> dict[Key, FileStart]:
    openings: dict[Key, FileStart] = {}
    share = min(_LONG_BYTES, max(_SHORT_BYTES, _SHARED_BYTES // max(1, len(paths))))
    for key, path in paths.items():
        try:
            with path.open("rb") as file:
                start = file.read(_LONG_BYTES if len(openings) < _LONG_OPENINGS else share)
                openings[key] = FileStart(start, os.fstat(file.fileno()).st_size)
        except OSError as error:
            log.ignored(f"cannot read {path} for the page", error)
            continue
    return openings
