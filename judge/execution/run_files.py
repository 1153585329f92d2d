"""Put files where a program runs, as a Kattis package may ask."""

import os
from pathlib import Path

from judge.model.execution import Command

_COPY_THEN_RUN = ("/bin/sh", "-c", 'cp -RLf "$0"/. . && exec "$@"')


def among_files(command: Command, folder: Path | None) -> Command:
    """Return a command that first copies all in `folder` into its scratch folder."""
    # Through the shell, a program that cannot start would look like one that crashed.
    if folder is None or not os.access(command.arguments[0], os.X_OK):
        return command
    confinement = command.confinement
    if confinement:
        confinement = confinement._replace(reads=(*confinement.reads, folder))
    given = command.arguments
    # After an earlier copy, so that these files replace those.
    place = len(_COPY_THEN_RUN) + 1 if given[: len(_COPY_THEN_RUN)] == _COPY_THEN_RUN else 0
    arguments = (*given[:place], *_COPY_THEN_RUN, str(folder), *given[place:])
    return command._replace(arguments=arguments, confinement=confinement)
