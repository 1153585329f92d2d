"""The report as JUnit XML: a suite for each solution, a test for each thing expected of it."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from judge.model.result import Judgement, Result, Standing
from judge.model.verdict import Status, Verdict
from judge.reports import summary
from judge.reports.failure import explain
from judge.reports.text import printable
from judge.reports.view import View


def render(judgement: Judgement, view: View) -> str:
    root = Element("testsuites", name=printable(judgement.problem.name))
    root.extend([_suite(standing, view) for standing in judgement.standings])
    if judgement.status is Status.INTERRUPTED:
        root.append(_error_suite(summary.conclusion(judgement)))
    return _document(root)


def render_error(status: Status, message: str) -> str:
    root = Element("testsuites", name="judge")
    root.append(_error_suite(message))
    return _document(root)


def _suite(standing: Standing, view: View) -> Element:
    suite = Element("testsuite", name=printable(standing.solution.name))
    if wanted := standing.solution.must_get:
        test = _test(suite, f"must get {wanted}", standing.total_time_s)
        word, evidence = summary.must_fail_outcome(standing)
        if standing.as_expected:
            SubElement(test, "system-out").text = printable(evidence)
        elif standing.as_expected is None:
            SubElement(test, "skipped", message=printable(evidence))
        else:
            SubElement(test, "failure", type=word, message=printable(evidence))
        results = standing.with_verdict(Verdict.JE)
    else:
        results = list(standing.results)
    for result in results:
        _add_run(suite, result, view)
    return suite


def _add_run(suite: Element, result: Result, view: View) -> None:
    test = _test(suite, result.case.name, result.time_s)
    if result.verdict is not Verdict.AC:
        tag = "error" if result.verdict is Verdict.JE else "failure"
        message = printable(f"{result.verdict}: {result.message}")
        SubElement(test, tag, type=result.verdict, message=message).text = explain(result, view)


def _error_suite(message: str) -> Element:
    """Keep a CI page from showing green where judging did not finish."""
    suite = Element("testsuite", name="judge")
    SubElement(_test(suite, "judging", 0), "error", type="JE", message=printable(message))
    return suite


def _test(suite: Element, name: str, time_s: float) -> Element:
    return SubElement(
        suite,
        "testcase",
        classname=suite.attrib["name"],
        name=printable(name),
        time=f"{time_s:.3f}",
    )


def _document(root: Element) -> str:
    for group in (root, *root):
        tests = list(group.iter("testcase"))
        group.set("tests", str(len(tests)))
        group.set("failures", str(len(list(group.iter("failure")))))
        group.set("errors", str(len(list(group.iter("error")))))
        if group is not root:
            group.set("skipped", str(len(list(group.iter("skipped")))))
        group.set("time", f"{sum(float(test.attrib['time']) for test in tests):.3f}")
    indent(root)
    # ASCII with character references is valid UTF-8, whatever encoding stdout has.
    body = tostring(root, encoding="us-ascii").decode()
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'
