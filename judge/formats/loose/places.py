"""List the files near a loose source file that may be its tests."""

import os
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from judge import log
from judge.files.folders import is_junk, natural_key
from judge.formats.downloads.files import is_compiled, is_zip, list_files
from judge.formats.downloads.owners import GENERAL_WORDS, is_named_after, source_files
from judge.formats.downloads.pairing import words
from judge.model.errors import JudgeError
from judge.model.problem import WarningNote

# A larger subfolder is more likely a data set than the samples, and would slow down every run.
_MAX_SUBFOLDER_FILES = 5000
# A home folder can have very many subfolders and zips, so only a few of them are looked into.
_MAX_OTHER_PLACES, _MAX_OTHER_FILES = 20, 500


class NearbyFiles(NamedTuple):
    """Paths from the source's folder."""

    # The files in that folder, and in the subfolders whose names suggest that they hold tests.
    likely: list[str]
    # The zips and the other subfolders, the most likely first. They have not been opened.
    other_places: list[str]


def nearby_files(root: Path, judged: list[str], note: Callable[[str], None]) -> NearbyFiles:
    """List the files that may be tests for the source files `judged`, which are in `root`."""
    likely: list[str] = []
    others: list[str] = []
    for name in sorted(os.listdir(root), key=natural_key):
        if is_junk(name):
            continue
        if not (root / name).is_dir():
            likely += [] if is_compiled(root, name) else [name]
        elif _suggests_tests(name, judged) and not _is_other_problem(root / name, judged):
            likely += _files_in_subfolder(root, name, note)
        else:
            others.append(name)
    places = [*(file for file in likely if is_zip(root, file)), *others]
    places.sort(key=lambda place: not _suggests_tests(place, judged))
    return NearbyFiles(likely, places[:_MAX_OTHER_PLACES])


def _files_in_subfolder(root: Path, name: str, note: Callable[[str], None]) -> Iterator[str]:
    try:
        yield from list_files(root, name, _MAX_SUBFOLDER_FILES)
    except JudgeError as error:
        note(WarningNote(f"skipped a folder, because {error}"))
    except OSError as error:
        note(WarningNote(f"skipped {name}/, because {error.filename} cannot be read"))


def files_in_other_place(
    root: Path, name: str, judged: list[str], note: Callable[[str], None]
) -> list[str]:
    """List the files in a zip, or those directly in a small subfolder that has no source file."""
    try:
        if is_zip(root, name):
            return list_files(root, name)
        with os.scandir(root / name) as entries:
            names = [each.name for each in islice(entries, _MAX_OTHER_FILES + 1)]
    except (JudgeError, OSError) as error:
        if _suggests_tests(name, judged) and is_zip(root, name):
            note(WarningNote(f"skipped {error}"))
        log.ignored(f"cannot look for tests in {name}", error)
        return []
    if len(names) > _MAX_OTHER_FILES or source_files(root / name):
        return []
    files = (f"{name}/{each}" for each in names if not is_junk(each))
    return [file for file in files if (root / file).is_file() and not is_compiled(root, file)]


def _suggests_tests(name: str, judged: list[str]) -> bool:
    general = GENERAL_WORDS - {"problem", "task", "zip"}
    return not general.isdisjoint(words(name)) or any(is_named_after(name, each) for each in judged)


def _is_other_problem(folder: Path, judged: list[str]) -> bool:
    """Return whether a folder such as `test-round` is a project or a problem of its own."""
    if GENERAL_WORDS.issuperset(words(folder.name)) or not os.access(folder, os.R_OK | os.X_OK):
        return False
    is_own = any(is_named_after(folder.name, each) for each in judged)
    return not is_own and bool(source_files(folder))
