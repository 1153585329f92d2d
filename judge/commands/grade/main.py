"""The options of `judge grade`, and the function that runs it."""

import os
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path

from judge.cli.html_page import PageCommandParser, add_html_option
from judge.cli.parser import StoreOnce
from judge.cli.shared_options import add_running_options, selection, view
from judge.commands.grade import report
from judge.commands.grade.batch import require_sandbox
from judge.commands.grade.download import find_class, read_submissions
from judge.commands.grade.grading import Grading, LocalWorker, Workers
from judge.commands.grade.lines import read_lines
from judge.commands.grade.output_file import OutputFile
from judge.commands.grade.problems import Problems
from judge.commands.grade.progress_file import ProgressFile
from judge.commands.grade.result import GradeReport
from judge.files.new_text import line_count
from judge.model.errors import JudgeError
from judge.model.quantities import count
from judge.model.verdict import ExitStatus
from judge.output import console
from judge.output.status_line import StatusLine

_DESCRIPTION = """\
Judge submissions in the sandbox. Each gets a row with a verdict and a score.

SUBMISSIONS is a folder or a zip with a file, a folder or a zip for each
student, as Moodle, Canvas and Blackboard give it. It can also be a .jsonl file
with one submission on each line."""
_EXAMPLES = """\
examples:
  judge grade class.zip --output grades.csv   a row for each student, for Excel
  judge grade class.zip --html class.html     a page with every run
  judge grade class.zip --student ana         one student's failures in full
  judge grade all.jsonl --output rows.jsonl   repeat it to go on after a stop

exit status:
  0    every submission got AC
  1    every submission was judged, and some failed
  2    a submission could not be judged, or there was another error
  130  interrupted"""


def build_parser() -> PageCommandParser:
    parser = PageCommandParser("grade", "SUBMISSIONS [OPTION...]", _DESCRIPTION, _EXAMPLES)
    add = parser.add_argument
    add("submissions", type=Path, metavar="SUBMISSIONS", help="a folder, a zip or a .jsonl file")
    add("--output", action=StoreOnce, type=Path, metavar="FILE", help="a .csv or .jsonl file")
    add_html_option(parser)
    add("--student", action="append", metavar="NAME", help="only this student, in full")
    add("--main", action=StoreOnce, metavar="GLOB", help="the file to judge, if there are several")
    add("--scheduler", action=StoreOnce, metavar="ADDRESS", help="judge on this Dask cluster")
    add_running_options(parser, solutions=False)
    add("--no-sandbox", action="store_true", help="only if you trust every submission")
    parser.add_format_option(empty_json={"submissions": 0, "rows": []})
    return parser


def parse(arguments: list[str]) -> Namespace:
    parser = build_parser()
    options = parser.parse_with_page(arguments)
    options.is_bulk = options.submissions.suffix.lower() == ".jsonl"
    if options.sandbox and options.no_sandbox:
        parser.error("give either --sandbox or --no-sandbox")
    if options.student and options.output:
        parser.error("--output needs every student; remove it, or remove --student")
    if options.student and options.scheduler:
        parser.error("--student judges on this machine; remove --scheduler")
    if options.is_bulk and (options.student or options.main):
        parser.error("--student and --main are for a folder or a zip, not for a .jsonl file")
    return options


def run(options: Namespace) -> ExitStatus:
    options.page.begin()
    path = _find_submissions(options)
    base = options.folder or Path()
    output = OutputFile(base / options.output, path) if options.output else None
    if not (options.no_sandbox or options.scheduler):
        require_sandbox()
    with StatusLine() as status:
        wanted = selection(options)._replace(without_solutions=True)
        problems = Problems(wanted, not options.no_sandbox, _once(status.note), path.parent)
        grade = _grade_lines if options.is_bulk else _grade_class
        grades = grade(options, path, problems, output, status)
    if options.html and grades.details is None:
        from judge.commands.grade.page import render

        options.page.write_results(render(grades))
    render_report = report.render_json if options.format == "json" else report.render_table
    console.write_all(render_report(grades, view(options)))
    return grades.status


