"""Retry a failed compilation with a newer language standard, or with GCC instead of clang."""

import os
import re
import shutil
from collections.abc import Callable, Iterator

from judge.languages.building.commands import BuildJob
from judge.languages.building.compiler_errors import error_lines
from judge.languages.building.compiling import Compilation
from judge.model.program import BuildFailure, Language
from judge.model.verdict import Verdict

# clang's error message for a missing header that only GCC's library has.
_LACKS_GCC_HEADER = (
    rb"'(bits/(?:std|ext|stdtr1)c\+\+\.h|ext/(?:pb_ds/[\w./]+|rope))' file not found"
)
_MAY_BE_CLANG = ("g++", "c++")


def compile_with_fallbacks(
    job: BuildJob,
    compile_once: Callable[[BuildJob], Compilation],
    builds_empty_program: Callable[[BuildJob], bool],
) -> Compilation:
    """Compile a program. If that fails, try a newer language standard, or GCC instead of clang.

    Return the first compilation that succeeds, or else the one with the most useful errors.
    """
    compilation = _compile_in_any_standard(job, compile_once, builds_empty_program)
    failure = compilation.result
    if not (isinstance(failure, BuildFailure) and (header := _missing_gcc_header(failure))):
        return compilation
    compiler, *options = job.program.language.build
    if compiler not in _MAY_BE_CLANG:
        return compilation
    # On macOS, g++ is Apple's clang, and Homebrew installs GCC under a name such as g++-15.
    if gcc := _newest_gcc():
        job = job.with_language(build=(gcc, *options))
        return _compile_in_any_standard(job, compile_once, builds_empty_program)
    message = (
        f"`{compiler}` is clang here, which has no <{header}>; "
        "install GCC (on macOS: brew install gcc), or include the standard headers instead"
    )
    compilation.result = failure._replace(verdict=Verdict.JE, message=message)
    return compilation


def possible_languages(language: Language) -> Iterator[Language]:
    """Yield the language with each build command that `compile_with_fallbacks` tries, in order.

    Each result has one fixed compiler and standard: if a build with it fails, the judge tries no
    other. So a caller can make several builds that all use the same compiler and standard.
    """
    compiler, *options = language.build
    compilers = [compiler]
    if compiler in _MAY_BE_CLANG:
        # A compiler that is named by its path is never replaced.
        usual, gcc = os.path.abspath(shutil.which(compiler) or compiler), _newest_gcc()
        is_other = gcc and os.path.realpath(gcc) != os.path.realpath(usual)
        compilers = [usual, gcc] if gcc and is_other else [usual]
    for each in compilers:
        older = language._replace(build=(each, *options))
        for build in dict.fromkeys([older.build, _in_newer_standard(older)]):
            yield language._replace(build=build, newer_standard="")


def _in_newer_standard(language: Language) -> tuple[str, ...]:
    """Return the language's build command with `newer_standard`, if the language has one."""
    newer, option = language.newer_standard, language.newer_standard.partition("=")[0] + "="
    return tuple(newer if newer and word.startswith(option) else word for word in language.build)


def _compile_in_any_standard(
    job: BuildJob,
    compile_once: Callable[[BuildJob], Compilation],
    builds_empty_program: Callable[[BuildJob], bool],
) -> Compilation:
    """Compile with the default language standard. After a compile error, try `newer_standard`."""
    # Try the older standard first, so that a program that is valid in both keeps its meaning.
    older, language = compile_once(job), job.program.language
    if not (language.newer_standard and isinstance(older.result, BuildFailure)):
        return older
    if not older.was_rejected or _missing_gcc_header(older.result):
        return older
    newer = compile_once(job.with_language(build=_in_newer_standard(language)))
    if not isinstance(newer.result, BuildFailure):
        return newer
    # The author probably wrote for the standard that gives fewer errors. But a compiler that does
    # not know the newer standard gives just one error, about the option. So also check that it can
    # build an empty program with that option.
    counts = [len(error_lines(each.compiler_output)) for each in (newer.result, older.result)]
    return newer if counts[0] < counts[1] and builds_empty_program(newer.job) else older


def _missing_gcc_header(failure: BuildFailure) -> str | None:
    match = re.search(_LACKS_GCC_HEADER, failure.compiler_output)
    return match[1].decode() if match else None


def _newest_gcc() -> str | None:
    """Return the path of the newest GCC on the PATH that has a name like `g++-15`, or None."""
    found: dict[int, str] = {}
    for folder in filter(os.path.isdir, os.get_exec_path()):
        for name in os.listdir(folder) if os.access(folder, os.R_OK) else ():
            path = os.path.join(folder, name)
            if (match := re.fullmatch(r"g\+\+-(?:mp-)?(\d+)", name)) and os.access(path, os.X_OK):
                found.setdefault(int(match[1]), os.path.abspath(path))
    return found[max(found)] if found else None
