"""Find the solutions that a name or path on the command line means. Every format uses this."""

import os
from collections.abc import Sequence
from pathlib import Path

from judge.model.errors import JudgeError
from judge.model.quantities import some
from judge.model.verdict import Verdict

# In every format, a path on the command line may start in this folder.
SOLUTIONS_FOLDER = "solutions"
# The folders that hold several solutions, so that none of them is itself one program.
MUST_GET: dict[str, Verdict | None] = {
    SOLUTIONS_FOLDER: None,
    f"{SOLUTIONS_FOLDER}/accepted": None,
    f"{SOLUTIONS_FOLDER}/wrong_answer": Verdict.WA,
    f"{SOLUTIONS_FOLDER}/time_limit_exceeded": Verdict.TLE,
    f"{SOLUTIONS_FOLDER}/memory_limit_exceeded": Verdict.MLE,
    f"{SOLUTIONS_FOLDER}/run_time_error": Verdict.RTE,
}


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
        if (base / wanted).is_dir() and name not in MUST_GET:
            return [name]
    choices = some([Path(name).stem for name in known], 10) or "none"
    raise JudgeError(f"no solution or file is called `{wanted}`; the solutions are: {choices}")


def _name_of(path: Path, root: Path) -> str:
    """Return the path from the problem folder, keeping links that lie inside it."""
    name = os.path.relpath(path, root)
    if name.split(os.sep)[0] == os.pardir:
        return os.path.relpath(path.parent.resolve() / path.name, root)
    return name
