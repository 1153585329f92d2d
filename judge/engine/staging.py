"""Put files where a program runs, as a Kattis package may ask."""

import os
from pathlib import Path

from judge.model.execution import Command

_COPY_THEN_RUN = 'cp -RLf "$0"/. . && exec "$@"'


def among_files(command: Command, folder: Path) -> Command:
    """Return a command that first copies all in `folder` into its scratch folder."""
    # Through the shell, a program that cannot start would look like one that crashed.
    if not os.access(command.arguments[0], os.X_OK):
        return command
    confinement = command.confinement
    if confinement:
        confinement = confinement._replace(reads=(*confinement.reads, folder))
    arguments = ("/bin/sh", "-c", _COPY_THEN_RUN, str(folder), *command.arguments)
    return command._replace(arguments=arguments, confinement=confinement)
