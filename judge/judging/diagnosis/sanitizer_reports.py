"""Read the reports that AddressSanitizer and UndefinedBehaviorSanitizer print to stderr."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from judge.judging.diagnosis.stack_traces import shortened
from judge.languages.user_files import UserFiles
from judge.model.result import Diagnosis, SourceLine

_MAX_CALLERS = 3
# How much of the text before a report is searched for the reason why the program aborted.
_ABORT_TEXT_CHARACTERS = 8192
# UndefinedBehaviorSanitizer prints "FILE:LINE:COLUMN: runtime error: MESSAGE", and the program may
# then go on. After an "ERROR" of AddressSanitizer, the program ends.
_REPORT = re.compile(r"(?::(\d+)(?::\d+)?: runtime error: |==\d+==ERROR: \w+Sanitizer: )(.*)")
_BANNER = re.compile(r"(?:\w{7,17}Sanitizer:DEADLYSIGNAL\n)?(?:={65}\n)?\Z")
_CHECKED_CONTAINER_REPORT = re.compile(r"(?s)/\S+:\d+:\nIn function:\n.*\nError: .*")
_STACK = re.compile(r"(?m)(?:^ +#\d+ 0x.*\n)+")
# A frame is "#1 0x55aa in FUNCTION FILE:LINE:COLUMN". Both names may have spaces in them.
_FRAME = re.compile(r"(?m)^ +#\d+ 0x\w+ (.*?):(\d+)(?::\d+)?$")
_CANNOT_START = re.compile(
    "ReserveShadowMemoryRange failed|Shadow memory range interleaves"
    "|ASan runtime does not come first|error while loading shared libraries: lib\\w*san"
)
_OUT_OF_MEMORY = re.compile(
    "requested allocation size|allocator is (?:out of memory|trying)|out of memory|calloc param"
)
_OUT_OF_RANGE = "an index or pointer is out of range"
_MEANINGS = {
    "heap-buffer-overflow": _OUT_OF_RANGE,
    "global-buffer-overflow": _OUT_OF_RANGE,
    "stack-buffer-overflow": _OUT_OF_RANGE,
    "stack-buffer-underflow": _OUT_OF_RANGE,
    "dynamic-stack-buffer-overflow": _OUT_OF_RANGE,
    "heap-use-after-free": "the memory was freed, or its vector has grown and moved",
    "stack-use-after-scope": "the variable no longer exists",
}
_INVALID_ACCESS = "invalid memory access (a bad pointer, or an index far out of range)"
_SIGNALS = {
    "SEGV": _INVALID_ACCESS,
    "BUS": _INVALID_ACCESS,
    "FPE": "division by zero",
    "ILL": "illegal instruction",
    "TRAP": "illegal instruction",
    "ABRT": "abort() was called",
}
# What the C and C++ libraries print before they abort, and the message for each.
_ABORT_REASONS = (
    (r"Assertion [`'](.*)' failed\.\n\Z", "assertion failed: {}"),
    (r"Assertion failed: \((.*)\), function .*\n\Z", "assertion failed: {}"),
    (r"throwing an instance of '(.*)'\n  what\(\): +(.*)\n\Z", "uncaught exception {}: {}"),
    (r"throwing an instance of '(.*)'\n\Z", "uncaught exception {}"),
    (r"uncaught exception of type (.*)\n\Z", "uncaught exception {}"),
    # The checked containers and algorithms of GCC's library.
    (r"\nError: comparison doesn't meet", "the comparison is not strict; use < and not <="),
    (r"(?s)\nError: ((?:(?!\n\n).)*?)\.?\n\nObjects involved", "{}"),
)


class Finding(NamedTuple):
    """One error that a sanitizer reported."""

    message: str
    # The user's lines in the stack trace, with the innermost first.
    lines: list[SourceLine]
    # AddressSanitizer's name for the error, such as "SEGV". Empty for undefined behaviour.
    kind: str
    # The position in stderr at which the report starts.
    start: int

    @property
    def is_out_of_memory(self) -> bool:
        return self.kind == "out-of-memory"

    @property
    def is_stack_overflow(self) -> bool:
        return self.kind == "stack-overflow"

    @property
    def diagnosis(self) -> Diagnosis | None:
        """The diagnosis for this error, or None if the report has none of the user's lines."""
        if not self.lines:
            return None
        if self.is_stack_overflow:
            # The stack may run out in any function. The line to fix is the one that repeats.
            repeated = Counter(self.lines).most_common(1)[0][0]
            return Diagnosis(*repeated, self.message, is_stack_overflow=True)
        innermost, *callers = dict.fromkeys(self.lines)
        return Diagnosis(*innermost, self.message, tuple(callers[:_MAX_CALLERS]))


