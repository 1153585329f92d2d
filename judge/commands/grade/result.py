"""The results of `judge grade`: one program's grade, one row, and all that the reports show."""

from collections import Counter
from typing import NamedTuple

from judge.model.problem import Problem
from judge.model.verdict import ExitStatus, Verdict

# If not all rows are kept, this many are: the first rows, and the first that were not judged.
_MAX_FIRST_ROWS, _MAX_ERROR_ROWS = 1000, 10


class Grade(NamedTuple):
    """The result of judging one program on all the cases. None means that a value is not known."""

    verdict: Verdict
    passed: int | None = None
    cases: int | None = None
    score: float | None = None
    max_score: float | None = None
    # The time of the slowest run, and the memory of the largest.
    time_s: float | None = None
    memory_bytes: int | None = None
    message: str = ""


class Row(NamedTuple):
    """One row of the output."""

    id: str | int
    grade: Grade

    def fields(self) -> dict[str, object]:
        return {"id": self.id, **self.grade._asdict()}


class GradeReport:
    """Counts the rows as they arrive. Its size is bounded, unless it keeps all rows."""

    def __init__(
        self, problem: Problem | None, expected: int, output: str | None, *, keeps_rows: bool
    ) -> None:
        # None for a .jsonl file, whose lines may name many problems.
        self.problem = problem
        # About how many rows there will be, for the progress bar.
        self.expected = expected
        self.output = output
        self.keeps_rows = keeps_rows
        self.rows: list[Row] = []
        self.errors: list[Row] = []
        self.verdicts: Counter[Verdict] = Counter()
        # For a .jsonl file: how many programs this command judged.
        self.judged: int | None = None
        # The explanations of the failures, if the students were judged in detail.
        self.details: list[str] | None = None

    def add(self, row: Row) -> None:
        self.verdicts[row.grade.verdict] += 1
        if self.keeps_rows or len(self.rows) < _MAX_FIRST_ROWS:
            self.rows.append(row)
        if row.grade.verdict is Verdict.JE and (
            self.keeps_rows or len(self.errors) < _MAX_ERROR_ROWS
        ):
            self.errors.append(row)

    @property
    def count(self) -> int:
        return self.verdicts.total()

    @property
    def status(self) -> ExitStatus:
        if self.verdicts[Verdict.JE]:
            return ExitStatus.ERROR
        return ExitStatus.OK if self.verdicts[Verdict.AC] == self.count else ExitStatus.FAILED
