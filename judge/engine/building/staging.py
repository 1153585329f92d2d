"""Copy a program to where it is compiled, under names that its compiler accepts.

From a copy, a compiler can neither litter the problem nor read a file that the cache's key misses.
"""

import os
from pathlib import Path
from typing import NamedTuple

from judge.engine.building.commands import Job
from judge.engine.building.inputs import Inputs
from judge.engine.building.jvm import java_file_name


class Staged(NamedTuple):
    # Where the compiler starts.
    copy: Path
    # Where the sources that it compiles are: the copy, unless they include files outside it.
    folder: Path
    # What the compiler is given, the entry first.
    sources: list[str]
    # The names that users know, by the ones that the compiler will print.
    renamed: dict[str, str]


def stage(job: Job, inputs: Inputs, folder: Path) -> Staged:
    program = job.program
    folder.mkdir(exist_ok=True)
    names = [str(source.relative_to(program.folder)) for source in program.sources]
    family = program.language.family
    places = {name: name for name in names if name in inputs.own}
    if family == "go":
        # Other folders are other packages, which go.mod leads to.
        beside = [name for name in places if os.path.dirname(name) == os.path.dirname(names[0])]
        places = {name: name for name in beside if not name.endswith("_test.go")}
    if not program.is_folder and family in ("go", "kotlin"):
        # go passes over `_a.go` and `a_test.go`, and Kotlin names a class after the file.
        places = {names[0]: "main.go" if family == "go" else "Main.kt"}
    if family == "java":
        for index, name in enumerate(places):
            wanted = java_file_name(os.path.basename(name), inputs.own[name].content)
            if wanted != os.path.basename(name) or not name.isascii():
                places[name] = f"renamed-{index}/{wanted}"
    for name, file in inputs.own.items():
        path = folder / places.get(name, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file.content)
        # Archives lose the mode of a script, and a sandboxed build may not own the file.
        path.chmod(0o700 if family == "scripts" and name in places else 0o600 | file.mode)
    if inputs.reaches_outside:
        originals = list(map(str, program.sources))
        return Staged(folder, program.folder, originals, {f"{job.problem.root}/": ""})
    # A name must not pass for an option, or for a file of options.
    sources = [f"./{place}" if place[0] in "-@" else place for place in places.values()]
    renamed = {place: name for name, place in places.items() if place != name}
    return Staged(folder, folder, sources or names, renamed)
