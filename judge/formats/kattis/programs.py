"""Read a package's programs, and translate between the format's language codes and the judge's."""

import re
from pathlib import Path

from judge.formats.kattis.folder_programs import (
    python_entry,
    read_c_with_cpp,
    with_relative_imports,
)
from judge.formats.kattis.metadata import Version
from judge.languages.programs import read_program
from judge.languages.table import is_header, language_of
from judge.model.errors import ProgramError
from judge.model.program import Language, Program

# Every other language has the same name in the format and in the judge.
_CODES = {"python": "python3", "pypy": "python3"}
_NAMES = dict.fromkeys(("python3", "python3numpy", "cpython3"), "python")
_NOT_SOURCES = ("", ".md", ".txt", ".yaml", ".pdf", ".tex", ".class", ".o", ".out", ".exe")


def format_code(language: Language) -> str:
    """Return the Kattis format's code for the language, such as `python3`."""
    return _CODES.get(language.name, language.name)


def is_program(path: Path, languages: tuple[Language, ...]) -> bool:
    """Return whether an entry in a folder of programs is a program.

    Every entry is, except for documents, headers and compiler output.
    """
    if path.is_dir() or language_of(path, languages):
        return True
    return path.suffix.lower() not in _NOT_SOURCES and not is_header(path.name, languages)


def read_package_program(
    name: str,
    root: Path,
    languages: tuple[Language, ...],
    version: Version,
    code: str = "",
    entry: str = "",
) -> Program:
    """Read a program. `code` and `entry` are its language and entry point, if those are given."""
    if not code:
        program = _read(name, root, languages, entry)
        if version is Version.FINAL or not _is_python2(program):
            return program
        code = "python2"
    by_name = {language.name.lower(): language for language in languages}
    language = by_name.get(code) or by_name.get(_NAMES.get(code, ""))
    if language is None:
        advice = f"add `{code}` under `languages` in judge.yaml"
        raise ProgramError(name, f"the language {code} is not built in; {advice}")
    extensions = (".py",) if "python" in code else ()
    suffix = (root / name).suffix if (root / name).is_file() else ""
    language = language._replace(
        extensions=(*language.extensions, *extensions, *filter(None, [suffix]))
    )
    return _read(name, root, (language,), entry)


def _read(name: str, root: Path, languages: tuple[Language, ...], entry: str) -> Program:
    folder = root / name
    # A folder that contains the whole problem is not searched for sources. It goes directly to
    # read_program, which refuses it.
    if not folder.is_dir() or root.resolve().is_relative_to(folder.resolve()):
        return read_program(name, root, languages, entry=entry)
    if mixed := read_c_with_cpp(name, folder, languages):
        return mixed
    entry = entry or python_entry(folder, languages)
    return with_relative_imports(read_program(name, root, languages, entry=entry))


def _is_python2(program: Program) -> bool:
    if program.sources[0].suffix != ".py":
        return False
    with program.sources[0].open("rb") as file:
        return bool(re.match(rb"#!.*python2", file.readline(200)))
