"""Several runners and the temporary folder that they share."""

import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from queue import SimpleQueue
from typing import Self, TypeVar

from judge.execution.launcher.files import remove_tree
from judge.execution.runner import Runner
from judge.model.errors import JudgeError

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


class Pool:
    """A context manager. However the judge ends, no process and no temporary file is left."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._closing = False

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            self.workspace = Path(tempfile.mkdtemp(prefix="judge-")).absolute()
            cleanup.callback(self._remove_workspace)
            self._runners = []
            for _ in range(self.size):
                try:
                    self._runners.append(Runner(self.workspace))
                except OSError as error:
                    reason = f"cannot start {self.size} runs at once ({error.strerror})"
                    raise JudgeError(f"{reason}; lower -j") from None
                cleanup.callback(self._runners[-1].close)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing = True
        self._cleanup.close()

    def map(
        self, work: Callable[[Runner, Task], Outcome], tasks: Sequence[Task], *, alone: bool = False
    ) -> Iterator[Outcome]:
        """Yield `work(runner, task)` for every task, as each ends. `alone` takes one at a time."""
        waiting = list(reversed(tasks))
        outcomes: SimpleQueue[Outcome | BaseException] = SimpleQueue()

        def take_tasks(runner: Runner) -> None:
            while not self._closing:
                try:
                    task = waiting.pop()
                except IndexError:
                    return
                try:
                    outcomes.put(work(runner, task))
                except BaseException as error:
                    outcomes.put(error)

        for runner in self._runners[: min(len(tasks), 1 if alone else self.size)]:
            threading.Thread(target=take_tasks, args=(runner,), daemon=True).start()
        for _ in tasks:
            outcome = outcomes.get()
            if isinstance(outcome, BaseException):
                raise outcome
            yield outcome

    def _remove_workspace(self) -> None:
        # shutil is quicker than starting `rm`, but gives up on what a cut-off run may have left.
        try:
            shutil.rmtree(self.workspace)
        except (OSError, RecursionError):
            remove_tree(str(self.workspace))
