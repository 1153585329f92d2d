"""Packages that problemtools, BAPCtools or DOMjudge accept."""

import json

import pytest
from packages import FINAL, WRONG, Package, acting
from support import MB, needs

from judge.model.errors import JudgeError

INI, RULES = "domjudge-problem.ini", "submissions/submissions.yaml"
LIMIT = "limits: {time_limit: 20}"


@pytest.mark.parametrize(
    ("file", "content"),
    [
        (".timelimit", "2.5\n"),
        (".timelimit", "\r\n 2.5".encode("utf-16")),
        (INI, "timelimit='2.5'\n"),
        (INI, b'name = caf\xe9\r\n;timelimit=9\r\ntimelimit=8\r\n  timelimit = "2.5" ; seconds'),
    ],
)
def test_time_limit_from_domjudge_files(tmp_path, file, content):
    package = Package(tmp_path)
    package.write(file, content)
    done = package.judge("run", "--format", "json")
    assert json.loads(done.stdout)["limits"]["time_s"] == 2.5
    assert f"the time limit is 2.5s, from {file}" in done.stderr
    assert "derive" not in done.stderr


def test_which_time_limit_wins(tmp_path):
    package = Package(tmp_path)
    package.write(INI, "color='#ff0000'\ntimelimit=''\n")
    package.write(".timelimit", "\n")
    assert package.load().time_limit_rule
    package.write(".timelimit", "3")
    package.write(INI, "timelimit=4")
    assert package.load().limits.time_s == 4
    assert package.notes == [f"the time limit is 4s, from {INI}, and not the 3s in .timelimit"]
    package.write("problem.yaml", "limits: {time_limit: 5}")
    assert package.load().limits.time_s == 5
    package.configure("time_limit: 6")
    assert (package.load().limits.time_s, package.notes) == (6, [])


def test_unreadable_time_limit_is_an_error_only_if_it_is_needed(tmp_path):
    package = Package(tmp_path)
    package.write(INI, "probid=A\ntimelimit=soon")
    with pytest.raises(JudgeError, match=f"{INI}:2: cannot read `soon`; write a time"):
        package.load()
    assert package.load(time_s=2).limits.time_s == 2
    package.write("problem.yaml", LIMIT)
    assert package.load().limits.time_s == 20
    assert f"{INI}:2" in package.notes[0]


def test_disabled_and_template_files_are_skipped(tmp_path):
    package = Package(tmp_path, FINAL)
    package.submit("accepted/old.cpp.disabled", "")
    package.submit("accepted/folder.disabled/main.py", WRONG)
    package.submit("wrong_answer/new.py.template", "")
    package.write("input_validators/v.ctd.template", "")
    package.write("output_validator/v.cpp.template", "")
    assert package.verdicts() == {"accepted/echo.py": "AC"}
    assert not package.load().validators
    (note,) = package.notes
    assert ".disabled or .template" in note


@pytest.mark.slow
def test_spaces_in_braces(tmp_path):
    package = Package(tmp_path, FINAL, cases=("secret/a", "secret/b", "secret/c"))
    for name in ("x", "y"):
        package.submit(f"rejected/{name}.py", acting(b=WRONG))
    package.write(RULES, "rejected/{x, y }.py:\n  secret/{a, b}: {permitted: [AC]}")
    package.verdicts()
    assert [each["as_expected"] for each in package.last["solutions"]] == [True, False, False]


def test_merge_keys(tmp_path):
    package = Package(tmp_path, FINAL, "limits:", "  <<: {memory: 1_024, output: 1}", "  output: 2")
    package.submit("rejected/x.py", WRONG)
    package.write(
        RULES,
        "accepted/*: &shared {authors: me, permitted: [AC, WA]}\n"
        "rejected/x.py: &itself\n  <<: [*itself, *shared, {permitted: [RTE], required: [WA]}]",
    )
    problem = package.load()
    assert (problem.limits.memory_bytes, problem.limits.output_bytes) == (1024 * MB, 2 * MB)
    assert problem.solutions[1].expectation.rules[-1][:2] == (("AC", "WA"), ("WA",))


