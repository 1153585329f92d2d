"""Install the other judges, and make the folder and the command that each needs for a workload."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path
from uuid import uuid4

from benchmarks.peers.work import Work

VERSIONS = {
    "online-judge-tools": "11.5.1",
    "bapctools": "2026.10.0",
    "problemtools": "1.20260907",
}
# oj asks the package index for updates at every start, and has no option to turn that off.
_OJ = (
    "from onlinejudge_command import main, update_checking; "
    "update_checking.run = lambda: True; main.main()"
)
# oj imports distutils, which setuptools supplies from Python 3.12 on.
_EXTRAS = {"online-judge-tools": ["setuptools"]}
_PROBLEM = """\
problem_format_version: {version}
name: Benchmark
uuid: {uuid}
limits: {{time_limit: 10, memory: 2048, output: 64}}
"""


def install(home: Path, python: str) -> None:
    for name, version in VERSIONS.items():
        stamp = home / name / f"installed-{version}"
        if not stamp.exists():
            print(f"Installing {name} {version} ...", file=sys.stderr)
            subprocess.run([python, "-m", "venv", "--clear", home / name], check=True)
            pip = [str(home / name / "bin" / "pip"), "install", "--quiet"]
            subprocess.run([*pip, f"{name}=={version}", *_EXTRAS.get(name, ())], check=True)
            stamp.touch()


def configure(settings: Path) -> None:
    """Make BAPCtools and problemtools use our Python interpreter. By default they use PyPy."""
    python = shlex.quote(sys.executable)
    commands = {"compile": f"{python} -m py_compile {{files}}", "run": f"{python} {{mainfile}}"}
    for tool in ("bapctools", "problemtools"):
        (settings / tool).mkdir(parents=True)
        (settings / tool / "languages.yaml").write_text(json.dumps({"python3": commands}))


def commands(home: Path, work: Work) -> dict[str, list[str]]:
    """Return the command for each judge.

    Each command runs in `work.folder` on two workers, and fails on a wrong answer.
    """
    _make_package(work, "bapc", "2025-09")
    _make_package(work, "kattis", "2023-07-draft")
    oj = [str(home / "online-judge-tools/bin/python"), "-c", _OJ, "test", "-d", "cases", "-j", "2"]
    oj += ["-t", "10", "-m", "exact-match", "-c"]
    lines = {
        "oj": " && ".join(shlex.join([*oj, shlex.join(each)]) for each in work.programs),
        "BAPCtools": f"cd bapc && {shlex.quote(str(home / 'bapctools/bin/bt'))} "
        "run --no-generate --no-test-case-sanity-checks --no-bar -j 2",
        "problemtools": f"{shlex.quote(str(home / 'problemtools/bin/verifyproblem'))} "
        "kattis -j 2 -p submissions",
    }
    return {name: ["sh", "-c", f"({line}) 2>&1"] for name, line in lines.items()}


def _make_package(work: Work, name: str, version: str) -> None:
    package = work.folder / name
    secret, accepted = package / "data" / "secret", package / "submissions" / "accepted"
    for folder in (secret, accepted, package / "statement"):
        folder.mkdir(parents=True)
    (package / "problem.yaml").write_text(_PROBLEM.format(version=version, uuid=uuid4()))
    (package / "statement" / "problem.en.tex").write_text("\\problemname{Benchmark}\n")
    # With hard links, all the tools read the same cached file, and all see a change to an answer.
    for given in work.folder.glob("cases/*.in"):
        os.link(given, secret / given.name)
        os.link(given.with_suffix(".out"), secret / f"{given.stem}.ans")
    for solution in work.folder.glob("solutions/*"):
        os.link(solution, accepted / solution.name)
