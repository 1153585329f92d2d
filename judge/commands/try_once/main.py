"""The options of `judge try`, and the function that runs it."""

from argparse import Namespace
from pathlib import Path

from judge.cli.parser import CommandParser, StoreOnce
from judge.cli.shared_options import add_running_options, find_file, load_selected
from judge.commands.try_once.program_input import open_source
from judge.commands.try_once.report import report_build_failure, report_run
from judge.commands.try_once.run_once import run_once
from judge.judging.session import open_session
from judge.model.checker import Exact
from judge.model.errors import JudgeError
from judge.model.problem import Problem
from judge.model.program import BuildFailure
from judge.model.quantities import count, exact_duration, short_list
from judge.model.verdict import ExitStatus
from judge.output import console
from judge.output.status_line import StatusLine

# The time limit in a package that states none. `judge run` works it out by timing the accepted
# solutions on all cases, which takes too long here.
_UNKNOWN_TIME_LIMIT_S = 10.0
_DESCRIPTION = """\
Build one file, run it once, and show everything that it prints. The output is
not checked. The last line on stderr gives the time and the memory."""
_EXAMPLES = """\
examples:
  judge try A.cpp                    paste or type the input
  judge try A.cpp --input in.txt     read the input from a file
  judge try A.cpp --debug < in.txt   also look for undefined behaviour
  judge try gen.py > big.in          save the output

exit status:
  0    the program ended normally
  1    it did not compile, crashed, or went over a limit
  2    an error in the command line or the problem
  130  interrupted"""


def parse(arguments: list[str]) -> Namespace:
    parser = build_parser()
    options, unknown = parser.parse_known_intermixed_args(arguments)
    if len(unknown) == 1 and not unknown[0].startswith("-"):
        parser.error(f"give only one file; if {unknown[0]} is the input, put --input before it")
    options = parser.parse_intermixed_args(arguments)
    options.solutions = [options.file]
    return options


def build_parser() -> CommandParser:
    parser = CommandParser("try", "FILE [--input FILE] [OPTION...]", _DESCRIPTION, _EXAMPLES)
    add = parser.add_argument
    add("file", metavar="FILE", help="a source file, or the name of a solution")
    add("--input", action=StoreOnce, metavar="FILE", help="the input (default: stdin)")
    add_running_options(parser, solutions=False, cases=False, jobs=False, checker=False, debug=True)
    return parser


def run(options: Namespace) -> ExitStatus:
    with open_source(_input_path(options)) as source, StatusLine() as status:
        problem = _for_one_run(load_selected(options, without_cases=True), options.file)
        (solution,) = problem.solutions
        if solution.program.language.build:
            status.show(f"building {options.file}")
        with open_session(problem, 1, status.note) as session:
            status.clear()
            if isinstance(build := session.build_of(solution), BuildFailure):
                return report_build_failure(problem, build)
            result = run_once(session, solution, source)
            return report_run(session, result)


def _input_path(options: Namespace) -> Path | None:
    """Return the file that --input names, or None for stdin."""
    if options.input in (None, "-"):
        return None
    return find_file("--input", options.input, options.folder)


def _for_one_run(problem: Problem, name: str) -> Problem:
    """Return the problem without the programs that one unchecked run does not need."""
    if len(problem.solutions) != 1:
        names = [each.name for each in problem.solutions]
        raise JudgeError(
            f"{name}: has {count(len(names), 'solution')}; name one: {short_list(names)}"
        )
    if problem.interactor:
        console.note("the interactor is not run, so the input must give its replies")
    limits = problem.limits
    if problem.time_limit_rule:
        limits = limits._replace(time_s=_UNKNOWN_TIME_LIMIT_S)
        console.note(f"the problem states no time limit, so it is {exact_duration(limits.time_s)}")
    return problem._replace(
        # A solution that fails on PyPy would be run again on CPython.
        solutions=(problem.solutions[0]._replace(pypy=None),),
        limits=limits,
        checker=Exact(),
        interactor=None,
        time_limit_rule=None,
    )
