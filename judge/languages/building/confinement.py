"""Decide what a sandboxed compiler or program may read: its toolchain, and little else."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from judge.files.folders import walk_files
from judge.languages.building.commands import Job, is_tool
from judge.languages.building.inputs import named_paths
from judge.model.execution import Command, SandboxAccess
from judge.model.problem import Problem
from judge.model.program import BuildFailure, Program
from judge.model.verdict import Verdict

_MAX_LINKS = 40


def confine(
    command: Command,
    job: Job,
    *,
    words: tuple[str, ...],
    own: tuple[Path, ...] = (),
    writes: tuple[Path, ...] = (),
) -> Command:
    """`words` are the table's command, which is trusted. `own` is what the program is made of."""
    reads = [path for path in named_paths(words, job) if _holds_no_secrets(path, job)]
    if is_tool(words):
        reads += _toolchain(Path(command.arguments[0]), job)
    environment = command.environment
    if job.program.language.family in ("java", "kotlin") or Path(words[0]).name == "java":
        homes = _jvm_homes(job)
        java = Path(shutil.which("java") or "/usr/bin/java").absolute()
        # Debian's JDKs link their settings to /etc.
        reads += (*Path("/etc").glob("java*"), *_toolchain(java, job), *map(Path, homes.values()))
        environment += (*homes.items(), ("PATH", f"{java.parent}{os.pathsep}{os.defpath}"))
    root = job.problem.root
    linked = [each for each in _private_folders(job.problem) if each.is_symlink()]
    visible = tuple(dict.fromkeys(each for each in (*reads, *own) if each.exists()))
    return command._replace(
        environment=environment, confinement=SandboxAccess(visible, writes, (root, *linked))
    )


def link_refusal(program: Program, problem: Problem) -> BuildFailure | None:
    """The judge copies a program's files to build, stage or mutate it, and would follow a link."""
    real = program.path.resolve()
    if real.is_relative_to(_private_folders(problem)[0].resolve()):
        return BuildFailure(Verdict.CE, "it lies among the cases, which the sandbox hides")
    for name in walk_files(real) if program.is_folder else ():
        if not Path(os.path.realpath(real / name)).is_relative_to(real):
            message = f"{name} is linked from outside its folder; for the sandbox, copy it in"
            return BuildFailure(Verdict.CE, message)
    return None


def _jvm_homes(job: Job) -> dict[str, str]:
    """kotlinc is a script that finds its own files, and a JVM, by these variables."""
    homes = {name: os.environ.get(name, "") for name in ("JAVA_HOME", "CONDA_PREFIX")}
    return {
        name: home
        for name, home in homes.items()
        if os.path.isabs(home) and _holds_no_secrets(Path(home), job)
    }


def _toolchain(program: Path, job: Job) -> Iterator[Path]:
    """Yield the installation of the program, and of each link on the way to its file."""
    if str(program) == sys.executable:
        prefixes = map(Path, (sys.prefix, sys.base_prefix))
        yield from (each for each in prefixes if _holds_no_secrets(each, job))
    for _ in range(_MAX_LINKS):
        prefix = program.parent.parent
        installed = program.parent.name == "bin" and any(
            (prefix / name).is_dir() for name in ("lib", "libexec", "pkg")
        )
        if installed and _holds_no_secrets(prefix, job):
            yield prefix
        elif installed and (prefix / "pyvenv.cfg").is_file():
            yield from (program, prefix / "lib", prefix / "pyvenv.cfg")
        else:
            yield program
        if not program.is_symlink():
            return
        program = Path(os.path.normpath(program.parent.resolve() / program.readlink()))


def _holds_no_secrets(path: Path, job: Job) -> bool:
    home = Path(os.path.expanduser("~"))
    beside_program = (job.program.original or job.program.path).parent
    secrets = (home / ".local" / "share", beside_program, *_private_folders(job.problem))
    real = Path(os.path.realpath(path))
    return not any(Path(os.path.realpath(each)).is_relative_to(real) for each in (home, *secrets))


def _private_folders(problem: Problem) -> tuple[Path, Path]:
    """Return those of the cases and of the solutions."""
    root = problem.root
    return root / problem.format.cases_folder, root / problem.format.solutions_folder
