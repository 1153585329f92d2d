"""The options that choose what is run and how, which mean the same on every command."""

import os
from argparse import Namespace

from judge.cli.parser import CommandParser, argument_type, whole_number
from judge.cli.shell import judge_command, option, path_argument
from judge.files.units import parse_duration, parse_size
from judge.formats.load import Selection
from judge.model.quantities import exact_duration, exact_size
from judge.model.result import Result
from judge.output import console
from judge.output.view import View

_MAX_JOBS = 256


def add_running_options(
    parser: CommandParser, *, solutions: bool = True, cases: bool = True, jobs: bool = True
) -> None:
    add = parser.add_argument
    parser.set_defaults(case=None, jobs=None, verbose=False)
    if solutions:
        add("solutions", nargs="*", metavar="SOLUTION", help="a path or a bare name (default: all)")
    else:
        parser.set_defaults(solutions=[])
    if cases:
        add("--case", action="append", metavar="GLOB", help="only these cases; may be repeated")
    if jobs:
        number = whole_number(1, _MAX_JOBS)
        add("-j", "--jobs", type=number, metavar="N", help="runs at once (default: cores)")
    add("--time-limit", type=argument_type(parse_duration), metavar="T", help="such as 2s or 500ms")
    add("--memory-limit", type=argument_type(parse_size), metavar="M", help="such as 256MB")
    add("--sandbox", action="store_true", help="confine the solutions, for code you do not trust")


def selection(options: Namespace, *, unfinished: bool = False) -> Selection:
    return Selection(
        folder=options.folder,
        solutions=tuple(options.solutions),
        case_patterns=tuple(options.case or ()),
        time_s=options.time_limit,
        memory_bytes=options.memory_limit,
        sandbox=options.sandbox,
        unfinished=unfinished,
    )


def options_to_repeat(options: Namespace) -> list[str]:
    """Return the options that make another command run the same problem in the same way."""
    words = option("-C", str(options.folder)) if options.folder else []
    if options.time_limit:
        words += ["--time-limit", exact_duration(options.time_limit)]
    if options.memory_limit:
        words += ["--memory-limit", exact_size(options.memory_limit)]
    return words + ["--sandbox"] * options.sandbox


def solution_argument(options: Namespace, result: Result) -> str:
    solution = result.solution
    return path_argument(solution.name if options.folder else os.path.relpath(solution.path))


def view(options: Namespace) -> View:
    def rerun(result: Result) -> str:
        words = ["run", solution_argument(options, result), *option("--case", result.case.name)]
        return judge_command(words + options_to_repeat(options))

    for_terminal = options.format == "table"
    return View(
        rerun,
        width=console.width() if for_terminal else 100,
        colour=for_terminal and console.wants_colour(),
        verbose=options.verbose,
        expand_must_fail=bool(options.solutions),
    )
