"""Compute fingerprints: hashes that change whenever something that a result depends on changes.

This module reads no file's content. The caller supplies the digest of each file.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from judge.files.folders import walk_files
from judge.files.shown_paths import shown_path
from judge.model.checker import ProtocolProgram
from judge.model.format import Format
from judge.model.problem import Case, Problem, Solution
from judge.model.program import Language, Program

# In the list of a program's files, this stands for a module that was not found. It never has a
# digest, so nothing that depends on the program is reused.
UNKNOWN_MODULE = Path("<unknown module>")


class Fingerprints(NamedTuple):
    """The fingerprints of a problem's parts. The dictionaries are indexed by name."""

    # What all runs share: limits, checker, interactor and so on.
    shared: str
    # Each covers a solution's program and `shared`. The solutions and cases that a derived time
    # limit needs are included.
    solutions: dict[str, str]
    cases: dict[str, str]
    # Each covers a case and the validators, which decide whether its input is valid.
    validations: dict[str, str]


def fingerprint_problem(
    problem: Problem,
    time_limit_s: float,
    program_files: Mapping[str, Sequence[Path]],
    digests: Mapping[Path, bytes],
    identities: Mapping[str, str] | None = None,
) -> Fingerprints:
    """Fingerprint a problem as it was loaded, before a session made copies of its files.

    `time_limit_s` is the limit that the runs get, which may have been derived. `program_files`
    lists the files of each program, by the program's name. Anything that depends on a file
    without a digest gets a random fingerprint, so that it never matches a stored one.

    `identities` has a hash of each program's build and toolchain, by the program's name. If it is
    given, a program that is missing from it gets a random fingerprint too.
    """

    root, new_root = (json.dumps(str(each))[1:-1] for each in (problem.root, lasting_root(problem)))

    def hashed(*values: object) -> str:
        return _hash(json.dumps(_as_json(values)).replace(root, new_root))

    def content(path: Path) -> str:
        return (digests[path] if path in digests else os.urandom(16)).hex()

    def contents(paths: Iterable[Path]) -> str:
        # One string is much quicker to hash than a list, and a C++ program has hundreds of headers.
        return "\0".join(f"{path}\0{content(path)}" for path in paths)

    def of_program(program: Program) -> str:
        identity = None if identities is None else identities.get(program.name, os.urandom(16))
        return hashed(program, contents(program_files[program.name]), identity)

    def of_solution(solution: Solution) -> str:
        # On PyPy, the expectation decides whether a failed run is repeated on CPython.
        on_pypy = solution.pypy and (solution.pypy, solution.expectation)
        return hashed(of_program(solution.program), solution.load_failure, on_pypy)

    def of_case(case: Case) -> str:
        # The paths are left out, because a zip of cases is unpacked to a new folder each time.
        settings = case._replace(input=Path(), answer=Path(), files=case.files and Path())
        extra = [(path.relative_to(case.files or ""), content(path)) for path in _extra_files(case)]
        return hashed(settings, content(case.input), content(case.answer), extra)

    shared = hashed(
        _shared_settings(problem),
        [*map(of_program, _checker_and_interactor(problem))],
        contents(_included_files(problem)),
    )
    validators = hashed(
        problem.format,
        problem.raw_cases,
        problem.validators_needing_42,
        *map(of_program, problem.validators),
        contents(_spec_files(problem)),
    )
    own = {name: of_solution(each) for name, each in _all_solutions(problem).items()}
    cases = {name: of_case(each) for name, each in _all_cases(problem).items()}
    return Fingerprints(
        shared=shared,
        solutions={name: hashed(shared, time_limit_s, each) for name, each in own.items()},
        cases=cases,
        validations={name: hashed(validators, each) for name, each in cases.items()},
    )


def fingerprint(*values: object) -> str:
    """Hash plain data. The hash is the same in every process, and includes the values' types."""
    return _hash(json.dumps(_as_json(values)))


def lasting_root(problem: Problem) -> str:
    """Return a path for the problem that is the same in every command.

    A package in a zip is unpacked to a new folder each time, so it gets the path of the zip.
    """
    return os.path.realpath(shown_path(problem.root, problem.root))


