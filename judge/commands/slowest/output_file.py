"""The --output FILE option, which writes the slowest input to a file."""

import itertools
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from judge.files.atomic_write import replace_files
from judge.model.errors import JudgeError


class OutputFile:
    """A file to write. One that has content is replaced only with --force."""

    def __init__(self, path: Path, programs: Iterable[Path], *, force: bool) -> None:
        """Raise JudgeError if the file cannot be written, so that no search is wasted.

        `programs` are the files that the command uses. Even --force does not replace them.
        """
        self._shown, self._path, self._force = path, Path(os.path.realpath(path)), force
        folder = next(each for each in self._path.parents if each.exists())
        reason = ""
        if path.exists() and not path.is_file():
            reason = "is a folder" if path.is_dir() else "is not a regular file"
            reason += "; name a file, such as slow.in"
        elif path.exists() and any(each.exists() and path.samefile(each) for each in programs):
            reason = "is one of the files that this command uses; choose another name"
        elif self._is_taken():
            reason = "exists; choose another name, or replace it with --force"
        elif not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
            reason = f"cannot be written, because {folder} is not a folder that you can write to"
        if reason:
            raise JudgeError(f"--output {path} {reason}")

    def write(self, source: Path, note: Callable[[str], None]) -> str:
        """Copy `source` to the file, in full or not at all. Return the name of the new file."""
        path, shown = self._path, self._shown
        if self._is_taken():
            names = (shown.with_stem(f"{shown.stem}-{number}") for number in itertools.count(2))
            path = shown = next(each for each in names if not os.path.lexists(each))
            note(f"something wrote to {self._shown} during the search, so the input is in {shown}")
        try:
            replace_files([], {path: source})
        except OSError as error:
            raise JudgeError(f"cannot write {shown}: {error.strerror}") from None
        return str(shown)

    def _is_taken(self) -> bool:
        return not self._force and self._path.exists() and self._path.stat().st_size > 0
