"""The options that choose what to run and how. They mean the same in every command."""

import os
from argparse import Action, ArgumentError, ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from judge import log
from judge.checkers.names import CHECKER_NAMES, parse_checker
from judge.cli.parser import CommandParser, StoreOnce, argument_type, whole_number
from judge.cli.shell import judge_command, option, path_argument
from judge.files.shown_paths import problem_folder
from judge.files.units import parse_duration, parse_size
from judge.formats.load import Selection, is_loose, load_problem, nearest_problem
from judge.model.errors import JudgeError
from judge.model.file_io import FileIO, parse_file_io
from judge.model.problem import Problem, Solution
from judge.model.quantities import exact_duration, exact_size
from judge.output import console
from judge.output.view import View

MAX_SEED = 2**63 - 1
_MAX_JOBS = 256
# These commands always save cases. Others do so with --save.
_SAVING_COMMANDS = ("add", "generate")
# A time limit that is at least this large, and has no unit, was probably meant as milliseconds.
_UNLIKELY_SECONDS = 100


class _StoreChecker(StoreOnce):
    advice = "give only one (float-nocase=1e-6 allows both any letter case and rounding)"

    def shown(self, value: str) -> str:
        return value.lower()


class _StoreFileIO(StoreOnce):
    advice = "give it once, with both names, such as input.txt,output.txt"

    def shown(self, value: FileIO) -> str:
        return value.option_value


class _StoreTimeLimit(Action):
    """Stores --time-limit in seconds, with a note if the user may have meant milliseconds."""

    def __call__(
        self,
        parser: ArgumentParser,
        namespace: Namespace,
        value: object,
        option_string: str | None = None,
    ) -> None:
        text = str(value).strip()
        try:
            namespace.time_limit = seconds = parse_duration(text)
        except ValueError as error:
            raise ArgumentError(self, str(error)) from None
        namespace.notes = {key: note for key, note in namespace.notes.items() if key != self.dest}
        if seconds >= _UNLIKELY_SECONDS and not text[-1].isalpha():
            namespace.notes[self.dest] = (
                f"--time-limit {text} means {seconds:g} seconds; for milliseconds, write {text}ms"
            )


def add_running_options(
    parser: CommandParser,
    *,
    solutions: bool = True,
    cases: bool = True,
    jobs: bool = True,
    checker: bool = True,
    debug: bool = False,
) -> None:
    """Add the shared options to `parser`. The flags choose those that the command takes."""
    add = parser.add_argument
    parser.set_defaults(
        case=None, cases_from=None, jobs=None, checker=None, verbose=False, debug=False
    )
    parser.set_defaults(spec=None, generator=None, reference=None)
    if solutions:
        add("solutions", nargs="*", metavar="SOLUTION", help="a path or just a name (default: all)")
    else:
        parser.set_defaults(solutions=[])
    if cases:
        add("--case", action="append", metavar="GLOB", help="only these cases; may be repeated")
        add(
            "--cases-from",
            action=StoreOnce,
            type=Path,
            metavar="PATH",
            help="take the cases from this folder or zip",
        )
    if jobs:
        number = whole_number(1, _MAX_JOBS)
        add("-j", "--jobs", type=number, metavar="N", help="parallel runs (default: one per core)")
    add("--time-limit", action=_StoreTimeLimit, metavar="T", help="such as 2s or 500ms")
    add("--memory-limit", type=argument_type(parse_size), metavar="M", help="such as 256MB")
    if checker:
        name = argument_type(_checker_name)
        add("--checker", action=_StoreChecker, type=name, metavar="C", help=CHECKER_NAMES)
    add(
        "--file-io",
        action=_StoreFileIO,
        type=argument_type(parse_file_io),
        metavar="FILES",
        help="solutions use files: sum (for sum.in and sum.out), or input.txt,output.txt",
    )
    add("--sandbox", action="store_true", help="isolate solutions that you do not trust")
    if debug:
        add("--debug", action="store_true", help="build with sanitizers, warnings and -DLOCAL")


def add_spec_option(parser: CommandParser) -> None:
    """Add --spec. Call this after `add_running_options`."""
    parser.add_argument(
        "--spec", action=StoreOnce, metavar="FILE", help="a spec that describes the input"
    )


def add_generating_options(parser: CommandParser) -> None:
    """Add --spec, --generator and --reference. Call this after `add_running_options`."""
    add_spec_option(parser)
    add = partial(parser.add_argument, action=StoreOnce, metavar="FILE")
    add("--generator", help="a program that prints the input for a seed")
    add("--reference", help="the solution that gives the right answers")


