"""Read a package's solutions, and turn their tags into expectations."""

import os
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path

from judge import log
from judge.files.folders import is_junk
from judge.formats.polygon.programs import read_source
from judge.formats.polygon.testsets import Test
from judge.formats.polygon.xml_source import XML_NAME, Element, quoted
from judge.formats.selection import Selection
from judge.formats.solutions import (
    SOLUTIONS_FOLDER,
    resolve_solution,
    skipped_paths,
    unreadable_solution,
    without_load_failures,
)
from judge.languages.programs import read_program
from judge.model.errors import JudgeError
from judge.model.expectation import MUST_PASS, Expectation, Rule
from judge.model.problem import SkippedPath, Solution
from judge.model.program import Language
from judge.model.quantities import short_list
from judge.model.verdict import Verdict

_AC, _WA, _TLE, _MLE = Verdict.AC, Verdict.WA, Verdict.TLE, Verdict.MLE
_FAILURES = (_WA, _TLE, _MLE, Verdict.RTE, Verdict.OLE)
_NOT_RUN = "do-not-run"
_MAX_SOLUTIONS, _MAX_EXTRA_TAGS = 500, 200
# The names of the cases in each pair of a testset and a group. An empty name means all of them.
_CasesByScope = dict[tuple[str, str], frozenset[str]]


def _must_get(*verdicts: Verdict) -> Rule:
    return Rule((_AC, *verdicts), verdicts, exact=True)


_RULES = {
    "main": Rule((_AC,)),
    "accepted": Rule((_AC,)),
    "rejected": _must_get(*_FAILURES),
    # Importers disagree on whether this means a crash, so any failure counts.
    "failed": _must_get(*_FAILURES),
    "wrong-answer": _must_get(_WA),
    # The judge has no verdict of its own for an output in the wrong format.
    "presentation-error": _must_get(_WA),
    "time-limit-exceeded": _must_get(_TLE),
    "memory-limit-exceeded": _must_get(_MLE),
    "time-limit-exceeded-or-memory-limit-exceeded": _must_get(_TLE, _MLE),
    "time-limit-exceeded-or-accepted": Rule((_AC, _TLE), exact=True),
    _NOT_RUN: Rule(),
}


