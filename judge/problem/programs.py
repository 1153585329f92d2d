"""Read a path as a program: which language it is in, and which files are its sources."""

import os
from pathlib import Path

from judge.model.errors import JudgeError
from judge.model.program import Language, Program
from judge.problem.folders import unreadable_because
from judge.problem.languages import language_of


def read_program(name: str, root: Path, languages: tuple[Language, ...]) -> Program:
    """`name` is the path from the problem folder."""
    path = Path(os.path.normpath(root / name))
    if reason := unreadable_because(path):
        raise JudgeError(f"{name}: {reason}")
    language = language_of(path, languages)
    if language is None:
        extensions = ", ".join(ending for each in languages for ending in each.extensions)
        raise JudgeError(
            f"{name}: no language has this extension (known: {extensions}); "
            "add one under `languages` in judge.yaml"
        )
    return Program(name, path, language, (path,))
