"""Read a class's download: a folder or a zip with a file, a folder or a zip for each student.

`listing.py` lists the files, `students.py` finds out whose they are, and `program.py` finds the
program among one student's files, with the rules in `sources.py`.
"""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path

from judge.commands.grade.batch import error_grade
from judge.commands.grade.download.listing import listed_download, unpacked_files
from judge.commands.grade.download.program import find_code
from judge.commands.grade.download.students import Student, find_students
from judge.commands.grade.problems import GradedProblem
from judge.commands.grade.submission import Submission, UnusableSubmissionError
from judge.model.errors import JudgeError
from judge.model.quantities import short_list
from judge.output.text import printable


@contextmanager
def find_class(
    path: Path, problem: GradedProblem, not_students: Sequence[Path], patterns: list[str] | None
) -> Iterator[list[Student]]:
    """Give the students of a download, or only those whose names contain one of the `patterns`.

    `not_students` are files and folders that are left out if they are in the download's folder.
    """
    skipped = {os.path.relpath(each.resolve(), path.resolve()) for each in not_students}
    if os.curdir in skipped:
        raise JudgeError(f"{path}: is the problem's own folder; give the folder of the submissions")
    extensions = [extension for each in problem.languages for extension in each.extensions]
    with listed_download(path) as files:
        is_skipped = re.compile(rf"({'|'.join(map(re.escape, skipped))})(/|$|\.\d+\.bak$)").match
        own = [file for file in files if not is_skipped(file.name)]
        if not (students := find_students(own, extensions)):
            raise JudgeError(f"{path}: has no submissions; put a file or a folder there for each")
        if len(students) == 1 and len(students[0].files) > 1:
            problem.note(
                f"all the files count as the work of one student, {students[0].name}; if they are "
                "from several, give the folder that has a file or a folder for each"
            )
        yield _matching(students, patterns) if patterns else students


def _matching(students: list[Student], patterns: list[str]) -> list[Student]:
    names = [each.name for each in students]
    wanted = set()
    for pattern in patterns:
        like = [name for name in names if fnmatchcase(_plain(name), _plain(f"*{pattern}*"))]
        if not (pattern in names or like):
            known = short_list(names, 10)
            raise JudgeError(f"--student {pattern}: no student has this name; there are {known}")
        wanted.update([pattern] if pattern in names else like)
    return [each for each in students if each.name in wanted]


def _plain(text: str) -> str:
    """Return the text in lower case and without accents."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(each for each in letters if not unicodedata.combining(each))


def read_submissions(
    students: Sequence[Student], problem: GradedProblem, main_pattern: str | None
) -> Iterator[Submission]:
    """Yield a submission for each student, even if the work cannot be judged."""
    for student in students:
        work = None
        try:
            files = unpacked_files(student.files)
            code, remark = find_code(files, problem.languages, problem.grader_files, main_pattern)
            work = problem, code
        except UnusableSubmissionError as error:
            remark = str(error)
        except Exception as error:
            remark = error_grade(error).message
        remarks = "; ".join(filter(None, (remark, *student.remarks)))
        yield Submission(student.name, work, printable(remarks))
