"""Choose the interpreters for a package's Python submissions."""

import re
import shlex
import sys
from collections.abc import Collection
from importlib.util import find_spec

from judge.formats.kattis.folder_programs import with_relative_imports
from judge.model.program import BuildFailure, Language, Program
from judge.model.verdict import Verdict

_NUMPY_CODE = "python3numpy"
# BAPCtools has this code for a submission that must not run on PyPy.
_CPYTHON_CODE = "cpython3"
_IMPORTS_NUMPY = re.compile(rb"(?m)(?:^|[;:])[ \t]*(?:from[ \t]+|import\b[\w., \t]*)\bnumpy\b")


def pypy_for(program: Program, code: str, languages: tuple[Language, ...]) -> Language | None:
    """Return the PyPy language to try first for a submission, or None if PyPy is not to be used.

    PyPy is only for Python submissions, and only if neither the package nor judge.yaml asks for a
    particular Python. `code` is the submission's language in submissions.yaml, if it has one.
    """
    if not _uses_default_python(program) or code in (_NUMPY_CODE, _CPYTHON_CODE):
        return None
    pypy = next(language for language in languages if language.name.lower() == "pypy")
    pypy = pypy._replace(extensions=program.language.extensions)
    return with_relative_imports(program._replace(language=pypy)).language


def missing_numpy(program: Program, codes: Collection[str]) -> BuildFailure | None:
    """Return a JE if the program imports numpy, the package allows that, and numpy is missing.

    The package allows numpy if its language `codes` include `python3numpy`.
    """
    if _NUMPY_CODE not in codes or not _uses_default_python(program) or find_spec("numpy"):
        return None
    if not any(_IMPORTS_NUMPY.search(source.read_bytes()) for source in program.sources):
        return None
    return BuildFailure(
        Verdict.JE,
        f"{_NUMPY_CODE} needs numpy, which the judge's Python does not have; run "
        f"`{shlex.quote(sys.executable)} -m pip install numpy`, or name another Python with "
        "`languages: python: run` in judge.yaml",
    )


def _uses_default_python(program: Program) -> bool:
    return program.language.name == "python" and not program.language.customised
