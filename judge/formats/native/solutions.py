"""Find a native problem's solutions, and what is expected of each."""

import os
import sys
from collections.abc import Callable, Collection
from pathlib import Path

from judge.files.folders import is_junk, natural_key, walk_files
from judge.formats.selection import Selection
from judge.formats.solutions import (
    PARTIAL_FOLDER,
    SOLUTIONS_FOLDER,
    VERDICT_BY_FOLDER,
    resolve_solution,
    skipped_paths,
)
from judge.languages.programs import has_main, read_program
from judge.languages.table import is_header, language_of
from judge.model.errors import JudgeError
from judge.model.expectation import MUST_PASS, PARTIALLY_ACCEPTED, Expectation, expect_verdict
from judge.model.problem import SkippedPath, Solution
from judge.model.program import Language
from judge.model.quantities import short_list

# A file with one of these extensions is surely a solution. If no language is set up for it, that is
# an error and not just a note, because exit status 0 would suggest that the solution passed.
_SOURCE_EXTENSIONS = (".c", ".cc", ".cpp", ".cxx", ".go", ".java", ".js", ".kt", ".rs")
# The usual names of folders for old, shared or known wrong code. Such a folder is not treated as a
# solution that must pass, even if it has a main file.
_NON_SOLUTION_FOLDERS = (
    *("old", "older", "archive", "archived", "attic", "backup", "backups", "draft", "drafts"),
    *("wip", "tmp", "temp", "scratch", "unused", "template", "templates", "test", "tests"),
    *("lib", "libs", "common", "shared", "util", "utils", "helpers", "tools"),
    *("wa", "tle", "mle", "rte", "re", "wrong", "broken", "rejected"),
)


def find_solutions(
    root: Path,
    languages: tuple[Language, ...],
    selection: Selection,
    note: Callable[[str], None],
    *,
    has_points: bool,
) -> tuple[tuple[Solution, ...], tuple[SkippedPath, ...]]:
    """Return the solutions that the selection names, or all solutions if it names none.

    In the second case, also return everything else in solutions/.
    """
    expected = _expectation_by_folder(has_points)
    folder = root / SOLUTIONS_FOLDER
    files = walk_files(folder, f"{SOLUTIONS_FOLDER}/") if folder.is_dir() else ()
    listed = sorted(files, key=natural_key)
    candidates = [name for name in listed if os.path.dirname(name) in expected]
    known = [name for name in candidates if language_of(Path(name), languages)]
    folders = _subfolders(listed, expected)
    reasons = {name: _why_no_program(name, inside, languages) for name, inside in folders.items()}
    likely = [name for name, reason in reasons.items() if reason is None]
    errors = {name: error for name in likely if (error := _read_error(name, root, languages))}
    programs = [name for name in likely if name not in errors]
    known = sorted(known + programs, key=natural_key)
    skipped: dict[str, str] = {}
    if selection.solutions:
        candidates += programs
        bases = selection.bases(root)
        names = []
        for each in selection.solutions:
            script = _preferred_script(each, known, programs, languages, note)
            names += [script] if script else resolve_solution(each, root, bases, candidates, known)
    else:
        names = sorted(known, key=lambda name: not expected[os.path.dirname(name)].must_pass)
        unknown = [name for name in set(candidates) - set(known) if not is_header(name, languages)]
        _report_unjudged(sorted(unknown), folders.keys() - set(likely), note)
        for error in errors.values():
            note(f"not judged: {error}")
        skipped = dict.fromkeys(_all_subfolders(root, expected), "is an empty folder")
        skipped |= dict.fromkeys(candidates, "is a header, which solutions can include")
        skipped |= dict.fromkeys(unknown, "has an extension that belongs to no language")
        skipped |= {name: reason for name, reason in reasons.items() if reason}
        skipped |= {name: f"cannot be read: {e.reason_for(name)}" for name, e in errors.items()}
        for name in known:
            skipped.pop(name, None)
    for name in known:
        if name.endswith(".py") and Path(name).stem in sys.stdlib_module_names:
            note(f"{name} hides Python's `{Path(name).stem}` module in its folder; rename it")
    if not (names or selection.solutions_optional):
        raise JudgeError(f"no solutions in {folder}; add one, such as {SOLUTIONS_FOLDER}/main.py")
    solutions = tuple(
        Solution(
            read_program(name, root, languages), expected.get(os.path.dirname(name), MUST_PASS)
        )
        for name in dict.fromkeys(names)
    )
    return solutions, skipped_paths(skipped)


