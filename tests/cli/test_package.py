"""The built wheel."""

import subprocess
import sys
from pathlib import Path

import jinja2
import markupsafe
import pytest
import tabulate
import yaml
from support import ROOT


@pytest.mark.slow
def test_wheel_works_away_from_the_checkout(problem, tmp_path):
    build = f"from flit_core import buildapi; buildapi.build_wheel({str(tmp_path)!r})"
    subprocess.run([sys.executable, "-c", build], cwd=ROOT, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    home = tmp_path / "env"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home], check=True)
    pip = [sys.executable, "-m", "pip", "--python", home / "bin/python"]
    subprocess.run([*pip, "install", "--quiet", "--no-deps", "--no-index", wheel], check=True)
    # Link the dependencies into the new environment, so that the test needs no network.
    (site,) = home.glob("lib/*/site-packages")
    for module in (yaml, tabulate, jinja2, markupsafe):
        package = Path(module.__file__).parent
        for path in (package, *package.parent.glob(f"{package.name}-*.dist-info")):
            (site / path.name).symlink_to(path)

    command = [home / "bin/judge"]
    assert problem.judge("init", "fresh", command=command).returncode == 0
    assert "OK: 1 of 1" in problem.judge("-C", "fresh", command=command).stdout
    # The page's templates, styles and scripts are not Python files.
    assert problem.judge("-C", "fresh", "--html", "page.html", command=command).returncode == 0
    assert "function showRun" in (problem.path / "fresh/page.html").read_text()
