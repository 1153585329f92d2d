"""Decide what a sandboxed compiler or program may read: its toolchain, and little else."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from judge.engine.building.commands import Job, is_tool
from judge.engine.building.inputs import named_paths
from judge.model.execution import Command, Confinement

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64")
_MOST_LINKS = 40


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
        # Debian's JDKs link their settings to /etc.
        reads += Path("/etc").glob("java*")
        # kotlinc is a script that finds its own files, and a JVM, by these.
        reads += _toolchain(Path(shutil.which("java") or "/usr/bin/java").absolute(), job)
        for name in ("JAVA_HOME", "CONDA_PREFIX"):
            if os.path.isabs(home := os.environ.get(name, "")) and _holds_no_secrets(
                Path(home), job
            ):
                reads.append(Path(home))
                environment += ((name, home),)
    root = job.problem.root
    needed = [each for each in reads if each.is_relative_to(root) or not _in_system(each)]
    visible = tuple(dict.fromkeys(each for each in (*needed, *own) if each.exists()))
    return command._replace(
        environment=environment, confinement=Confinement(visible, writes, (root,))
    )


def _toolchain(program: Path, job: Job) -> Iterator[Path]:
    """Yield the installation of the program, and of each link on the way to its file."""
    if str(program) == sys.executable:
        prefixes = map(Path, (sys.prefix, sys.base_prefix))
        yield from (each for each in prefixes if _holds_no_secrets(each, job))
    for _ in range(_MOST_LINKS):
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
    problem = job.problem
    home = Path(os.path.expanduser("~"))
    cases = problem.root / problem.layout.folder
    secrets = (
        home / ".local" / "share",
        cases,
        job.program.path.parent,
        problem.root / "solutions",
    )
    real = Path(os.path.realpath(path))
    return not any(Path(os.path.realpath(each)).is_relative_to(real) for each in (home, *secrets))


def _in_system(path: Path) -> bool:
    return any(path.is_relative_to(folder) for folder in _SYSTEM)
