"""judge run"""

from argparse import Namespace
from collections.abc import Callable
from functools import cache
from importlib import import_module

from judge.cli import console
from judge.cli.options import CommandParser
from judge.cli.selecting import add_running_options, selection, view
from judge.cli.status_line import StatusLine
from judge.engine.session import open_session
from judge.execution.facilities import usable_cores
from judge.model.errors import JudgeError
from judge.model.result import Judgement, Result
from judge.model.verdict import Status
from judge.problem.load import load_problem
from judge.reports.progress import RunCounter
from judge.workflows.run import judge_problem

_FORMATS = ("table", "json", "markdown", "junit")
# Programs read these, and need a well-formed document even where nothing was judged.
_FORMATS_WITH_ERRORS = ("json", "junit")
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
        judgement = _judge(options, report)
        console.write(report().render(judgement, view(options)))
    except (JudgeError, OSError) as error:
        message = console.report_error(error)
        if options.format in _FORMATS_WITH_ERRORS:
            console.write(report().render_error(Status.ERROR, message))
        return Status.ERROR
    return judgement.status


def _parser() -> CommandParser:
    parser = CommandParser("run", "[SOLUTION...] [OPTION...]", _DESCRIPTION, _EXAMPLES)
    add_running_options(parser)
    add = parser.add_argument
    add("--format", choices=_FORMATS, default="table", metavar="F", help=", ".join(_FORMATS))
    add("--fast", action="store_true", help="skip Python's start-up; the times leave it out too")
    add("-v", "--verbose", action="store_true", help="show every case and every failure")
    return parser


def _judge(options: Namespace, load_report: Callable[[], object]) -> Judgement:
    problem = load_problem(selection(options), console.note)
    counter = RunCounter(problem.run_count)
    jobs = min(options.jobs or usable_cores(), problem.run_count)

    def on_result(result: Result) -> None:
        counter.add(result)
        status.show(str(counter))
        # Importing tabulate takes as long as two runs. Afterwards, every core would wait for it.
        load_report()

    with StatusLine() as status:
        status.show(str(counter))
        with open_session(problem, jobs, status.note) as session:
            return judge_problem(session, on_result, fast=options.fast)
