"""Copy a program's sources for a build, so that no compiler is given the user's own files."""

import os
from pathlib import Path
from typing import NamedTuple

from judge.languages.building.commands import BuildJob
from judge.languages.building.inputs import OwnFiles
from judge.languages.building.jvm import java_file_name
from judge.languages.source_copy import SourceTree


class SourceLayout(NamedTuple):
    """Where the copied sources of one build are, and how the compiler is told about them."""

    # The compiler's working folder.
    cwd: Path
    # The folder that has the copied sources.
    folder: Path
    # The source arguments for the compiler. The first is the main file.
    sources: list[str]
    # Maps each path that the compiler may print to the path that the user knows.
    renamed: dict[str, str]
    # The base of the SourceTree that contains `folder`, if there is such a tree.
    tree: Path | None = None

    def original_path(self, path: str) -> str | None:
        """Convert a path that the compiler reported into a path relative to the program's folder.

        Return None if the path is outside `tree`, the temporary mirror of the user's folders, or if
        this build has no such mirror.
        """
        if not self.tree:
            return None
        full = os.path.join(self.cwd, path)
        if full.startswith(f"{self.folder}{os.sep}"):
            # Do not normalize the path: `link/..` is not the folder that contains the link.
            return full.removeprefix(f"{self.folder}{os.sep}").lstrip(os.sep) or os.curdir
        return os.path.relpath(full, self.folder) if Path(full).is_relative_to(self.tree) else None


def copy_sources(
    job: BuildJob, own_files: OwnFiles, output: Path, compiler: str | None
) -> SourceLayout:
    """Copy the program's sources next to the `output` folder, and return where they are.

    `compiler` is "c", "rust", "go" or "jvm", or None if the judge does not know the compiler.
    """
    program = job.program
    family = program.language.family
    copy = output if family == "scripts" else output.parent / "source"
    kind = compiler or family
    # A Go build can use files outside its folder only through go.mod. A program without a go.mod is
    # copied to an empty folder, so that go cannot find one in a parent folder.
    reaches_outside = kind in ("c", "rust") or (kind == "go" and "go.mod" in own_files)
    if job.sandboxed or not reaches_outside:
        return _copy_into_empty_folder(job, own_files, copy)
    layout = _copy_into_tree(job, own_files, output.parent)
    if compiler in ("c", "go"):
        return layout
    # Use a folder with only real copies as the working folder. The tree has links to the user's
    # files, so there a build script could overwrite those files, and rustup would obey the user's
    # settings files.
    _copy_into_empty_folder(job, own_files, copy)
    return layout._replace(cwd=copy, sources=[str(layout.folder / s) for s in layout.sources])


def _copy_into_tree(job: BuildJob, own_files: OwnFiles, build_root: Path) -> SourceLayout:
    """Copy the program so that a relative path such as `../lib/io.h` still works.

    The copy is in a SourceTree, which has links to the user's other files and folders.
    """
    program = job.program
    tree = SourceTree(build_root.resolve())
    folder = tree.add_folder(program.folder)
    places = {name: os.path.relpath(tree.add(program.folder / name), folder) for name in own_files}
    for path in _possible_outputs(job):
        tree.add(path)
    sources = [_as_argument(places.get(name, name)) for name in _compiled_names(job)]
    renamed = {str(tree.base): "", f"{job.problem.root.resolve()}{os.sep}": ""}
    return SourceLayout(folder, folder, sources, renamed, tree.base)


def _possible_outputs(job: BuildJob) -> list[Path]:
    """Return the files in the program's folder that a custom build command might overwrite.

    For `a.cpp`, these are the files named `a.*`, and any file whose name appears in the command.
    The build must get copies of them. It gets links to the folder's other files, and writing to a
    link would change the user's own file.
    """
    program = job.program
    if not (program.language.customised or "flags" in program.language.changed_keys):
        return []
    command = " ".join(program.language.build)
    stems = tuple(f"{source.stem}." for source in program.sources)
    paths = (
        each
        for each in program.folder.iterdir()
        if each.name.startswith(stems) or each.name in command
    )
    return [path for path in paths if path.is_file() and os.access(path, os.R_OK)]


def _copy_into_empty_folder(job: BuildJob, own_files: OwnFiles, folder: Path) -> SourceLayout:
    """Copy the program's files to an empty folder, under names that the compiler accepts."""
    program = job.program
    folder.mkdir(exist_ok=True)
    names = _compiled_names(job)
    family = program.language.family
    places = {name: name for name in names if name in own_files}
    if not program.is_folder and family in ("go", "kotlin"):
        # go skips `_a.go` and `a_test.go`, and Kotlin names a class after the file.
        places = {names[0]: "main.go" if family == "go" else "Main.kt"}
    if family == "java":
        for index, name in enumerate(places):
            wanted = java_file_name(os.path.basename(name), own_files[name].content)
            if wanted != os.path.basename(name) or not name.isascii():
                places[name] = f"renamed-{index}/{wanted}"
    for name, file in own_files.items():
        path = folder / places.get(name, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file.content)
        # Make the scripts executable here, because archives lose that permission and a sandboxed
        # build may not own the file.
        path.chmod(0o700 if family == "scripts" and name in places else 0o600 | file.mode)
    sources = [_as_argument(place) for place in places.values()]
    renamed = {place: name for name, place in places.items() if place != name}
    return SourceLayout(folder, folder, sources or names, renamed)


def _compiled_names(job: BuildJob) -> list[str]:
    """Return the sources to name in the build command, relative to the program's folder."""
    program = job.program
    names = [str(source.relative_to(program.folder)) for source in program.sources]
    if program.language.family != "go":
        return names
    # In Go, each other folder is a separate package, which go finds through go.mod.
    same_folder = [name for name in names if os.path.dirname(name) == os.path.dirname(names[0])]
    return [name for name in same_folder if not name.endswith("_test.go")] or names


def _as_argument(name: str) -> str:
    """Add `./` to a file name that starts with `-` or `@`.

    A compiler would read `-a.cpp` as an option, and `@a.cpp` as a file that contains options.
    """
    return f"./{name}" if name[0] in "-@" else name
