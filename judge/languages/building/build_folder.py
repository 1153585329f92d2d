"""Copy a program to where it is compiled, so that no compiler is given the user's own files."""

import os
from pathlib import Path
from typing import NamedTuple

from judge.languages.building.commands import Job
from judge.languages.building.inputs import OwnFiles
from judge.languages.building.jvm import java_file_name
from judge.languages.source_copy import SourceTree


class Staged(NamedTuple):
    # Where the compiler starts.
    start: Path
    # Where the sources that it compiles are.
    folder: Path
    # What the compiler is given, the entry first.
    sources: list[str]
    # The names that users know, by the ones that the compiler will print.
    renamed: dict[str, str]
    # The base of the SourceTree that `folder` is in, if it is in one.
    tree: Path | None = None

    def users_path(self, path: str) -> str | None:
        """Translate a path that the compiler reported into one from the program's own folder.

        Return None for a path that does not lead through the SourceTree.
        """
        if not self.tree:
            return None
        full = os.path.join(self.start, path)
        if full.startswith(f"{self.folder}{os.sep}"):
            # Not normalized, because `link/..` is not the folder that holds the link.
            return full.removeprefix(f"{self.folder}{os.sep}").lstrip(os.sep) or os.curdir
        return os.path.relpath(full, self.folder) if Path(full).is_relative_to(self.tree) else None


def stage(job: Job, own: OwnFiles, output: Path, compiler: str | None) -> Staged:
    """Lay out the sources beside `output`. `compiler` is its kind, if the judge knows it."""
    program = job.program
    family = program.language.family
    copy = output if family == "scripts" else output.parent / "source"
    kind = compiler or family
    # Only go.mod can lead go out of the folder, and go must not find another one further up.
    reaches_outside = kind in ("c", "rust") or (kind == "go" and "go.mod" in own)
    if job.confined or not reaches_outside:
        return _stage_alone(job, own, copy)
    staged = _stage_in_tree(job, own, output.parent)
    if compiler in ("c", "go"):
        return staged
    # A script could write through the tree's links, and rustup would obey the settings there.
    _stage_alone(job, own, copy)
    return staged._replace(start=copy, sources=[str(staged.folder / s) for s in staged.sources])


def _stage_in_tree(job: Job, own: OwnFiles, area: Path) -> Staged:
    """Copy the program's files to a place from which `../lib/io.h` leads to the user's file."""
    program = job.program
    tree = SourceTree(area.resolve())
    folder = tree.add_folder(program.folder)
    places = {name: os.path.relpath(tree.add(program.folder / name), folder) for name in own}
    for path in _possible_outputs(job):
        tree.add(path)
    sources = [_as_argument(places.get(name, name)) for name in _compiled_names(job)]
    renamed = {str(tree.base): "", f"{job.problem.root.resolve()}{os.sep}": ""}
    return Staged(folder, folder, sources, renamed, tree.base)


def _possible_outputs(job: Job) -> list[Path]:
    """Return the user's files that the user's own build command may write, as `-MF a.d` does.

    These are the files beside the source that it names, or that are named after the source. They
    must be copies, because the compiler would write through a link.
    """
    program = job.program
    if not program.language.customised:
        return []
    command = " ".join(program.language.build)
    stems = tuple(f"{source.stem}." for source in program.sources)
    paths = (
        each
        for each in program.folder.iterdir()
        if each.name.startswith(stems) or each.name in command
    )
    return [path for path in paths if path.is_file() and os.access(path, os.R_OK)]


def _stage_alone(job: Job, own: OwnFiles, folder: Path) -> Staged:
    """Copy the program's files to an empty folder, under names that its compiler accepts."""
    program = job.program
    folder.mkdir(exist_ok=True)
    names = _compiled_names(job)
    family = program.language.family
    places = {name: name for name in names if name in own}
    if not program.is_folder and family in ("go", "kotlin"):
        # go skips `_a.go` and `a_test.go`, and Kotlin names a class after the file.
        places = {names[0]: "main.go" if family == "go" else "Main.kt"}
    if family == "java":
        for index, name in enumerate(places):
            wanted = java_file_name(os.path.basename(name), own[name].content)
            if wanted != os.path.basename(name) or not name.isascii():
                places[name] = f"renamed-{index}/{wanted}"
    for name, file in own.items():
        path = folder / places.get(name, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file.content)
        # Archives lose the mode of a script, and a sandboxed build may not own the file.
        path.chmod(0o700 if family == "scripts" and name in places else 0o600 | file.mode)
    sources = [_as_argument(place) for place in places.values()]
    renamed = {place: name for name, place in places.items() if place != name}
    return Staged(folder, folder, sources or names, renamed)


def _compiled_names(job: Job) -> list[str]:
    """Return the sources to name in the build command, by their paths from the program's folder."""
    program = job.program
    names = [str(source.relative_to(program.folder)) for source in program.sources]
    if program.language.family != "go":
        return names
    # Other folders are other packages, which go.mod leads to.
    beside = [name for name in names if os.path.dirname(name) == os.path.dirname(names[0])]
    return [name for name in beside if not name.endswith("_test.go")] or names


def _as_argument(name: str) -> str:
    """Keep a file's name from being read as an option, or as a file of options."""
    return f"./{name}" if name[0] in "-@" else name
