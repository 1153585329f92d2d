"""Read submissions from a .jsonl file, one line at a time."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from judge.commands.grade.problems import GradedProblem, Problems
from judge.commands.grade.submission import (
    CODE_TOO_LARGE,
    MAX_CODE_BYTES,
    Code,
    Submission,
    UnusableSubmissionError,
)
from judge.files.chunks import read_chunks
from judge.files.normalize import normalize_stream
from judge.model.errors import JudgeError
from judge.model.program import Language
from judge.model.quantities import exact_size, truncate
from judge.output.text import printable

_MAX_LINE_BYTES = 2 * MAX_CODE_BYTES
_MAX_ID_LENGTH = 1000
_EXAMPLE = '{"id": "1", "language": "cpp", "source": "..."}'
_OTHER_NAMES = {"golang": "go", "node": "javascript", "nodejs": "javascript", "g++": "cpp"}
# The version at the end of a name such as `c++17` or `python 3.11`. Python 2 is another language.
_VERSION = r"(?<![\d. -])(?<!python)(?<!py)[ -]?\d[\d.]*$|(?<=python)[ -]?3[\d.]*$|(?<=py)3$"


def read_lines(path: Path, label: str, problems: Problems) -> Iterator[Submission]:
    """Yield a submission for each line that is not blank, even if the line is bad."""
    for number, line in enumerate(_lines(path, label), start=1):
        if line is not None and not line.strip():
            continue
        submission_id: str | int = f"line {number}"
        try:
            fields = _parse(line)
            submission_id = _id_of(fields)
            yield Submission(submission_id, _work_of(fields, problems))
        except UnusableSubmissionError as error:
            yield Submission(submission_id, None, printable(f"{label}:{number}: {error}"))


def _lines(path: Path, label: str) -> Iterator[bytes | None]:
    """Yield each line of the file, or None for one that is too long to hold in memory."""
    pieces: list[bytes] = []
    size = 0
    for chunk in normalize_stream(read_chunks(path), label):
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            yield b"".join([*pieces, end]) if size + len(end) <= _MAX_LINE_BYTES else None
            pieces, size = [], 0
        size += len(rest)
        if size <= _MAX_LINE_BYTES:
            pieces.append(rest)


def _parse(line: bytes | None) -> dict[str, object]:
    if line is None:
        raise UnusableSubmissionError(f"the line is over {exact_size(_MAX_LINE_BYTES)}")
    try:
        # Files that were joined with `cat` may have a byte order mark on any line.
        fields = json.loads(line.decode("utf-8-sig"), strict=False)
    except UnicodeDecodeError:
        raise UnusableSubmissionError("the line is not UTF-8; save the file as UTF-8") from None
    except (ValueError, RecursionError) as error:
        reason = "it is too deeply nested, or a number is too long"
        if isinstance(error, json.JSONDecodeError):
            reason = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        message = f"the line is not JSON ({reason}); write each submission on one line"
        raise UnusableSubmissionError(message) from None
    if not isinstance(fields, dict):
        raise UnusableSubmissionError(f"the line is not a JSON object such as {_EXAMPLE}")
    return fields


def _id_of(fields: dict[str, object]) -> str | int:
    value = fields.get("id")
    if value is None:
        raise UnusableSubmissionError(f"`id` is missing; write {_EXAMPLE}")
    is_allowed = isinstance(value, str | int) and not isinstance(value, bool)
    if not (is_allowed and len(str(value)) <= _MAX_ID_LENGTH):
        limit = f"of at most {_MAX_ID_LENGTH:,} characters"
        raise UnusableSubmissionError(f"`id` must be a string or a whole number, {limit}")
    assert isinstance(value, str | int)
    return value


def _work_of(fields: dict[str, object], problems: Problems) -> tuple[GradedProblem, Code]:
    name, source = _text(fields, "language"), _text(fields, "source")
    path = "" if fields.get("problem") is None else _text(fields, "problem")
    try:
        problem = problems.at(path)
    except JudgeError as error:
        which = f"problem {truncate(path, 200)}" if path else "the line names no `problem`"
        raise UnusableSubmissionError(f"{which}: {error}") from None
    language = _language_called(name, problem.languages)
    try:
        content = source.removeprefix("\ufeff").encode()
    except UnicodeEncodeError as error:
        half = f"half of a Unicode character ({source[error.start]})"
        raise UnusableSubmissionError(f"`source` has {half}; remove it") from None
    if len(content) > MAX_CODE_BYTES:
        raise UnusableSubmissionError(CODE_TOO_LARGE)
    file = ("Main" if language.family in ("java", "kotlin") else "main") + language.extensions[0]
    return problem, Code(language, ((file, content),), (file,))


def _text(fields: dict[str, object], key: str) -> str:
    if key not in fields:
        raise UnusableSubmissionError(f"`{key}` is missing; write {_EXAMPLE}")
    if not isinstance(value := fields[key], str):
        raise UnusableSubmissionError(f"`{key}` must be a string")
    return value


def _language_called(name: str, languages: tuple[Language, ...]) -> Language:
    """Return the language with this name or extension. A version after the name is ignored."""
    whole = name[:100].strip().lower()
    for word in (whole, re.sub(_VERSION, "", whole)):
        wanted = _OTHER_NAMES.get(word, word)
        by_name = (each for each in languages if each.name.lower() in (word, wanted))
        by_extension = (each for each in languages if f".{word.lstrip('.')}" in each.extensions)
        if language := next(by_name, None) or next(by_extension, None):
            return language
    known = ", ".join(each.name for each in languages)
    raise UnusableSubmissionError(
        f"no language is called `{truncate(name, 40)}`; write one of {known}, or add it under "
        "`languages` in judge.yaml"
    )
