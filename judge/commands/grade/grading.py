"""Turn a stream of submissions into a stream of rows, in the same order and with bounded memory.

Submissions are read some way ahead, so that those of one problem can share a batch. Every grade is
stored before its row is yielded. So the rows depend only on the input and on the stored grades, and
a later command gives the same rows again.
"""

import hashlib
from collections import deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, Protocol

from judge.commands.grade.batch import Batch, BatchResult, error_grade, judge_batch
from judge.commands.grade.problems import GradedProblem
from judge.commands.grade.progress_file import ProgressFile
from judge.commands.grade.result import Row
from judge.commands.grade.submission import Code, Submission, row_of
from judge.judging.fingerprint import fingerprint
from judge.model.errors import JudgeError
from judge.model.program import Language
from judge.model.quantities import MB

# How far to read ahead, in submissions for each batch that can be judged at once, and in code.
_AHEAD_FOR_EACH_BATCH, _MAX_WAITING_BYTES = 1024, 64 * MB
# A batch should take about this long. A longer one loses more work in a kill. A shorter one spends
# more of its time on starting, and on waiting for its last run.
_BATCH_S = 4
_FIRST_BATCH_SIZE, _MAX_BATCH_SIZE, _MAX_GROWTH = 4, 256, 4


class Task(NamedTuple):
    """A batch, with what is needed to store its grades."""

    problem: GradedProblem
    keys: list[str]
    batch: Batch


class Workers(Protocol):
    """Whatever judges the batches: this process, or a cluster."""

    def capacity(self) -> int:
        """Return how many batches should be unfinished at once."""

    def start(self, task: Task) -> None: ...

    def wait(self) -> tuple[Task, BatchResult]:
        """Wait until a task that was started has finished, and return it with its result."""


class LocalWorker:
    """Judges one batch at a time in this process, on all cores."""

    def capacity(self) -> int:
        return 1

    def start(self, task: Task) -> None:
        self._task = task

    def wait(self) -> tuple[Task, BatchResult]:
        return self._task, judge_batch(self._task.batch)


class Grading:
    """Grades submissions. `judged` counts the programs that this command has really judged."""

    def __init__(self, progress: ProgressFile, workers: Workers, jobs: int | None) -> None:
        self._progress, self._workers, self._jobs = progress, workers, jobs
        self.judged = 0
        # The submissions that have no row yet, without their code, each with its key.
        self._unfinished: deque[tuple[Submission, str | None]] = deque()
        # The programs that are in no batch yet, oldest first, and the keys of those that are.
        self._waiting: dict[str, tuple[GradedProblem, Code]] = {}
        self._waiting_bytes = 0
        self._running: set[str] = set()
        self._task_count = 0
        # The size of the next batch, in runs. It is not known before the first batch.
        self._batch_runs = 0.0
        self._min_batch_size = _FIRST_BATCH_SIZE

    def rows(self, submissions: Iterable[Submission]) -> Iterator[Row]:
        for submission in submissions:
            self._add(submission)
            yield from self._finished_rows()
            while self._has_read_enough():
                self._judge_some()
                yield from self._finished_rows()
        while self._unfinished:
            self._judge_some()
            yield from self._finished_rows()

    def _add(self, submission: Submission) -> None:
        key = None
        if work := submission.work:
            key = _key(*work)
            if not (self._is_pending(key) or self._progress.grade(key)):
                self._waiting[key] = work
                self._waiting_bytes += work[1].size
        self._unfinished.append((submission._replace(work=None), key))

    def _is_pending(self, key: str | None) -> bool:
        return key in self._waiting or key in self._running

    def _has_read_enough(self) -> bool:
        ahead = _AHEAD_FOR_EACH_BATCH * (self._workers.capacity() + 1)
        return len(self._unfinished) >= ahead or self._waiting_bytes > _MAX_WAITING_BYTES

    def _finished_rows(self) -> Iterator[Row]:
        while self._unfinished and not self._is_pending(self._unfinished[0][1]):
            submission, key = self._unfinished.popleft()
            yield row_of(submission, self._progress.grade(key) if key else None)

    def _judge_some(self) -> None:
        """Give batches to the workers that have room, and store the result of one batch."""
        while self._waiting and self._task_count < self._workers.capacity():
            self._start_batch()
        if not self._task_count:
            return
        task, result = self._workers.wait()
        self._task_count -= 1
        self._running.difference_update(task.keys)
        self.judged += len(task.keys)
        problem = task.problem
        if has_changed := problem.has_changed():
            problem.note("the problem was changed during the grading, so run this command again")
        grades = dict(zip(task.keys, result.grades, strict=True))
        self._progress.add_grades(grades, lasting=not has_changed)
        for note in result.notes:
            problem.note(note)
        if result.wall_s:
            runs = len(task.keys) * problem.case_count
            largest = _MAX_GROWTH * max(runs, self._batch_runs / _MAX_GROWTH)
            self._batch_runs = min(runs * _BATCH_S / result.wall_s, largest)
            # Each core needs programs of its own to compile.
            self._min_batch_size = 2 * result.jobs

    def _start_batch(self) -> None:
        """Start the oldest waiting program, together with the next ones of the same problem."""
        problem = next(iter(self._waiting.values()))[0]
        wanted = min(int(self._batch_runs / problem.case_count), _MAX_BATCH_SIZE)
        own = (key for key, work in self._waiting.items() if work[0] is problem)
        keys = list(islice(own, max(wanted, self._min_batch_size)))
        codes = tuple(self._waiting.pop(key)[1] for key in keys)
        self._waiting_bytes -= sum(code.size for code in codes)
        try:
            ready = problem.ready(self._progress)
        except JudgeError as error:
            self._progress.add_grades(dict.fromkeys(keys, error_grade(error)), lasting=False)
            return
        batch = Batch(ready, problem.fingerprint, problem.languages, codes, self._jobs)
        self._running.update(keys)
        self._task_count += 1
        self._workers.start(Task(problem, keys, batch))


def _key(problem: GradedProblem, code: Code) -> str:
    """Return a hash of everything that the grade of a program depends on."""
    files = [(name, hashlib.sha256(content).digest()) for name, content in code.files]
    parts = problem.fingerprint, _language_fingerprint(code.language), code.sources, files
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:40]


@lru_cache(maxsize=256)
def _language_fingerprint(language: Language) -> str:
    return fingerprint(language)