def programs_of(problem: Problem) -> list[Program]:
    """Return every program that `judge run` may run for this problem."""
    grader = problem.scoring.custom_grader if problem.scoring else None
    helpers = (*_checker_and_interactor(problem), *problem.validators, problem.visualizer, grader)
    programs = (
        *(each.program for each in _all_solutions(problem).values()),
        *filter(None, helpers),
    )
    return list({each.name: each for each in programs}.values())


def files_of(problem: Problem, program_files: Mapping[str, Sequence[Path]]) -> list[Path]:
    """Return the files whose digests `fingerprint_problem` needs."""
    cases = _all_cases(problem).values()
    others = _included_files(problem), _spec_files(problem)
    lists = (*program_files.values(), *map(_case_files, cases), *others)
    paths = dict.fromkeys(path for each in lists for path in each)
    paths.pop(UNKNOWN_MODULE, None)
    return list(paths)


def _all_solutions(problem: Problem) -> dict[str, Solution]:
    """Return the selected solutions and those that a derived time limit needs, by name."""
    timed = problem.time_limit_rule.solutions if problem.time_limit_rule else ()
    return {each.name: each for each in (*timed, *problem.solutions)}


def _all_cases(problem: Problem) -> dict[str, Case]:
    """Return the selected cases and those that a derived time limit needs, by name."""
    timed = problem.time_limit_rule.cases if problem.time_limit_rule else ()
    return {each.name: each for each in (*timed, *problem.cases)}


def _checker_and_interactor(problem: Problem) -> list[Program]:
    """Return the checker program and the interactor, if the problem has them."""
    both = problem.checker, problem.interactor
    return [each.program for each in both if isinstance(each, ProtocolProgram)]


def _case_files(case: Case) -> list[Path]:
    return [case.input, case.answer, *_extra_files(case)]


def _extra_files(case: Case) -> list[Path]:
    """Return the files that a solution gets in its working folder with this case."""
    return _files_in(filter(None, [case.files]))


def _included_files(problem: Problem) -> list[Path]:
    """Return the files that may be added to a solution, by the format or as a grader."""
    graders = (file for grader in problem.graders for file in grader.files)
    return [*_files_in(problem.format.included_folders()), *graders]


def _spec_files(problem: Problem) -> list[Path]:
    return [problem.spec.path] if problem.spec else []


def _files_in(folders: Iterable[Path]) -> list[Path]:
    return [folder / name for folder in folders for name in sorted(walk_files(folder))]


def _shared_settings(problem: Problem) -> Problem:
    """Return the problem with only the settings that affect every run, such as the limits.

    The other fields are cleared. So a new field of `Problem` is part of every solution's
    fingerprint, unless it is cleared here.
    """
    return problem._replace(
        name="",
        solutions=(),
        skipped=(),
        cases=(),
        unselected_cases=(),
        unjudged_tests=0,
        cases_origin="",
        validators=(),
        validators_needing_42=(),
        spec=None,
        tidy=None,
        generator=None,
        visualizer=None,
        reference=None,
        time_limit_rule=None,
        # Each case already has the settings that it gets from these.
        groups=(),
        default_group="",
        special_cases=(),
        subtasks=(),
        has_point_settings=False,
        # Scores are computed from the results, and are not stored.
        scoring=None,
    )


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _as_json(value: object) -> object:
    """Convert a value for `json.dumps`, which raises TypeError for a type that is not handled."""
    if isinstance(value, Path | bytes):
        return [type(value).__name__, os.fsdecode(value)]
    if isinstance(value, Language):
        # A variable is listed as cleared only if the user's shell has set it. That changes no run.
        value = value._replace(environment=tuple(pair for pair in value.environment if pair[1]))
    if isinstance(value, frozenset):
        return _as_json(sorted(value))
    if isinstance(value, dict):
        return ["dict", *map(_as_json, value.items())]
    if not isinstance(value, tuple | list | Format):
        return value
    parts = vars(value).items() if isinstance(value, Format) else value
    # Without the type's name, `Exact()` would equal every other named tuple that has no fields.
    return [type(value).__name__, *map(_as_json, parts)]
