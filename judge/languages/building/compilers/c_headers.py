"""Work out all the paths where a C compiler looked for headers, including the missing ones.

A compiler lists only the headers that it read. But a build also changes if a new file appears
earlier in the search path, if a precompiled header appears, or if a file that `__has_include` asks
about appears.
"""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from judge.languages.building.compilers.call import CompilerCall
from judge.languages.building.dependencies import DependencyReport
from judge.languages.building.imports import Include, c_includes, uses_assembler_files
from judge.languages.building.inputs import LimitedReader

# GCC looks for NAME.gch before each NAME. clang also takes NAME.pch for an -include.
_PRECOMPILED = ".gch"
_PRECOMPILED_BY_CLANG = ".pch"


class SearchPath(NamedTuple):
    """The folders in which the compiler looks for headers, in order."""

    # The folders for `#include "name"`, which are searched after the including file's folder.
    quoted: list[str]
    # The folders for `#include <name>`.
    angled: list[str]
    # The folders that the compiler ignored because they do not exist.
    missing: list[str]


def read_search_path(verbose_output: str) -> SearchPath:
    """Return the header folders that `g++ -v` printed.

    It prints a list for each source file, and these lists are merged.
    """
    quoted: list[str] = []
    angled: list[str] = []
    lists = r"(?m)^#include (.)\.\.\.. search starts here:\n((?: .*\n)*)"
    for bracket, lines in re.findall(lists, verbose_output):
        folders = re.findall(r"(?m)^ (.+?)(?: \(framework directory\))?$", lines)
        quoted += folders
        angled += folders if bracket == "<" else []
    missing = re.findall(r'(?m)^ignoring nonexistent directory "(.*)"$', verbose_output)
    return SearchPath(list(dict.fromkeys(quoted)), list(dict.fromkeys(angled)), missing)


def header_report(
    call: CompilerCall, read: set[str], precompiled: set[str], forced: list[str], search: SearchPath
) -> DependencyReport:
    """Return the files that the compiler read, and the other paths where it looked for headers.

    `read` has the sources and headers that it read. `forced` has the names from `-include` options.
    """
    reader = LimitedReader()
    is_complete = True
    # Each lookup is an include, paired with the folder of the file that contains it.
    lookups = {("", Include("forced", name, is_quoted=True)) for name in forced}
    for path in read:
        file = reader.read(Path(call.full_path(path)))
        if not file or uses_assembler_files(file.content):
            is_complete = False
        includes = c_includes(file.content) if file else ()
        lookups.update((os.path.dirname(path), each) for each in includes)

    # In `#include MACRO`, the header's name is unknown. So assume that it could be the name of any
    # file that was read.
    names = set(_names_within({*read, *precompiled}, search.quoted))
    for folder, include in [lookup for lookup in lookups if not lookup[1].name]:
        is_complete &= not include.directive.startswith("has_")
        own_names = _names_within({*read, *precompiled}, [folder])
        lookups.update((folder, Include("include", name, True)) for name in (*names, *own_names))
    # This covers the headers that the compiler reads without any #include.
    lookups.update(("", Include("include", name, is_quoted=False)) for name in names)

    paths = {
        *read,
        *precompiled,
        *search.missing,
        *_tried_paths(call, lookups, search, read | precompiled),
    }
    # A precompiled header may be a folder, from which the compiler takes any suitable file.
    folders = [p for p in paths if p.endswith(_PRECOMPILED) and os.path.isdir(call.full_path(p))]
    for folder in folders:
        paths.update(os.path.join(folder, name) for name in os.listdir(call.full_path(folder)))
    return DependencyReport(paths, folders, is_complete=is_complete)


def _names_within(paths: set[str], folders: Sequence[str]) -> Iterator[str]:
    """Yield the names that an #include would use to find `paths` in the search `folders`.

    For example, `/usr/include/sys/time.h` and the folder `/usr/include` give `sys/time.h`.
    """
    for prefix in (os.path.join(folder, "") for folder in folders):
        for path in paths:
            if path.startswith(prefix):
                yield re.sub(r"\.gch(?:/[^/]*)?$", "", path.removeprefix(prefix))


def _tried_paths(
    call: CompilerCall, lookups: set[tuple[str, Include]], search: SearchPath, read: set[str]
) -> Iterator[str]:
    """Yield the paths that the compiler tried for each #include in `lookups`.

    The compiler tries the search folders in order, and stops at the first one that has the header.
    """
    real_folder = cache(lambda folder: os.path.realpath(call.full_path(folder)))

    def identity(path: str) -> tuple[str, str]:
        folder, name = os.path.split(re.sub(r"\.gch(?:/[^/]*)?$", "", path))
        return real_folder(folder), name

    found = set(map(identity, read))
    # The folder of the including file matters only for a quoted name.
    for start, include in {
        (folder if each.is_quoted else "", each) for folder, each in lookups if each.name
    }:
        folders = [start, *search.quoted] if include.is_quoted else search.angled
        places = [os.path.join(folder, include.name) for folder in folders]
        if include.directive in ("include", "import"):
            hits = (index for index, place in enumerate(places) if identity(place) in found)
            if (first := next(hits, None)) is not None:
                del places[first + 1 :]
            elif include.name not in read and not any(
                os.path.islink(call.full_path(place)) for place in places
            ):
                # The compiler read no file for this #include, so it is in a comment or a false #if.
                # The `elif` excludes two other explanations: -MG lists a missing header by its name
                # alone, and GCC may list the target of a link instead of the link.
                continue
        for place in places:
            yield from (place, place + _PRECOMPILED)
            if include.directive == "forced":
                yield place + _PRECOMPILED_BY_CLANG
