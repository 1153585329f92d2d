"""Read a Kattis package into a `Problem`, together with its judge.yaml if it has one."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from judge.formats.config import Config
from judge.formats.kattis.case_settings import SettingsReader
from judge.formats.kattis.data import Data
from judge.formats.kattis.domjudge import with_domjudge_time_limit
from judge.formats.kattis.expectations import SUBMISSIONS_FOLDER, SubmissionRules
from judge.formats.kattis.files import PackageFiles
from judge.formats.kattis.format import KattisFormat
from judge.formats.kattis.metadata import read_metadata
from judge.formats.kattis.submissions import Submissions
from judge.formats.kattis.validators import (
    find_custom_grader,
    find_input_validators,
    find_output_validator,
)
from judge.formats.selection import Selection
from judge.formats.solutions import without_load_failures
from judge.model.checker import ProtocolProgram, Tokens
from judge.model.errors import JudgeError
from judge.model.problem import Case, CaseGroup, Problem, Solution, TimeLimitRule
from judge.model.quantities import short_list
from judge.model.scoring import CasePoints

CaseOrGroup = TypeVar("CaseOrGroup", Case, CaseGroup)


def load_package(root: Path, selection: Selection, note: Callable[[str], None]) -> Problem:
    files = PackageFiles(root)
    metadata = read_metadata(files)
    config = Config(root)
    is_time_given = bool(selection.time_s) or config.sets("time_limit")
    if not is_time_given:
        metadata = with_domjudge_time_limit(metadata, files, note)
    validators = find_input_validators(files, metadata.version, config.helper_languages)
    checker, interactor = find_output_validator(files, metadata, config.helper_languages, note)
    problem = config.applied_to(
        Problem(
            metadata.name,
            root,
            KattisFormat(files, metadata),
            metadata.limits,
            checker=checker,
            interactor=interactor,
            validators=validators.programs,
            validators_needing_42=validators.needing_status_42,
        )
    )
    uses_default_validator = isinstance(checker, Tokens) and problem.checker is checker
    reader = SettingsReader(files, metadata, validators.names, check_flags=uses_default_validator)
    data = Data(files, metadata.version, reader)
    helper = problem.interactor or problem.checker
    uses_kattis_protocol = isinstance(helper, ProtocolProgram) and helper.protocol == "kattis"
    names = [case.name for case in data.cases]
    has_messages = uses_kattis_protocol and not selection.checker
    scoring = None
    points_by_folder: dict[str, CasePoints | None] = {}
    if metadata.is_scoring:
        from judge.formats.kattis.scoring import read_scoring

        grader = find_custom_grader(files, metadata, config.helper_languages)
        scoring, points_by_folder = read_scoring(data, reader.group_files, metadata, grader)
        if not problem.has_checker_program and any(
            each and each.is_required for each in points_by_folder.values()
        ):
            raise JudgeError(
                "data/secret: `max_score` is unbounded, so an output validator must give the "
                "scores; add one, or set `max_score` to a number"
            )
    time_limit_rule = None if is_time_given else metadata.time_limit_rule
    solutions: tuple[Solution, ...] = ()
    submissions = None
    if time_limit_rule or not selection.without_solutions:
        # `files` records the names that it skips, for the notes below.
        listing = PackageFiles(root) if selection.without_solutions else files
        rules = SubmissionRules(files, metadata.version, names, scoring, has_messages=has_messages)
        submissions = Submissions(listing, metadata, rules, config.languages)
    known = submissions.all if submissions else {}

    if not_run := validators.not_run + data.other_folders:
        note(f"not supported, so not run: {short_list(not_run, 10)}")
    if files.misnamed:
        allowed = "the format allows only letters, digits, `_`, `.` and `-` in a name"
        note(f"skipped, because {allowed}: {short_list(files.misnamed)}")
    if files.disabled:
        disabled = short_list(files.disabled)
        note(f"skipped, because the name ends in .disabled or .template: {disabled}")
    if submissions and not selection.without_solutions:
        solutions = _select_solutions(submissions, selection, root, note)
        problem = problem._replace(skipped=() if selection.solutions else submissions.skipped)
    cases, left_out = data.select(selection, note)

    used_rules = (rule for each in known.values() for rule in each.expectation.rules)
    messages = {rule.message for rule in used_rules if rule.message}

    def with_checker_settings(each: CaseOrGroup) -> CaseOrGroup:
        # The package's flags are for its own output validator. If judge.yaml replaces that with
        # a different kind of checker, they are dropped.
        arguments = each.checker_arguments if uses_kattis_protocol or uses_default_validator else ()
        folder = os.path.dirname(each.name) if isinstance(each, Case) else each.name
        return each._replace(
            checker_arguments=arguments,
            required_messages=tuple(sorted(messages)),
            points=points_by_folder.get(folder) if problem.has_checker_program else None,
        )

    if time_limit_rule and submissions:
        time_limit_rule = _with_runs(
            time_limit_rule, submissions, tuple(map(with_checker_settings, data.answered))
        )
    reference = problem.reference
    return problem._replace(
        solutions=solutions,
        reference=reference and known.get(reference.name, reference),
        cases=tuple(map(with_checker_settings, cases)),
        unselected_cases=left_out,
        groups=tuple(map(with_checker_settings, data.groups)),
        scoring=scoring,
        default_group=data.default_group,
        special_cases=tuple(map(with_checker_settings, data.special_cases)),
        time_limit_rule=time_limit_rule,
    )


def _select_solutions(
    submissions: Submissions, selection: Selection, root: Path, note: Callable[[str], None]
) -> tuple[Solution, ...]:
    solutions = submissions.select(selection, note)
    if selection.unfinished and not (selection.solutions or selection.keep_load_failures):
        # A command that only makes cases does not need every submission, so it can go on without
        # those that cannot be judged.
        solutions = without_load_failures(solutions, note)
    if not (solutions or selection.solutions_optional):
        raise JudgeError(f"no solutions in {root / SUBMISSIONS_FOLDER}; add one to accepted/")
    return solutions


def _with_runs(
    time_limit_rule: TimeLimitRule, submissions: Submissions, cases: tuple[Case, ...]
) -> TimeLimitRule:
    """Add the submissions and the cases from which the time limit is derived."""
    bounding = (
        s for s in submissions.all.values() if any(r.bounds_time_limit for r in s.expectation.rules)
    )
    return time_limit_rule._replace(solutions=tuple(bounding), cases=cases)