def _checker_name(text: str) -> str:
    """Return the text, or raise ValueError if it does not name a built-in checker."""
    parse_checker(text, f"write {CHECKER_NAMES} (a checker program is set in judge.yaml)")
    return text


def selection(options: Namespace) -> Selection:
    """Return the problem folder, solutions, cases and limits that the options select."""
    return Selection(
        folder=options.folder,
        solutions=tuple(options.solutions),
        case_patterns=tuple(options.case or ()),
        cases_from=options.cases_from,
        time_s=options.time_limit,
        memory_bytes=options.memory_limit,
        sandbox=options.sandbox,
        checker=options.checker or "",
        file_io=options.file_io,
        debug=options.debug,
        spec=options.spec,
        generator=options.generator,
        reference=options.reference,
        saves_cases=options.command_name in _SAVING_COMMANDS or bool(vars(options).get("save")),
        makes_missing_cases=True,
        jobs=options.jobs,
    )


def load_selected(
    options: Namespace, note: Callable[[str], None] = console.note, **changes: Any
) -> Problem:
    """Load the problem that the options select. `changes` replace fields of the `Selection`."""
    return load_problem(selection(options)._replace(**changes), note)


def load_all_solutions(options: Namespace) -> tuple[Solution, ...]:
    """Return all solutions in the problem folder, also those not named. Loose files have none."""
    if is_loose(selection(options)) or not nearest_problem(options.folder):
        return ()
    return load_selected(
        options,
        lambda _: None,
        unfinished=True,
        solutions=(),
        solutions_optional=True,
        makes_missing_cases=False,
    ).solutions


def find_file(flag: str, argument: str, folder: Path | None) -> Path:
    """Return the file that an option such as --input names, or raise JudgeError.

    A relative path is looked up first in `folder` and then in the current folder, like the path of
    a solution with -C.
    """
    places = [folder / argument, Path(argument)] if folder else [Path(argument)]
    path = next(filter(os.path.exists, places), None)
    if path is None or path.is_dir():
        raise JudgeError(f"{flag} {argument}: {'is a folder' if path else 'no such file'}")
    return path


def options_to_repeat(options: Namespace) -> list[str]:
    """Return the options that make another command run the same problem in the same way."""
    arguments = option("-C", str(options.folder)) if options.folder else []
    if options.cases_from:
        arguments += option("--cases-from", str(options.cases_from))
    if options.time_limit:
        arguments += ["--time-limit", exact_duration(options.time_limit)]
    if options.memory_limit:
        arguments += ["--memory-limit", exact_size(options.memory_limit)]
    if options.checker:
        arguments += ["--checker", options.checker]
    if options.file_io is not None:
        arguments += option("--file-io", options.file_io.option_value)
    return arguments + ["--sandbox"] * options.sandbox + ["--debug"] * options.debug


def generating_options_to_repeat(options: Namespace) -> list[str]:
    """Return the options that make another command use the same inputs and the same answers."""
    named = {name: getattr(options, name) for name in ("reference", "generator", "spec")}
    return [word for name, path in named.items() if path for word in option(f"--{name}", path)]


def rerun_command(options: Namespace, solution: Solution, case_name: str) -> str:
    """Return the `judge run` command that runs one solution on one case."""
    base = options.folder or Path()
    if base.is_file():
        # In a zip, a path starts in the package or else in the current folder.
        root = problem_folder()
        base = root if root and solution.path.is_relative_to(root) else Path()
    paths = [os.path.relpath(solution.path, base.resolve())]
    if len(options.solutions) > 1 and _names_loose_files(options):
        # The case may be named after another of the files, and would not be found without it.
        paths = options.solutions
    arguments = ["run", *map(path_argument, paths), *option("--case", case_name)]
    return judge_command(arguments + options_to_repeat(options))


def _names_loose_files(options: Namespace) -> bool:
    with log.ignoring("cannot find the problem again", JudgeError):
        return is_loose(selection(options))
    return False


def view(options: Namespace) -> View:
    """Return the display settings that the options and the terminal ask for."""
    for_terminal = options.format == "table"
    return View(
        lambda result: rerun_command(options, result.solution, result.case.name),
        width=console.width() if for_terminal else 100,
        colour=for_terminal and console.wants_colour(),
        verbose=options.verbose,
        expand_must_fail=bool(options.solutions),
        root=problem_folder(),
        whole_names=not (for_terminal and os.isatty(1)),
    )
