"""Quote the longer texts of a run: the compiler's output, the transcript and stderr.

A failed run shows them in its explanation. An accepted run shows them only with -v.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from judge.files.shown_paths import with_shown_locations
from judge.languages.user_files import UserFiles
from judge.model.result import ProblemResult, Result
from judge.model.verdict import Verdict
from judge.output.text import clip_middle, fold, printable, width_of
from judge.output.view import DIM, GREEN, View

_STDERR_LINES, _VERBOSE_STDERR_LINES = 10, 30
_MAX_ROWS_PER_DETAIL_LINE = 3
# With this many rows of the compiler's output, a CE still fits on a screen of 24 rows.
_SHORT_COMPILER_ROWS = 10
# The start of a line, up to the end of its first `a.cpp:5:3:` or Python's `"a.py", line 5`.
_UP_TO_LOCATION = r'.{0,300}?(?:\.[A-Za-z][\w+]*(?::\d{1,9}){1,2}[:)]?|", line \d{1,9})'
# The text after a location gets at least this many columns.
_MIN_WIDTH_AFTER_LOCATION = 24


def accepted_blocks(
    problem_result: ProblemResult, view: View, names: dict[str, str]
) -> Iterator[str]:
    """With -v, yield the message, the transcript and the stderr of each accepted run that has any.

    A run with a transcript or stderr gets its own block of text. Runs that have only a message from
    the checker take one line each, and share a block.
    """
    messages: list[str] = []
    for solution_result in view.grid_columns(problem_result) if view.verbose else ():
        for result in map(Result.with_details, solution_result.with_verdict(Verdict.AC)):
            where = f" {names[result.solution.name]} on {result.case.name}"
            message = f": {result.message}" if result.message else ""
            title = view.keeping_paths().labelled("AC", GREEN, where + message)
            if lines := [*detail_lines(result, view), *stderr_lines(result, view)]:
                yield "\n".join([title, *lines])
            elif result.message:
                messages.append(title)
    if messages:
        yield "\n".join(messages)


def detail_lines(result: Result, view: View) -> list[str]:
    """Return the compiler's output or the transcript with its heading, or [] if there is none."""
    if not result.detail:
        return []
    heading = view.paint(f"  {printable(result.detail.title)}:", DIM)
    if result.detail.transcript:
        return [heading, *_quoted(result.detail.lines, view.width, _MAX_ROWS_PER_DETAIL_LINE)]
    return [heading, *_compiler_rows(result.detail.lines, result, view)]


def _compiler_rows(lines: Sequence[str], result: Result, view: View) -> list[str]:
    """Quote the compiler's output. Without -v, shorten a long one that goes into library code."""
    from judge.languages.building.compiler_errors import without_library_notes

    def rows_of(*chosen: str) -> list[str]:
        shown = with_shown_sources(chosen, result, view)
        return _quoted(shown, view.width, _MAX_ROWS_PER_DETAIL_LINE)

    all_rows, kept = rows_of(*lines), without_library_notes(lines)
    if view.verbose or len(all_rows) <= _SHORT_COMPILER_ROWS or len(kept) == len(lines):
        return all_rows
    rows: list[str] = []
    for line in kept:
        if len(longer := rows + rows_of(line)) > _SHORT_COMPILER_ROWS:
            break
        rows = longer
    return [*rows, view.paint("  `judge run -v` shows more of the compiler's output", DIM)]


def stderr_lines(result: Result, view: View) -> list[str]:
    """Return the last lines of the run's stderr with their heading, or [] if it is blank."""
    if not (result.execution and (tail := result.execution.stderr_tail.rstrip())):
        return []
    max_lines = _VERBOSE_STDERR_LINES if view.verbose else _STDERR_LINES
    lines = tail.decode(errors="surrogateescape").split("\n")[-max_lines:]
    later = " (the solution crashed only after it was rejected)" if result.crashed_later else ""
    quoted = _quoted(with_shown_sources(lines, result, view), view.width)
    return [view.paint(f"  end of stderr{later}:", DIM), *quoted]


def with_shown_sources(lines: Iterable[str], result: Result, view: View) -> tuple[str, ...]:
    """Return the lines with the file of each `FILE:LINE` as a path from the current folder."""
    files = UserFiles(result.solution.program)
    return tuple(with_shown_locations(files.with_user_paths(each), view.root) for each in lines)


def _quoted(lines: Iterable[str], width: int, rows: int = 1) -> list[str]:
    """Return the lines as a quotation, with `|` in front of each.

    A long line is wrapped. If it needs more than about `rows` rows, its middle is left out.
    """
    return [
        ("  : " if index else "  | ") + row
        for line in lines
        for index, row in enumerate(_rows(printable(line.expandtabs(4)), width - 4, rows))
    ]


def _rows(line: str, width: int, max_rows: int) -> list[str]:
    """Fit a line into about `max_rows` rows, but keep its first `FILE:LINE` whole."""
    rows = fold(clip_middle(line, width * max_rows), width)
    location = re.match(_UP_TO_LOCATION, line)
    if not location or rows[0].startswith(location[0]):
        return rows
    start, rest = location[0], line[location.end() :]
    rest = clip_middle(rest, max(width * max_rows - width_of(start), _MIN_WIDTH_AFTER_LOCATION))
    return [start, *fold(rest, width)] if rest and max_rows > 1 else [start + rest]
