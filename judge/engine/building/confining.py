"""Decide what a sandboxed compiler or program may read: its toolchain, and little else."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from judge.engine.building.commands import Job
from judge.model.execution import Command, Confinement

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64")
_MOST_LINKS = 40


def confine(
    command: Command,
    job: Job,
    *,
    tools: Iterable[str],
    named: Iterable[Path],
    own: Iterable[Path] = (),
    writes: tuple[Path, ...] = (),
) -> Command:
    """`tools` are programs that it starts, and `named` the paths in the table's command."""
    reads = [path for tool in tools for path in _toolchain(Path(tool), job)]
    reads += [path for path in named if _holds_no_secrets(path, job)]
    environment = command.environment
    if job.program.language.family in ("java", "kotlin"):
        # Debian's JDKs link their settings to /etc.
        reads += Path("/etc").glob("java*")
        if (home := os.environ.get("JAVA_HOME")) and _holds_no_secrets(Path(home), job):
            reads.append(Path(home))
            environment += (("JAVA_HOME", home),)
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
