"""Tell one compiler from another, and see through version managers' shims."""

import os
import shutil
from pathlib import Path

from judge.execution.runner import Runner
from judge.model.execution import Command, Limits
from judge.model.program import Language
from judge.model.quantities import MB

_ASKING_LIMITS = Limits(time_s=30, memory_bytes=2048 * MB, output_bytes=MB)
# With these, the same command finds other libraries or makes other code.
_VARIABLES = (
    *("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH"),
    *("GCC_EXEC_PREFIX", "SDKROOT", "JAVA_HOME", "CLASSPATH", "GOROOT", "GOAMD64", "GOEXPERIMENT"),
    *("GOPATH", "GO111MODULE", "GOFLAGS", "CGO_ENABLED"),
)


def identity(runner: Runner, compiler: Command, language: Language) -> object:
    """Return something that changes whenever the compiler does. Most need not be started."""
    program = compiler.arguments[0]
    home = Path(os.path.realpath(program)).parent.parent
    marks = [str(home / name) for name in language.version_files if (home / name).is_file()]
    # In `rustc +nightly`, the first argument chooses the compiler.
    question = (*(word for word in language.build[1:2] if word[:1] == "+"), *language.version)
    version = b"" if marks or not _may_be_shim(program) else _ask(runner, compiler, question)
    # `ccache g++` and `env A=1 g++` name the compiler later.
    later = [shutil.which(word) for word in language.build[1:] if word[:1].isalpha()]
    files = [_fingerprint(each) for each in (program, *marks, *later) if each]
    return version, files, [os.environ.get(name) for name in _VARIABLES]


def real_program(runner: Runner, command: Command, language: Language) -> str:
    """Return what a shim would start. A shim needs the user's home, which a sandbox hides."""
    program = command.arguments[0]
    if not (language.locate and _may_be_shim(program)):
        return program
    place = os.fsdecode(_ask(runner, command, language.locate, with_stderr=False).strip())
    name = os.path.basename(program)
    for real in (Path(place, "bin", name), Path(place)):
        # Under another name, it is a wrapper that does more than choose a version.
        if real.is_absolute() and real.is_file() and real.name.startswith(name):
            return str(real)
    return program


def _may_be_shim(program: str) -> bool:
    """A shim is a script, or a link to a program of another name, as rustup's are."""
    real = Path(os.path.realpath(program))
    if os.path.basename(program) not in real.name or real.stat().st_nlink > 1:
        return True
    with real.open("rb") as file:
        return file.read(4) != b"\x7fELF"


def _fingerprint(program: str) -> tuple[str, int, int, int]:
    status = os.stat(program)
    return os.path.realpath(program), status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _ask(
    runner: Runner, command: Command, arguments: tuple[str, ...], *, with_stderr: bool = True
) -> bytes:
    question = Command((command.arguments[0], *arguments), command.environment)
    execution = runner.execute(question, Path(os.devnull), _ASKING_LIMITS, _ASKING_LIMITS.time_s)
    return runner.stdout_path.read_bytes() + execution.stderr_tail * with_stderr
