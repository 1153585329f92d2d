"""Run the judge with its stdout on a real terminal."""

import os
import pty
from contextlib import suppress

from support import finish


def terminal_output(folder, *arguments):
    """Return what the command prints on a terminal without colours."""
    reader, terminal = pty.openpty()
    process = folder.start(*arguments, stdout=terminal, env=folder.environment | {"NO_COLOR": "1"})
    os.close(terminal)
    shown = b""
    # On Linux, reading fails when the command has closed the terminal.
    with suppress(OSError), open(reader, "rb", buffering=0) as file:
        while piece := file.read(4096):
            shown += piece
    finish(process)
    return shown.decode().replace("\r\n", "\n")
