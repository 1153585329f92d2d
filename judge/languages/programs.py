"""Work out the language and the source files of the program in a file or a folder."""

import os
from collections import Counter
from itertools import islice
from pathlib import Path

from judge.files.folders import natural_key, unreadable_because, walk_files
from judge.languages.table import SCRIPTS, language_of
from judge.model.errors import JudgeError, ProgramError
from judge.model.program import Language, Program
from judge.model.quantities import short_list

_MAX_FILES = 10_000
_MAIN_STEMS = ("main", "__main__")
_SCRIPT_NAMES = ("build", "run")
# For these languages, all sources are compiled together and `main` is found automatically. So the
# judge does not need to know which file has it.
_FAMILIES_THAT_FIND_MAIN = ("c", "go", "java", "kotlin")


def read_program(
    name: str, root: Path, languages: tuple[Language, ...], *, entry: str = ""
) -> Program:
    """Return the program at `name`, which is a path relative to the problem folder `root`.

    `entry` is the file or class in which the program starts, if the problem specifies it.
    """
    path = Path(os.path.normpath(root / name))
    if path.is_dir():
        if root.resolve().is_relative_to(path.resolve()):
            raise ProgramError(name, "contains the whole problem; name one program")
        return _read_folder(name, path, languages, entry)
    if reason := unreadable_because(path):
        raise ProgramError(name, reason)
    language = language_of(path, languages)
    if language is None:
        raise ProgramError(name, f"no language has this extension {_extensions_hint(languages)}")
    return Program(name, path, language, (path,), "" if entry == path.name else entry)


def has_main(files: list[str], languages: tuple[Language, ...]) -> bool:
    """Return whether exactly one of a folder's files is a main file, such as `main.cpp`.

    Such a folder is one program.
    """
    return len(_main_files(files, languages)) == 1


def _read_folder(name: str, path: Path, languages: tuple[Language, ...], entry: str) -> Program:
    """Return the program that consists of the files in a folder."""
    files = sorted(islice(walk_files(path), _MAX_FILES + 1), key=natural_key)
    if len(files) > _MAX_FILES:
        raise ProgramError(name, f"contains over {_MAX_FILES:,} files; keep only one program in it")
    scripts = tuple(path / each for each in _SCRIPT_NAMES if each in files)
    # A folder with a file named `build` or `run` is normally built and run by those scripts. But if
    # it also has a file such as `main.cpp`, `run` may be just an old binary. Then the scripts are
    # used only if one of them starts with `#!`.
    if scripts and (any(map(_is_script, scripts)) or not has_main(files, languages)):
        return Program(name, path, SCRIPTS, scripts)
    entry_files = [entry] if entry in files else _main_files(files, languages)
    language = _most_common_language(name, entry_files or files, languages)
    sources = [each for each in files if language_of(Path(each), languages) is language]
    entry_files = [each for each in entry_files if each in sources] or sources
    if len(entry_files) > 1 and language.family not in _FAMILIES_THAT_FIND_MAIN:
        main = "main" + language.extensions[0]
        raise ProgramError(
            name, f"could start in {short_list(entry_files)}; call one of them {main}"
        )
    sources = sorted(sources, key=lambda each: each != entry_files[0])
    for source in sources:
        if reason := unreadable_because(path / source):
            raise JudgeError(f"{name}/{source}: {reason}")
    main_class = "" if entry in files else entry
    return Program(name, path, language, tuple(path / each for each in sources), main_class)


def _main_files(files: list[str], languages: tuple[Language, ...]) -> list[str]:
    """Return the source files that are named `main` or `__main__`, such as `main.cpp`.

    If there is none at the top of the folder, look in `src`. For Java and Kotlin, look in every
    subfolder.
    """
    mains = {
        each: language
        for each in files
        if Path(each).stem.lower() in _MAIN_STEMS
        and (language := language_of(Path(each), languages))
    }
    return [each for each in mains if "/" not in each] or [
        each
        for each, language in mains.items()
        if os.path.dirname(each) == "src" or language.family in ("java", "kotlin")
    ]


def _most_common_language(name: str, files: list[str], languages: tuple[Language, ...]) -> Language:
    """Return the language that most of the files are in. A tie is an error."""
    found = (language_of(Path(each), languages) for each in files)
    ranking = Counter(language for language in found if language).most_common(2)
    if not ranking:
        raise ProgramError(
            name, f"no file in it has a known extension {_extensions_hint(languages)}"
        )
    if len(ranking) == 2 and ranking[0][1] == ranking[1][1]:
        both = " or ".join(language.name for language, _ in ranking)
        raise ProgramError(name, f"could be in {both}; call just one of its sources `main`")
    return ranking[0][0]


def _is_script(path: Path) -> bool:
    if unreadable_because(path):
        return False
    with path.open("rb") as file:
        return file.read(2) == b"#!"


def _extensions_hint(languages: tuple[Language, ...]) -> str:
    """Return the end of an error message, which lists the known extensions."""
    extensions = dict.fromkeys(extension for each in languages for extension in each.extensions)
    files = {each.settings_file for each in languages}
    place = files.pop() if len(files) == 1 else "judge.yaml"
    return f"(known: {', '.join(extensions)}); add one under `languages` in {place}"
