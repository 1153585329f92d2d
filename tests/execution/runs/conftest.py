"""Run each test in all three modes: as a fresh process, forked, and in the sandbox.

A test can choose its modes with `@pytest.mark.only(...)`.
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
        metafunc.parametrize("mode", only.args if only else MODES)


@pytest.fixture
def problem(problem, mode):
    if mode == "sandbox":
        skip_without_sandbox()
    problem.mode_options = MODES[mode]
    return problem
