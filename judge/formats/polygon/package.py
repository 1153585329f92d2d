"""Read a Polygon package into a `Problem`, together with its judge.yaml if it has one."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from judge.formats.cases import left_out_names, selected_names, with_unjudged_tests
from judge.formats.config import Config
from judge.formats.polygon.format import READ_ONLY, PolygonFormat
from judge.formats.polygon.points import case_points, read_scoring
from judge.formats.polygon.programs import read_source
from judge.formats.polygon.resources import read_resources, start_of
from judge.formats.polygon.self_tests import (
    read_checker_tests,
    read_validator_tests,
    validator_arguments,
)
from judge.formats.polygon.solutions import Solutions
from judge.formats.polygon.testsets import Test, Testset, read_testsets
from judge.formats.polygon.xml_source import Element, quoted, read_xml
from judge.formats.selection import Selection
from judge.model.checker import Checker, ProtocolProgram, Tokens
from judge.model.errors import JudgeError
from judge.model.file_io import FileIO, file_io_of
from judge.model.format import SelfTests
from judge.model.problem import Case, CaseGroup, Problem, Solution, WarningNote
from judge.model.program import Program
from judge.model.quantities import truncate
from judge.model.scoring import CasePoints

_KNOWN_ASSETS = ("checker", "interactor", "validator", "validators", "solutions")
_PERCENT_ATTRIBUTE = "treat-points-from-checker-as-percent"
_ASKS_FOR_GROUP = rb"(?m)^(?:(?!//).)*?\bchecker\s*\.\s*(?:group|testset)\s*\("
_MAY_GIVE_POINTS = rb"quitp|\bpoints\b|_points\b"
_MAX_TITLE_LENGTH = 100


def load_package(root: Path, selection: Selection, note: Callable[[str], None]) -> Problem:
    if selection.saves_cases:
        raise JudgeError(READ_ONLY)
    return _Package(root, selection, note).load()


class _Package:
    """Reads one package."""

    def __init__(self, root: Path, selection: Selection, note: Callable[[str], None]) -> None:
        self._root = root
        self._selection = selection
        self._note = note
        self._xml = read_xml(root)
        self._config = Config(root)
        self._judging = self._xml.one("judging")
        self._refuse_several_runs()
        self._testsets = read_testsets(self._judging, root)
        main = self._testsets[0]
        # A problem has one time limit and one memory limit.
        judged = (each for each in self._testsets if each.limits == main.limits)
        self._tests = [test for testset in judged for test in testset.tests]
        self._solutions = Solutions(self._xml, root, self._config.languages, self._tests)
        types = (
            each.get("type").lower() for each in self._xml.all("assets/solutions/solution/source")
        )
        self._resources = read_resources(self._xml, root, self._config.languages, types)

    def load(self) -> Problem:
        selection, main = self._selection, self._solutions.main
        problem = self._config.applied_to(self._settings())
        reference = problem.reference or (main if main and not main.load_failure else None)
        arguments = _validator_arguments(problem, self._testsets[0].name, "")
        problem = problem._replace(
            solutions=self._solutions.select(selection, self._note),
            skipped=self._solutions.skipped(selection),
            reference=reference and Solution(self._solutions.named(reference).program),
            groups=(CaseGroup("", validator_arguments=arguments),),
        )
        if selection.without_cases:
            return problem
        for testset in self._testsets:
            if testset.limits != self._testsets[0].limits:
                reason = f"the testset {testset.name} has limits of its own, which is not supported"
                inputs = [test.input for test in testset.tests]
                problem = with_unjudged_tests(problem, inputs, reason, self._note)
        return self._with_cases(problem._replace(scoring=read_scoring(self._testsets[0])))

    def _settings(self) -> Problem:
        """Return the problem with what problem.xml says about limits and helper programs."""
        xml, root = self._xml, self._root
        for asset in (each for assets in xml.all("assets") for each in assets.children):
            if asset.tag not in _KNOWN_ASSETS and asset.children:
                what = f"{asset.place}: <{truncate(asset.tag, 60)}>"
                self._note(WarningNote(f"{what} is not supported, so it is not run"))
        checker, interactor = self._checker(), self._interactor()
        validators = self._validators()
        self_tests = SelfTests(
            tuple(test for each in validators for test in read_validator_tests(each, root)),
            tuple(read_checker_tests(xml.one("assets/checker"), root))
            if isinstance(checker, ProtocolProgram)
            else (),
        )
        helpers = [
            each.program for each in (checker, interactor) if isinstance(each, ProtocolProgram)
        ]
        names = (
            *self._solutions.names,
            *(each.name for each in (*helpers, *validators.values())),
            *(each.path(root) for each in xml.all("files/executables/executable/source")),
        )
        samples = (test.name for test in self._tests if test.is_sample)
        return Problem(
            self._title(),
            root,
            PolygonFormat(root, self._resources, names, samples, self_tests),
            self._testsets[0].limits,
            checker=checker,
            interactor=interactor,
            validators=tuple(validators.values()),
            graders=self._resources.graders,
            file_io=self._file_io(is_interactive=interactor is not None),
        )

    def _title(self) -> str:
        names = sorted(self._xml.all("names/name"), key=lambda e: e.get("language") != "english")
        choices = (*(each.get("value") for each in names), self._xml.get("short-name"))
        return truncate(next(filter(None, choices), self._root.name), _MAX_TITLE_LENGTH)

    def _refuse_several_runs(self) -> None:
        if (runs := self._judging.get("run-count")) not in ("", "1"):
            raise self._judging.error(
                f"run-count is {quoted(runs)}; a problem that runs a solution more than once on "
                "each test is not supported"
            )
        for each in self._xml.all("properties/property"):
            if each.get("name") == "multipass" and each.flag("value"):
                raise each.error("multi-pass problems are not supported")

    def _file_io(self, *, is_interactive: bool) -> FileIO:
        judging = self._judging
        names = judging.get("input-file") or "stdin", judging.get("output-file") or "stdout"
        try:
            file_io = file_io_of(names)
        except ValueError as error:
            raise judging.error(f"input-file and output-file: {error}") from None
        if is_interactive and file_io.uses_files:
            raise judging.error(
                "input-file and output-file are not supported in an interactive problem; "
                "make both empty if solutions use stdin and stdout"
            )
        return file_io

    def _checker(self) -> Checker:
        """Return the package's checker, or a placeholder if it is replaced later."""
        if self._config.sets("checker"):
            return Tokens()
        try:
            return self._own_checker()
        except JudgeError:
            if self._selection.checker:
                return Tokens()
            raise

    def _own_checker(self) -> ProtocolProgram:
        element = self._xml.one("assets/checker")
        advice = "choose another checker with --checker or in judge.yaml"
        if (kind := element.get("type")) not in ("", "testlib"):
            raise element.error(f"a checker of type {quoted(kind)} is not supported; {advice}")
        program = self._helper(element)
        if re.search(_ASKS_FOR_GROUP, start_of(program.path)):
            reason = f"{program.name} asks for a test's group or testset, which is not supported"
            raise element.error(f"{reason}; {advice}")
        is_percent = self._judging.flag(_PERCENT_ATTRIBUTE)
        return ProtocolProgram(program, "testlib", score_unit="percent" if is_percent else "points")

    def _interactor(self) -> ProtocolProgram | None:
        element = self._xml.optional("assets/interactor")
        return ProtocolProgram(self._helper(element), "testlib") if element else None

    def _validators(self) -> dict[Element, Program]:
        """Return the validators that can be run, by their elements."""
        validators: dict[Element, Program] = {}
        for element in self._xml.all("assets/validators/validator") + self._xml.all(
            "assets/validator"
        ):
            # A path that leads out of the package is an error, unlike a missing compiler.
            element.one("source").path(self._root)
            try:
                program = self._helper(element)
            except JudgeError as error:
                self._note(f"a validator is not run: {error}")
                continue
            if program not in validators.values():
                validators[element] = program
        return validators

    def _helper(self, element: Element) -> Program:
        return read_source(element.one("source"), self._root, self._config.helper_languages)

    def _with_cases(self, problem: Problem) -> Problem:
        """Return the problem with the selected cases."""
        selection, root = self._selection, self._root
        if not self._testsets[0].tests:
            raise self._testsets[0].element.error("the testset has no tests; add one in Polygon")
        names = [test.name for test in self._tests]
        by_path = {test.input: test.name for test in self._tests}
        patterns = [by_path.get(os.path.normpath(each), each) for each in selection.case_patterns]
        selected = selected_names(names, patterns)
        tests = [test for test in self._tests if test.name in selected]
        inputs = {test.name: root / test.input for test in tests}
        answers = {test.name: root / test.answer for test in tests}
        measured: dict[str, float] = {}
        if selection.makes_missing_cases:
            inputs, answers, measured = self._files(problem, tests)
        if measured and not problem.scoring and len(tests) == len(names):
            problem = problem._replace(
                scoring=read_scoring(_with_points(self._testsets[0], measured))
            )

        def label(path: Path) -> str:
            return str(path.relative_to(root) if path.is_relative_to(root) else path)

        cases = tuple(
            Case(
                test.name,
                inputs[test.name],
                answers[test.name],
                label(inputs[test.name]),
                label(answers[test.name]),
                validator_arguments=_validator_arguments(problem, test.testset, test.group),
                points=CasePoints(measured[test.name])
                if measured.get(test.name)
                else case_points(test, problem.scoring),
            )
            for test in tests
        )
        return problem._replace(cases=cases, unselected_cases=left_out_names(names, cases))

    def _files(
        self, problem: Problem, tests: list[Test]
    ) -> tuple[dict[str, Path], dict[str, Path], dict[str, float]]:
        """Return the inputs, the answers and the best points of the tests that state none."""
        from judge.formats.polygon.case_files import CaseFiles
        from judge.formats.polygon.runs import PackageRuns

        selection, checker = self._selection, problem.checker
        problem = problem._replace(sandbox=problem.sandbox or selection.sandbox)
        languages, resources = self._config.helper_languages, self._resources.files
        with PackageRuns(problem, selection.jobs) as runs:
            files = CaseFiles(self._xml, problem, languages, resources, runs, self._note)
            files.provide(tests, self._solutions.main, are_all=len(tests) == len(self._tests))
            measured = {}
            if (
                isinstance(checker, ProtocolProgram)
                and (checker.protocol, checker.score_unit) == ("testlib", "points")
                and not (selection.checker or checker.program.is_folder)
                and re.search(_MAY_GIVE_POINTS, start_of(checker.program.path))
                and (unscored := [test for test in tests if test.points == 0])
            ):
                measured = files.points_of_answers(unscored, checker.program)
        return files.inputs, files.answers, measured


def _validator_arguments(
    problem: Problem, testset: str, group: str
) -> tuple[tuple[str, tuple[str, ...]], ...]:
    """Return the arguments for the package's validators. One from judge.yaml gets none."""
    assert isinstance(problem.format, PolygonFormat)
    names = (each.name for each in problem.validators if each.name in problem.format.programs)
    return tuple((name, validator_arguments(testset, group)) for name in names)


def _with_points(testset: Testset, points: dict[str, float]) -> Testset:
    tests = [test._replace(points=points.get(test.name)) for test in testset.tests]
    return testset._replace(tests=tests)
