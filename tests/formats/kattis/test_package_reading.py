"""How a package's files are read, and the errors for unsupported or wrong settings."""

import pytest
from packages import ECHO, FINAL, Package
from support import ADD, MB

from judge.formats.kattis.format import KattisFormat
from judge.formats.load import Selection, load_problem
from judge.formats.native import NativeFormat
from judge.model.checker import Tokens
from judge.model.errors import JudgeError
from judge.model.execution import Limits

DRAFT = "problem_format_version: 2023-07-draft"


def arguments(problem):
    return {case.name: " ".join(case.checker_arguments) for case in problem.cases}


def test_legacy_package(tmp_path):
    lines = "name: Echo", "author:", "validator_flags: case_sensitive", "limits:", "  memory: 64"
    names = "secret/b/deep/x", "secret/a-2", "secret/a", "secret/10", "secret/9", "sample/z"
    package = Package(tmp_path, *lines, cases=names)
    package.write("data/secret/testdata.yaml", "output_validator_flags: float_tolerance 1e-6")
    package.write("data/secret/b/testdata.yaml", "input_validator_flags: {name: v, flags: n=5}")
    package.write("data/secret/b/deep/testdata.yaml", "output_validator_flags: ''")
    package.write("data/secret/a.desc", "no case")
    package.write("data/secret/a.out", "no answer")
    package.write("data/secret/with space.in", "")
    (package.path / "data/secret/linked").symlink_to("../sample")
    (package.path / "data/secret/loop").symlink_to(".")
    package.write("input_validators/v.py", "")
    package.write("input_validators/grammar.viva", "")
    package.write("submissions/slow_accepted/x.py", ECHO)

    problem = package.load()
    loose = "case_sensitive float_tolerance 1e-6"
    assert list(arguments(problem).items()) == [
        ("sample/z", "case_sensitive"),
        *((f"secret/{name}", loose) for name in ("10", "9", "a", "a-2")),
        ("secret/b/deep/x", "case_sensitive"),
        ("secret/linked/z", loose),
    ]
    assert (problem.name, problem.checker) == ("Echo", Tokens(ignore_case=True))
    assert problem.limits._replace(time_s=1) == Limits(1, 64 * MB, 8 * MB)
    assert problem.time_limit_rule[:2] == (5, 1)
    assert problem.cases[-2].arguments_for("input_validators/v.py") == [("n=5",)]
    assert problem.validators[0].name in problem.validators_needing_42
    new = problem.make_case("round 1", package.path, package.path)
    assert " ".join(new.checker_arguments) == loose
    for message in ("grammar.viva (VIVA)", "with space.in", "submissions/slow_accepted/"):
        assert message in "\n".join(package.notes)
    assert [c.name for c in package.load(case_patterns=("data/secret/9.in",)).cases] == ["secret/9"]


def test_2025_package(tmp_path):
    limits = "limits: {time_limit: 2.5, compilation_time: 300}"
    lines = "name: {sv: Eko, en: Echo}", limits, "constants: {eps: 1e-3}"
    package = Package(tmp_path, FINAL, *lines, cases=("secret/g1/a", "secret/g2/b", "secret/g2/c"))
    tolerance = "output_validator_args: [float_tolerance, {{eps}}]"
    package.write("data/secret/g2/test_group.yaml", tolerance)
    package.write("data/secret/g2/b.yaml", "output_validator_args: [case_sensitive]")
    package.write("data/secret/g2/c.files/other.in", "")
    package.write("data/invalid_input/bad.in", "")

    problem = package.load()
    assert arguments(problem) == {
        "secret/g1/a": "",
        "secret/g2/b": "case_sensitive",
        "secret/g2/c": "float_tolerance 1e-3",
    }
    assert (problem.name, problem.limits.time_s, problem.time_limit_rule) == ("Echo", 2.5, None)
    assert problem.format.build_limits.time_s == 300
    assert problem.default_group == "secret/g2"
    assert package.notes == ["not supported, so not run: data/invalid_input/"]


def test_draft_allows_the_names_of_both_versions(tmp_path):
    package = Package(tmp_path, DRAFT, "validation: custom interactive")
    package.write("data/testdata.yaml", "output_validator_flags: a b")
    package.write("output_validators/talk.py", "")
    problem = package.load()
    assert problem.interactor.program.name == "output_validators/talk.py"
    assert (arguments(problem), problem.time_limit_rule.factor) == ({"secret/a": "a b"}, 2)


