"""Give a run with sanitizers the extra time, memory and stack that it needs."""

import os

from judge.execution.capabilities import machine_memory_bytes
from judge.judging.plan import CUTOFF, PlannedRun
from judge.model.execution import Command
from judge.model.quantities import MB

_TIME_FACTOR = 10
# Writing a report takes up to a second, however short the time limit is.
_MIN_TIME_S, _MAX_TIME_S = 5, 60
# AddressSanitizer puts a gap around each allocation, and keeps freed memory for a while.
_MEMORY_FACTOR, _EXTRA_MEMORY_BYTES = 4, 256 * MB
# Sanitizers make stack frames larger. This many times the real stack is usually enough for them.
_LARGE_STACK_FACTOR = 4
_MIN_STACK_BYTES, _MAX_STACK_BYTES = 8 * MB, 1024 * MB
# If the system does not allow that size, the program keeps the stack that it has.
_SET_STACK_THEN_RUN = ("/bin/sh", "-c", 'ulimit -S -s "$0" 2>/dev/null; exec "$@"')


def with_more_time(run: PlannedRun) -> PlannedRun:
    """Return the run with a time limit that makes it stop at about ten times the real limit."""
    limits = run.limits
    stop_s = min(max(_TIME_FACTOR * limits.time_s, _MIN_TIME_S), _MAX_TIME_S)
    return run._replace(limits=limits._replace(time_s=max(limits.time_s, stop_s / CUTOFF)))


def with_more_memory(run: PlannedRun, *, large_stack: bool = False) -> PlannedRun:
    """Return the run with a higher memory limit, and with the real stack or a larger one.

    A run's stack is normally as large as its memory limit. Endless recursion would then be stopped
    for memory before the sanitizers could report it, so here the stack is smaller than the limit.
    """
    command, real_bytes = run.build, run.limits.memory_bytes
    assert isinstance(command, Command)
    stack_bytes = max(real_bytes, _MIN_STACK_BYTES) * (_LARGE_STACK_FACTOR if large_stack else 1)
    stack_bytes = min(stack_bytes, _MAX_STACK_BYTES)
    wanted_bytes = _MEMORY_FACTOR * real_bytes + _EXTRA_MEMORY_BYTES + stack_bytes
    memory_bytes = max(real_bytes, min(wanted_bytes, machine_memory_bytes() // 2))
    # If a shell failed to start the program, that would look like a crash of the program.
    if os.access(command.arguments[0], os.X_OK):
        arguments = (*_SET_STACK_THEN_RUN, str(stack_bytes // 1024), *command.arguments)
        command = command._replace(arguments=arguments)
    return run._replace(build=command, limits=run.limits._replace(memory_bytes=memory_bytes))
