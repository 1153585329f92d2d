"""The `judge stress` command: its options, and the code that runs it and prints the report."""

from argparse import Namespace

from judge.cli.parser import CommandParser, argument_type, whole_number
from judge.cli.shared_options import (
    MAX_SEED,
    add_generating_options,
    add_running_options,
    generating_options_to_repeat,
    load_all_solutions,
    load_selected,
    options_to_repeat,
    rerun_command,
    view,
)
from judge.cli.shell import judge_command, option, path_argument
from judge.commands.stress import json_report, report
from judge.commands.stress.result import StressOutcome
from judge.commands.stress.rounds import DEFAULT_ROUNDS, DEFAULT_SECONDS, MAX_ROUNDS
from judge.commands.stress.selection import select_solutions
from judge.commands.stress.stress import StressRequest, stress_test
from judge.files.units import parse_duration
from judge.formats.case_store import case_name, require_unused_name
from judge.judging.session import open_session
from judge.model.errors import JudgeError
from judge.model.verdict import ExitStatus
from judge.output import console
from judge.output.status_line import StatusLine
from judge.testgen.generator import ARGUMENTS_WITHOUT_GENERATOR, HOW_TO_GENERATE, require_generator

_USAGE = "[SOLUTION...] [OPTION...] [-- GENERATOR_ARGUMENT...]"
_DESCRIPTION = """\
Run the solutions on generated inputs until one fails, then shrink that input.
The inputs come from a generator or a spec, or else are guessed from the cases.
Outputs are compared with those of the reference solution. If there is no
reference, the majority of the solutions decides."""
_EXAMPLES = """\
examples:
  judge stress A.cpp --reference brute.py
                                       guess the inputs from the samples
  judge stress A.cpp --debug           look for crashes and undefined behaviour
  judge stress                         test every solution that must pass
  judge stress mine --save corner      save the shrunk input as cases/corner.in
  judge stress --spec input.spec --budget 1min
  judge stress -- --size 5-8           run `generator SEED --size 5-8`

exit status:
  0    no failure was found
  1    a solution failed, or the solutions disagree
  2    an error in the command line, the spec or a helper program
  130  interrupted"""


def build_parser() -> CommandParser:
    parser = CommandParser("stress", _USAGE, _DESCRIPTION, _EXAMPLES)
    add = parser.add_argument
    rounds_help = (
        f"how many inputs (default: {DEFAULT_ROUNDS}, or as many as fit in {DEFAULT_SECONDS}s)"
    )
    add("--rounds", type=whole_number(1, MAX_ROUNDS), metavar="N", help=rounds_help)
    duration = argument_type(parse_duration)
    add("--budget", type=duration, metavar="T", help="search for this long, such as 10s or 2min")
    seed = whole_number(0, MAX_SEED)
    add("--seed", type=seed, default=1, metavar="N", help="the first round's seed (default: 1)")
    add("--save", metavar="NAME", help="save the shrunk input and its answer as a case")
    add("--no-shrink", action="store_true", help="report the failing input as it was generated")
    add_running_options(parser, debug=True)
    add_generating_options(parser)
    parser.add_format_option(
        empty_json={"rounds": 0, "failure": None, "inputs_from": None, "spec": None}
    )
    return parser


def parse(arguments: list[str]) -> Namespace:
    return build_parser().parse_with_generator_arguments(arguments)


def run(options: Namespace) -> ExitStatus:
    problem = load_selected(options, unfinished=True, many_runs=True)
    guesses = not (problem.generator or problem.spec)
    if guesses and not problem.cases:
        raise JudgeError(
            "the problem has no generator, and no case to guess the inputs from; add a sample, "
            "name the samples' folder with --cases-from, or " + HOW_TO_GENERATE
        )
    if guesses and options.generator_arguments:
        raise JudgeError(ARGUMENTS_WITHOUT_GENERATOR)
    if not guesses:
        require_generator(problem, options.generator_arguments, console.note)
    # A script that tests a problem with its own generator must be able to trust that status 0
    # means that outputs were compared.
    allow_one = options.debug or bool(options.generator) or not problem.generator
    selected = select_solutions(
        problem, bool(options.solutions), lambda: load_all_solutions(options), allow_one=allow_one
    )
    save_as = None
    if options.save is not None:
        save_as = case_name(problem, options.save)
        require_unused_name(problem, save_as)
    request = StressRequest(
        selected,
        options.seed,
        options.rounds,
        options.generator_arguments,
        save_as,
        budget_s=options.budget,
        shrinks=not options.no_shrink,
    )
    problem = problem._replace(solutions=selected.tested, cases=problem.cases if guesses else ())
    with StatusLine() as status, open_session(problem, options.jobs, status.note) as session:
        outcome = stress_test(
            session,
            request,
            lambda progress: status.show(report.progress(progress)),
            status.show_now,
        )
    as_json = options.format == "json"
    console.write(json_report.render(outcome) if as_json else _table(options, outcome))
    return outcome.status


def _table(options: Namespace, outcome: StressOutcome) -> str:
    """Return the report for people, with the command that the user may want to run next."""

    def stress_command(seed: int, *extra: str) -> str:
        arguments = ["stress", *map(path_argument, options.solutions), "--seed", str(seed), *extra]
        arguments += generating_options_to_repeat(options)
        for pattern in options.case or ():
            arguments += option("--case", pattern)
        for_generator = ["--", *options.generator_arguments] if options.generator_arguments else []
        return judge_command(arguments + options_to_repeat(options) + for_generator)

    failure = outcome.failure
    if failure is None:
        next_command = stress_command(outcome.first_seed + outcome.rounds)
    elif failure.saved_name:
        next_command = rerun_command(options, failure.details.result.solution, failure.saved_name)
    else:
        next_command = stress_command(
            failure.seed, "--rounds", "1", *["--no-shrink"] * options.no_shrink
        )
    return report.render(outcome, view(options), next_command)
