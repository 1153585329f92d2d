"""Compile a program again where another language standard or compiler may accept it."""

import os
import re
from collections.abc import Callable

from judge.engine.building.commands import Job
from judge.engine.building.compiler_errors import error_lines
from judge.engine.building.compiling import Compilation
from judge.engine.building.inputs import OwnFiles
from judge.model.program import BuildFailure
from judge.model.verdict import Verdict

# GCC's words for the common mistakes, in a user's own file, that are errors in every standard.
_ERROR_IN_EVERY_STANDARD = (
    rb"[^/].*: error: (?:expected |stray |missing terminating |.* was not declared in this scope"
    rb"|.* has no member named |.* does not name a type|redeclaration of |too (?:few|many) arg)"
    rb"|.*(?:No such file or directory|undefined reference)"
)
# A source that tests the standard, or that lacks an #include, may still build in another.
_TESTS_STANDARD = rb"__cplusplus|__cpp_|__has_include"
_LACKS_INCLUDE = b"is defined in header"
# clang's words for a header that only GCC's library has.
_LACKS_GCC_HEADER = (
    rb"'(bits/(?:std|ext|stdtr1)c\+\+\.h|ext/(?:pb_ds/[\w./]+|rope))' file not found"
)


def compile_with_fallbacks(
    job: Job,
    own: OwnFiles,
    compile_once: Callable[[Job], Compilation],
    builds_empty_program: Callable[[Job], bool],
) -> Compilation:
    """Return the first compilation that succeeds, or else the one with the most useful errors."""
    compilation = _compile_in_any_standard(job, own, compile_once, builds_empty_program)
    failure = compilation.result
    if not (isinstance(failure, BuildFailure) and (header := _missing_gcc_header(failure))):
        return compilation
    compiler, *options = job.program.language.build
    if compiler not in ("g++", "c++"):
        return compilation
    # On macOS, g++ is Apple's clang, and Homebrew installs GCC as g++-15 or the like.
    if gcc := _newest_gcc():
        job = job.with_language(build=(gcc, *options))
        return _compile_in_any_standard(job, own, compile_once, builds_empty_program)
    message = (
        f"`{compiler}` is clang here, which has no <{header}>; "
        "install GCC (on macOS: brew install gcc), or include the standard headers instead"
    )
    compilation.result = failure._replace(verdict=Verdict.JE, message=message)
    return compilation


def _compile_in_any_standard(
    job: Job,
    own: OwnFiles,
    compile_once: Callable[[Job], Compilation],
    builds_empty_program: Callable[[Job], bool],
) -> Compilation:
    language = job.program.language
    if not language.newer_standard:
        return compile_once(job)
    option = language.newer_standard.partition("=")[0] + "="
    words = (language.newer_standard if w.startswith(option) else w for w in language.build)
    newer = compile_once(job.with_language(build=tuple(words)))
    if not (isinstance(newer.result, BuildFailure) and newer.was_rejected):
        return newer
    if _fails_in_every_standard(newer.result, own):
        return newer
    older = compile_once(job)
    if not isinstance(older.result, BuildFailure):
        return older
    # The standard with fewer errors is the one that the author wrote for. But a compiler that
    # does not know the newer one gives just one error, about the option.
    counts = [len(error_lines(each.compiler_output)) for each in (newer.result, older.result)]
    return newer if counts[0] < counts[1] and builds_empty_program(newer.job) else older


def _fails_in_every_standard(failure: BuildFailure, own: OwnFiles) -> bool:
    """Recognize the usual compile errors, so that they take only one compilation."""
    errors = error_lines(failure.compiler_output)
    return (
        bool(errors and re.match(_ERROR_IN_EVERY_STANDARD, errors[0]))
        and _LACKS_INCLUDE not in failure.compiler_output
        and not any(re.search(_TESTS_STANDARD, file.content) for file in own.values())
    )


def _missing_gcc_header(failure: BuildFailure) -> str | None:
    match = re.search(_LACKS_GCC_HEADER, failure.compiler_output)
    return match[1].decode() if match else None


def _newest_gcc() -> str | None:
    """Return the path of the g++ with the highest version in its name on the PATH."""
    found: dict[int, str] = {}
    for folder in filter(os.path.isdir, os.get_exec_path()):
        for name in os.listdir(folder) if os.access(folder, os.R_OK) else ():
            path = os.path.join(folder, name)
            if (match := re.fullmatch(r"g\+\+-(?:mp-)?(\d+)", name)) and os.access(path, os.X_OK):
                found.setdefault(int(match[1]), os.path.abspath(path))
    return found[max(found)] if found else None
