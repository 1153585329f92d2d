"""The options and the entry point of `judge check`."""

from argparse import Namespace

from judge.cli.parser import CommandParser
from judge.cli.shared_options import add_running_options, add_spec_option, view
from judge.commands.check.once import check_once
from judge.commands.check.report import render, render_json
from judge.formats.load import find_contest
from judge.model.verdict import ExitStatus
from judge.output import console

_DESCRIPTION = """\
Look for mistakes in the problem itself: bad configuration, invalid inputs,
missing or duplicate files, a broken checker or other helper program, and
solutions that are slow or do not get the expected verdicts. Also find the
time limits that are safe."""
_EXAMPLES = """\
examples:
  judge check                         the problem in or above this folder
  judge check -C contest              every problem in a folder of problems
  judge check --strict --format json  for CI

exit status:
  0    no errors (there may be warnings)
  1    a solution fails or is not caught; with --strict, a warning
  2    an error in the command line, judge.yaml, a case or a helper program
  130  interrupted"""


def build_parser() -> CommandParser:
    parser = CommandParser("check", "[OPTION...]", _DESCRIPTION, _EXAMPLES)
    add_running_options(parser, solutions=False, cases=False)
    add_spec_option(parser)
    add = parser.add_argument
    add("--strict", action="store_true", help="fail on a warning too")
    parser.add_format_option(empty_json={"findings": []})
    add("-v", "--verbose", action="store_true", help="show every finding")
    return parser


def parse(arguments: list[str]) -> Namespace:
    return build_parser().parse_args(arguments)


def run(options: Namespace) -> ExitStatus:
    if contest := find_contest(options.folder, with_loose_files=False):
        from judge.commands.check.contest import check_contest

        return check_contest(options, contest)
    check_report = check_once(options)
    as_json = options.format == "json"
    console.write(render_json(check_report) if as_json else render(check_report, view(options)))
    return check_report.status
