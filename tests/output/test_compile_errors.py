"""How much of a compiler's output a report shows."""

import pytest
from support import needs

pytestmark = [pytest.mark.slow, needs("g++")]


def test_an_error_in_a_library_template_fits_on_a_screen(problem):
    problem.write(
        "solutions/a.cpp",
        "#include <algorithm>\nstruct P { int x; } p[3];\nint main() { std::sort(p, p + 3); }\n",
    )
    short, full = (
        problem.judge("run", *options).stdout.partition("\nCE ")[2] for options in ([], ["-v"])
    )
    assert len(short.splitlines()) < 24 < len(full.splitlines())
    assert "a.cpp:3:" in short and "operator<" in short
    assert "`judge run -v` shows more" in short and "shows more" not in full
    assert full.count("required from") > short.count("required from")


def test_errors_in_the_users_own_code_are_not_shortened(problem):
    problem.write("solutions/a.cpp", "".join(f"int a{n} = missing{n};\n" for n in range(8)))
    report = problem.judge("run").stdout
    assert "missing7" in report and "shows more" not in report
