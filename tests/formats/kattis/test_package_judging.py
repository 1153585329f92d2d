"""Run the real command on packages."""

import json
import re

import pytest
from packages import CRASH, ECHO, FINAL, WRONG, Package, acting
from support import BURN, needs

VALIDATOR = """\
import sys
if input() == open(sys.argv[2]).read().strip() + "".join(sys.argv[4:]):
    sys.exit(42)
open(sys.argv[3] + "judgemessage.txt", "w").write("." * 999 + "not {{word}}")
sys.exit(43)
"""


@pytest.mark.slow
def test_judged_in_place_with_the_default_validator(tmp_path):
    package = Package(tmp_path, cases=("sample/a", "secret/strict/b"))
    package.write("data/secret/strict/testdata.yaml", "output_validator_flags: case_sensitive")
    package.submit("wrong_answer/loud.py", "import random\nprint('', input().upper())")
    package.submit("wrong_answer/random.py", acting(a=WRONG, b=CRASH))
    package.submit("run_time_error/folder/main.py", "import beside")
    package.submit("run_time_error/folder/beside.py", acting(b=CRASH))
    before = package.contents()
    assert package.verdicts() == {
        "accepted/echo.py": "AC AC",
        "run_time_error/folder": "AC RTE",
        "wrong_answer/loud.py": "AC WA",
        "wrong_answer/random.py": "WA RTE",
    }
    assert [each["as_expected"] for each in package.last["solutions"]] == [True, True, True, False]
    assert package.last["status"] == 1
    assert package.contents() == before
    assert not list(package.temporary.iterdir())


@pytest.mark.slow
def test_time_limit_is_derived_from_all_accepted_submissions_and_cases(tmp_path):
    limits = "limits: {time_resolution: 0.25, time_multipliers: {ac_to_time_limit: 4}}"
    package = Package(tmp_path, FINAL, limits, cases=("secret/a", "secret/slow"))
    package.submit("accepted/uneven.py", BURN + acting(slow="burn(0.2); print(word)"))
    done = package.judge(
        "run", "echo", "--case", "a", "--format", "json", cwd=package.path / "data"
    )
    limit_s = json.loads(done.stdout)["limits"]["time_s"]
    derived = r"4 times the slowest run, rounded up \(\S+uneven.py took ([\d.]+)(m?s) on"
    number, unit = re.search(derived, done.stderr).groups()
    slowest_s = float(number) / (1000 if unit == "ms" else 1)
    assert (done.returncode, limit_s % 0.25) == (0, 0)
    assert limit_s >= 0.8
    assert 4 * slowest_s - 0.03 <= limit_s <= 4 * slowest_s + 0.28


def test_time_limit_that_cannot_be_derived_is_an_error(tmp_path):
    package = Package(tmp_path)
    package.submit("accepted/echo.py", "def (:")
    assert (
        "cannot derive a time limit, because submissions/accepted/echo.py gets CE"
        in package.refusal()
    )


def test_custom_validator_with_constants_arguments_and_messages(tmp_path):
    package = Package(tmp_path, FINAL, "constants: {word: {value: it, loud: '!'}}")
    package.write("output_validator/validator.py", VALIDATOR)
    package.write("data/secret/a.yaml", "output_validator_args: ['{{word.loud}}']")
    package.submit("accepted/echo.py", "print(input() + '{{word.loud}}')")
    for name in ("said", "unsaid"):
        package.submit(f"wrong_answer/{name}.py", ECHO)
    package.submit("submissions.yaml", "'*/said.py': {message: not it}\n'*/un*': {message: Not}")
    assert list(package.verdicts().values()) == ["AC", "WA", "WA"]
    assert [each["as_expected"] for each in package.last["solutions"]] == [True, True, False]


@pytest.mark.slow
def test_interactive_validator_gets_its_groups_arguments(tmp_path):
    package = Package(tmp_path, "validation: custom interactive", cases=("sample/a", "secret/a"))
    package.write("data/secret/testdata.yaml", "output_validator_flags: '!'")
    package.write("output_validators/talk.py", "print('a', flush=True)\n" + VALIDATOR)
    assert package.verdicts() == {"accepted/echo.py": "AC WA"}


def test_included_code_and_a_cases_files_and_arguments(tmp_path):
    package = Package(tmp_path, FINAL)
    package.case("secret/a", "in\n", "in argument file included\n")
    package.write("data/secret/a.yaml", "args: [argument]")
    package.write("data/secret/a.files/given.txt", "file")
    package.write("include/default/__main__.py", "raise SystemExit(1)")
    package.write("include/python3/table.txt", "included")
    package.write("include/python3/given.txt", "replaced by the case's")
    package.write("include/python3/__main__.py", "import echo\nprint(open('table.txt').read())")
    source = "import sys\nprint(input(), sys.argv[1], open('given.txt').read())"
    package.submit("accepted/echo.py", source + "\nopen('given.txt', 'w')")
    before = package.contents()
    assert package.verdicts() == package.verdicts("--fast") == {"accepted/echo.py": "AC"}
    assert package.contents() == before


