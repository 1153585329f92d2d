"""Save a received problem in a new folder, or update the folder that it already has."""

import itertools
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from judge.commands.listen.naming import has_contest_label, numbered, short_name
from judge.commands.listen.payload import Payload
from judge.commands.listen.record import RECORD_NAME, Record, hash_of, identity_of, read_records
from judge.files.atomic_write import locked_folder, replace_files
from judge.files.folders import natural_key, walk_files
from judge.formats.cases import CASES_FOLDER, list_case_files
from judge.formats.config import CONFIG_NAME
from judge.formats.new_problem import Template, create_problems, settings_text
from judge.formats.solutions import SOLUTIONS_FOLDER
from judge.output.text import printable

# The samples of an interactive problem show a dialogue. As cases they would give false verdicts, so
# they are saved in this folder instead.
DIALOGUE_FOLDER = "problem"
_INTERACTIVE_COMMENTS = (
    "This problem is interactive. To judge it, write an interactor, name it here, and add cases:",
    "interactor: {program: problem/interact.cpp, protocol: testlib}",
)
_MAX_URL_LENGTH = 2000
# A subfolder with one of these names would make the judge read the folder that holds the problems
# as one problem, or look for cases in the subfolder.
_RESERVED_NAMES = (
    *(CASES_FOLDER, SOLUTIONS_FOLDER, "problem", "data", "submissions"),
    *("test", "tests", "sample", "samples", "in", "out", "ans", "input", "output"),
)


class Saved(NamedTuple):
    """What was done with a received problem. File names are paths in its folder."""

    folder: Path
    # The solution to open in an editor, or None if it cannot be found.
    solution: str | None
    # Whether the problem had been received before.
    is_repeated: bool = False
    # The files that were added to an existing folder or replaced in it.
    updated: tuple[str, ...] = ()
    # The files that differ from what was sent, and were kept because the user made them.
    kept: tuple[str, ...] = ()
    # Why the name of a new folder has a number, such as the 2 of `A-2`. Otherwise empty.
    why_numbered: str = ""


def save_problem(payload: Payload, parent: Path, template: Template) -> Saved:
    """Save the problem in a subfolder of `parent`."""
    identity = identity_of(payload)
    parts = _parts(payload)
    files = {name: content for part in parts for name, content in part.items()}
    hashes = {name: hash_of(content) for name, content in files.items()}
    with locked_folder(parent):
        records = read_records(parent)
        for name, old in records.items():
            if old.identity.is_same_problem(identity):
                record = Record(identity, hashes, old.number)
                saved = _update(parent / name, parts, old.files, record, template)
                return saved._replace(is_repeated=True)
        folder, number, why_numbered = _choose_folder(payload, parent, records)
        record = Record(identity, hashes, number if has_contest_label(payload) else 0)
        if folder.exists():
            bare = {CONFIG_NAME: hash_of(settings_text())}
            return _update(folder, parts, bare, record, template)
        solution = template.solution_path(folder.name)
        others = {CASES_FOLDER: None, solution: template.source, RECORD_NAME: record.encode()}
        create_problems({folder: files | others})
        return Saved(folder, solution, why_numbered=why_numbered)


def _parts(payload: Payload) -> list[dict[str, bytes]]:
    """Return the files to write, in parts: judge.yaml, and the two files of each sample."""
    comments = [printable(payload.url)] if 0 < len(payload.url) <= _MAX_URL_LENGTH else []
    comments += _INTERACTIVE_COMMENTS if payload.interactive else ()
    parts = [{CONFIG_NAME: settings_text(payload.limits, payload.file_io, payload.title, comments)}]
    for number, sample in enumerate(payload.samples, 1):
        stem = f"{DIALOGUE_FOLDER if payload.interactive else CASES_FOLDER}/sample-{number}"
        # The answer is first, so that an input is never there without its answer.
        parts.append({f"{stem}.out": sample.answer, f"{stem}.in": sample.input})
    return parts


