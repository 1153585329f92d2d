"""The command line of `judge run`."""

from argparse import Namespace
from pathlib import Path

from judge.cli.html_page import PageCommandParser, add_html_option
from judge.cli.shared_options import add_running_options, load_selected
from judge.cli.signals import InterruptDelay
from judge.commands.run.once import judge_and_report
from judge.formats.load import find_contest
from judge.model.verdict import ExitStatus

_DESCRIPTION = "Run each solution on each case, and compare its output with the answer."
_EXAMPLES = """\
examples:
  judge run                          every solution on every case
  judge run iterative ~/mine.py      two solutions, by name and by path
  judge run --case 'large-*' -j 1    some cases, one run at a time
  judge run --time-limit 500ms       with a tighter limit
  judge run mine --watch             judge again whenever you save
  judge run --changed                run only what has changed
  judge run --first-failure          judge many solutions quickly
  judge run -C contest               every problem in a folder of problems
  judge run --format junit > r.xml   a report for CI

exit status:
  0    every solution did what was expected of it
  1    a solution did not
  2    an error in the command line or the problem, or a run could not be judged
  130  interrupted"""


def build_parser() -> PageCommandParser:
    parser = PageCommandParser("run", "[SOLUTION...] [OPTION...]", _DESCRIPTION, _EXAMPLES)
    add_running_options(parser, debug=True)
    add = parser.add_argument
    empty_json: dict[str, object] = {"solutions": [], "skipped": [], "results": []}
    parser.add_format_option("markdown", "junit", empty_json=empty_json)
    parser.set_defaults(error_reports={"junit": _junit_error})
    add_html_option(parser)
    add("--watch", action="store_true", help="after each save, repeat the affected runs")
    add(
        "--changed",
        action="store_true",
        help="run only what has changed since an earlier run --changed",
    )
    add("--fast", action="store_true", help="skip Python's start-up, and do not count its time")
    add("--first-failure", action="store_true", help="stop each solution at its first failing case")
    add(
        "--quick",
        action="store_true",
        help="stop each solution at its first failure, even if it must fail; "
        "with points, skip only the cases that cannot change its score",
    )
    add("-v", "--verbose", action="store_true", help="show every case and every failure")
    return parser


def parse(arguments: list[str]) -> Namespace:
    return build_parser().parse_with_page(arguments)


def run(options: Namespace) -> ExitStatus:
    if not options.solutions and (contest := find_contest(options.folder, with_loose_files=True)):
        from judge.commands.run.contest import run_contest

        return run_contest(options, contest)
    if options.watch:
        from judge.commands.run.watch.loop import watch

        return watch(options)
    return judge_and_report(options, lambda: load_selected(options), InterruptDelay())


def _junit_error(options: Namespace, message: str) -> str:
    from judge.commands.run.junit import render_error

    return render_error(message, options.folder or Path())
