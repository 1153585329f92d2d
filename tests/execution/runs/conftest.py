"""Every misbehaving program is judged in each of the three ways of starting one."""

import pytest
from support import skip_without_sandbox

MANNERS = {"fresh": (), "fast": ("--fast",), "sandbox": ("--sandbox",)}


def pytest_generate_tests(metafunc):
    chosen = metafunc.definition.iter_markers("parametrize")
    if "problem" in metafunc.fixturenames and not any("manner" in each.args[0] for each in chosen):
        only = metafunc.definition.get_closest_marker("only")
        metafunc.parametrize("manner", only.args if only else MANNERS)


@pytest.fixture
def problem(problem, manner):
    if manner == "sandbox":
        skip_without_sandbox()
    problem.manner = MANNERS[manner]
    return problem
