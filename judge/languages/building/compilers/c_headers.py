"""Work out where a C compiler looked for headers, besides the places where it found them.

A compiler lists only the headers that it read. But a new file earlier in the search path, a new
precompiled header, or a new file that `__has_include` asks about changes the build too.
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
from judge.languages.building.inputs import Reader

# GCC looks for NAME.gch before each NAME. clang also takes NAME.pch for an -include.
_PRECOMPILED = ".gch"
_PRECOMPILED_BY_CLANG = ".pch"


class SearchPath(NamedTuple):
    # The folders for `#include "name"` after the including file's own, and for `#include <name>`.
    quoted: list[str]
    angled: list[str]
    # Those that the compiler dropped, because they do not exist.
    missing: list[str]


def read_search_path(verbose_output: str) -> SearchPath:
    """Read the search path from what `-v` prints, which is one for each source."""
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
    """Extend the files that were `read` with the other places of their lookups.

    `forced` has the names that -include gave.
    """
    reader = Reader()
    is_complete = True
    # Each lookup, with the folder of the file that made it.
    lookups = {("", Include("forced", name, is_quoted=True)) for name in forced}
    for path in read:
        file = reader.read(Path(call.full_path(path)))
        if not file or uses_assembler_files(file.content):
            is_complete = False
        includes = c_includes(file.content) if file else ()
        lookups.update((os.path.dirname(path), each) for each in includes)

    # The name that a macro gave is among those that lead to the files that were read.
    names = set(_names_within({*read, *precompiled}, search.quoted))
    for folder, include in [lookup for lookup in lookups if not lookup[1].name]:
        is_complete &= not include.directive.startswith("has_")
        own_names = _names_within({*read, *precompiled}, [folder])
        lookups.update((folder, Include("include", name, True)) for name in (*names, *own_names))
    # This covers the headers that the compiler includes by itself.
    lookups.update(("", Include("include", name, is_quoted=False)) for name in names)

    paths = {
        *read,
        *precompiled,
        *search.missing,
        *_places(call, lookups, search, read | precompiled),
    }
    # A precompiled header may be a folder, from which the compiler takes any file that fits.
    folders = [p for p in paths if p.endswith(_PRECOMPILED) and os.path.isdir(call.full_path(p))]
    for folder in folders:
        paths.update(os.path.join(folder, name) for name in os.listdir(call.full_path(folder)))
    return DependencyReport(paths, folders, is_complete=is_complete)


def _names_within(paths: set[str], folders: Sequence[str]) -> Iterator[str]:
    """Yield each name by which an #include finds one of the paths in one of the folders."""
    for prefix in (os.path.join(folder, "") for folder in folders):
        for path in paths:
            if path.startswith(prefix):
                yield re.sub(r"\.gch(?:/[^/]*)?$", "", path.removeprefix(prefix))


def _places(
    call: CompilerCall, lookups: set[tuple[str, Include]], search: SearchPath, read: set[str]
) -> Iterator[str]:
    """Yield the places that each lookup tried, up to the one where it found its file."""
    real_folder = cache(lambda folder: os.path.realpath(call.full_path(folder)))

    def identity(path: str) -> tuple[str, str]:
        folder, name = os.path.split(re.sub(r"\.gch(?:/[^/]*)?$", "", path))
        return real_folder(folder), name

    found = set(map(identity, read))
    # The folder of the including file matters only to a quoted name.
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
                # A condition or a comment hides this #include. (-MG lists a missing header by
                # its bare name, and GCC may list a link by its target.)
                continue
        for place in places:
            yield from (place, place + _PRECOMPILED)
            if include.directive == "forced":
                yield place + _PRECOMPILED_BY_CLANG
