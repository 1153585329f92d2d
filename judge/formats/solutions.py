"""Find the solutions that a name or path on the command line means. Every format uses this."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from judge.files.folders import natural_key
from judge.model.errors import JudgeError
from judge.model.expectation import Expectation
from judge.model.problem import SkippedPath, Solution
from judge.model.program import BuildFailure, Language, Program
from judge.model.quantities import short_list
from judge.model.verdict import Verdict

# In every format, the user may give a solution's path relative to this folder.
SOLUTIONS_FOLDER = "solutions"
# The folders that hold solutions, each with the verdict that its solutions must get (None if they
# must pass). None of these folders is itself one program.
VERDICT_BY_FOLDER: dict[str, Verdict | None] = {
    SOLUTIONS_FOLDER: None,
    f"{SOLUTIONS_FOLDER}/accepted": None,
    f"{SOLUTIONS_FOLDER}/wrong_answer": Verdict.WA,
    f"{SOLUTIONS_FOLDER}/time_limit_exceeded": Verdict.TLE,
    f"{SOLUTIONS_FOLDER}/memory_limit_exceeded": Verdict.MLE,
    f"{SOLUTIONS_FOLDER}/run_time_error": Verdict.RTE,
}
# In a problem with points, this folder holds the solutions that must get some points but not all.
PARTIAL_FOLDER = f"{SOLUTIONS_FOLDER}/partially_accepted"


def resolve_solution(
    wanted: str, root: Path, bases: Sequence[Path], candidates: list[str], known: list[str]
) -> list[str]:
    """Return the names of the solutions that the command-line argument `wanted` means.

    These meanings are tried in order:

    1. The path of a file: `solutions/a.cpp`.
    2. A file name, with or without its extension: `a.cpp` or `a`.
    3. The path of a known solution, or of a folder of known solutions: `wrong_answer`.
    4. The path of any other folder, which is then one program.

    Relative paths start in `bases`. `known` has the solutions that can be judged. `candidates` also
    has the other files beside them, so that naming such a file gives an error about that file.
    """
    for base in (*bases, root / SOLUTIONS_FOLDER):
        path = base / wanted
        # A word with no `/` or extension is a solution's name even if a file has that name,
        # because the file may be a binary beside its source.
        if path.exists() and not path.is_dir() and (os.sep in wanted or path.suffix):
            return [_name_of(path, root)]
    matches = [name for name in candidates if wanted in (Path(name).name, Path(name).stem)]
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
        if (base / wanted).is_dir() and name not in VERDICT_BY_FOLDER:
            return [name]
    choices = short_list([Path(name).stem for name in known], 10) or "none"
    raise JudgeError(f"no solution or file is called `{wanted}`; the solutions are: {choices}")


def unreadable_solution(name: str, root: Path, expectation: Expectation, reason: str) -> Solution:
    """Return a solution that gets JE, so that its error is seen and the others are still judged."""
    path = root / name
    placeholder = Program(name, path, Language("unknown", (), ()), (path,))
    return Solution(placeholder, expectation, BuildFailure(Verdict.JE, reason))


def without_load_failures(
    solutions: Sequence[Solution], note: Callable[[str], None]
) -> tuple[Solution, ...]:
    """Leave out the solutions that cannot be judged, and name them in a note."""
    if refused := [each.name for each in solutions if each.load_failure]:
        note(f"left out, because `judge run` cannot judge them: {short_list(refused, 10)}")
    return tuple(each for each in solutions if not each.load_failure)


def skipped_paths(reasons: Mapping[str, str]) -> tuple[SkippedPath, ...]:
    """Return each path with the reason why it is not judged, in natural order."""
    return tuple(SkippedPath(path, reasons[path]) for path in sorted(reasons, key=natural_key))


def _name_of(path: Path, root: Path) -> str:
    """Return the path relative to the problem folder. Links inside that folder are not resolved."""
    name = os.path.relpath(path, root)
    if name.split(os.sep)[0] == os.pardir:
        return os.path.relpath(path.parent.resolve() / path.name, root)
    return name
