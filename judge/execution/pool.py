"""Run tasks in parallel on several runners, which share one temporary folder."""

import os
import shutil
import tempfile
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence, Sized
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

# Waking the caller's thread for each outcome would slow down short tasks, because Python runs only
# one thread at a time. So while each runner has this many tasks waiting, the caller sleeps for
# `_BATCH_S`, and then handles all the outcomes that have arrived.
_MIN_WAITING_FOR_BATCH, _BATCH_S = 16, 0.01
_FAR_AHEAD_FOR_EACH_RUNNER = 64


def start_thread(target: Callable[..., None], *arguments: object) -> Thread:
    """Start a daemon thread. Raises JudgeError if the system refuses."""
    thread = Thread(target=target, args=arguments, daemon=True)
    try:
        thread.start()
    except RuntimeError:
        raise JudgeError(TOO_MANY_PROCESSES) from None
    return thread


class _Turn:
    """The period in which one call of `Pool.map` is allowed to start tasks.

    Only one call has a turn at any moment. The others are paused.
    """

    def __init__(self) -> None:
        self.over = False
        self.changed = Condition()

    def end(self) -> None:
        with self.changed:
            self.over = True
            self.changed.notify_all()


class Pool:
    """Runs tasks in parallel on a fixed number of runners, each with its own thread.

    The runners share the temporary folder `workspace`. Use the pool in a `with` statement. It
    leaves no process or temporary file behind, no matter how the judge ends.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        # A value of `ahead` for `map` that keeps the runners busy, even if the tasks are short.
        self.far_ahead = _FAR_AHEAD_FOR_EACH_RUNNER * size
        self._turn = _Turn()
        self._abort: Exception | None = None
        # The queue of the `map` call that most recently waited for an outcome. `abort` puts its
        # error there, to end that wait.
        self._outcomes: SimpleQueue[Any] = SimpleQueue()
        # The most recent thread of each runner.
        self._threads: dict[Runner, Thread] = {}
        self._after_close: list[Callable[[], None]] = []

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

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._turn.end()
        self._cleanup.close()
        if kind is not KeyboardInterrupt:
            for function in self._after_close:
                function()

    def after_close(self, function: Callable[[], None]) -> None:
        """Call `function` when the pool has closed, unless the user has interrupted the judge.

        This is for work that would disturb the timing of the runs.
        """
        self._after_close.append(function)

    def map(
        self,
        work: Callable[[Runner, Task], Outcome],
        tasks: Iterable[Task],
        *,
        alone: bool = False,
        ahead: int | None = None,
    ) -> Generator[Outcome, None, None]:
        """Call `work(runner, task)` for every task, and yield the outcomes as they finish.

        Tasks start in order. With `alone`, only one task runs at a time.

        `tasks` is read in the caller's thread, a few at a time. At most `ahead` tasks have been
        read whose outcomes the caller has not handled yet. The default is all tasks if `tasks` has
        a length, and otherwise two for each runner.

        No task starts after the caller stops iterating. While the caller iterates over another
        `map` call, this one is paused.
        """
        runners = self._runners[:1] if alone else self._runners
        ahead = ahead or (len(tasks) if isinstance(tasks, Sized) else 2 * len(runners))
        remaining = iter(tasks)
        waiting: deque[Task] = deque()
        outcomes: SimpleQueue[Outcome | BaseException] = SimpleQueue()
        turn = None
        unfinished = 0

        def worker(turn: _Turn, runner: Runner, earlier: list[Thread]) -> None:
            for thread in earlier:
                thread.join()
            while True:
                with turn.changed:
                    turn.changed.wait_for(lambda: waiting or turn.over)
                    if turn.over:
                        return
                    task = waiting.popleft()
                try:
                    outcomes.put(work(runner, task))
                except BaseException as error:
                    outcomes.put(error)

        try:
            while True:
                new_tasks = list(islice(remaining, ahead - unfinished))
                unfinished += len(new_tasks)
                if not unfinished:
                    return
                waiting.extend(new_tasks)
                if turn is None or turn.over:
                    turn = self._start_turn(worker, runners, alone)
                elif new_tasks:
                    with turn.changed:
                        turn.changed.notify(len(new_tasks))
                self._outcomes = outcomes
                if len(waiting) >= _MIN_WAITING_FOR_BATCH * len(runners) and outcomes.empty():
                    time.sleep(_BATCH_S)
                outcome = self._abort or outcomes.get()
                if isinstance(outcome, BaseException):
                    raise outcome
                unfinished -= 1
                yield outcome
        finally:
            if turn:
                turn.end()

    def map_in_order(
        self, work: Callable[[Runner, Task], Outcome], tasks: Sequence[Task]
    ) -> list[Outcome]:
        """Do all the tasks in parallel, and return their outcomes in the order of the tasks."""
        indexes = range(len(tasks))
        outcomes = dict(self.map(lambda runner, i: (i, work(runner, tasks[i])), indexes))
        return [outcomes[index] for index in indexes]

    def call(
        self, work: Callable[[Runner, *Arguments], Outcome], *args: *Arguments, alone: bool = False
    ) -> Outcome:
        """Call `work(runner, *args)` on one runner, and return its outcome.

        With `alone`, the call first waits until no other task is running.
        """
        (outcome,) = self.map(lambda runner, _: work(runner, *args), [None], alone=alone)
        return outcome

    def abort(self, error: Exception) -> None:
        """Make the current call of `map` raise `error` at once, and every later call too.

        Any thread may call this.
        """
        self._abort = error
        self._outcomes.put(error)

    def _start_turn(
        self,
        worker: Callable[[_Turn, Runner, list[Thread]], None],
        runners: list[Runner],
        alone: bool,
    ) -> _Turn:
        """Stop the current `map` call from starting tasks, and start a new thread for each runner.

        Each new thread first waits for its runner's previous thread to end. With `alone`, it waits
        for the previous threads of all runners.
        """
        self._turn.end()
        turn = self._turn = _Turn()
        for runner in runners:
            earlier = [
                thread for owner, thread in self._threads.items() if alone or owner is runner
            ]
            self._threads[runner] = start_thread(worker, turn, runner, earlier)
        return turn

    def _remove_workspace(self) -> None:
        # shutil is faster than starting `rm`. But it fails on very deep or locked folders, which a
        # killed run may have left.
        try:
            shutil.rmtree(self.workspace)
        except (OSError, RecursionError) as error:
            log.ignored("the temporary folder needs `rm -rf`", error)
            remove_tree(str(self.workspace))
            if os.path.exists(self.workspace):
                log.debug(f"could not remove {self.workspace}")
