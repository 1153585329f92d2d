"""The options of `judge add`."""

from argparse import Namespace

from judge.cli.parser import CommandParser, StoreOnce, whole_number
from judge.cli.shared_options import add_running_options, add_spec_option

STDIN = "-"
NEEDS_NAME = "give the case a name: `judge add NAME`, or `make case NAME=...`"
_USAGE = """\
NAME [OPTION...] [-- GENERATOR_ARGUMENT...]
       judge add [NAME] FILE [OPTION...]
       judge add --missing [OPTION...]"""
_DESCRIPTION = """\
Add a case. Its input is repaired and validated, and its answer is saved only
if every solution that must pass agrees with it. If you name a source FILE, an
answer that you give is saved even if that solution fails."""
_EXAMPLES = """\
examples:
  judge add edge                        paste the input, then press Ctrl-D
  judge add edge --input edge.txt       from a file; a pipe works too
  judge add big --seed 7 -- --rooms 50  from `generator 7 --rooms 50`
  judge add bug --input a --answer b --force
                                        save it even if a solution fails
  judge add A.cpp                       paste a sample and its answer for A.cpp
  judge add --missing                   create the answers that are missing

exit status:
  0    the case was saved
  1    a solution failed or disagreed, so nothing was saved
  2    an error in the command line, the name, the input or the problem
  130  interrupted"""


def parse(arguments: list[str]) -> Namespace:
    parser = build_parser()
    options = parser.parse_with_generator_arguments(arguments)
    rest = options.generator_arguments
    if options.name is None and rest:
        # `make case` puts `-- NAME` last, after any generator arguments.
        is_last = rest[-2:-1] == ("--",)
        options.name, rest = (rest[-1], rest[:-2]) if is_last else (rest[0], rest[1:])
    options.generator_arguments = rest
    # Some mistakes show only when it is known whether there is a problem folder.
    options.error = parser.error

    if options.missing:
        others = options.name, options.input, options.answer, options.seed
        if options.force or any(each is not None for each in others):
            parser.error("--missing takes no NAME, --input, --answer, --seed or --force")
    elif options.name is None and not options.solutions:
        parser.error(NEEDS_NAME)
    if options.seed is not None and options.input is not None:
        parser.error("--seed and --input both give the input; use only one")
    if rest and options.seed is None:
        parser.error("the arguments after `--` are for the generator, so give --seed too")
    if options.seed is None and options.input is None and not options.missing:
        options.input = STDIN
    return options


def build_parser() -> CommandParser:
    parser = CommandParser("add", _USAGE, _DESCRIPTION, _EXAMPLES)
    add = parser.add_argument
    add("name", nargs="?", metavar="NAME", help="the name of the case, such as edge or large/1")
    add("files", nargs="*", metavar="FILE", help="the source file that the sample is for")
    add("--input", action=StoreOnce, metavar="FILE", help="the input (default: stdin)")
    add(
        "--answer",
        action=StoreOnce,
        metavar="FILE",
        help="the answer, or - for stdin (default: computed)",
    )
    add(
        "--seed",
        type=whole_number(0, 2**64 - 1),
        metavar="N",
        help="generate the input with this seed",
    )
    add("--force", action="store_true", help="replace NAME; store --answer even if solutions fail")
    add("--missing", action="store_true", help="create an answer for every input that has none")
    solution_help = "run only this solution; may be repeated"
    add("--solution", action="append", dest="solutions", metavar="S", help=solution_help)
    add_running_options(parser, solutions=False, cases=False)
    add_spec_option(parser)
    return parser