def _expectation_by_folder(has_points: bool) -> dict[str, Expectation]:
    """Return the folders that hold solutions, with what is expected of the solutions in each."""
    expected = {
        folder: expect_verdict(verdict) if verdict else MUST_PASS
        for folder, verdict in VERDICT_BY_FOLDER.items()
    }
    return expected | {PARTIAL_FOLDER: PARTIALLY_ACCEPTED} if has_points else expected


def _subfolders(listed: list[str], standard_folders: Collection[str]) -> dict[str, list[str]]:
    """Return each subfolder that could be a solution, with the paths of the files in it."""
    folders: dict[str, list[str]] = {}
    for name in listed:
        parts = name.split("/")
        depth = 3 if "/".join(parts[:2]) in standard_folders else 2
        if len(parts) > depth:
            folders.setdefault("/".join(parts[:depth]), []).append("/".join(parts[depth:]))
    return folders


def _all_subfolders(root: Path, standard_folders: Collection[str]) -> list[str]:
    """Return the folders that are directly in a standard folder, also those that have no files."""
    paths = (
        f"{folder}/{each.name}"
        for folder in standard_folders
        if (root / folder).is_dir()
        for each in os.scandir(root / folder)
        if each.is_dir() and not is_junk(each.name)
    )
    return [path for path in paths if path not in standard_folders]


def _why_no_program(folder: str, inside: list[str], languages: tuple[Language, ...]) -> str | None:
    """Return why the folder is not one solution, or None if it is. It must have one main file.

    Even with a main file, these folders are not solutions: a Python library, a folder with a name
    such as `old`, and a misspelled standard folder such as `Wrong-Answer`.
    """
    standard = folder.lower().replace("-", "_").replace(" ", "_")
    if standard in VERDICT_BY_FOLDER:
        return f"is misspelled; rename it to {standard}"
    if folder.lower().removeprefix(f"{SOLUTIONS_FOLDER}/").lstrip("_") in _NON_SOLUTION_FOLDERS:
        return "has a name that is usual for old, shared or wrong code; name it to judge it"
    if "__init__.py" in inside:
        return "is a Python package, because it has __init__.py"
    if has_main(inside, languages):
        return None
    if folder == PARTIAL_FOLDER:
        return "needs a problem with points; add `groups` to judge.yaml"
    return "is a folder that does not have exactly one main file, such as main.cpp"


def _read_error(folder: str, root: Path, languages: tuple[Language, ...]) -> JudgeError | None:
    """Return the reason why the folder cannot be read as a program, or None if it can.

    A folder that only looks like a solution must not stop the others from being judged.
    """
    try:
        read_program(folder, root, languages)
    except JudgeError as error:
        return error
    return None


def _preferred_script(
    wanted: str,
    known: list[str],
    folders: list[str],
    languages: tuple[Language, ...],
    note: Callable[[str], None],
) -> str | None:
    """Return the script that `wanted` means when several solutions have that name, or None.

    For example, with a.py and a.cpp, `judge run a` runs a.py. A script is a file in Python or in a
    language from judge.yaml, and exactly one of the solutions must be a script. Earlier versions of
    the judge ran only scripts, and the commands that users wrote then must keep their meaning.
    """

    def is_script(name: str) -> bool:
        language = None if name in folders else language_of(Path(name), languages)
        return bool(language and (language.customised or name.lower().endswith(".py")))

    matches = [name for name in known if wanted == Path(name).stem]
    scripts = list(filter(is_script, matches))
    if len(matches) < 2 or len(scripts) != 1:
        return None
    others = short_list([name for name in matches if name not in scripts])
    note(f"`{wanted}` means {scripts[0]} here; for {others}, give the path")
    return scripts[0]


def _report_unjudged(
    unknown: list[str], skipped_folders: set[str], note: Callable[[str], None]
) -> None:
    """Report the files and folders under solutions/ that are not judged, so that none is missed."""
    if sources := [name for name in unknown if name.lower().endswith(_SOURCE_EXTENSIONS)]:
        raise JudgeError(
            f"{short_list(sources)}: no language has this extension; add one under `languages` in "
            "judge.yaml, or name the solutions to judge"
        )
    if unknown:
        note(f"not judged, because no language has that extension: {short_list(unknown, 10)}")
    if PARTIAL_FOLDER in skipped_folders:
        note(f"not judged: {PARTIAL_FOLDER}/; give the problem points, with `groups` in judge.yaml")
    if folders := sorted(name + "/" for name in skipped_folders - {PARTIAL_FOLDER}):
        verdict_folders = ", ".join(os.path.basename(name) for name in list(VERDICT_BY_FOLDER)[1:])
        note(
            f"not judged: {short_list(folders, 10)}; put solutions in solutions/ or in its "
            f"subfolders {verdict_folders}. A folder with a main file, such as main.cpp, is one "
            "solution, unless it has a name such as old or lib"
        )
