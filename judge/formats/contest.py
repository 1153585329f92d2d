"""Find the problems of a contest, which is a folder whose subfolders or zips are problems.

`load.py` imports this module only for a folder that is not a problem itself.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from judge import log
from judge.files.folders import is_junk, natural_key
from judge.formats.cases import CASES_FOLDER
from judge.formats.config import CONFIG_NAME, WRONG_CONFIG_NAMES
from judge.formats.downloads.owners import source_files
from judge.formats.solutions import SOLUTIONS_FOLDER
from judge.model.errors import JudgeError

# A folder that is not a problem, but has one of these, was probably meant to be one.
_ADVICE_BY_PART = {
    **dict.fromkeys(WRONG_CONFIG_NAMES, f"which is not read; rename it to {CONFIG_NAME}"),
    f"{CASES_FOLDER}/": f"but no `{SOLUTIONS_FOLDER}/`; add a solution there",
    f"{SOLUTIONS_FOLDER}/": f"but no `{CASES_FOLDER}/`; add a case there",
    "problem.yaml": "but no `data/`; add the cases there",
    "problem.yml": "which is not read; rename it to problem.yaml",
    "data/secret/": "but no problem.yaml; add one",
    "data/sample/": "but no problem.yaml; add one",
    "submissions/accepted/": "but no `data/`; add the cases there",
    "problem.xml": "which is not that of a Polygon package; download the package again",
}
# The usual names of the solution in a folder of loose files, besides the folder's own name.
_MAIN_NAMES = ("main", "solution", "sol")
# A source file in such a folder is a helper program, and not the solution of a problem.
_TEST_FOLDERS = ("test", "tests", "sample", "samples", "cases", "data", "testdata")
_PACKAGE_FILES = ("problem.yaml", "problem.xml", CONFIG_NAME)
_ZIP_EXTENSIONS = (".zip", ".kpp")
# A home folder can have very many subfolders, so a search for nested problems stops early.
_MAX_NESTED_ENTRIES = 100


class ContestProblem(NamedTuple):
    """One problem of a contest. It has not been read yet."""

    # The name of its folder or zip.
    name: str
    # The file to judge, if the folder holds loose files.
    source: str = ""
    # Why it cannot be judged, if that is clear without reading it.
    error: str = ""


class Contest(NamedTuple):
    """What a folder of problems holds. Each list has names in that folder, in natural order."""

    problems: list[ContestProblem]
    # The subfolders that are not problems. Those in `nested` have problems in their own subfolders.
    other_folders: list[str]
    nested: list[str]
    # The zips that were skipped because a problem folder has the same name.
    unpacked_zips: list[str]
    # The source files that are directly in the folder, and have tests beside them.
    loose_files: list[str]

    @property
    def has_problems(self) -> bool:
        """Whether something is surely a problem. A folder that only looks like one is not."""
        return any(not each.error for each in self.problems)


class ContestReader(NamedTuple):
    """Lists a contest's problems. The fields answer the questions that depend on the formats."""

    is_problem: Callable[[Path], bool]
    # Takes the names in a zip, and returns whether the zip can be judged as it is.
    is_package_zip: Callable[[list[str]], bool]
    # Returns whether a source file would be judged as a loose file, and has tests beside it.
    has_loose_tests: Callable[[Path], bool]

    def read(self, folder: Path) -> Contest:
        contest = Contest([], [], [], [], [])
        names = sorted((n for n in os.listdir(folder) if not is_junk(n)), key=natural_key)
        found = {name: self._problem(folder / name) for name in names}
        for name, problem in found.items():
            path = folder / name
            if problem is None:
                if os.path.isdir(path):
                    (contest.nested if self._has_nested(path) else contest.other_folders).append(
                        name
                    )
            elif _is_zip(path) and (unpacked := found.get(path.stem)) and not unpacked.error:
                contest.unpacked_zips.append(name)
            else:
                contest.problems.append(problem)
        with log.ignoring(f"cannot look for tests in {folder}", JudgeError, OSError):
            sources = source_files(folder) if contest.has_problems else []
            if sources and self.has_loose_tests(folder / sources[0]):
                contest.loose_files.extend(sources)
        return contest

    def _problem(self, path: Path) -> ContestProblem | None:
        """Return the problem that a folder or a zip holds or seems to hold, or else None."""
        try:
            if _is_zip(path):
                return self._problem_in_zip(path)
            if path.is_dir():
                # The file system makes this folder, and only root can read it.
                return None if path.name == "lost+found" else self._problem_in_folder(path)
            if path.is_symlink() and not (path.exists() or path.suffix):
                return ContestProblem(path.name, error="is a link to nothing; fix or remove it")
        except OSError as error:
            reason = f"cannot be read ({error.strerror}); give yourself permission"
            return ContestProblem(path.name, error=_or_hide(reason, path))
        return None

    def _problem_in_folder(self, folder: Path) -> ContestProblem | None:
        name = folder.name
        is_problem = self.is_problem(folder)
        # A trailing `/` matches only a folder.
        parts = [part for part in _ADVICE_BY_PART if os.path.exists(os.path.join(folder, part))]
        sources = source_files(folder)
        named = [s for s in sources if Path(s).stem.casefold() in (name.casefold(), *_MAIN_NAMES)]
        # In an unfinished problem, a source with any other name is more likely a generator.
        sources = named if named or (parts and not is_problem) else sources
        holds_only_tests = name.casefold() in _TEST_FOLDERS
        if sources and not holds_only_tests and self.has_loose_tests(folder / sources[0]):
            if len(sources) == 1:
                return ContestProblem(name, source=sources[0])
            reason = (
                f"has tests and several source files; move the solutions to `{SOLUTIONS_FOLDER}/` "
                f"and the tests to `{CASES_FOLDER}/`, or call exactly one solution `main`"
            )
            return ContestProblem(name, error=reason)
        if is_problem:
            return ContestProblem(name)
        if parts:
            reason = f"has `{parts[0]}`, {_ADVICE_BY_PART[parts[0]]}"
            return ContestProblem(name, error=_or_hide(reason, folder))
        return None

    def _problem_in_zip(self, path: Path) -> ContestProblem | None:
        from judge.files.archives import names_in

        try:
            names = names_in(path)
        except JudgeError as error:
            return ContestProblem(path.name, error=_or_hide(str(error), path))
        if path.suffix.lower() == ".zip" and self.is_package_zip(names):
            return ContestProblem(path.name)
        if any(os.path.basename(name) in _PACKAGE_FILES for name in names):
            reason = (
                f"must be unzipped into `{path.stem}/`; only a Polygon package can stay in a zip"
            )
            return ContestProblem(path.name, error=reason)
        return None

    def _has_nested(self, folder: Path) -> bool:
        with log.ignoring(f"cannot look for problems in {folder}", OSError):
            names = sorted(name for name in os.listdir(folder) if not is_junk(name))
            return any(self.is_problem(folder / name) for name in names[:_MAX_NESTED_ENTRIES])
        return False


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() in _ZIP_EXTENSIONS and not os.path.isdir(path)


def _or_hide(reason: str, path: Path) -> str:
    return f"{reason}. If it is not a problem, move it away or rename it to `.{path.name}`"