class Solutions:
    """The solutions that problem.xml lists."""

    def __init__(
        self, problem: Element, root: Path, languages: tuple[Language, ...], tests: Sequence[Test]
    ) -> None:
        self._root = root
        self._languages = languages
        self._not_run: list[str] = []
        self._all: dict[str, Solution] = {}
        self._cases = _cases_by_scope(tests)
        binaries = problem.all("assets/solutions/solution/binary")
        self._binaries = {os.path.normpath(each.get("path")) for each in binaries}
        # The solution that makes the answers.
        self.main: Solution | None = None
        elements = problem.all("assets/solutions/solution")
        if len(elements) > _MAX_SOLUTIONS:
            raise elements[-1].error(f"a package may have at most {_MAX_SOLUTIONS:,} solutions")
        for element in sorted(elements, key=lambda each: _tag(each) != "main"):
            solution = self._read(element)
            if self._all.setdefault(solution.name, solution) is not solution:
                raise element.error(f"{solution.name} is listed twice; remove one of them")
            if _tag(element) == _NOT_RUN:
                self._not_run.append(solution.name)
            elif _tag(element) == "main":
                if self.main:
                    raise element.error("two solutions have the tag main; change one to accepted")
                self.main = solution

    @property
    def names(self) -> list[str]:
        return list(self._all)

    def named(self, solution: Solution) -> Solution:
        """Return the package's solution with the same name, or else `solution` itself."""
        return self._all.get(solution.name, solution)

    def select(self, selection: Selection, note: Callable[[str], None]) -> tuple[Solution, ...]:
        """Return the solutions that the selection names, or all of them if it names none.

        The user may also name a file from elsewhere. That file is expected to pass every case.
        """
        if selection.without_solutions:
            return ()
        if selection.solutions:
            bases, known = selection.bases(self._root), self.names
            names = (
                name
                for wanted in selection.solutions
                for name in resolve_solution(wanted, self._root, bases, known, known)
            )
            return tuple(
                self._all.get(name) or self._from_elsewhere(name, selection)
                for name in dict.fromkeys(names)
            )
        if self._not_run:
            note(f"skipped, because the tag is {_NOT_RUN}: {short_list(self._not_run)}")
        solutions = tuple(each for name, each in self._all.items() if name not in self._not_run)
        if selection.unfinished and not selection.keep_load_failures:
            solutions = without_load_failures(solutions, note)
        if not (solutions or selection.solutions_optional):
            raise JudgeError(f"{XML_NAME}: lists no solution to judge; name a file of your own")
        return tuple(sorted(solutions, key=lambda each: not each.expectation.must_pass))

    def skipped(self, selection: Selection) -> tuple[SkippedPath, ...]:
        """Return the solutions that are not run, and the files in solutions/ that are not listed.

        The binary and the description that Polygon puts beside a solution are part of it.
        """
        if selection.solutions or selection.without_solutions:
            return ()
        folder, files = self._root / SOLUTIONS_FOLDER, []
        with log.ignoring(f"cannot list {folder}", OSError):
            files = os.listdir(folder)
        paths = {f"{SOLUTIONS_FOLDER}/{name}" for name in files if not is_junk(name)}
        listed = {*self._all, *self._binaries, *(f"{name}.desc" for name in self._all)}
        listed |= {"/".join(name.split("/")[:2]) for name in self._all}
        reasons = dict.fromkeys(paths - listed, f"is not listed in {XML_NAME}")
        return skipped_paths(reasons | dict.fromkeys(self._not_run, f"has the tag {_NOT_RUN}"))

    def _from_elsewhere(self, name: str, selection: Selection) -> Solution:
        if selection.is_zip and name.startswith(os.pardir):
            # A path from the zip's temporary folder would mean nothing to the user.
            name = os.path.normpath(self._root / name)
        return Solution(read_program(name, self._root, self._languages))

    def _read(self, element: Element) -> Solution:
        source = element.one("source")
        name, expectation = source.path(self._root), _expectation(element, self._cases)
        try:
            return Solution(read_source(source, self._root, self._languages), expectation)
        except JudgeError as error:
            return unreadable_solution(name, self._root, expectation, str(error))


def _tag(element: Element) -> str:
    tag = element.required("tag").lower()
    if tag not in _RULES:
        raise element.error(f"the tag {quoted(tag)} is not known; write one of {', '.join(_RULES)}")
    return tag


def _cases_by_scope(tests: Sequence[Test]) -> _CasesByScope:
    names: dict[tuple[str, str], set[str]] = {("", ""): set()}
    for test in tests:
        for scope in product(("", test.testset), ("", test.group)):
            names.setdefault(scope, set()).add(test.name)
    return {scope: frozenset(each) for scope, each in names.items()}


def _expectation(solution: Element, cases: _CasesByScope) -> Expectation:
    """Return what the tags expect. An extra tag decides what is permitted on its own tests."""
    extra_tags = solution.all("extra-tags/extra-tag")
    if len(extra_tags) > _MAX_EXTRA_TAGS:
        raise solution.error(f"a solution may have at most {_MAX_EXTRA_TAGS} extra tags")
    own = _RULES[_tag(solution)]
    extras = [rule for each in extra_tags if (rule := _extra_rule(each, cases)).cases]
    # Such a solution is judged only if the user names it, and then a failure should be shown.
    if _tag(solution) == _NOT_RUN or all(each.permitted == (_AC,) for each in (own, *extras)):
        return MUST_PASS
    rules = [own]
    if extras:
        rest = cases["", ""].difference(*{each.cases for each in extras})
        rules = [own._replace(required=(), scope="the other tests", cases=rest), *extras]
        if own.required:
            rules.insert(0, own._replace(permitted=()))
    # `Rule()` forbids nothing. With only exact rules, a permitted verdict would not count as
    # expected, and a solution that does not build could.
    return Expectation((*rules, Rule()))


def _extra_rule(extra_tag: Element, cases: _CasesByScope) -> Rule:
    testset, group = extra_tag.get("testset"), extra_tag.get("group")
    names = cases.get((testset, group), frozenset())
    scope = f"group {group}" if group else f"testset {extra_tag.required('testset')}"
    return _RULES[_tag(extra_tag)]._replace(scope=scope, cases=names)
