"""Tables do not depend on whether the optional wcwidth package is installed."""

import subprocess
import sys

import pytest

DRAW = """\
from judge.output.markdown import markdown_table
from judge.output.tabulating import plain_table
for table in (plain_table, markdown_table):
    print(ascii(table(["case", "verdict"], [["\\u4f8b\\u984c" * 3, "AC"], ["q\\u0301" * 7, "WA"]])))
"""


# Only `make test-all` installs wcwidth, which the browser tools need.
@pytest.mark.slow
def test_tables_are_the_same_with_and_without_wcwidth():
    pytest.importorskip("wcwidth")
    with_it, without_it = (
        subprocess.check_output([sys.executable, "-c", first + DRAW], timeout=60)
        for first in ("import wcwidth\n", "import sys; sys.modules['wcwidth'] = None\n")
    )
    assert with_it == without_it
