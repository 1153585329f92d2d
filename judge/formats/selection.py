"""Describe which problem to load, and which of its solutions and cases."""

from pathlib import Path
from typing import NamedTuple

from judge.model.file_io import FileIO


class Selection(NamedTuple):
    """The choices from the command line. The default is the whole of the nearest problem."""

    # The problem's folder, or the zip of a package.
    folder: Path | None = None
    solutions: tuple[str, ...] = ()
    case_patterns: tuple[str, ...] = ()
    time_s: float | None = None
    memory_bytes: int | None = None
    sandbox: bool = False
    debug: bool = False
    # The name of a built-in checker to use in place of the problem's own, such as `tokens`.
    checker: str = ""
    file_io: FileIO | None = None
    # A folder or a zip with the cases to use in place of the problem's own.
    cases_from: Path | None = None
    # The paths that --spec, --generator and --reference give.
    spec: str | None = None
    generator: str | None = None
    reference: str | None = None
    # Whether each solution will be run very often, so that a slower build may be worth it.
    many_runs: bool = False
    # Whether to leave out all cases, so that a mistake in them cannot stop the command.
    without_cases: bool = False
    # Whether to leave out all solutions, so that a mistake in them cannot stop the command. A
    # folder that has only cases/ is then a problem too.
    without_solutions: bool = False
    # Whether the problem may still be incomplete, as it is for the commands that make cases. It
    # may then have no cases, and the inputs that have no answer are left out.
    unfinished: bool = False
    # Whether the problem may have no solutions. Otherwise that is an error.
    solutions_optional: bool = False
    # Whether to keep the solutions that cannot be judged, for example because the package does not
    # allow their language. Without this, `unfinished` leaves them out.
    keep_load_failures: bool = False
    # Whether the command will save a case, so that a format can refuse before any long work.
    saves_cases: bool = False
    # Whether to run the problem's programs to make the case files that it leaves out, as a Polygon
    # package may. Without this, no program is run, and the files of a case may not exist.
    makes_missing_cases: bool = False
    # How many of those programs may run at once. None means one for each core.
    jobs: int | None = None

    @property
    def is_zip(self) -> bool:
        return self.folder is not None and self.folder.is_file()

    def bases(self, root: Path) -> tuple[Path, Path]:
        """Return the problem folder and the current folder, in the order to try a relative path.

        The current folder comes first, unless -C was given. As in git and make, `-C DIR` acts as if
        the command was started in DIR. That does not apply to a zip.
        """
        return (root, Path()) if self.folder and not self.is_zip else (Path(), root)
