"""Extract the errors from a compiler's output."""

import os
import re
from collections.abc import Iterable, Mapping

from judge.model.quantities import truncate

_MAX_SHOWN_BYTES = 16 * 1024
_MAX_SUMMARY_CHARACTERS = 200
_MAX_LINES_BEFORE_ERROR = 8
_ERROR_LINE = (
    rb"(?im)^.*?(?:\berror\b(?:\[\w+\])?:"
    rb"|undefined reference|multiple definition|relocation truncated).*"
)
_POSITION = r"([^\s:][^:]*:\d+(?::\d+)?)"
# The start of a line about a library's file. Its path is absolute, and the user's are relative.
_IN_LIBRARY = r"(?:In file included from | +from )?/[^:]*:(?:\d| In )"


def first_errors(output: bytes, renamed: Mapping[str, str]) -> bytes:
    """Return the part of the output to show, with temporary paths replaced by the user's paths."""
    for printed, known in renamed.items():
        output = output.replace(os.fsencode(printed), os.fsencode(known))
    # Leave out warnings that would push the first error off the screen.
    if error := re.search(_ERROR_LINE, output):
        before = output[: error.start()].splitlines(keepends=True)
        if len(before) > _MAX_LINES_BEFORE_ERROR:
            output = b"".join((b"...\n", *before[-3:], output[error.start() :]))
    return output[:_MAX_SHOWN_BYTES]


def error_lines(output: bytes) -> list[bytes]:
    return re.findall(_ERROR_LINE, output)


def error_summary(output: bytes) -> str:
    """Return the first error as one short line."""
    # go first prints a line with `#` and the package's name, which is not an error.
    lines = error_lines(output) or [each for each in output.splitlines() if each[:1] != b"#"]
    line = next(filter(bytes.strip, lines), b"").strip().decode(errors="surrogateescape")
    return truncate(line, _MAX_SUMMARY_CHARACTERS)


def without_library_notes(lines: Iterable[str]) -> list[str]:
    """Return the lines without the notes and the quoted code of library headers. Errors are kept.

    One wrong use of a C++ template gives many such lines, and they rarely help.
    """
    kept, in_library = [], False
    for line in lines:
        # An indented line quotes the code that the line before it is about.
        in_library = bool(re.match(_IN_LIBRARY, line)) or (in_library and line.startswith(" "))
        if not in_library or error_lines(line.encode(errors="surrogateescape")):
            kept.append(line)
    return kept


def errors_by_position(lines: Iterable[str]) -> dict[str, str]:
    """Return the first error at each position, such as `{"a.cpp:5:3": "error: expected ';'"}`.

    GCC reports the wrong use of a template, such as `sort` without an `operator<`, in the library's
    header. Such an error gets the position of the user's line that uses the template.
    """
    errors: dict[str, str] = {}
    template_use = previous = ""
    for line in lines:
        position = message = ""
        if match := re.match(rf"{_POSITION}: +required from here", line):
            template_use = match[1]
        elif match := re.match(rf"{_POSITION}: (?:fatal )?error: (.*)", line):
            position, message = match[1], match[2]
            # The paths of the files in the problem folder are relative.
            if os.path.isabs(position):
                position = template_use or position
            else:
                template_use = ""
        elif match := re.match(r"(\S[^:]*\.go:\d+:\d+): (.*)", line):
            # go does not write the word "error".
            position, message = match[1], match[2]
        elif (match := re.match(rf" *--> {_POSITION}$", line)) and previous.startswith("error"):
            # rustc writes the position on the line after the message.
            position, message = match[1], previous.partition(": ")[2]
        if position:
            errors.setdefault(position, f"error: {truncate(message, _MAX_SUMMARY_CHARACTERS)}")
        previous = line
    return errors