@pytest.mark.slow
def test_mutants_get_the_included_code_and_constants(tmp_path):
    package = Package(tmp_path, FINAL, "constants: {step: 3}", cases=())
    package.case("secret/a", "10\n", "13\n")
    package.write("include/python3/__main__.py", "import echo\nprint(echo.on(int(input())))")
    package.submit("accepted/echo.py", "def on(n):\n    return n + {{step}}\n")
    done = package.judge("mutate", "--time-limit", "20s", "--format", "json")
    report = json.loads(done.stdout)
    assert report["killed"] == report["mutants"] > 0


@pytest.mark.slow
def test_mutants_get_a_cases_arguments_and_files(tmp_path):
    package = Package(tmp_path, FINAL, cases=())
    package.case("secret/a", "\n", "argument file\n")
    package.write("data/secret/a.yaml", "args: [argument]")
    package.write("data/secret/a.files/given.txt", "file")
    source = "import sys\nunused = 5\nprint(sys.argv[1], open('given.txt').read())\n"
    package.submit("accepted/echo.py", source)
    done = package.judge("mutate", "--time-limit", "20s", "--format", "json")
    report = json.loads(done.stdout)
    # A harmless mutant survives only if it gets the argument and the file.
    assert "unused = 6" in [each["mutated"] for each in report["survivors"]]
    assert report["killed"] > 0


def test_input_validators_get_a_cases_arguments_and_files(tmp_path):
    package = Package(tmp_path, FINAL, "limits: {time_limit: 20}", cases=("secret/a", "secret/b"))
    package.write("data/secret/test_group.yaml", "input_validator_args: {v: [own]}")
    package.write("data/secret/a.yaml", "args: [argument]")
    package.write("data/secret/a.files/given.txt", "")
    valid = "sys.argv[1:] == ['own', 'argument'] and os.listdir() == ['given.txt']"
    package.write("input_validators/v.py", f"import os, sys\nsys.exit(42 if {valid} else 0)")
    done = package.judge("check")
    assert "data/secret/b.in" in done.stdout
    assert "data/secret/a.in" not in done.stdout


@pytest.mark.slow
def test_checktestdata_grammar(tmp_path):
    package = Package(tmp_path, cases=("secret/9", "secret/10"))
    package.write("data/testdata.yaml", "input_validator_flags: for_programs")
    package.write("input_validators/digit.ctd", "INT(0, 9) NEWLINE\n")
    package.submit("accepted/echo.py", WRONG)
    assert package.verdicts() == {"accepted/echo.py": "JE WA"}
    assert "data/secret/10.in is not a valid input" in package.last["results"][0]["message"]


def test_runs_that_derive_the_time_limit_are_not_repeated(tmp_path):
    package = Package(tmp_path, "limits: {time_multiplier: 100}")
    log = tmp_path / "log"
    package.submit("accepted/echo.py", ECHO + f"open({str(log)!r}, 'a').write('ran')")
    assert package.result()["verdict"] == "AC"
    assert log.read_text() == "ran"


def test_submission_that_cannot_be_judged_does_not_stop_the_others(tmp_path):
    package = Package(tmp_path, "limits: {code: 1}")
    package.submit("accepted/old.py", "#!/usr/bin/env python2\nprint raw_input()")
    package.submit("accepted/lazy.hs", "main = interact id")
    package.submit("accepted/long.py", ECHO + "#" * 1024)
    package.submit("accepted/README.md", "")
    assert list(package.verdicts().values()) == ["AC", "JE", "CE", "JE"]
    messages = [row["message"] for row in package.last["results"]]
    for message, expected in zip(messages[1:], ("`languages`", "1KB", "python2"), strict=True):
        assert expected in message
    assert package.last["status"] == 2


@pytest.mark.slow
@needs("cc")
def test_validator_with_build_and_run_scripts(tmp_path):
    package = Package(tmp_path, "validation: custom")
    source = "#include <stdio.h>\nint main(void) { return getchar() == 'a' ? 42 : 43; }"
    package.write("output_validators/v/v.c", source)
    package.write("output_validators/v/build", "#!/bin/sh\ncc -o v v.c\n")
    package.write("output_validators/v/run", '#!/bin/sh\nexec ./v "$@"\n')
    package.submit("wrong_answer/no.py", WRONG)
    before = package.contents()
    assert list(package.verdicts().values()) == ["AC", "WA"]
    assert package.contents() == before
