"""Every misbehaving program is judged in each of the three ways of starting one."""

import pytest
from support import skip_without_sandbox

MANNERS = {"fresh": (), "fast": ("--fast",), "sandbox": ("--sandbox",)}


def pytest_generate_tests(metafunc):
    if "problem" in metafunc.fixturenames:
        only = metafunc.definition.get_closest_marker("only")
        metafunc.parametrize("manner", only.args if only else MANNERS)


@pytest.fixture
def problem(problem, manner):
    if manner == "sandbox":
        skip_without_sandbox()
    problem.manner = MANNERS[manner]
    return problem
