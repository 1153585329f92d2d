"""What a worker of the cluster does: it judges a batch, while it has the machine's cores."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from distributed import get_worker

import judge
from judge.commands.grade.batch import BatchResult, judge_batch, require_sandbox
from judge.commands.grade.cluster.problem_copy import checked_copy, unpack
from judge.files.chunks import digest
from judge.files.folders import walk_files
from judge.judging.fingerprint import fingerprint
from judge.model.errors import JudgeError

# This does not follow TMPDIR, because all workers on a machine must find the same files.
_LOCK_FOLDER = Path("/tmp")


class Reply(NamedTuple):
    """A worker's answer. If it has no result and no error, the worker needs the problem first."""

    address: str
    result: BatchResult | None = None
    # Why this worker cannot judge anything.
    error: str = ""


def work(version: str, problem_key: str, packed_batch: bytes) -> Reply:
    """Judge a batch. The arguments are plain values, so that any version can read them."""
    address = get_worker().address
    if version != judge_version():
        return Reply(address, error="it has another version of the judge; install the same one")
    try:
        if not (folder := checked_copy(problem_key)):
            return Reply(address)
        batch = unpack(packed_batch, folder)
        with _locked_cores():
            if batch.problem.sandbox:
                require_sandbox()
            result = judge_batch(batch)
    except (JudgeError, OSError) as error:
        return Reply(address, error=str(error))
    # Another worker on this machine may have removed the copy to make room.
    return Reply(address, result if folder.is_dir() else None)


@cache
def judge_version() -> str:
    """Return a hash of the judge's own code."""
    package = Path(judge.__file__).parent
    names = sorted(name for name in walk_files(package) if name.endswith((".py", ".yaml")))
    return fingerprint([(name, digest(package / name).hex()) for name in names])


@contextmanager
def _locked_cores() -> Iterator[None]:
    """Wait until no other batch uses any core that this worker may run on, and keep them.

    A batch uses all of its worker's cores, as a local command does. So a run that is close to the
    time limit can still be repeated alone. The system releases the locks if the worker is killed.
    """
    cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else {0}
    with ExitStack() as cleanup:
        # Every worker takes its locks in the same order, so none can wait for another for ever.
        for core in sorted(cores):
            descriptor = _open_lock(_LOCK_FOLDER / f".judge-core-{core}.lock")
            cleanup.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def _open_lock(path: Path) -> int:
    """Open a lock file, which another user may have created."""
    flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
    try:
        descriptor = os.open(path, flags | os.O_CREAT | os.O_EXCL)
    except FileExistsError:
        return os.open(path, flags)
    os.fchmod(descriptor, 0o444)
    return descriptor
