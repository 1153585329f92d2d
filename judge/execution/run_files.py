"""Copy the data files of a case or a program into a run's working (scratch) folder."""

import os
from pathlib import Path

from judge.model.execution import Command

_COPY_THEN_RUN = ("/bin/sh", "-c", 'cp -RLf "$0"/. . && exec "$@"')


def with_run_files(command: Command, folder: Path | None) -> Command:
    """Return `command`, changed to first copy the files in `folder` to its working folder."""
    # If the program cannot be started, return the command unchanged. If a shell tried to start it,
    # the failure would look like a crash of the program.
    if folder is None or not os.access(command.arguments[0], os.X_OK):
        return command
    original = command.arguments
    # If the command already copies a folder, copy this one second, so that its files replace those
    # with the same names.
    index = len(_COPY_THEN_RUN) + 1 if original[: len(_COPY_THEN_RUN)] == _COPY_THEN_RUN else 0
    arguments = (*original[:index], *_COPY_THEN_RUN, str(folder), *original[index:])
    return command._replace(arguments=arguments).with_readable(folder)
