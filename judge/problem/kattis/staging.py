"""Give a program its constants and included files, in a copy: the package is never written to."""

import os
import sys
from pathlib import Path
from tempfile import mkdtemp

from judge.model.problem import Package
from judge.model.program import Program
from judge.problem.folders import walk_files
from judge.problem.kattis.files import with_constants
from judge.problem.kattis.programs import format_code

# An included file of this name is the one to start in.
_DRIVERS = ("__main__.py", "main.py", "Main.java", "Main.kt", "main.js", "main.rs")


def staged(program: Program, package: Package, workspace: Path, *, is_solution: bool) -> Program:
    """Return the program as the format has it built: itself, where that needs no change."""
    own = _files_of(program.path)
    folders = dict(package.includes) if is_solution else {}
    folder = folders.get(format_code(program.language)) or folders.get("default")
    included = _files_of(folder) if folder else {}
    constants = dict(package.constants)
    edited = {name: _edited(path, constants) for name, path in (own | included).items()}
    if not (included or any(edited.values()) or _has_misleading_neighbour(program)):
        return program

    copy = Path(mkdtemp(prefix="package-", dir=workspace))
    for name, path in (own | included).items():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        (copy / name).write_bytes(edited[name] or path.read_bytes())
        (copy / name).chmod(0o600 | path.stat().st_mode & 0o755)
    sources = [str(source.relative_to(program.folder)) for source in program.sources]
    added = [name for name in included if Path(name).suffix in program.language.extensions]
    names = dict.fromkeys([name for name in _DRIVERS if name in added] + sources + added)
    path = copy if included or program.path.is_dir() else copy / program.path.name
    return program._replace(path=path, sources=tuple(copy / name for name in names))


def holds_data(program: Program) -> bool:
    """Tell whether it has files other than code, which it may open where it runs."""
    code = (*program.language.extensions, *program.language.headers)
    return program.path.is_dir() and any(not n.endswith(code) for n in walk_files(program.path))


def _files_of(path: Path) -> dict[str, Path]:
    return {name: path / name for name in walk_files(path)} if path.is_dir() else {path.name: path}


def _edited(path: Path, constants: dict[str, str]) -> bytes | None:
    if not constants:
        return None
    text = path.read_bytes().decode(errors="surrogateescape")
    edited = with_constants(text, constants)
    return None if edited == text else edited.encode(errors="surrogateescape")


def _has_misleading_neighbour(program: Program) -> bool:
    """Each submission stands alone, so a `random.py` beside it must not be imported."""
    if program.path.is_dir() or program.language.family != "python":
        return False
    beside = (os.path.splitext(name) for name in os.listdir(program.path.parent))
    return any(ending == ".py" and stem in sys.stdlib_module_names for stem, ending in beside)
