"""Find the user's files in what a compiler or a crashed program printed.

Programs are built from temporary copies. So their messages name a source by its path from the
program's folder, by the path of the copy, or by a name that the copy was given.
"""

import os
import re
from functools import partial
from pathlib import Path

from judge import log
from judge.files.shown_paths import replace_locations
from judge.model.program import Program

# Go records the absolute path of the copy, which `build_folder.py` makes.
_COPY_FOLDER = r"^/.*/judge-[^/]+/[^/]+/source/"
# A call in Java's own library, such as `at java.base/java.util.Scanner.next(Scanner.java:1)`.
_JAVA_LIBRARY_CALL = r"\s+at [\w.@]+/"


def with_source_paths(line: str, program: Program) -> str:
    """Return the line with the file of each `FILE:LINE` as a path from the problem folder."""
    if re.match(_JAVA_LIBRARY_CALL, line):
        return line
    return replace_locations(line, partial(_source_path, program))


def _source_path(program: Program, printed: str) -> str | None:
    """Return a printed file's path from the problem folder, or None if it is not the user's."""
    path = re.sub(_COPY_FOLDER, "", printed)
    if os.path.isabs(path):
        return None
    original = program.original or program.path
    if program.is_folder:
        folder, folder_name = original, program.name
        sources = [str(each.relative_to(program.folder)) for each in program.sources]
    else:
        folder, folder_name = original.parent, os.path.dirname(program.name)
        sources = [original.name]
    renamed = (each for each in sources if _is_copy_name(path, folder / each, program))
    path = next(renamed, path)
    if not os.path.isfile(folder / path):
        return None
    return os.path.normpath(os.path.join(folder_name, path))


def _is_copy_name(name: str, source: Path, program: Program) -> bool:
    """Return whether a stack trace uses this name for the source, instead of the source's path."""
    family = program.language.family
    if family == "java" and name.endswith(".java"):
        from judge.languages.building.jvm import java_file_name

        with log.ignoring(f"reading {source}", OSError):
            return name == java_file_name(source.name, source.read_bytes())
    if program.is_folder:
        return family == "kotlin" and name == source.name
    return (family, name) in (("go", "main.go"), ("kotlin", "Main.kt"))