def _grade_class(
    options: Namespace,
    path: Path,
    problems: Problems,
    output: OutputFile | None,
    status: StatusLine,
) -> GradeReport:
    """Grade a download. The output is written at the end, so that it never lacks a student."""
    problem = problems.current
    written = filter(None, (options.html, options.output))
    not_students = [problem.root, *((options.folder or Path()) / each for each in written)]
    with (
        find_class(path, problem, not_students, options.student) as students,
        ProgressFile(None) as progress,
    ):
        ready = problem.ready(progress)
        grades = GradeReport(
            ready, len(students), output.label if output else None, keeps_rows=True
        )
        read = partial(read_submissions, students, problem, options.main)
        is_done = False
        if options.student or (options.html and not options.scheduler):
            from judge.commands.grade.details import grade_in_detail

            is_done = grade_in_detail(options, list(read()), problem, grades, status)
        if not is_done:
            with _workers(options, status) as workers:
                status.show(report.progress(grades))
                for row in Grading(progress, workers, options.jobs).rows(read()):
                    grades.add(row)
                    status.show(report.progress(grades))
    if output and (backup := output.replace(grades.rows)):
        status.note(f"{output.label} may have had your own changes, so it is kept as {backup.name}")
    return grades


def _grade_lines(
    options: Namespace,
    path: Path,
    problems: Problems,
    output: OutputFile | None,
    status: StatusLine,
) -> GradeReport:
    """Grade a .jsonl file, and write each row as soon as it is known."""
    grades = GradeReport(
        None, line_count(path), output.label if output else None, keeps_rows=not output
    )
    submissions = read_lines(path, str(options.submissions), problems)
    if not (first := next(submissions, None)):
        raise JudgeError(f"{options.submissions}: has no submissions; write one on each line")
    with (
        _workers(options, status) as workers,
        ProgressFile(output.progress_path if output else None) as progress,
    ):
        grading = Grading(progress, workers, options.jobs)
        rows = grading.rows(chain([first], submissions))
        if output:
            if not output.path.exists():
                # The user has removed the rows to start again.
                progress.clear()
                output.create()
            rows = output.update(rows)
        status.show(report.progress(grades))
        try:
            for row in rows:
                grades.add(row)
                status.show(report.progress(grades))
        except (JudgeError, KeyboardInterrupt):
            if output:
                status.clear()
                saved = f"{output.label} has the first {count(grades.count, 'row')}"
                console.note(f"{saved}; run the same command again to go on")
            raise
    grades.judged = grading.judged
    return grades


def _find_submissions(options: Namespace) -> Path:
    """Return the path of SUBMISSIONS. It is looked up first in the folder of -C."""
    given: Path = options.submissions
    path = next(filter(os.path.exists, [(options.folder or Path()) / given, given]), None)
    if path is None:
        raise JudgeError(f"{given}: no such file or folder")
    is_file = path.is_file() and path.suffix.lower() in (".zip", ".jsonl")
    if not (is_file or (path.is_dir() and not options.is_bulk)):
        raise JudgeError(
            f"{given}: give a folder, a .zip or a .jsonl file with the submissions; "
            "to judge one source file, use `judge run`"
        )
    return Path(path)


@contextmanager
def _workers(options: Namespace, status: StatusLine) -> Iterator[Workers]:
    if not options.scheduler:
        yield LocalWorker()
        return
    from judge.commands.grade.cluster import connect

    with connect(options.scheduler, status.note) as cluster:
        yield cluster


def _once(note: Callable[[str], None]) -> Callable[[str], None]:
    """Return a function that prints each note only once. Every batch would repeat its notes."""
    seen: set[str] = set()

    def note_once(message: str) -> None:
        if message not in seen:
            seen.add(message)
            note(message)

    return note_once
