"""Store the results of runs, so that a run is repeated only if something has changed."""

from __future__ import annotations

import os
import tempfile
import threading
from itertools import product
from typing import IO, TYPE_CHECKING, NamedTuple

from judge import log
from judge.judging.plan import Keep
from judge.model.problem import Case, Problem, Solution
from judge.model.result import Result
from judge.model.verdict import Verdict

if TYPE_CHECKING:
    from judge.judging.fingerprint import Fingerprints

# How many results keep their diff and stderr in memory. Later ones are spilled to disk.
_MAX_IN_MEMORY = 256
# A transcript with more lines than this is spilled at once, because it can take over 100KB.
_MAX_LINES_IN_MEMORY = 100


class RunMode(NamedTuple):
    """How a solution was run. A result is only used for a run in the same mode."""

    forked: bool = False
    keep: Keep = "none"


# Results are stored as `results[row][column]`. The row is the solution and the mode, and the column
# is the case. This saves memory, because no key tuple is needed for each result.
_Row = tuple[str, RunMode]


class ResultStore:
    """Stores each result under a key that covers everything the result depends on.

    The key is the solution's fingerprint, the run mode and the case's fingerprint. Without
    `fingerprints`, names are used instead and no file is read. Such a store is only valid for one
    session, during which the programs, cases and limits stay the same.

    Any thread may add a result.
    """

    def __init__(self, fingerprints: Fingerprints | None = None) -> None:
        self._fingerprints = fingerprints
        self._results: dict[_Row, dict[str, Result]] = {}
        self._results_with_details = 0
        self._lock = threading.Lock()
        self._file: IO[bytes] | None = None

    def get(self, solution: Solution, case: Case, mode: RunMode) -> Result | None:
        row, column = _key(self._fingerprints, solution, case, mode)
        return self._results.get(row, {}).get(column)

    def get_all(self, problem: Problem, mode: RunMode) -> list[Result]:
        """Return the stored results of the problem's solutions, in the order of its cases."""
        found = (self.get(each, case, mode) for case in problem.cases for each in problem.solutions)
        return list(filter(None, found))

    def add(self, result: Result, mode: RunMode) -> None:
        row, column = _key(self._fingerprints, result.solution, result.case, mode)
        execution = result.execution
        with self._lock:
            if result.difference or result.detail or (execution and execution.stderr_tail):
                self._results_with_details += 1
                if self._results_with_details > _MAX_IN_MEMORY or _has_long_transcript(result):
                    result = self._spill(result)
            self._results.setdefault(row, {})[column] = result

    def reuse(
        self, earlier: ResultStore, fingerprints: Fingerprints, problem: Problem, mode: RunMode
    ) -> int:
        """Copy results from an earlier session's store, and return how many were copied.

        A result is copied only if the fingerprints of its solution and its case have not changed.
        `fingerprints` describe `problem` as it is now.
        """
        reused = 0
        for solution, case in product(problem.solutions, problem.cases):
            row, column = _key(fingerprints, solution, case, mode)
            result = earlier._results.get(row, {}).get(column)
            # A JE can be fixed without a change to any file, for example by installing a compiler.
            if result and result.verdict is not Verdict.JE:
                # The solution's expectation and the case's temporary copies may be new.
                self.add(result._replace(solution=solution, case=case), mode)
                reused += 1
        return reused

    def _spill(self, result: Result) -> Result:
        """Move the result's diff, detail and stderr to disk.

        `Result.with_details` reads them back.
        """
        import pickle

        execution = result.execution
        record = pickle.dumps((execution, result.difference, result.detail))
        try:
            # The file has no name, so no solution can find it. It is deleted when the last result
            # that uses it is freed.
            self._file = self._file or tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
            start = self._file.tell()
            if self._file.write(record) < len(record):
                return result
        except OSError as error:
            # If the disk is full, using more memory is better than losing the details.
            log.ignored("cannot spill a result to disk", error)
            return result
        return result._replace(
            execution=execution and execution._replace(stderr_tail=b""),
            difference=None,
            detail=None,
            load_spilled=_SpilledRecord(self._file, start, len(record)),
        )


def _has_long_transcript(result: Result) -> bool:
    transcript = result.detail and result.detail.transcript
    return transcript is not None and len(transcript.lines) > _MAX_LINES_IN_MEMORY


def _key(
    fingerprints: Fingerprints | None, solution: Solution, case: Case, mode: RunMode
) -> tuple[_Row, str]:
    if fingerprints:
        return (fingerprints.solutions[solution.name], mode), fingerprints.cases[case.name]
    return (solution.name, mode), case.name


class _SpilledRecord:
    """The position of one result's details on disk. Calling it returns the result with them."""

    __slots__ = ("_file", "_size", "_start")

    def __init__(self, file: IO[bytes], start: int, size: int) -> None:
        self._file, self._start, self._size = file, start, size

    def __call__(self, result: Result) -> Result:
        import pickle

        record = os.pread(self._file.fileno(), self._size, self._start)
        execution, difference, detail = pickle.loads(record)
        return result._replace(
            execution=execution, difference=difference, detail=detail, load_spilled=None
        )
