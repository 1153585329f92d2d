"""The compilers that can tell which files a build used, with a module for each kind.

What any other command builds is never cached, because its inputs are unknown.
"""

import os
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from judge.languages.building.compilers import c, go, jvm, rust
from judge.languages.building.compilers.call import CompilerCall
from judge.languages.building.dependencies import DependencyReport

# These only start the program that follows them.
_WRAPPERS = r"ccache|sccache|env|nice|xcrun"


class Compiler(NamedTuple):
    kind: str
    # Matches the name of its program.
    names: str
    # Says what the build used. It is also called after a build that failed.
    report: Callable[[CompilerCall], DependencyReport]
    # The arguments to add to the build command.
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
    """Return the compiler that a build command starts, if it is a known one."""
    for word in words:
        name = os.path.basename(word)
        if re.match(r"\w+=", word) or re.fullmatch(_WRAPPERS, name):
            continue
        # One of the problem's own programs may do anything, whatever it is called.
        if name != word and not word.startswith((os.sep, "~")):
            return None
        return next((each for each in _COMPILERS if re.fullmatch(each.names, name)), None)
    return None
