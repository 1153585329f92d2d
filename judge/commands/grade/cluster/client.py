"""Send batches to the workers of a Dask cluster, and collect their results."""

import asyncio
import logging
import os
import time
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, Self

from distributed import Client, Future, KilledWorker

from judge import log
from judge.commands.grade.batch import BatchResult, error_grade
from judge.commands.grade.cluster import problem_copy
from judge.commands.grade.cluster.problem_copy import ProblemCopy
from judge.commands.grade.cluster.worker import Reply, judge_version, work
from judge.commands.grade.grading import Task
from judge.commands.grade.problems import GradedProblem
from judge.model.errors import JudgeError

_CONNECT_S = 10
# How often to ask the scheduler how many workers it has.
_RECOUNT_S = 5
# A worker gets its next batch while it judges one, so that it never waits for this command.
_BATCHES_FOR_EACH_WORKER = 2
# Dask itself repeats a batch whose worker was lost, a few times. It is then sent this often again.
_MAX_RESENDS = 2
_SAME_SETUP = "install the same judge and the same Dask on the scheduler and on every worker"


class _Sent(NamedTuple):
    task: Task
    resends: int = 0


class Cluster:
    """The workers of one scheduler. Use it in a `with` statement."""

    def __init__(self, address: str, note: Callable[[str], None]) -> None:
        self._address, self._note = address, note
        self._copies: dict[GradedProblem, ProblemCopy] = {}
        self._sent: dict[Future[Reply], _Sent] = {}
        self._finished: SimpleQueue[Future[Reply]] = SimpleQueue()
        self._worker_count, self._counted_at = 1, 0.0

    def __enter__(self) -> Self:
        if not log.ENABLED:
            # Dask would print tracebacks for events that are handled here, such as a lost worker.
            logging.disable(logging.CRITICAL)
            warnings.filterwarnings("ignore", module="distributed")
        try:
            # Most of Dask's methods have no type annotations.
            client_class: Any = Client
            self._client = client_class(self._address, timeout=_CONNECT_S, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise self._error(
                f"cannot connect ({error}); give the address that `dask scheduler` prints, such as "
                "tcp://HOST:8786"
            ) from None
        self._count_workers()
        return self

    def __exit__(self, *_: object) -> None:
        # The scheduler drops the batches of a client that has left.
        with log.ignoring("cannot close the connection to the scheduler", OSError):
            self._client.close(timeout=_CONNECT_S)

    def capacity(self) -> int:
        return _BATCHES_FOR_EACH_WORKER * max(1, self._worker_count)

    def start(self, task: Task) -> None:
        self._send(_Sent(task))

    def wait(self) -> tuple[Task, BatchResult]:
        while True:
            if time.monotonic() - self._counted_at > _RECOUNT_S:
                self._count_workers()
            try:
                future = self._finished.get(timeout=_RECOUNT_S)
            except Empty:
                continue
            sent = self._sent.pop(future)
            if result := self._result_of(future, sent):
                return sent.task, result

    def _send(self, sent: _Sent, worker: str | None = None) -> None:
        """Submit a batch. It goes to `worker` if that is given and still there."""
        task = sent.task
        if task.problem not in self._copies:
            self._copies[task.problem] = ProblemCopy(task.problem, task.batch.problem)
        copy = self._copies[task.problem]
        arguments = judge_version(), copy.key, copy.pack(task.batch)
        placement = {"workers": [worker], "allow_other_workers": True} if worker else {}
        try:
            future = self._client.submit(work, *arguments, pure=False, **placement)
        except Exception as error:
            # Dask raises a plain Exception if the connection is closed.
            raise self._lost(error) from None
        self._sent[future] = sent
        future.add_done_callback(self._finished.put)

    def _result_of(self, future: Any, sent: _Sent) -> BatchResult | None:
        """Return the result of a finished batch, or None if the batch was sent again."""
        try:
            reply: Reply = future.result()
        except KilledWorker:
            return self._send_again(sent, "the workers that judged it were lost several times")
        except (CancelledError, OSError) as error:
            raise self._lost(error) from None
        except Exception as error:
            raise self._error(f"a batch failed on the cluster ({error!r}); {_SAME_SETUP}") from None
        finally:
            future.release()
        if reply.error:
            raise self._error(f"the worker {reply.address} cannot judge: {reply.error}")
        if reply.result:
            return reply.result
        try:
            if not self._send_problem(self._copies[sent.task.problem], reply.address):
                return _failed(sent, "the problem was changed while it was sent to a worker")
        except Exception as error:
            # The worker may have been lost just now. Dask has no special error for that.
            return self._send_again(sent, f"cannot send the problem to {reply.address}: {error}")
        self._send(sent, reply.address)
        return None

    def _send_again(self, sent: _Sent, reason: str) -> BatchResult | None:
        log.debug(f"a batch has no result, because {reason}")
        if sent.resends == _MAX_RESENDS:
            return _failed(sent, reason)
        self._send(sent._replace(resends=sent.resends + 1))
        return None

    def _send_problem(self, copy: ProblemCopy, worker: str) -> bool:
        """Send a problem's files unless the worker has them. Return False if they have changed."""

        def call(function: Callable[..., object], *arguments: object) -> object:
            return self._client.run(_in_thread, function, *arguments, workers=[worker])[worker]

        if call(problem_copy.has_copy, copy.key):
            return True
        log.debug(f"sending the problem {copy.key} to {worker}")
        transfer = f"receiving-{os.urandom(8).hex()}"
        for parcel in copy.parcels():
            call(problem_copy.receive, transfer, parcel)
        return bool(call(problem_copy.finish, transfer, copy.key))

    def _count_workers(self) -> None:
        try:
            count = len(self._client.nthreads())
        except Exception as error:
            raise self._lost(error) from None
        if self._worker_count and not count:
            self._note(f"waiting for a worker; start one with `dask worker {self._address}`")
        self._worker_count, self._counted_at = count, time.monotonic()

    def _lost(self, error: BaseException) -> JudgeError:
        log.ignored("the connection to the scheduler failed", error)
        return self._error("the connection was lost; check that the scheduler is running")

    def _error(self, reason: str) -> JudgeError:
        return JudgeError(f"--scheduler {self._address}: {reason}")


async def _in_thread(function: Callable[..., object], *arguments: object) -> object:
    """Call a function on a worker, which must go on answering the scheduler in the meantime."""
    return await asyncio.to_thread(function, *arguments)


def _failed(sent: _Sent, reason: str) -> BatchResult:
    return BatchResult([error_grade(JudgeError(reason))] * len(sent.task.keys), [])
