"""Find the program among one student's files."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from judge import log
from judge.commands.grade.download.listing import content_of
from judge.commands.grade.download.sources import Sources, matches
from judge.commands.grade.submission import (
    CODE_TOO_LARGE,
    MAX_CODE_BYTES,
    Code,
    UnusableSubmissionError,
)
from judge.files.archives import MAX_NAME_BYTES, MAX_PATH_BYTES, ListedFile
from judge.files.folders import natural_key
from judge.files.normalize import normalize_stream
from judge.languages.table import language_of
from judge.model.errors import JudgeError
from judge.model.program import Language
from judge.model.quantities import short_list, truncate

MAX_SOURCES = 1000
_PROJECT_FILES = ("go.mod", "package.json")
_OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz")
_MAX_HEADER_FOLDERS = 20


def find_code(
    listed: tuple[list[ListedFile], list[str]],
    languages: tuple[Language, ...],
    grader_files: Collection[str],
    main_pattern: str | None,
) -> tuple[Code, str]:
    """Return a student's program and a remark about it, or raise UnusableSubmissionError.

    `listed` comes from `unpacked_files`. A student's copies of `grader_files` are left out.
    """
    files, zip_errors = listed
    by_name = _by_name(files, languages)
    by_name = {n: file for n, file in by_name.items() if os.path.basename(n) not in grader_files}
    found = {name: each for name in by_name if (each := language_of(Path(name), languages))}
    if not found:
        raise UnusableSubmissionError(zip_errors[0] if zip_errors else _no_program_reason(files))
    if len(found) > MAX_SOURCES:
        raise UnusableSubmissionError(f"it has more than {MAX_SOURCES:,} source files")
    texts = _read({name: by_name[name] for name in found}, as_text=True)
    sources = Sources(found, texts, has_grader=bool(grader_files))
    main, *other_programs = sources.main_files(main_pattern)
    if not texts[main].strip():
        raise UnusableSubmissionError(f"{main} is empty")
    language = found[main]
    kept = {name: text for name, text in sources.texts.items() if found[name] is language}
    headers = {n: file for n, file in by_name.items() if n.lower().endswith(language.headers)}
    kept |= _read(headers, as_text=True)
    kept |= _read(_data_files(by_name, kept))
    remark = f"the main file is {main}" if len(found) > 1 else ""
    if main_pattern and not matches(main, main_pattern):
        remark = f"no file matches --main, so {main} was judged"
    remark += f", and not {short_list(other_programs)}" if other_programs else ""
    code = _with_header_folders(_code(language, kept, sources.compiled_with(main)))
    return code, "; ".join(filter(None, (remark, *zip_errors[:1])))


def _by_name(files: list[ListedFile], languages: tuple[Language, ...]) -> dict[str, ListedFile]:
    """Return the files in natural order. A source that was saved as `a.py.txt` is called `a.py`."""
    by_name: dict[str, ListedFile] = {}
    for file in sorted(files, key=lambda each: natural_key(each.name)):
        name = file.name
        if name.lower().endswith(".txt") and name[:-4] not in by_name:
            inner = Path(name[:-4])
            is_header = any(inner.suffix.lower() in each.headers for each in languages)
            name = name[:-4] if is_header or language_of(inner, languages) else name
        if (first := by_name.setdefault(name, file)) is not file:
            both = _read({"a": first, "b": file}) if language_of(Path(name), languages) else {}
            if len(set(both.values())) > 1:
                raise UnusableSubmissionError(f"it has two files called {name}; remove one")
    return by_name


def _no_program_reason(files: list[ListedFile]) -> str:
    names = sorted((truncate(file.name, 100) for file in files), key=natural_key)
    if not names:
        return "no file was handed in"
    if archives := [name for name in names if name.lower().endswith(_OTHER_ARCHIVES)]:
        return f"{archives[0]} is not opened, because it is not a zip; unpack it into a folder"
    return f"no source file in a known language, only {short_list(names)}"


def _read(files: dict[str, ListedFile], *, as_text: bool = False) -> dict[str, bytes]:
    if sum(file.size for file in files.values()) > MAX_CODE_BYTES:
        raise UnusableSubmissionError(CODE_TOO_LARGE)
    contents = {name: content_of(file) for name, file in files.items()}
    for name, content in contents.items() if as_text else ():
        # Notepad may save UTF-16 or a byte order mark, which few compilers accept.
        with log.ignoring(f"cannot normalize {name}", JudgeError):
            contents[name] = b"".join(normalize_stream([content], name))
    return contents


def _data_files(files: dict[str, ListedFile], code: dict[str, bytes]) -> dict[str, ListedFile]:
    """Return the other files that the program needs: those that its code names."""
    pieces = {piece for text in code.values() for piece in re.split(rb"""["'/\\]+""", text)}
    named = {os.fsdecode(piece) for piece in pieces}.union(_PROJECT_FILES)
    return {n: file for n, file in files.items() if n not in code and os.path.basename(n) in named}


def _code(language: Language, files: dict[str, bytes], sources: list[str]) -> Code:
    """Return the program, with its paths starting in the deepest folder that has all its files."""
    if sum(map(len, files.values())) > MAX_CODE_BYTES:
        raise UnusableSubmissionError(CODE_TOO_LARGE)
    folder = os.path.commonpath([os.path.dirname(name) for name in files])
    start = len(folder) + 1 if folder else 0
    folders = {str(parent) for name in files for parent in Path(name).parents}
    for name in files:
        path = os.fsencode(name[start:])
        if len(path) > MAX_PATH_BYTES or max(map(len, path.split(b"/"))) > MAX_NAME_BYTES:
            raise UnusableSubmissionError(f"the path {truncate(name, 80)} is too long")
        if name in folders:
            raise UnusableSubmissionError(f"it has both a file and a folder called {name}")
    renamed = tuple((name[start:], content) for name, content in sorted(files.items()))
    return Code(language, renamed, tuple(name[start:] for name in sources))


def _with_header_folders(code: Code) -> Code:
    """Let the compiler find headers in another folder, such as include/, as an editor would."""
    language = code.language
    headers = (name for name, _ in code.files if name.lower().endswith(language.headers))
    folders = sorted(set(map(os.path.dirname, headers)) - {os.path.dirname(code.sources[0])})
    flags = [f"-I{{folder}}/{each}" for each in folders if re.fullmatch(r"[\w /.-]*", each)]
    if language.family != "c" or language.customised or not flags:
        return code
    build = (*language.build, *flags[:_MAX_HEADER_FOLDERS])
    return code._replace(language=language._replace(build=build))