def _choose_folder(
    payload: Payload, parent: Path, records: Mapping[str, Record]
) -> tuple[Path, int, str]:
    """Return a new problem's folder, such as `A` or `A-2`, its number, and the reason for that.

    The problems of one contest get the same number if possible. So a second contest is in `A-2` to
    `F-2`, even if the first contest has no problem F.
    """
    name, group = short_name(payload), identity_of(payload).group
    # The numbers to try first, each with the reason for it.
    preferred: dict[int, str] = {}
    if has_contest_label(payload):
        labelled = [record for record in records.values() if record.number > 0]
        shared = sorted({each.number for each in labelled if each.identity.group == group})[::-1]
        preferred = dict.fromkeys(shared, "another problem of this contest has that number")
        if payload.batch_size > 1:
            used = {each.number for each in labelled}
            unused = next(each for each in itertools.count(1) if each not in used)
            preferred[unused] = "each contest in this folder gets its own number"
    # Letter case is ignored, because some file systems treat `A` and `a` as the same name.
    existing = {entry.casefold(): entry for entry in os.listdir(parent)}
    for number in itertools.chain(preferred, itertools.count(1)):
        candidate = numbered(name, number)
        if entry := existing.get(candidate.casefold()):
            if _is_unused_bare_problem(parent / entry):
                return parent / entry, number, ""
        elif candidate.casefold() not in _RESERVED_NAMES:
            break
    if number == 1:
        return parent / candidate, number, ""
    return parent / candidate, number, preferred.get(number) or _why_not_free(name, existing)


def _why_not_free(name: str, existing: Mapping[str, str]) -> str:
    """Say why a problem cannot have its name without a number."""
    if entry := existing.get(name.casefold()):
        return f"{entry} is already in use"
    return f"the name {name} has a meaning for the judge"


def _is_unused_bare_problem(folder: Path) -> bool:
    """Return whether `judge init --bare` made the folder, and it has no cases or settings yet."""
    return (
        not folder.is_symlink()
        and _hash_of_file(folder / CONFIG_NAME) == hash_of(settings_text())
        and not os.path.lexists(folder / RECORD_NAME)
        and not list_case_files(folder / CASES_FOLDER).inputs
    )


def _update(
    folder: Path,
    parts: list[dict[str, bytes]],
    old_hashes: Mapping[str, str],
    record: Record,
    template: Template,
) -> Saved:
    """Write the parts that are missing or out of date, except those that the user has changed.

    `old_hashes` has the hashes of the files that the judge wrote before. No file is removed.
    """
    new: dict[str, bytes] = {}
    kept = []
    hashes = dict(old_hashes)
    for part in parts:
        if changed := _changed_by_user(folder, part, old_hashes):
            kept += changed
            continue
        hashes |= {name: record.files[name] for name in part}
        new |= {name: part[name] for name in part if _hash_of_file(folder / name) != hashes[name]}
    solutions = folder / SOLUTIONS_FOLDER
    found = sorted(walk_files(solutions), key=natural_key) if solutions.is_dir() else []
    solution = next((f"{SOLUTIONS_FOLDER}/{name}" for name in found if "/" not in name), None)
    if not found and _can_write_in(solutions):
        solution = template.solution_path(folder.name)
        new[solution] = template.source
    _replace(folder, new | {RECORD_NAME: record._replace(files=hashes).encode()})
    return Saved(folder, solution, updated=tuple(new), kept=tuple(kept))


def _changed_by_user(
    folder: Path, part: Mapping[str, bytes], old_hashes: Mapping[str, str]
) -> list[str]:
    """Return the user's files that writing this part would replace or contradict."""
    changed = []
    for name, content in part.items():
        path = folder / name
        if path.parent != folder and not _can_write_in(path.parent):
            return [path.parent.name]
        known = {hash_of(content), old_hashes.get(name)} - {None}
        if os.path.lexists(path) and _hash_of_file(path) not in known:
            changed.append(name)
        if path.suffix == ".out" and os.path.lexists(path.with_suffix(".ans")):
            changed.append(name.removesuffix(".out") + ".ans")
    return changed


def _can_write_in(folder: Path) -> bool:
    """Return whether this is a real folder or does not exist. A link could lead anywhere."""
    return not folder.is_symlink() and (folder.is_dir() or not folder.exists())


def _hash_of_file(path: Path) -> str | None:
    """Return the hash of the file's content, or None if it is not a regular, readable file."""
    is_readable = os.path.isfile(path) and os.access(path, os.R_OK) and not path.is_symlink()
    return hash_of(path.read_bytes()) if is_readable else None


def _replace(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write the files. In each subfolder, either all of them change or none does."""
    by_subfolder: dict[Path, dict[Path, Path | None]] = {}
    with tempfile.TemporaryDirectory(prefix=".saving-", dir=folder) as temporary:
        for number, (name, content) in enumerate(files.items()):
            source = Path(temporary, str(number))
            source.write_bytes(content)
            by_subfolder.setdefault((folder / name).parent, {})[folder / name] = source
        # The record is written last. If it were newer than a file, that file would look like one
        # that the user has changed.
        for subfolder in sorted(by_subfolder, key=lambda each: each == folder):
            new = by_subfolder[subfolder]
            replace_files([path for path in reversed(new) if path.exists()], new)
