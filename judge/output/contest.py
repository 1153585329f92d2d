"""The report of a whole contest: each problem's usual report, and then one summary."""

import json
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

from judge.model.quantities import count
from judge.model.verdict import ExitStatus
from judge.output import console
from judge.output.json import document, error_document
from judge.output.tabulating import GAP, column_width, plain_table
from judge.output.text import clip_distinct, clip_end, printable
from judge.output.view import BOLD, GREEN, RED, YELLOW, View

# What a command finds out about one problem.
Outcome = TypeVar("Outcome")
_MIN_NAME_WIDTH = 12
_MAX_CHARACTERS_IN_MEMORY = 2**20
_COLOURS = {ExitStatus.OK: GREEN, ExitStatus.INTERRUPTED: YELLOW}


class ProblemRow(NamedTuple):
    """One problem in the summary. Its texts are not escaped yet."""

    # The name of the problem's folder or zip.
    folder: str
    status: ExitStatus
    # The problem's own name. Empty if it could not be read.
    name: str = ""
    # The cells of the command's own columns. Empty if the problem has no results.
    figures: tuple[str, ...] = ()
    # Why the status is not OK. The paths in it are from the current folder.
    reason: str = ""
    was_started: bool = True

    @property
    def result(self) -> str:
        return self.status.name if self.was_started else "not run"


class ContestSummary(NamedTuple):
    """The result of each problem of a contest."""

    # The headers of the command's own columns.
    columns: tuple[str, ...]
    rows: list[ProblemRow]

    @property
    def status(self) -> ExitStatus:
        return max(row.status for row in self.rows)

    @property
    def has_names(self) -> bool:
        """Whether the table needs a column for the names, because the folders do not give them."""
        return any(row.name not in ("", row.folder) for row in self.rows)

    @property
    def header(self) -> list[str]:
        return ["problem", *["name"] * self.has_names, "result", *self.columns]

    def cells(self, row: ProblemRow) -> list[str]:
        """Return a problem's printable cell for each column of `header`."""
        names = [row.folder, *[row.name or "-"] * self.has_names]
        return [*map(printable, names), row.result, *(row.figures or "-" * len(self.columns))]

    @property
    def conclusion(self) -> str:
        """The report's last line, such as `FAILED: 2 of 3 problems OK, 1 failed`."""
        counts = Counter(row.status for row in self.rows)
        parts = [f"{counts[ExitStatus.OK]:,} of {count(len(self.rows), 'problem')} OK"]
        for status, words in (
            (ExitStatus.FAILED, "failed"),
            (ExitStatus.ERROR, "with an error"),
            (ExitStatus.INTERRUPTED, "not finished"),
        ):
            parts += [f"{counts[status]:,} {words}"] if counts[status] else []
        return f"{self.status.name}: {', '.join(parts)}"


class Spool:
    """Holds the part of a report that must wait for the totals. A long text goes to a file."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(  # noqa: SIM115
            _MAX_CHARACTERS_IN_MEMORY, "w+", encoding="utf-8"
        )

    def add(self, pieces: Iterable[str]) -> None:
        for piece in pieces:
            self._file.write(piece)

    def take(self) -> Iterator[str]:
        """Yield all of the text in pieces. Nothing can be added afterwards."""
        with self._file as file:
            file.seek(0)
            while piece := file.read(_MAX_CHARACTERS_IN_MEMORY):
                yield piece


class ContestReport(Generic[Outcome]):
    """Prints a contest's report in one format.

    For each problem, call `start` if work on it starts, and then `add` or `add_error`. At the end,
    call `finish`.
    """

    def start(self, title: str, view: View) -> None:
        """Say which problem comes next, if people read this format while it is printed."""

    def add(self, folder: str, outcome: Outcome, view: View) -> None:
        """Add a problem's usual report."""
        raise NotImplementedError

    def add_error(self, folder: str, status: ExitStatus, message: str) -> None:
        """Add a problem that has no results, because of an error or an interrupt."""
        raise NotImplementedError

    def finish(self, summary: ContestSummary, view: View) -> None:
        raise NotImplementedError


