"""Copy the data files of a case or a program into a run's working (scratch) folder."""

import os
import shlex
from pathlib import Path

from judge.model.execution import Command

# Each folder adds four arguments before the command: the shell, -c, a script and the folder.
_SHELL, _COPY, _ARGUMENTS_PER_FOLDER = ("/bin/sh", "-c"), "cp -RLf ", 4


def with_run_files(command: Command, folder: Path | None) -> Command:
    """Return `command`, changed to first copy the files in `folder` to its working folder.

    A file that has the name of the command's input file or output file (`file_io`) is left out. It
    would replace the input, or count as the output of a program that wrote nothing.
    """
    # If the program cannot be started, return the command unchanged. If a shell tried to start it,
    # the failure would look like a crash of the program.
    if folder is None or not os.access(command.arguments[0], os.X_OK):
        return command
    sources = ['"$0"/.']
    # Letter case is ignored, because the usual file system of macOS ignores it.
    if reserved := {name.casefold() for name in command.file_io if name}:
        names = os.listdir(folder)
        allowed = sorted(name for name in names if name.casefold() not in reserved)
        if len(allowed) < len(names):
            sources = [f'"$0"/{shlex.quote(name)}' for name in allowed]
    if not sources:
        return command
    script = f'{_COPY}{" ".join(sources)} . && exec "$@"'
    # If the command already copies a folder, copy this one second, so that its files replace those
    # with the same names.
    original, index = command.arguments, _ARGUMENTS_PER_FOLDER * len(data_folders(command))
    arguments = (*original[:index], *_SHELL, script, str(folder), *original[index:])
    return command._replace(arguments=arguments).with_readable(folder)


def data_folders(command: Command) -> list[Path]:
    """Return the folders whose files `with_run_files` has made the command copy."""
    folders, rest = [], command.arguments
    while len(rest) > _ARGUMENTS_PER_FOLDER and rest[:2] == _SHELL and rest[2].startswith(_COPY):
        folders.append(Path(rest[3]))
        rest = rest[_ARGUMENTS_PER_FOLDER:]
    return folders
