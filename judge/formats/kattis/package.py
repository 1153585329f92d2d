"""A package, with the judge.yaml beside it if there is one, as a Problem."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from judge.formats.config import Config
from judge.formats.kattis.case_settings import SettingsReader
from judge.formats.kattis.data import Data
from judge.formats.kattis.domjudge import with_domjudge_time_limit
from judge.formats.kattis.expectations import SUBMISSIONS_FOLDER, Demands
from judge.formats.kattis.files import PackageFiles
from judge.formats.kattis.format import KattisFormat
from judge.formats.kattis.metadata import read_metadata
from judge.formats.kattis.submissions import Submissions
from judge.formats.kattis.validators import find_input_validators, find_output_validator
from judge.formats.selection import Selection
from judge.model.checker import ProtocolProgram, Tokens
from judge.model.errors import JudgeError
from judge.model.problem import Case, CaseGroup, Problem, Solution, TimeLimitRule
from judge.model.quantities import some

CaseOrGroup = TypeVar("CaseOrGroup", Case, CaseGroup)


def load_package(root: Path, selection: Selection, note: Callable[[str], None]) -> Problem:
    files = PackageFiles(root)
    metadata = read_metadata(files)
    config = Config(root)
    is_time_given = bool(selection.time_s) or config.sets("time_limit")
    if not is_time_given:
        metadata = with_domjudge_time_limit(metadata, files, note)
    validators = find_input_validators(files, metadata.version, config.languages)
    checker, interactor = find_output_validator(files, metadata, config.languages, note)
    problem = config.applied_to(
        Problem(
            metadata.name,
            root,
            KattisFormat(files, metadata, validators.by_the_format),
            metadata.limits,
            checker=checker,
            interactor=interactor,
            validators=validators.programs,
        )
    )
    by_default = isinstance(checker, Tokens) and problem.checker is checker
    reader = SettingsReader(files, metadata, validators.names, check_flags=by_default)
    data = Data(files, metadata.version, reader)
    grader = problem.interactor or problem.checker
    custom = isinstance(grader, ProtocolProgram) and grader.protocol == "kattis"
    names = [case.name for case in data.cases]
    demands = Demands(files, metadata.version, names, has_messages=custom)
    submissions = Submissions(files, metadata, demands, config.languages)

    if not_run := validators.not_run + data.other_folders:
        note(f"not supported, so not run: {some(not_run, 10)}")
    if files.misnamed:
        allowed = "the format allows only letters, digits, `_`, `.` and `-` in a name"
        note(f"passed over, as {allowed}: {some(files.misnamed)}")
    if files.switched_off:
        note(f"skipped, as the name ends in .disabled or .template: {some(files.switched_off)}")
    solutions = _selected(submissions, selection, root, note)
    cases, left_out = data.select(selection.case_patterns, note, unfinished=selection.unfinished)

    rules = (rule for each in submissions.all.values() for rule in each.expectation.rules)
    messages = {rule.message for rule in rules if rule.message}

    def fit(each: CaseOrGroup) -> CaseOrGroup:
        # The flags were not meant for a checker that judge.yaml puts in their validator's place.
        arguments = each.checker_arguments if custom or by_default else ()
        return each._replace(checker_arguments=arguments, required_messages=tuple(sorted(messages)))

    timing = None if is_time_given else metadata.timing
    if timing:
        timing = _with_runs(timing, submissions, tuple(map(fit, data.answered)))
    reference = problem.reference
    return problem._replace(
        solutions=solutions,
        reference=reference and submissions.all.get(reference.name, reference),
        cases=tuple(map(fit, cases)),
        cases_left_out=left_out,
        groups=tuple(map(fit, data.groups)),
        default_group=data.default_group,
        special_cases=tuple(map(fit, data.special_cases)),
        timing=timing,
    )


def _selected(
    submissions: Submissions, selection: Selection, root: Path, note: Callable[[str], None]
) -> tuple[Solution, ...]:
    solutions = submissions.select(selection.solutions, selection.bases(root), note)
    if selection.unfinished and not (selection.solutions or selection.with_refused):
        # A command that makes cases gives no verdict on the package, and the others will do.
        if unread := [each.name for each in solutions if each.load_failure]:
            note(f"left out, as `judge run` cannot judge them: {some(unread, 10)}")
        solutions = tuple(each for each in solutions if not each.load_failure)
    if not (solutions or selection.solutions_optional):
        raise JudgeError(f"no solutions in {root / SUBMISSIONS_FOLDER}; add one to accepted/")
    return solutions


def _with_runs(
    timing: TimeLimitRule, submissions: Submissions, cases: tuple[Case, ...]
) -> TimeLimitRule:
    bounding = (
        s for s in submissions.all.values() if any(r.bounds_time_limit for r in s.expectation.rules)
    )
    return timing._replace(solutions=tuple(bounding), cases=cases)