class TableReport(ContestReport[Outcome]):
    """The report as plain text. `render` gives a problem's usual report."""

    def __init__(self, render: Callable[[Outcome, View], Iterable[str]]) -> None:
        self._render = render
        self._gap = ""

    def start(self, title: str, view: View) -> None:
        console.write(self._gap + view.paint(f"=== {printable(title)} ===", BOLD) + "\n")
        self._gap = "\n"

    def add(self, folder: str, outcome: Outcome, view: View) -> None:
        console.write_all(self._render(outcome, view))

    def add_error(self, folder: str, status: ExitStatus, message: str) -> None:
        # The message is on stderr, and the summary repeats it.
        if status is ExitStatus.ERROR:
            console.write("ERROR: there are no results\n")

    def finish(self, summary: ContestSummary, view: View) -> None:
        self.start("Summary", view)
        reasons = "\n".join(
            view.wrap(row.reason, first=f"{printable(row.folder)}: ")
            for row in summary.rows
            if row.reason
        )
        colour = GREEN if summary.status is ExitStatus.OK else RED
        conclusion = view.paint(view.wrap(summary.conclusion), colour)
        blocks = (_plain_summary(summary, view), reasons, conclusion)
        console.write("\n\n".join(filter(None, blocks)) + "\n")


def _plain_summary(summary: ContestSummary, view: View) -> str:
    header, body = summary.header, [summary.cells(row) for row in summary.rows]
    result_column = header.index("result")
    if not view.whole_names:
        widths = [GAP + column_width(column) for column in zip(header, *body, strict=True)]
        room = view.width - sum(widths[result_column:])
        # The folder gets its room first, because the user needs it for -C.
        for_names = min(widths[1], GAP + _MIN_NAME_WIDTH) if summary.has_names else 0
        folder_width = min(widths[0] - GAP, max(room - for_names, _MIN_NAME_WIDTH))
        folders = clip_distinct((cells[0] for cells in body), folder_width)
        for cells in body:
            cells[0] = folders[cells[0]]
            if summary.has_names:
                cells[1] = clip_end(cells[1], max(room - folder_width - GAP, _MIN_NAME_WIDTH))
    for cells, row in zip(body, summary.rows, strict=True):
        cells[result_column] = view.paint(row.result, _COLOURS.get(row.status, RED))
    return plain_table(header, body)


class MarkdownReport(TableReport[Outcome]):
    """The report as Markdown, with a top-level heading for each problem and for the summary."""

    def start(self, title: str, view: View) -> None:
        from judge.output.markdown import escaped

        console.write(f"{self._gap}# {escaped(title)}\n\n")
        self._gap = "\n"

    def add_error(self, folder: str, status: ExitStatus, message: str) -> None:
        from judge.output.markdown import escaped

        if status is ExitStatus.ERROR:
            console.write(f"**ERROR:** {escaped(message)}\n")

    def finish(self, summary: ContestSummary, view: View) -> None:
        from judge.output.markdown import escaped, markdown_table

        self.start("Summary", view)
        body = [[*map(escaped, summary.cells(row))] for row in summary.rows]
        reasons = "\n".join(
            f"- **{escaped(row.folder)}**: {escaped(row.reason)}"
            for row in summary.rows
            if row.reason
        )
        blocks = (markdown_table(summary.header, body), reasons, f"**{summary.conclusion}**")
        console.write("\n\n".join(filter(None, blocks)) + "\n")


class JsonReport(ContestReport[Outcome]):
    """The report as one JSON object. `empty_fields` are those of the command's error object."""

    def __init__(
        self, render: Callable[[Outcome, View], Iterable[str]], empty_fields: dict[str, object]
    ) -> None:
        self._render = render
        self._empty_fields = empty_fields
        self._objects = Spool()
        self._comma = ""

    def add(self, folder: str, outcome: Outcome, view: View) -> None:
        self._add_object(folder, iter(self._render(outcome, view)))

    def add_error(self, folder: str, status: ExitStatus, message: str) -> None:
        self._add_object(folder, iter([error_document(status, message, self._empty_fields)]))

    def finish(self, summary: ContestSummary, view: View) -> None:
        console.write(document(summary.status, problems=[]).removesuffix("]}\n"))
        console.write_all(self._objects.take())
        console.write("]}\n")

    def _add_object(self, folder: str, pieces: Iterator[str]) -> None:
        """Add a JSON document, with `folder` as its first field."""
        start = f'{self._comma}{{"folder": {json.dumps(folder)}, {next(pieces).removeprefix("{")}'
        self._objects.add([start.removesuffix("\n")])
        self._objects.add(piece.removesuffix("\n") for piece in pieces)
        self._comma = ", "
