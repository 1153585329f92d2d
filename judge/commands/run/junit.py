"""The JUnit XML report: a test suite for each solution, and a test for each case or expectation."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from judge.files.shown_paths import shown_path
from judge.model.result import ProblemResult, Result, SolutionResult
from judge.model.verdict import ExitStatus, Verdict
from judge.output import summary
from judge.output.failure import explain
from judge.output.scores import out_of
from judge.output.text import printable
from judge.output.view import View

Explain = Callable[[Result], str]
_COUNTED_TAGS = {
    "tests": "testcase",
    "failures": "failure",
    "errors": "error",
    "skipped": "skipped",
}


class Totals:
    """Counts the tests of some suites, and adds up their times."""

    def __init__(self, suites: Iterable[Element] = ()) -> None:
        self._tags: Counter[str] = Counter()
        self._time_s = 0.0
        for suite in suites:
            self.add(suite)

    def add(self, suite: Element) -> None:
        self._tags.update(element.tag for element in suite.iter())
        self._time_s += sum(float(test.attrib["time"]) for test in suite.iter("testcase"))

    @property
    def attributes(self) -> dict[str, str]:
        counts = {name: str(self._tags[tag]) for name, tag in _COUNTED_TAGS.items()}
        return counts | {"time": f"{self._time_s:.3f}"}


def render(problem_result: ProblemResult, view: View) -> Iterator[str]:
    # The totals come first in the document, and the suites of many solutions are too large to keep
    # in memory. So the suites are made twice, first without the explanations.
    totals = Totals(suites_of(problem_result, lambda result: ""))
    in_full = suites_of(problem_result, lambda result: explain(result, view))
    return document(problem_result.problem.name, totals, map(suite_text, in_full))


def render_error(message: str, folder: Path) -> str:
    """Report that the problem in `folder` could not be judged."""
    suite = error_suite_of(folder, message)
    return "".join(document("judge", Totals([suite]), [suite_text(suite)]))


def error_suite_of(folder: Path, message: str) -> Element:
    """Return the suite which says that the problem in `folder` could not be judged."""
    return _in_package(_error_suite(message), _package_name(folder))


def suites_of(problem_result: ProblemResult, explain_run: Explain) -> Iterator[Element]:
    """Yield the suite of each solution, and one more after an interrupt."""
    problem = problem_result.problem
    # A package in a zip is named after the zip, because its temporary folder has a random name.
    package = _package_name(Path(shown_path(problem.root, problem.root)), problem.name)
    for solution_result in problem_result.solution_results:
        yield _in_package(_suite(problem_result, solution_result, explain_run), package)
    if problem_result.status is ExitStatus.INTERRUPTED:
        yield _in_package(_error_suite(summary.conclusion(problem_result)), package)


def _package_name(folder: Path, name: str = "") -> str:
    """Return the name under which CI shows this problem's tests.

    It is based on the folder's path inside the Git repository. So two problems in one repository
    get different names, and the name does not depend on where the repository was cloned.
    """
    try:
        folder = Path(os.path.realpath(folder))
    except OSError:
        # The current folder has been deleted.
        return name or str(folder)
    checkout = next(
        (parent for parent in (folder, *folder.parents) if os.path.exists(parent / ".git")), None
    )
    if checkout == folder:
        return name or folder.name
    path = str(folder.relative_to(checkout or folder.parent))
    return path if name in ("", folder.name) else f"{name} ({path})"


def _in_package(suite: Element, package: str) -> Element:
    """Set the `classname` of the suite's tests to `PACKAGE.SUITE`, and return the suite.

    GitLab needs the package there, because it ignores the name of the whole document. Without it,
    GitLab would mix up tests of different problems. Dots in the suite's name become underscores,
    because Jenkins splits a class name at its last dot.
    """
    class_name = f"{printable(package)}.{suite.attrib['name'].replace('.', '_')}"
    for test in suite.iter("testcase"):
        test.set("classname", class_name)
    return suite


def _suite(
    problem_result: ProblemResult, solution_result: SolutionResult, explain_run: Explain
) -> Element:
    suite = Element("testsuite", name=printable(solution_result.solution.name))
    remarks = {"fast": summary.FAST_REMARK} if problem_result.fast else {}
    remarks |= {"debug": summary.DEBUG_REMARK} if problem_result.problem.debug else {}
    if reused := sum(each.reused for each in solution_result.results):
        remarks["reused"] = f"{reused} of {len(solution_result.results)} results"
    if (score := solution_result.score) and (scoring := problem_result.problem.scoring):
        remarks["score"] = out_of(score.total)
        remarks |= {
            printable(f"score.{name}"): out_of(score.groups[name]) for name in scoring.shown
        }
    if remarks:
        properties = SubElement(suite, "properties")
        for name, remark in remarks.items():
            SubElement(properties, "property", name=name, value=remark)
    if solution_result.has_special_expectation:
        _add_expectation(suite, solution_result, explain_run)
        return suite
    results = {result.case.name: result for result in solution_result.results}
    first_ce = next(iter(solution_result.with_verdict(Verdict.CE)), None)
    reason = (
        "interrupted"
        if problem_result.status is ExitStatus.INTERRUPTED
        else "after its first failure"
    )
    for case in problem_result.problem.cases:
        if result := results.get(case.name):
            is_repeat = result.verdict is Verdict.CE and result is not first_ce
            _add_run(suite, result, None if is_repeat else explain_run)
        else:
            SubElement(_test(suite, case.name, 0), "skipped", message=f"not run: {reason}")
    return suite


def _add_expectation(suite: Element, solution_result: SolutionResult, explain_run: Explain) -> None:
    """Add one test that says whether the solution got its expected verdicts, such as a WA.

    Each run that got JE is added as a separate test.
    """
    expectation = solution_result.solution.expectation
    name = f"must get {expectation.label}" if expectation.must_fail else "meets its rules"
    test = _test(suite, name, solution_result.total_time_s)
    word, evidence = summary.must_fail_outcome(solution_result)
    if solution_result.as_expected:
        SubElement(test, "system-out").text = printable(evidence)
    elif solution_result.as_expected is None:
        SubElement(test, "skipped", message=printable(evidence))
    else:
        failure = SubElement(test, "failure", type=word, message=printable(evidence))
        failure.text = "".join(
            map(explain_run, (solution_result.forbidden or solution_result.failures)[:1])
        )
    for result in solution_result.with_verdict(Verdict.JE):
        _add_run(suite, result, explain_run)


def _add_run(suite: Element, result: Result, explain_run: Explain | None) -> None:
    test = _test(suite, result.case.name, result.time_s)
    if result.verdict is not Verdict.AC:
        tag = "error" if result.verdict is Verdict.JE else "failure"
        message = printable(f"{result.verdict}: {result.message}")
        element = SubElement(test, tag, type=result.verdict, message=message)
        element.text = explain_run(result) if explain_run else None
    elif result.message:
        SubElement(test, "system-out").text = printable(result.message)


def _error_suite(message: str) -> Element:
    """Return a suite with one error, so that CI does not show success if judging did not finish."""
    suite = Element("testsuite", name="judge")
    SubElement(_test(suite, "judging", 0), "error", type="JE", message=printable(message))
    return suite


def _test(suite: Element, name: str, time_s: float) -> Element:
    return SubElement(suite, "testcase", name=printable(name), time=f"{time_s:.3f}")


def document(name: str, totals: Totals, suites: Iterable[str]) -> Iterator[str]:
    """Yield the XML text in pieces. `suites` has the pieces of text from `suite_text`."""
    root = Element("testsuites", totals.attributes, name=printable(name))
    # The JUnit schemas allow `skipped` on a <testsuite>, but not on <testsuites>.
    del root.attrib["skipped"]
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n{_xml(root).removesuffix(" />")}>\n'
    yield from suites
    yield "</testsuites>\n"


def suite_text(suite: Element) -> str:
    """Return the XML text of a suite, with its totals."""
    suite.attrib |= Totals([suite]).attributes
    indent(suite, level=1)
    return f"  {_xml(suite)}\n"


def _xml(element: Element) -> str:
    # Write only ASCII, and other characters as `&#233;`. The document is then valid UTF-8, whatever
    # encoding stdout has.
    text: bytes = tostring(element, encoding="us-ascii")
    return text.decode()
