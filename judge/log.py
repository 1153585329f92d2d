"""Write the debug log to stderr, if the environment has JUDGE_LOG=debug.

Every layer may import this module, so it imports nothing from judge. It does not use `logging`,
because that import would slow down every start.
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

_SETTING = os.environ.get("JUDGE_LOG", "")
ENABLED = _SETTING.lower() == "debug"
_START_TIME = time.monotonic()


def setting_note() -> str | None:
    """Return a note for the user if JUDGE_LOG has an unknown value."""
    if ENABLED or not _SETTING:
        return None
    return f"JUDGE_LOG={_SETTING} is ignored; the only known value is JUDGE_LOG=debug"


def debug(message: str) -> None:
    """Write one line to the log. Any thread may call this, and it never raises an error."""
    if not ENABLED or sys.stderr is None:
        return
    # Messages quote users' files and programs, which must not be able to control the terminal.
    text = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in message)
    line = f"judge: debug: [{time.monotonic() - _START_TIME:.3f}s] {text}\n"
    # This avoids sys.stderr's buffer: a thread that holds its lock at exit makes Python abort.
    data = line.encode(sys.stderr.encoding, "backslashreplace")
    try:
        while data:
            data = data[os.write(2, data) :]
    except OSError:
        # A log that cannot be written must not change a verdict.
        return


def ignored(description: str, error: BaseException) -> None:
    """Log an error that the judge does not report. `description` says what failed."""
    if ENABLED:
        debug(f"{description}: {type(error).__name__}: {error}")


@contextmanager
def ignoring(description: str, *kinds: type[BaseException]) -> Iterator[None]:
    """Suppress errors of these kinds, as `contextlib.suppress` does, and log them."""
    try:
        yield
    except kinds as error:
        ignored(description, error)
