"""Which interpreter runs a package's Python submissions."""

import shutil
from importlib.util import find_spec

import pytest
from packages import CRASH, ECHO, FINAL, WRONG, Package
from support import needs, skip_without_sandbox

SLOW = "import time; time.sleep(30)"
MISSING = "import a_module_that_only_cpython_has"


def by_interpreter(pypy, cpython):
    return f"import sys\nexec({pypy!r} if sys.implementation.name == 'pypy' else {cpython!r})\n"


@pytest.mark.slow
@needs("pypy3")
@pytest.mark.parametrize("options", [(), ("--fast",), ("--sandbox",)])
def test_python_submissions_run_on_pypy(tmp_path, options):
    if "--sandbox" in options:
        skip_without_sandbox()
        if not shutil.which("pypy3").startswith("/usr/"):
            pytest.skip("needs the system's own PyPy")
    package = Package(tmp_path)
    package.submit("accepted/echo.py", by_interpreter(ECHO, CRASH))
    package.submit("accepted/shebang.py", "#!/usr/bin/env pypy3\nimport __pypy__\n" + ECHO)
    package.submit("accepted/folder/__main__.py", "from . import echo")
    package.submit("accepted/folder/echo.py", by_interpreter(ECHO, CRASH))
    assert list(package.verdicts(*options).values()) == ["AC"] * 3


@needs("pypy3")
def test_time_limit_is_derived_on_pypy(tmp_path):
    package = Package(tmp_path)
    package.submit("accepted/echo.py", by_interpreter(ECHO, SLOW))
    report = package.report()
    assert report["ok"] and report["limits"]["time_s"] < 30


@pytest.mark.slow
@needs("pypy3")
def test_submission_that_fails_only_on_pypy_gets_its_verdict_from_cpython(tmp_path):
    package = Package(tmp_path)
    package.submit("accepted/echo.py", by_interpreter(MISSING, ECHO))
    package.submit("accepted/order.py", by_interpreter(WRONG, ECHO))
    package.submit("run_time_error/fine.py", by_interpreter(MISSING, ECHO))
    package.submit("wrong_answer/no.py", by_interpreter(MISSING, WRONG))
    assert list(package.verdicts().values()) == ["AC", "AC", "AC", "WA"]
    assert package.last["results"][0]["message"] == "ran on CPython, after RTE on PyPy"
    assert "Output varies" in package.judge("run", "order", "--time-limit", "20s").stdout


@pytest.mark.slow
@needs("pypy3")
def test_crash_that_cpython_is_too_slow_to_reach(tmp_path):
    package = Package(tmp_path, "limits: {time_limit: 2}")
    package.submit("run_time_error/late.py", by_interpreter(CRASH, SLOW))
    assert package.result(None, "late")["verdict"] == "RTE"


@needs("pypy3")
def test_cpython_can_be_asked_for(tmp_path):
    package = Package(tmp_path, FINAL)
    package.submit("accepted/echo.py", by_interpreter(ECHO, WRONG))
    package.submit("submissions.yaml", "accepted/*: {language: cpython3}")
    assert package.verdicts() == {"accepted/echo.py": "WA"}
    package.submit("submissions.yaml", "")
    package.configure("languages: {python: {run: '{python} {source}'}}")
    assert package.verdicts() == {"accepted/echo.py": "WA"}


def test_tle_without_pypy_says_what_to_install(tmp_path):
    package = Package(tmp_path, "limits: {time_limit: 0.2}")
    package.submit("accepted/echo.py", SLOW)
    package.environment["PATH"] = str(tmp_path)
    result = package.result()
    assert result["verdict"] == "TLE"
    assert "install pypy3" in result["message"]


@pytest.mark.slow
@pytest.mark.skipif(bool(find_spec("numpy")), reason="needs a Python without numpy")
def test_python3numpy_without_numpy_is_a_judge_error(tmp_path):
    package = Package(tmp_path, FINAL)
    package.submit("accepted/matrix.py", "import sys, numpy as np\n" + ECHO)
    package.submit("submissions.yaml", "accepted/*: {language: python3numpy}")
    assert package.verdicts() == {"accepted/echo.py": "AC", "accepted/matrix.py": "JE"}
    assert "-m pip install numpy" in package.last["results"][1]["message"]

    (tmp_path / "numpy.py").write_text("")
    package.environment["PYTHONPATH"] = str(tmp_path)
    assert set(package.verdicts().values()) == {"AC"}
