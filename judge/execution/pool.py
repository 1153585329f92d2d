"""Several runners and the temporary folder that they share."""

import os
import shutil
import tempfile
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sized
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from queue import SimpleQueue
from threading import Condition, Thread
from typing import Any, Self, TypeVar, TypeVarTuple

from judge import log
from judge.execution.file_copies import FileCopies
from judge.execution.launcher.files import remove_tree
from judge.execution.launcher.protocol import TOO_MANY_PROCESSES
from judge.execution.runner import Runner
from judge.model.errors import JudgeError

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
Arguments = TypeVarTuple("Arguments")


def start_thread(target: Callable[..., None], *arguments: object) -> Thread:
    """Start a daemon thread. Raises JudgeError if the system refuses."""
    thread = Thread(target=target, args=arguments, daemon=True)
    try:
        thread.start()
    except RuntimeError:
        raise JudgeError(TOO_MANY_PROCESSES) from None
    return thread


class _Shift:
    """The time during which one map may start tasks."""

    def __init__(self) -> None:
        self.over = False
        self.changed = Condition()

    def end(self) -> None:
        with self.changed:
            self.over = True
            self.changed.notify_all()


class Pool:
    """A context manager. However the judge ends, no process and no temporary file is left."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._shift = _Shift()
        self._abort: Exception | None = None
        # Those of the map that was last waited on.
        self._outcomes: SimpleQueue[Any] = SimpleQueue()
        # The last thread to be given each runner.
        self._threads: dict[Runner, Thread] = {}

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            self.workspace = Path(tempfile.mkdtemp(prefix="judge-")).absolute()
            cleanup.callback(self._remove_workspace)
            copies = FileCopies(self.workspace)
            cleanup.callback(copies.close)
            self._runners = []
            for _ in range(self.size):
                try:
                    self._runners.append(Runner(self.workspace, copies))
                except BlockingIOError:
                    raise JudgeError(TOO_MANY_PROCESSES) from None
                except OSError as error:
                    reason = f"cannot start {self.size} runs at once ({error.strerror})"
                    raise JudgeError(f"{reason}; lower -j") from None
                cleanup.callback(self._runners[-1].close)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._shift.end()
        self._cleanup.close()

    def map(
        self,
        work: Callable[[Runner, Task], Outcome],
        tasks: Iterable[Task],
        *,
        alone: bool = False,
        ahead: int | None = None,
    ) -> Generator[Outcome, None, None]:
        """Yield `work(runner, task)` for every task, as each ends. `alone` takes one at a time.

        Tasks start in order. They are drawn in the caller's thread, at most `ahead` beyond the
        outcomes that it has dealt with: by default all of a list, and two a runner otherwise.
        Once the caller stops, no task starts. While it uses another map, this one stands still.
        """
        runners = self._runners[:1] if alone else self._runners
        ahead = ahead or (len(tasks) if isinstance(tasks, Sized) else 2 * len(runners))
        untaken = iter(tasks)
        waiting: deque[Task] = deque()
        outcomes: SimpleQueue[Outcome | BaseException] = SimpleQueue()
        shift = None
        owed = 0

        def take_tasks(shift: _Shift, runner: Runner, earlier: list[Thread]) -> None:
            for thread in earlier:
                thread.join()
            while True:
                with shift.changed:
                    shift.changed.wait_for(lambda: waiting or shift.over)
                    if shift.over:
                        return
                    task = waiting.popleft()
                try:
                    outcomes.put(work(runner, task))
                except BaseException as error:
                    outcomes.put(error)

        try:
            while True:
                drawn = list(islice(untaken, ahead - owed))
                owed += len(drawn)
                if not owed:
                    return
                waiting.extend(drawn)
                if shift is None or shift.over:
                    shift = self._start_shift(take_tasks, runners, alone)
                elif drawn:
                    with shift.changed:
                        shift.changed.notify(len(drawn))
                self._outcomes = outcomes
                outcome = self._abort or outcomes.get()
                if isinstance(outcome, BaseException):
                    raise outcome
                owed -= 1
                yield outcome
        finally:
            if shift:
                shift.end()

    def call(self, work: Callable[[Runner, *Arguments], Outcome], *args: *Arguments) -> Outcome:
        """Call `work(runner, *args)` on one runner, and return its outcome."""
        (outcome,) = self.map(lambda runner, _: work(runner, *args), [None])
        return outcome

    def abort(self, error: Exception) -> None:
        """From any thread: make the map under way raise `error` at once, and every later one."""
        self._abort = error
        self._outcomes.put(error)

    def wait(self) -> None:
        """Wait for the tasks that an abandoned map left under way."""
        self._shift.end()
        for thread in self._threads.values():
            thread.join()

    def _start_shift(
        self,
        take_tasks: Callable[[_Shift, Runner, list[Thread]], None],
        runners: list[Runner],
        alone: bool,
    ) -> _Shift:
        self._shift.end()
        shift = self._shift = _Shift()
        for runner in runners:
            earlier = [thread for own, thread in self._threads.items() if alone or own is runner]
            self._threads[runner] = start_thread(take_tasks, shift, runner, earlier)
        return shift

    def _remove_workspace(self) -> None:
        # shutil is quicker than starting `rm`, but gives up on what a cut-off run may have left.
        try:
            shutil.rmtree(self.workspace)
        except (OSError, RecursionError) as error:
            log.ignored("the temporary folder needs `rm -rf`", error)
            remove_tree(str(self.workspace))
            if os.path.exists(self.workspace):
                log.debug(f"could not remove {self.workspace}")
