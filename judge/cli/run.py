"""judge run"""

import os
import sys
from argparse import Namespace
from collections.abc import Callable
from functools import cache
from importlib import import_module

from judge.cli import console
from judge.cli.options import CommandParser, explained
from judge.cli.shell import judge_command, path_argument
from judge.model.errors import JudgeError
from judge.model.problem import Problem
from judge.model.quantities import exact_duration, exact_size
from judge.model.result import Judgement, Result
from judge.model.verdict import Status
from judge.problem.load import Selection, load_problem
from judge.problem.units import parse_duration, parse_size
from judge.reports.progress import Progress
from judge.reports.view import View
from judge.workflows.run import judge_problem

_FORMATS = ("table", "json", "markdown", "junit")
# Programs read these, and need a well-formed document even where nothing was judged.
_FORMATS_WITH_ERRORS = ("json", "junit")
_MOST_JOBS = 256
_DESCRIPTION = "Run each solution on each case, and compare its output with the answer."
_EXAMPLES = """\
examples:
  judge run                          every solution on every case
  judge run iterative ~/mine.py      two solutions, by name and by path
  judge run --case 'large-*' -j 1    some cases, one run at a time
  judge run --time-limit 500ms       with a tighter limit
  judge run --format junit > r.xml   a report for CI

exit status:
  0    every solution did what was expected of it
  1    one did not
  2    the call, judge.yaml or a case is at fault, or a run could not be judged
  130  interrupted"""


def main(arguments: list[str]) -> Status:
    options = _parser().parse_intermixed_args(arguments)
    report = cache(lambda: import_module(f"judge.reports.{options.format}"))
    try:
        judgement = _judge(load_problem(_selection(options), console.note), options.jobs, report)
        console.write(report().render(judgement, _view(options)))
    except (JudgeError, OSError) as error:
        message = console.report_error(error)
        if options.format in _FORMATS_WITH_ERRORS:
            console.write(report().render_error(Status.ERROR, message))
        return Status.ERROR
    return judgement.status


def _parser() -> CommandParser:
    parser = CommandParser("run", "[SOLUTION...] [OPTION...]", _DESCRIPTION, _EXAMPLES)
    add = parser.add_argument
    add("solutions", nargs="*", metavar="SOLUTION", help="a path or a bare name (default: all)")
    add("--case", action="append", metavar="GLOB", help="only these cases; may be repeated")
    add("-j", "--jobs", type=explained(_jobs), metavar="N", help="runs at once (default: cores)")
    add("--time-limit", type=explained(parse_duration), metavar="T", help="such as 2s or 500ms")
    add("--memory-limit", type=explained(parse_size), metavar="M", help="such as 256MB")
    add("--format", choices=_FORMATS, default="table", metavar="F", help=", ".join(_FORMATS))
    add("-v", "--verbose", action="store_true", help="show every case and every failure")
    return parser


def _jobs(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= _MOST_JOBS):
        raise ValueError(f"`{text}` is not a whole number from 1 to {_MOST_JOBS}")
    return int(text)


def _selection(options: Namespace) -> Selection:
    return Selection(
        options.folder,
        tuple(options.solutions),
        tuple(options.case or ()),
        options.time_limit,
        options.memory_limit,
    )


def _judge(problem: Problem, jobs: int | None, load_report: Callable[[], object]) -> Judgement:
    terminal = sys.stderr if console.is_terminal(sys.stderr) else None
    progress = Progress(terminal, problem.run_count, console.width())

    def note(message: str) -> None:
        progress.clear()
        console.note(message)
        progress.draw()

    def on_result(result: Result) -> None:
        progress.add(result)
        # Importing tabulate takes as long as two runs. Afterwards, every core would wait for it.
        load_report()

    progress.draw()
    try:
        return judge_problem(problem, jobs, note, on_result)
    finally:
        progress.clear()


def _view(options: Namespace) -> View:
    def rerun(result: Result) -> str:
        solution = result.solution.name if options.folder else os.path.relpath(result.solution.path)
        words = ["run", path_argument(solution)]
        words += _option("--case", result.case.name)
        if options.folder:
            words += _option("-C", str(options.folder))
        if options.time_limit:
            words += ["--time-limit", exact_duration(options.time_limit)]
        if options.memory_limit:
            words += ["--memory-limit", exact_size(options.memory_limit)]
        return judge_command(words)

    for_terminal = options.format == "table"
    return View(
        rerun,
        width=console.width() if for_terminal else 100,
        colour=for_terminal and console.wants_colour(),
        verbose=options.verbose,
        expand_must_fail=bool(options.solutions),
    )


def _option(flag: str, value: str) -> list[str]:
    return [f"{flag}={value}"] if value.startswith("-") else [flag, value]
