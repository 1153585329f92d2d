"""Pick out the errors from what a compiler printed."""

import os
import re
from collections.abc import Mapping

from judge.model.quantities import truncate

_SHOWN_BYTES = 16 * 1024
_QUOTED_CHARACTERS = 200
_LINES_BEFORE_ERROR = 8
_ERROR_LINE = (
    rb"(?im)^.*?(?:\berror\b(?:\[\w+\])?:"
    rb"|undefined reference|multiple definition|relocation truncated).*"
)


def first_errors(output: bytes, renamed: Mapping[str, str]) -> bytes:
    """Return the part to show, with the paths that the user knows in place of temporary ones."""
    for printed, known in renamed.items():
        output = output.replace(os.fsencode(printed), os.fsencode(known))
    # Leave out warnings that would push the first error out of sight.
    if error := re.search(_ERROR_LINE, output):
        before = output[: error.start()].splitlines(keepends=True)
        if len(before) > _LINES_BEFORE_ERROR:
            output = b"".join((b"...\n", *before[-3:], output[error.start() :]))
    return output[:_SHOWN_BYTES]


def error_lines(output: bytes) -> list[bytes]:
    return re.findall(_ERROR_LINE, output)


def headline(output: bytes) -> str:
    """Return the first error as one short line."""
    # go begins with the package's name, after a `#`.
    lines = error_lines(output) or [each for each in output.splitlines() if each[:1] != b"#"]
    line = next(filter(bytes.strip, lines), b"").strip().decode(errors="surrogateescape")
    return truncate(line, _QUOTED_CHARACTERS)
