"""Read the arguments of `judge add A.cpp`, which saves a sample for a source file."""

import os
from argparse import Namespace
from itertools import count
from pathlib import Path

from judge.commands.add.options import STDIN
from judge.formats.case_store import case_files, case_name
from judge.formats.cases import CASE_EXTENSIONS
from judge.formats.downloads.owners import source_files
from judge.formats.load import nearest_problem
from judge.formats.solutions import SOLUTIONS_FOLDER
from judge.model.errors import JudgeError
from judge.model.problem import Problem
from judge.model.quantities import short_list


def is_sample_for_file(options: Namespace) -> bool:
    """Return whether the command adds a sample for a source file, as in `judge add A.cpp`.

    In a problem folder, a single argument is usually the name of the case, and scripts rely on
    that. It is a source file only if that file exists and one of these is true: the input is
    pasted in a terminal, or the folder has no solutions/.
    """
    root = nearest_problem(options.folder)
    if root is None or any(map(_looks_like_source, options.files)):
        return True
    folders = (options.folder or Path(), root / SOLUTIONS_FOLDER)
    name = options.name or ""
    is_source = _looks_like_source(name) and any(os.path.isfile(each / name) for each in folders)
    is_pasted = options.input == STDIN and os.isatty(0)
    if is_source and (options.files or is_pasted or not folders[1].exists()):
        return True
    if options.files:
        options.error(f"unrecognized arguments: {' '.join(options.files)}")
    return False


def take_source_files(options: Namespace) -> None:
    """Move the source files among the arguments into `options.solutions`.

    The argument that is left, if any, is the name of the case. If no file is named and the folder
    has only one source file, that file is meant.
    """
    arguments = [each for each in (options.name, *options.files) if each is not None]
    files = [each for each in arguments if _looks_like_source(each)]
    names = [each for each in arguments if each not in files]
    if len(names) > 1:
        options.error(f"give one name for the case, and not {short_list(names)}")
    options.name = names[0] if names else None
    named = [*options.solutions, *files]
    options.solutions = named or source_files(options.folder or Path())
    if len(options.solutions) > 1 and not named:
        raise JudgeError(
            "there is no problem folder here, so say which file the case is for, such as "
            f"`judge add {' '.join([*names, options.solutions[0]])}`"
        )


def free_name(problem: Problem) -> str:
    """Return the first of `added-1`, `added-2`... that is not the name of a case yet."""
    names = (f"added-{number}" for number in count(1))
    return next(name for name in names if not case_files(problem, case_name(problem, name)))


def _looks_like_source(argument: str) -> bool:
    """Return whether an argument names a source file. A case's name such as `1.5` does not."""
    extension = os.path.splitext(argument)[1]
    return extension[1:2].isalpha() and extension.lower() not in CASE_EXTENSIONS
