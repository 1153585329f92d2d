"""Decide from the source and the compiler's options which precompiled header a build can use.

The rules list what is known to be safe. Any other build is compiled in the normal way.
"""

import os
import re
from typing import NamedTuple

from judge.languages.building.compilers.c import UNREPORTED_OPTIONS
from judge.languages.building.compilers.call import CompilerCall
from judge.model.program import Language

STANDARD_HEADER = "bits/stdc++.h"
_CPP_EXTENSIONS = (".cpp", ".cc", ".cxx", ".c++", ".cp", ".C", ".CPP")

# A backslash at the end of a line joins it to the next line. GCC allows spaces after the backslash.
_NEWLINE = rb"(?:\r\n|\n|\r)"
_CONTINUATION = rb"\\[ \t\f\v\0]*" + _NEWLINE
_SPACE = rb"(?:[ \t]|/\*(?s:.*?)\*/)*+"
_LINE_END = _SPACE + rb"(?://(?:" + _CONTINUATION + rb"|[^\r\n])*+)?(?:" + _NEWLINE + rb"|\Z)"
_STRINGS = rb'"[\w ,=.+-]{1,300}"(?: *, *"[\w ,=.+-]{1,300}"){0,30}'
_OPTIONS_PRAGMA = rb"GCC[ \t]+(?:optimize|target) *(?:\( *%b *\)|%b)" % (_STRINGS, _STRINGS)
# These pragmas are meant for Microsoft's compiler, and GCC ignores them.
_IGNORED_PRAGMA = rb'(?:comment|warning) *\((?:[\w ,:]|"[\w ,:/]*")*\)'
# A line that may stand above the #include. It is blank, or has one pragma, apart from comments.
_HARMLESS_LINE = re.compile(
    rb"%b(?:#[ \t]*pragma[ \t]+(?:(%b)|%b))?%b"
    % (_SPACE, _OPTIONS_PRAGMA, _IGNORED_PRAGMA, _LINE_END)
)
_INCLUDE_LINE = re.compile(
    rb'%b#[ \t]*include[ \t]*(<bits/stdc\+\+\.h>|"bits/stdc\+\+\.h")%b' % (_SPACE, _LINE_END)
)
# A comment can also end with `*`, a continuation and `/`. In old C++, `??/` is a backslash.
_UNCLEAR_COMMENT = rb"\*(?:%b)+/|\?\?/" % _CONTINUATION
_MAX_PRAGMAS = 16
# A source that has none of these words cannot make the compiler read another file.
_READS_FILES = rb"include|import|embed|incbin|dependency|\?\?/"

_OPTIONS_WITH_VALUE = ("-o", "-x", "-D", "-U", "-l", "-L", "-Xlinker", "--param")
_FOLDER_OPTIONS = ("-I", "-isystem", "-iquote", "-idirafter")
_LINKER_OPTION = r"-[olL]|-Wl,|-Xlinker"
_HEADER_OPTION = (
    r"-[DU].+|--?std=[\w+]+|--param[ =][\w=-]+|-[Ofmg][\w=,.+-]*|-W[\w=+-]*|-w|-s|-ansi|-pipe"
    r"|-pthread|-pedantic(?:-errors)?|-static(?:-[\w+-]+)?|-(?:no-)?pie|-rdynamic"
)
# These options change how the source is read, or how headers are precompiled. A macro such as
# __TIME__ would get the value that it had when the header was made.
_UNSAFE_OPTION = (
    r"-f(?:input-charset|preprocessed|directives-only|syntax-only|pch-|profile|test-coverage)"
    r"|-D.*__(?:DATE|TIME|TIMESTAMP|BASE_FILE|INCLUDE_LEVEL|COUNTER)__"
)
FOLDER_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH")
# These make GCC start other programs, which it would not do in the sandbox.
_PROGRAM_VARIABLES = ("GCC_EXEC_PREFIX", "COMPILER_PATH")


class HeaderRecipe(NamedTuple):
    """How to make one precompiled header. Builds that have the same recipe share the header."""

    compiler: str
    options: tuple[str, ...]
    # The `#pragma GCC optimize` and `#pragma GCC target` lines above the #include.
    pragmas: tuple[str, ...]