def test_judge_yaml_adds_to_a_package(tmp_path):
    package = Package(tmp_path, "validator_flags: float_tolerance 1")
    package.write("generators/g.py", "")
    package.configure("generator: generators/g.py", "time_limit: 3", "checker: tokens")
    problem = package.load()
    assert (problem.generator.name, problem.limits.time_s) == ("generators/g.py", 3)
    assert (problem.time_limit_rule, arguments(problem)) == (None, {"secret/a": ""})


def test_which_folders_are_packages(tmp_path, problem):
    package = Package(tmp_path)
    (package.path / "problem.yaml").unlink()
    assert isinstance(package.load().format, KattisFormat)
    problem.solution(ADD)
    problem.write("problem.yaml", "type: scoring")
    problem.write("data/secret/1.in", "")
    assert type(load_problem(Selection(problem.path), print).format) is NativeFormat


RULES = "submissions/submissions.yaml"
GROUP, OLD_GROUP = "data/secret/test_group.yaml", "data/secret/testdata.yaml"


@pytest.mark.parametrize(
    ("metadata", "file", "content", "message"),
    [
        ("validation: custom score", "", "", "`score` is only for scoring problems"),
        (f"{FINAL}\ntype: [interactive, multi-pass]", "", "", "multi-pass problems are not"),
        (f"{FINAL}\ntype: submit-answer", "", "", "submit-answer problems are not"),
        ("problem_format_version: 2031-01\nnew: 1", "", "", "version `2031-01` is not supported"),
        ("validaton: custom", "", "", "did you mean `validation`?"),
        ("limits: {memory: -1}", "", "", "problem.yaml:1: memory: "),
        ("limits: {time_multiplier: nan}", "", "", "a number above zero"),
        (f"{FINAL}\nvalidator_flags: x", "", "", "version 2025-09 has no `validator_flags`"),
        ("validator_flags: float_tolerence 1", "", "", "has no flag `float_tolerence`"),
        ("validation: custom", "", "", "output_validators/ has no program"),
        (f"{FINAL}\ntype: interactive", "", "", "output_validator/ has no program"),
        (FINAL, "output_validators/v.py", "", "keeps its output validator in output_validator/"),
        (FINAL, "static_validator/v.py", "", "static validators are not supported"),
        (FINAL, OLD_GROUP, "output_validator_flags: x", "reads test_group.yaml instead"),
        (FINAL, GROUP, "\noutput_validator_args: [float_tolerance]", f"{GROUP}:2: "),
        (FINAL, GROUP, "input_validator_args: {v: [1]}", "no input validator is called `v`"),
        ("", OLD_GROUP, "grader_flags: always_accept", "`always_accept` is only for problems with"),
        ("", "data/secret/b.in", "", "1 case with no answer: data/secret/b.in"),
        (FINAL, RULES, "accepted/*:\n  permited: [AC]", "did you mean `permitted`?"),
        (FINAL, RULES, "accepted/*: {permitted: [OK]}", "verdicts from [AC, WA, TLE, RTE]"),
        (FINAL, RULES, "accepted: {required: [WA]}", "none of the required verdicts"),
        (FINAL, RULES, "accepted/*: {secret/z: {required: [WA]}}", "`secret/z` matches no case"),
        (FINAL, RULES, "'**/a.py': {authors: x}", "no `**`"),
        (FINAL, RULES, "'a/{b': {authors: x}", "braces"),
    ],
)
def test_error_names_the_unsupported_or_wrong_setting(tmp_path, metadata, file, content, message):
    package = Package(tmp_path, metadata)
    if file:
        package.write(file, content)
    with pytest.raises(JudgeError) as refusal:
        package.load()
    assert message in str(refusal.value)


def test_without_solutions_only_the_time_limit_uses_the_submissions(tmp_path):
    package = Package(tmp_path, FINAL)
    for name in ("accepted/bad name.py", "accepted/old.py.disabled", "accepted/notes.txt"):
        package.submit(name, "")
    problem = package.load(without_solutions=True)
    assert (problem.solutions, package.notes) == ((), [])
    timed = [each.name for each in problem.time_limit_rule.solutions]
    assert timed == ["submissions/accepted/echo.py"]
    package.submit("submissions.yaml", "[")
    assert package.load(without_solutions=True, time_s=1).solutions == ()


def test_everything_else_in_submissions_is_listed_as_skipped(tmp_path):
    package = Package(tmp_path)
    names = ["accepted/a b.py", "accepted/notes.txt", "accepted/old.py.disabled", "top.py"]
    for name in (*names, "unknown/a.py", "submissions.yaml"):
        package.submit(name, "")
    package.write("data/secret/bad name.in", "")
    skipped = [each.path.removeprefix("submissions/") for each in package.load().skipped]
    assert skipped == [*names, "unknown"]
    assert package.load(solutions=("echo",)).skipped == ()
