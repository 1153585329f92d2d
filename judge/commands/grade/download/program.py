"""Find the program among one student's files."""

import os
import re
from collections.abc import Callable, Collection
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from judge import log
from judge.commands.grade.download.listing import content_of
from judge.commands.grade.submission import (
    CODE_TOO_LARGE,
    MAX_CODE_BYTES,
    Code,
    UnusableSubmissionError,
)
from judge.files.archives import MAX_PATH_BYTES, ListedFile
from judge.files.folders import natural_key
from judge.files.normalize import normalize_stream
from judge.languages.table import language_of
from judge.model.errors import JudgeError
from judge.model.program import Language
from judge.model.quantities import short_list, truncate

MAX_SOURCES = 1000
_MAX_NAME_BYTES = 255
# These families compile several sources together. In the others, one file imports the rest.
_COMPILED_TOGETHER = ("c", "go", "java", "kotlin")
_PROJECT_FILES = ("go.mod", "package.json")
_OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz")
# A comment or a string that is never closed matches to the end, so the scan takes linear time.
_COMMENT_OR_STRING = rb'(?s)//[^\n]*|/\*.*?(?:\*/|\Z)|\'\\?"\'|"(?:\\.|[^"\\\n])*"?'
_MAIN_FUNCTION = rb"(?m)(?:^|\b(?:int|int32_t|signed|void|auto|func|fun|fn))[ \t]*main\s*\("
_IMPORT_LINE = rb"(?m)(?:^[ \t]*(?:from|import|#[ \t]*include|(?:pub )?mod)|\brequire)\b[^\n]*"
_INCLUDED_FILE = rb'#[ \t]*include[ \t]*"(?:[^"\n]*/)?([^"/\n]+)"'
_READS_INPUT = (
    rb"\b(?:cin|f?scanf|getchar|fgets|fread|[sS]tdin|System\.in|read[lL]ine|readln|readFileSync"
    rb"|fmt\.Scan\w*)\b|\binput\s*\(|\bopen\(0"
)
_TEST_NAME = r"(?i:tests?[_-].*|.*[_.-]tests?|setup|conftest|__init__)|.*[a-z0-9]Tests?"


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
    sources = _Sources(found, _read({name: by_name[name] for name in found}, as_text=True))
    main = sources.main_file(main_pattern)
    language = found[main]
    kept = {name: text for name, text in sources.texts.items() if found[name] is language}
    headers = {n: file for n, file in by_name.items() if n.lower().endswith(language.headers)}
    kept |= _read(headers, as_text=True)
    kept |= _read(_data_files(by_name, kept), as_text=False)
    remarks = [f"the main file is {main}"] * (len(found) > 1) + zip_errors[:1]
    return _code(language, kept, sources.compiled_with(main)), "; ".join(remarks)


def _by_name(files: list[ListedFile], languages: tuple[Language, ...]) -> dict[str, ListedFile]:
    """Return the files in natural order. A source that was saved as `a.py.txt` is called `a.py`."""
    by_name: dict[str, ListedFile] = {}
    for file in sorted(files, key=lambda each: natural_key(each.name)):
        name = file.name
        if name.lower().endswith(".txt") and name[:-4] not in by_name:
            inner = Path(name[:-4])
            is_header = any(inner.suffix.lower() in each.headers for each in languages)
            name = name[:-4] if is_header or language_of(inner, languages) else name
        if by_name.setdefault(name, file) is not file and language_of(Path(name), languages):
            raise UnusableSubmissionError(f"it has two files called {name}; remove one")
    return by_name


def _no_program_reason(files: list[ListedFile]) -> str:
    names = sorted((truncate(file.name, 100) for file in files), key=natural_key)
    if not names:
        return "no file was handed in"
    if archives := [name for name in names if name.lower().endswith(_OTHER_ARCHIVES)]:
        return f"{archives[0]} is not opened, because it is not a zip; unpack it into a folder"
    return f"no source file in a known language, only {short_list(names)}"


