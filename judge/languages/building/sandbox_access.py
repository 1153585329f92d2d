"""Decide what a compiler or a program in the sandbox is allowed to read.

That is the installation of its compiler or interpreter, and little else.
"""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from judge.files.folders import walk_files
from judge.languages.building.commands import BuildJob, is_tool
from judge.languages.building.inputs import named_paths
from judge.model.execution import Command, SandboxAccess
from judge.model.problem import Problem
from judge.model.program import BuildFailure, Program
from judge.model.verdict import Verdict

_MAX_LINKS = 40


def with_sandbox_access(
    command: Command,
    job: BuildJob,
    *,
    words: tuple[str, ...],
    own_paths: tuple[Path, ...] = (),
    writes: tuple[Path, ...] = (),
) -> Command:
    """Return the command with the lists of paths that the sandbox lets it read and write.

    `words` is the language's build or run command, with its placeholders. It is trusted, so a path
    that it names is readable, unless that would expose a private folder such as the folder of the
    cases. `own_paths` has the program's source and its build, and `writes` has the writable
    folders.
    """
    reads = [path for path in named_paths(words, job) if _is_safe_to_expose(path, job)]
    if is_tool(words):
        reads += _toolchain_paths(Path(command.arguments[0]), job)
    environment = command.environment
    if job.program.language.family in ("java", "kotlin") or Path(words[0]).name == "java":
        homes = _jvm_homes(job)
        java = Path(shutil.which("java") or "/usr/bin/java").absolute()
        # In Debian's JDKs, the settings files are links into /etc.
        reads += (
            *Path("/etc").glob("java*"),
            *_toolchain_paths(java, job),
            *map(Path, homes.values()),
        )
        environment += (*homes.items(), ("PATH", f"{java.parent}{os.pathsep}{os.defpath}"))
    root = job.problem.root
    linked = [each for each in _private_folders(job.problem) if each.is_symlink()]
    hidden = (root, *linked, *filter(None, [job.problem.cases_from]))
    visible = tuple(dict.fromkeys(each for each in (*reads, *own_paths) if each.exists()))
    return command._replace(
        environment=environment, sandbox_access=SandboxAccess(visible, writes, hidden)
    )


def unsafe_link_failure(program: Program, problem: Problem) -> BuildFailure | None:
    """Return a CE if copying this program would bring forbidden files into the sandbox, else None.

    The judge follows links when it copies a program's files to build, run or mutate it. So a link
    could put a file such as an answer into the copy. A program is refused if it has a link that
    leaves its folder, or if it is in the folder of the cases.
    """
    real = program.path.resolve()
    if real.is_relative_to(_private_folders(problem)[0].resolve()):
        return BuildFailure(Verdict.CE, "it is in the folder of the cases, which the sandbox hides")
    for name in walk_files(real) if program.is_folder else ():
        if not Path(os.path.realpath(real / name)).is_relative_to(real):
            message = f"{name} links outside the program's folder; for the sandbox, use a copy"
            return BuildFailure(Verdict.CE, message)
    return None


def _jvm_homes(job: BuildJob) -> dict[str, str]:
    """Return the environment variables that the kotlinc script uses to find its files and a JVM."""
    homes = {name: os.environ.get(name, "") for name in ("JAVA_HOME", "CONDA_PREFIX")}
    return {
        name: home
        for name, home in homes.items()
        if os.path.isabs(home) and _is_safe_to_expose(Path(home), job)
    }


def _toolchain_paths(program: Path, job: BuildJob) -> Iterator[Path]:
    """Yield the paths that a compiler or interpreter needs in the sandbox.

    For `/opt/go/bin/go`, that is its installation folder `/opt/go`. If `program` is a link, the
    same is done for its target, and so on up to the real file.
    """
    if str(program) == sys.executable:
        prefixes = map(Path, (sys.prefix, sys.base_prefix))
        yield from (each for each in prefixes if _is_safe_to_expose(each, job))
    for _ in range(_MAX_LINKS):
        prefix = program.parent.parent
        installed = program.parent.name == "bin" and any(
            (prefix / name).is_dir() for name in ("lib", "libexec", "pkg")
        )
        if installed and _is_safe_to_expose(prefix, job):
            yield prefix
        elif installed and (prefix / "pyvenv.cfg").is_file():
            yield from (program, prefix / "lib", prefix / "pyvenv.cfg")
        else:
            yield program
        if not program.is_symlink():
            return
        program = Path(os.path.normpath(program.parent.resolve() / program.readlink()))


def _is_safe_to_expose(path: Path, job: BuildJob) -> bool:
    """Return whether a path can be made readable without exposing a private folder.

    Private folders are the user's home and ~/.local/share, the folder that contains the program,
    and the folders of the cases and the solutions.
    """
    home = Path(os.path.expanduser("~"))
    program_parent = (job.program.original or job.program.path).parent
    private = (home / ".local" / "share", program_parent, *_private_folders(job.problem))
    real = Path(os.path.realpath(path))
    return not any(Path(os.path.realpath(each)).is_relative_to(real) for each in (home, *private))


def _private_folders(problem: Problem) -> tuple[Path, Path]:
    """Return the folder of the cases and the folder of the solutions."""
    root = problem.root
    return root / problem.format.cases_folder, root / problem.format.solutions_folder
