"""Write the rows to the file that --output names, as CSV or as JSON lines."""

import codecs
import csv
import io
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from judge import log
from judge.commands.grade.result import Grade, Row
from judge.files.atomic_write import replace_files
from judge.files.cache_files import evict, make_private_folder
from judge.files.chunks import digest
from judge.files.temporary import new_temporary_folder
from judge.files.user_folders import cache_folder
from judge.model.errors import JudgeError
from judge.model.quantities import MB, points
from judge.output.text import printable

# Without the byte order mark, Excel reads the file in an old code page and damages accents.
_CSV_HEADER = codecs.BOM_UTF8 + ",".join(("id", *Grade._fields)).encode() + b"\r\n"
_JSON_START = b'{"id": '
# The places where a spreadsheet would start a formula. In many countries it splits a line at each
# semicolon, even one in quotes, so a cell can start there too.
_FORMULA_START = r"""(?:^|(?<=;))(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])"""


class OutputFile:
    """The file that --output names. The constructor checks it, before anything is judged."""

    def __init__(self, path: Path, submissions: Path) -> None:
        self.label = str(path)
        # Follow a symbolic link, as `>` does in a shell.
        self.path = Path(os.path.realpath(path))
        self.progress_path = self.path.with_name(f"{self.path.name}.progress")
        self._is_csv = path.suffix.lower() == ".csv"
        self._header = _CSV_HEADER if self._is_csv else b""
        if not (self._is_csv or path.suffix.lower() == ".jsonl"):
            raise self._error("its name must end in .csv or .jsonl")
        if not self.path.parent.is_dir():
            raise self._error("its folder does not exist; create it first")
        if self.path.exists() and self.path.samefile(submissions):
            raise self._error("that is the input; choose another name")
        if self.path.exists() and not self.path.is_file():
            raise self._error("it is not a regular file; choose another name")
        if not all(
            os.access(each, os.W_OK) for each in (self.path, self.path.parent) if each.exists()
        ):
            raise self._error("you may not write there; choose another file")
        if self.path.exists() and not self._is_earlier_output():
            raise self._error(
                "that would replace a file that `judge grade` did not write, or that now has other "
                "columns; choose another name, or remove the file"
            )

    def replace(self, rows: Iterable[Row]) -> Path | None:
        """Replace the file with these rows, in one step.

        Unless the old file is exactly as a judge wrote it, keep a copy and return its path.
        """
        with self._errors():
            new = new_temporary_folder() / "rows"
            new.write_bytes(self._header + b"".join(map(self._line, rows)))
            old = self.path.stat() if self.path.exists() else None
            backup = None
            if old and old.st_size and not _marker_of(self.path).exists():
                names = (self.path.with_name(f"{self.path.name}.{n}.bak") for n in count(1))
                backup = next(each for each in names if not os.path.lexists(each))
                replace_files([], {backup: self.path})
            replace_files([], {self.path: new})
            for path in filter(None, (self.path, backup)):
                if old:
                    path.chmod(old.st_mode)
        with log.ignoring("cannot remember the output", OSError):
            if make_private_folder((marker := _marker_of(new)).parent):
                marker.touch()
                evict([marker.parent], MB)
        return backup

    def create(self) -> None:
        with self._errors():
            self.path.touch()

    def update(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Write each row as it arrives, and yield it.

        What the file has already is left as it is, up to the first byte that differs. So a command
        that goes on after a kill never has fewer rows on disk than the one before it.
        """
        with self._errors():
            file = self.path.open("r+b")
        with file:
            self._write(file, self._header)
            for row in rows:
                self._write(file, self._line(row))
                yield row
            with self._errors():
                file.truncate()
                os.fsync(file.fileno())

    def _write(self, file: io.BufferedRandom, line: bytes) -> None:
        with self._errors():
            if (old := file.read(len(line))) != line:
                if old:
                    file.truncate(file.seek(-len(old), os.SEEK_CUR))
                file.write(line)
                file.flush()

    def _line(self, row: Row) -> bytes:
        if not self._is_csv:
            return json.dumps(row.fields()).encode() + b"\n"
        text = io.StringIO()
        csv.writer(text).writerow(map(_cell, row.fields().values()))
        return text.getvalue().encode()

    def _is_earlier_output(self) -> bool:
        """Return whether the file starts as this command writes it. Its first line may be cut."""
        with self._errors(), self.path.open("rb") as file:
            line = file.readline(MB)
        if self._is_csv:
            return _CSV_HEADER.startswith(line)
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError):
            is_cut = not line.endswith(b"\n") and len(line) < MB
            return is_cut and _JSON_START.startswith(line[: len(_JSON_START)])
        return isinstance(fields, dict) and list(fields) == ["id", *Grade._fields]

    def _error(self, reason: str) -> JudgeError:
        return JudgeError(f"--output {self.label}: {reason}")

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise self._error(f"cannot write it: {error.strerror}") from None


def _marker_of(path: Path) -> Path:
    """Return the empty file in the cache that exists if a judge wrote a file with this content."""
    return cache_folder() / "grades" / digest(path).hex()


def _cell(value: object) -> object:
    """Return a value for a CSV cell. A text gets a `'` wherever it could start a formula."""
    if isinstance(value, str):
        return re.sub(_FORMULA_START, "'", printable(value))
    return points(value) if isinstance(value, float) else value
