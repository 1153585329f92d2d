"""Find the solutions, and what is expected of each."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from judge.model.errors import JudgeError
from judge.model.problem import Solution
from judge.model.program import Language
from judge.model.quantities import some
from judge.model.verdict import Verdict
from judge.problem.folders import natural_key, walk_files
from judge.problem.languages import is_header, language_of
from judge.problem.programs import has_main, read_program

SOLUTIONS_FOLDER = "solutions"
_MUST_GET: dict[str, Verdict | None] = {
    SOLUTIONS_FOLDER: None,
    f"{SOLUTIONS_FOLDER}/accepted": None,
    f"{SOLUTIONS_FOLDER}/wrong_answer": Verdict.WA,
    f"{SOLUTIONS_FOLDER}/time_limit_exceeded": Verdict.TLE,
    f"{SOLUTIONS_FOLDER}/memory_limit_exceeded": Verdict.MLE,
    f"{SOLUTIONS_FOLDER}/run_time_error": Verdict.RTE,
}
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
    placed = [name for name in listed if os.path.dirname(name) in _MUST_GET]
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
        names = sorted(known, key=lambda name: _MUST_GET[os.path.dirname(name)] is not None)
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
        depth = 3 if "/".join(parts[:2]) in _MUST_GET else 2
        if len(parts) > depth:
            folders.setdefault("/".join(parts[:depth]), []).append("/".join(parts[depth:]))
    return folders


def _is_program(folder: str, inside: list[str], languages: tuple[Language, ...]) -> bool:
    """Tell a solution from a library, an archive or a misspelt verdict folder."""
    misspelt = folder.lower().replace("-", "_").replace(" ", "_") in _MUST_GET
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
        verdict_folders = ", ".join(os.path.basename(name) for name in list(_MUST_GET)[1:])
        note(
            f"not judged: {some(folders, 10)}; the folders that are: {verdict_folders}, "
            "and any with one main file, such as main.cpp"
        )


def resolve_solution(
    wanted: str, root: Path, bases: Sequence[Path], placed: list[str], known: list[str]
) -> list[str]:
    for base in (*bases, root / SOLUTIONS_FOLDER):
        path = base / wanted
        # A bare word is a name even where a file has it, such as a binary beside its source.
        if path.exists() and not path.is_dir() and (os.sep in wanted or path.suffix):
            return [_name_of(path, root)]
    matches = [name for name in placed if wanted in (Path(name).name, Path(name).stem)]
    matches = [name for name in matches if name in known] or matches
    if len(matches) > 1:
        raise JudgeError(f"`{wanted}` could be {' or '.join(matches)}; give the path")
    if matches:
        return matches
    for base in (*bases, root / SOLUTIONS_FOLDER) if wanted else ():
        start = _name_of(base / wanted, root)
        inside = (n for n in known if n.startswith(start + "/") or os.path.splitext(n)[0] == start)
        if matches := [start] if start in known else list(inside):
            return matches
    for base in (*bases, root / SOLUTIONS_FOLDER) if wanted else ():
        name = _name_of(base / wanted, root)
        if (base / wanted).is_dir() and name not in _MUST_GET:
            return [name]
    choices = some([Path(name).stem for name in known], 10) or "none"
    raise JudgeError(f"no solution or file is called `{wanted}`; the solutions are: {choices}")


def _name_of(path: Path, root: Path) -> str:
    """Return the path from the problem folder, keeping links that lie inside it."""
    name = os.path.relpath(path, root)
    if name.split(os.sep)[0] == os.pardir:
        return os.path.relpath(path.parent.resolve() / path.name, root)
    return name


def read_solution(name: str, root: Path, languages: tuple[Language, ...]) -> Solution:
    return Solution(read_program(name, root, languages), _MUST_GET.get(os.path.dirname(name)))
