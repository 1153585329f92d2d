"""The command line of `judge mutate`."""

from argparse import Namespace
from collections.abc import Sequence

from judge.cli.parser import CommandParser, whole_number
from judge.cli.shared_options import (
    add_running_options,
    add_spec_option,
    generating_options_to_repeat,
    load_selected,
    options_to_repeat,
    selection,
    view,
)
from judge.cli.shell import judge_command, option, path_argument
from judge.commands.mutate.mutate import mutate
from judge.commands.mutate.originals import choose_originals
from judge.commands.mutate.report import json, table
from judge.commands.mutate.search.killing_inputs import DEFAULT_ROUNDS
from judge.commands.mutate.search.survivors import SearchRequest
from judge.formats.load import is_loose
from judge.judging.session import open_session
from judge.model.errors import JudgeError
from judge.model.problem import Solution
from judge.model.verdict import ExitStatus
from judge.output import console
from judge.output.status_line import StatusLine

_USAGE = "[SOLUTION...] [OPTION...] [-- GENERATOR_ARGUMENT...]"
_DESCRIPTION = """\
Find small bugs that the cases would not catch. Makes mutants (copies with one
small change) of accepted solutions in C++, C or Python, and judges them. If a
mutant passes every case, searches for a generated input that kills it (makes it
fail)."""
_EXAMPLES = """\
examples:
  judge mutate                  the accepted Python solutions, or else C and C++
  judge mutate main.cpp         one solution
  judge mutate fast --save      also add the missing cases
  judge mutate --rounds 5000    try more generated inputs
  judge mutate -- --size 20     search with `generator SEED --size 20`

exit status:
  0    every mutant is killed or possibly equivalent, after --save if given
  1    a case is missing, mutants survive and there is no generator or spec, or
       an accepted solution fails
  2    an error in the command line or the problem, or nothing to mutate
  130  interrupted"""


def build_parser() -> CommandParser:
    parser = CommandParser("mutate", _USAGE, _DESCRIPTION, _EXAMPLES)
    add = parser.add_argument
    add("--save", action="store_true", help="add a few small cases that kill the survivors")
    rounds = f"generated inputs to try (default: up to {DEFAULT_ROUNDS})"
    add("--rounds", type=whole_number(1, 10**9), metavar="N", help=rounds)
    seed = "the first input's seed (default: 1)"
    add("--seed", type=whole_number(0, 10**18), default=1, metavar="N", help=seed)
    parser.add_format_option(empty_json={"mutants": 0, "killed": 0, "survivors": [], "saved": []})
    add("-v", "--verbose", action="store_true", help="show every survivor and whole inputs")
    add_running_options(parser)
    add_spec_option(parser)
    return parser


def parse(arguments: list[str]) -> Namespace:
    return build_parser().parse_with_generator_arguments(arguments)


def run(options: Namespace) -> ExitStatus:
    problem = load_selected(options)
    originals = choose_originals(problem.solutions, named=bool(options.solutions))

    def all_solutions() -> Sequence[Solution]:
        if not options.solutions or is_loose(selection(options)):
            return problem.solutions
        try:
            return load_selected(options, lambda _: None, solutions=()).solutions
        except JudgeError as error:
            status.note(f"cannot load other solutions to confirm the answers: {error}")
            return ()

    search = SearchRequest(
        options.seed, options.rounds, options.generator_arguments, options.save, all_solutions
    )
    mutated = problem._replace(solutions=originals.chosen)
    with StatusLine() as status, open_session(mutated, options.jobs, status.note) as session:
        mutation = mutate(
            session, originals, search, lambda progress: status.show(table.status_text(progress))
        )
    if options.format == "json":
        console.write(json.render(mutation))
    else:
        console.write(table.render(mutation, view(options), _hints(options)))
    return mutation.status


def _hints(options: Namespace) -> table.Hints:
    arguments = ["mutate", *map(path_argument, options.solutions), "--save"]
    for pattern in options.case or ():
        arguments += option("--case", pattern)
    arguments += ["--seed", str(options.seed)] * (options.seed != 1)
    arguments += ["--rounds", str(options.rounds)] * bool(options.rounds)
    repeated = generating_options_to_repeat(options) + options_to_repeat(options)
    if options.generator_arguments:
        repeated += ["--", *options.generator_arguments]
    return table.Hints(
        judge_command(arguments + repeated),
        lambda seed: judge_command(["stress", "--seed", str(seed), *repeated]),
    )