class HeaderPlan(NamedTuple):
    """The header that one build can use, and what must be known about the build to use it."""

    recipe: HeaderRecipe
    # The folders in which the build looks for headers besides the compiler's own, such as `-I lib`.
    user_folders: list[str]
    # For `#include "bits/stdc++.h"`, the path next to the source where the compiler looks first.
    local_header: str | None
    # Where the #include is, as the compiler prints it: `a.cpp:3`.
    location: str
    # False if the source certainly makes the compiler read no header apart from this one.
    may_read_more: bool


def plan_header(call: CompilerCall, language: Language) -> HeaderPlan | None:
    """Return the plan for a build by GCC, or None if a precompiled header may be unsafe for it."""
    compiler, sources = call.arguments[0], call.layout.sources
    if len(sources) != 1 or "clang" in os.path.basename(compiler):
        return None
    file = call.own_files.get(sources[0].removeprefix("./"))
    text = file.content.removeprefix(b"\xef\xbb\xbf") if file else b""
    start = _read_start(text)
    options = start and _read_options(call.arguments[1:], sources[0], language)
    if not (start and options) or any(map(os.environ.get, _PROGRAM_VARIABLES)):
        return None
    (pragmas, include), (header_options, folders) = start, options
    for value in filter(None, map(os.environ.get, FOLDER_VARIABLES)):
        folders += (each or os.curdir for each in value.split(os.pathsep))
    is_quoted = include[1].startswith(b'"')
    line = 1 + len(re.findall(_NEWLINE, text[: include.start(1)]))
    rest = re.sub(_CONTINUATION, b"", text[include.end() :])
    return HeaderPlan(
        HeaderRecipe(compiler, tuple(header_options), tuple(pragmas)),
        folders,
        os.path.join(os.path.dirname(sources[0]), STANDARD_HEADER) if is_quoted else None,
        f"{sources[0]}:{line}",
        may_read_more=bool(re.search(_READS_FILES, rest)),
    )


def _read_start(text: bytes) -> tuple[list[str], re.Match[bytes]] | None:
    """Return the pragmas above `#include <bits/stdc++.h>`, and the match of that line.

    Return None if there is no such line, or if anything but comments and known pragmas is above it.
    """
    pragmas, position = [], 0
    while not (include := _INCLUDE_LINE.match(text, position)):
        line = _HARMLESS_LINE.match(text, position)
        if not line or line.end() == len(text):
            return None
        if line[1]:
            pragmas.append(f"#pragma {line[1].decode()}")
        position = line.end()
    if len(pragmas) > _MAX_PRAGMAS or re.search(_UNCLEAR_COMMENT, text[: include.end()]):
        return None
    return pragmas, include


def _read_options(
    arguments: tuple[str, ...], source: str, language: Language
) -> tuple[list[str], list[str]] | None:
    """Return the options that the header must be made with, and the user's header folders.

    Return None if an argument is not known to be safe, or if the source is not compiled as C++.
    """
    options: list[str] = []
    folders: list[str] = []
    is_cpp, has_source = source.endswith(_CPP_EXTENSIONS), False
    words = iter(arguments)
    for word in words:
        has_value = word in (*_OPTIONS_WITH_VALUE, *_FOLDER_OPTIONS)
        parts = [word, next(words, "")] if has_value else [word]
        option = " ".join(parts)
        folder_option = next(filter(word.startswith, _FOLDER_OPTIONS), None)
        if word == source and not has_source:
            has_source = True
        elif option in ("-x c++", "-xc++") and not has_source:
            is_cpp = True
        elif folder_option:
            folders.append(parts[1] if has_value else word.removeprefix(folder_option))
        elif re.match(f"{UNREPORTED_OPTIONS}|{_UNSAFE_OPTION}", option):
            return None
        # An option that has a placeholder, such as {source}, would need a header for each program.
        elif re.fullmatch(_HEADER_OPTION, option) and parts[-1] in language.build:
            options += parts
        elif not re.match(_LINKER_OPTION, option):
            return None
    # `-I-`, `-I=lib` and `-I$SYSROOT/lib` are not plain folders.
    are_plain = not any(each.startswith(("-", "=", "$")) for each in folders)
    return (options, folders) if is_cpp and has_source and are_plain else None
