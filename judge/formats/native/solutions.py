"""Find a native problem's solutions, and what is expected of each."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from judge.files.folders import natural_key, walk_files
from judge.formats.solutions import MUST_GET, SOLUTIONS_FOLDER, resolve_solution
from judge.languages.programs import has_main, read_program
from judge.languages.table import is_header, language_of
from judge.model.errors import JudgeError
from judge.model.expectation import MUST_PASS, must_get
from judge.model.problem import Solution
from judge.model.program import Language
from judge.model.quantities import some

# Surely solutions: status 0 would claim that they had passed.
_SOURCE_EXTENSIONS = (".c", ".cc", ".cpp", ".cxx", ".go", ".java", ".js", ".kt", ".rs")
# Where people put what is shelved, shared or known to fail. A main file there need not pass.
_SHELVES = (
    *("old", "older", "archive", "archived", "attic", "backup", "backups", "draft", "drafts"),
    *("wip", "tmp", "temp", "scratch", "unused", "template", "templates", "test", "tests"),
    *("lib", "libs", "common", "shared", "util", "utils", "helpers", "tools"),
    *("wa", "tle", "mle", "rte", "re", "wrong", "broken", "rejected"),
)


def find_solutions(
    root: Path,
    languages: tuple[Language, ...],
    wanted: Sequence[str],
    bases: Sequence[Path],
    note: Callable[[str], None],
    *,
    optional: bool = False,
) -> tuple[Solution, ...]:
    """Return the `wanted` solutions (all, with none). Paths among them start from `bases`."""
    folder = root / SOLUTIONS_FOLDER
    files = walk_files(folder, f"{SOLUTIONS_FOLDER}/") if folder.is_dir() else ()
    listed = sorted(files, key=natural_key)
    placed = [name for name in listed if os.path.dirname(name) in MUST_GET]
    known = [name for name in placed if language_of(Path(name), languages)]
    folders = _subfolders(listed)
    likely = [name for name, inside in folders.items() if _is_program(name, inside, languages)]
    faults = {name: fault for name in likely if (fault := _fault_in(name, root, languages))}
    programs = [name for name in likely if name not in faults]
    known = sorted(known + programs, key=natural_key)
    if wanted:
        placed += programs
        names = []
        for each in wanted:
            script = _script_called(each, known, programs, languages, note)
            names += [script] if script else resolve_solution(each, root, bases, placed, known)
    else:
        names = sorted(known, key=lambda name: MUST_GET[os.path.dirname(name)] is not None)
        unknown = [name for name in set(placed) - set(known) if not is_header(name, languages)]
        _account_for(sorted(unknown), folders.keys() - set(likely), note)
        for fault in faults.values():
            note(f"not judged: {fault}")
    for name in known:
        if name.endswith(".py") and Path(name).stem in sys.stdlib_module_names:
            note(f"{name} hides Python's `{Path(name).stem}` from solutions beside it; rename it")
    if not (names or optional):
        raise JudgeError(f"no solutions in {folder}; add one, such as {SOLUTIONS_FOLDER}/main.py")
    return tuple(read_solution(name, root, languages) for name in dict.fromkeys(names))


def _subfolders(listed: list[str]) -> dict[str, list[str]]:
    """Return the folders that stand where a solution may, each with the paths in it."""
    folders: dict[str, list[str]] = {}
    for name in listed:
        parts = name.split("/")
        depth = 3 if "/".join(parts[:2]) in MUST_GET else 2
        if len(parts) > depth:
            folders.setdefault("/".join(parts[:depth]), []).append("/".join(parts[depth:]))
    return folders


def _is_program(folder: str, inside: list[str], languages: tuple[Language, ...]) -> bool:
    """Tell a solution from a library, an archive or a misspelt verdict folder."""
    misspelt = folder.lower().replace("-", "_").replace(" ", "_") in MUST_GET
    shelf = folder.lower().removeprefix(f"{SOLUTIONS_FOLDER}/").lstrip("_") in _SHELVES
    return not (misspelt or shelf or "__init__.py" in inside) and has_main(inside, languages)


def _fault_in(folder: str, root: Path, languages: tuple[Language, ...]) -> str | None:
    """A folder that only looks like a solution must not keep the others from being judged."""
    try:
        read_program(folder, root, languages)
    except JudgeError as error:
        return str(error)
    return None


def _script_called(
    wanted: str,
    known: list[str],
    folders: list[str],
    languages: tuple[Language, ...],
    note: Callable[[str], None],
) -> str | None:
    """Settle a shared name for the file in Python or in one of judge.yaml's languages.

    Scripts rely on that: the name meant this file before the others could be judged.
    """

    def is_script(name: str) -> bool:
        language = None if name in folders else language_of(Path(name), languages)
        return bool(language and (language.customised or name.lower().endswith(".py")))

    namesakes = [name for name in known if wanted == Path(name).stem]
    scripts = list(filter(is_script, namesakes))
    if len(namesakes) < 2 or len(scripts) != 1:
        return None
    others = some([name for name in namesakes if name not in scripts])
    note(f"`{wanted}` is taken as {scripts[0]}; for {others}, give the path")
    return scripts[0]


def _account_for(unknown: list[str], misplaced: set[str], note: Callable[[str], None]) -> None:
    """Let no file under solutions/ go unjudged in silence."""
    if sources := [name for name in unknown if name.lower().endswith(_SOURCE_EXTENSIONS)]:
        raise JudgeError(
            f"{some(sources)}: no language has this extension; add one under `languages` in "
            "judge.yaml, or name the solutions to judge"
        )
    if unknown:
        note(f"not judged, as no language has that extension: {some(unknown, 10)}")
    if folders := sorted(name + "/" for name in misplaced):
        verdict_folders = ", ".join(os.path.basename(name) for name in list(MUST_GET)[1:])
        note(
            f"not judged: {some(folders, 10)}; the folders that are: {verdict_folders}, "
            "and any with one main file, such as main.cpp"
        )


def read_solution(name: str, root: Path, languages: tuple[Language, ...]) -> Solution:
    verdict = MUST_GET.get(os.path.dirname(name))
    expectation = must_get(verdict) if verdict else MUST_PASS
    return Solution(read_program(name, root, languages), expectation)
