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
    programs = [name for name, inside in folders.items() if _is_program(name, inside, languages)]
    known = sorted(known + programs, key=natural_key)
    if wanted:
        placed += programs
        names = [n for each in wanted for n in resolve_solution(each, root, bases, placed, known)]
    else:
        names = sorted(known, key=lambda name: _MUST_GET[os.path.dirname(name)] is not None)
        unknown = [name for name in set(placed) - set(known) if not is_header(name, languages)]
        _account_for(sorted(unknown), folders.keys() - set(programs), note)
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
    return not misspelt and "__init__.py" not in inside and has_main(inside, languages)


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
