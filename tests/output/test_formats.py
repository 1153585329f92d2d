"""The JSON, JUnit and Markdown reports."""

import json
import os
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from support import ADD, Folder

MARKUP = "<b>&amp;|*x*_`[l](u)\\"


@pytest.fixture
def mixed(problem):
    problem.configure(f"name: '{MARKUP}'")
    problem.case(MARKUP, "2 2\r\n", "4\n")
    problem.solution(ADD, "good")
    problem.printing(b"```\n]]><script>\x1b\x00\xff\n", MARKUP)
    problem.solution("print(3)", "wrong_answer/caught")
    problem.solution(ADD, "wrong_answer/missed")
    return problem


def test_json_is_one_object_with_a_row_for_every_run(mixed):
    done = mixed.judge("--format", "json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["schema"], report["ok"]) == (1, 1, False)
    assert "CRLF" in done.stderr
    verdicts = {(row["solution"], row["case"]): row["verdict"] for row in report["results"]}
    assert len(verdicts) == 8
    assert verdicts["solutions/good.py", MARKUP] == "AC"
    assert verdicts["solutions/wrong_answer/caught.py", MARKUP] == "WA"
    assert [each["as_expected"] for each in report["solutions"]] == [False, True, True, False]
    for row in report["results"]:
        assert 0 < row["cpu_s"] <= row["time_s"] and row["wall_s"] > 0
        assert isinstance(row["memory_bytes"], int) and isinstance(row["message"], str)


def test_errors_are_still_documents(problem):
    report = problem.report()
    assert (report["status"], report["results"]) == (2, [])
    assert "no solutions" in report["error"]
    root = ElementTree.fromstring(problem.judge("--format", "junit").stdout)
    assert root.get("errors") == "1"


def test_junit_has_a_test_for_each_expectation(mixed):
    root = ElementTree.fromstring(mixed.judge("--format", "junit").stdout)
    assert [root.get(key) for key in ("name", "tests", "failures")] == [MARKUP, "6", "3"]
    assert [suite.get("failures") for suite in root] == ["2", "0", "0", "1"]
    assert [test.get("name") for test in root[0]] == ["1", MARKUP]
    assert "]]><script>\\x1b\\x00\\xff" in root[0].find("testcase/failure").text


def junit_tests(folder):
    """Return what identifies each test to GitLab: its suite's name, its class name and its name."""
    root = ElementTree.fromstring(folder.judge("--format", "junit").stdout)
    return [
        (suite.get("name"), test.get("classname"), test.get("name"))
        for suite in root
        for test in suite.iter("testcase")
    ]


def test_junit_class_is_the_solution_and_its_package_is_the_problem(problem):
    problem.solution(ADD, "fast.v2")
    ((_, class_name, _),) = junit_tests(problem)
    # Jenkins splits it at the last dot.
    assert class_name.rsplit(".", 1) == ["problem", "solutions/fast_v2_py"]


@pytest.mark.slow
@pytest.mark.parametrize("setting", ["time_limit: 20s", "name: Sum", "mistyped: 1"])
def test_junit_tells_apart_two_problems_of_the_same_name(tmp_path, setting):
    def tests_of(path):
        (tmp_path / path.split("/")[0] / ".git").mkdir(parents=True, exist_ok=True)
        folder = Folder(tmp_path / path)
        folder.configure(setting)
        folder.case("1", "1 2\n", "3\n")
        folder.solution(ADD)
        return junit_tests(folder)

    first, second = tests_of("checkout/day1/a"), tests_of("checkout/day2/a")
    assert len({*first, *second}) == 2
    # CI follows a test from one pipeline to the next, wherever the repository is checked out.
    assert tests_of("elsewhere/day1/a") == first


def test_markdown_keeps_users_text_as_text(mixed):
    tokens = MarkdownIt("commonmark").enable("table").parse(mixed.judge("--format=markdown").stdout)
    inline = [token.children for token in tokens if token.type == "inline"]
    kinds = {child.type for children in inline for child in children}
    assert kinds == {"text", "strong_open", "strong_close"}
    texts = ["".join(child.content for child in children) for children in inline]
    assert texts[2:6] == ["case", MARKUP, "good", "1"]
    assert "NOT CAUGHT missed: no case gives WA; add one that does" in texts
    assert "html_block" not in {token.type for token in tokens}
    (fence,) = (token for token in tokens if token.type == "fence")
    assert "<script>" in fence.content and "rerun:" in fence.content


@pytest.mark.parametrize("kind", ["table", "json", "markdown", "junit"])
def test_file_name_that_is_not_utf8(problem, kind):
    problem.case(os.fsdecode(b"caf\xe9"), "", "4\n")
    problem.solution("print(3)")
    done = problem.judge("--format", kind)
    assert done.returncode == 1
    assert "caf\\" in done.stdout
