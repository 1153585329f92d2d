"""Find out which student each file of a download belongs to.

Moodle, Canvas and Blackboard put the student's name at the start of a file's or a folder's name.
Any other file or folder at the top of the download is named after its student.
"""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from judge import log
from judge.commands.grade.download.listing import MAX_ZIP_BYTES
from judge.files.archives import ListedFile, UnusableZipError, listed_zip_content
from judge.files.folders import JUNK_NAMES, is_junk, natural_key

# `Ana Diaz_123_assignsubmission_file/a.py` or `Ana Diaz_123_assignsubmission_file_a.py`
_MOODLE = r"(?P<name>.+?)(?:_(?P<number>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)"
# `diazana_123_456_a.py`, `diazana_LATE_123_456_a.py` or `diazana_123_text.html`
_CANVAS = (
    r"(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<number>\d+)_"
    r"(?:(?P<upload>\d+)_(?P<file>.+)|(?P<text>(?:text|link)\.html))"
)
_ANONYMOUS_CANVAS = r"(?P<late>LATE_)?(?P<name>anon_[A-Za-z0-9]{5})_(?P<upload>\d+)_(?P<file>.+)"
# `Homework 1_adiaz_attempt_2026-01-31-23-59-00_a.py`. The word `attempt` may be translated. Each
# attempt also has a receipt, which has `.txt` in place of `_a.py`.
_BLACKBOARD = r"(?P<name>.+)_(?P<word>[^_]+)_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt|)"
# Canvas calls a file `a-1.py` if the student has uploaded an `a.py` before.
_UPLOAD_NUMBER = r"-\d{1,2}(?=(?:\.\w+)+$)"
# How many folders and zips around the students are opened.
_MAX_OUTER = 4
_MAX_NAME_LENGTH = 1000


class Student(NamedTuple):
    # No other student has this name.
    name: str
    # The files under the names that the student gave them.
    files: list[ListedFile]
    remarks: list[str]


class _Top(NamedTuple):
    """A file or a folder at the top of the download."""

    # The name of a folder ends in `/`.
    name: str
    # The files under that name, with the rest of their paths. That is empty for the entry itself.
    files: list[ListedFile]


class _Entry(NamedTuple):
    """What the name of a file or folder at the top of the download says."""

    name: str
    # The name that the student gave the file. It is empty if the entry is the student's folder.
    file: str
    # This tells students with the same name apart.
    number: str = ""
    is_late: bool = False
    # The time of the attempt, in Blackboard.
    attempt: str = ""
    # Canvas counts the uploads, so a later one has a higher number.
    upload: int = 0


def find_students(files: Sequence[ListedFile], extensions: Sequence[str]) -> list[Student]:
    """Return the students in natural order. `extensions` are those of source files."""
    by_top = _without_outer_folders(files, extensions)
    entries = _read_names(by_top, extensions)
    assignment = _assignment_prefix([each.name for each in entries if each.attempt])
    groups: dict[tuple[str, str], list[tuple[_Entry, list[ListedFile]]]] = {}
    for entry, (_, own_files) in zip(entries, by_top, strict=True):
        name = entry.name.removeprefix(assignment) if entry.attempt else entry.name
        # macOS saves an accent as a character of its own.
        key = unicodedata.normalize("NFC", name), entry.number
        groups.setdefault(key, []).append((entry, own_files))
    uses = Counter(name for name, _ in groups)
    students: dict[str, Student] = {}
    for (name, number), own in sorted(groups.items()):
        unique = f"{name} ({number})" if uses[name] > 1 and number else name
        while unique in students:
            unique += "'"
        students[unique] = _student(unique, own)
    return [students[name] for name in sorted(students, key=natural_key)]


def _without_outer_folders(
    files: Sequence[ListedFile], extensions: Sequence[str], depth: int = 0
) -> list[_Top]:
    """Return the entries at the top. A folder or zip that holds the class is opened first."""
    tops, found = _top_level(files), []
    for top in tops:
        inside = [] if _named_by_system(top.name) or depth == _MAX_OUTER else _files_in(top)
        names = [each.name for each in _top_level(inside)]
        is_alone = len(tops) == 1 and names and not _is_one_program(names)
        if is_alone or _has_named_students(inside, extensions):
            found += _without_outer_folders(inside, extensions, depth + 1)
        else:
            found.append(top)
    return found


def _top_level(files: Sequence[ListedFile]) -> list[_Top]:
    by_top: dict[str, list[ListedFile]] = {}
    for file in files:
        top, slash, rest = file.name.partition("/")
        if top:
            by_top.setdefault(top + slash, []).append(file._replace(name=rest))
    stems = {_stem(top) for top in by_top if not is_junk(top.removesuffix("/"))}
    return [_Top(top, own) for top, own in by_top.items() if not _is_ignored(top, stems)]


def _is_ignored(top: str, stems: set[str]) -> bool:
    """Return whether an entry is hidden, from the system, or a backup of one with these stems."""
    name = top.removesuffix("/")
    is_backup = is_junk(name) and _stem(top) in stems
    return name.startswith(".") or name.lower() in JUNK_NAMES or is_backup


def _stem(top: str) -> str:
    return top.strip("#/~").partition(".")[0]