def could_not_start(stderr: str) -> bool:
    """Return whether the sanitizers ended the program before `main`, as under `ulimit -v`."""
    return _CANNOT_START.search(stderr) is not None


def find_cause(stderr: str, files: UserFiles) -> Finding | None:
    """Return the error that best explains a crash, or None if the sanitizers reported nothing.

    That is the error that ended the program. Undefined behaviour before it is often harmless, such
    as an overflow in a hash function, so it is chosen only if the program did not crash.
    """
    findings = list(_findings(stderr, files))
    if not findings:
        return None
    last = findings[-1]
    if not last.kind:
        # These two errors end the program, and a bad index is the likeliest cause of the others.
        if re.match("execution reached", last.message):
            return last
        return next((each for each in findings if each.message.startswith("index ")), findings[0])
    # Undefined behaviour on the line of the crash often says more than the signal does.
    same_line = [each for each in findings[:-1] if last.lines and each.lines[:1] == last.lines[:1]]
    related = [each for each in same_line if re.search("^index |null pointer|^div", each.message)]
    if related and last.kind in _MEANINGS:
        return last._replace(message=f"{last.kind} ({related[0].message})")
    if related and last.kind in ("SEGV", "BUS", "FPE"):
        return last._replace(message=related[0].message)
    return last


def _findings(stderr: str, files: UserFiles) -> Iterator[Finding]:
    reports = list(_REPORT.finditer(stderr))
    for index, report in enumerate(reports):
        end = reports[index + 1].start() if index + 1 < len(reports) else len(stderr)
        text = stderr[report.end() : end]
        # Only the first stack is that of the error. Later ones show where memory was allocated.
        stack = _STACK.search(text)
        lines = files.lines(_frames(stack[0] if stack else "", files))
        if report[1]:
            start = stderr.rfind("\n", 0, report.start()) + 1
            # The report's first line has a position even if no tool can read the stack.
            position = files.lines([(stderr[start : report.start()], report[1])])
            message = _undefined_behaviour(report[2], in_library=not position)
            yield Finding(shortened(message), lines or position, "", start)
        elif report is reports[-1]:
            # Such an error ends the program, so an earlier one is only text that it printed.
            before = stderr[max(0, report.start() - _ABORT_TEXT_CHARACTERS) : report.start()]
            own_text = _BANNER.sub("", before)
            kind, message = _fatal_error(report[2], text, own_text, lines)
            if kind == "ABRT":
                own_text = _CHECKED_CONTAINER_REPORT.sub("", own_text)
            start = report.start() - len(before) + len(own_text)
            yield Finding(shortened(message), lines, kind, start)


def _frames(stack: str, files: UserFiles) -> Iterator[tuple[str, str]]:
    """Yield the path and the line of each frame that is in one of the user's files."""
    for text, line in _FRAME.findall(stack):
        # The path starts after one of the spaces. An absolute path starts at the first ` /`.
        _, slash, rest = text.partition(" /")
        paths = [f"/{rest}"] if slash else [text[each.end() :] for each in re.finditer(" ", text)]
        if path := next(filter(files.name_of, paths), None):
            yield path, line


def _undefined_behaviour(message: str, *, in_library: bool) -> str:
    if in_library and "null pointer" in message:
        return "null pointer (the container may be empty)"
    if "without returning a value" in message:
        return "execution reached the end of a function that must return a value"
    return message


def _fatal_error(title: str, text: str, before: str, lines: list[SourceLine]) -> tuple[str, str]:
    """Return the kind of an error that ended the program, and the message for it.

    `title` is the report's first line, `text` is the rest, and `before` is the stderr before it.
    """
    if _OUT_OF_MEMORY.match(title):
        return "out-of-memory", "the program asked for too much memory"
    kind = title.removeprefix("attempting ").partition(" ")[0].rstrip(":")
    if kind == "stack-overflow":
        is_recursive = len(set(lines)) < len(lines)
        cause = "the recursion is too deep or endless" if is_recursive else "a huge local array?"
        return kind, f"stack overflow ({cause})"
    if kind == "SEGV" and "points to the zero page" in text:
        return kind, "null pointer"
    if kind == "ABRT":
        for pattern, template in _ABORT_REASONS:
            if reason := re.search(pattern, before):
                return kind, template.format(*reason.groups())
    if kind == "free":
        return kind, "bad-free (the pointer did not come from new or malloc)"
    return kind, f"{kind} ({_MEANINGS[kind]})" if kind in _MEANINGS else _SIGNALS.get(kind, kind)
