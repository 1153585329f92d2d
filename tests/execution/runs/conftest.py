"""Run each test in all three modes: as a fresh process, forked, and in the sandbox.

A test can choose its modes with `@pytest.mark.only(...)`. `make test` runs only the first mode of
each test, and `make test-all` runs them all.
"""

import pytest
from support import skip_without_sandbox

MODES = {"fresh": (), "fast": ("--fast",), "sandbox": ("--sandbox",)}


def pytest_generate_tests(metafunc):
    parametrized = metafunc.definition.iter_markers("parametrize")
    if "problem" in metafunc.fixturenames and not any(
        "mode" in each.args[0] for each in parametrized
    ):
        only = metafunc.definition.get_closest_marker("only")
        first, *others = only.args if only else MODES
        slow = (pytest.param(mode, marks=pytest.mark.slow) for mode in others)
        metafunc.parametrize("mode", [first, *slow])


@pytest.fixture
def problem(problem, mode):
    if mode == "sandbox":
        skip_without_sandbox()
    problem.mode_options = MODES[mode]
    return problem
