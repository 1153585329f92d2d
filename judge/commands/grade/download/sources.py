"""Choose the main file among a student's sources, and the sources that are compiled with it."""

import os
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from judge.commands.grade.submission import UnusableSubmissionError
from judge.files.folders import natural_key
from judge.model.program import Language
from judge.model.quantities import short_list

# These families compile several sources together. In the others, one file imports the rest.
_COMPILED_TOGETHER = ("c", "go", "java", "kotlin")
# A comment or a string that is never closed matches to the end, so the scan takes linear time.
_COMMENT_OR_STRING = rb'(?s)//[^\n]*|/\*.*?(?:\*/|\Z)|\'\\?"\'|"(?:\\.|[^"\\\n]++)*+"?'
_MAIN_FUNCTION = rb"(?m)(?:^|\b(?:int|int32_t|signed|void|auto|func|fun|fn))[ \t]*main\s*\("
_IMPORT_LINE = rb"(?m)(?:^[ \t]*(?:from|import|#[ \t]*include|(?:pub )?mod)|\brequire)\b[^\n]*"
_INCLUDED_FILE = rb'#[ \t]*include[ \t]*"(?:[^"\n]*/)?([^"/\n]+)"'
_INPUT_OR_OUTPUT = (
    rb"\b(?:input|print\w*|std(?:in|out)|console|readFileSync|echo|puts)\b|\bopen\([01]"
)
_OTHER_FOLDER = r"(?i)(?:^|/)(?:old\w*|backups?|drafts?|starter\w*|templates?|examples?|tests?)/"
# Unit tests, generators, and files that tools write.
_OTHER_NAME = (
    r"(?i:tests?[_-].*|.*[_.-]tests?|gen|generat(?:e|or)|setup|conftest|tempCodeRunnerFile)"
    r"|__init__|.*[a-z0-9]Tests?"
)
# The programs that editors put into a new project print such a text.
_GREETING = rb"(?i)hello,? world|hello and welcome|PyCharm"
_READS_INPUT = rb"\b(?:input|[sS]tdin|cin|scanf|getchar|System\.in|read[lL]\w+|Scan\w*)\b"


class Sources:
    """A student's source files, in any languages."""

    def __init__(
        self, languages: dict[str, Language], texts: dict[str, bytes], has_grader: bool
    ) -> None:
        self._languages, self.texts, self._has_grader = languages, texts, has_grader

    def main_files(self, pattern: str | None) -> list[str]:
        """Return the file in which the program starts, and then the other programs, if any.

        Each rule in turn keeps the files that meet it, unless no file does. Two files that look
        equally like the student's answer are an error, because a guess could give a wrong AC.
        """
        rules: list[Callable[[str], object]] = [
            lambda name: pattern and matches(name, pattern),
            lambda name: self.texts[name].strip() and not _has_other_use(name),
            self._is_called_by_grader if self._has_grader else self._can_start,
            lambda name: not re.search(_OTHER_FOLDER, name),
            lambda name: not _is_new_project(self.texts[name]),
            lambda name: not self._is_imported(name),
        ]
        names = list(self.texts)
        for rule in rules:
            names = (list(filter(rule, names)) if len(names) > 1 else []) or names
        languages = {self._languages[name] for name in names}
        if self._has_grader and len(languages) == 1 and self._is_compiled_together(names[0]):
            return names[:1]
        depth = min(name.count("/") for name in names)
        nearest = [name for name in names if name.count("/") == depth]
        mains = [name for name in names if Path(name).stem.lower() in ("main", "__main__")]
        best = [name for name in nearest if name in mains] or nearest + mains
        by_text = {self.texts[name]: name for name in reversed(best)}
        if len(by_text) > 1:
            choices = short_list(sorted(by_text.values(), key=natural_key))
            raise UnusableSubmissionError(
                f"it has several programs ({choices}); choose one with --main, or remove the others"
            )
        return [*by_text.values(), *(name for name in names if self.texts[name] not in by_text)]

    def compiled_with(self, main: str) -> list[str]:
        """Return the sources to compile, starting with the main file."""
        language = self._languages[main]
        if not self._is_compiled_together(main):
            return [main]
        # Of several files with one name, the others are probably old copies.
        own = [name for name, each in self._languages.items() if each is language]
        own.sort(key=lambda name: (name != main, os.path.relpath(name, main).count("/")))
        nearest = {os.path.basename(name): name for name in reversed(own)}
        others = [n for n in own[1:] if nearest[os.path.basename(n)] == n and not _has_other_use(n)]
        if not re.search(_OTHER_FOLDER, main):
            others = [name for name in others if not re.search(_OTHER_FOLDER, name)]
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

    def _is_compiled_together(self, name: str) -> bool:
        return self._languages[name].family in _COMPILED_TOGETHER

    def _can_start(self, name: str) -> bool:
        text = self.texts[name]
        if self._is_compiled_together(name) or self._languages[name].family == "rust":
            return bool(re.search(_MAIN_FUNCTION, re.sub(_COMMENT_OR_STRING, b" ", text)))
        importers = (self._importers.get(Path(each).stem, ()) for each in self.texts)
        does_something = re.search(_INPUT_OR_OUTPUT, text) or any(name in x for x in importers)
        return bool(does_something) and (b"__main__" in text or not self._is_imported(name))

    def _is_called_by_grader(self, name: str) -> bool:
        return not (self._is_compiled_together(name) and self._can_start(name))

    def _is_imported(self, name: str) -> bool:
        return bool(self._importers.get(Path(name).stem, set()) - {name})

    @cached_property
    def _importers(self) -> dict[str, set[str]]:
        """The files that may import a module, by the module's name. Unit tests do not count."""
        importers: dict[str, set[str]] = {}
        for name, text in self.texts.items():
            if self._languages[name].family == "java":
                # A class of the same package is used with no import.
                imports = re.sub(_COMMENT_OR_STRING, b" ", text)
            else:
                imports = b" ".join(re.findall(_IMPORT_LINE, text))
            for word in () if _has_other_use(name) else _words(imports):
                importers.setdefault(word, set()).add(name)
        return importers


def matches(name: str, pattern: str) -> bool:
    """Return whether a file matches the pattern of --main, with or without its extension."""
    forms = name, os.path.basename(name), Path(name).stem
    return any(fnmatchcase(form.lower(), pattern.lower()) for form in forms)


def _has_other_use(name: str) -> bool:
    return bool(re.fullmatch(_OTHER_NAME, Path(name).stem))


def _is_new_project(text: bytes) -> bool:
    """Return whether this is the example that an editor puts into a new project, unchanged."""
    is_greeting = len(text) < 1000 and re.search(_GREETING, text)
    return bool(is_greeting) and not re.search(_READS_INPUT + rb'|#include "', text)


def _words(text: bytes) -> set[str]:
    return set(re.findall(r"\w+", text.decode(errors="replace")))