def _read(files: dict[str, ListedFile], *, as_text: bool) -> dict[str, bytes]:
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
    named = {
        os.path.basename(os.fsdecode(string))
        for text in code.values()
        for string in re.findall(rb"""(?=["']([^"'\n]{1,250})["'])""", text)
    }.union(_PROJECT_FILES)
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
        if len(path) > MAX_PATH_BYTES or max(map(len, path.split(b"/"))) > _MAX_NAME_BYTES:
            raise UnusableSubmissionError(f"the path {truncate(name, 80)} is too long")
        if name in folders:
            raise UnusableSubmissionError(f"it has both a file and a folder called {name}")
    renamed = tuple((name[start:], content) for name, content in sorted(files.items()))
    return Code(language, renamed, tuple(name[start:] for name in sources))


class _Sources:
    """A student's source files, in any languages."""

    def __init__(self, languages: dict[str, Language], texts: dict[str, bytes]) -> None:
        self._languages, self.texts = languages, texts

    def main_file(self, pattern: str | None) -> str:
        """Return the file in which the program starts.

        Each rule in turn keeps the files that meet it, unless no file does.
        """
        rules: list[Callable[[str], object]] = [
            lambda name: pattern and _matches(name, pattern),
            lambda name: self.texts[name].strip() and not _is_test(name),
            self._can_start,
            lambda name: Path(name).stem.lower() in ("main", "__main__"),
            lambda name: not self._is_imported(name),
            lambda name: re.search(_READS_INPUT, self.texts[name]),
        ]
        names = list(self.texts)
        for rule in rules:
            names = (list(filter(rule, names)) if len(names) > 1 else []) or names
        depth = min(name.count("/") for name in names)
        by_text = {self.texts[name]: name for name in reversed(names) if name.count("/") == depth}
        if len(by_text) > 1:
            choices = short_list(sorted(by_text.values(), key=natural_key))
            raise UnusableSubmissionError(
                f"it has several programs ({choices}); choose one with --main, or remove the others"
            )
        return next(iter(by_text.values()))

    def compiled_with(self, main: str) -> list[str]:
        """Return the sources to compile, starting with the main file."""
        language = self._languages[main]
        if language.family not in _COMPILED_TOGETHER:
            return [main]
        # Of several files with one name, the others are probably old copies.
        own = [name for name, each in self._languages.items() if each is language]
        own.sort(key=lambda name: (name != main, os.path.relpath(name, main).count("/")))
        nearest = {os.path.basename(name): name for name in reversed(own)}
        others = [n for n in own[1:] if nearest[os.path.basename(n)] == n and not _is_test(n)]
        chosen = [main, *(name for name in others if not self._can_start(name))]
        text = b"\n".join(self.texts[name] for name in chosen)
        if language.family == "c":
            included = set(map(os.fsdecode, re.findall(_INCLUDED_FILE, text)))
            return [n for n in chosen if n == main or os.path.basename(n) not in included]
        if language.family == "java":
            # A class that the program uses may have a `main` of its own.
            words = _words(text)
            chosen += [name for name in others if name not in chosen and Path(name).stem in words]
        return chosen

    def _can_start(self, name: str) -> bool:
        text = self.texts[name]
        if self._languages[name].family in (*_COMPILED_TOGETHER, "rust"):
            return bool(re.search(_MAIN_FUNCTION, re.sub(_COMMENT_OR_STRING, b" ", text)))
        return b"__main__" in text or not self._is_imported(name)

    def _is_imported(self, name: str) -> bool:
        return bool(self._importers.get(Path(name).stem, set()) - {name})

    @cached_property
    def _importers(self) -> dict[str, set[str]]:
        """The files that may import a module, by the module's name. Unit tests do not count."""
        importers: dict[str, set[str]] = {}
        for name, text in self.texts.items():
            lines = () if _is_test(name) else re.findall(_IMPORT_LINE, text)
            for word in _words(b" ".join(lines)):
                importers.setdefault(word, set()).add(name)
        return importers


def _matches(name: str, pattern: str) -> bool:
    forms = name, os.path.basename(name), Path(name).stem
    return any(fnmatchcase(form.lower(), pattern.lower()) for form in forms)


def _is_test(name: str) -> bool:
    return bool(re.fullmatch(_TEST_NAME, Path(name).stem))


def _words(text: bytes) -> set[str]:
    return set(re.findall(r"\w+", text.decode(errors="replace")))