def _files_in(top: _Top) -> list[ListedFile]:
    """Return the files in a folder or in a zip. Any other entry, and a bad zip, has none."""
    if top.name.endswith("/"):
        return top.files
    if top.name.lower().endswith(".zip") and top.files[0].size <= MAX_ZIP_BYTES:
        with log.ignoring(f"cannot open {top.name}", UnusableZipError, OSError):
            return listed_zip_content(top.files[0].read())
    return []


def _has_named_students(files: list[ListedFile], extensions: Sequence[str]) -> bool:
    """Return whether the files have names from a system, in any subfolder."""
    if any("_assignsubmission_" in file.name for file in files):
        return True
    # A student's data files can have names like those of Canvas or Blackboard by chance.
    programs = (file.name for file in files if file.name.lower().endswith((*extensions, ".zip")))
    names = [{e.name for e in map(_named_by_system, path.split("/")) if e} for path in programs]
    return all(names) and len(set().union(*names)) > 1


def _is_one_program(names: list[str]) -> bool:
    """Return whether these entries look like one student's files, and not like a class."""
    is_one_file = len(names) == 1 and not names[0].lower().endswith(("/", ".zip"))
    return is_one_file or any(name.lower().startswith(("main.", "src/")) for name in names)


def _read_names(tops: list[_Top], extensions: Sequence[str]) -> list[_Entry]:
    named = [_named_by_system(top.name) for top in tops]
    known = list(filter(None, named))
    if len(known) > 1 and len({each.name for each in known}) == 1 and known[0].upload:
        # Names such as hw_2026_1_ana.py and hw_2026_1_bo.py only look like those of Canvas.
        named = [None] * len(tops)
    return [each or _plain(top.name, extensions) for top, each in zip(tops, named, strict=True)]


def _named_by_system(top: str) -> _Entry | None:
    top = top.removesuffix("/")
    if "_" not in top or len(top) > _MAX_NAME_LENGTH:
        return None
    if match := re.fullmatch(_MOODLE, top, re.DOTALL):
        return _Entry(match["name"], match["file"], match["number"] or "")
    if match := re.fullmatch(_BLACKBOARD, top, re.DOTALL):
        # If these names are not from Blackboard after all, the word may be the student's name.
        return _Entry(match["name"], match["file"] or "", match["word"], attempt=match["time"])
    if match := re.fullmatch(_ANONYMOUS_CANVAS, top) or re.fullmatch(_CANVAS, top, re.DOTALL):
        file, number = match["file"] or match["text"], match.groupdict().get("number", "")
        upload = int((match["upload"] or "0")[:30])
        return _Entry(match["name"] or number, file, number, bool(match["late"]), upload=upload)
    return None


def _plain(top: str, extensions: Sequence[str]) -> _Entry:
    """Return the entry for `ana/`, `ana.zip`, `ana.py` or `ana.py.txt`."""
    if top.endswith("/"):
        return _Entry(top.removesuffix("/"), "")
    name = os.path.splitext(top)[0]
    inner, extension = os.path.splitext(name)
    is_second_extension = extension.lower() == ".tar" or (
        extension.lower() in extensions and top.lower().endswith((".txt", ".zip", extension))
    )
    return _Entry(inner if is_second_extension else name, top)


def _assignment_prefix(names: list[str]) -> str:
    """Return the start that Blackboard gives to every name. Either part may contain a `_`."""
    columns = zip(*(name.split("_")[:-1] for name in names), strict=False)
    shared = takewhile(lambda words: len(set(words)) == 1, columns)
    return "".join(f"{words[0]}_" for words in shared)


def _student(name: str, entries: list[tuple[_Entry, list[ListedFile]]]) -> Student:
    remarks = ["handed in late"] * any(entry.is_late for entry, _ in entries)
    attempts = {entry.attempt for entry, _ in entries}
    if len(attempts) > 1:
        remarks.append(f"this is the last of {len(attempts)} attempts")
    latest = [(entry, files) for entry, files in entries if entry.attempt == max(attempts)]
    uploads = _without_upload_numbers([entry for entry, _ in latest if entry.upload])
    own: list[ListedFile] = []
    for entry, files in latest:
        if start := uploads.get(entry) if entry.upload else entry.file:
            own += (f._replace(name=f"{start}/{f.name}" if f.name else start) for f in files)
        elif not entry.upload:
            own += (file for file in files if file.name)
    if older := sum(bool(entry.upload) for entry, _ in latest) - len(uploads):
        remarks.append(f"{older} older upload{'s were' if older > 1 else ' was'} ignored")
    return Student(name, own, remarks)


def _without_upload_numbers(entries: list[_Entry]) -> dict[_Entry, str]:
    """Return the name that the student gave each Canvas file. Keep only its latest version."""
    versions: dict[str, list[_Entry]] = {}
    for entry in sorted(entries, key=lambda each: each.upload):
        versions.setdefault(re.sub(_UPLOAD_NUMBER, "", entry.file), []).append(entry)
    names = {}
    for name, group in versions.items():
        files = {each.file: each for each in group}
        if len(files) == 1 or name in files:
            names[group[-1]] = name
        else:
            # These may be different programs, such as task-1.py and task-2.py.
            names |= {entry: file for file, entry in files.items()}
    return names
