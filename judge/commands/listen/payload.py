"""Read the JSON that Competitive Companion sends for one problem.

The extension copies its texts from a web page, so any field may be missing or have any content.
"""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from judge.files.normalize import normalize_stream
from judge.files.units import parse_duration, parse_size
from judge.model.execution import ONLINE_JUDGE_LIMITS, Limits
from judge.model.file_io import STANDARD_STREAMS, FileIO, file_io_of
from judge.model.quantities import exact_duration, exact_size, truncate

Value = TypeVar("Value")

MAX_SAMPLES = 1000
# A shorter time limit means that the extension has read seconds as milliseconds.
_MIN_TIME_MS = 10
_MIN_MEMORY_MB = 1
_MAX_TITLE_LENGTH = 200
_SURROGATE = re.compile("[\ud800-\udfff]")


class Sample(NamedTuple):
    """A sample case from the statement, as normalized text."""

    input: bytes
    answer: bytes


class Payload(NamedTuple):
    """A problem as the extension sent it. Its texts are not safe to print or to put in a path."""

    name: str
    url: str
    # The site and usually the contest, such as `Codeforces - Round 1`.
    group: str
    # The name in ASCII letters and digits. The extension writes Cyrillic names in Latin letters.
    class_name: str
    interactive: bool
    limits: Limits
    file_io: FileIO
    samples: tuple[Sample, ...]
    # The problems of a contest that are sent with one click have the same batch ID.
    batch_id: str
    batch_size: int
    # Messages for the user about the parts of the payload that could not be used.
    notes: tuple[str, ...]

    @property
    def title(self) -> str:
        """The name as one line of printable text."""
        line = " ".join(self.name[: 10 * _MAX_TITLE_LENGTH].split())
        return truncate("".join(filter(str.isprintable, line)).strip(), _MAX_TITLE_LENGTH)


def read_payload(body: bytes) -> Payload:
    """Parse the body of a request. Raise ValueError, with the reason, if it is not a problem."""
    try:
        fields = json.loads(body)
    except RecursionError:
        raise ValueError("its JSON is nested too deeply") from None
    except ValueError as error:
        raise ValueError(f"it is not valid JSON ({error})") from None
    if not isinstance(fields, dict) or not isinstance(fields.get("name"), str):
        raise ValueError("it is not a JSON object with a `name`")
    notes: list[str] = []
    batch = _field(fields, "batch", dict)
    java = _field(_field(fields, "languages", dict), "java", dict)
    return Payload(
        name=fields["name"],
        url=_field(fields, "url", str),
        group=_field(fields, "group", str),
        class_name=_field(java, "taskClass", str),
        interactive=bool(fields.get("interactive")),
        limits=_limits(fields, notes),
        file_io=_file_io(fields, notes),
        samples=_samples(fields.get("tests") or []),
        batch_id=_field(batch, "id", str),
        batch_size=_field(batch, "size", int),
        notes=tuple(notes),
    )


def _field(fields: dict[str, Any], key: str, kind: type[Value]) -> Value:
    """Return an optional field, or the empty value of `kind` if the field is not of that kind."""
    value = fields.get(key)
    return value if isinstance(value, kind) else kind()


def _limits(fields: dict[str, Any], notes: list[str]) -> Limits:
    """Return the limits. A limit that is missing or impossible gets the usual value, and a note."""
    usual = ONLINE_JUDGE_LIMITS
    time_s = _limit(fields.get("timeLimit"), _MIN_TIME_MS, "ms", parse_duration)
    memory_bytes = _limit(fields.get("memoryLimit"), _MIN_MEMORY_MB, "MB", parse_size)
    for value, kind, default in (
        (time_s, "time", exact_duration(usual.time_s)),
        (memory_bytes, "memory", exact_size(usual.memory_bytes)),
    ):
        if value is None:
            notes.append(
                f"no usable {kind} limit was sent, so it is {default}; correct it in judge.yaml"
            )
    return usual._replace(
        time_s=time_s or usual.time_s, memory_bytes=memory_bytes or usual.memory_bytes
    )


def _limit(number: object, minimum: int, unit: str, parse: Callable[[str], Value]) -> Value | None:
    """Return the limit, or None if it is below `minimum` or judge.yaml would not accept it."""
    try:
        return parse(f"{number}{unit}") if float(str(number)) >= minimum else None
    except ValueError:
        return None


def _file_io(fields: dict[str, Any], notes: list[str]) -> FileIO:
    """Return the files that solutions use. If they cannot be used, return stdin and stdout."""
    sides = {"stdin": _field(fields, "input", dict), "stdout": _field(fields, "output", dict)}
    if sides["stdin"].get("type") == "regex":
        # At Meta Hacker Cup, contestants download an input and run their solution themselves.
        reason = "the site gives a pattern for the name of the input file"
    else:
        names = [
            _field(side, "fileName", str) if side.get("type") == "file" else stream
            for stream, side in sides.items()
        ]
        try:
            return file_io_of(names)
        except ValueError:
            shown = " and ".join(f"`{truncate(name, 40)}`" for name in names)
            reason = f"the file names {shown} cannot be used"
    notes.append(
        f"{reason}, so solutions read stdin and write stdout; "
        "to use files, set `file_io` in judge.yaml"
    )
    return STANDARD_STREAMS


def _samples(tests: object) -> tuple[Sample, ...]:
    if not isinstance(tests, list):
        raise ValueError("its `tests` is not a list")
    if len(tests) > MAX_SAMPLES:
        raise ValueError(f"it has over {MAX_SAMPLES:,} samples")
    samples = []
    for number, test in enumerate(tests, 1):
        texts = [test.get(key) if isinstance(test, dict) else None for key in ("input", "output")]
        if not all(isinstance(text, str) for text in texts):
            raise ValueError(f"its sample {number} does not have an `input` and an `output` text")
        sample = Sample(*(_normalized(str(text)) for text in texts))
        # A sample with no input and no answer comes from an empty box on the page.
        if sample.input.strip() or sample.answer.strip():
            samples.append(sample)
    return tuple(samples)


def _normalized(text: str) -> bytes:
    """Return the text in UTF-8, with LF line ends, a final newline and no byte order mark."""
    # JSON can hold a surrogate (half of a UTF-16 pair), but UTF-8 cannot.
    return b"".join(normalize_stream([_SURROGATE.sub("\ufffd", text).encode()], "a sample"))
