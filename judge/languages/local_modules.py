"""Find the local modules of a Python or JavaScript program by reading it. Errs on the long side."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from judge import log
from judge.model.program import Program

_MAX_BYTES = 2**20
_MAX_MODULES = 2000
_IMPORT = re.compile(
    r"(?:\bfrom[ \t]+([\w.]{1,200})[ \t]+)?\bimport\b[ \t]*(\([^()]*\)|[\w., \t]*)"
    r"""|\b(?:import_module|__import__|run_module)\(\s*["']([\w.]+)"""
)
_QUOTED = re.compile(r"""(?=["'`]([^"'`\n\0]{1,250})["'`])""")
_QUOTED_SCRIPT = re.compile(r"""\.py["'`]""")
_MOVES_SEARCH = re.compile(r"\bsys\.path\b|\baddsitedir\b|\bfrom sys import\b.*\bpath\b")
_SCRIPT_ENDINGS = (".js", ".mjs", ".cjs")
_REQUIRED_AS = ("", *_SCRIPT_ENDINGS, ".json", "/index.js")


def local_modules(
    program: Program, folders: Sequence[Path], *, with_environment: bool = True
) -> list[Path]:
    """List the modules that the program may import from the user's own folders.

    A Python program that changes its search path may find one in any of `folders`.
    `with_environment` also looks in PYTHONPATH.
    """
    is_python = program.language.family == "python"
    if not (is_python or program.sources[0].suffix in _SCRIPT_ENDINGS):
        return []
    start = program.sources[0]
    python_path = os.environ.get("PYTHONPATH", "") if with_environment else ""
    listed = map(Path, filter(None, python_path.split(os.pathsep)))
    search = dict.fromkeys([start.parent, Path(os.path.realpath(start)).parent, *listed])
    found = list(program.sources)
    seen = set(map(os.path.realpath, found))
    for path in found:
        text = _read(path)
        if is_python and _MOVES_SEARCH.search(text):
            search |= dict.fromkeys([*folders, *filter(os.path.isdir, _named(path, text, 4))])
        for module in _imported(path, text, list(search)) if is_python else _required(path, text):
            is_new = os.path.isfile(module) and os.path.realpath(module) not in seen
            if is_new and len(found) < _MAX_MODULES:
                seen.add(os.path.realpath(module))
                found.append(module)
    return found[len(program.sources) :]


def _imported(path: Path, text: str, search: list[Path]) -> Iterator[Path]:
    for package, names, by_call in dict.fromkeys(_IMPORT.findall(text.replace("\\\n", " "))):
        bare = package.lstrip(".")
        starts = path.parents[len(package) - len(bare) - 1 :][:1] if bare != package else search
        for name in ("", *re.findall(r"[\w.]+", by_call or names)):
            parts = [part for part in f"{bare}.{name}".split(".") if part]
            for folder in starts:
                yield from _on_the_way(folder, parts)
    # For exec() and runpy.
    if _QUOTED_SCRIPT.search(text):
        yield from (each for each in _named(path, text) if each.suffix == ".py")


def _on_the_way(folder: Path, parts: list[str]) -> Iterator[Path]:
    for part in parts:
        yield folder / f"{part}.py"
        folder /= part
        if not os.path.isdir(folder):
            return
        yield folder / "__init__.py"


def _required(path: Path, text: str) -> Iterator[Path]:
    for name in _QUOTED.findall(text):
        if name.startswith(("./", "../")):
            yield from (path.parent / (name + ending) for ending in _REQUIRED_AS)


def _named(path: Path, text: str, levels: int = 2) -> Iterator[Path]:
    """Read each string as a path from the file's folder, and from the nearest ones above."""
    for name in dict.fromkeys(_QUOTED.findall(text)):
        yield from (folder / name for folder in path.parents[:levels])


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return file.read(_MAX_BYTES).decode(errors="replace")
    except OSError as error:
        log.ignored(f"cannot read {path} to find its imports", error)
        return ""
