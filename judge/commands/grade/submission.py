"""A submission that has been read, and is ready to be judged."""

from typing import NamedTuple

from judge.commands.grade.problems import GradedProblem
from judge.commands.grade.result import Grade, Row
from judge.model.program import Language
from judge.model.quantities import MB, exact_size
from judge.model.verdict import Verdict

MAX_CODE_BYTES = 16 * MB
CODE_TOO_LARGE = f"its code is over the limit of {exact_size(MAX_CODE_BYTES)}"


class UnusableSubmissionError(Exception):
    """The reason why one submission cannot be judged. It becomes the message of its row."""


class Code(NamedTuple):
    """A program whose files are in memory, so that it can be sent to another machine."""

    language: Language
    # Pairs of a relative path and its content.
    files: tuple[tuple[str, bytes], ...]
    # The paths of the files to compile or run. The program starts in the first one.
    sources: tuple[str, ...]

    @property
    def size(self) -> int:
        return sum(len(content) for _, content in self.files)


class Submission(NamedTuple):
    """One student's work, or one line of a .jsonl file."""

    id: str | int
    # The problem and the code. If this is None, `remark` says why there is nothing to judge.
    work: tuple[GradedProblem, Code] | None
    # This is added to the message of the row.
    remark: str = ""


def row_of(submission: Submission, grade: Grade | None) -> Row:
    """Return a submission's row. `grade` is None if there was nothing to judge."""
    grade = grade or Grade(Verdict.JE)
    message = "; ".join(filter(None, (grade.message, submission.remark)))
    return Row(submission.id, grade._replace(message=message))
