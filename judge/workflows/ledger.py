"""The results so far. Past the first few, their diffs and stderr wait on disk."""

import os
import tempfile
import threading
from typing import IO

from judge import log
from judge.model.problem import Case, Solution
from judge.model.result import Result

_MOST_IN_MEMORY = 256


class Ledger:
    """Any thread may add to it."""

    def __init__(self) -> None:
        self._results: dict[str, dict[str, Result]] = {}
        self._with_evidence = 0
        self._lock = threading.Lock()
        self._file: IO[bytes] | None = None

    def get(self, solution: Solution, case: Case) -> Result | None:
        own = self._results.get(solution.name)
        return own.get(case.name) if own else None

    def add(self, result: Result) -> None:
        execution = result.execution
        with self._lock:
            if result.difference or result.detail or (execution and execution.stderr_tail):
                self._with_evidence += 1
                if self._with_evidence > _MOST_IN_MEMORY:
                    result = self._shelve(result)
            self._results.setdefault(result.solution.name, {})[result.case.name] = result

    def _shelve(self, result: Result) -> Result:
        import pickle

        execution = result.execution
        record = pickle.dumps((execution, result.difference, result.detail))
        try:
            # It has no name, so no solution finds it, and it goes with the last result in it.
            self._file = self._file or tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
            start = self._file.tell()
            if self._file.write(record) < len(record):
                return result
        except OSError as error:
            # On a full disk, memory is the lesser loss.
            log.ignored("cannot spill a result to disk", error)
            return result
        return result._replace(
            execution=execution and execution._replace(stderr_tail=b""),
            difference=None,
            detail=None,
            shelved=_Record(self._file, start, len(record)),
        )


class _Record:
    __slots__ = ("_file", "_size", "_start")

    def __init__(self, file: IO[bytes], start: int, size: int) -> None:
        self._file, self._start, self._size = file, start, size

    def __call__(self, result: Result) -> Result:
        import pickle

        record = os.pread(self._file.fileno(), self._size, self._start)
        execution, difference, detail = pickle.loads(record)
        return result._replace(
            execution=execution, difference=difference, detail=detail, shelved=None
        )