def test_merges_that_repeat_are_read_once(tmp_path):
    package = Package(tmp_path, FINAL)
    lines = (f"x{n}: &m{n} {{<<: [*m{n - 1}, *m{n - 1}]}}\n" for n in range(1, 80))
    package.write(RULES, "x0: &m0 {authors: me}\n" + "".join(lines))
    assert len(package.load().solutions) == 1


def test_rule_for_samples_in_a_package_without_samples(tmp_path):
    package = Package(tmp_path, FINAL)
    package.submit("wrong_answer/x.py", WRONG)
    package.write(RULES, "'*/*':\n  sample: {permitted: [AC]}\n  sample/1: {required: [WA]}")
    done = package.judge("run", "--time-limit", "20s")
    assert done.returncode == 0
    assert "`sample/1` is not checked" in done.stderr


@pytest.mark.slow
@needs("gcc")
def test_numeric_constants_can_be_read_by_every_language(tmp_path):
    constants = "n: 200_000, mask: {value: 0o17}, eps: 1_0.5e-1, name: '1_0', word: a_1_0"
    package = Package(tmp_path, FINAL, f"constants: {{{constants}}}", cases=())
    package.case("secret/a", "\n", "200000 15 1.05 1_0 a_1_0\n")
    source = 'printf("%d %d %g {{name}} {{word}}", {{n}}, {{mask.value}}, {{eps}});'
    package.submit("accepted/c.c", f"#include <stdio.h>\nint main(void) {{ {source} }}")
    assert package.verdicts("c") == {"accepted/c.c": "AC"}


RULE = "def status(line): return 42 if line == b'a\\n' else 43"
START = "raise SystemExit(status(open(0, 'rb').read()))"


@pytest.mark.slow
@pytest.mark.parametrize(
    "files",
    [
        {"validate.py": f"from common import status\n{START}", "common.py": RULE},
        {"a.py": f"{RULE}\n{START}", "b.py": "", "__init__.py": ""},
        {"__main__.py": f"from main import status\n{START}", "main.py": RULE},
        {"__main__.py": f"from .rule import status\n{START}", "rule.py": RULE},
        {
            "__init__.py": "from .a import status",
            "a.py": "from rule import status",
            "rule.py": RULE,
            "__main__.py": f"from . import status\nif __name__ == '__main__':\n    {START}",
        },
    ],
    ids=["no main", "first by name", "two mains", "relative", "package"],
)
def test_python_folders_as_validators(tmp_path, files):
    package = Package(tmp_path, FINAL, LIMIT, cases=("secret/a", "secret/b"))
    package.submit("wrong_answer/no.py", WRONG)
    for name, source in files.items():
        package.write(f"input_validators/v/{name}", source)
        package.write(f"output_validator/{name}", source)
    assert list(package.findings()) == [("invalid_input", "data/secret/b.in")]


@pytest.mark.slow
@needs("g++")
def test_validator_in_c_and_cpp(tmp_path):
    package = Package(tmp_path, FINAL)
    package.submit("wrong_answer/no.py", WRONG)
    main = '#include <cstdio>\n#include "inline.c"\nextern "C" int status(int); '
    package.write("output_validator/v.cpp", main + "int main() { return status(next()); }")
    package.write("output_validator/inline.c", "int next() { return getchar(); }")
    # `new` is a keyword in C++, so this file compiles only as C.
    package.write("output_validator/rule.c", "int status(int new) { return 42 + (new != 'a'); }")
    assert list(package.verdicts().values()) == ["AC", "WA"]
    package.write("output_validator/rule.c", "int status(int new) { return 42 + (new == 'a'); }")
    assert list(package.verdicts().values()) == ["WA", "AC"]
    package.write("output_validator/rule.c", "int status(int new) { return old; }")
    assert "empty program" not in package.refusal()


def test_validator_that_exits_with_zero_is_told_about_42(tmp_path):
    package = Package(tmp_path, LIMIT)
    package.write("input_validators/v.py", "print('fine')")
    assert "must exit with 42" in package.findings()["invalid_input", "data/secret/a.in"]


def test_broken_grammar_does_not_make_the_input_invalid(tmp_path):
    package = Package(tmp_path, LIMIT)
    package.write("input_validators/v.ctd", "INT(0, NEWLINE\n")
    assert list(package.findings()) == [("broken_program", "input_validators/v.ctd")]
