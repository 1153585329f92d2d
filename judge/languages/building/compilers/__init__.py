"""Recognize the compilers that can report which files a build used. Each kind has a module.

A build by any other command is never cached, because its inputs are unknown.
"""

import os
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from judge.languages.building.compilers import c, go, jvm, rust
from judge.languages.building.compilers.call import CompilerCall
from judge.languages.building.dependencies import DependencyReport

# These commands only start the program that follows them on the command line.
_WRAPPERS = r"ccache|sccache|env|nice|xcrun"


class Compiler(NamedTuple):
    """A kind of compiler, such as GCC or rustc, and how to ask it which files a build used."""

    kind: str
    # A regular expression for the file name of the compiler.
    name_pattern: str
    # Returns the dependencies of a build. It is also called after a failed build.
    report: Callable[[CompilerCall], DependencyReport]
    # Returns the arguments to add to the build command.
    added_flags: Callable[[CompilerCall], list[str]] = lambda _: []


_COMPILERS = (
    Compiler(
        "c",
        r"(?:.+-)?(?:gcc|g\+\+|cc|c\+\+|clang|clang\+\+)(?:-(?:mp-)?[\d.]+)?",
        c.report,
        c.added_flags,
    ),
    Compiler("rust", r"rustc(?:-[\d.]+)?", rust.report, rust.added_flags),
    Compiler("go", r"go(?:-?[\d.]+)?", go.report),
    Compiler("jvm", r"javac|kotlinc(?:-jvm)?", jvm.report),
)


def compiler_of(words: Sequence[str]) -> Compiler | None:
    """Return the compiler that a build command starts, or None if it is not a known compiler."""
    for word in words:
        name = os.path.basename(word)
        if re.match(r"\w+=", word) or re.fullmatch(_WRAPPERS, name):
            continue
        # A relative path is a program in the problem folder. It may do anything, even if it has the
        # name of a compiler.
        if name != word and not word.startswith((os.sep, "~")):
            return None
        return next((each for each in _COMPILERS if re.fullmatch(each.name_pattern, name)), None)
    return None
